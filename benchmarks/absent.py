"""How often a game on your own boxes says that the object is not there, rightly and wrongly.

    python benchmarks/absent.py [GAMES] [SEED]

Each game draws a bench of 1 to 12 objects, and the person answers truly. An absent object is either
in view but missing from the boxes, so that questions about its place have answers, or elsewhere,
so that they get "don't know".
"""

import sys
from random import Random
from statistics import mean

import whichone
from whichone import Box, Object, Scene
from whichone.language.meaning import Layout
from whichone.language.phrasing import Reader

BENCHES = (
    "hammer, screwdriver, wrench, pliers, tape, drill, hex bolt, washer, box, knife, clamp, ruler",
    "mug, plate, bowl, spoon, fork, kettle, sponge, apple, banana, bottle, jar, towel, cup",
    "laptop, mouse, stapler, pen, notebook, phone, scissors, lamp, USB cable, book, marker",
    "beaker, flask, pipette, syringe, test tube, scale, glove, funnel, petri dish, tweezers",
)
OTHER_NAMES = {
    "hammer": "claw hammer", "screwdriver": "screw driver", "wrench": "spanner", "pliers": "plier",
    "tape": "duct tape", "drill": "power drill", "hex bolt": "bolt", "box": "carton",
    "knife": "blade", "mug": "coffee cup", "plate": "dish", "spoon": "teaspoon", "cup": "mug",
    "kettle": "tea kettle", "bottle": "water bottle", "towel": "cloth", "apple": "fruit",
    "laptop": "computer", "mouse": "computer mouse", "pen": "ballpoint", "notebook": "notepad",
    "phone": "mobile", "scissors": "shears", "lamp": "light", "USB cable": "cord", "book": "novel",
    "marker": "felt tip", "pipette": "dropper", "test tube": "tube", "scale": "balance",
    "glove": "rubber glove", "petri dish": "dish", "tweezers": "forceps",
}  # fmt: skip
COLOURS = ("red", "blue", "green", "white", "black", "yellow")
REQUESTS = ("the {}", "hand me the {}", "where is the {}?", "put the {} in the drawer")
WIDTH, HEIGHT = 1280, 720
CORNERS = [
    Box(x, y, size, size)
    for x in (0, WIDTH / 2, WIDTH - 10)
    for y in (0, HEIGHT - 10)
    for size in (10, 400)
]


def draw_bench(random):
    """A scene, and one more object that is of none of its kinds."""
    labels = random.choice(BENCHES).split(", ")
    missing = labels.pop(random.randrange(len(labels)))
    chosen = [*random.choices(labels, k=random.randint(1, 12)), missing]
    coloured = random.random() < 0.5
    things = []
    for number, label in enumerate(chosen):
        while True:
            width, height = random.uniform(50, 180), random.uniform(50, 180)
            x, y = random.uniform(0, WIDTH - width), random.uniform(0, HEIGHT - height)
            box = Box(x, y, width, height)
            if not any(box.intersection(thing.box) for thing in things):
                break
        things.append(Object(number, label, box, (random.choice(COLOURS),) if coloured else ()))
    return Scene(WIDTH, HEIGHT, tuple(things[:-1])), things[-1]


def true_answer(question, scene, meant, in_view):
    meaning = getattr(question, "meaning", None) or Reader([scene]).read(question)
    index = scene.objects.index(meant)
    if in_view:
        return Layout(scene).holds(meaning, index)
    # An answer is known if it is the same wherever the object might be.
    answers = set()
    others = scene.objects[:index]
    for box in [*(thing.box for thing in others), *CORNERS]:
        moved = Object(meant.id, meant.label, box, meant.attributes)
        answers.add(Layout(Scene(WIDTH, HEIGHT, (*others, moved))).holds(meaning, index))
    return answers.pop() if len(answers) == 1 else "don't know"


def play(random, where, hint):
    """Whether the game said that nothing fits, whether it guessed right, and its questions."""
    scene, absent = draw_bench(random)
    if where == "present":
        meant, world = random.choice(scene.objects), scene
    else:
        meant, world = absent, Scene(WIDTH, HEIGHT, (*scene.objects, absent))
    name = OTHER_NAMES.get(meant.label, meant.label) if hint == "in other words" else meant.label
    words = " ".join([*meant.attributes[: random.randint(0, 1)], name])
    request = random.choice(REQUESTS).format(words)
    match = whichone.start(scene, hint=None if hint == "none" else request)
    while not match.done:
        match.answer(true_answer(match.question, world, meant, in_view=where != "elsewhere"))
    return match.nothing_fits, match.guess == meant, len(match.turns)


def main(games=300, seed=0):
    print("| The object | Request | Reported absent | Found | Questions |\n|---|---|---|---|---|")
    for where in ("present", "not among the boxes", "elsewhere"):
        for hint in ("by its label", "in other words", "none"):
            results = [play(Random(f"{seed} {game}"), where, hint) for game in range(games)]
            absent, found, questions = map(mean, zip(*results, strict=True))
            won = f"{found:.1%}" if where == "present" else ""
            print(f"| {where} | {hint} | {absent:.1%} | {won} | {questions:.1f} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
