"""How object labels and their super-categories are said in English."""

from functools import lru_cache

from whichone.game import Object

# COCO's class names (the COCO Consortium, CC BY 4.0). Game files do not record super-categories.
_COCO_GROUPS = {
    "person": "person",
    "vehicle": "bicycle, car, motorcycle, airplane, bus, train, truck, boat",
    "outdoor": "traffic light, fire hydrant, stop sign, parking meter, bench",
    "animal": "bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe",
    "accessory": "backpack, umbrella, handbag, tie, suitcase",
    "sports": "frisbee, skis, snowboard, sports ball, kite, baseball bat, baseball glove, "
    "skateboard, surfboard, tennis racket",
    "kitchen": "bottle, wine glass, cup, fork, knife, spoon, bowl",
    "food": "banana, apple, sandwich, orange, broccoli, carrot, hot dog, pizza, donut, cake",
    "furniture": "chair, couch, potted plant, bed, dining table, toilet",
    "electronic": "tv, laptop, mouse, remote, keyboard, cell phone",
    "appliance": "microwave, oven, toaster, sink, refrigerator",
    "indoor": "book, clock, vase, scissors, teddy bear, hair drier, toothbrush",
}
COCO_SUPERCATEGORY = {
    label: group for group, labels in _COCO_GROUPS.items() for label in labels.split(", ")
}

# Super-categories whose names are no nouns. Nobody could say what is "an indoor", so those
# map to nothing and are never asked about.
_GROUP_NOUNS = {
    "outdoor": None,
    "indoor": None,
    "sports": "sports item",
    "kitchen": "kitchen item",
    "electronic": "electronic device",
}
_WITHOUT_ARTICLE = {"food", "furniture", "broccoli", "skis", "scissors"}
_PLURALS = {
    "person": "people",
    "man": "men",
    "woman": "women",
    "child": "children",
    "mouse": "mice",
    "knife": "knives",
    "shelf": "shelves",
    "leaf": "leaves",
    "sheep": "sheep",
    "skis": "pairs of skis",
    "scissors": "pairs of scissors",
    "broccoli": "pieces of broccoli",
    "food": "pieces of food",
    "furniture": "pieces of furniture",
}


@lru_cache(maxsize=8192)
def spoken(label: str) -> str:
    """A label as questions hold it, so that "Hex_Bolt" and "hex bolt" are one kind."""
    return " ".join(label.lower().replace("_", " ").replace("?", " ").split())


def group_of(thing: Object) -> str | None:
    """The noun for the thing's super-category, if it has one that people can judge."""
    label = spoken(thing.label)
    group = spoken(thing.supercategory or COCO_SUPERCATEGORY.get(label, ""))
    return None if group in ("", "none", label) else _GROUP_NOUNS.get(group, group)


def with_article(noun: str) -> str:
    if noun in _WITHOUT_ARTICLE:
        return noun
    vowel = noun.startswith(tuple("aeiou")) and not noun.startswith(("uni", "us", "ut"))
    return f"an {noun}" if vowel else f"a {noun}"


def plural(noun: str) -> str:
    if noun in _PLURALS:
        return _PLURALS[noun]
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")
