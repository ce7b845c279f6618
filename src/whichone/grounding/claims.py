"""The single things that a sentence says of an object, and the protocol for judging them."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from whichone.grounding.verdict import BEST, Verdict, is_open, silent
from whichone.language.english.lexicon import Term
from whichone.language.english.parsing import Description
from whichone.language.meaning import Flags, Floats

USUAL = 0.44
"""How often people say yes to a question about some detail."""


class Is(NamedTuple):
    noun: Term


class Has(NamedTuple):
    quality: Term
    """A trait, such as "wooden", or one of the caller's attributes."""


class Coloured(NamedTuple):
    colour: str
    garment: str = ""
    """The piece of clothing that has the colour, if one is named."""


class Wears(NamedTuple):
    garment: Term


class Placed(NamedTuple):
    said: Description
    peers: Floats
    """[i, j]: whether i is compared with j."""


class Related(NamedTuple):
    relation: str
    anchor: Description
    anchors: Verdict
    """Which objects fit the anchor."""
    peers: Floats


class Shows(NamedTuple):
    """Any words at all: what is left when no rule has decided."""

    words: str
    named: bool
    """Whether the words include the object's name."""
    prior: Floats
    """The rules' best guess for each object."""


Claim = Is | Has | Coloured | Wears | Placed | Related | Shows


class Grounder(Protocol):
    def judge(self, claim: Claim, among: Flags) -> Verdict | None:
        """None if it has nothing to say. Only the objects in `among` are worth any effort."""


class FirstToKnow:
    """For each object, the first grounder that knows decides. If none does, the last guess."""

    def __init__(self, grounders: Sequence[Grounder]) -> None:
        self._grounders = grounders

    def judge(self, claim: Claim, among: Flags) -> Verdict:
        verdict = silent(len(among))
        for grounder in self._grounders:
            undecided = is_open(verdict)
            if undecided.any() and (found := grounder.judge(claim, among & undecided)) is not None:
                verdict = np.where(undecided & ~np.isnan(found[BEST]), found, verdict)
        return np.nan_to_num(verdict, nan=USUAL)
