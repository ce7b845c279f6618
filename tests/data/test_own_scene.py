import json
from enum import Enum

import numpy as np
import pytest

from whichone.data.games import read_games, write_games
from whichone.data.scenes import own_scene
from whichone.errors import InputError
from whichone.game import Answer, Box, Game, Object, Scene, Turn

TRAY = Object(7, "tray", Box(300, 200, 100, 50))
KNOWN = {
    "attributes": {"colour": "red", "sealed": False, "size": "M", "litres": 0.5, "code": "12"},
    "relations": {"on": 7, "next to": (7,)},
    "aliases": ("beaker",),
    "salience": 2.5,
}


def scene_with(**fields):
    return Scene(640, 480, (Object("m", "mug", Box(310, 180, 30, 40), **fields), TRAY))


def test_a_plain_object_comes_back_as_the_very_one():
    scene = scene_with(**KNOWN)
    assert own_scene(scene).objects[0] is scene.objects[0]


def test_other_types_become_plain_values():
    colour = Enum("Colour", "RED").RED
    mug = own_scene(
        scene_with(
            attributes={"colour": colour, "sealed": np.False_, "mass": float("nan")},
            relations={"on": np.int64(7), "next to": [7], "in": None},
            aliases="beaker",
            salience=np.float32(2.5),
        )
    ).objects[0]
    assert mug.attributes == {"colour": "red", "sealed": False, "mass": None}
    assert mug.attributes["sealed"] is False
    assert (mug.relations, mug.aliases, mug.salience) == (KNOWN["relations"], ("beaker",), 2.5)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"relations": {"on": "7"}}, "is 'on' '7', which is not the id of another object.* 7"),
        ({"relations": {"on": "m"}}, "not the id of another object"),
        ({"relations": "on the tray"}, "`relations` is a str. Give a dict"),
        ({"relations": {"on": TRAY}}, "must hold an object's id"),
        ({"attributes": {"lid": {"open": True}}}, "'lid' holds a dict"),
        ({"attributes": {"colour": ["red", "blue"]}}, "'colour' holds a list"),
        ({"attributes": {1: "red"}}, "needs a name"),
        ({"attributes": ("red", 5)}, "words, not int"),
        ({"aliases": [["cup"]]}, "`aliases` must hold words, not list"),
        ({"salience": 0}, "salience 0"),
        ({"salience": "high"}, "salience 'high'"),
    ],
)
def test_what_cannot_be_meant_is_refused_by_object(fields, cause):
    with pytest.raises(InputError, match=f"object 'm'.*{cause}"):
        own_scene(scene_with(**fields))


def test_corners_are_refused_and_a_box_that_leaves_the_frame_is_not():
    corners = (Object(0, "cup", Box(10, 20, 60, 90)), Object(1, "cup", Box(400, 300, 600, 450)))
    with pytest.raises(InputError, match=r"object 1 overruns.*look like corners"):
        own_scene(Scene(640, 480, corners))
    leaving = Scene(640, 480, (corners[0], Object(1, "cup", Box(600, 300, 100, 100))))
    assert own_scene(leaving) == leaving


@pytest.mark.parametrize("schema", ["list", "keyed"])
def test_a_saved_game_keeps_the_callers_world_and_the_persons_words(tmp_path, schema):
    class Question(str):
        pass

    scene = scene_with(**KNOWN)
    turns = (Turn(Question("is it a tray?"), Answer.NO, "no, the red one"),)
    game = Game(1, scene, scene.objects[0], turns, "success", scene.objects[0], "the mug")
    write_games([game], tmp_path / "games.jsonl", schema=schema)
    assert read_games(tmp_path / "games.jsonl") == [game]
    [turn] = json.loads((tmp_path / "games.jsonl").read_text())["qas"]
    assert list(turn.values()) == [0, "is it a tray?", "No", "no, the red one"]
