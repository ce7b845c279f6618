"""Playing on the page, in a real browser."""

import pytest
from browsing import (
    MARKUP,
    PHONE,
    PHONE_ON_ITS_SIDE,
    answer,
    answer_until_the_guess,
    box,
    click,
    download,
    draw,
    key,
    on_photo,
    open_sample,
    press,
    read_for_a_moment,
    tab,
    tab_to,
    upload,
)
from playwright.sync_api import expect

from whichone.web.classroom import Classroom


def say(page, words):
    page.fill("#reply", words)
    key(page, "Enter")


def test_it_guesses_by_keyboard_alone(page, truth):
    open_sample(page)
    first = page.locator("#match-title").inner_text()
    key(page, "d")
    expect(page.locator("#match-turns")).to_contain_text("t know")
    key(page, "u")
    expect(page.locator("#match-turns li")).to_have_count(0)
    expect(page.locator("#match-title")).to_have_text(first)
    answer_until_the_guess(page, truth, 1)
    expect(page.locator(".box.chosen")).to_have_attribute("aria-label", "the dog on the right")
    lights = page.locator("#stage mask rect[fill=black]").evaluate_all(
        "holes => holes.map(hole => Number(hole.style.opacity))"
    )
    assert lights[1] == 1 and sum(lights) < 1.5
    key(page, "y")
    expect(page.locator("#match-title")).to_contain_text("Got it in")
    game = download(page, "#match-download")
    assert (game.status, game.target.id) == ("success", 1)

    press(page, "#match-inside")
    cards = page.locator("#own-strip > li")
    expect(cards).to_have_count(len(game.turns) + 2)
    expect(cards.nth(1)).to_contain_text("bits")
    expect(cards.nth(1).locator(".chances")).to_contain_text("★ the dog on the right2")
    assert cards.nth(1).locator(".ring.yes").count() and cards.nth(1).locator(".ring.no").count()
    expect(cards.last.locator(".ring.guess, .ring.target")).to_have_count(2)


def test_a_wrong_guess_goes_on_and_the_person_can_point_out_the_object(page):
    open_sample(page)
    click(page, "#stop")
    wrong = page.locator(".box.chosen").get_attribute("aria-label")
    click(page, "#wrong")
    click(page, "#stop")
    expect(page.locator(".box.chosen")).not_to_have_attribute("aria-label", wrong)
    second = page.locator(".box.chosen").get_attribute("aria-label")
    click(page, "#show")
    click(page, f".box:not({box(wrong)}, {box(second)}) >> nth=0")
    click(page, "#reveal")
    expect(page.locator("#match-title")).to_contain_text("You beat me")
    assert download(page, "#match-download").status == "failure"


def test_a_reply_in_words_counts_and_one_that_is_not_understood_stays_in_its_box(page):
    open_sample(page)
    say(page, "qzx")
    expect(page.locator("#error")).to_contain_text("qzx")
    expect(page.locator("#reply")).to_have_value("qzx")
    say(page, "the chair")
    expect(page.locator("#match-turns")).to_contain_text("“the chair”")
    expect(page.locator("#suspects li").first).to_contain_text("The chair")
    expect(page.locator("#error")).to_be_hidden()


def test_either_or_questions_are_answered_by_their_buttons(page):
    open_sample(page)
    page.check("#either-or")
    expect(page.locator("#yes")).to_be_hidden()
    answer(page, "#choices-asked button:text-matches('dog|animal', 'i')")
    expect(page.locator("#suspects li").first).to_contain_text("dog")


def test_when_nothing_fits_it_says_so_and_the_thing_can_be_drawn(page):
    open_sample(page)
    say(page, "it is a lamp")
    expect(page.locator("#match-title")).to_have_text("Nothing that I see fits.")
    expect(page.locator("#right")).to_be_hidden()
    click(page, "#lost-draw")
    draw(page, "lamp", (0.8, 0.05), (0.95, 0.4))
    expect(page.locator("#match-turns")).to_contain_text("it is a lamp")
    expect(page.locator("#match-title")).to_contain_text("the lamp")


def test_a_crowd_of_candidates_is_no_thicket_of_outlines(page, detector):
    detector.things = [("cup", (n % 10 / 10, n // 10 / 6, 0.09, 0.15)) for n in range(60)]
    open_sample(page)
    answer(page, "#no")
    outlined = page.locator(".box:not(.unseen)")
    assert 0 < outlined.count() <= 5
    page.check("#show-all")
    expect(outlined).to_have_count(60)


def test_you_guess_by_keyboard_alone(page, monkeypatch):
    monkeypatch.setattr("secrets.choice", lambda things: things[0])
    open_sample(page)
    press(page, "[data-mode=riddle]")
    expect(page.locator("#question")).to_be_visible()
    tab_to(page, "#question")
    questions = ["is it a dog?", "on the right?", MARKUP, "was it a present?"]
    for count, question in enumerate(questions, 1):
        page.keyboard.type(question + "\n")
        expect(page.locator("#riddle-turns li")).to_have_count(count)
    assert page.locator("#riddle-turns .said").all_inner_texts()[:2] == ["Yes", "No"]
    expect(page.locator("#riddle-turns")).to_contain_text(MARKUP)
    expect(page.locator("#riddle-detail")).to_contain_text("I know only kinds, places")
    page.check("#assist")
    expect(page.locator(".box.faint")).to_have_count(3)
    press(page, box("the dog on the left"))
    press(page, "#commit")
    expect(page.locator("#riddle-title")).to_have_text("You got it in 4 questions!")
    game = download(page, "#riddle-download")
    assert (game.status, game.turns[0].question) == ("success", "is it a dog?")
    press(page, "#riddle-inside")
    expect(page.locator("#asked-strip .instead")).to_have_count(4)
    expect(page.locator("#asked-strip .instead").first).to_contain_text("would have asked “Is it")


def test_a_box_is_drawn_by_mouse_or_keys_and_renamed_and_removed(page, jpeg):
    upload(page, jpeg())
    answer(page, "#unsure")
    click(page, "#draw")
    page.mouse.click(*on_photo(page, 0.2, 0.2))
    page.fill("#label", "nothing")
    page.keyboard.press("Enter")
    expect(page.locator("#drawing-detail")).to_contain_text("Draw the box first")
    page.fill("#label", "")
    draw(page, MARKUP, (0.5, 0.5), (0.25, 0.1))
    expect(page.locator(".tag").nth(4)).to_contain_text(MARKUP)
    page.locator("#match-prompt").focus()
    for name in ("a", "ArrowRight", "Shift+ArrowDown", "Enter"):
        key(page, name)
    with page.expect_response("**/objects") as reply:
        page.keyboard.type("vase\n")
    by_mouse, by_keys = (thing["box"] for thing in reply.value.json()["scene"]["objects"][4:])
    assert by_mouse == pytest.approx([100, 30, 100, 120], abs=1)
    assert by_keys == [168, 120, 80, 66]

    expect(page.locator("#match")).to_be_visible()
    for selector in ("#draw", "#drawn button >> nth=0", "#drawing-remove"):
        click(page, selector)
    expect(page.locator("#count")).to_contain_text("5 objects")
    for selector in ("#draw", "#drawn button"):
        click(page, selector)
    page.fill("#label", "jug")
    page.keyboard.press("Enter")
    expect(page.locator(".tag").nth(4)).to_contain_text("jug")
    expect(page.locator("#match-turns li")).to_have_count(1)


def test_two_agents_are_replayed_and_one_that_cannot_load_says_so(page):
    open_sample(page)
    click(page, "[data-mode=inside]")
    first, second = page.locator(".lane").first, page.locator(".lane").last
    expect(first).to_contain_text("No network")
    expect(second).to_contain_text("terminal says why")
    page.select_option("#agent-1", "fake")
    page.select_option("#object-list", label="The dog on the left")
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
    detector.things = []
    upload(page, b"words")
    expect(page.locator("#error")).to_contain_text("is not a JPEG")
    click(page, "#sample")
    expect(page.locator("#drawing-eyebrow")).to_contain_text("no objects")
    draw(page, "lamp", (0.1, 0.1), (0.4, 0.4))
    expect(page.locator("#match-title")).to_contain_text("the lamp")


@pytest.mark.parametrize("device", [PHONE, PHONE_ON_ITS_SIDE], ids=["upright", "on its side"])
def test_on_a_phone_the_question_is_in_view_and_a_covered_object_can_be_tapped(page, detector):
    detector.things = [
        ("book", (0.4, 0.4, 0.2, 0.2)),
        ("cup", (0.39, 0.39, 0.11, 0.22)),  # These two cover the book.
        ("bowl", (0.5, 0.39, 0.11, 0.22)),
        ("spoon", (0.8, 0.8, 0.01, 0.01)),
    ]
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    page.tap("#sample")
    for selector in ("#stage", "#match-title", "#yes", "#unsure"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    for selector in ("#stop", "#show"):
        click(page, selector)
    expect(page.locator("#reveal")).to_be_visible()
    picked = set()
    for spot in [(0.45, 0.5), (0.45, 0.5), (0.58, 0.5), (0.58, 0.5), (0.83, 0.83)]:
        page.wait_for_timeout(350)  # Or two would be a double tap.
        page.touchscreen.tap(*on_photo(page, *spot))
        picked.add(page.locator(".box.chosen").get_attribute("aria-label"))
    assert picked == {"the book", "the cup", "the bowl", "the spoon"}


@pytest.mark.parametrize("device", [PHONE])
def test_a_finger_draws_a_box(page):
    page.tap("#sample")
    click(page, "#draw")
    screen = page.context.new_cdp_session(page)
    for kind, spot in [
        ("Start", (0.1, 0.1)),
        ("Move", (0.2, 0.2)),
        ("Move", (0.3, 0.4)),
        ("End", ()),
    ]:
        points = [dict(zip("xy", on_photo(page, *spot), strict=True))] if spot else []
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        page.wait_for_timeout(200)  # A faster finger flings, and the next tap only stops that.
    page.fill("#label", "lamp")
    read_for_a_moment(page)
    with page.expect_response("**/objects") as reply:
        page.tap("#drawing-save")
    assert reply.value.json()["scene"]["objects"][4]["box"] == pytest.approx(
        [60, 40, 120, 120], abs=3
    )


def test_a_class_from_the_link_to_the_teachers_list(browser, site, make_app, jpeg):
    classroom = Classroom()
    site.start(make_app(classroom))
    link = f"{site.address}?key={classroom.key}"
    classroom.open_on(site.port, [link])
    with tab(browser, site) as teacher, tab(browser, site, **PHONE) as pupil:
        for wrong, words in [("", "need the whole link"), ("?key=old", "out of date")]:
            pupil.goto(site.address + wrong)
            expect(pupil.locator("h1")).to_contain_text(words)
            assert pupil.locator("p").evaluate("p => getComputedStyle(p).fontSize") == "18px"
        teacher.goto(f"{site.address}teacher?key={classroom.teacher_key}")
        expect(teacher.locator("#link")).to_have_text(link)
        teacher.wait_for_selector("#code")
        assert teacher.locator("#code").evaluate("code => code.decode().then(() => true)")
        pupil.goto(link)
        expect(pupil.locator("#drop")).to_contain_text("go to the teacher", use_inner_text=True)
        upload(teacher, jpeg())
        pupil.fill("#player", MARKUP)
        pupil.tap("#class-tile")
        expect(pupil.locator("#match-eyebrow")).to_have_text("Question 1")
        click(pupil, "[data-mode=riddle]")
        click(pupil, "#give-up")
        expect(teacher.locator("#games tr")).to_contain_text(f"{MARKUP}You guess")

        click(teacher, "#sample")  # A new photo waits for the pupil, who is looking at a result.
        expect(pupil.locator("#class-photo")).to_be_visible()
        expect(pupil.locator("#riddle-eyebrow")).to_have_text("You gave up")
        with teacher.expect_download() as started:
            teacher.click("#export")
        assert started.value.suggested_filename == "class.zip"
