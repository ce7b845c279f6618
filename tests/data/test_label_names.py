import json

import whichone
from whichone.data.games import read_games
from whichone.data.vocabulary import UNKNOWN_LABEL, Vocabulary
from whichone.game import Box, Object, Scene

SAID = {
    "a remote control": "remote control",
    "tvmonitor": "tv",
    "pottedplant": "potted plant",
    "bat_(animal)": "bat",
}
BOXES = [Box(10 + 70 * place, 20, 40, 40) for place in range(len(SAID))]


def test_scripted_games_name_things_as_people_do(run, tmp_path):
    document = {
        "images": [{"id": 1, "width": 320, "height": 240}],
        "categories": [{"id": n, "name": name} for n, name in enumerate(SAID)],
        "annotations": [{"image_id": 1, "category_id": n, "bbox": b} for n, b in enumerate(BOXES)],
    }
    (tmp_path / "coco.json").write_text(json.dumps(document))
    run("simulate", tmp_path / "coco.json", "--out", tmp_path / "games.jsonl", "--games", 60)
    asked = {
        t.question.lower() for game in read_games(tmp_path / "games.jsonl") for t in game.turns
    }
    assert {f"is it a {name}?" for name in SAID.values()} <= asked


def test_a_caller_gets_their_own_object_back():
    scene = Scene(320, 240, tuple(map(Object, "abcd", SAID, BOXES)))
    for meant in scene.objects:
        match = whichone.start(scene)
        while not match.done:
            assert not any(odd in match.question for odd in ("a a ", "monitor", "dpl", "(animal)"))
            match.answer(whichone.answer(match.question, scene, meant))
        assert match.guess == meant


def test_a_model_knows_a_kind_under_either_name():
    assert Vocabulary([], ["couch", "tv"]).label_id("TVmonitor") == 2
    older = Vocabulary([], ["a cat", "couch", "motorbike", "sofa"])
    names = ["cat", "couch", "motorcycle", "sofa", "dog"]
    assert [older.label_id(name) for name in names] == [1, 2, 3, 4, UNKNOWN_LABEL]
