import pytest

from whichone.game import Box, Object, Scene
from whichone.language.labels import (
    COCO_SUPERCATEGORY,
    group_of,
    plural,
    spoken,
    with_article,
    with_capitals,
    written,
)

BOX = Box(0, 0, 1, 1)


@pytest.mark.parametrize(
    ("label", "one", "many"),
    [
        ("pliers", "pliers", "pairs of pliers"),
        ("black scissors", "black scissors", "pairs of black scissors"),
        ("screws", "screws", "sets of screws"),
        ("rice", "rice", "portions of rice"),
        ("Duct_Tape", "duct tape", "rolls of duct tape"),
        ("tape measure", "a tape measure", "tape measures"),
        ("bottle of water", "a bottle of water", "bottles of water"),
        ("m8 bolt", "an M8 bolt", "M8 bolts"),
        ("8 mm nut", "an 8 mm nut", "8 mm nuts"),
        ("USB Cable", "a USB cable", "USB cables"),
        ("usb-c plug", "a USB-C plug", "USB-C plugs"),
        ("HEX BOLT", "a hex bolt", "hex bolts"),
        ("9V battery", "a 9V battery", "9V batteries"),
        ("Allen key", "an Allen key", "Allen keys"),
        ("LED", "an LED", "LEDs"),
        ("iPhone", "an iPhone", "iPhones"),
        ("red Lego brick", "a red Lego brick", "red Lego bricks"),
        ("hour glass", "an hour glass", "hour glasses"),
        ("utensil", "a utensil", "utensils"),
        ("orange backpack", "an orange backpack", "orange backpacks"),
        ("lens", "a lens", "lenses"),
        ("bookshelf", "a bookshelf", "bookshelves"),
        ("an apple", "an apple", "apples"),
    ],
)
def test_articles_plurals_and_capitals(label, one, many):
    assert (with_article(written(label)), plural(written(label))) == (one, many)
    assert with_article(spoken(label)) == one.lower()


def test_coco_labels_are_said_as_the_shipped_networks_learned_them():
    bare = {
        "broccoli": "pieces of broccoli",
        "food": "pieces of food",
        "furniture": "pieces of furniture",
        "skis": "pairs of skis",
        "scissors": "pairs of scissors",
    }
    irregular = {"person": "people", "mouse": "mice", "knife": "knives", "sheep": "sheep"}
    irregular |= bare | {"accessory": "accessories"}
    groups = {group_of(Object(0, label, BOX)) for label in COCO_SUPERCATEGORY} - {None}
    for name in (*COCO_SUPERCATEGORY, *groups):
        article = "" if name in bare else "an " if name[0] in "aeiou" else "a "
        ending = "es" if name.endswith(("s", "ch", "sh")) else "s"
        assert with_article(name) == article + name
        assert plural(name) == irregular.get(name, name + ending)
        assert written(name) == name


def test_a_sentence_gets_the_callers_capitals():
    scene = Scene(9, 9, (Object(0, "M8_Bolt", BOX), Object(1, "LED", BOX, ("RGB",))))
    sentence = "is it an rgb led, one of the m8 bolts, or labelled?"
    assert with_capitals(sentence, scene) == "is it an RGB LED, one of the M8 bolts, or labelled?"


def test_everyday_kinds_have_their_natural_group():
    groups = {
        "Plate": "kitchen item",
        "coffee mugs": "kitchen item",
        "claw hammer": "tool",
        "toy car": "toy",
        "license plate": None,
        "flange": None,
    }
    assert {label: group_of(Object(0, label, BOX)) for label in groups} == groups
    assert group_of(Object(0, "plate", BOX, supercategory="part")) == "part"


def test_a_label_is_one_kind_however_a_detector_writes_it():
    kinds = {"a cat.": "cat", "A photo of a Hex_Bolt": "hex bolt", "bat_(animal)": "bat"}
    kinds |= {"tvmonitor": "tv", "a sofa": "couch", "bolt (M8)": "bolt (m8)", "A": "a"}
    assert {label: spoken(label) for label in kinds} == kinds
    assert [spoken(kind) for kind in kinds.values()] == list(kinds.values())
