from random import Random

import pytest
from nltk.tokenize import TweetTokenizer

from whichone.data.games import read_games
from whichone.data.vocabulary import END, UNKNOWN, Vocabulary, tokenize
from whichone.errors import InputError
from whichone.evaluation.metrics import compare, measure
from whichone.evaluation.question_types import question_type
from whichone.game import Answer, Game, Scene, Turn
from whichone.language.phrasing import Reader


def game(number, won=True, said=(), image=None):
    turns = tuple(Turn(question, Answer(answer)) for question, answer in said)
    scene = Scene(0, 0, (), number if image is None else image)
    return Game(number, scene, None, turns, "success" if won else "failure")


def test_metrics_worked_by_hand():
    metrics = measure(
        [
            game(0, True, [("Is it a dog?", "no"), ("is it a cat?", "yes"), ("is it red?", "no")]),
            game(1, False, [("is it a dog?", "no"), ("IS IT A DOG ?", "yes")]),
            game(2, False, [("is it on the left?", "yes"), ("is it on the right?", "no")]),
            game(3, False),
        ]
    )
    assert (metrics.success, metrics.mean_questions) == (25, 1.75)
    assert (metrics.repeated, metrics.repeated_meaning, metrics.strategy) == (25, 50, 50)
    assert (metrics.distinct_tokens, metrics.tokens, metrics.distinct_questions) == (11, 36, 5)
    assert metrics.well_formed == pytest.approx(600 / 7, abs=1e-3)


def test_the_interval_is_wilsons_and_widens_for_games_that_share_an_image():
    apart = [game(n, n < 60) for n in range(100)]
    assert measure(apart).interval == pytest.approx((50.2, 69.06), abs=0.01)
    together = [game(n, n < 60, image=n // 10) for n in range(100)]
    assert measure(together).interval == pytest.approx((31.27, 83.18), abs=0.01)  # That of 6 in 10.


def test_the_paired_test_by_hand():
    first, second = [game(n, n < 9) for n in range(20)], [game(n, n in (0, 9)) for n in range(20)]
    result = compare(first, second[::-1])
    assert (result.only_first, result.only_second, result.difference) == (8, 1, 35)
    assert result.p_value == pytest.approx(2 * (1 + 9) / 2**9)
    with pytest.raises(InputError, match="same games"):
        compare(first, second[1:])


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("is it the red car?", "colour"),
        ("is it a dog or the leftmost cup?", "location"),
        ("is it the biggest cup?", "size"),
        ("is it round", "shape"),
        ("made of wood?", "texture"),
        ("is the man sitting?", "action"),
        ("is it a dog?", "object"),
        ("A hot dog, maybe?", "object"),
        ("is it an animal?", "super-category"),
        ("can you see all of it?", "other"),
    ],
)
def test_question_types(question, expected):
    assert question_type(question, Reader()) == expected


@pytest.mark.parametrize(
    ("name", "counts"),
    [("vdst_dialogues", (602, 355, 117, 71, 14_674)), ("baseline_games", (100, 60, 69, 56, 2345))],
)
def test_the_known_counts_of_other_systems_logs(real_data, name, counts):
    m = measure(read_games(real_data / "peers" / f"{name}.jsonl"))
    assert (
        m.games,
        m.won,
        round(m.repeated * m.games / 100),
        m.distinct_tokens,
        m.tokens,
    ) == counts
    assert name != "vdst_dialogues" or m.distinct_questions == 130


def test_a_question_is_one_turn_however_many_marks_it_has():
    said = [("Red?", "no")] * 3 + [("blue?", "no")] * 2
    vocabulary = Vocabulary.build([game(0, said=said)], [])
    red = vocabulary.words.index("red")
    assert vocabulary.encode("red") == vocabulary.encode("RED ? ??") == (red, END)
    assert vocabulary.encode("red? or blue?") == (red, UNKNOWN, UNKNOWN, END)
    assert vocabulary.encode("red " * 30) == (red,) * 11 + (END,)


def test_every_messy_question_is_one_turn(real_data):
    lines = (real_data / "human/messy_questions.txt").read_text("utf-8").splitlines()
    vocabulary = Vocabulary.build([game(0, said=[(line, "no") for line in lines])], [])
    for line in lines:
        tokens = vocabulary.encode(line)
        assert tokenize(line)
        assert tokens.index(END) == len(tokens) - 1 < 12
        known = (*(token for token in tokens if token != UNKNOWN),)
        assert vocabulary.encode(vocabulary.decode(tokens)) == known


def test_tokens_are_those_of_nltk_with_or_without_it():
    random, nltk = Random(0), TweetTokenizer(preserve_case=False)
    pieces = [*"DdPpoO  ", "is ", "it ", "aaaaa", "www", "http", "com", "amp", " x", "8", "-", "'"]
    for _ in range(3000):
        question = "".join(random.choices(pieces, k=random.randint(0, 6))) + "?"
        assert tokenize(question) == tuple(nltk.tokenize(question))
