from random import Random

import pytest

from whichone import Box, Object, Scene
from whichone.game import View
from whichone.play.riddle import Riddle, clear_objects


def scene_of(*things):
    objects = (
        Object(place, label, Box(*box), confidence=confidence)
        for place, (label, box, confidence) in enumerate(things)
    )
    return Scene(1000, 1000, tuple(objects))


PLAIN = [("dog", (0, 0, 200, 200), 0.9), ("cup", (300, 0, 200, 200), 0.9)]
PLAIN += [("cat", (600, 0, 200, 200), 0.9)]


@pytest.mark.parametrize(
    "extra",
    [
        ("doubtful", (0, 500, 200, 200), 0.3),
        ("tiny", (0, 500, 20, 20), 0.95),
        ("doubled", (310, 10, 200, 200), 0.8),
        ("dog", (20, 20, 80, 80), 0.8),  # Its head.
        ("covered", (300, 0, 500, 200), 0.8),  # By the cup and the cat, but for a fifth.
    ],
    ids=lambda extra: extra[0],
)
def test_a_detection_that_nobody_could_choose_is_no_secret(extra):
    assert [thing.id for thing in Riddle(View(scene_of(*PLAIN, extra))).scene.objects] == [0, 1, 2]


def test_a_saucer_under_a_cup_and_a_tiny_drawn_box_can_be_chosen():
    scene = scene_of(*PLAIN, ("saucer", (250, 50, 300, 250), 0.7), ("ring", (0, 900, 9, 9), 1))
    assert clear_objects(scene) == list(scene.objects)


def test_doubtful_objects_make_up_a_game_where_none_is_sure():
    things = [("cup", (200 * place, 0, 100, 100), 0.1 * (place + 1)) for place in range(4)]
    assert [thing.id for thing in clear_objects(scene_of(*things))] == [1, 2, 3]


@pytest.mark.parametrize("seed", range(5))
def test_in_any_crowd_there_are_few_clear_objects_and_no_two_coincide(seed):
    random = Random(seed)
    boxes = [[random.uniform(30, 500) for _ in range(4)] for _ in range(60)]
    clear = clear_objects(scene_of(*(("thing", box, random.uniform(0.1, 0.99)) for box in boxes)))
    assert 3 <= len(clear) <= 15
    assert all(a.box.iou(b.box) < 0.6 for a in clear for b in clear if a is not b)


def test_the_belief_follows_the_answers_and_an_unjudged_question_gets_advice(monkeypatch):
    monkeypatch.setattr("secrets.choice", lambda things: things[2])
    riddle = Riddle(View(scene_of(*PLAIN)))
    assert (riddle.ask("is it an animal?"), riddle.advice) == ("yes", None)
    assert riddle.ask("is it blue?") == "n/a"
    assert "kinds, places" in riddle.advice
    start, after, unchanged = (list(belief.values()) for _, belief in riddle.steps)
    assert {riddle.suggestion(2).reason.yes, riddle.suggestion(2).reason.no} == {(0,), (2,)}
    assert start == pytest.approx([1 / 3] * 3)
    assert after == pytest.approx(unchanged) and after == pytest.approx([0.5, 0, 0.5], abs=0.05)
