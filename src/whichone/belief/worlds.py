"""What the picture may really hold, given boxes that are only roughly right.

A world is one guess at the truth: borders a little off, doubtful detections gone or mislabelled,
missed objects added. A question that gets the same answer in every world is safe to ask.
docs/planner.md has the method.
"""

from functools import cache, cached_property
from statistics import NormalDist
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from whichone.game import Scene
from whichone.language.attributes import attributes_of
from whichone.language.colour_names import COLOUR_OF
from whichone.language.labels import COCO_SUPERCATEGORY, group_of
from whichone.language.meaning import Flags, Floats, Layout

WORLDS = 128
_MISSED = 3  # The slots in each world for objects that were missed. One more is for a stranger.

_EYE = 0.007  # How far off a person judges a centre, as a share of the picture.
_SHIFT = 0.02  # How far off a sure box's centre is, as a share of its own size.
_STRETCH = 0.08  # The spread of the logarithm of its width and height.
_DOUBT_SLACK = 2.5  # At confidence 0, both are this many times larger again.
_MISLABELLED = 0.02  # A sure detection of one of COCO's kinds.
_MISLABELLED_RARE = 0.3  # One of another kind, which detectors know less well.
_MISLABELLED_BY_DOUBT = 0.25  # At confidence 0, on top of those.
_BADLY_BOXED = 0.15  # At confidence 0: how often a real object's box is too far off.
_SAME_PLACE = (0.4, 0.8)  # The IoU at which two detections begin to be one thing, and surely are.
_MISSED_ALIKE = 0.05  # Missed objects of a kind, for each one of that kind that was found.
_STRANGER = 0.05  # How often the object meant is of a kind that is not there at all.
_STRANGER_AMONG_ALIKE = 0.015  # The same where all are of one kind, which is then the topic.
_STRANGER_IN_A_GROUP = 0.6  # How often it is a tool among tools, or an animal among animals.
_STRANGER_AT_LEAST = 0.15  # To a detector, in ordinary objects.
_GRANTED_UNSAID = 0.15  # How often a person grants a colour, or a key's value, that we lack.


class Worlds(Layout):
    """A layout whose arrays are worlds x slots: the scene's objects, then those not in view."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self.plain, self._groups = Layout(scene), list(map(group_of, scene.objects))
        things, count = scene.objects, len(scene.objects)
        confidence = np.array([thing.confidence for thing in things], float)
        self.detected = bool((confidence < 1).any())
        weights = confidence * [thing.salience for thing in things]
        missed = _MISSED_ALIKE * weights * (confidence < 1)
        rate = _STRANGER if len(set(self.labels)) > 1 else _STRANGER_AMONG_ALIKE
        stranger = max(rate * weights.sum(), _STRANGER_AT_LEAST * missed.any(), 1e-6)
        self.prior: Floats = np.empty((WORLDS, count + _MISSED + 1))
        """How likely each slot of each world is to be meant."""
        self.prior[:] = [*weights, *[missed.sum() / _MISSED] * _MISSED, stranger]
        self.prior /= self.prior.sum()

        self._usual = [label in COCO_SUPERCATEGORY for label in self.labels]
        evenly, normal = _draws(self.prior.shape[1])
        # A missed object takes after one that was found.
        shares = np.cumsum(missed) / (missed.sum() or 1)
        models = np.searchsorted(shares, evenly[0, :, count:-1]).clip(max=max(count - 1, 0))
        there = [*confidence, *[min(missed.sum() / _MISSED, 1)] * _MISSED, 0]
        self.counted = evenly[1] < there
        self._named = np.full(self.prior.shape, count)
        """The object whose names each slot has, or `count` for none."""
        self._named[:, :count], self._named[:, count:-1] = np.arange(count), models
        self._kin = self._named.copy()
        """The same for its group: a stranger, or a mislabelled object, may be of a known one."""
        self._kin[:, -1] = np.minimum(evenly[2, :, -1] * count / _STRANGER_IN_A_GROUP, count)
        self._mislabel(confidence, evenly[2, :, :count], evenly[0, :, :count])
        self.boxes = self._imagined_boxes(confidence, models, evenly, normal)

    def _mislabel(self, confidence: Floats, whether: Floats, which: Floats) -> None:
        """Take some detections for what else was seen there, or a like kind, or something else."""
        rates = np.where(self._usual, _MISLABELLED, _MISLABELLED_RARE)
        wrong = (whether < rates + _MISLABELLED_BY_DOUBT * (1 - confidence) ** 2) & (confidence < 1)
        if not wrong.any():
            return
        things, groups = self.scene.objects, self._groups
        for index in self.columns(wrong).tolist():
            rivals = {
                self.labels[at]: at
                for at in range(len(things))
                if self.labels[at] != self.labels[index]
                and ((groups[at] and groups[at] == groups[index]) or self.overlaps[at, index] > 0.4)
            }
            # In half of those worlds it is a rival, and else nameless: in its group or in none.
            names = [*rivals.values(), *[len(things)] * max(len(rivals), 2)]
            kin = [*rivals.values(), *([index, len(things)] * len(names))][: len(names)]
            worlds = wrong[:, index]
            drawn = (which[worlds, index] * len(names)).astype(int)
            self._named[worlds, index] = np.array(names)[drawn]
            self._kin[worlds, index] = np.array(kin)[drawn]

    def _imagined_boxes(
        self, confidence: Floats, models: NDArray[np.int_], evenly: Floats, normal: Floats
    ) -> Floats:
        picture, count = np.array([self.scene.width, self.scene.height]), len(confidence)
        centre, size = np.empty((2, *self.prior.shape, 2))
        shift, stretch = normal[..., :2], normal[..., 2:]
        # A stranger may be anywhere.
        centre[:, count:] = np.moveaxis(evenly[3:, :, count:], 0, -1) * picture
        size[:, count:] = np.exp(0.6 * stretch[:, count:, :1] - 2) * picture
        if count:
            sizes = self.plain.boxes[:, 2:]
            centres = self.plain.boxes[:, :2] + sizes / 2
            slack = 1 + _DOUBT_SLACK * (1 - confidence[:, None])
            spread = _EYE * picture + slack * _SHIFT * sizes
            centre[:, :count] = centres + spread * shift[:, :count]
            size[:, :count] = sizes * np.exp(slack * _STRETCH * stretch[:, :count])
            # A missed one is as a rule smaller than its like, and at about the same height.
            beside = centres[models] + (0.2, 0.08) * picture * shift[:, count:-1]
            centre[:, count:-1] = beside.clip(0, picture)
            size[:, count:-1] = sizes[models] * np.exp(0.4 * stretch[:, count:-1, :1] - 0.3)
        return np.concatenate([centre - size / 2, size], axis=-1)

    @cached_property
    def overlaps(self) -> Floats:
        """The IoU of each pair of objects."""
        start, size = self.plain.boxes[:, :2], self.plain.boxes[:, 2:]
        ends = np.minimum((start + size)[:, None], start + size)
        shared = (ends - np.maximum(start[:, None], start)).clip(0).prod(axis=2)
        areas = size.prod(axis=1)
        return shared / np.maximum(areas[:, None] + areas - shared, 1e-12)

    @cached_property
    def hits(self) -> Floats:
        """[i, j]: the chance that guessing i points out the object, if that is j.

        Two detections in one place may be one thing, and a doubtful box may be too far off.
        """
        doubt = np.array([1 - thing.confidence for thing in self.scene.objects])
        both = (doubt[:, None] > 0) & (doubt > 0)
        same = np.interp(self.overlaps, _SAME_PLACE, (0, 1)) * both
        return np.maximum(same, np.eye(len(doubt))) * (1 - _BADLY_BOXED * doubt)

    @cached_property
    def unnamed(self) -> Flags:
        """The slots whose kind is none that was found."""
        return self._named == len(self.labels)

    def of_kind(self, kind: str) -> Flags:
        named = np.zeros(len(self.labels) + 1, bool)
        named[self.members.get(kind, [])] = True
        return named[self._kin if kind in self._groups else self._named]

    def having(self, attribute: str) -> Flags:
        """A word that is left out is false, but a colour or a key that is left out is unknown."""
        flags, key = super().having(attribute), self.keys.get(attribute)
        stated = [index for index, keys in enumerate(self._stated) if not key or key in keys]
        draws = np.random.default_rng(crc32(attribute.encode())).random(flags.shape)
        return flags | ((draws < _GRANTED_UNSAID) & ~self.flags(stated))

    @cached_property
    def keys(self) -> dict[str, str]:
        """The key of each attribute that has one. Colours share one, given or not."""
        return {words: key for keys in self._stated for key, words in keys.items()}

    @cached_property
    def _stated(self) -> list[dict[str, str]]:
        """For each object, the value of each of its keys."""
        return [
            {
                key: attribute.words
                for attribute in attributes_of(thing)
                if (key := attribute.key or ("colour" if attribute.words in COLOUR_OF else None))
            }
            for thing in self.scene.objects
        ]

    @cached_property
    def shelf(self) -> NDArray[np.int_]:
        # Something that is not in view stands where the row's objects do, for all that we know.
        places = np.pad(self.plain.shelf, ((0, 0), (0, 1)))
        slots, count = np.empty_like(self._named), len(self.labels)
        slots[:, :count] = np.arange(count)
        slots[:, count:] = _draws(len(slots.T))[0][3, :, count:] * count
        return places[:, slots]


@cache
def _draws(slots: int) -> tuple[Floats, Floats]:
    """Random numbers, the same for every scene of a size: [5, worlds, slots] spread evenly over 0
    to 1, so that few worlds give each slot its true rates; and [worlds, slots, 4] normal ones."""
    random = np.random.default_rng(slots)
    steps = (np.arange(WORLDS) + 0.5) / WORLDS
    quantiles = np.array(list(map(NormalDist().inv_cdf, steps)))
    ranks = random.random((9, WORLDS, slots)).argsort(axis=1)
    return steps[ranks[:5]], np.moveaxis(quantiles[ranks[5:]], 0, -1)
