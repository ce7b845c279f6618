"""A real server and a real browser, and the things that a person does in one."""

import threading
from contextlib import contextmanager

import pytest
import uvicorn
from playwright.sync_api import expect

import whichone
from whichone.web.server import listen

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
PHONE_ON_ITS_SIDE = PHONE | {"viewport": {"width": 640, "height": 360}}
MARKUP = "<img src=x><b>lamp</b>"
expect.set_options(timeout=20_000)


class Site:
    """Serves one app after another on one port, as a server that is restarted does."""

    def __init__(self):
        self.port, self._running = 0, None

    @property
    def address(self):
        return f"http://127.0.0.1:{self.port}/"

    def start(self, app):
        self.stop()
        listener = listen("127.0.0.1", self.port)
        self.port = listener.getsockname()[1]
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        self._running = server, thread, listener

    def stop(self):
        if self._running:
            server, thread, listener = self._running
            server.should_exit = True
            thread.join()
            listener.close()
        self._running = None


@contextmanager
def tab(browser, site, **device):
    """Fails its test on any script error, or any request to another site."""
    faults = []
    with browser.new_context(reduced_motion="reduce", **device) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: site.address in sent.url or faults.append(sent.url))
        yield page
    assert not faults


def read_for_a_moment(page):
    """As a person does between two presses in one place. Any other key saves the wait."""
    page.evaluate("document.body.dispatchEvent(new KeyboardEvent('keydown', {bubbles: true}))")


def click(page, selector):
    expect(page.locator("[aria-busy]")).to_have_count(0)
    read_for_a_moment(page)
    page.click(selector)


def key(page, name):
    expect(page.locator("[aria-busy]")).to_have_count(0)
    read_for_a_moment(page)
    page.keyboard.press(name)


def tab_to(page, selector):
    for _ in range(50):
        if page.locator(selector).evaluate("node => node === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The keyboard does not reach {selector}")


def press(page, selector):
    expect(page.locator(selector)).to_be_visible()
    tab_to(page, selector)
    key(page, "Enter")


def centre(page, selector):
    place = page.locator(selector).bounding_box()
    return place["x"] + place["width"] / 2, place["y"] + place["height"] / 2


def on_photo(page, across, down):
    stage = page.locator("#stage").bounding_box()
    return stage["x"] + across * stage["width"], stage["y"] + down * stage["height"]


def open_sample(page):
    press(page, "#sample")
    expect(page.locator("#match-eyebrow")).to_have_text("Question 1")


def upload(page, file):
    page.set_input_files("#file", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": file})


def draw(page, label, start, end):
    page.mouse.move(*on_photo(page, *start))
    page.mouse.down()
    page.mouse.move(*on_photo(page, *end))
    page.mouse.up()
    expect(page.locator("#label")).to_be_focused()
    page.keyboard.type(label + "\n")
    expect(page.locator("#drawing")).to_be_hidden()
    expect(page.locator("[aria-busy]")).to_have_count(0)


def answer(page, button):
    count = page.locator("#match-turns li").count()
    click(page, button)
    expect(page.locator("#match-turns li")).to_have_count(count + 1)


def answer_until_the_guess(page, truth, place):
    while page.locator("#yes").is_visible():
        count = page.locator("#match-turns li").count()
        said = truth(page.locator("#match-title").inner_text(), place)
        key(page, {"yes": "y", "no": "n", "n/a": "d"}[said])
        expect(page.locator("#match-turns li")).to_have_count(count + 1)


def download(page, button):
    with page.expect_download() as started:
        press(page, button)
    [game] = whichone.read_games(started.value.path())
    return game


def box(description):
    return f'.box[aria-label="{description}"]'
