import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from whichone import Answer, Box, InputError, Object, Scene, Turn, answer, read_games
from whichone.language.english.lexicon import TERMS
from whichone.language.meaning import Layout
from whichone.language.phrasing import phrase
from whichone.language.repertoire import neighbour_clauses, own_clauses
from whichone.players.english import chance_of_yes, guess_from

# Three people from left to right, the last far away. The first holds a cup.
STREET = Scene(
    640,
    480,
    (
        Object("ann", "person", Box(20, 100, 140, 360)),
        Object("bob", "person", Box(290, 120, 100, 300)),
        Object("cy", "person", Box(560, 60, 40, 110)),
        Object("car", "car", Box(440, 300, 190, 130)),
        Object("cup", "cup", Box(60, 250, 30, 40)),
        Object("dog", "dog", Box(190, 380, 80, 80)),
    ),
)
BENCH = Scene(
    100,
    100,
    (
        Object("bolt1", "Hex_Bolt", Box(5, 40, 10, 10), ("metal",), supercategory="fastener"),
        Object("bolt2", "Hex_Bolt", Box(80, 40, 10, 10), ("rusty",), supercategory="fastener"),
        Object("mallet", "mallet", Box(40, 70, 20, 20), ("wood", "dark red"), supercategory="tool"),
        Object("mug", "coffee mug", Box(40, 5, 15, 15)),
    ),
)


def who(question, scene, reply, **options):
    things = scene.objects
    return " ".join(t.id for t in things if answer(question, scene, t, **options) == reply)


@pytest.mark.parametrize(
    ("question", "yes"),
    [
        ("Is it a HUMAN being??", "ann bob cy"),
        ("puppy", "dog"),
        ("is it a vehical", "car"),
        ("isit teh preson onleft", "ann"),
        ("does it have wheels?", "car"),
        ("is it alive", "ann bob cy dog"),
        ("can you drink from it?", "cup"),
        ("is it a tree?", ""),
        ("is it a hat?", ""),
        ("a dog or a mug?", "cup dog"),
        ("is it not an animal or a vehicle", "ann bob cy cup"),
        ("isn't it the dog?", "dog"),
        ("a person but not the leftmost one", "bob cy"),
        ("the person in the background", "cy"),
        ("the person closest to the camera", "ann"),
        ("2nd person from the left", "bob"),
        ("starting from right, 3 rd person", "ann"),
        ("one of the two people on the right", "bob cy"),
        ("the person in the middle", "bob"),
        ("is it in the top right corner of the photo?", "cy"),
        ("is it to the left of the puppy", "ann cup"),
        ("a person between the dog and the car", "bob"),
        ("the left one of the three people", "ann"),
        ("is it smaller than the puppy", "cy cup"),
        ("It's a person, right?", "ann bob cy"),
        ("the leftmost of the three people", "ann"),
        ("is it a hammer?", ""),
        ("is it a carnivore?", "dog"),
        ("not the car, sorry. Is it the dog?", "dog"),
    ],
)
def test_plain_questions(question, yes):
    assert who(question, STREET, "yes") == who(question, STREET, "yes", force=True) == yes
    assert who(question, STREET, "n/a") == ""


@pytest.mark.parametrize(
    ("question", "unjudged"),
    [
        ("is it the red car?", "car"),
        ("is it a woman?", "ann bob cy"),
        ("is it someone standing?", "ann bob cy"),
        ("is it wearing a hat", "ann bob cy"),
        ("the smiling person on the left", "ann"),
        ("the person holding a mug", "ann"),
        ("is someone holding it?", "cup"),
        ("the thing that a person is holding", "cup"),
    ],
)
def test_what_cannot_be_judged_still_rules_things_out(question, unjudged):
    assert who(question, STREET, "n/a") == unjudged
    assert who(question, STREET, "yes") == who(question, STREET, "n/a", force=True) == ""


@pytest.mark.parametrize(
    "question",
    [
        "is it red?",
        "is it a blorft?",
        "is it left or right?",
        "what is it?",
        "",
        "¿qué?",
        "dog " * 200,
    ],
)
def test_no_information_is_none(question):
    assert chance_of_yes(question, STREET) is None
    assert who(question, STREET, "n/a") == "ann bob cy car cup dog"


@pytest.mark.parametrize(
    ("question", "yes", "unjudged"),
    [
        ("one of the bolts?", "bolt1 bolt2", ""),
        ("the left hex blot", "bolt1", ""),
        ("some kind of fastener", "bolt1 bolt2", ""),
        ("is it some tool?", "mallet", ""),
        ("the rusty one", "bolt2", ""),
        ("is it made of metal", "bolt1", ""),
        ("wooden?", "mallet", ""),
        ("a cup?", "mug", ""),
        ("is it red?", "mallet", "bolt1 bolt2 mug"),
        ("does it have wheels?", "", "bolt1 bolt2 mallet"),
    ],
)
def test_the_caller_s_own_labels_and_attributes(question, yes, unjudged):
    assert (who(question, BENCH, "yes"), who(question, BENCH, "n/a")) == (yes, unjudged)


def test_colours_are_judged_from_a_photo():
    photo = Image.new("RGB", (640, 480), "white")
    for thing, colour in zip(STREET.objects, ["blue", "red", "green", "red"], strict=False):
        x, y, width, height = thing.box
        photo.paste(colour, (x, y, x + width, y + height))
    assert who("is it red?", STREET, "yes", photo=photo) == "bob car"
    assert who("the person in the navy shirt", STREET, "yes", photo=photo) == "ann"
    assert who("a red or green person", STREET, "yes", photo=photo) == "bob cy"
    assert who("is it wearing a red hat", STREET, "yes", photo=photo) == ""


def test_chances_fall_by_degrees_across_a_border():
    def chance(x):
        scene = Scene(100, 100, (Object(0, "cat", Box(x - 5, 40, 10, 10)),))
        return chance_of_yes("is it on the left side of the picture?", scene)[0]

    assert chance(10) > 0.95 > chance(46) > 0.5 > chance(54) > 0.05 > chance(90)


@pytest.mark.parametrize("scene", [STREET, BENCH])
def test_the_agents_own_questions_get_the_strict_answers(scene):
    layout = Layout(scene)
    for meaning in own_clauses(layout) + neighbour_clauses(layout):
        if "red" not in phrase(meaning):
            for at, thing in enumerate(scene.objects):
                expected = "yes" if layout.holds(meaning, at) else "no"
                assert answer(phrase(meaning), scene, thing) == expected, phrase(meaning)


def test_a_dialogue_leads_to_its_target():
    said = [("a human?", "yes"), ("hmm", "n/a"), ("on teh far left?", "no"), ("in the back", "no")]
    turns = [Turn(question, Answer(reply)) for question, reply in said]
    belief = guess_from(turns, STREET)
    assert belief[1] > 0.6 and sum(belief) == pytest.approx(1)
    assert guess_from(turns + turns, STREET) == belief
    assert guess_from([], STREET) == pytest.approx([1 / 6] * 6)


def test_bad_arguments_are_refused():
    with pytest.raises(InputError, match="one of the scene's objects"):
        answer("is it a dog?", STREET, BENCH.objects[0])
    with pytest.raises(InputError, match="picture's size"):
        answer("is it a dog?", Scene(0, 0, STREET.objects), STREET.objects[0])


_LITTLE_WORDS = ["it", "the", "a", "of", "from", "or", "not", "one", "on", "with", "left", "far"]
_WORDS = st.sampled_from(sorted(TERMS)) | st.sampled_from(_LITTLE_WORDS) | st.text(max_size=6)
_SPECK = Scene(9, 9, (Object("speck", "", Box(0, 0, 0, 0)),))


@given(st.lists(st.lists(_WORDS, max_size=10), max_size=20))
def test_any_text_gives_chances_and_force_never_overturns_an_answer(questions):
    for scene in (STREET, BENCH, _SPECK):
        for question in map(" ".join, questions):
            assert all(0 <= chance <= 1 for chance in chance_of_yes(question, scene) or ())
            forced = answer(question, scene, scene.objects[0], force=True)
            assert forced != "n/a" and answer(question, scene, scene.objects[0]) in (forced, "n/a")


def test_answering_does_not_load_torch():
    script = "import sys; from whichone import answer; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_agreement_with_people(real_data):
    files = [real_data / "human" / f"{name}.jsonl" for name in ("original", "rebuilt")]
    asked = [(turn, game) for file in files for game in read_games(file) for turn in game.turns]
    forced = [answer(t.question, g.scene, g.target, force=True) == t.answer for t, g in asked]
    free = [(answer(t.question, g.scene, g.target), t.answer) for t, g in asked]
    given = [ours == theirs for ours, theirs in free if ours != "n/a"]
    assert sum(forced) / len(forced) >= 0.76
    assert sum(given) / len(given) >= 0.85 and len(given) > len(asked) / 2
