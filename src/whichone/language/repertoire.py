"""The clauses worth asking about a scene."""

from functools import lru_cache

from whichone.language.meaning import (
    ORDERS,
    PLACES,
    SIDES,
    ZONES,
    Beyond,
    Both,
    Has,
    Kind,
    Layout,
    Meaning,
    Near,
    Rank,
    Zone,
)

_ZONES = tuple(Zone(name) for name in ZONES)


@lru_cache(maxsize=8192)
def _among(kind: str, count: int) -> tuple[Meaning, ...]:
    """Ways to tell apart `count` like objects. Four stands for any greater number."""
    ranks = [Rank(kind, order, at) for order in ORDERS for at in PLACES if max(at) < count]
    return (*ranks, *(Both(kind, zone) for zone in _ZONES))


def neighbour_clauses(layout: Layout) -> list[Meaning]:
    """Position beside an object that "the dog" names without doubt."""
    anchors = [label for label in layout.labels if len(layout.members.get(label, ())) == 1]
    beyond = [Beyond(side, anchor) for anchor in anchors for side in SIDES]
    return [*beyond, *map(Near, anchors)]


def own_clauses(layout: Layout) -> list[Meaning]:
    """Kind, zone, attribute and order: what can be judged without an anchor."""
    attributes = [Has(words) for words in sorted(layout.bearers)]
    clauses: list[Meaning] = [*map(Kind, layout.members), *_ZONES, *attributes]
    for label in dict.fromkeys(layout.labels):
        if (count := len(layout.members.get(label, ()))) > 1:
            clauses += [*_among(label, min(count, 4)), *(Both(label, has) for has in attributes)]
    return clauses
