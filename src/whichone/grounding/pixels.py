"""Colours by counting pixels, which needs no model. It is sure only of plain, solid things."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from whichone.game import Scene
from whichone.grounding.claims import Claim, Coloured
from whichone.grounding.verdict import Verdict, guessed
from whichone.language.colour_names import COLOURS
from whichone.language.english.lexicon import is_top
from whichone.language.meaning import Flags, Floats

if TYPE_CHECKING:
    from PIL.Image import Image

# Shade and lamplight turn these into one another.
_DRAB = ("black", "white", "grey", "brown")


class Pixels:
    def __init__(self, scene: Scene, photo: "Image", decides: bool) -> None:
        """Unless it `decides`, it only guesses, and leaves the last word to a model."""
        self._scene, self._photo, self._decides = scene, photo, decides

    @cached_property
    def shares(self) -> Floats:
        """[object, colour]"""
        from whichone.vision.colours import colour_shares

        return colour_shares(self._scene, self._photo)

    def judge(self, claim: Claim, among: Flags) -> Verdict | None:
        from whichone.vision.colours import sure_colours

        if not isinstance(claim, Coloured) or (claim.garment and not is_top(claim.garment)):
            return None
        share = self.shares[:, COLOURS.index(claim.colour)]
        chances = np.interp(share, (0, 0.15, 0.4, 0.7), (0.06, 0.3, 0.62, 0.92))
        chances[self.shares.sum(axis=1) == 0] = np.nan
        if not self._decides:
            return guessed(chances)
        sure = [
            name == claim.colour or (name and part < 0.05 and not {name, claim.colour} < {*_DRAB})
            for name, part in zip(sure_colours(self._scene, self.shares), share, strict=True)
        ]
        return guessed(chances, where=~np.array(sure, dtype=bool))
