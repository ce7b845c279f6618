import json
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from calling import begin, move, play, read_back, send
from fastapi.testclient import TestClient
from msgspec.structs import replace
from PIL import Image

from whichone import Box, Object
from whichone.web import limits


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
    assert "qzx" in send(client, state, "answer", answer="qzx").json()["detail"]
    assert "No object" in send(client, state, "reveal", object=7).json()["detail"]
    assert send(client, state, "undo").status_code == 422
    assert client.get(f"/api/matches/{state['id']}").json() == state


def test_a_deleted_match_is_gone(client, own_scene):
    state = begin(client, scene=own_scene)
    assert client.delete(f"/api/matches/{state['id']}").status_code == 204
    assert send(client, state, "answer", answer="yes").status_code == 404


def test_a_hint_moves_the_first_belief(client, own_scene):
    assert begin(client, scene=own_scene, hint="the cup")["belief"][2] > 0.8


def test_an_undone_guess_is_not_in_the_record(client, own_scene, truth, tmp_path):
    state = move(client, move(client, begin(client, scene=own_scene), "guess"), "reject")
    [wrong] = [event["object"] for event in state["events"] if event["kind"] == "rejection"]
    while state["events"]:
        state = move(client, state, "undo")
    place = 2 if wrong != "#2" else 3
    state = move(client, play(client, state, truth, place), "reveal", object=f"#{place}")
    path = f"/api/matches/{state['id']}/record"
    game = read_back(client.get(path), tmp_path)
    assert (game.status, game.guess.id) == ("success", f"#{place}")
    assert client.get(path).content == client.get(path).content


def test_a_guess_that_was_never_shown_does_not_win(client, own_scene, tmp_path):
    state = begin(client, scene=own_scene)
    state = move(client, state, "reveal", object=state["guess"]["id"], gave_up=True)
    game = read_back(client.get(f"/api/matches/{state['id']}/record"), tmp_path)
    assert (state["status"], state["guess"]) == (game.status, game.guess) == ("failure", None)


def test_words_are_evidence_and_are_kept(client, own_scene, tmp_path):
    state = move(client, begin(client, scene=own_scene), "answer", answer="the dog on the right")
    assert state["guess"]["id"] == "#1" and state["turns"][0]["reply"] == "the dog on the right"
    state = move(client, move(client, state, "undo"), "tell", text="the chair")
    assert (state["guess"]["id"], state["turns"]) == ("#3", [])
    assert [(e["kind"], e["text"]) for e in state["events"]] == [("description", "the chair")]


def test_what_was_said_still_counts_after_an_update(client, own_scene):
    state = begin(client, scene=own_scene, hint="the cup")
    cup, dog = own_scene["objects"][2] | {"box": [300, 20, 40, 60]}, own_scene["objects"][0]
    state = move(client, state, "update", scene=own_scene | {"objects": [cup, dog]})
    assert [thing["id"] for thing in state["scene"]["objects"]] == ["#2", "#0"]
    assert state["guess"]["box"] == [300, 20, 40, 60] and state["belief"][0] > 0.9


@pytest.mark.parametrize("with_photo", [False, True])
def test_the_callers_ids_hold_when_doubtful_boxes_change_places(client, jpeg, with_photo):
    def frame(places, shade):
        objects = [
            {"id": name, "label": "mug", "box": [x, 100, 60, 60], "confidence": 0.9}
            for name, x in places.items()
        ]
        source = {"scene": {"width": 3200, "height": 2400, "objects": objects}}
        if with_photo:
            file = jpeg((3200, 2400), quality=shade)
            source["photo"] = client.post("/api/photos?detect=false", content=file).json()["id"]
        return source

    state = begin(client, **frame({"a": 100, "b": 3000}, 90), hint="the mug on the left")
    state = move(client, state, "update", **frame({"a": 3000, "b": 100}, 10))
    assert (state["guess"]["id"], state["guess"]["box"][0]) == ("a", 3000)


def test_a_new_match_goes_on_from_the_events_of_a_lost_one(client, own_scene):
    lost = move(client, begin(client, scene=own_scene), "answer", answer="n/a")
    lost = move(client, lost, "answer", answer="not the chair")
    lost = move(client, move(client, move(client, lost, "guess"), "reject"), "tell", text="a dog")
    state = begin(client, scene=own_scene, events=lost["events"])
    assert state["belief"] == pytest.approx(lost["belief"])
    assert (state["turns"], state["events"]) == (lost["turns"], lost["events"])
    assert state["question"] == lost["question"]


def test_the_callers_attributes_and_relations_are_understood(client):
    def box(name, x, **more):
        return {"id": name, "label": "box", "box": [x, 10, 50, 50], **more}

    objects = [
        box("shut", 0, attributes={"open": False, "size": "M"}),
        box("open", 100, attributes={"open": True, "size": "M"}),
        box("carried", 200, attributes={"open": False}, relations={"held by": "robot"}),
        {"id": "robot", "label": "robot", "box": [300, 100, 80, 150]},
    ]
    scene = {"width": 400, "height": 300, "objects": objects}
    state = begin(client, scene=scene, hint="the open box")
    assert state["guess"]["id"] == "open"
    assert state["scene"]["objects"][0]["attributes"] == ["size M"]
    held = {"kind": "answer", "question": "is it held by the robot?", "answer": "yes"}
    assert begin(client, scene=scene, events=[held])["guess"]["id"] == "carried"


def test_own_boxes_on_a_photo_need_no_detector_and_get_its_colours(client, detector, jpeg):
    photo = client.post("/api/photos?detect=false", content=jpeg((4000, 3000))).json()
    boxes = {"grey": [2500, 2000, 900, 900], "red": [200, 200, 900, 900]}
    objects = [{"id": name, "label": "mug", "box": box} for name, box in boxes.items()]
    scene = {"width": 4000, "height": 3000, "objects": objects}
    state = begin(client, photo=photo["id"], scene=scene, hint="the red mug")
    assert (state["guess"]["id"], state["guess"]["box"]) == ("red", boxes["red"])
    assert not detector.calls
    turned = scene | {"width": 3000, "height": 4000}
    response = client.post("/api/matches", json={"photo": photo["id"], "scene": turned})
    assert "4000 x 3000 when upright" in response.json()["detail"]


def test_sure_and_options_reach_the_agent(client):
    objects = [
        {"label": "mug", "box": [100 * place, 10, 50, 50], "attributes": [colour]}
        for place, colour in enumerate(["red", "blue", "green"])
    ]
    scene = {"width": 400, "height": 300, "objects": objects}
    assert begin(client, scene=scene)["options"] == []
    assert begin(client, scene=scene, sure=0.3)["done"]
    state = begin(client, scene=scene, options=True)
    chosen = state["options"][-1]
    assert move(client, state, "answer", answer=chosen)["guess"]["attributes"][0] in chosen


def test_a_file_is_perceived_once_however_many_send_it(client, detector, jpeg):
    with ThreadPoolExecutor(6) as pool:
        sent = pool.map(lambda n: client.post(f"/api/photos?name={n}", content=jpeg()), range(6))
    assert len({response.json()["id"] for response in sent}) == 6
    client.post("/api/photos?kinds=saucer&kinds=hex+bolt", content=jpeg())
    assert detector.calls == [((400, 300), ()), ((400, 300), ("saucer", "hex bolt"))]


def test_a_photo_in_play_outlives_newer_ones(make_app, jpeg, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_PHOTOS", 1)
    client = TestClient(make_app(), base_url="http://localhost")
    played, unused, _ = (
        begin(client, photo=photo["id"])["photo"] if size == 100 else photo["id"]
        for size in (100, 110, 120)
        for photo in [client.post("/api/photos", content=jpeg((size, size))).json()]
    )
    assert client.get(f"/api/photos/{played}/image").status_code == 200
    assert client.get(f"/api/photos/{unused}/image").status_code == 404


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


def test_only_a_drawn_object_is_renamed_or_removed_and_its_id_is_not_used_again(client):
    def things(response):
        return [(thing["id"], thing["label"]) for thing in response.json()["scene"]["objects"][4:]]

    def objects(response):
        return f"/api/photos/{response.json()['id']}/objects"

    drawn = {"label": "lamp", "box": [10, 10, 50, 50]}
    added = client.post("/api/photos/sample/objects", json=drawn)
    renamed = client.put(f"{objects(added)}/1000", json=drawn | {"label": "plate"})
    assert things(renamed) == [(1000, "plate")]
    assert client.delete(f"{objects(renamed)}/0").status_code == 422
    removed = client.delete(f"{objects(renamed)}/1000")
    assert things(client.post(objects(removed), json=drawn)) == [(1001, "lamp")]


def test_a_box_drawn_after_a_wrong_find_by_name_is_another_object(client, monkeypatch):
    def look_for(view, name):
        lamp = Object(4, "lamp", Box(500, 10, 60, 60), confidence=0.9)
        return replace(view, scene=replace(view.scene, objects=(*view.scene.objects[:4], lamp)))

    monkeypatch.setattr("whichone.vision.perceive.look_for", look_for)
    state = move(client, begin(client, photo="sample"), "tell", text="the lamp")
    assert state["guess"]["id"] == 4
    state = move(client, state, "reject")
    drawn = {"label": "lamp", "box": [10, 10, 50, 50]}
    photo = client.post("/api/photos/sample/objects", json=drawn).json()
    state = move(client, state, "update", photo=photo["id"])
    assert state["guess"]["box"] == drawn["box"] and len(state["scene"]["objects"]) == 6


def test_a_drawn_plate_is_a_kitchen_item(client, monkeypatch):
    monkeypatch.setattr("secrets.choice", lambda things: things[-1])
    drawn = {"label": "plate", "box": [10, 10, 50, 50]}
    photo = client.post("/api/photos/sample/objects", json=drawn).json()
    state = begin(client, "riddles", photo=photo["id"])
    state = move(client, state, "ask", question="is it a kitchen item?")
    assert state["turns"][0]["answer"] == "yes"


def test_riddles_look_alike_whatever_the_target_until_the_guess(client, own_scene):
    seen, targets = set(), set()
    for _ in range(15):
        state = begin(client, "riddles", scene=own_scene)
        state = move(client, state, "ask", question="is it a giraffe?")
        record = client.get(f"/api/riddles/{state['id']}/record")
        inside = client.get(f"/api/riddles/{state['id']}/inside")
        seen.add(json.dumps(state | {"id": ""}) + record.text + inside.text)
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


def test_a_riddle_that_is_given_up_is_lost_and_can_be_looked_into(client, own_scene, tmp_path):
    state = move(client, begin(client, "riddles", scene=own_scene), "ask", question="a giraffe?")
    state = move(client, state, "give-up")
    game = read_back(client.get(f"/api/riddles/{state['id']}/record"), tmp_path)
    assert (game.status, game.guess, game.target.id) == ("failure", None, state["target"]["id"])
    inside = client.get(f"/api/riddles/{state['id']}/inside").json()
    [_, asked] = inside["rounds"]
    assert (asked["reason"]["yes"], inside["target"]) == ([], state["target"])
    assert asked["instead"]["reason"]["gain"] > 0.7 > 0.05 > asked["reason"]["gain"]


def test_inside_shows_a_networks_own_belief_and_category(client, own_scene):
    state = move(client, begin(client, scene=own_scene, agent="fake"), "answer", answer="no")
    inside = client.get(f"/api/matches/{state['id']}/inside").json()
    turn = {"question": "is it a dog?", "answer": "no"}
    assert inside["source"] == "questioner"
    assert [(each["turn"], each["belief"], each["category"]) for each in inside["rounds"]] == [
        (None, [1, 0, 0, 0], "kind 0"),
        (turn, [0, 1, 0, 0], "kind 1"),
    ]
    reason = inside["rounds"][1]["reason"]
    assert (reason["yes"], reason["no"], reason["checks"]) == (["#0", "#1"], ["#2", "#3"], False)
    assert 0.85 < reason["gain"] <= 1  # An even split, less a little for mistakes.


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


def test_what_fails_to_load_is_named_and_tried_again(client, detector, capsys):
    detector.failure = "No connection."
    response = client.get("/api/photos/sample")
    assert response.status_code == 503 and "No connection." in response.json()["detail"]
    assert "No connection." in capsys.readouterr().err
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
