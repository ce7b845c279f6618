"""What the picture may really hold, given boxes that are only roughly right.

A world is one guess at the truth: borders a little off, doubtful detections gone or mislabelled,
missed objects added. A question that gets the same answer in every world is safe to ask. The rates
were fitted to DETR on COCO photographs; docs/planner.md has the method.
"""

from math import exp
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from whichone.game import Box, Object, Scene, View
from whichone.language.colour_names import COLOURS
from whichone.language.labels import group_of, spoken

_WORLDS = 128
_MAX_SUSPECTS = 3200  # Crowded scenes get fewer worlds, so that an answer stays quick.

_EYE = 0.01  # How far off a person judges a centre, as a share of the picture.
_SHIFT = 0.03  # How far off a sure box's centre is, as a share of its own size.
_STRETCH = 0.08  # The spread of the logarithm of its width and height.
_DOUBT_SLACK = 2.5  # At confidence 0, both are this many times larger again.
_MISLABELLED = 0.25  # At confidence 0. It falls to nothing at confidence 1, as does the next.
_BADLY_BOXED = 0.25
_MISSED_ALIKE = 0.08  # Missed objects of a kind, for each one of that kind that was found.
_STRANGER = 0.25  # The weight of an object of a kind that was not found at all.
_STRANGER_TO_CALLER = 0.03  # The same where the caller gave the boxes.
_COLOUR_HOLDS = 0.9
_COLOUR_UNSAID = 0.15  # How often a person grants a colour to something of no sure colour.
_SPECK = 0.0025  # An object with this share of the picture is half as likely to be meant.


class World(NamedTuple):
    scene: Scene
    owners: list[int]
    """For each object, its index in the view; or the view's length, if it is not in view."""
    weights: list[float]
    """For each object, how likely it is to be meant, relative to the others."""


def chance_well_boxed(thing: Object) -> float:
    """The chance that, if it is there, its box is close enough to point it out."""
    return 1 - _BADLY_BOXED * (1 - thing.confidence)


def imagine(view: View) -> list[World]:
    """The worlds of a view: the same ones every time, and only itself if it is exact."""
    count = len(view.scene.objects)
    if view.exact:
        return [World(view.scene, list(range(count)), [1.0] * count)]
    random = Random(0)
    expected = 1 + sum(thing.confidence for thing in view.scene.objects)
    worlds = min(_WORLDS, int(_MAX_SUSPECTS / expected))
    presence = [_spread(thing.confidence, worlds, random) for thing in view.scene.objects]
    return [_world(view.scene, [row[at] for row in presence], random) for at in range(worlds)]


def _spread(chance: float, worlds: int, random: Random) -> list[float]:
    """An object's weight in each world: 0 in most if it is doubtful, and `chance` on average."""
    present = max(round(chance * worlds), min(3, worlds))
    weights = [chance * worlds / present] * present + [0.0] * (worlds - present)
    random.shuffle(weights)
    return weights


def _world(scene: Scene, presence: list[float], random: Random) -> World:
    unseen = len(scene.objects)
    detected = any(thing.confidence < 1 for thing in scene.objects)
    colours = sorted({spoken(w) for t in scene.objects for w in t.attributes}.intersection(COLOURS))
    members: list[tuple[Object, int, float]] = []
    for index, (thing, weight) in enumerate(zip(scene.objects, presence, strict=True)):
        if not weight:
            continue
        members.append((_perturbed(thing, scene, random), index, weight))
        if thing.confidence < 1 and random.random() < _MISSED_ALIKE:
            members.append((_missed_like(thing, scene, random), unseen, 1.0))
    members.append(
        (_stranger(scene, random), unseen, _STRANGER if detected else _STRANGER_TO_CALLER)
    )
    things = tuple(_recoloured(thing, colours, random) for thing, _, _ in members)
    speck = _SPECK * scene.width * scene.height if detected else 0
    weights = [weight / (1 + (speck / thing.box.area) ** 3) for thing, _, weight in members]
    return World(replace(scene, objects=things), [owner for _, owner, _ in members], weights)


def _box(x: float, y: float, width: float, height: float) -> Box:
    width, height = max(width, 1e-6), max(height, 1e-6)
    return Box(x - width / 2, y - height / 2, width, height)


def _perturbed(thing: Object, scene: Scene, random: Random) -> Object:
    (x, y), (_, _, width, height) = thing.box.centre, thing.box
    doubt = 1 - thing.confidence
    slack = 1 + _DOUBT_SLACK * doubt
    box = _box(
        random.gauss(x, _EYE * scene.width + slack * _SHIFT * width),
        random.gauss(y, _EYE * scene.height + slack * _SHIFT * height),
        width * exp(random.gauss(0, slack * _STRETCH)),
        height * exp(random.gauss(0, slack * _STRETCH)),
    )
    if random.random() < _MISLABELLED * doubt**2:
        return replace(thing, box=box, label=_other_label(thing, scene, random), supercategory=None)
    return replace(thing, box=box)


def _other_label(thing: Object, scene: Scene, random: Random) -> str:
    """What the detector also saw there, or a like kind, or something unknown."""
    group = group_of(thing)
    rivals = [
        other.label
        for other in scene.objects
        if other.label != thing.label
        and (other.box.iou(thing.box) > 0.4 or (group and group_of(other) == group))
    ]
    return random.choice([*dict.fromkeys(rivals), ""])


def _missed_like(thing: Object, scene: Scene, random: Random) -> Object:
    """Another of its kind, as a rule smaller and at about the same height in the picture."""
    (x, y), (_, _, width, height) = thing.box.centre, thing.box
    scale = exp(random.gauss(-0.3, 0.4))
    x = min(max(random.gauss(x, 0.2 * scene.width), 0), scene.width)
    y = min(max(random.gauss(y, 0.08 * scene.height), 0), scene.height)
    return replace(thing, box=_box(x, y, width * scale, height * scale), attributes=())


def _stranger(scene: Scene, random: Random) -> Object:
    x, y, side = random.random(), random.random(), exp(random.gauss(-2, 0.6))
    return Object(
        0, "", _box(x * scene.width, y * scene.height, side * scene.width, side * scene.height)
    )


def _recoloured(thing: Object, colours: list[str], random: Random) -> Object:
    """A colour that is not listed is unknown, where any other attribute would be false."""
    if not colours:
        return thing
    own = [spoken(word) for word in thing.attributes]
    unsaid = _COLOUR_UNSAID / (3 if any(word in colours for word in own) else 1)
    seen = [c for c in colours if random.random() < (_COLOUR_HOLDS if c in own else unsaid)]
    return replace(thing, attributes=(*(word for word in own if word not in colours), *seen))
