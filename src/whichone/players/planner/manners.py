"""What is fair to ask of a person, who sees the picture and no boxes.

The rules come from games played by eye. Nobody knows where "big" begins, people line things up
from left to right more surely than by height or size, and a near repeat annoys as a repeat does.
"""

from collections.abc import Iterable, Mapping
from itertools import pairwise, product

from whichone.game import Answer
from whichone.language.meaning import (
    ORDERS,
    ZONES,
    Beyond,
    Both,
    Kind,
    Layout,
    Meaning,
    Near,
    Rank,
    Zone,
    bits,
    topic,
)

_SEEN = 0.3  # A person would not count a detection that is less likely than this.
_DOUBLE, _DOUBLE_OVERLAP = 0.5, 0.7  # Less likely than this, and inside another by this share.
_CLEAR_HEIGHT = 0.06  # The least difference in height that shows, as a share of the picture.
_CLEAR_RATIO = 1.5  # The least ratio of areas that does.
_CORE = 0.2  # A border this close to an object's centre, as a share of its size, cuts through it.
_SIZE_DOUBT = 2.5  # Within this factor of the line between sizes, either answer is reasonable.


def hesitations(clauses: Iterable[Meaning], layout: Layout) -> list[int]:
    """For each clause, the objects about which a person would hesitate, as bits."""
    torn = _on_borders(layout)

    def over(clause: Meaning) -> int:
        match clause:
            case Zone(name):
                return torn[name]
            case Both(kind) if len(_seen(layout.members[kind], layout)) < 2:
                return layout.everything  # Why "a spoon on the left", if there is only one?
            case Both(kind, detail):
                return layout.where(Kind(kind)) & over(detail)
            case Near(anchor):
                return layout.where(Kind(anchor))  # Is the table next to a table?
            case Beyond(side, anchor):
                return _in_line_with(layout.members[anchor][0], ORDERS[side][0], layout)
            case Rank() if not _is_plain(clause, layout):
                return layout.everything
        return 0

    return list(map(over, clauses))


def _seen(indices: list[int], layout: Layout) -> list[int]:
    return [index for index in indices if layout.scene.objects[index].confidence >= _SEEN]


def _on_borders(layout: Layout) -> dict[str, int]:
    """For each zone, the objects that could be placed either in it or out of it."""
    scene, torn = layout.scene, dict.fromkeys(ZONES, 0)
    for index, (x, y, area) in enumerate(layout.measures):
        box = scene.objects[index].box
        across, down = _CORE * box.width / scene.width, _CORE * box.height / scene.height
        areas = area / _SIZE_DOUBT, area * _SIZE_DOUBT
        readings = list(product((x - across, x + across), (y - down, y + down), areas))
        for name, inside in ZONES.items():
            torn[name] |= (len({inside(*reading) for reading in readings}) > 1) << index
    return torn


def _in_line_with(anchor: int, axis: int, layout: Layout) -> int:
    """The objects whose centres lie within the anchor's span: on neither side of it, by eye."""
    boxes = [thing.box for thing in layout.scene.objects]
    start, span = boxes[anchor][axis], boxes[anchor][axis + 2]
    return bits(i for i, box in enumerate(boxes) if 0 <= box.centre[axis] - start <= span)


def _is_plain(rank: Rank, layout: Layout) -> bool:
    """Whether the places that it asks about can be seen at a glance."""
    axis, last = ORDERS[rank.order][0], max(rank.places)
    row = _seen(layout.ordered(rank.kind, rank.order), layout)
    if len(row) <= last or rank.places in ((1, 3), (2, 3)):
        return False
    steps = map(sorted, pairwise(layout.measures[index][axis] for index in row[: last + 1]))
    if axis == 2:
        return last == 1 and all(high >= _CLEAR_RATIO * low for low, high in steps)
    return axis == 0 or all(high - low >= _CLEAR_HEIGHT for low, high in steps)


def doubles_of(index: int, layout: Layout) -> list[int]:
    """An object, and the doubtful detections that a person would take for that same object."""
    things = layout.scene.objects
    box = things[index].box
    return [
        at
        for at, other in enumerate(things)
        if at == index
        or (
            other.confidence < _DOUBLE
            and layout.labels[at] == layout.labels[index]
            and other.box.intersection(box) >= _DOUBLE_OVERLAP * min(other.box.area, box.area)
        )
    ]


def judgements(clause: Meaning) -> set[Meaning]:
    """What must be judged to answer. Who cannot judge one is not asked it in other words."""
    match clause:
        case Both(_, detail):
            return judgements(detail)
        case Zone(name) if "third" not in name:
            return {topic(Zone(part)) for part in name.split()}  # A quarter is two halves.
        case Rank(kind, order):
            return {Rank(kind, other) for other in ORDERS if ORDERS[other][0] == ORDERS[order][0]}
    return {topic(clause)}


def needs(clause: Meaning) -> set[Meaning]:
    """Its judgements and its kind: who cannot tell a cup cannot tell the leftmost cup either."""
    return judgements(clause) | ({Kind(clause.kind)} if isinstance(clause, Both | Rank) else set())


def is_tactless(clause: Meaning, answers: Mapping[Meaning, Answer], layout: Layout) -> bool:
    """Whether it sounds as if the answers so far, to these meanings, had not been heard."""
    granted = [meaning for meaning, answer in answers.items() if answer is Answer.YES]
    granted += [Kind(meaning.kind) for meaning in granted if isinstance(meaning, Both | Rank)]
    match clause:
        case Kind():
            # After a yes to one kind, only a narrower kind is news.
            own = layout.where(clause)
            kinds = [layout.where(meaning) for meaning in granted if isinstance(meaning, Kind)]
            return clause in answers or clause in granted or any(own & ~kind for kind in kinds)
        case Zone():
            # A no to "a cup on the left" or to a quarter does not say which part failed.
            halves = [m for m in answers if isinstance(m, Zone) and len(judgements(m)) == 1]
            return judgements(clause) <= set().union(*map(judgements, granted + halves))
        case Both(kind, detail):
            return Kind(kind) in (*answers, *granted) or is_tactless(detail, answers, layout)
        case Near(anchor) | Beyond(_, anchor):
            return Kind(anchor) in granted
        case Rank(kind):
            return answers.get(Kind(kind)) is Answer.NO
    return clause in answers
