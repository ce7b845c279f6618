import os
import subprocess
import sys
from itertools import product
from math import prod
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whichone.data.coco import playable, read_coco
from whichone.game import Answer, Box, Game, Object, Scene, Turn, View
from whichone.language.meaning import Both, Kind, Layout, Near, Rank, Zone, topic
from whichone.language.phrasing import Reader
from whichone.play.loop import self_play
from whichone.players.dialogue import Dialogue
from whichone.players.planner import Planner
from whichone.players.planner.manners import hesitations, is_tactless, judgements
from whichone.players.planner.worth import chance_of_winning, exact_gain, vague_gain
from whichone.players.scripted import ScriptedAnswerer

YES, NO, NA = Answer.YES, Answer.NO, Answer.NA
LABELS = ["person", "cup", "dog", "orange", "Hex_Bolt", "teddy bear", "left glove"]


def row(*labels, **fields):
    """Objects side by side, with each of `fields` giving one value an object."""
    things = [
        Object(i, label, Box(100 * i + 20, 40, 60, 30), **{k: v[i] for k, v in fields.items()})
        for i, label in enumerate(labels)
    ]
    return Scene(100 * len(labels), 200, tuple(things))


def random_scene(seed, most=12):
    random = Random(seed)
    things = [
        Object(
            i,
            random.choice(LABELS),
            Box(*(random.uniform(1, 300) for _ in range(4))),
            tuple(random.sample(["metal", "open", "orange"], random.randint(0, 1))),
        )
        for i in range(random.randint(2, most))
    ]
    return Scene(600, 600, tuple(things), seed)


def believe(scene, *turns, exact=False, prior=None):
    turns = tuple(Turn(*turn) for turn in turns)
    return Planner().believe([Dialogue(View(scene, exact=exact), 12, turns=turns, prior=prior)])[0]


def play(games, questions, exact=True, noise=0.0, share=False):
    views = {id(game.scene): View(game.scene, exact=exact) for game in games}
    answerer = ScriptedAnswerer(Reader(game.scene for game in games), noise)
    shown = [views[id(game.scene)] for game in games]
    return self_play(Planner(), answerer, games, shown, questions, share)


def every_target(scene):
    return [Game(f"{scene.id}-{thing.id}", scene, thing) for thing in scene.objects]


def success(games, dialogues):
    guesses = map(np.argmax, Planner().believe(dialogues))
    return np.mean([g.scene.objects[i] == g.target for g, i in zip(games, guesses, strict=True)])


def test_exact_belief_is_bayes_rule():
    turns = ("is it a cup?", YES), ("is it in the left third?", NO)
    # The likelihoods are .9 * .1, .9 * .9 and .1 * .9.
    expected = [1 / 11, 9 / 11, 1 / 11]
    assert believe(row("cup", "cup", "dog"), *turns, exact=True) == pytest.approx(expected)


def test_repeats_and_dont_know_tell_nothing():
    scene, first = row("cup", "dog"), ("is it in the left half?", YES)
    more = ("is it on the right?", NO), ("is it not on the left?", NO), ("is it a dog?", NA)
    assert believe(scene, first, *more) == believe(scene, first)


def test_it_guesses_from_a_persons_own_words():
    belief = believe(row("cup", "bicycle", "dog"), ("does it have wheels?", YES))
    assert belief[1] > 0.7


def test_a_border_through_an_object_is_weak_evidence():
    belief = believe(row("cup", "cup", "cup"), ("is it in the left half?", YES))
    assert belief[1] / belief[0] == pytest.approx(0.5, abs=0.15)
    assert belief[2] / belief[0] < 0.1


def test_a_missing_colour_is_unknown_but_a_missing_attribute_is_false():
    def odds(word):
        scene = row("cup", "cup", attributes=[(word,), ()])
        belief = believe(scene, (f"is it {word}?", YES))
        return belief[1] / belief[0]

    assert odds("metal") == pytest.approx(0.05 / 0.95)
    assert 0.12 < odds("red") < 0.35


def test_a_doubtful_detection_counts_for_less_until_the_answers_point_to_it():
    scene = row("cup", "dog", confidence=[0.99, 0.2])
    assert believe(scene)[0] > 4 * believe(scene)[1]
    after = believe(scene, ("is it a dog?", YES))
    assert after[1] > 2 * after[0]


def test_it_asks_about_the_callers_attributes():
    box = Box(10, 10, 50, 50)
    scene = Scene(100, 100, (Object("a", "Valve", box, ("Open",)), Object("b", "Valve", box)))
    assert Planner().ask([Dialogue(View(scene), 5)]) == ["is it open?"]


def test_a_prior_steers_the_question():
    scene = row("cup", "cup", "dog", "dog")
    (question,) = Planner().ask([Dialogue(View(scene), 5, prior=(0, 0, 1, 1))])
    fits = Layout(scene).where(Reader().read(question))
    assert fits >> 2 in (0b01, 0b10)


def test_gains_are_in_bits():
    belief, truth = np.array([0.5, 0.5]), np.array([[1.0, 1.0], [0.0, 1.0]])
    assert exact_gain(belief, truth, 0.1) == pytest.approx([0.531, 0], abs=1e-3)
    coin_toss = np.array([[0.25], [0.25]])
    assert vague_gain(belief, coin_toss, 0.1) == pytest.approx([0])
    assert vague_gain(belief, truth / 2, 0.1) == pytest.approx([0.531, 0], abs=1e-3)


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=2), st.integers(0, 4))
def test_chance_of_winning_equals_the_bound_written_plainly(objects, left):
    slips, fits = np.array(objects).T
    belief = (1 / 9) ** slips / sum((1 / 9) ** slips)
    expected = 0
    for answer in (0, 1):
        heard = belief * np.where(fits == answer, 0.9, 0.1)
        futures = [b * prod(run) for b in heard for run in product((0.9, 0.1), repeat=left)]
        expected += sum(sorted(futures)[-(2**left) :])
    assert chance_of_winning(belief, fits[:, None], 0.1, left) == pytest.approx([expected])


@given(st.integers(0, 10_000), st.booleans())
def test_questions_are_short_well_formed_and_never_repeated(seed, exact):
    scene = random_scene(seed)
    reader = Reader([scene])
    (dialogue,) = play(every_target(scene)[:1], 10, exact, noise=0.2)
    meanings = [reader.read(turn.question) for turn in dialogue.turns]
    assert meanings and None not in meanings
    assert len(set(map(topic, meanings))) == len(meanings)
    assert all(len(turn.question.split()) <= 12 for turn in dialogue.turns)
    # Without its memory it has only the text, which must mean to it what it meant when it asked.
    forgetful = Dialogue(dialogue.view, 10, turns=dialogue.turns)
    assert Planner().believe([forgetful]) == Planner().believe([dialogue])


@pytest.mark.parametrize("exact", [True, False])
def test_a_game_does_not_depend_on_its_batch_mates(exact):
    games = [game for seed in range(3) for game in every_target(random_scene(seed, 5))]
    together = play(games, "auto", exact, noise=0.1, share=True)
    alone = [play([game], "auto", exact, noise=0.1)[0] for game in games]
    assert [d.turns for d in together] == [d.turns for d in alone]


def test_a_game_does_not_depend_on_hash_order():
    script = (
        "from test_planner import *; games = every_target(random_scene(5));"
        "print([d.turns for exact in (0, 1) for d in play(games, 8, exact, 0.1, True)])"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            env={**os.environ, "PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("across", [0, 1])
def test_it_tells_apart_a_line_of_like_objects(across):
    corners = [(100, 20 + 100 * i)[:: 1 - 2 * across] for i in range(7)]
    things = tuple(Object(i, "bin", Box(*at, 60, 60)) for i, at in enumerate(corners))
    games = every_target(Scene(700, 700, things))
    assert success(games, play(games, "auto", exact=False, share=True)) == 1


def test_it_plays_a_hundred_objects():
    things = [
        Object(i, f"part {i % 25}", Box(i % 10 * 50, i // 10 * 50, 40, 40)) for i in range(100)
    ]
    games = every_target(Scene(500, 500, tuple(things)))[::9]
    assert success(games, play(games, "auto", exact=False, share=True)) > 0.9


def test_people_hesitate_at_borders_sizes_and_close_heights():
    layout = Layout(row("cup", "cup", "cup"))  # Each takes 3% of the picture, at one height.
    clauses = [Zone("left"), Zone("top"), Rank("cup", "left"), Rank("cup", "top")]
    assert hesitations(clauses, layout) == [0b010, 0, 0, 0b111]
    assert hesitations([Zone("big")], Layout(row("cup", "cup"))) == [0b11]


def test_what_was_said_is_not_asked_again_in_other_words():
    layout = Layout(row("train", "car", "person"))
    heard = {Kind("train"): YES, Zone("left"): NO, Both("train", Zone("top")): YES}
    for clause in Kind("vehicle"), Near("train"), Zone("top right"), Both("car", Zone("right")):
        assert is_tactless(clause, heard, layout)
    assert not is_tactless(Zone("right third"), heard, layout)
    assert not is_tactless(Kind("train"), {Kind("vehicle"): YES}, layout)


def test_what_a_person_could_not_judge_is_left_alone():
    scene = row("cup", "cup", "cup", "cup")
    dialogue, judged = Dialogue(View(scene), 6), []
    while (question := Planner().ask([dialogue])[0]) and len(dialogue.turns) < 6:
        judged += judgements(Reader().read(question))
        dialogue = dialogue.after(Turn(question, NA))
    assert len(judged) == len(set(judged)) >= 4


@pytest.mark.parametrize(("questions", "least"), [(5, 0.77), (8, 0.89), ("auto", 0.93)])
def test_it_wins_on_real_scenes_with_noisy_answers(real_data, questions, least):
    scenes = playable(read_coco(real_data / "photos" / "instances.json"))
    games = [game for scene in scenes for game in every_target(scene)[:3]]
    assert success(games, play(games, questions, noise=0.1, share=True)) > least
