"""What a question means: a predicate over the objects of a scene.

The scripted players, the planner and the metrics all share these definitions. A predicate answers
for every object at once, along an array's last axis. Any axis before it counts imagined worlds.
"""

from collections.abc import Callable
from functools import cached_property, reduce

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from whichone.game import Scene
from whichone.language.attributes import facts_of
from whichone.language.labels import group_of, spoken
from whichone.language.rows import shelf_places

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# Tests of a box's centre (x, y) and area, all as shares of the picture, with y pointing down.
ZONES: dict[str, Callable[[Floats, Floats, Floats], Flags]] = {
    "left": lambda x, y, area: x < 1 / 2,
    "right": lambda x, y, area: x >= 1 / 2,
    "top": lambda x, y, area: y < 1 / 2,
    "bottom": lambda x, y, area: y >= 1 / 2,
    "middle": lambda x, y, area: (x >= 1 / 3) & (x < 2 / 3),
    "left third": lambda x, y, area: x < 1 / 3,
    "right third": lambda x, y, area: x >= 2 / 3,
    "top third": lambda x, y, area: y < 1 / 3,
    "bottom third": lambda x, y, area: y >= 2 / 3,
    "top left": lambda x, y, area: (x < 1 / 2) & (y < 1 / 2),
    "top right": lambda x, y, area: (x >= 1 / 2) & (y < 1 / 2),
    "bottom left": lambda x, y, area: (x < 1 / 2) & (y >= 1 / 2),
    "bottom right": lambda x, y, area: (x >= 1 / 2) & (y >= 1 / 2),
    "big": lambda x, y, area: area >= 0.1,
    "small": lambda x, y, area: area < 0.01,
}
SIZES = ("big", "small")

# Each order sorts by one of (x, y, area), rising (1) or falling (-1).
ORDERS = {
    "left": (0, 1),
    "right": (0, -1),
    "top": (1, 1),
    "bottom": (1, -1),
    "biggest": (2, -1),
    "smallest": (2, 1),
}
SIDES = ("left", "right", "top", "bottom")
PLACES = ((1,), (2,), (3,), (1, 2), (1, 2, 3), (1, 3), (2, 3))
"""The places in an order that can be asked about: only in rows does anyone count past third."""
LONGEST_COUNT = 10
"""How far one counts in rows."""
NEAR = 0.03
"""The widest gap between the boxes of neighbours, as a share of the picture's longer side."""

_ORDER_INDEX = {order: index for index, order in enumerate(ORDERS)}
# Whether each place from 0 to 4 is among those asked about.
_AMONG: dict[tuple[int, ...], Flags] = {places: np.isin(range(5), places) for places in PLACES}


class Layout:
    """A scene, measured once for the many questions that are asked of it."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.labels = [spoken(thing.label) for thing in scene.objects]
        self.members: dict[str, list[int]] = {}
        """The objects of each label, alias and super-category."""
        for index, thing in enumerate(scene.objects):
            kinds = (self.labels[index], *map(spoken, thing.aliases), group_of(thing))
            for kind in filter(None, dict.fromkeys(kinds)):
                self.members.setdefault(kind, []).append(index)
        self.counted: Flags = np.ones(len(self.labels), bool)
        """The objects that serve as anchors, and are counted in an order."""
        self._places: dict[str, NDArray[np.int_]] = {}
        self._known: dict[Meaning, Flags] = {}

    def where(self, meaning: "Meaning") -> Flags:
        """For each object, whether the meaning holds. The array is shared: do not change it."""
        found = self._known.get(meaning)
        if found is None:
            found = self._known[meaning] = meaning.select(self)
        return found

    def holds(self, meaning: "Meaning", index: int) -> bool:
        return bool(self.where(meaning)[index])

    @cached_property
    def boxes(self) -> Floats:
        """[objects, 4], in pixels."""
        return np.array([n for thing in self.scene.objects for n in thing.box], float).reshape(
            -1, 4
        )

    @cached_property
    def axes(self) -> tuple[Floats, Floats, Floats]:
        """Each object's centre (x, y) and area, as shares of the picture."""
        x, y, w, h = (self.boxes[..., part] for part in range(4))
        width, height = self.scene.width, self.scene.height
        return (x + w / 2) / width, (y + h / 2) / height, w * h / (width * height)

    @cached_property
    def measures(self) -> Floats:
        """`axes`, as [objects, 3]."""
        return np.stack(self.axes, axis=-1)

    @cached_property
    def bearers(self) -> dict[str, list[int]]:
        """The objects that each of the caller's attributes and relations is true of."""
        bearers: dict[str, list[int]] = {}
        for index, thing in enumerate(self.scene.objects):
            for fact in facts_of(thing, self.scene):
                bearers.setdefault(fact.words, []).extend([index] * fact.true)
        return bearers

    @cached_property
    def shelf(self) -> NDArray[np.int_]:
        """For each of `SIDES`, each object's place on a shelf, or 0."""
        kinds = (self.members[label] for label in dict.fromkeys(self.labels) if label)
        return shelf_places(self.boxes, kinds)

    def of_kind(self, kind: str) -> Flags:
        return self.flags(self.members.get(kind, []))

    def having(self, attribute: str) -> Flags:
        return self.flags(self.bearers.get(attribute, []))

    def flags(self, indices: list[int]) -> Flags:
        flags = np.zeros(self.counted.shape, bool)
        flags[..., indices] = True
        return flags

    def columns(self, flags: Flags) -> NDArray[np.int_]:
        """The objects that are flagged in any world."""
        return np.nonzero(flags if flags.ndim == 1 else flags.any(axis=0))[0]

    def places(self, kind: str, order: str) -> NDArray[np.int_]:
        """Each object's place among those of a kind, from 1 to at most 4; 0 for other kinds."""
        if kind not in self._places:
            members = self.where(Kind(kind))
            at = self.columns(members)
            # Of two that are level, the one listed first comes first.
            ranks = self._keys.take(at, -1).argsort(kind="stable").argsort()
            ahead = ranks[..., None, :] < ranks[..., None]
            before = (ahead @ (members & self.counted).take(at, -1)[..., None].astype(int))[..., 0]
            places = self._places[kind] = np.zeros(self._keys.shape, int)
            places[..., at] = np.minimum(1 + before, 4) * members.take(at, -1)
        return self._places[kind][_ORDER_INDEX[order]]

    @cached_property
    def _keys(self) -> Floats:
        return np.array([sign * self.axes[axis] for axis, sign in ORDERS.values()])


class Meaning(Struct, frozen=True, cache_hash=True):
    def select(self, layout: Layout) -> Flags:
        """The definition. Callers use `Layout.where`, which remembers the result."""
        raise NotImplementedError


class Kind(Meaning, frozen=True):
    """It has this label, alias or super-category."""

    name: str

    def select(self, layout: Layout) -> Flags:
        return layout.of_kind(self.name)


class Has(Meaning, frozen=True):
    """It has this attribute, or stands in this relation."""

    attribute: str

    def select(self, layout: Layout) -> Flags:
        return layout.having(self.attribute)


class Zone(Meaning, frozen=True):
    """It lies in this part of the picture, or has this size: a key of `ZONES`."""

    name: str

    def select(self, layout: Layout) -> Flags:
        return ZONES[self.name](*layout.axes)


class Rank(Meaning, frozen=True):
    """Among the objects of its kind, it takes one of these places in this order."""

    kind: str
    order: str
    places: tuple[int, ...] = (1,)

    def select(self, layout: Layout) -> Flags:
        places = layout.places(self.kind, self.order)
        return _AMONG[self.places][places]


class Shelved(Meaning, frozen=True):
    """Its row, from the top or bottom, or its place in that row, is from `first` to `last`."""

    side: str
    first: int
    last: int

    def select(self, layout: Layout) -> Flags:
        places = layout.shelf[SIDES.index(self.side)]
        return (places >= self.first) & (places <= self.last)


class Beyond(Meaning, frozen=True):
    """Its centre lies further to this side than that of every object of the anchor kind."""

    side: str
    anchor: str

    def select(self, layout: Layout) -> Flags:
        axis, sign = ORDERS[self.side]
        along, anchors = sign * layout.axes[axis], layout.where(Kind(self.anchor)) & layout.counted
        border = np.minimum.reduce(along, -1, where=anchors, initial=np.inf, keepdims=True)
        return (along < border) & (border < np.inf)


class Near(Meaning, frozen=True):
    """Its box touches, or nearly touches, that of another object of the anchor kind."""

    anchor: str

    def select(self, layout: Layout) -> Flags:
        anchors = layout.where(Kind(self.anchor)) & layout.counted
        at, gap = layout.columns(anchors), NEAR * max(layout.scene.width, layout.scene.height)
        own, others = layout.boxes[..., None, :, :], layout.boxes[..., at, None, :]
        offset = own[..., :2] - others[..., :2]  # [anchors, objects, 2]
        close = (-own[..., 2:] - gap <= offset) & (offset <= others[..., 2:] + gap)
        another = at[:, None] != np.arange(anchors.shape[-1])
        near = close[..., 0] & close[..., 1] & another & anchors[..., at, None]
        return np.logical_or.reduce(near, axis=-2)


class Both(Meaning, frozen=True):
    """It is of this kind, and the detail holds too: "a cup on the left"."""

    kind: str
    detail: Has | Zone | Beyond | Near

    def select(self, layout: Layout) -> Flags:
        return layout.where(Kind(self.kind)) & layout.where(self.detail)


class Either(Meaning, frozen=True):
    """One of these holds. They are a set, because their order means nothing."""

    options: frozenset[Meaning]

    def select(self, layout: Layout) -> Flags:
        return reduce(np.logical_or, map(layout.where, self.options))


class Not(Meaning, frozen=True):
    denied: Meaning

    def select(self, layout: Layout) -> Flags:
        return ~layout.where(self.denied)


class Seen(Meaning, frozen=True):
    """It looks like this. Boxes cannot tell, so a question that asks it brings its own chances."""

    aspect: str
    """Such as "colour" or "pose"."""
    words: str

    def select(self, layout: Layout) -> Flags:
        return layout.having(self.words)


def either(*options: Meaning) -> Meaning:
    """The meaning of "a or b", in one form however it was put."""
    distinct = frozenset(options)
    return Either(distinct) if len(distinct) > 1 else options[0]


def names_kinds(meaning: Meaning | None) -> bool:
    """Whether it asks only what kind of thing the object is."""
    if isinstance(meaning, Either):
        return all(map(names_kinds, meaning.options))
    return isinstance(meaning, Kind)


_OPPOSITES: dict[Meaning, Meaning] = {Zone("right"): Zone("left"), Zone("bottom"): Zone("top")}


def topic(meaning: Meaning) -> Meaning:
    """The meaning without its negation. To ask about a topic twice is to repeat a question."""
    if isinstance(meaning, Not):
        return topic(meaning.denied)
    return _OPPOSITES.get(meaning, meaning)
