"""What a question means: a predicate over the objects of a scene.

The scripted players, the planner and the metrics all share these definitions. A predicate gives
its answer for every object at once, as an integer whose bit i is set if it holds for object i.
"""

from collections.abc import Callable, Iterable

from msgspec import Struct

from whichone.game import Scene
from whichone.language.labels import group_of, spoken

# Tests of a box's centre (x, y) and area, all as shares of the picture, with y pointing down.
ZONES: dict[str, Callable[[float, float, float], bool]] = {
    "left": lambda x, y, area: x < 1 / 2,
    "right": lambda x, y, area: x >= 1 / 2,
    "top": lambda x, y, area: y < 1 / 2,
    "bottom": lambda x, y, area: y >= 1 / 2,
    "middle": lambda x, y, area: 1 / 3 <= x < 2 / 3,
    "left third": lambda x, y, area: x < 1 / 3,
    "right third": lambda x, y, area: x >= 2 / 3,
    "top third": lambda x, y, area: y < 1 / 3,
    "bottom third": lambda x, y, area: y >= 2 / 3,
    "top left": lambda x, y, area: x < 1 / 2 and y < 1 / 2,
    "top right": lambda x, y, area: x >= 1 / 2 and y < 1 / 2,
    "bottom left": lambda x, y, area: x < 1 / 2 and y >= 1 / 2,
    "bottom right": lambda x, y, area: x >= 1 / 2 and y >= 1 / 2,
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
"""The places in an order that can be asked about: nobody is made to count past third."""
NEAR = 0.03
"""The widest gap between the boxes of neighbours, as a share of the picture's longer side."""


def bits(indices: Iterable[int]) -> int:
    found = 0
    for index in indices:  # Twice as fast as `sum` over a generator.
        found |= 1 << index
    return found


class Layout:
    """A scene, measured once for the many questions that are asked of it."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.everything = (1 << len(scene.objects)) - 1
        width, height = scene.width, scene.height
        self.measures = [
            ((x + w / 2) / width, (y + h / 2) / height, w * h / (width * height))
            for x, y, w, h in (thing.box for thing in scene.objects)
        ]
        self.labels = [spoken(thing.label) for thing in scene.objects]
        self.members: dict[str, list[int]] = {}
        """The objects of each label and of each super-category."""
        for index, thing in enumerate(scene.objects):
            for kind in (self.labels[index], group_of(thing)):
                if kind:
                    self.members.setdefault(kind, []).append(index)
        self._orders: dict[tuple[str, str], list[int]] = {}
        self._known: dict[Meaning, int] = {}

    def where(self, meaning: "Meaning") -> int:
        """The objects that the meaning holds for."""
        found = self._known.get(meaning)
        if found is None:
            found = self._known[meaning] = meaning.select(self)
        return found

    def holds(self, meaning: "Meaning", index: int) -> bool:
        return bool(self.where(meaning) >> index & 1)

    def ordered(self, kind: str, order: str) -> list[int]:
        """The objects of a kind, from the first in that order to the last."""
        if (kind, order) not in self._orders:
            axis, sign = ORDERS[order]
            self._orders[kind, order] = sorted(
                self.members.get(kind, ()), key=lambda index: sign * self.measures[index][axis]
            )
        return self._orders[kind, order]


class Meaning(Struct, frozen=True, cache_hash=True):
    def select(self, layout: Layout) -> int:
        """The definition. Callers use `Layout.where`, which remembers the result."""
        raise NotImplementedError


class Kind(Meaning, frozen=True):
    """It has this label or super-category."""

    name: str

    def select(self, layout: Layout) -> int:
        return bits(layout.members.get(self.name, ()))


class Has(Meaning, frozen=True):
    """It has this attribute."""

    attribute: str

    def select(self, layout: Layout) -> int:
        things = enumerate(layout.scene.objects)
        return bits(i for i, thing in things if self.attribute in map(spoken, thing.attributes))


class Zone(Meaning, frozen=True):
    """It lies in this part of the picture, or has this size: a key of `ZONES`."""

    name: str

    def select(self, layout: Layout) -> int:
        inside = ZONES[self.name]
        return bits(i for i, measures in enumerate(layout.measures) if inside(*measures))


class Rank(Meaning, frozen=True):
    """Among the objects of its kind, it takes one of these places in this order."""

    kind: str
    order: str
    places: tuple[int, ...] = (1,)

    def select(self, layout: Layout) -> int:
        row = layout.ordered(self.kind, self.order)
        return bits([row[place - 1] for place in self.places if place <= len(row)])


class Beyond(Meaning, frozen=True):
    """Its centre lies further to this side than that of every object of the anchor kind."""

    side: str
    anchor: str

    def select(self, layout: Layout) -> int:
        anchors = layout.ordered(self.anchor, self.side)
        if not anchors:
            return 0
        axis, sign = ORDERS[self.side]
        border = sign * layout.measures[anchors[0]][axis]
        return bits(i for i, own in enumerate(layout.measures) if sign * own[axis] < border)


class Near(Meaning, frozen=True):
    """Its box touches, or nearly touches, that of another object of the anchor kind."""

    anchor: str

    def select(self, layout: Layout) -> int:
        boxes = [thing.box for thing in layout.scene.objects]
        gap = NEAR * max(layout.scene.width, layout.scene.height)
        found = 0
        for anchor in layout.members.get(self.anchor, ()):
            left, top, width, height = boxes[anchor]
            found |= bits(
                i
                for i, (x, y, w, h) in enumerate(boxes)
                if -w - gap <= x - left <= width + gap
                and -h - gap <= y - top <= height + gap
                and i != anchor
            )
        return found


class Both(Meaning, frozen=True):
    """It is of this kind, and the detail holds too: "a cup on the left"."""

    kind: str
    detail: Has | Zone | Beyond | Near

    def select(self, layout: Layout) -> int:
        return layout.where(Kind(self.kind)) & layout.where(self.detail)


class Either(Meaning, frozen=True):
    """One of these holds. They are a set, because their order means nothing."""

    options: frozenset[Meaning]

    def select(self, layout: Layout) -> int:
        found = 0
        for option in self.options:
            found |= layout.where(option)
        return found


class Not(Meaning, frozen=True):
    denied: Meaning

    def select(self, layout: Layout) -> int:
        return layout.everything & ~layout.where(self.denied)


def either(*options: Meaning) -> Meaning:
    """The meaning of "a or b", in one form however it was put."""
    distinct = frozenset(options)
    return Either(distinct) if len(distinct) > 1 else options[0]


_OPPOSITES: dict[Meaning, Meaning] = {Zone("right"): Zone("left"), Zone("bottom"): Zone("top")}


def topic(meaning: Meaning) -> Meaning:
    """The meaning without its negation. To ask about a topic twice is to repeat a question."""
    if isinstance(meaning, Not):
        return topic(meaning.denied)
    return _OPPOSITES.get(meaning, meaning)
