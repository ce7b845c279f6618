"""What is fair to ask of a person, who sees the picture and no boxes.

Nobody knows where "big" begins, people line things up from left to right more surely than by height
or size, and who cannot judge a thing cannot judge it in other words.
"""

from itertools import pairwise

import numpy as np

from whichone.language.meaning import (
    ORDERS,
    SIDES,
    ZONES,
    Beyond,
    Either,
    Flags,
    Has,
    Kind,
    Layout,
    Meaning,
    Near,
    Rank,
    Seen,
    Shelved,
    Zone,
    topic,
)

SEEN = 0.3
"""A person would not count a detection that is less likely than this."""
_CLEAR_HEIGHT = 0.06  # The least difference in height that shows, as a share of the picture.
_CLEAR_RATIO = 1.5  # The least ratio of areas that does.
_CORE = 0.2  # A border this close to an object's centre, as a share of its size, cuts through it.
_EYE = 0.02  # And this much closer again, as a share of the picture.
_VAGUE = 0.06  # The same for "far left" and its like.
_SIZE_DOUBT = 2.5  # Within this factor of the line between sizes, either answer is reasonable.
_EITHER_WAY = np.array([[-1.0], [1.0]])


def hesitation(clause: Meaning, layout: Layout) -> Flags | bool:
    """The objects about which a person would hesitate, or one flag for all."""
    match clause:
        case Zone(name):
            (x, y, area), sizes = layout.axes, _CORE * layout.boxes[:, 2:] * _EITHER_WAY[..., None]
            across, down = sizes[..., 0] / layout.scene.width, sizes[..., 1] / layout.scene.height
            margin = _EYE if name in SIDES else _VAGUE
            across, down = (each + margin * _EITHER_WAY for each in (across, down))
            inside = ZONES[name](x + across, y + down, area * _SIZE_DOUBT**_EITHER_WAY)
            return inside[0] != inside[1]
        case Near(anchor):
            return layout.where(Kind(anchor))  # Is the table next to the table?
        case Beyond(side, anchor):
            # What lies within the anchor's span is on neither side of it, by eye.
            axis, boxes = ORDERS[side][0], layout.boxes
            start, span = boxes[seen(anchor, layout)[0], [axis, axis + 2]]
            offset = boxes[:, axis] + boxes[:, axis + 2] / 2 - start
            return (offset >= 0) & (offset <= span)
        case Rank():
            return not _is_plain(clause, layout)
    return False


def seen(kind: str, layout: Layout) -> list[int]:
    """The objects of a kind that a person would count."""
    things = layout.scene.objects
    return [index for index in layout.members.get(kind, ()) if things[index].confidence >= SEEN]


def _is_plain(rank: Rank, layout: Layout) -> bool:
    """Whether the places that it asks about can be seen at a glance."""
    (axis, sign), last = ORDERS[rank.order], max(rank.places)
    row = sorted(layout.axes[axis][seen(rank.kind, layout)].tolist(), reverse=sign < 0)
    if len(row) <= last:
        return False
    steps = map(sorted, pairwise(row[: last + 1]))
    if axis == 2:
        return last == 1 and all(high >= _CLEAR_RATIO * low for low, high in steps)
    return axis == 0 or all(high - low >= _CLEAR_HEIGHT for low, high in steps)


def judgements(meaning: Meaning, keys: dict[str, str]) -> set[object]:
    """What must be judged to answer. `keys` gives the key of each attribute that has one."""
    match meaning:
        case Either(options):
            return set().union(*(judgements(option, keys) for option in options))
        case Has(attribute) if attribute in keys:
            return {keys[attribute]}
        case Seen(aspect):
            return {aspect}
        case Rank(kind, order):
            return {(Rank, kind, ORDERS[order][0])}
        case Beyond(side, anchor):
            return {(Beyond, anchor, ORDERS[side][0])}
        case Shelved(side):
            return {(Shelved, ORDERS[side][0])}
    return {topic(meaning)}
