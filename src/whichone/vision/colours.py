"""The colours of objects, from the photo's pixels. A person's colour is that of their top.

Points are sampled over a box and named one by one. A point counts for less if it lies far from the
middle, lies in a smaller object's box, or looks like what surrounds the box.
"""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from PIL import Image

from whichone.game import Box, Object, Scene
from whichone.language.colour_names import COLOURS, colours_of
from whichone.language.labels import spoken

Floats = NDArray[np.floating]
Pixels = NDArray[np.uint8]

SURE = 0.7
"""The share of an object that one colour must have, to be called its colour."""
_SMALLEST = 0.003  # A share of the picture. People cannot tell the colour of less.
_WORKING_SIDE = 1024

_PEOPLE = {"person", "man", "woman", "boy", "girl", "child"}
# Thin, clear or laden things: their boxes mostly show something else.
_SEE_THROUGH = {
    *("fork", "knife", "spoon", "scissors", "toothbrush", "wine glass", "bowl", "dining table"),
    *("tv", "bicycle", "skis", "skateboard", "baseball bat", "tennis racket"),
}
# People name a vivid colour before a drab one, and shadows make much look grey or brown.
_EMPHASIS = np.array(
    [{"black": 1, "white": 1, "grey": 0.7, "brown": 0.7}.get(c, 1.5) for c in COLOURS]
)

# The points, as shares of a box: 24 x 24 inside it, and a ring of surroundings 4 deep.
_STEPS = (np.arange(-4, 28) + 0.5) / 24
_ACROSS, _DOWN = (axis.ravel() for axis in np.meshgrid(_STEPS, _STEPS))
_INSIDE = (abs(_ACROSS - 0.5) < 0.5) & (abs(_DOWN - 0.5) < 0.5)


def with_colours(scene: Scene, photo: Image.Image) -> Scene:
    """Add a colour to each object's attributes where it is sure and the caller gave none."""
    things = []
    colours = sure_colours(scene, colour_shares(scene, photo))
    for thing, colour in zip(scene.objects, colours, strict=True):
        given = thing.attributes
        if colour and not colours_of(thing):
            given = {**given, "colour": colour} if isinstance(given, Mapping) else (*given, colour)
        things.append(replace(thing, attributes=given))
    return replace(scene, objects=tuple(things))


def sure_colours(scene: Scene, shares: Floats) -> list[str | None]:
    """Each object's colour, where one takes most of it."""
    return [
        COLOURS[own.argmax()]
        if own.max() >= SURE
        and thing.box.area >= _SMALLEST * scene.width * scene.height
        and spoken(thing.label) not in _SEE_THROUGH
        else None
        for thing, own in zip(scene.objects, shares, strict=True)
    ]


def colour_shares(scene: Scene, photo: Image.Image) -> NDArray[np.float64]:
    """[object, colour]: how much of it each takes. The photo may be a scaled copy of the scene."""
    pixels = np.asarray(photo.reduce(max(1, max(photo.size) // _WORKING_SIDE)))
    # The eye takes the brightest thing in a dim picture for white.
    brightest = float(np.percentile(pixels[::8, ::8].max(axis=2), 98)) / 255
    gain = 1 / max(brightest, 0.77)
    return np.array([_shares(thing, scene, pixels, gain) for thing in scene.objects])


def _shares(thing: Object, scene: Scene, pixels: Pixels, gain: float) -> Floats:
    box, person = thing.box, spoken(thing.label) in _PEOPLE
    x, y = box.x + _ACROSS * box.width, box.y + _DOWN * box.height
    height, width = pixels.shape[:2]
    rows = (y / scene.height * height).clip(0, height - 1).astype(int)
    columns = (x / scene.width * width).clip(0, width - 1).astype(int)
    rgb = pixels[rows, columns]
    hsv = np.asarray(Image.fromarray(rgb[None]).convert("HSV"))[0] / 255
    hue, saturation, value = (hsv * (360, 1, gain)).T

    seen = _within(Box(0, 0, scene.width, scene.height), x, y)
    weights = (_torso(box) if person else _bell(0.5, 0.25, 0.25)) * (_INSIDE & seen)
    for other in scene.objects:
        if other.box.area < box.area:
            weights[_within(other.box, x, y)] *= 0.15
    weights *= _unlike_surroundings(rgb, weights, seen & ~_INSIDE)
    if person:
        skin = ((hue < 32) | (hue > 355)) & (saturation > 0.2) & (saturation < 0.62) & (value > 0.3)
        weights[skin] *= 0.3
    totals = np.bincount(_names(hue, saturation, value), weights, len(COLOURS)) * _EMPHASIS
    return totals / (totals.sum() or 1)


def _within(box: Box, x: Floats, y: Floats) -> NDArray[np.bool_]:
    return (x >= box.x) & (x < box.x + box.width) & (y >= box.y) & (y < box.y + box.height)


def _bell(down: float, wide: float, high: float) -> Floats:
    return np.exp(-(((_ACROSS - 0.5) / wide) ** 2 + ((_DOWN - down) / high) ** 2) / 2)


def _torso(box: Box) -> Floats:
    # A squat box shows less of the legs, so the chest lies lower in it.
    chest = np.interp(box.height / (box.width or 1), (1, 2.2), (0.52, 0.36))
    return _bell(float(chest), 0.2, 0.13)


def _unlike_surroundings(rgb: Pixels, weights: Floats, ring: NDArray[np.bool_]) -> Floats:
    """For each point, the chance that its shade belongs to the object and not the background."""
    shades = (rgb // 43) @ np.array([36, 6, 1])  # 6 levels a channel.
    inner = np.bincount(shades, weights, 216) / (weights.sum() or 1)
    outer = np.bincount(shades[ring], minlength=216) / (ring.sum() or 1)
    return (inner / (inner + outer + 1e-9))[shades]


def _names(hue: Floats, saturation: Floats, value: Floats) -> NDArray[np.int_]:
    """Each point's index in `COLOURS`, by the first rule that fits."""
    # Lamps tint white things warm, and the sky tints them blue.
    tinted = (hue < 50) | ((hue > 190) & (hue < 270))
    dull = (saturation < np.where(tinted, 0.3, 0.2)) | (saturation * value < 0.1)
    pale = saturation < 0.55
    rules = [
        ("black", (value < 0.12) | ((value < 0.22) & (saturation < 0.6))),
        ("white", dull & (value > 0.62)),
        ("grey", dull),
        ("pink", ((hue > 310) | (hue < 8)) & pale & (value > 0.6)),
        ("brown", (hue < 12) & pale),
        ("red", (hue > 338) | (hue < 11)),
        ("brown", (hue < 45) & ((value < 0.65) | (saturation < 0.6))),
        ("orange", hue < 38),
        ("yellow", (hue < 62) & (value > 0.5)),
        ("green", hue < 175),
        ("blue", hue < 255),
        ("purple", (hue < 310) | (value < 0.6)),
    ]
    names = [COLOURS.index(name) for name, _ in rules]
    return np.select([fits for _, fits in rules], names, COLOURS.index("pink"))
