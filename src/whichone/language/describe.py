"""Names an object in words, for a person who sees the picture but no boxes."""

from collections import Counter

from msgspec.structs import replace

from whichone.game import Object, Scene
from whichone.language.colour_names import COLOURS
from whichone.language.labels import plural, spoken, with_article
from whichone.language.meaning import Layout, Rank, Zone
from whichone.language.phrasing import wordings_of

_LIKELY = 0.3  # A person does not count what the detector itself hardly believes in.
_CLEAR_GAP = 0.04  # Centres closer than this share of the picture have no obvious order.
_CLEAR_RATIO = 1.5  # Nor do areas closer than this.


def inventory(scene: Scene) -> str:
    """What there is to choose from: the likely objects by number, then the doubtful kinds."""
    labels = [(_name(thing), thing.confidence >= _LIKELY) for thing in scene.objects]
    likely = Counter(label for label, is_likely in labels if is_likely)
    doubtful = dict.fromkeys(label for label, _ in labels if label not in likely)
    found = [with_article(name) if n == 1 else f"{n} {plural(name)}" for name, n in likely.items()]
    sentences = [f"I found {_listed(found, 'and')}." if found else "I found nothing for sure."]
    if doubtful:
        sentences.append(f"There may be {_listed([*map(with_article, doubtful)], 'or')}.")
    return " ".join(sentences)


def _listed(items: list[str], last_link: str) -> str:
    return f" {last_link} ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def _name(thing: Object) -> str:
    return spoken(thing.label) or "object"


def describe(thing: Object, scene: Scene) -> str:
    """Words that tell it from the others of its kind: "the dog on the left"."""
    label = _name(thing)
    alike = [
        replace(other, label=label)
        for other in scene.objects
        if other.id != thing.id
        and _name(other) == label
        and other.confidence >= min(_LIKELY, thing.confidence)
        and other.box.iou(thing.box) < 0.7
    ]
    if not alike:
        return f"the {label}"
    layout = Layout(replace(scene, objects=(replace(thing, label=label), *alike)))
    return _by_order(layout, label) or _by_position(layout, label)


def _by_order(layout: Layout, label: str) -> str | None:
    """Its place among its like, counted from the nearest end, where that place is plain to see."""
    own, others = layout.measures[0], layout.measures[1:]
    gaps = [min(abs(own[axis] - other[axis]) for other in others) for axis in (0, 1)]
    orders = [("left", "right"), ("top", "bottom")][:: 1 if 2 * gaps[0] >= gaps[1] else -1]
    clear = [o for ends in orders for o in ends if gaps[ends[0] == "top"] >= _CLEAR_GAP]
    if not any(1 / _CLEAR_RATIO < own[2] / other[2] < _CLEAR_RATIO for other in others):
        clear += ["biggest", "smallest"]
    for place in (1, 2, 3):
        for order in clear:
            if layout.holds(rank := Rank(label, order, (place,)), 0):
                if order in ("left", "right") and layout.where(Zone(order)) == 1:
                    return f"the {label} on the {order}"
                return wordings_of(rank)[0]
    return None


def _by_position(layout: Layout, label: str) -> str:
    """In a crowd: how it looks, and where to look."""
    words = [spoken(word) for word in layout.scene.objects[0].attributes]
    name = " ".join([*words[:2], label])
    if label == "person" and (colours := [word for word in words if word in COLOURS]):
        name = f"person in {colours[0]}"
    across, down, _ = layout.measures[0]
    return f"the {name} {across:.0%} of the way across and {down:.0%} of the way down"
