"""Questions about appearance that are worth asking."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whichone.game import View
from whichone.grounding.combined import ground
from whichone.language.colour_names import COLOURS


class Look(NamedTuple):
    words: str
    """What follows a noun or "is it": "red", "wearing a hat"."""
    topic: str
    """Shared by alternatives: "colour", "pose"."""
    chances: NDArray[np.float64]
    """How often a person who means each object says yes."""
    question: str


def looks(view: View, among: NDArray[np.bool_]) -> list[Look]:
    """What is clearly seen of some object in play."""
    if view.photo is None:
        return []
    asked = ((colour, f"is it {colour}?") for colour in COLOURS)
    found = (Look(words, "colour", ground(text, view, among), text) for words, text in asked)
    return [look for look in found if (look.chances[among] > 0.85).any()]
