"""Replies in words, absent objects, changed scenes and the caller's own world."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from test_match import STUBBORN

import whichone
from whichone import Answer, Box, InputError, Object, Scene, start
from whichone.game import View
from whichone.language.attributes import facts_of
from whichone.language.phrasing import CHECK
from whichone.play.frames import tracked

RED = Object("red", "mug", Box(40, 200, 60, 60), {"colour": "red", "size": "M"})
BLUE = Object("blue", "mug", Box(260, 200, 60, 60), {"colour": "blue", "size": "L"})
WHITE = Object("white", "mug", Box(500, 200, 60, 60), {"colour": "white", "size": "L"})
KNIFE = Object("knife", "knife", Box(300, 40, 120, 20))
TABLE = Scene(600, 400, (RED, BLUE, WHITE, KNIFE))


def scene_of(*things):
    return Scene(600, 400, things)


def finish(match, target, world=None):
    while not match.done:
        match.answer(whichone.answer(match.question, world or match.scene, target))
    return match


@pytest.mark.parametrize("agent", ["planner", STUBBORN])
@pytest.mark.parametrize(
    ("reply", "meant"),
    [("the blue one", BLUE), ("the mug on the right", WHITE), ("I want the knife", KNIFE)],
)
def test_words_are_evidence_with_any_agent(agent, reply, meant):
    match = start(TABLE, agent=agent)
    match.answer(reply)
    assert match.guess is meant
    assert match.turns[0].reply == reply


def test_saved_games_keep_the_words(tmp_path):
    match = start(TABLE, hint="hand me the mug")
    match.answer("no, the white one" if "white" not in match.question else "yes, the white one")
    whichone.write_games([finish(match, WHITE).record(WHITE)], tmp_path / "games.jsonl")
    (game,) = whichone.read_games(tmp_path / "games.jsonl")
    assert (game.status, game.hint, game.turns) == ("success", "hand me the mug", match.turns)
    assert game.turns[0].reply.endswith("the white one")


def test_what_a_request_settled_is_not_asked():
    for mug in (RED, BLUE, WHITE):
        match = finish(start(TABLE, hint="hand me the mug"), mug)
        assert match.guess is mug and 1 <= len(match.turns) <= 2
        assert not any("mug?" in turn.question for turn in match.turns)


def test_another_kind_is_a_correction_but_another_colour_is_not():
    match = start(TABLE, hint="the mug")
    match.tell("the knife")
    assert match.guess is KNIFE and not match.nothing_fits
    match = start(scene_of(RED, BLUE, replace(KNIFE, attributes=("green",))), hint="the mug")
    match.tell("the green one")
    assert match.nothing_fits


@pytest.mark.parametrize("agent", ["planner", STUBBORN])
def test_an_absent_object_is_reported(agent):
    for scene in (scene_of(KNIFE), TABLE):
        match = start(scene, hint="hand me the hammer", agent=agent)
        assert match.done and match.nothing_fits and match.confidence < 0.3


def test_true_answers_about_an_absent_object_and_then_a_name():
    hammer = Object("hammer", "hammer", Box(100, 300, 90, 40))
    match = finish(start(TABLE), hammer, scene_of(*TABLE.objects, hammer))
    assert match.nothing_fits and len(match.turns) <= 3
    match.answer("sorry, the knife")
    assert match.guess is KNIFE and not match.nothing_fits


def test_a_guess_that_was_denied_is_checked_first():
    match = start(scene_of(RED, KNIFE), sure=0.6)
    match.hear("is it on the left?", Answer.NO)
    match.hear("is it a mug?", Answer.YES)
    match.hear("is it red?", Answer.YES)
    assert match.question == f"{CHECK}is it on the left?" and match.question.reason.checks
    match.answer("yes")
    assert match.done and match.guess is RED and match.confidence > 0.95


@pytest.mark.parametrize("agent", ["planner", "ocvd-plus"])
def test_the_leftmost_keeps_what_it_meant(agent):
    match = start(TABLE, agent=agent)
    match.hear("is it the leftmost mug?", Answer.YES)
    moved = replace(RED, box=Box(420, 300, 60, 60))
    match.update(scene_of(Object("new", "mug", Box(0, 0, 30, 30)), KNIFE, WHITE, BLUE, moved))
    assert match.guess is moved
    match.undo()
    assert match.turns == () and "new" in match.belief


def test_a_waiting_question_is_answered_of_the_scene_that_it_was_asked_in():
    left, right = (Object(name, "bolt", Box(x, 9, 30, 30)) for name, x in (("a", 50), ("b", 500)))
    match = start(scene_of(left, right))
    question = match.question
    match.update(scene_of(replace(left, box=right.box), replace(right, box=left.box)))
    assert match.question == question
    match.answer(whichone.answer(question, scene_of(left, right), left))
    assert match.guess.id == "a"


def test_objects_come_and_go():
    match = start(scene_of(RED, BLUE), hint="the knife")
    assert match.nothing_fits
    match.update(TABLE)
    assert match.guess is KNIFE and not match.nothing_fits
    match.update(scene_of(RED, WHITE))
    assert match.nothing_fits
    with pytest.raises(InputError, match="two objects have the id"):
        match.update(scene_of(RED, RED))
    assert match.scene.objects == (RED, WHITE)


def test_detections_are_followed_by_overlap():
    def frame(*named):
        boxes = ((label, Box(x, 100, 80, 80)) for label, x in named)
        return scene_of(*(Object(i, *thing, confidence=0.9) for i, thing in enumerate(boxes)))

    first = frame(("cup", 20), ("cup", 400), ("dog", 200))
    second = frame(("cat", 120), ("dog", 500), ("cup", 385), ("cup", 30))
    assert [thing.id for thing in tracked(second, first, {0, 1, 2}).objects] == [3, 2, 1, 0]
    match = start(View(first), hint="the cup on the right")
    match.update(View(second))
    assert match.guess.box.x == 385


def test_a_dict_of_attributes():
    box = Box(10, 10, 50, 50)
    shut, opened = (Object(int(state), "valve", box, {"open": state}) for state in (False, True))
    match = start(scene_of(shut, opened))
    assert match.question == "is it open?"
    match.answer("no")
    assert match.guess is shut
    sizes = [Object(size, "shirt", box, {"size": size}) for size in "SML"]
    match = finish(start(scene_of(*sizes)), sizes[2])
    assert match.guess is sizes[2] and len(match.turns) <= 2
    assert match.turns[0].question in ("is it size S?", "is it size M?", "is it size L?")


def test_the_callers_relations_and_words_win_over_ours():
    tray = Object("tray", "tray", Box(0, 0, 300, 300))
    above = Object("above", "cup", Box(50, 50, 40, 40))
    on = Object("on", "cup", Box(50, 50, 40, 40), relations={"on": "tray"})
    assert start(scene_of(tray, above, on), hint="a cup").question == "is it on the tray?"
    large = Object("large", "screw", Box(10, 10, 20, 20), ("large",))
    small = Object("small", "screw", Box(200, 10, 300, 300), ("small",))
    for screw in (large, small):
        assert finish(start(scene_of(large, small)), screw).guess is screw


@pytest.mark.parametrize("agent", ["planner", "ocvd-plus"])
def test_how_sure_it_must_be(agent):
    cups = scene_of(*(Object(i, "cup", Box(30 + 150 * i, 100, 60, 60)) for i in range(4)))
    hasty, careful = (
        finish(start(cups, agent=agent, sure=s), cups.objects[0]) for s in (0.4, 0.98)
    )
    assert len(hasty.turns) < len(careful.turns)
    assert hasty.confidence >= 0.4 and careful.confidence >= 0.98


def test_questions_with_options():
    assert start(TABLE, hint="the mug").question.options == ()
    match = start(TABLE, hint="the mug", options=True)
    assert sorted(match.question.options) == ["the blue one", "the red one", "the white one"]
    with pytest.raises(InputError, match="choose one"):
        match.answer("yes")
    match.answer("blue")
    assert match.done and match.guess is BLUE
    match.undo()
    match.answer("neither")
    while not match.done:
        assert match.question.reason.checks
        match.answer("no")
    assert match.nothing_fits


@pytest.mark.parametrize("agent", ["planner", "ocvd-plus"])
def test_no_other_takes_the_place_of_an_object_that_has_gone(agent):
    match = start(scene_of(RED, BLUE, WHITE), hint="the leftmost one", agent=agent)
    match.update(scene_of(BLUE, WHITE))
    assert match.nothing_fits and match.confidence < 0.3
    match.update(scene_of(BLUE, WHITE, RED))
    assert match.guess is RED and not match.nothing_fits


@pytest.mark.parametrize(
    ("key", "values", "question"),
    [
        ("has_lid", (True, False), "does it have a lid?"),
        ("needs_repair", (True, False), "does it need repair?"),
        ("weight_kg", (2.5, 4), "is its weight 2.5 kg?"),
        ("owner", ("Ann", "Bo"), "is its owner Ann?"),
    ],
)
def test_attributes_read_well(key, values, question):
    box = Box(10, 10, 50, 50)
    scene = scene_of(*(Object(i, "jar", box, {key: value}) for i, value in enumerate(values)))
    assert question in [fact.question for fact in facts_of(scene.objects[0], scene)]
    assert [whichone.answer(question, scene, jar) for jar in scene.objects] == ["yes", "no"]
    assert [finish(start(scene), jar).guess for jar in scene.objects] == list(scene.objects)


def made_up(random):
    things = [
        Object(
            number,
            random.choice(["mug", "mug", "knife", "dog", "M8 bolt", ""]),
            Box(*(random.uniform(5, 190) for _ in range(4))),
            random.choice([(), ("open",), {"colour": random.choice(["red", "blue"])}]),
            random.choice([1, 1, 1, 0.9, 0.1]),
        )
        for number in random.sample(range(9), random.choice([0, 1, 2, 5, 8]))
    ]
    return scene_of(*things)


@given(st.integers(0, 10**6), st.sampled_from(["planner", "planner", "ocvd"]))
def test_any_run_of_moves_leaves_a_sound_match_and_a_refused_one_changes_nothing(seed, agent):
    random = Random(seed)
    said = ["yes", "no", "no", "?", "the red one", "the dog", "no, the other one", "zzq", "left"]
    settings = {"hint": random.choice([None, "a mug"]), "questions": random.choice(["auto", 3])}
    match = start(made_up(random), agent=agent, options=random.random() < 0.3, **settings)
    moves = [lambda: match.answer(random.choice(said))] * 5 + [match.undo, match.stop, match.reject]
    moves += [lambda: match.tell(random.choice(said)), lambda: match.update(made_up(random))]
    for move in random.choices(moves, k=12):
        before = match.question, match.events, match.belief
        try:
            move()
        except InputError:
            assert (match.question, match.events, match.belief) == before
        assert sum(match.belief.values()) == pytest.approx(1 if match.guess else 0)
        assert 0 <= match.confidence <= 1 + 1e-9 and (match.description or not match.guess)
        assert len(match.history) == len(match.turns) + 1
        assert match.history[-1] == pytest.approx(match.belief)


def test_a_detection_is_not_called_by_a_name_that_was_denied():
    bed = Object(0, "bed", Box(20, 100, 250, 200), confidence=0.9)
    match = start(View(scene_of(bed, Object(1, "dog", Box(450, 20, 90, 90), confidence=0.9))))
    for question, answer in [("a bed", "no"), ("a dog", "no"), ("on the left", "yes")]:
        match.hear(f"is it {question}?", answer)
    assert match.guess is bed and match.nothing_fits
    assert match.description == "the thing"


@pytest.mark.parametrize("asked", ["hand me the hat", "my blue jacket", "the scarf on the left"])
def test_a_garment_that_was_not_found_is_not_taken_for_its_wearer_unasked(asked):
    scene = scene_of(Object("ann", "person", Box(20, 20, 150, 350)), RED, KNIFE)
    match = start(scene, hint=asked)
    assert match.question == "is it a person?"
    match.answer("no")
    assert match.nothing_fits
    match.undo()
    match.answer("yes")
    assert match.done and match.guess.id == "ann"


@pytest.mark.parametrize("words", ["blue jacket", "scarf on left", "the one with the hat"])
def test_a_person_may_be_named_by_what_they_wear(words):
    match = start(scene_of(Object("ann", "person", Box(20, 20, 150, 350)), RED, KNIFE), hint=words)
    assert match.done and match.guess.id == "ann"
