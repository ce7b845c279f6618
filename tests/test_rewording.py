from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whichone.game import Box, Object, Scene
from whichone.language.frames import unframed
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
    "Would it happen to be {}?",
    "The thing you picked: is it {}, I wonder?",
    "I'm guessing it's {}. Am I right?",
    "Let's see, quick question: have you picked {}?",
    "Would it be far off to say that your object is {}?",
    "{}?",
]


@pytest.mark.parametrize("frame", FRAMES)
def test_the_scripts_words_keep_their_meaning_in_any_frame(frame):
    clauses = [renamed(pattern, "cup", "dog") for pattern in PATTERNS]
    clauses = [clause for clause in clauses if READER.read(phrase(clause))] + [Has("rusty")]
    random = Random(frame)
    bodies = [words for clause in clauses for words in (*wordings_of(clause), plainly(clause))]
    joined = [plainly(either(*random.sample(clauses, 3))) for _ in range(10)]
    for words in random.sample(bodies, 80) + joined:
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
        "Is it looking at the dog?",
        "Is it for a dog?",
        "Is it wrong to say that it is a dog?",
        "Is it a cup, or is it red?",
        "Is it the last cup?",
        "Is it the left one?",
        "Is it the one on the left?",
        "Is it a cup that is hidden?",
        "Is it part of a dog?",
        "Does it look like a dog?",
        "Does it need a cup?",
        "Can you see a dog?",
        "What is on the left?",
        "Which one is on the left?",
        "You are not thinking of a dog?",
        "Is your object orange?",
        "so " * 5000,
        "",
    ],
    ids=lambda question: question[:30],
)
def test_a_question_with_another_meaning_is_not_forced_into_a_known_one(question):
    assert meaning_of(question, READER) is None


@pytest.mark.parametrize(
    ("question", "plain"),
    [
        ("Are you thinking of the man in red?", "is it the man in red?"),
        ("So, your object is made of wood, right?", "is it made of wood?"),
        ("Can you eat it?", "Can you eat it?"),
        ("Does it have wheels?", "Does it have wheels?"),
    ],
)
def test_free_english_is_unframed_only_where_it_asks_what_the_object_is(question, plain):
    assert unframed(question) == plain


WORDS = "is it you the a dog red , . ? n't or not so which ( :"


@given(st.lists(st.sampled_from(WORDS.split())))
def test_no_meaning_comes_from_words_that_name_none(words):
    meaning = meaning_of(" ".join(words), READER)
    assert meaning in (None, DOG, Not(DOG)) and (meaning is None or "dog" in words)
