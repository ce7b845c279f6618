"""Which findings become the objects of a game, and how likely a person is to mean each."""

from collections.abc import Iterable, Sequence
from itertools import count

from msgspec.structs import replace

from whichone.game import MAX_OBJECTS, Box, Object, Scene
from whichone.vision.findings import Finding
from whichone.vision.kinds import KINDS, kind_of

LEAST_CHANCE = 0.05
"""Of a candidate."""
CONVINCING = 0.2
"""The least chance of a named thing's best box. Below it, the thing counts as absent."""

_MOST = 60  # Of the unasked, which leaves room for those that are named later.
_SALIENCE = {"coco": 1.0, "thing": 0.7, "worn": 0.2, "background": 0.2, "part": 0.1}
_SPECK = 0.002  # The share of the picture at which an object is meant half as often.
_LEAST_SIZE_FACTOR = 0.15
_SECOND_NAME = 0.5
_ONE_BOX = 0.8  # Findings that overlap this much (IoU) are one object, whatever their kinds.
_ONE_OBJECT = 0.6  # The same for findings of one kind.


def scene_of(findings: Iterable[Finding], width: int, height: int) -> Scene:
    """The likely findings, by falling chance. One that repeats a surer one lends it its name."""
    scene = Scene(width, height, ())
    ranked = sorted(findings, key=lambda finding: -finding.chance)
    ranked = [f for f in ranked if f.chance >= LEAST_CHANCE and f.kind.role != "unoffered"]
    people = [f.box for f in ranked if f.kind.label == "person" and f.chance > 0.3]
    things: list[Object] = []
    for finding in ranked:
        role = finding.kind.role
        if role == "worn" and not any(_inside(finding.box, person) for person in people):
            role = "thing"
        thing = _object(len(things), finding, scene, _SALIENCE[role])
        if (twin := _twin(thing, things)) is None:
            things.append(thing)
        # Where DETR sees a bowl and OWL a plate, it may well be called either.
        elif thing.confidence > _SECOND_NAME * twin.confidence:
            plainer = role == "coco" and kind_of(twin.label).role != "coco"
            both = _also_called(twin, thing.label, *thing.aliases)
            if plainer:
                both = _also_called(
                    replace(thing, id=twin.id, confidence=twin.confidence), twin.label
                )
            things[int(twin.id)] = both
    likeliest = sorted(things, key=lambda thing: -thing.confidence * thing.salience**0.5)[:_MOST]
    kept = sorted(likeliest, key=lambda thing: -thing.confidence)
    return replace(scene, objects=tuple(replace(thing, id=n) for n, thing in enumerate(kept)))


def with_named(scene: Scene, findings: Sequence[Finding], rename: bool = False) -> Scene:
    """The scene with the convincing findings of one name. No object is dropped or moved.

    An object that the name fits takes it as an alias or, with `rename`, as its label.
    """
    best = max((finding.chance for finding in findings), default=0.0)
    things = {thing.id: thing for thing in scene.objects}
    free_ids = (number for number in count(len(things)) if number not in things)
    for finding in sorted(findings, key=lambda finding: -finding.chance):
        if best < CONVINCING or finding.chance < 0.3 * best:
            break
        new = _object(next(free_ids), finding, scene, 1.0)
        # An unknown name is often another word for something found: a teaspoon, say.
        twin = _twin(new, list(things.values()), _ONE_BOX if finding.name in KINDS else _ONE_OBJECT)
        if twin is None and len(things) < MAX_OBJECTS:
            named = new
        # A sure object would win under any name it is given, so the name must fit it well.
        elif twin and (twin.label == new.label or finding.chance >= 0.7 * best):
            named = replace(
                _also_called(twin, finding.name),
                confidence=max(twin.confidence, new.confidence),
                salience=max(twin.salience, new.salience),
            )
        else:
            continue
        things[named.id] = _renamed(named, finding.name) if rename else named
    return replace(scene, objects=tuple(things.values()))


def _object(number: int, finding: Finding, scene: Scene, salience: float) -> Object:
    x, y, width, height = finding.box
    box = Box(x * scene.width, y * scene.height, width * scene.width, height * scene.height)
    size_factor = max(1 / (1 + (_SPECK / finding.box.area) ** 2), _LEAST_SIZE_FACTOR)
    kind = finding.kind
    thing = Object(
        number,
        kind.label,
        box,
        confidence=finding.chance,
        supercategory=kind.group,
        salience=salience * size_factor,
    )
    return _also_called(thing, finding.name)


def _also_called(thing: Object, *names: str) -> Object:
    if thing.label == "person":  # A detector's guess at somebody's sex or age is no name.
        return thing
    aliases = dict.fromkeys(name for name in (*thing.aliases, *names) if name != thing.label)
    return replace(thing, aliases=tuple(aliases))


def _renamed(thing: Object, label: str) -> Object:
    return _also_called(replace(thing, label=label), thing.label)


def _twin(thing: Object, others: Sequence[Object], least_iou: float = _ONE_BOX) -> Object | None:
    """The other object that is this one again."""

    def overlap(other: Object) -> float:
        iou = thing.box.iou(other.box)
        if thing.label == other.label:
            return iou + 1 if iou >= _ONE_OBJECT else 0.0
        # A coat may fill its wearer's box.
        labels = {thing.label, other.label}
        dressed = "person" in labels and any(kind_of(n).role == "worn" for n in labels)
        return iou if iou >= least_iou and not dressed else 0.0

    twin = max(others, key=overlap, default=None)
    return twin if twin and overlap(twin) else None


def _inside(box: Box, other: Box) -> bool:
    return box.intersection(other) >= 0.6 * box.area
