import json

import numpy as np
import pytest
from PIL import Image

import whichone
from whichone import Box, InputError, Object, Scene
from whichone.game import Answer, Turn, View
from whichone.play.agents import load_agent
from whichone.play.roles import Agent
from whichone.play.views import views_for
from whichone.players.dialogue import Dialogue
from whichone.players.planner import Planner

THINGS = (
    Object("mug-1", "cup", Box(20, 200, 60, 60)),
    Object("mug-2", "cup", Box(500, 200, 60, 60)),
    Object(7, "dog", Box(200, 20, 150, 100)),
    Object(8, "Hex_Bolt", Box(330, 330, 40, 40), ("metal",)),
)
SCENE = Scene(600, 400, THINGS)


class Stubborn:
    """Like a network, it ignores any prior, and is sure of the first object."""

    def ask(self, dialogues):
        return [f"question {len(dialogue.turns)}?" for dialogue in dialogues]

    def believe(self, dialogues):
        return [[0.7, 0.2, 0.1, 0.0][: len(d.view.scene.objects)] for d in dialogues]

    def unknown_labels(self, scene):
        return ["hex bolt"]


STUBBORN = Agent("stubborn", Stubborn(), Stubborn())


def finish(match, target):
    while not match.done:
        match.answer(whichone.answer(match.question, SCENE, target))
    return match


def start(scene=SCENE, agent="planner", **options):
    return whichone.start(scene, agent=agent, **options)


@pytest.mark.parametrize("target", THINGS)
def test_it_finds_the_callers_own_object(target):
    match = finish(start(), target)
    assert match.guess is target
    assert match.confidence > 0.85 and not match.nothing_fits
    assert list(match.belief) == ["mug-1", "mug-2", 7, 8]
    assert sum(match.belief.values()) == pytest.approx(1)
    assert len(match.history) == len(match.turns) + 1 <= 6


@pytest.mark.parametrize(
    ("typed", "meant"),
    [(" Y\r\n", "yes"), ("NOPE.", "no"), (False, "no"), ("Don\u2019t know", "n/a"), ("?", "n/a")],
)
def test_answers_as_people_type_them(typed, meant):
    match = start()
    match.answer(typed)
    assert match.turns[0].answer == meant


def test_an_odd_answer_changes_nothing():
    match = start()
    question = match.question
    with pytest.raises(InputError, match="'qqq zzz' is not an answer"):
        match.answer("qqq zzz")
    assert (match.question, match.turns) == (question, ())


def test_dont_know_costs_only_the_turn():
    match = start()
    question = match.question
    match.answer("n/a")
    assert match.history[1] == match.history[0]
    assert match.question not in (question, None)


def test_undo_leaves_no_trace():
    match = start()
    with pytest.raises(InputError, match="no answer to undo"):
        match.undo()
    finish(match, THINGS[0])
    while match.turns:
        match.undo()
    straight = finish(start(), THINGS[2])
    assert finish(match, THINGS[2]).turns == straight.turns
    assert match.history == straight.history


def test_stop_guesses_now_and_undo_resumes():
    match = start()
    question = match.question
    match.stop()
    assert match.done and match.guess in THINGS
    with pytest.raises(InputError, match="guess is ready"):
        match.answer("yes")
    match.undo()
    assert match.question == question


def test_the_game_goes_on_after_a_wrong_guess():
    match = finish(start(questions=1), THINGS[1])
    rejected = []
    while match.guess != THINGS[1]:
        rejected.append(match.guess)
        match.reject()
        assert all(match.belief[thing.id] == 0 for thing in rejected)
        finish(match, THINGS[1])
    assert len(match.turns) == 1 + len(rejected) > 1


@pytest.mark.parametrize("agent", ["planner", STUBBORN])
def test_rejecting_everything_leaves_no_guess(agent):
    match, guesses = start(agent=agent), set()
    for _ in THINGS:
        guesses.add(match.guess)
        match.reject()
    assert guesses == set(THINGS)
    assert match.done and match.guess is None and match.nothing_fits and match.confidence == 0


def test_it_says_when_the_answers_fit_nothing():
    kite = Object("kite", "kite", Box(520, 10, 50, 50))
    truth = Scene(600, 400, (*THINGS, kite))
    match = start(questions=8)
    while not match.done:
        match.answer(whichone.answer(match.question, truth, kite))
    assert match.nothing_fits and match.confidence < 0.3


def test_a_hint_steers_the_belief_and_the_questions():
    match = start(hint="the mug")
    assert match.belief["mug-1"] + match.belief["mug-2"] > 0.85
    assert len({whichone.answer(match.question, SCENE, cup) for cup in THINGS[:2]}) == 2
    assert start(hint="the dog").guess == start(agent=STUBBORN, hint="the dog").guess == THINGS[2]


def test_notices():
    assert "fits the hint" in start(hint="the giraffe").notices[0]
    assert "can't judge the hint" in start(hint="qqq zzz").notices[0]
    assert "hex bolt" in start(agent=STUBBORN).notices[0]
    assert start().notices == []


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_objects_to_ask_about(count):
    match = start(Scene(600, 400, THINGS[:count]), hint="the cup")
    assert match.done and match.guess == (THINGS[0] if count else None)


def test_a_record_reads_back(tmp_path):
    match = finish(start(), THINGS[2])
    whichone.write_games([match.record(THINGS[2]), match.record(THINGS[0])], tmp_path / "g.jsonl")
    won, lost = whichone.read_games(tmp_path / "g.jsonl")
    assert (won.status, lost.status, lost.guess.id) == ("success", "failure", 7)
    assert won.turns == match.turns


def test_a_questioner_is_shown_the_photo_and_the_guess_stays_the_callers_own():
    photo = Image.new("RGB", (600, 400), "white")
    match = start(photo=photo, agent=STUBBORN)
    assert match.dialogue.view.photo == match.photo == photo
    assert match.guess is THINGS[0]


@pytest.mark.parametrize(
    ("scene", "options", "message"),
    [
        (SCENE, {"questions": 0}, "auto or 1 to 100"),
        (SCENE, {"sure": 95}, "between 0 and 1"),
        (SCENE, {"detector": "any"}, "not both"),
        (SCENE, {"photo": Image.new("RGB", (400, 600))}, "photo is 400 x 600"),
        (Scene(0, 0, THINGS), {}, "picture's size"),
        (Scene(600, 400, THINGS * 2), {}, "two objects have the id mug-1"),
        (Scene(600, 400, THINGS * 26), {}, "the most is 100"),
        (Scene(600, 400, (Object(1, "cup", Box(50, 50, -9, 9)),)), {}, "object 1 has the box"),
        (Scene(600, 400, (Object(1, "cup", Box(0.1, 0.2, 0.5, 0.5)),)), {}, "look like fractions"),
        (Scene(600, 400, (Object(1, 47, Box(50, 50, 9, 9)),)), {}, "label 47, which is not a name"),
        (Scene(600, 400, ({"label": "cup"},)), {}, "holds a dict"),
        (SCENE, {"agent": Agent("x", Stubborn(), Stubborn(), detector="d")}, "plays on a photo"),
    ],
)
def test_bad_input(scene, options, message):
    with pytest.raises(InputError, match=message):
        start(scene, **options)


def test_boxes_may_be_plain_tuples():
    things = [Object(1, "cup", (10, 10, 50, 50), ["metal"]), Object(2, "dog", [300, 10, 50, 50])]
    match = start(Scene(600, 400, things), hint="the dog")
    assert match.guess.id == 2


def test_only_the_planner_sees_doubtful_detections():
    named = zip(["cup", "cup", "hex bolt", "cup"], (0.99, 0.4, 0.9, 0.1), strict=True)
    things = [
        Object(i, label, Box(i * 150, 0, 99, 99), confidence=chance)
        for i, (label, chance) in enumerate(named)
    ]
    found = View(Scene(600, 400, tuple(things)))
    assert views_for(load_agent("planner"), found).candidates is found
    assert list(start(found, agent=STUBBORN).belief) == [0, 1]


WORKBENCH = Scene(
    640,
    480,
    (
        Object("rusty", "Hex_Bolt", Box(40, 200, 30, 30), ("rusty",)),
        Object("new", "hex bolt", Box(280, 200, 30, 30)),
        Object("drill", "hand drill", Box(480, 60, 90, 90)),
        Object("open", "valve", Box(100, 350, 50, 50), ("open",)),
        Object("shut", "valve", Box(500, 350, 50, 50)),
    ),
)


@pytest.mark.parametrize(
    ("hint", "fitting"),
    [
        ("Hand me that bolt, please.", {"rusty", "new"}),
        ("can you pass the rusty one?", {"rusty"}),
        ("hey robot, I\u2019d like you to pick up my drill for me", {"drill"}),
        ("I need a valve", {"open", "shut"}),
        ("open the valve on the right", {"shut"}),
        ("open valve", {"open"}),
        ("hand drill", {"drill"}),
    ],
)
def test_a_hint_may_be_a_request(hint, fitting):
    match = start(WORKBENCH, hint=hint)
    assert {name for name, chance in match.belief.items() if chance > 0.2} == fitting
    assert match.notices == []


def test_a_detectors_own_numbers_give_a_belief_that_json_takes():
    things = [Object(i, "cup", np.array([90 * i, 5, 40, 40]), (), np.float32(0.8)) for i in (0, 1)]
    match = start(Scene(200, 100, things))
    assert sum(json.loads(json.dumps(match.belief)).values()) == pytest.approx(1)


def test_who_cannot_tell_a_kind_is_not_asked_about_it_again():
    labels = ["cup"] * 4 + ["dog"] * 4
    things = (Object(i, label, Box(70 * (3 * i % 8), 50, 40, 40)) for i, label in enumerate(labels))
    view = View(Scene(600, 400, tuple(things)))
    for kind in ("cup", "dog"):
        dialogue = Dialogue(view, 8, turns=(Turn(f"is it a {kind}?", Answer.NA),))
        for answer in [Answer.YES, Answer.NO] * 2:
            (question,) = Planner().ask([dialogue])
            assert kind not in question
            dialogue = dialogue.after(Turn(question, answer))


def test_undo_takes_back_the_last_event_whatever_it_was():
    match = start()
    states = []
    for move in (
        lambda: match.answer("yes"),
        match.stop,
        match.reject,
        lambda: match.tell("a dog"),
    ):
        states.append((match.question, match.turns, match.belief, match.history))
        move()
    for state in reversed(states):
        match.undo()
        assert (match.question, match.turns, match.belief, match.history) == state


@pytest.mark.parametrize("agent", ["planner", STUBBORN])
def test_a_question_comes_with_its_reason(agent):
    match = start(agent=agent)
    match.hear("is it a dog?", Answer.NO)
    reason = match._belief.explained("is it a cup?").reason
    assert (reason.yes, reason.no, reason.checks) == (("mug-1", "mug-2"), (8,), False)
    assert reason.gain == pytest.approx(0.9, abs=0.07)  # Two in three, less the errors.
    assert match._belief.explained("is it not a dog?").reason.checks
    assert match.question.reason.gain >= 0


def test_games_on_own_boxes_get_their_own_ids():
    games = [start().record(THINGS[0]), start().record(THINGS[0])]
    elsewhere = start(WORKBENCH).record(WORKBENCH.objects[0])
    assert games[0].scene.id == games[1].scene.id != elsewhere.scene.id
    assert len({games[0].id, games[1].id, elsewhere.id}) == 3
    assert start(Scene(600, 400, THINGS, "desk")).record(THINGS[0]).scene.id == "desk"


def test_the_official_game_has_one_guess():
    match = start(hint="the dog")
    match.reject()
    match.stop()
    assert match.record(match.guess).status == "success"
    assert match.record(match.guess, first_guess=True).guess == THINGS[2]
