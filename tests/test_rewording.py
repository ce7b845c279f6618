from random import Random

import pytest

from whichone.game import Box, Object, Scene
from whichone.language.meaning import Both, Has, Kind, Near, Not, Rank, Zone, either
from whichone.language.phrasing import PATTERNS, Reader, phrase, plainly, renamed, wordings_of
from whichone.language.rewording import meaning_of

READER = Reader([Scene(9, 9, (Object(0, "Hex_Bolt", Box(0, 0, 1, 1), ("rusty",)),))])
CUP, DOG = Kind("cup"), Kind("dog")

FRAMES = [
    "Is your object {}?",
    "Are you thinking of {}?",
    "The object is {}, right?",
    "Could the thing you have in mind be {}?",
    "OK, so is it perhaps {}?",
    "Question 3: Is the target object {}? Answer yes or no.",
    "Can you tell me whether the item you're thinking of is {}?",
    "It\u2019s {}, isn\u2019t it?",
    "I see. That rules out a lot. Would you say that it is {}?",
    "{}?",
]


@pytest.mark.parametrize("frame", FRAMES)
def test_every_meaning_keeps_its_meaning_in_any_frame(frame):
    clauses = [renamed(pattern, "cup", "dog") for pattern in PATTERNS]
    clauses = [clause for clause in clauses if READER.read(phrase(clause))] + [Has("rusty")]
    for clause in clauses:
        for words in (*wordings_of(clause), plainly(clause)):
            assert meaning_of(frame.format(words), READER) == READER.read(f"is it {words}?"), words
    random = Random(0)
    for _ in range(50):
        words = plainly(either(*random.sample(clauses, 3)))
        assert meaning_of(frame.format(words), READER) == READER.read(f"is it {words}?"), words


@pytest.mark.parametrize(
    ("question", "meaning"),
    [
        ("Did you pick a hex bolt?", Kind("hex bolt")),
        ("Do you have some kind of animal in mind?", Kind("animal")),
        ("is it umbrella ?", Kind("umbrella")),
        ("Is it a cup or dog?", either(CUP, DOG)),
        ("Is it either a cup, a dog, or an apple?", either(CUP, DOG, Kind("apple"))),
        ("Is it neither a cup nor a dog?", Not(either(CUP, DOG))),
        ("Is it something other than a cup?", Not(CUP)),
        ("Your object is not a cup, correct?", Not(CUP)),
        ("Isn't it a cup?", CUP),
        ("It isn't a cup, is it?", CUP),
        ("it's a cup right", CUP),
        ("It is at the top, right?", Zone("top")),
        ("It is in the top right?", Zone("top right")),
        ("Is the object located on the left-hand side of the image?", Zone("left")),
        ("Does it lie in the lower half of the photo?", Zone("bottom")),
        ("Is it in the upper-left part of the picture?", Zone("top left")),
        ("Is your object near the top of the image?", Zone("top third")),
        ("Are you thinking of something rusty?", Has("rusty")),
        ("Is it a large dog?", Both("dog", Zone("big"))),
        ("Is it a cup that is beside the dog?", Both("cup", Near("dog"))),
        ("Is it the cup furthest to the left?", Rank("cup", "left")),
        ("Is the 2nd cup from the right the one you mean?", Rank("cup", "right", (2,))),
    ],
)
def test_other_words_for_a_known_meaning(question, meaning):
    assert meaning_of(question, READER) == meaning


@pytest.mark.parametrize(
    "question",
    [
        "Is there a cup?",
        "Does it have a cup?",
        "Is it on top of the dog?",
        "Is it in the cup?",
        "Is the dog on the left?",
        "Is it holding a cup?",
        "If it is a dog, is it on the left?",
        "Is it a cup? Is it a dog?",
        "Do you like a dog?",
        "Is it bigger than a dog?",
        "Is it the cup on the left?",
        "Is it left-handed?",
        "Is it red?",
        "Is your object orange?",
        "so " * 5000,
        "",
    ],
    ids=lambda question: question[:30],
)
def test_a_question_with_another_meaning_is_not_forced_into_a_known_one(question):
    assert meaning_of(question, READER) is None
