"""How object labels and their super-categories are said in English."""

import re
from functools import lru_cache

from whichone.game import Object, Scene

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

# Everyday kinds beyond COCO's. Without them, a plate would be taken for no kitchen item.
_EVERYDAY_GROUPS = {
    "person": "man, woman, boy, girl, child, baby, worker",
    "vehicle": "van, taxi, tram, scooter, tractor, forklift, lorry, bike, plane, ship",
    "animal": "rabbit, pig, goat, duck, goose, deer, lion, tiger, monkey, squirrel, puppy, kitten",
    "accessory": "bag, purse, wallet, watch, glasses, sunglasses, necklace, bracelet, briefcase",
    "sports": "ball, football, basketball, racket, racquet, dumbbell, golf club, hockey stick",
    "kitchen": "plate, saucer, mug, glass, dish, pan, saucepan, pot, teapot, teacup, teaspoon, "
    "jug, pitcher, jar, spatula, ladle, whisk, tongs, chopsticks, grater, peeler, colander, "
    "corkscrew, cutting board, chopping board, rolling pin, can opener, bottle opener, salt shaker",
    "food": "bread, cheese, egg, rice, pasta, salad, soup, meat, sausage, burger, cookie, biscuit, "
    "muffin, croissant, bagel, doughnut, chocolate, cereal, fruit, lemon, lime, pear, peach, "
    "grape, strawberry, melon, watermelon, pineapple, mango, avocado, vegetable, tomato, potato, "
    "onion, cucumber, lettuce, mushroom",
    "furniture": "table, desk, sofa, armchair, stool, shelf, bookshelf, bookcase, cabinet, "
    "cupboard, wardrobe, dresser, nightstand",
    "electronic": "phone, smartphone, computer, monitor, television, camera, speaker, printer, "
    "router, headphones, calculator, remote control, game controller",
    "appliance": "fridge, freezer, stove, dishwasher, washing machine, blender, kettle, "
    "coffee maker, coffee machine, vacuum cleaner",
    "tool": "hammer, mallet, screwdriver, screw driver, wrench, spanner, pliers, saw, hacksaw, "
    "drill, chisel, clamp, cutter, crowbar, shovel, trowel, axe, caliper, tweezers, tape measure, "
    "measuring tape, allen key, hex key, utility knife, soldering iron, spirit level, glue gun",
    "clothing": "shirt, t-shirt, sweater, jacket, coat, dress, skirt, trousers, pants, jeans, "
    "shorts, sock, shoe, boot, hat, scarf, glove",
    "toy": "doll, puzzle",
    # These end as one of the kinds above does, and are none of it.
    "none": "license plate, licence plate, number plate, base plate, steel plate, metal plate, "
    "mounting plate, flower pot, plant pot, suction cup, magnifying glass, hour glass, "
    "spray bottle, pill bottle, tuning fork, trash bag, plastic bag, paper bag, tea bag, "
    "cotton ball",
}
_SUPERCATEGORY = COCO_SUPERCATEGORY | {
    label: group for group, labels in _EVERYDAY_GROUPS.items() for label in labels.split(", ")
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

# What no inflection library knows: the nouns that are counted by a unit, and take no article.
_COUNTED_IN = {
    "pairs": "skis, scissors, pliers, tweezers, tongs, shears, cutters, calipers, glasses, "
    "goggles, sunglasses, binoculars, headphones, earphones, earbuds, chopsticks, trousers, pants, "
    "jeans, shorts, gloves, shoes, boots, socks",
    "pieces": "asparagus, food, furniture, broccoli, bread, toast, cheese, meat, fruit, lettuce, "
    "celery, garlic, chocolate, candy, gum, sushi, bacon, paper, sandpaper, cardboard, wood, "
    "chalk, foam, soap, clothing, luggage, equipment, hardware, cutlery, silverware, tableware, "
    "stationery, jewelry, jewellery, mail, trash, rubbish, garbage, litter, laundry, packaging, "
    "tubing",
    "rolls": "tape, foil, toilet paper, wrap, twine, gauze, solder",
    "portions": "rice, pasta, spaghetti, hummus, soup, cereal, spinach, corn, popcorn, beef, pork, "
    "ice",
    "containers": "water, milk, juice, coffee, tea, wine, oil, vinegar, sauce, ketchup, mustard, "
    "mayonnaise, honey, jam, butter, yogurt, cream, salt, sugar, flour, glue, paint, grease, ink, "
    "shampoo, toothpaste, lotion, detergent, bleach, sanitizer, medicine",
    "patches": "grass, sand, snow, gravel, dirt, sky",
}
_UNITS = {noun: unit for unit, nouns in _COUNTED_IN.items() for noun in nouns.split(", ")}
_SINGULARS = ("thermos", "rhinoceros", "lens", "canvas", "atlas")

# A word that is said letter by letter: it has no vowel, or begins as no English word does.
_INITIALS = re.compile(
    r"(?:[b-df-hj-np-tv-xz]+|[a-z]|usb|led|hdmi|vga|dvi|[cg]pu|psu|imu|ups|atm|id|ic|ir|uv|ac|aaa?|"
    r"suv|diy|rfid|fpga)(?![^\W\d])"
)
_LOWER_CASE = re.compile(r"tv|[cm]m|m?l|k?g|m|x|ft|lbs?|pcs|a|x-ray")
_PROPER_NAMES = ("Allen", "Phillips", "Torx", "Lego", "Arduino", "Petri", "Bunsen", "Christmas")
_NOT_THE_NAME = re.compile(r"_\([a-z_ ]+\)")  # LVIS tells senses apart so: "bat_(animal)".
# Pascal VOC's names, which many detectors give for COCO's kinds.
_COCO_NAMES = {
    "aeroplane": "airplane",
    "diningtable": "dining table",
    "motorbike": "motorcycle",
    "pottedplant": "potted plant",
    "sofa": "couch",
    **dict.fromkeys(("tvmonitor", "tv monitor", "tv/monitor"), "tv"),
}
_ARTICLE = re.compile(r"^(?:an?|the) (?=\S)", re.IGNORECASE)


@lru_cache(maxsize=8192)
def plain(text: str) -> str:
    """In lower case, with single spaces for underscores, and no question marks."""
    return " ".join(text.lower().replace("_", " ").replace("?", " ").split())


@lru_cache(maxsize=8192)
def spoken(label: str) -> str:
    """A label as questions hold it, so that "Hex_Bolt" and "a hex bolt" are one kind."""
    name = plain(_NOT_THE_NAME.sub("", label))
    name = re.sub(r"^(?:(?:a photo of|an?|the) )+|[ .]+$", "", name)
    return _COCO_NAMES.get(name, name)


@lru_cache(maxsize=8192)
def written(label: str) -> str:
    """`spoken`, with the capitals that matter: "M8_Bolt" gives "M8 bolt"."""
    typed = {word.lower(): word for word in re.split(r"[\s_?]+", label.rstrip(" ."))}
    words = [typed.get(word, word) for word in spoken(label).split()]
    is_title = all(word[0].isupper() for word in words if word.isalpha())
    return " ".join(
        _word_as_written(word, label.isupper(), is_title or place == 0)
        for place, word in enumerate(words)
    )


def _word_as_written(word: str, all_upper: bool, capital_is_style: bool) -> str:
    lower = word.lower()
    if _INITIALS.match(lower) and not _LOWER_CASE.fullmatch(lower):
        parts = (part.upper() if _INITIALS.match(part) else part for part in word.split("-"))
        return "-".join(parts) if word.islower() else word
    if all_upper and word.isalpha() and not _INITIALS.match(lower):
        return lower
    is_style = capital_is_style and word.istitle() and word[0].isalpha() and len(word) > 1
    return lower if is_style and word not in _PROPER_NAMES else word


def with_capitals(sentence: str, scene: Scene) -> str:
    """A sentence made of `spoken` names, with the scene's labels and attributes as `written`."""
    names = {name for thing in scene.objects for name in (thing.label, *thing.attributes)}
    for name in sorted(names, key=lambda name: (len(name), name)):
        if (proper := written(name)) != spoken(name) and len(proper) > 1:
            pattern = rf"(?<!\w){re.escape(spoken(name))}(?=(?:e?s)?(?!\w))"
            sentence = proper.join(re.split(pattern, sentence, flags=re.IGNORECASE))
    return sentence


def group_of(thing: Object) -> str | None:
    """The noun for the thing's super-category, if it has one that people can judge."""
    label = spoken(thing.label)
    group = spoken(thing.supercategory or _usual_group(label))
    return None if group in ("", "none", label) else _GROUP_NOUNS.get(group, group)


def is_person(label: str) -> bool:
    return _usual_group(spoken(label)) == "person"


@lru_cache(maxsize=8192)
def _usual_group(label: str) -> str:
    if label.startswith(("toy ", "stuffed ")):
        return "toy"
    if label.startswith("bag of "):
        return ""
    names = (name for ending in _endings(label) for name in (ending, ending.removesuffix("s")))
    return next((_SUPERCATEGORY[name] for name in names if name in _SUPERCATEGORY), "")


def _endings(noun: str) -> list[str]:
    """The noun up to its head, less ever more first words: "red box of nails", "box"."""
    words = re.split(r" (?:of|with|for|in|on) | \(", noun.lower())[0].split()
    return [" ".join(words[at:]) for at in range(len(words))]


def _unit(noun: str) -> str | None:
    if unit := next((_UNITS[ending] for ending in _endings(noun) if ending in _UNITS), None):
        return unit
    return "sets" if is_plural(noun) else None


@lru_cache(maxsize=8192)
def is_plural(noun: str) -> bool:
    """Whether it takes "are", as "pliers" and "screws" do."""
    head = (_endings(noun) or [""])[-1]
    if not head.endswith("s") or head in _SINGULARS or _INITIALS.fullmatch(head):
        return head in ("people", "men", "women", "children")
    from inflex import Noun

    return _UNITS.get(head) == "pairs" or not Noun(head).is_singular()


@lru_cache(maxsize=8192)
def with_article(noun: str) -> str:
    """As in "an orange backpack", "an M8 bolt" or "black scissors", whatever its capitals."""
    noun = _ARTICLE.sub("", noun)
    if _unit(noun):
        return noun
    lower = noun.lower()
    if _INITIALS.match(lower):
        return f"an {noun}" if lower[0] in "aefhilmnorsx" else f"a {noun}"
    if re.match(r"8|1[18](?:\d\d)?(?!\d)", lower):
        return f"an {noun}"
    from inflex import Noun  # Here, so that a program that words nothing does not wait for it.

    return f"{Noun(lower).indef_article()} {noun}"


@lru_cache(maxsize=8192)
def plural(noun: str) -> str:
    """What follows a number: "knives", "boxes of nails", "pairs of pliers", "rolls of tape"."""
    noun = _ARTICLE.sub("", noun)
    if unit := _unit(noun):
        return f"{unit} of {noun}"
    from inflex import Noun

    # Only the head changes, and in "bin 3" or "shelf B" that is not the last word.
    head = re.match(r"(.*?)([^\W\d]{2,})((?: (?:of|with|for|in|on) .*| \(.*| \w| [\d.]+)?)$", noun)
    if not head or _INITIALS.fullmatch(head[2].lower()):
        return f"{noun}s"
    return head[1] + Noun(head[2]).plural() + head[3]
