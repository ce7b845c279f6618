from random import Random

import pytest
import toys
from hypothesis import given
from hypothesis import strategies as st

from whichone.evaluation.tracks import draw_games, simulate
from whichone.game import Answer, Box, Game, Object, Scene
from whichone.language.meaning import Has, Kind, Layout, Not, either, topic
from whichone.language.phrasing import PATTERNS, Reader, phrase, renamed
from whichone.players.scripted import ScriptedAnswerer

ROOM = Scene(
    300,
    300,
    (
        Object("a", "cup", Box(10, 10, 20, 20), attributes=("Red",)),
        Object("b", "cup", Box(140, 200, 40, 40)),
        Object("c", "cup", Box(250, 100, 10, 10)),
        Object("d", "dog", Box(30, 170, 105, 120)),
        Object("e", "Hex_Bolt", Box(270, 270, 10, 10), supercategory="fastener"),
    ),
)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is it a cup?", "abc"),
        ("is it an animal ?", "d"),
        ("is it a giraffe", ""),
        ("is the object a hex bolt or the dog?", "de"),
        ("is it a fastener?", "e"),
        ("is it not a cup?", "de"),
        ("is it red?", "a"),
        ("is it on the left?", "ad"),
        ("is it in the middle?", "b"),
        ("is it a cup in the top half?", "ac"),
        ("is it in the bottom right?", "be"),
        ("is it big?", "d"),
        ("is it tiny?", "ace"),
        ("is it the rightmost cup?", "c"),
        ("is it the second cup from the top?", "c"),
        ("is it one of the two biggest cups?", "ab"),
        ("is it the first or third cup from the left or a dog?", "acd"),
        ("is it left of the dog?", "a"),
        ("is it a cup below the dog?", ""),
        ("is it next to a dog?", "b"),
    ],
)
def test_answers_worked_by_hand(question, expected):
    games = [Game(0, ROOM, thing) for thing in ROOM.objects]
    answers = ScriptedAnswerer(Reader([ROOM])).answer(games, [question] * len(games))
    assert answers == [Answer.YES if t.id in expected else Answer.NO for t in ROOM.objects]


@pytest.mark.parametrize(
    "question",
    ["", "?", "is it?", "is it a flurb?", "is it a cup or?", "is it the left?", "cup " * 99],
)
def test_ill_formed_questions_get_no_answer(question):
    game = Game(0, ROOM, ROOM.objects[0])
    assert ScriptedAnswerer(Reader([ROOM])).answer([game], [question]) == [Answer.NA]


AWKWARD = ["cup", "wine glass", "skis", "top", "left shoe", "salt or pepper", "o-ring", "étagère"]
AWKWARD_READER = Reader(
    [Scene(9, 9, tuple(Object(0, label, Box(0, 0, 1, 1), ("open",)) for label in AWKWARD))]
)


@st.composite
def clauses(draw):
    pattern = draw(st.sampled_from(PATTERNS))
    is_attribute = isinstance(getattr(pattern, "detail", pattern), Has)
    other = "open" if is_attribute else draw(st.sampled_from(AWKWARD))
    return renamed(pattern, draw(st.sampled_from(AWKWARD)), other)


@given(st.lists(clauses(), min_size=1, max_size=3), st.booleans(), st.randoms())
def test_every_wording_reads_back_as_its_meaning(options, negated, random):
    meaning = Not(either(*options)) if negated else either(*options)
    assert AWKWARD_READER.read(phrase(meaning, random)) == meaning


def test_noise_is_fixed_by_game_and_topic():
    games = [Game(number, ROOM, ROOM.objects[0]) for number in range(3000)]
    answerer = ScriptedAnswerer(Reader(), noise=0.1)

    def mistakes(question, truth):
        return [answer is not truth for answer in answerer.answer(games, [question] * len(games))]

    left = mistakes("is it on the left?", Answer.YES)
    assert 250 < sum(left) < 350
    assert left == mistakes("is the object in the left half?", Answer.YES)
    assert left == mistakes("is it on the right?", Answer.NO)
    assert left == mistakes("is it not on the left?", Answer.NO)
    both = sum(a and b for a, b in zip(left, mistakes("is it a cup?", Answer.YES), strict=True))
    assert 10 < both < 55


def test_the_scripted_crowd_asks_as_people_do_in_any_domain():
    random = Random(0)
    scenes = [toys.scene(random, labels=["washer", "hex bolt", "nut"], id=i) for i in range(60)]
    games, reader = simulate(draw_games(scenes, 200), noise=0.0), Reader(scenes)
    for game in games:
        meanings = [reader.read(turn.question) for turn in game.turns]
        assert all(isinstance(o, Kind) for o in getattr(meanings[0], "options", meanings[:1]))
        assert len(set(map(topic, meanings))) == len(meanings)
        assert all(len(turn.question.split()) <= 11 for turn in game.turns)
        place = game.scene.objects.index(game.target)
        truths = [Layout(game.scene).holds(meaning, place) for meaning in meanings]
        assert truths == [turn.answer is Answer.YES for turn in game.turns]
    assert sum(game.status == "success" for game in games) >= 195
    assert games == simulate(draw_games(scenes, 200), noise=0.0)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("is it in the top row?", [0, 1, 2]),
        ("is it in the second row from the top?", [3, 4, 5, 6]),
        ("is it the third from the left in its row?", [2, 5]),
        ("just to check, is it one of the two rightmost in its row?", [1, 2, 5, 6]),
    ],
)
def test_places_on_a_shelf(question, expected):
    corners = [(0, 0), (100, 5), (200, 0), (0, 100), (70, 95), (140, 100), (210, 100)]
    bins = tuple(Object(i, "bin", Box(*corner, 60, 60)) for i, corner in enumerate(corners))
    holds = Layout(Scene(300, 200, bins)).where(Reader().read(question))
    assert holds.nonzero()[0].tolist() == expected
