"""Which findings become the objects of a game, and how likely a person is to mean each."""

from collections.abc import Iterable, Sequence
from itertools import count

from msgspec.structs import replace

from whichone.game import MAX_OBJECTS, Box, Object, Scene
from whichone.vision.findings import Finding
from whichone.vision.kinds import KINDS, kind_of

CONVINCING = 0.2
"""The least chance of a named thing's best box. Below it, the thing counts as absent."""

_MOST = 60  # Of the unasked, which leaves room for those that are named later.
# DETR's unlikely findings are mostly hidden or crowded objects, and OWL's mostly nothing.
_LEAST_CHANCE_COCO, _LEAST_CHANCE = 0.025, 0.15
_SALIENCE = {"coco": 1.0, "thing": 1.0, "worn": 0.3, "background": 0.3, "part": 0.1}
_SPECK_COCO, _SPECK = 0.0025, 0.005  # The share of the picture at which salience is halved.
_LEAST_SIZE_FACTOR = 0.15
_ONE_BOX = 0.8  # Findings that overlap this much (IoU) are one object, whatever their kinds.
_ONE_OBJECT = 0.6  # The same for findings of one kind.
_NEARLY_AS_LIKELY = 0.7


def scene_of(findings: Iterable[Finding], width: int, height: int) -> Scene:
    """The likely findings by falling chance, without those that repeat a surer one."""
    scene = Scene(width, height, ())
    ranked = sorted(filter(_is_offered, findings), key=lambda finding: -finding.chance)
    people = [f.box for f in ranked if f.kind.label == "person" and f.chance > 0.3]
    things: list[Object] = []
    for finding in ranked:
        role = finding.kind.role
        if role == "worn" and not any(_inside(finding.box, person) for person in people):
            role = "thing"
        # Among the many things outside COCO, people pick those that are plain to see.
        clarity = 1.0 if role == "coco" else finding.chance
        thing = _object(0, finding, scene, _SALIENCE[role] * clarity)
        twin = _twin(thing, things, _ONE_BOX)
        # Both detectors know COCO's kinds, so their word on one is never overruled: it replaces
        # another name that is little likelier, and stays as a rival to one that is much likelier.
        if twin and _is_coco(thing) and not _is_coco(twin):
            if thing.confidence >= _NEARLY_AS_LIKELY * twin.confidence:
                things.remove(twin)
            twin = _twin(thing, list(filter(_is_coco, things)), _ONE_BOX)
        if twin is None:
            things.append(thing)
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
        elif twin and twin.label == "person" and not rename:
            continue  # Whether somebody is a lady or a doctor is no detector's to say.
        # A sure object would win under any name it is given, so the name must fit it well.
        elif twin and (twin.label == new.label or finding.chance >= _NEARLY_AS_LIKELY * best):
            named = replace(twin, confidence=max(twin.confidence, new.confidence))
        else:
            continue
        # A thing that has been named is in somebody's mind, however small or commonplace it is.
        weight = finding.chance / max(best, 0.5)
        named = replace(named, salience=max(named.salience, weight / named.confidence))
        if rename:
            named = _also_called(replace(named, label=finding.name), named.label)
        elif named.label != "person":
            named = _also_called(named, finding.name)
        things[named.id] = named
    return replace(scene, objects=tuple(things.values()))


def _is_offered(finding: Finding) -> bool:
    kind = finding.kind
    the_photo_itself = kind.label in ("picture", "poster") and finding.box.area > 0.6
    least = _LEAST_CHANCE_COCO if kind.role == "coco" else _LEAST_CHANCE
    return finding.chance >= least and kind.role != "unoffered" and not the_photo_itself


def _is_coco(thing: Object) -> bool:
    return kind_of(thing.label).role == "coco"


def _object(number: int, finding: Finding, scene: Scene, salience: float) -> Object:
    (x, y, width, height), kind = finding.box, finding.kind
    speck = _SPECK_COCO if kind.role == "coco" else _SPECK
    return Object(
        number,
        kind.label,
        Box(x * scene.width, y * scene.height, width * scene.width, height * scene.height),
        confidence=finding.chance,
        supercategory=kind.group,
        salience=salience * max(1 / (1 + (speck / finding.box.area) ** 2), _LEAST_SIZE_FACTOR),
    )


def _also_called(thing: Object, name: str) -> Object:
    aliases = dict.fromkeys(alias for alias in (*thing.aliases, name) if alias != thing.label)
    return replace(thing, aliases=tuple(aliases))


def _twin(thing: Object, others: Sequence[Object], least_iou: float) -> Object | None:
    """The other object that is this one again. One of its own kind comes first."""

    def likeness(other: Object) -> float:
        iou = thing.box.iou(other.box)
        if thing.label == other.label:
            return 1 + iou if iou >= _ONE_OBJECT else 0.0
        return iou if iou >= least_iou and not _dresses({thing.label, other.label}) else 0.0

    twin = max(others, key=likeness, default=None)
    return twin if twin and likeness(twin) else None


def _dresses(labels: set[str]) -> bool:
    """A coat may fill its wearer's box, and is still another thing."""
    return "person" in labels and any(kind_of(label).role == "worn" for label in labels)


def _inside(box: Box, other: Box) -> bool:
    return box.intersection(other) >= 0.6 * box.area
