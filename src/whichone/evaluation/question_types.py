"""What a question is about: by its meaning if it is well-formed, and otherwise by its words."""

from itertools import pairwise

from whichone.data.vocabulary import tokenize
from whichone.language.colour_names import COLOURS
from whichone.language.labels import COCO_SUPERCATEGORY, plural
from whichone.language.meaning import (
    SIDES,
    SIZES,
    Both,
    Either,
    Has,
    Kind,
    Meaning,
    Not,
    Rank,
    Zone,
)
from whichone.language.phrasing import Reader

ATTRIBUTES = ("colour", "location", "size", "shape", "texture", "action")
ENTITIES = ("object", "super-category")
TYPES = (*ATTRIBUTES, *ENTITIES, "other")
"""A question that fits several takes the first."""

_LISTS = {
    "colour": "color colour colored coloured colors gray grey silver gold golden tan beige maroon "
    "dark darker blond blonde reddish greenish brownish bluish",
    "location": "left right top bottom middle center centre front back behind foreground "
    "background forefront side half corner edge near nearer nearest next beside between above "
    "below under underneath over upper lower closest closer close far farthest furthest leftmost "
    "rightmost topmost highest lowest higher first second third fourth fifth last 1st 2nd 3rd "
    "4th 5th row inside outside",
    "size": "big bigger biggest large larger largest small smaller smallest little tiny huge tall "
    "taller tallest short shorter long longer wide thin size",
    "shape": "round square circle circular oval rectangle rectangular triangle triangular "
    "cylindrical flat curved shape shaped",
    "texture": "wood wooden metal metallic plastic steel leather fabric ceramic striped stripes "
    "plaid checkered spotted furry fur soft shiny transparent",
    "action": "standing sitting walking running holding wearing riding playing flying eating "
    "drinking looking facing lying laying jumping carrying driving moving smiling skiing skating "
    "surfing talking hanging parked leaning touching swinging throwing",
    "object": "man men woman women boy girl child kid baby guy lady human player bike motorbike "
    "plane sofa table plant television monitor screen computer phone fridge stove glass mug plate "
    "bag purse ball bat glove racket racquet ski board sign hydrant light lamp doughnut shirt "
    "hat tree building wall window door pillow box flower flowers teddy van",
    "super-category": "vehicle animal food fruit vegetable furniture appliance accessory utensil "
    "electronic electronics device equipment clothing clothes container tool toy kitchenware "
    "edible eatable alive living",
}
_WORDS = {name: set(words.split()) for name, words in _LISTS.items()}
_WORDS["colour"] |= set(COLOURS)
_WORDS["object"] |= {form for label in COCO_SUPERCATEGORY for form in (label, plural(label))}


def _of_meaning(meaning: Meaning, reader: Reader) -> str:
    match meaning:
        case Not(inner) | Both(_, inner):
            return _of_meaning(inner, reader)
        case Either(options):
            return min((_of_meaning(option, reader) for option in options), key=TYPES.index)
        case Kind(name):
            return "object" if name in reader.labels else "super-category"
        case Has(attribute):
            return _of_words(attribute)
        case Zone(name) if name in SIZES:
            return "size"
        case Rank(_, order) if order not in SIDES:
            return "size"
    return "location"


def _of_words(question: str) -> str:
    words = tokenize(question)
    phrases = {*words, *map(" ".join, pairwise(words))}
    return next((name for name, known in _WORDS.items() if known & phrases), "other")


def question_type(question: str, reader: Reader) -> str:
    meaning = reader.read(question)
    return _of_meaning(meaning, reader) if meaning else _of_words(question)
