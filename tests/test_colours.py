import pytest
from PIL import Image, ImageDraw

from whichone import Box, Object, Scene
from whichone.vision.colours import with_colours

BOX = Box(100, 50, 100, 200)


def painted(*patches, ground="#708070"):
    photo = Image.new("RGB", (400, 300), ground)
    photo.paste("white", (0, 0, 400, 30))  # A bright sky, so that the picture is not taken as dim.
    for colour, (x, y, width, height) in patches:
        ImageDraw.Draw(photo).rectangle((x, y, x + width, y + height), colour)
    return photo


def colour_of(photo, label="car", box=BOX, attributes=(), others=()):
    scene = Scene(400, 300, (Object(0, label, box, attributes), *others))
    return with_colours(scene, photo).objects[0].attributes


@pytest.mark.parametrize(
    "name",
    ["black", "white", "grey", "red", "orange", "yellow", "green", "blue", "purple", "pink"],
)
def test_css_colours_get_their_own_names(name):
    shade = {"orange": "darkorange", "pink": "lightpink"}.get(name, name)
    assert colour_of(painted((shade, BOX), ground="teal")) == (name,)


def test_a_person_has_the_colour_of_their_top():
    parts = [("#e0ac8a", (130, 50, 40, 35)), ("red", (100, 85, 100, 70))]
    assert colour_of(painted(*parts, ("blue", (100, 155, 100, 95))), "person") == ("red",)


def test_background_and_things_in_front_are_discounted():
    assert colour_of(painted(("red", (130, 50, 40, 200)), ground="green")) == ("red",)
    bag = Object(1, "handbag", Box(115, 100, 70, 100))
    photo = painted(("blue", BOX), ("yellow", bag.box))
    assert colour_of(photo, others=[bag]) == ("blue",)
    assert colour_of(photo) == ()


def test_no_colour_is_given_when_unsure():
    assert colour_of(painted(("red", BOX), ("blue", (150, 50, 50, 200)))) == ()
    red = painted(("red", BOX))
    assert colour_of(red, "wine glass") == ()
    for box in (Box(120, 90, 9, 9), Box(120, 90, 0, 0), Box(900, 900, 99, 99)):
        assert colour_of(red, box=box) == ()


def test_the_caller_s_attributes_stay_and_their_colour_wins():
    red = painted(("red", BOX))
    assert colour_of(red, attributes=("open",)) == ("open", "red")
    assert colour_of(red, attributes=("Dark Gray",)) == ("Dark Gray",)


def test_the_photo_may_have_another_scale_than_the_boxes():
    assert colour_of(painted(("red", BOX)).resize((2400, 1800))) == ("red",)
