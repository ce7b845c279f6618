import json
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from PIL import Image

import whichone
from whichone.web import limits


def begin(client, route="matches", **body):
    response = client.post(f"/api/{route}", json=body)
    assert response.status_code == 201, response.text
    return response.json()


def send(client, state, action, **body):
    route = "matches" if "agent" in state else "riddles"
    return client.post(f"/api/{route}/{state['id']}/{action}", json={"step": state["step"], **body})


def move(client, state, action, **body):
    response = send(client, state, action, **body)
    assert response.status_code == 200, response.text
    return response.json()


def play(client, state, truth, place):
    while not state["done"]:
        state = move(client, state, "answer", answer=truth(state["question"], place))
    return state


def read_back(response, tmp_path):
    (tmp_path / "game.jsonl").write_bytes(response.content)
    [game] = whichone.read_games(tmp_path / "game.jsonl")
    return game


def test_interleaved_matches_each_find_their_own_target(client, own_scene, truth):
    def find(place):
        return play(client, begin(client, scene=own_scene), truth, place)["guess"]["id"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(find, [0, 1, 2, 3] * 3)) == ["#0", "#1", "#2", "#3"] * 3


def test_a_match_on_a_photo_downloads_as_a_game(client, jpeg, truth, tmp_path):
    photo = client.post("/api/photos?name=yard.jpg", content=jpeg()).json()
    state = play(client, begin(client, photo=photo["id"]), truth, 1)
    assert state["guess"]["description"] == "the dog on the right"
    assert client.get(f"/api/matches/{state['id']}/record").status_code == 409
    state = move(client, state, "reveal", object=1)
    game = read_back(client.get(f"/api/matches/{state['id']}/record"), tmp_path)
    assert (game.status, game.target.id, game.scene.file_name) == ("success", 1, "yard.jpg")
    assert [turn.question for turn in game.turns] == [turn["question"] for turn in state["turns"]]
    assert send(client, state, "undo").status_code == 409


def test_a_game_found_at_the_second_guess_is_recorded_as_lost(client, own_scene, tmp_path):
    first = move(client, begin(client, scene=own_scene), "guess")
    second = move(client, move(client, first, "reject"), "guess")
    assert second["guess"] != first["guess"]
    move(client, second, "reveal", object=second["guess"]["id"])
    game = read_back(client.get(f"/api/matches/{first['id']}/record"), tmp_path)
    assert (game.status, game.guess.id) == ("failure", first["guess"]["id"])


def test_an_answer_sent_many_times_at_once_counts_once(client, own_scene):
    state = begin(client, scene=own_scene)
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda _: send(client, state, "answer", answer="no"), range(6))
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 5
    assert len(client.get(f"/api/matches/{state['id']}").json()["turns"]) == 1


def test_undo_restores_the_question_and_a_late_answer_is_still_refused(client, own_scene):
    first = begin(client, scene=own_scene)
    undone = move(client, move(client, first, "answer", answer="yes"), "undo")
    assert undone == first | {"step": 2}
    assert send(client, first, "answer", answer="yes").status_code == 409


def test_a_refused_move_changes_nothing(client, own_scene):
    state = begin(client, scene=own_scene)
    assert "not an answer" in send(client, state, "answer", answer="purple").json()["detail"]
    assert "No object" in send(client, state, "reveal", object=7).json()["detail"]
    assert send(client, state, "undo").status_code == 422
    assert client.get(f"/api/matches/{state['id']}").json() == state


def test_a_deleted_match_is_gone(client, own_scene):
    state = begin(client, scene=own_scene)
    assert client.delete(f"/api/matches/{state['id']}").status_code == 204
    assert send(client, state, "answer", answer="yes").status_code == 404


def test_a_hint_moves_the_first_belief(client, own_scene):
    assert begin(client, scene=own_scene, hint="the cup")["belief"][2] > 0.8


def test_a_turned_phone_photo_comes_back_upright_with_boxes_in_its_own_pixels(client, jpeg):
    exif = Image.Exif()
    exif[0x0112] = 6  # Turn a quarter clockwise, which takes the top left to the top right.
    exif[0x010F] = "PhoneMaker"
    photo = client.post("/api/photos", content=jpeg((4000, 3000), exif=exif)).json()
    assert (photo["scene"]["width"], photo["scene"]["height"]) == (3000, 4000)
    assert photo["scene"]["objects"][0]["box"] == pytest.approx([150, 2000, 750, 1600])
    served = client.get(photo["image"]).content
    picture = Image.open(BytesIO(served))
    assert picture.width < picture.height <= 1600
    assert picture.getpixel((picture.width - 10, 10)) == pytest.approx((255, 0, 0), abs=5)
    assert b"PhoneMaker" not in served


def test_a_drawn_object_makes_a_copy_and_leaves_the_shared_sample_alone(client):
    drawn = {"label": "lamp", "box": [10, 10, 50, 50]}
    copy = client.post("/api/photos/sample/objects", json=drawn).json()
    assert begin(client, photo=copy["id"])["scene"]["objects"][4]["label"] == "lamp"
    assert len(client.get("/api/photos/sample").json()["scene"]["objects"]) == 4
    outside = client.post("/api/photos/sample/objects", json=drawn | {"box": [9000, 0, 5, 5]})
    assert "outside" in outside.json()["detail"]


def test_riddles_look_alike_whatever_the_target_until_the_guess(client, own_scene):
    seen, targets = set(), set()
    for _ in range(40):
        state = begin(client, "riddles", scene=own_scene)
        state = move(client, state, "ask", question="is it a giraffe?")
        record = client.get(f"/api/riddles/{state['id']}/record")
        seen.add(json.dumps(state | {"id": ""}) + record.text)
        targets.add(move(client, state, "guess", object="#0")["target"]["id"])
    assert len(seen) == 1 < len(targets)


@pytest.mark.parametrize(("chosen", "status"), [("#1", "success"), ("#0", "failure")])
def test_a_riddle_is_answered_about_its_target(
    client, own_scene, monkeypatch, tmp_path, chosen, status
):
    monkeypatch.setattr("secrets.choice", lambda things: things[1])
    state = begin(client, "riddles", scene=own_scene)
    for question in ("Is it a dog?", "on the left"):
        state = move(client, state, "ask", question=question)
    assert [turn["answer"] for turn in state["turns"]] == ["yes", "no"]
    assert state["belief"][1] > 0.7
    state = move(client, state, "guess", object=chosen)
    game = read_back(client.get(f"/api/riddles/{state['id']}/record"), tmp_path)
    assert (game.status, game.target.id, game.guess.id) == (status, "#1", chosen)
    assert send(client, state, "guess", object="#1").status_code == 409


def test_inside_shows_a_networks_own_belief_and_category(client, own_scene):
    state = move(client, begin(client, scene=own_scene, agent="fake"), "answer", answer="no")
    inside = client.get(f"/api/matches/{state['id']}/inside").json()
    turn = {"question": "is it a dog?", "answer": "no"}
    assert inside["source"] == "questioner"
    assert inside["rounds"] == [
        {"turn": None, "belief": [1, 0, 0, 0], "category": "kind 0"},
        {"turn": turn, "belief": [0, 1, 0, 0], "category": "kind 1"},
    ]


def test_a_replay_is_the_match_that_true_answers_would_give(client, own_scene, truth):
    replay = client.post("/api/replays", json={"scene": own_scene, "target": "#3"}).json()
    state = play(client, begin(client, scene=own_scene), truth, 3)
    rounds = replay["inside"]["rounds"]
    assert (replay["status"], replay["inside"]["source"]) == ("success", "guesser")
    assert [each["turn"] for each in rounds[1:]] == state["turns"]
    assert rounds[-1]["belief"] == pytest.approx(state["belief"])


def test_answers_go_on_while_a_photo_waits_and_the_queue_has_a_limit(
    client, detector, jpeg, own_scene, monkeypatch
):
    monkeypatch.setattr(limits, "WAITING_PHOTOS", 1)
    detector.go.clear()
    with ThreadPoolExecutor(1) as pool:
        upload = pool.submit(client.post, "/api/photos", content=jpeg())
        assert detector.reached.wait(10)
        assert client.get("/api/status").json()["detector"] == "downloading"
        assert move(client, begin(client, scene=own_scene), "answer", answer="no")["step"] == 1
        assert client.post("/api/photos", content=jpeg()).status_code == 429
        detector.go.set()
    assert upload.result().status_code == 201
    assert client.get("/api/status").json()["detector"] == "ready"


def test_what_fails_to_load_is_named_and_tried_again(client, detector):
    detector.failure = "No connection."
    response = client.get("/api/photos/sample")
    assert response.status_code == 503 and "No connection." in response.json()["detail"]
    detector.failure = None
    response = client.post("/api/matches", json={"photo": "sample", "agent": "vdst"})
    assert response.status_code == 503
    assert (
        response.json()["detail"] == "The agent vdst could not be loaded. Its weights are missing."
    )
    assert begin(client, photo="sample")["question"]


def test_the_openapi_document_describes_every_route(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {"/api/photos", "/api/matches/{id}/answer", "/api/riddles/{id}/ask"} <= set(paths)
    assert all(route["description"] for path in paths.values() for route in path.values())
    assert client.get("/docs").status_code == 404  # It would load scripts from another site.
