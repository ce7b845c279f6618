"""The rules that a scene must keep, whether it comes from a file or from a caller."""

from collections import Counter
from math import isfinite
from typing import Any

from msgspec.structs import replace

from whichone.errors import InputError
from whichone.game import MAX_OBJECTS, Box, Object, Scene


def check_scene(scene: Scene) -> Scene:
    """Return the scene, or raise ValueError if no game could be played on it."""
    if not scene.objects:
        return scene
    if not (scene.width > 0 and scene.height > 0 and isfinite(scene.width + scene.height)):
        raise ValueError(f"the image's size is {scene.width:g} x {scene.height:g}")
    for thing in scene.objects:
        box = thing.box
        if not (box.width >= 0 and box.height >= 0 and isfinite(sum(box))):
            raise ValueError(
                f"object {thing.id!r} has the box {list(box)}. A box is x, y, width, height: "
                "finite numbers, the last two not negative"
            )
    if len({str(thing.id) for thing in scene.objects}) < len(scene.objects):
        twice, _ = Counter(str(thing.id) for thing in scene.objects).most_common(1)[0]
        raise ValueError(f"two objects have the id {twice}. Give each its own")
    return scene


def check_size(scene: Scene) -> None:
    """What a player needs to measure a scene. A log may lack the picture's size."""
    if not (0 < scene.width < float("inf") and 0 < scene.height < float("inf")):
        raise InputError(f"A scene needs its picture's size, not {scene.width} x {scene.height}.")
    if len(scene.objects) > MAX_OBJECTS:
        raise InputError(f"The scene has {len(scene.objects)} objects; the most is {MAX_OBJECTS}.")


def check_pixels(scene: Scene) -> Scene:
    """Detectors often give boxes from 0 to 1, which would all seem to lie in one corner."""
    ends = [max(x + width, y + height) for x, y, width, height in (t.box for t in scene.objects)]
    if ends and max(ends) <= 2 < min(scene.width, scene.height):
        raise ValueError("its boxes look like fractions of the picture. Give them in pixels")
    return scene


def own_scene(scene: Scene) -> Scene:
    """A caller's scene, checked, and in plain Python values."""
    check_size(scene)
    try:
        plain = replace(scene, objects=tuple(map(_own_object, scene.objects)))
        return check_pixels(check_scene(plain))
    except ValueError as error:
        raise InputError(f"The scene cannot be played: {error}.") from None


def _own_object(thing: Object) -> Object:
    """Callers give lists, arrays and tensors, and one attribute as a bare word."""
    if not isinstance(thing, Object):
        raise ValueError(f"it holds a {type(thing).__name__}, where a whichone.Object belongs")
    if not isinstance(thing.label, str):
        raise ValueError(f"object {thing.id!r} has the label {thing.label!r}, which is not a name")
    if len(thing.box) != 4 or min(thing.box[2:]) <= 0:
        raise ValueError(
            f"object {thing.id!r} has the box {tuple(thing.box)}. "
            "A box is x, y, width, height in pixels, with a width and height above 0"
        )
    if not 0 <= thing.confidence <= 1:
        raise ValueError(f"object {thing.id!r} has confidence {thing.confidence}, not 0 to 1")
    plain = {type(number) for number in (*thing.box, thing.confidence)} <= {int, float}
    if plain and isinstance(thing.box, Box) and isinstance(thing.attributes, tuple):
        return thing  # So the guess is the caller's very object.
    words: Any = thing.attributes
    attributes = (words,) if isinstance(words, str) else tuple(words)
    box, confidence = Box(*map(float, thing.box)), float(thing.confidence)
    return replace(thing, box=box, attributes=attributes, confidence=confidence)
