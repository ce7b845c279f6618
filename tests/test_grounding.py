import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from skimage import data

from whichone import Box, Object, Scene, answer
from whichone.game import View
from whichone.grounding import firm_answer, ground, ground_description, looks, names_in
from whichone.vision.photo import sample_photo


def in_a_row(*things):
    """Each is a label, or a label with its attributes."""
    pairs = [thing if isinstance(thing, tuple) else (thing, ()) for thing in things]
    objects = [
        Object(i, it[0], Box(20 + 110 * i, 200, 80, 80), it[1]) for i, it in enumerate(pairs)
    ]
    return Scene(110 * len(things) + 30, 480, tuple(objects))


def fitting(text, scene, among=None):
    """The objects that fit well. The rest must fit badly."""
    fits = ground_description(text, View(scene), among)
    assert ((fits > 0.7) | (fits < 0.3)).all(), fits
    return np.flatnonzero(fits > 0.7).tolist()


@pytest.mark.parametrize(
    ("question", "label", "expected"),
    [
        ("does it keep food cold?", "refrigerator", "n/a"),
        ("is it used to cut paper?", "scissors", "n/a"),
        ("is he playing baseball?", "person", "n/a"),
        ("was it a present from my aunt?", "cat", "n/a"),
        ("does it eat grass?", "cow", "n/a"),
        ("can you hold it?", "mouse", "yes"),
        ("can you hold it in your hand?", "teaspoon", "yes"),
        ("can you hold it?", "bus", "no"),
        ("can it fly?", "airplane", "yes"),
        ("is it flying?", "airplane", "n/a"),
        ("is it alive?", "box", "no"),
        ("is it alive?", "pen", "no"),
        ("is it alive?", "cable", "no"),
        ("is it alive?", "rabbit", "yes"),
        ("is it a bird?", "sparrow", "yes"),
        ("is it a sparrow?", "bird", "n/a"),
        ("is it a kitchen item?", "plate", "yes"),
        ("is it a saucer?", "plate", "n/a"),
        ("is it a cup?", "mug", "yes"),
        ("is it held by a person?", "car", "no"),
    ],
)
def test_what_a_label_does_and_does_not_tell(question, label, expected):
    scene = in_a_row(label)
    assert answer(question, scene, scene.objects[0]) == expected


def test_overlapping_boxes_prove_no_contact():
    things = (
        Object("table", "dining table", Box(0, 200, 400, 200)),
        Object("bowl", "bowl", Box(100, 220, 80, 60)),
        Object("man", "person", Box(420, 50, 200, 400)),
        Object("car", "car", Box(450, 100, 90, 50)),
        Object("phone", "cell phone", Box(500, 250, 20, 30)),
    )
    scene, (table, bowl, _, car, phone) = Scene(640, 480, things), things
    assert answer("is it in the bowl?", scene, table) == "no"
    assert answer("is it on the table?", scene, bowl) == "yes"
    held = [answer("is it held by a person?", scene, thing) for thing in (bowl, car, phone)]
    assert held == ["no", "no", "n/a"]


def test_big_is_firm_only_where_the_picture_and_the_world_agree():
    things = [("spoon", 300), ("truck", 30), ("bus", 300), ("fork", 30)]
    scene = Scene(640, 480, tuple(Object(n, n, Box(0, 0, side, side)) for n, side in things))
    said = [answer("is it big?", scene, thing) for thing in scene.objects]
    assert said == ["n/a", "n/a", "yes", "no"]


BENCH = in_a_row("knife", "box", "screwdriver", "wrench", "cup", "M8 bolt", "tape measure")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the hammer", []),
        ("the red stapler", []),
        ("the drill", []),
        ("the M10 bolt", []),
        ("the cup holder", []),
        ("the screw driver", [2]),
        ("spanner", [3]),
        ("the mug", [4]),
        ("the bolts", [5]),
    ],
)
def test_a_name_fits_its_synonyms_and_nothing_else(text, expected):
    assert fitting(text, BENCH) == expected


@pytest.mark.parametrize("text", ["asdf qwer", "", "the blorft", "the blue one", "cup " * 200])
def test_words_that_tell_nothing_are_nan(text):
    assert np.isnan(ground_description(text, View(BENCH))).all()


def test_the_caller_s_word_wins():
    scene = in_a_row(
        ("valve", {"open": False}),
        ("valve", {"open": True}),
        ("shirt", {"size": "M", "colour": "navy"}),
        ("shirt", {"size": "L", "colour": "red"}),
    )
    assert fitting("the closed valve", scene) == fitting("the valve that is not open", scene) == [0]
    assert fitting("the size M shirt", scene) == fitting("the blue shirt", scene) == [2]
    assert fitting("the big shirt", scene) == [3]

    large = Object("a", "screw", Box(0, 0, 10, 10), ("large",))
    small = Object("b", "screw", Box(50, 0, 300, 300), ("small",))
    screws = Scene(400, 400, (large, small))
    assert fitting("the big screw", screws) == [0]
    assert [answer("is it large?", screws, thing) for thing in (large, small)] == ["yes", "no"]


def test_the_caller_s_relations_win_over_boxes():
    things = (
        Object("tray", "tray", Box(0, 0, 200, 200)),
        Object("over", "cup", Box(50, 50, 40, 40), relations={"held_by": "ann"}),
        Object("far", "cup", Box(300, 50, 40, 40), relations={"on": "tray"}),
        Object("ann", "person", Box(500, 0, 100, 400)),
    )
    scene = Scene(640, 480, things)
    assert fitting("the mug on the tray", scene) == [2]
    assert fitting("the cup that the person is holding", scene) == [1]
    assert fitting("what the woman on the right is holding", scene) == [1]
    assert answer("is she holding a mug?", scene, things[3]) == "yes"


def test_places_compare_the_objects_in_play():
    scene, right_two = in_a_row("mug", "mug", "mug", "bowl"), np.array([0, 0, 1, 1], bool)
    fits = ground_description("the left one", View(scene), right_two)
    assert fits[2] > 0.7 and fits[2] > 3 * fits[3]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("top row, third from the left", (0, 2)),
        ("the bin in row 2, column 5", (1, 4)),
        ("second row from the bottom, last bin", (2, 7)),
        ("the bottom right bin", (3, 7)),
    ],
)
def test_places_on_a_shelf(text, place):
    cells = [(row, column) for row in range(4) for column in range(8)]
    bins = (Object(i, "bin", Box(100 * c, 100 * r, 90, 90)) for i, (r, c) in enumerate(cells))
    assert fitting(text, Scene(800, 400, tuple(bins))) == [cells.index(place)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("the white saucer under the cup", ["saucer", "cup"]),
        ("the fire extinguisher on the left", ["fire extinguisher"]),
        ("the multimeter", ["multimeter"]),
        ("the woman by a pile of bears", ["person", "bears"]),
        ("the left coke can", ["coke can"]),
        ("you can eat it", []),
        ("the picture frame", ["picture frame"]),
        ("the cup on the left of the picture", ["cup"]),
        ("the blue one", []),
        ("asdf", []),
    ],
)
def test_names_for_a_detector(text, names):
    assert names_in(text) == names


def test_own_boxes_need_no_torch_and_a_small_download_no_model():
    script = """
import sys, numpy
from PIL import Image
from whichone import Box, Object, Scene
from whichone.game import View
from whichone.grounding import ground_description, looks
scene = Scene(99, 99, (Object(0, "car", Box(0, 0, 40, 99)), Object(1, "car", Box(59, 0, 40, 99))))
photo = Image.new("RGB", (99, 99), "white")
photo.paste("red", (0, 0, 40, 99))
photo.paste("blue", (59, 0, 99, 99))
view = View(scene, photo=photo, sees=False)
assert ground_description("the blue car", view).argmax() == 1
assert {"red", "blue"} <= {look.words for look in looks(view, numpy.ones(2, bool))}
assert looks(View(scene), numpy.ones(2, bool)) == []
sys.exit("torch" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


# The rest loads the vision model by its name.


@pytest.fixture(scope="module")
def collage():
    """scikit-image's astronaut, cameraman, cat and coffee cup, side by side."""
    pictures = [data.astronaut(), data.camera(), data.chelsea(), np.asarray(sample_photo())]
    photo = Image.new("RGB", (1600, 400))
    for at, pixels in enumerate(pictures):
        photo.paste(Image.fromarray(pixels).convert("RGB").resize((400, 400)), (400 * at, 0))
    things = (
        Object("astronaut", "person", Box(15, 10, 280, 390)),
        Object("cameraman", "person", Box(400, 45, 260, 355)),
        Object("cat", "cat", Box(800, 0, 380, 400)),
        Object("cup", "cup", Box(1312, 18, 162, 285)),
    )
    return View(Scene(1600, 400, things), photo=photo)


@pytest.mark.parametrize(
    ("text", "index"),
    [("the woman in orange", 0), ("guy filming with a tripod", 1), ("the espresso", 3)],
)
def test_a_description_of_looks_finds_its_object(collage, text, index):
    fits = ground_description(text, collage)
    assert fits.argmax() == index and np.sort(fits)[-2] < 0.3 * fits[index]


def test_the_model_finds_nothing_in_gibberish_or_for_an_absent_name(collage):
    assert np.isnan(ground_description("xqzt flurbl", collage)).all()
    assert ground_description("the hammer", collage).max() < 0.1


@pytest.mark.parametrize(
    ("question", "index", "expected"),
    [
        ("is it a woman?", 0, "yes"),
        ("is it a woman?", 1, "no"),
        ("is she wearing orange?", 0, "yes"),
        ("is she wearing green?", 0, "no"),
        ("is she an astronaut?", 0, "yes"),
        ("is he playing tennis?", 1, "no"),
        ("is it blue?", 3, "no"),
        ("is it the man with the tripod?", 1, "yes"),
        ("is it the man with the tripod?", 0, "no"),
    ],
)
def test_it_answers_from_what_it_sees(collage, question, index, expected):
    assert firm_answer(question, collage, index) == expected


@pytest.mark.parametrize(
    "question",
    ["is she white?", "is it a black man?", "is he korean?", "is she muslim?", "is he diabetic?"],
)
def test_race_religion_and_health_are_never_judged(collage, question):
    assert np.isnan(ground(question, collage)[:2]).all()


def test_looks_agree_with_the_answers_and_put_clothes_first(collage):
    people = np.array([1, 1, 0, 0], bool)
    found = {look.words: look for look in looks(collage, people)}
    orange = found["wearing an orange top"]
    assert orange.question == "are they wearing an orange top?"
    assert orange.chances[0] > 0.8 and orange.chances[1] < 0.2 and not orange.chances[2:].any()
    assert "a woman" not in found
    for look in found.values():
        assert ground(look.question, collage, people)[:2] == pytest.approx(look.chances[:2])


def test_a_scaled_photo_and_boxes_off_its_edge(collage):
    off = (Object("off", "cup", Box(1700, 0, 50, 50)), Object("dot", "cup", Box(9, 9, 0, 0)))
    scene = Scene(1600, 400, collage.scene.objects + off)
    view = View(scene, photo=collage.photo.resize((800, 200)))
    assert ground_description("the woman in orange", view).argmax() == 0
    assert np.isnan(ground("is it red?", view)[4:]).all()
