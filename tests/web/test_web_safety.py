import asyncio
import gc
import json
import socket
import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import httpx
import pytest
from calling import begin
from fastapi.testclient import TestClient

from whichone import InputError
from whichone.web import limits, server
from whichone.web.app import create_app
from whichone.web.classroom import Classroom
from whichone.web.limits import Refusal
from whichone.web.models import Models
from whichone.web.store import Store, new_id
from whichone.web.uploads import UploadQueue

JSON = {"Content-Type": "application/json"}
CUP = {"label": "cup", "box": [0, 0, 5, 5]}


def scene_with(*objects):
    return {"scene": {"width": 10, "height": 10, "objects": list(objects)}}


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("LOCALHOST", 200),
        ("127.0.0.1:8000", 200),
        ("[::1]:8000", 200),
        ("other.test", 400),
        ("localhost.other.test:8000", 400),
        ("192.0.2.1", 400),
        ("", 400),
    ],
)
def test_only_loopback_names_are_served(client, host, status):
    assert client.get("/api/status", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("origin", "status"),
    [
        ("http://localhost", 201),
        ("http://localhost:9", 403),
        ("http://other.test", 403),
        ("null", 403),
    ],
)
def test_only_our_own_page_may_call(client, jpeg, origin, status):
    response = client.post("/api/photos", content=jpeg(), headers={"Origin": origin})
    assert response.status_code == status


def test_an_open_server_needs_the_key_for_everything(detector):
    classroom = Classroom()
    client = TestClient(create_app("0.0.0.0", classroom), base_url="http://192.0.2.1:8000")
    for path in ("/", "/?key=wrong", "/?key=é", "/app.js", "/openapi.json", "/api/status"):
        assert client.get(path).status_code == 403
    bearer = {"Authorization": f"Bearer {classroom.key}"}
    assert client.get("/api/status", headers=bearer).status_code == 200
    assert client.get("/api/status", headers=bearer | {"Host": "other.test"}).status_code == 400
    page = client.get(f"/?key={classroom.key}")
    assert page.status_code == 200 and classroom.key not in str(page.url)
    assert client.get("/api/status").status_code == 200


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "either a photo or a scene"),
        ({"photo": "sample"} | scene_with(CUP), "the photo is 600 x 400"),
        (scene_with(CUP | {"attributes": {"size": [1]}}), "objects.0.attributes"),
        (scene_with(CUP | {"relations": {"on": "tray"}}), "not the id of another object"),
        (scene_with(), "at least 1"),
        (scene_with(*[CUP] * 101), "at most 100"),
        (scene_with(CUP | {"label": "x" * 61}), "objects.0.label"),
        (scene_with(CUP | {"label": " "}), "objects.0.label"),
        (scene_with(CUP | {"label": "\ud800"}), "objects.0.label"),
        (scene_with(CUP | {"id": "\ud800"}), "objects.0.id"),
        (scene_with(CUP | {"box": [0, 0, 0, 5]}), "objects.0.box.2"),
        (scene_with(CUP | {"box": [float("nan"), 0, 5, 5]}), "objects.0.box.0"),
        (scene_with(CUP | {"id": 1}, CUP), "Give each its own"),
        (scene_with(CUP) | {"path": "photo.jpg"}, "path"),
    ],
)
@pytest.mark.parametrize("route", ["matches", "riddles"])
def test_bad_requests_name_their_cause(client, route, body, cause):
    response = client.post(f"/api/{route}", content=json.dumps(body), headers=JSON)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


@pytest.mark.parametrize("body", [b"", b"{", b"\xff\xfe\x00", b"[" * 100_000], ids=len)
def test_broken_json_is_refused(client, body):
    response = client.post("/api/matches", content=body, headers=JSON)
    assert response.status_code in (400, 422)
    assert isinstance(response.json()["detail"], str)


def test_a_path_from_a_caller_is_never_opened(client, jpeg, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.jpg").write_bytes(jpeg())
    assert client.post("/api/matches", json={"photo": "own.jpg"}).status_code == 404
    assert client.post("/api/photos", content="own.jpg").status_code == 422
    response = client.post("/api/matches", json={"photo": "sample", "agent": "."})
    assert "No agent is called" in response.json()["detail"]


def test_bytes_and_pixels_have_limits(client, jpeg, monkeypatch):
    monkeypatch.setattr(limits, "PHOTO_BYTES", 2_000_000)
    monkeypatch.setattr("whichone.vision.photo.MAX_PIXELS", 1000)
    too_long = b" " * 2_000_001
    for content in (too_long, iter([too_long])):  # With its length declared, and without.
        response = client.post("/api/photos", content=content)
        assert response.status_code == 413 and "2 MB" in response.json()["detail"]
    assert (
        client.post("/api/matches", content=too_long[:1_000_001], headers=JSON).status_code == 413
    )
    assert "1,000 pixels" in client.post("/api/photos", content=jpeg()).json()["detail"]


def test_questions_have_limits(client, own_scene, monkeypatch):
    monkeypatch.setattr("whichone.play.riddle.MAX_QUESTIONS", 1)
    path = f"/api/riddles/{client.post('/api/riddles', json={'scene': own_scene}).json()['id']}/ask"
    assert "200 characters" in client.post(path, json={"step": 0, "question": "a" * 201}).text
    assert client.post(path, json={"step": 0, "question": "a" * 200}).status_code == 200
    assert "Guess now" in client.post(path, json={"step": 1, "question": "a dog?"}).text


def status_of(call, *arguments):
    with pytest.raises(Refusal) as caught:
        call(*arguments)
    return caught.value.status


def test_an_upload_that_never_ends_gives_up_its_place(monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_SECONDS", 0)
    monkeypatch.setattr(limits, "WAITING_PHOTOS", 1)
    uploads = UploadQueue(Models("unused"))
    for _ in range(2):
        assert status_of(asyncio.run, uploads.take(asyncio.Event().wait, None, ())) == 408


def item(in_play=False, memory=None):
    return SimpleNamespace(id=new_id(), in_play=lambda: in_play, memory=lambda: memory or {})


def test_a_full_store_drops_the_abandoned_and_refuses_rather_than_end_a_game_in_play():
    now = 0
    store = Store("match", 2, lambda: now)
    playing, abandoned, second = store.add(item(True)), store.add(item()), store.add(item(True))
    assert status_of(store.get, abandoned.id) == 404
    assert status_of(store.add, item()) == 429
    now += limits.PROTECTED_SECONDS + 1
    assert store.get(playing.id) is playing
    store.add(item())
    assert status_of(store.get, second.id) == 404
    assert store.get(playing.id) is playing
    now += limits.IDLE_SECONDS + 1
    assert status_of(store.get, playing.id) == 404


def test_a_store_counts_shared_memory_once(monkeypatch):
    monkeypatch.setattr(limits, "STORE_BYTES", 100)
    store = Store("match", 10)
    first, second = (store.add(item(memory={0: 60, own: 20})) for own in (1, 2))
    assert store.get(first.id) is first
    store.add(item(memory={0: 60, 3: 20}))
    assert (status_of(store.get, second.id), store.get(first.id)) == (404, first)


@pytest.mark.parametrize("route", ["matches", "riddles"])
def test_the_largest_games_stay_within_the_memory_limit(client, monkeypatch, route):
    def scene(game):
        objects = [
            {
                "label": f"part {game} {n % 25}",
                "box": [n % 10 * 60, n // 10 * 45, 50, 40],
                "attributes": [f"mark {(n + 7 * k) % 200}" for k in range(10)],
            }
            for n in range(100)
        ]
        return {"width": 640, "height": 480, "objects": objects}

    monkeypatch.setattr(limits, "STORE_BYTES", 20_000_000)
    begin(client, route, scene=scene(0))
    tracemalloc.start()
    try:
        for game in range(1, 9):
            begin(client, route, scene=scene(game))
        gc.collect()
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < limits.STORE_BYTES


def test_a_fault_of_the_server_is_told_in_plain_words(app, monkeypatch):
    monkeypatch.setattr("whichone.web.state.ServerState.agent", lambda *_: 1 / 0)
    client = TestClient(app, base_url="http://localhost", raise_server_exceptions=False)
    response = client.post("/api/matches", json=scene_with(CUP))
    assert response.status_code == 500 and "terminal" in response.json()["detail"]


def test_links_name_the_addresses_that_others_can_reach(monkeypatch):
    cards = {"lo": "127.0.0.1", "wifi": "192.0.2.7", "unplugged": "192.0.2.8"}
    addresses = {n: [SimpleNamespace(family=socket.AF_INET, address=a)] for n, a in cards.items()}
    stats = {name: SimpleNamespace(isup=name != "unplugged") for name in cards}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: addresses)
    monkeypatch.setattr("psutil.net_if_stats", lambda: stats)
    assert server.links("0.0.0.0", 80, "k") == ["http://192.0.2.7:80/?key=k"]
    assert server.links("::1", 80, None) == ["http://[::1]:80/"]


def test_a_port_in_use_is_explained():
    with server.listen("127.0.0.1", 0) as first, pytest.raises(InputError, match="--port"):
        server.listen(*first.getsockname())


def test_the_command_prints_a_loopback_link_that_works(own_scene):
    # Naming a detector that is not there keeps the real one from being loaded in the background.
    command = [sys.executable, "-m", "whichone", "serve", "--port", "0", "--detector", "no/such"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().strip()
            assert link.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=link, trust_env=False, timeout=60) as client:
                assert "default-src 'self'" in client.get("/").headers["Content-Security-Policy"]
                body = {"scene": own_scene, "agent": "planner"}
                assert client.post("/api/matches", json=body).json()["question"]
        finally:
            process.terminate()
