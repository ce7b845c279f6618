"""The questions about appearance that are worth asking of the objects in play."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from whichone.game import View
from whichone.grounding.judging import Judge
from whichone.grounding.listener import listener_of
from whichone.grounding.questions import verdict_on
from whichone.grounding.verdict import BEST, is_open
from whichone.language.colour_names import COLOURS
from whichone.language.labels import with_article
from whichone.language.meaning import Flags, Floats

CLEAR = 0.8
"""A look is asked about only if some object has it, by at least this chance."""
_APART = 0.6  # The least difference in chances that tells two objects apart.

# Nothing here may touch on race, religion, health or the like.
OF_PEOPLE = {
    "top colour": [f"wearing {with_article(f'{colour} top')}" for colour in COLOURS],
    "headwear": ["wearing a hat"],
    "glasses": ["wearing glasses"],
    "outfit": ["wearing a suit", "wearing a jacket", "wearing a dress", "wearing shorts"],
    "pattern": ["wearing stripes", "wearing plaid"],
    "pose": ["sitting", "standing"],
    "facing": ["facing away"],
    "hands": ["holding something"],
}
LAST_RESORT = {"sex": ["a man", "a woman"], "age": ["a child"]}
OF_THINGS = {
    "colour": list(COLOURS),
    "material": [f"made of {it}" for it in ("wood", "metal", "plastic", "glass", "leather")],
    "pattern": ["striped"],
}
_DEPTH = {"depth": ["in the foreground", "in the background"]}


class Look(NamedTuple):
    words: str
    """What follows a noun or "is it": "red", "wearing a hat"."""
    topic: str
    """Shared by alternatives: "colour", "pose"."""
    chances: Floats
    """How often a person who means each object says yes."""
    question: str


def looks(view: View, among: Flags) -> list[Look]:
    """What it clearly sees of some of these objects. Empty without a photo."""
    if view.photo is None or not among.any():
        return []
    judge = listener_of(view).judge
    people, things = among & judge.kinds.people, among & ~judge.kinds.people

    def clear(table: dict[str, list[str]], opening: str, subjects: Flags) -> Iterator[Look]:
        for topic, options in table.items() if subjects.any() else ():
            for words in options:
                verdict = verdict_on(question := f"{opening} {words}?", view, among)
                if (verdict[BEST] >= CLEAR)[subjects & ~is_open(verdict)].any():
                    yield Look(words, topic, verdict[BEST], question)

    found = [
        *clear(OF_THINGS, "is it", things),
        *clear(OF_PEOPLE, "is it someone" if things.any() else "are they", people),
        *clear(_handled(judge, people), "is it someone" if things.any() else "are they", people),
        *clear(_DEPTH, "is it" if things.any() else "are they", among),
    ]
    # Clothes and action come first: sex and age only where those leave two people alike.
    chances = np.array([np.zeros(len(among)), *(look.chances for look in found)])[:, people]
    apart = (abs(chances[:, None] - chances[..., None]) > _APART).any(axis=0)
    if (~apart).sum() > people.sum():
        found += clear(LAST_RESORT, "is it", people)
    return found


def _handled(judge: Judge, people: Flags) -> dict[str, list[str]]:
    """What the boxes allow these people to hold or ride: "holding an umbrella"."""
    things, found = judge.layout.scene.objects, []
    real = np.array([thing.confidence for thing in things]) > 0.5
    for relation, trait in (("riding", "ride"), ("holding", "held")):
        likely = judge.boxes.contact(relation)[people].max(axis=0, initial=0) * real
        likely *= judge.kinds.trait(trait)
        if judge.sight and likely.max() > 0.3:
            found.append(f"{relation} {with_article(judge.kinds.labels[likely.argmax()])}")
    return {"action": found}
