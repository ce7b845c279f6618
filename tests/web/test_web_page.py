"""The page, in a real browser."""

import shutil
import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

import whichone
from whichone.web.server import listen

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
MARKUP = "<img src=x><b>lamp</b>"
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not path:
        pytest.skip("The page's tests need a browser, and there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def address(app):
    with listen("127.0.0.1", 0) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server.should_exit = True
        thread.join()


@pytest.fixture
def page(browser, address):
    """Fails its test on any script error, or any request to another site."""
    faults = []
    with browser.new_context(reduced_motion="reduce") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        page.goto(address)
        page.wait_for_selector("body[data-ready]")
        yield page
    assert not faults


def tab_to(page, selector):
    for _ in range(40):
        if page.locator(selector).evaluate("node => node === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The keyboard does not reach {selector}")


def press(page, selector):
    tab_to(page, selector)
    page.keyboard.press("Enter")


def open_sample(page):
    press(page, "#sample")
    expect(page.locator("#match-eyebrow")).to_have_text("Question 1")


def answer_until_the_guess(page, truth, place):
    while page.locator("#yes").is_visible():
        count = page.locator("#match-turns li").count()
        answer = truth(page.locator("#match-title").inner_text(), place)
        page.keyboard.press({"yes": "y", "no": "n", "n/a": "d"}[answer])
        expect(page.locator("#match-turns li")).to_have_count(count + 1)


def download(page, link):
    with page.expect_download() as started:
        press(page, link)
    [game] = whichone.read_games(started.value.path())
    return game


def box(description):
    return f'.box[aria-label="{description}"]'


def test_it_guesses_by_keyboard_alone(page, truth):
    open_sample(page)
    first = page.locator("#match-title").inner_text()
    page.keyboard.press("d")
    expect(page.locator("#match-turns")).to_contain_text("t know")
    page.keyboard.press("u")
    expect(page.locator("#match-turns li")).to_have_count(0)
    expect(page.locator("#match-title")).to_have_text(first)
    answer_until_the_guess(page, truth, 1)
    expect(page.locator(".box.chosen")).to_have_attribute("aria-label", "the dog on the right")
    lights = page.locator("#stage mask rect[fill=black]").evaluate_all(
        "holes => holes.map(hole => Number(hole.style.opacity))"
    )
    assert lights[1] == 1 and sum(lights) < 1.5
    page.keyboard.press("y")
    expect(page.locator("#match-title")).to_contain_text("Got it in")
    game = download(page, "#match-download")
    assert (game.status, game.target.id) == ("success", 1)
    press(page, "#match-inside")
    expect(page.locator("#own-strip li")).to_have_count(len(game.turns) + 1)


def test_a_wrong_guess_goes_on_and_the_person_can_show_the_object(page):
    open_sample(page)
    page.click("#stop")
    wrong = page.locator(".box.chosen").get_attribute("aria-label")
    page.click("#wrong")
    page.click("#stop")
    expect(page.locator(".box.chosen")).not_to_have_attribute("aria-label", wrong)
    page.click("#show")
    page.locator(f".box:not({box(wrong)})").first.click()
    expect(page.locator("#match-download")).to_be_visible()
    assert download(page, "#match-download").status == "failure"


def test_you_guess_by_keyboard_alone(page, monkeypatch):
    monkeypatch.setattr("secrets.choice", lambda things: things[0])
    open_sample(page)
    press(page, "[data-mode=riddle]")
    expect(page.locator("#question")).to_be_visible()
    tab_to(page, "#question")
    for count, question in enumerate(["is it a dog?", "on the right?", MARKUP], 1):
        page.keyboard.type(question + "\n")
        expect(page.locator("#riddle-turns li")).to_have_count(count)
    assert page.locator("#riddle-turns .said").all_inner_texts()[:2] == ["Yes", "No"]
    expect(page.locator("#riddle-turns")).to_contain_text(MARKUP)
    press(page, box("the dog on the left"))
    press(page, "#commit")
    expect(page.locator("#riddle-title")).to_have_text("You got it in 3 questions!")
    game = download(page, "#riddle-download")
    assert (game.status, game.turns[0].question) == ("success", "is it a dog?")


def test_a_missed_object_is_drawn_by_mouse_or_keys_and_its_name_stays_text(page, jpeg):
    page.set_input_files("#file", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": jpeg()})
    page.click("#draw")
    stage = page.locator("#stage").bounding_box()
    page.mouse.move(stage["x"] + stage["width"] / 2, stage["y"] + stage["height"] / 2)
    page.mouse.down()
    page.mouse.move(stage["x"] + stage["width"] / 4, stage["y"] + stage["height"] / 10)
    page.mouse.up()
    expect(page.locator("#label")).to_be_focused()
    page.keyboard.type(MARKUP + "\n")
    expect(page.locator(".tag").nth(4)).to_have_text(MARKUP)
    for key in ("a", "ArrowRight", "Shift+ArrowDown", "Enter"):
        page.keyboard.press(key)
    with page.expect_response("**/objects") as reply:
        page.keyboard.type("vase\n")
    by_mouse, by_keys = (thing["box"] for thing in reply.value.json()["scene"]["objects"][4:])
    assert by_mouse == pytest.approx([100, 30, 100, 120], abs=1)
    assert by_keys == [168, 120, 80, 66]
    expect(page.locator("#count")).to_have_text("6 objects")


def test_two_agents_are_replayed_and_one_that_cannot_load_says_so(page):
    open_sample(page)
    page.click("[data-mode=inside]")
    first, second = page.locator(".lane").first, page.locator(".lane").last
    expect(second).to_contain_text("could not be loaded. Its weights are missing.")
    page.select_option("#agent-1", "fake")
    page.click(box("the dog on the left"))
    expect(first).to_contain_text("Found it")
    expect(second.locator(".strip .category")).to_have_text([f"kind {n}" for n in range(3)])
    page.locator("#round").fill("1")
    expect(second.locator("> .caption")).to_contain_text("1. Is it a dog?Yes")


@pytest.mark.parametrize(
    "event",
    [
        "new DragEvent('drop', {dataTransfer: data})",
        "new ClipboardEvent('paste', {clipboardData: data})",
    ],
    ids=["drop", "paste"],
)
def test_the_first_photo_shows_the_download(page, detector, jpeg, event):
    detector.go.clear()
    script = f"""bytes => {{
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], "a.jpg"));
        dispatchEvent({event});
    }}"""
    page.evaluate(script, list(jpeg()))
    expect(page.locator("#waiting-title")).to_contain_text("Downloading the detector")
    detector.go.set()
    expect(page.locator(".box")).to_have_count(4)


def test_a_file_that_is_no_photo_and_a_photo_of_nothing_are_explained(page, detector):
    page.set_input_files("#file", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"words"})
    expect(page.locator("#error")).to_contain_text("is not a JPEG")
    detector.things = []
    page.click("#sample")
    expect(page.locator("#error")).to_contain_text("no objects")
    page.fill("#label", "lamp")
    page.keyboard.press("Enter")
    expect(page.locator("#match-title")).to_contain_text("the lamp")
