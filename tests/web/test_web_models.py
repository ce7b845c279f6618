"""The server with the real models, and without them behind a model hub that fails."""

import os
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from types import SimpleNamespace

import pytest
from browsing import click, open_sample, tab
from calling import begin, move
from fastapi.testclient import TestClient
from playwright.sync_api import expect

import whichone
from whichone import InputError
from whichone.grounding import warm_up
from whichone.vision.hub import Model, Progress
from whichone.vision.photo import sample_photo
from whichone.web.app import create_app


def test_the_server_plays_the_game_that_python_plays_on_the_same_photo():
    file = BytesIO()
    sample_photo().save(file, "PNG")
    warm_up()
    match = whichone.start(file.getvalue())
    client = TestClient(create_app(), base_url="http://localhost")
    state = begin(client, photo=client.post("/api/photos", content=file.getvalue()).json()["id"])
    shown = [(thing["label"], tuple(thing["box"])) for thing in state["scene"]["objects"]]
    assert shown == [(thing.label, thing.box) for thing in match.scene.objects]
    for _ in range(2):
        assert (state["question"], state["notices"]) == (match.question, [])
        match.answer("no")
        state = move(client, state, "answer", answer="no")
        assert state["belief"] == pytest.approx(list(match.belief.values()))


@pytest.fixture
def hub():
    """Refuses every request, or with `hangs` never replies."""
    ended = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if server.hangs:
                ended.wait(120)
            else:
                self.send_error(403)

        do_GET = do_HEAD

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.hangs = False
        threading.Thread(target=server.serve_forever).start()
        yield server
        ended.set()
        server.shutdown()


def test_a_refused_download_is_explained_and_a_hung_one_does_not_hold_up_ctrl_c(
    browser, hub, tmp_path
):
    own = {k: v for k, v in os.environ.items() if not (k.startswith("HF_") or "proxy" in k.lower())}
    own |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
    command = [sys.executable, "-m", "whichone", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=own, **pipes) as process:
        try:
            site = SimpleNamespace(address=process.stdout.readline().strip())
            with tab(browser, site) as page:
                page.goto(site.address)
                expect(page.locator("#first-download")).to_contain_text("MB of models")
                click(page, "#sample")
                expect(page.locator("#error")).to_contain_text("download the", timeout=120_000)
                assert "403" not in page.locator("#error").inner_text()
                hub.hangs = True
                click(page, "#error-action")
                expect(page.locator("#waiting-detail")).to_contain_text("0 MB of ")
                process.send_signal(signal.SIGINT)
                _, terminal = process.communicate(timeout=30)
        finally:
            process.kill()
    assert "could not be downloaded" in terminal and "Traceback" not in terminal


def test_play_begins_before_the_vision_model_is_here_and_says_so(
    browser, site, detector, monkeypatch, capsys
):
    refused = threading.Event()

    def refuse():
        refused.wait(60)
        raise InputError("The hub said no.")

    monkeypatch.setattr("whichone.grounding.MODELS", (Model("some/eyes", "1", 900_000_000),))
    monkeypatch.setattr("whichone.grounding.warm_up", refuse)
    progress = Progress("some/eyes", 300_000_000, 900_000_000, None)
    monkeypatch.setattr("whichone.vision.hub.downloads", lambda: [progress])
    site.start(create_app())
    with tab(browser, site) as page:
        page.goto(site.address)
        open_sample(page)
        expect(page.locator("#notices")).to_contain_text("can't judge clothes")
        expect(page.locator("#vision")).to_contain_text("300 MB of 900 MB")
        refused.set()
        expect(page.locator("#vision")).to_contain_text("terminal says why")
    assert "The hub said no." in capsys.readouterr().err
