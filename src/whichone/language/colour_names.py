"""The colour words that can be read from pixels, and people's other words for them."""

from whichone.game import Object
from whichone.language.attributes import attribute_words

_SHADES = {
    "black": "blackish",
    "white": "whitish cream ivory",
    "grey": "gray greyish grayish silver",
    "red": "reddish maroon burgundy crimson scarlet",
    "orange": "orangish orangey",
    "yellow": "yellowish gold golden",
    "green": "greenish olive lime",
    "blue": "bluish blueish navy teal turquoise cyan aqua",
    "purple": "violet lavender lilac purplish",
    "pink": "pinkish magenta peach",
    "brown": "brownish tan beige khaki",
}
COLOURS = tuple(_SHADES)
"""An object with none of these among its attributes is of unknown colour, not of no colour."""
COLOUR_OF = {word: name for name, shades in _SHADES.items() for word in (name, *shades.split())}


def colours_of(thing: Object) -> set[str]:
    """The colours among the thing's attributes: "dark gray" gives grey."""
    words = (word for attribute in attribute_words(thing) for word in attribute.split())
    return {COLOUR_OF[word] for word in words if word in COLOUR_OF}
