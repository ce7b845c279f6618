"""Every request here goes to a server that the test starts on loopback."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from whichone.data import download

GAME = {
    "id": 1,
    "image": {"id": 1, "width": 9, "height": 9},
    "objects": [{"id": 1, "category": "cup", "bbox": [0, 0, 5, 5]}],
    "object_id": 1,
}
GOOD = gzip.compress(json.dumps(GAME).encode())
NAMES = [f"guesswhat.{split}.jsonl.gz" for split in ("train", "valid", "test")]
FAULTS = {
    "HTTP Error 503": (503, b"", 0),
    "not what its name claims": (200, b"<html>", 6),
    "closed 10 bytes early": (200, GOOD[:-10], len(GOOD)),
    "cut short": (200, GOOD[:-10], None),
    "has no objects": (200, gzip.compress(b'{"id": 1, "qas": []}'), None),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        replies = self.server.replies
        status, body, length = replies.pop(0) if replies else (200, GOOD, len(GOOD))
        self.send_response(status)
        if length is not None:
            self.send_header("Content-Length", length)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 0)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.replies = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(run, server, tmp_path):
    mirror = f"http://127.0.0.1:{server.server_port}/games/"
    return lambda *flags: run("download", "--mirror", mirror, "--out", tmp_path, *flags)


def test_the_three_splits_arrive_once(fetch, server, tmp_path):
    result = fetch()
    assert not result.failed
    assert "train2014" in result.err
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(
        NAMES, GOOD
    )
    assert fetch().out == result.out
    assert server.asked == [f"/games/{name}" for name in NAMES]


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_retried_and_never_kept(fetch, server, tmp_path, cause):
    server.replies += [FAULTS[cause]] * 3
    result = fetch("--retries", 1)
    assert result.failed
    assert cause in result.err
    assert (len(server.asked), list(tmp_path.iterdir())) == (2, [])
    assert not fetch("--retries", 1).failed


def test_a_missing_file_is_not_asked_for_again(fetch, server):
    server.replies.append((404, b"", 0))
    assert "404" in fetch().err
    assert len(server.asked) == 1


def test_a_host_that_is_down_gets_advice(fetch, server):
    server.shutdown()
    server.server_close()
    result = fetch()
    assert result.failed
    assert all(words in result.err for words in ("may be down", "--mirror", "whichone simulate"))


def test_a_bad_file_already_there_is_replaced_only_when_asked(fetch, tmp_path):
    (tmp_path / NAMES[0]).write_text("<html>")
    assert "--overwrite" in fetch().err
    assert (tmp_path / NAMES[0]).read_text() == "<html>"
    fetch("--overwrite")
    assert (tmp_path / NAMES[0]).read_bytes() == GOOD
