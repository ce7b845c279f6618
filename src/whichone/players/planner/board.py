"""A view, prepared once for a whole game: the suspects, and how each would answer each question.

A suspect is an object in one of the view's worlds. Arrays over objects have one more entry than
the view has objects: the last stands for everything that is not in view.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from whichone.game import View
from whichone.language.meaning import Layout, Meaning, either
from whichone.language.phrasing import Reader, phrase
from whichone.players.planner.manners import hesitations
from whichone.players.planner.pool import exact_pool, person_pool
from whichone.players.planner.worlds import imagine

Floats = NDArray[np.float64]
Flags = NDArray[np.uint8]


class Board:
    def __init__(self, view: View) -> None:
        self.view, self.layout = view, Layout(view.scene)
        worlds = imagine(view)
        self._scenes = [world.scene for world in worlds]
        owners = np.array([owner for world in worlds for owner in world.owners], dtype=np.intp)
        weights = np.array([weight for world in worlds for weight in world.weights])
        self._order = np.argsort(owners, kind="stable")  # Each object's suspects lie together.
        self.owners, self.weights = owners[self._order], weights[self._order]

        if view.exact:
            pool = exact_pool(self.layout)
        else:
            layouts = [Layout(scene) for scene in self._scenes]
            pool = person_pool(self.layout, lambda m: _where(layouts, m), (1 << len(owners)) - 1)
        self.options = [query.options for query in pool]
        self.words = np.array([query.words for query in pool])
        self.truth = _unpacked([query.fits for query in pool], len(owners))[self._order]
        """Who would say yes: suspects x questions."""
        self._worded: dict[str, int] = {}

    def meaning(self, column: int) -> Meaning:
        return either(*self.options[column])

    def word(self, column: int) -> str:
        question = phrase(self.meaning(column))
        self._worded[question] = column
        return question

    def read(self, question: str) -> tuple[Meaning, Flags] | None:
        """A well-formed question's meaning, and the suspects that would say yes to it."""
        if (column := self._worded.get(question)) is not None:
            return self.meaning(column), self.truth[:, column]
        if (meaning := self._reader.read(question)) is None:
            return None
        fits = _where([Layout(scene) for scene in self._scenes], meaning)
        return meaning, _unpacked([fits], len(self.owners))[self._order, 0]

    def by_object(self, weights: Floats) -> Floats:
        """The suspects' weights, summed for each object."""
        sums = np.bincount(self.owners, weights, minlength=len(self.view.scene.objects) + 1)
        return sums.astype(float, copy=False)

    def yes_by_object(self, weights: Floats) -> Floats:
        """The part of each object's weight that would say yes: objects x questions."""
        starts = np.searchsorted(self.owners, np.arange(len(self.view.scene.objects) + 2))
        return np.stack([weights[a:b] @ self.truth[a:b] for a, b in pairwise(starts)])

    @cached_property
    def truth_floats(self) -> Floats:
        return self.truth.astype(float)

    @cached_property
    def awkward(self) -> Flags:
        """Where a person who meant an object would hesitate: objects x questions."""
        masks = hesitations((options[0] for options in self.options), self.layout)
        return _unpacked(masks, len(self.view.scene.objects) + 1)

    @cached_property
    def _reader(self) -> Reader:
        return Reader([self.view.scene])


def _unpacked(masks: Sequence[int], bits: int) -> Flags:
    """A column of 0s and 1s for each mask."""
    size = bits // 8 + 1
    packed = np.frombuffer(b"".join([mask.to_bytes(size, "little") for mask in masks]), "u1")
    return np.unpackbits(packed.reshape(-1, size), axis=1, count=bits, bitorder="little").T


def _where(layouts: Sequence[Layout], meaning: Meaning) -> int:
    """The suspects that it holds for, as bits, with the worlds laid end to end."""
    fits = 0
    for layout in reversed(layouts):
        fits = fits << len(layout.labels) | layout.where(meaning)
    return fits
