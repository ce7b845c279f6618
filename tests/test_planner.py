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

from whichone.belief import Rejected
from whichone.belief.bayes import certain_gain, expected_gain
from whichone.data.coco import playable, read_coco
from whichone.game import Answer, Box, Game, Object, Scene, Turn, View
from whichone.language.labels import COCO_SUPERCATEGORY
from whichone.language.meaning import Kind, Layout, Rank, Zone, names_kinds, topic
from whichone.language.phrasing import CHECK, Reader
from whichone.language.question import as_text
from whichone.play.loop import self_play
from whichone.players.dialogue import Dialogue
from whichone.players.planner import Planner
from whichone.players.planner.bound import chance_of_winning
from whichone.players.planner.manners import hesitation, judgements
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


def believe(scene, *turns, exact=False):
    turns = tuple(Turn(*turn) for turn in turns)
    return Planner().believe([Dialogue(View(scene, exact=exact), 12, turns=turns)])[0]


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

    assert odds("metal") == pytest.approx(0.02 / 0.98)
    assert 0.08 < odds("red") < 0.3


def test_a_doubtful_detection_counts_for_less_until_the_answers_point_to_it():
    scene = row("cup", "dog", confidence=[0.99, 0.2])
    assert believe(scene)[0] > 4 * believe(scene)[1]
    after = believe(scene, ("is it a dog?", YES))
    assert after[1] > 2 * after[0]


def test_it_asks_about_the_callers_attributes():
    box = Box(10, 10, 50, 50)
    scene = Scene(100, 100, (Object("a", "Valve", box, ("Open",)), Object("b", "Valve", box)))
    assert Planner().ask([Dialogue(View(scene), 5)]) == ["is it open?"]


def test_evidence_steers_the_question():
    scene = row("cup", "cup", "cup", "cup")
    (question,) = Planner().ask([Dialogue(View(scene), 5, evidence=(Rejected(0), Rejected(1)))])
    assert Layout(scene).where(Reader().read(question))[2:].sum() == 1
    assert sorted(question.reason.yes + question.reason.no) == [2, 3]


def test_gains_are_in_bits():
    belief, truth = np.array([0.5, 0.5]), np.array([[1.0, 0.0], [1.0, 1.0]])
    assert certain_gain(belief, truth, 0.1) == pytest.approx([0.531, 0], abs=1e-3)
    assert expected_gain(belief, truth, 0.1) == pytest.approx([0.531, 0], abs=1e-3)
    assert expected_gain(belief, np.array([[0.5, 0.5]]), 0.1) == pytest.approx([0])


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=2), st.integers(0, 4))
def test_chance_of_winning_equals_the_bound_written_plainly(objects, left):
    slips, fits = np.array(objects).T
    belief = (1 / 9) ** slips / sum((1 / 9) ** slips)
    expected = 0
    for answer in (0, 1):
        heard = belief * np.where(fits == answer, 0.9, 0.1)
        futures = [b * prod(run) for b in heard for run in product((0.9, 0.1), repeat=left)]
        expected += sum(sorted(futures)[-(2**left) :])
    assert chance_of_winning(belief, fits[None], 0.1, left) == pytest.approx([expected])


@given(st.integers(0, 10_000), st.booleans())
def test_questions_are_short_well_formed_and_never_repeated(seed, exact):
    scene = random_scene(seed)
    reader = Reader([scene])
    (dialogue,) = play(every_target(scene)[:1], 10, exact, noise=0.2)
    meanings = [reader.read(turn.question) for turn in dialogue.turns]
    assert meanings and None not in meanings
    firsts = [reader.read(t.question) for t in dialogue.turns if not t.question.startswith(CHECK)]
    assert len(set(map(topic, firsts))) == len(firsts)
    assert all(len(turn.question.removeprefix(CHECK).split()) <= 12 for turn in dialogue.turns)
    # Without its memory it has only the text, which must mean to it what it meant when it asked.
    forgetful = Dialogue(dialogue.view, 10, turns=as_text(dialogue.turns))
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
    torn = [np.broadcast_to(hesitation(clause, layout), 3).tolist() for clause in clauses]
    assert torn == [[0, 1, 0], [0, 0, 0], [0, 0, 0], [1, 1, 1]]
    assert hesitation(Zone("big"), Layout(row("cup", "cup"))).all()


@given(st.integers(0, 10_000))
def test_a_person_is_asked_nothing_settled_odd_or_presumptuous(seed):
    scene = random_scene(seed)
    layout, reader = Layout(scene), Reader([scene])
    for dialogue in play(every_target(scene)[:2], "auto", exact=False):
        left, kind_granted = np.ones(len(scene.objects), bool), False
        for turn in dialogue.turns:
            meaning = reader.read(turn.question)
            assert "third?" not in turn.question and "middle" not in turn.question
            assert turn.question.reason.checks or not turn.question.startswith(CHECK)
            if not turn.question.startswith(CHECK) and names_kinds(meaning):
                assert not kind_granted
                names = [kind.name for kind in getattr(meaning, "options", [meaning])]
                assert len(names) == 1 or len({COCO_SUPERCATEGORY[name] for name in names}) == 1
            if isinstance(meaning, Rank):
                assert layout.where(Kind(meaning.kind))[left].all()
            left &= layout.where(meaning) == (turn.answer is YES)
            is_label = isinstance(meaning, Kind) and meaning.name in layout.labels
            kind_granted |= is_label and turn.answer is YES


@given(st.integers(0, 10_000))
def test_like_objects_are_first_told_apart_by_colour(seed):
    random = Random(seed)
    colours = random.sample(
        ["red", "blue", "green", "white", "black", "pink"], random.randint(2, 5)
    )
    boxes = [Box(random.uniform(0, 500), random.uniform(0, 300), 60, 60) for _ in colours]
    mugs = [Object(c, "mug", box, {"colour": c}) for c, box in zip(colours, boxes, strict=True)]
    (question,) = Planner().ask([Dialogue(View(Scene(600, 400, tuple(mugs))), 12, True)])
    assert question in [f"is it {colour}?" for colour in colours]


def test_it_finds_every_bin_of_a_shelf():
    corners = product(range(20, 880, 108), range(20, 500, 120))
    bins = tuple(Object(i, "bin", Box(*corner, 95, 95)) for i, corner in enumerate(corners))
    games = every_target(Scene(900, 500, bins))
    assert len(games) == 32
    assert success(games, play(games, "auto", exact=False, share=True)) == 1


def test_two_detections_in_one_place_are_one_guess():
    boxes = [Box(10, 10, 50, 50), Box(11, 10, 50, 50), Box(200, 10, 50, 50)]
    named = zip(["chair", "bench", "dog"], boxes, [0.5, 0.4, 0.6], strict=True)
    things = tuple(Object(label, label, box, confidence=chance) for label, box, chance in named)
    belief = believe(Scene(300, 100, things))
    assert belief[0] > belief[2] > belief[1] and sum(belief) < 1


def test_what_a_person_could_not_judge_is_left_alone():
    scene = row("cup", "cup", "cup", "cup")
    dialogue, judged = Dialogue(View(scene), 6), []
    while (question := Planner().ask([dialogue])[0]) and len(dialogue.turns) < 6:
        judged += judgements(Reader().read(question), {})
        dialogue = dialogue.after(Turn(question, NA))
    assert len(judged) == len(set(judged)) >= 4


@pytest.mark.parametrize(("questions", "least"), [(5, 0.77), (8, 0.89), ("auto", 0.93)])
def test_it_wins_on_real_scenes_with_noisy_answers(real_data, questions, least):
    scenes = playable(read_coco(real_data / "photos" / "instances.json"))
    games = [game for scene in scenes for game in every_target(scene)[:3]]
    assert success(games, play(games, questions, noise=0.1, share=True)) > least
