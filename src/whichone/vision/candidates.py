"""Which findings become the objects of a game, and how likely a person is to mean each."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from msgspec.structs import replace

from whichone.game import MAX_OBJECTS, Box, Object, Scene
from whichone.vision.findings import Finding
from whichone.vision.kinds import kind_of

LEAST_CHANCE = 0.05
"""Of a candidate."""
CONVINCING = 0.2
"""The least chance of a named thing's best box. Below it, the thing counts as absent."""

_MOST = 60  # Of the unasked, which leaves room for those that are named later.
_SALIENCE = {"coco": 1.0, "thing": 0.7, "worn": 0.2, "background": 0.2, "part": 0.1}
_SPECK = 0.002  # The share of the picture at which an object is meant half as often.
_LEAST_SIZE_FACTOR = 0.15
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
        elif thing.confidence > 0.5 * twin.confidence:
            things[int(twin.id)] = _also_called(twin, thing.label, *thing.aliases)
    likeliest = sorted(things, key=lambda thing: -thing.confidence * thing.salience**0.5)[:_MOST]
    return _numbered(scene, likeliest)


def scene_of_kinds(everyday: Scene, named: Mapping[str, Sequence[Finding]]) -> Scene:
    """Only the things of the caller's kinds, each under the name that fits it best."""
    offers = []
    for name, findings in named.items():
        # COCO's kinds have been looked for twice already, and more carefully.
        found = [t for t in everyday.objects if t.label == name and kind_of(name).role == "coco"]
        if not any(thing.confidence > 0.3 for thing in found):
            found = [_object(0, finding, everyday, 1.0) for finding in convincing(findings)]
        offers += [replace(thing, label=name, aliases=()) for thing in found]
    things: list[Object] = []
    for thing in sorted(offers, key=lambda thing: -thing.confidence):
        if _twin(thing, things) is None and len(things) < MAX_OBJECTS:
            things.append(thing)
    return _numbered(everyday, things)


def convincing(findings: Sequence[Finding]) -> list[Finding]:
    """Those findings of one name that stand beside the best, by falling chance."""
    best = max((finding.chance for finding in findings), default=0.0)
    kept = [finding for finding in findings if best >= CONVINCING and finding.chance >= 0.3 * best]
    return sorted(kept, key=lambda finding: -finding.chance)


def with_named(scene: Scene, findings: Sequence[Finding]) -> Scene:
    """The scene with the convincing findings of one name. No object is dropped or moved."""
    things = {thing.id: thing for thing in scene.objects}
    free_ids = (number for number in count(len(things)) if number not in things)
    for finding in findings:
        new = _object(next(free_ids), finding, scene, 1.0)
        twin = _twin(new, list(things.values()))
        if twin is None:
            if len(things) < MAX_OBJECTS:
                things[new.id] = new
        # A sure object would win under any name it is given, so the name must fit it well.
        elif twin.label == new.label or finding.chance >= 0.7 * findings[0].chance:
            things[twin.id] = replace(
                _also_called(twin, finding.name),
                confidence=max(twin.confidence, new.confidence),
                salience=max(twin.salience, new.salience),
            )
    return replace(scene, objects=tuple(things.values()))


def _numbered(scene: Scene, things: Iterable[Object]) -> Scene:
    ranked = sorted(things, key=lambda thing: -thing.confidence)
    return replace(scene, objects=tuple(replace(thing, id=n) for n, thing in enumerate(ranked)))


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


def _twin(thing: Object, others: Sequence[Object]) -> Object | None:
    """The other object that is this one again."""

    def overlap(other: Object) -> float:
        iou = thing.box.iou(other.box)
        if thing.label == other.label:
            return iou + 1 if iou >= _ONE_OBJECT else 0.0
        # A coat may fill its wearer's box.
        labels = {thing.label, other.label}
        dressed = "person" in labels and any(kind_of(n).role == "worn" for n in labels)
        return iou if iou >= _ONE_BOX and not dressed else 0.0

    twin = max(others, key=overlap, default=None)
    return twin if twin and overlap(twin) else None


def _inside(box: Box, other: Box) -> bool:
    return box.intersection(other) >= 0.6 * box.area
