"""Nothing is lost to a reload, a restart, a bad network or a double tap. In a real browser."""

import pytest
from browsing import (
    PHONE,
    answer,
    answer_until_the_guess,
    centre,
    click,
    download,
    draw,
    open_sample,
    tab,
    upload,
)
from playwright.sync_api import expect


@pytest.fixture
def mid_game(page, jpeg):
    """On an uploaded photo, with a drawn box and an answer."""
    upload(page, jpeg((2000, 1500)))
    expect(page.locator("#yes")).to_be_visible()
    click(page, "#draw")
    draw(page, "lamp", (0.8, 0.05), (0.95, 0.4))
    answer(page, "#no")
    return page


def seen(page):
    expect(page.locator("#yes")).to_be_visible()
    expect(page.locator("[aria-busy]")).to_have_count(0)
    parts = ("#match-title", "#match-turns", "#suspects", "#count")
    return [page.locator(part).inner_text() for part in parts]


def double_tap(page, selector):
    page.locator(selector).scroll_into_view_if_needed()
    page.wait_for_timeout(550)
    spot = centre(page, selector)
    page.touchscreen.tap(*spot)
    page.wait_for_timeout(180)
    page.touchscreen.tap(*spot)
    expect(page.locator("[aria-busy]")).to_have_count(0)


def test_reload_back_and_new_photo_all_come_back_to_the_same_game(mid_game, site):
    page, before = mid_game, seen(mid_game)
    page.reload()
    assert seen(page) == before
    click(page, "#new-photo")
    page.go_back()
    assert seen(page) == before
    page.goto(f"{site.address}openapi.json")
    for _ in range(3):
        page.go_back()
        assert seen(page) == before
    answer(page, "#unsure")


@pytest.mark.parametrize("reload", [False, True], ids=["open", "reloaded"])
def test_a_game_goes_on_after_a_restart(mid_game, site, make_app, reload):
    page, before = mid_game, seen(mid_game)
    site.stop()
    click(page, "#unsure")
    expect(page.locator("#error")).to_contain_text("can’t reach the server")  # noqa: RUF001
    site.start(make_app())
    if reload:
        page.reload()
        assert seen(page) == before
    answer(page, "#unsure" if reload else "#error-action")
    assert seen(page)[1].startswith(before[1]) and seen(page)[3] == "Show all 5 objects"
    assert page.evaluate("fetch(document.querySelector('image').href.baseVal).then(r => r.ok)")


def test_after_a_restart_a_riddle_begins_again_and_a_finished_game_still_downloads(
    page, site, make_app, truth
):
    open_sample(page)
    answer_until_the_guess(page, truth, 2)
    with page.expect_response("**/record"):
        click(page, "#right")
    click(page, "[data-mode=riddle]")
    expect(page.locator("#question")).to_be_visible()
    site.start(make_app())
    click(page, "#ideas button >> nth=0")
    expect(page.locator("#riddle-title")).to_contain_text("another object")
    click(page, "[data-mode=match]")
    assert download(page, "#match-download").target.id == 2


def test_a_start_or_a_download_that_fails_says_so_and_can_be_tried_again(page):
    for path in ("**/matches", "**/record"):
        page.route(path, lambda route: route.abort())
    click(page, "#sample")
    expect(page.locator("#match-title")).to_contain_text("start")
    page.unroute("**/matches")
    for selector in ("#match-retry", "#stop", "#right", "#match-download"):
        click(page, selector)
    expect(page.locator("#error")).to_contain_text("reach the server")
    page.unroute("**/record")
    assert download(page, "#error-action").status == "success"


def test_a_stalled_answer_is_told_of_and_counts_once_when_sent_again(page):
    open_sample(page)
    page.route(
        "**/answer", lambda route: route.fetch(), times=1
    )  # It arrives; its reply never does.
    click(page, "#unsure")
    expect(page.locator("#error")).to_contain_text("slow to answer")
    page.click("#error-action")
    expect(page.locator("#match-eyebrow")).to_have_text("Question 2")
    expect(page.locator("#error")).to_be_hidden()
    answer(page, "#unsure")
    expect(page.locator("#match-eyebrow")).to_have_text("Question 3")


def test_the_welcome_works_though_the_first_status_request_fails(browser, site, app):
    site.start(app)
    with tab(browser, site) as page:
        page.route("**/status", lambda route: route.abort(), times=1)
        page.goto(site.address)
        open_sample(page)
        expect(page.locator("#agent")).to_have_value("planner")


def test_changing_the_agent_asks_before_it_drops_answers(page):
    open_sample(page)
    answer(page, "#unsure")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.select_option("#agent", "fake")
    expect(page.locator("#agent")).to_have_value("planner")
    expect(page.locator("#match-turns li")).to_have_count(1)
    page.once("dialog", lambda dialog: dialog.accept())
    page.select_option("#agent", "fake")
    expect(page.locator("#match-title")).to_have_text("Is it a dog?")
    expect(page.locator("#match-turns li")).to_have_count(0)


@pytest.mark.parametrize("device", [PHONE])
@pytest.mark.parametrize("latency", [0, 400], ids=["fast", "slow"])
def test_a_double_tap_counts_once(page, latency):
    open_sample(page)
    page.select_option("#agent", "fake")
    expect(page.locator("#match-title")).to_have_text("Is it a dog?")
    network = {"offline": False, "downloadThroughput": 50_000, "uploadThroughput": 20_000}
    browser = page.context.new_cdp_session(page)
    browser.send("Network.enable")
    browser.send("Network.emulateNetworkConditions", network | {"latency": latency})
    double_tap(page, "#yes")
    expect(page.locator("#match-eyebrow")).to_have_text("Question 2")
    double_tap(page, "#no")
    expect(page.locator("#match-eyebrow")).to_have_text("My guess")
    double_tap(page, "#right")
    expect(page.locator("#match-title")).to_have_text("Got it in 2 questions!")
    click(page, "[data-mode=riddle]")
    expect(page.locator("#question")).to_be_visible()
    double_tap(page, ".box >> nth=2")
    expect(page.locator("#commit")).to_have_text("Guess the cup")
    double_tap(page, "#commit")
    expect(page.locator("#riddle-download")).to_be_visible()


def test_a_key_that_bounces_counts_once(page):
    open_sample(page)
    page.keyboard.press("d")
    page.wait_for_timeout(180)
    page.keyboard.press("d")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    expect(page.locator("#match-turns li")).to_have_count(1)
