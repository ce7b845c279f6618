import random

from whichone.game import Box, Object, Scene
from whichone.language.describe import describe, inventory, noun_phrase


def thing(label, x, y=450, size=100, **fields):
    return Object(f"{label} {x} {y}", label, Box(x, y, size, size), **fields)


def names(*things):
    return [describe(each, Scene(1000, 1000, things)) for each in things]


def test_the_only_one_needs_only_its_name():
    things = thing("M8_Bolt", 0, attributes=("rusty",)), thing("", 500)
    assert names(*things) == ["the M8 bolt", "the object"]


def test_places():
    assert names(thing("dog", 0), thing("dog", 450), thing("dog", 800)) == [
        "the dog on the left",
        "the dog in the middle",
        "the rightmost dog",
    ]
    assert names(thing("dog", 0, 0), thing("dog", 0, 800)) == [
        "the dog at the top",
        "the dog at the bottom",
    ]
    assert names(thing("dog", 0, 0), thing("dog", 40, 40, size=20)) == [
        "the biggest dog",
        "the smallest dog",
    ]


def test_rows_and_columns_on_a_shelf():
    said = names(*(thing("bin", 120 * x, 200 * y) for y in range(4) for x in range(8)))
    assert said[0] == "the leftmost bin in the top row"
    assert said[2 * 8 + 5] == "the third bin from the right in the second row from the bottom"
    assert len(set(said)) == 32


def test_the_callers_attributes_come_before_places():
    mugs = [
        thing("mug", 0, attributes=("clean", "red")),
        thing("mug", 200, attributes=("clean", "blue", "tall")),
        thing("mug", 400, attributes=("clean", "blue")),
    ]
    assert names(*mugs) == ["the red mug", "the tall mug", "the rightmost mug"]
    shirts = [thing("shirt", x, attributes={"size": size}) for x, size in ((0, "M"), (500, "XL"))]
    assert names(*shirts) == ["the size M shirt", "the size XL shirt"]
    valves = [thing("valve", x, attributes={"open": not x}) for x in (0, 500)]
    assert names(*valves) == ["the open valve", "the valve that is not open"]
    bags = [thing("bag", x, attributes={"weight_kg": kg}) for x, kg in ((0, 1), (500, 2))]
    assert names(*bags)[0] == "the bag with weight 1 kg"
    jars = [thing("jar", x, attributes={"has_lid": not x}) for x in (0, 500)]
    assert names(*jars) == ["the jar with a lid", "the jar without a lid"]
    assert names(jars[1], thing("jar", 0))[0] == "the jar on the right"


def test_relations_and_landmarks():
    tray, laptop = thing("tray", 0, 0), thing("laptop", 510)
    cups = thing("cup", 0, relations={"on": tray.id}), thing("cup", 400), thing("cup", 850)
    assert names(*cups, tray, laptop)[:3] == [
        "the cup on the tray",
        "the cup next to the laptop",
        "the cup on the right",
    ]


def test_looks():
    people = thing("person", 0), thing("person", 500)
    scene = Scene(1000, 1000, people)
    assert (
        describe(people[0], scene, ["a man", "wearing a red shirt"]) == "the man in the red shirt"
    )
    assert describe(people[0], scene, ["red"]) == "the person in red"
    assert noun_phrase("mug", ["on the tray", "red", "big"]) == "big red mug on the tray"


def test_people_are_not_ranked_by_height_or_size():
    people = thing("person", 40, 0, size=40), thing("person", 20, 200), thing("person", 0, 300, 160)
    said = names(*people)
    assert (said[0], said[2]) == ("the person at the back", "the person in front")
    assert "est" not in said[1]


def test_doubtful_detections_and_parts_are_no_rivals():
    box = thing("box", 0, size=300, confidence=0.9)
    part, phantom = thing("box", 0, confidence=0.6), thing("box", 800, confidence=0.35)
    assert names(box, part, phantom)[0] == "the box"


def test_no_two_objects_get_one_name():
    draw = random.Random(0)
    for _ in range(30):
        things = [
            thing(
                draw.choice(["cup", "bolt", "box"]),
                draw.uniform(0, 900),
                draw.uniform(0, 900),
                draw.uniform(20, 100),
                attributes=tuple(draw.sample(["red", "open", "new"], draw.randint(0, 2))),
            )
            for _ in range(draw.randint(2, 30))
        ]
        said = names(*things)
        assert len(set(said)) == len(things)
        assert not any("%" in name or len(name.split()) > 12 for name in said)


def test_inventory():
    things = thing("cup", 0), thing("cup", 200), thing("pliers", 400)
    assert inventory(Scene(1000, 1000, (*things, thing("oven", 600, confidence=0.2)))) == (
        "I found 2 cups and pliers. There may be an oven."
    )


def test_a_long_inventory_keeps_what_a_person_is_likeliest_to_mean():
    clutter = [thing(f"part{n}", n, confidence=0.2 + n % 2 / 2, salience=0.3) for n in range(59)]
    said = inventory(Scene(1000, 1000, (*clutter, thing("saucer", 0, confidence=0.5))))
    assert said.startswith("I found a saucer, ")
    assert "and 20 other things." in said
    assert len(said) < 250
