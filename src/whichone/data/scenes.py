"""The rules that a scene must keep, whether it comes from a file or from a caller."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from math import isfinite
from numbers import Real
from typing import Any

from msgspec.structs import replace

from whichone.data.reading import a_few, clean_label
from whichone.errors import InputError
from whichone.game import MAX_OBJECTS, Attributes, Box, Id, Object, Scene

_SLACK = 0.02
"""How far past the picture a detector's box may reach by rounding and regression alone."""
_MAX_OVERRUN = 0.25
"""A box that reaches further out is in another form, or for another picture."""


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
    for thing in scene.objects:
        if thing.relations or thing.salience != 1:
            _check_standing(thing, scene)
    return scene


def _check_standing(thing: Object, scene: Scene) -> None:
    if not 0 < thing.salience < float("inf"):
        raise ValueError(f"object {thing.id!r} has salience {thing.salience}, not a number above 0")
    others = [other.id for other in scene.objects if other is not thing]
    for relation, ids in (thing.relations or {}).items():
        for other in ids if isinstance(ids, tuple) else (ids,):
            if other not in others:
                raise ValueError(
                    f"object {thing.id!r} is {relation!r} {other!r}, which is not the id of "
                    f"another object. Those are {a_few(map(repr, others))}"
                )


def check_size(scene: Scene) -> None:
    """What a player needs to measure a scene. A log may lack the picture's size."""
    if not (0 < scene.width < float("inf") and 0 < scene.height < float("inf")):
        raise InputError(f"A scene needs its picture's size, not {scene.width} x {scene.height}.")
    if len(scene.objects) > MAX_OBJECTS:
        raise InputError(f"The scene has {len(scene.objects)} objects; the most is {MAX_OBJECTS}.")


def check_pixels(scene: Scene) -> Scene:
    """Detectors often give boxes from 0 to 1, which would all seem to lie in one corner."""
    boxes = (thing.box for thing in scene.objects)
    cornered = all(max(x + width, y + height) <= 2 for x, y, width, height in boxes)
    if cornered and min(scene.width, scene.height) > 2 and any(t.box.area for t in scene.objects):
        raise ValueError("its boxes look like fractions of the picture. Give them in pixels")
    return scene


def _overrun(box: Box, scene: Scene) -> float:
    """How far a box reaches past the picture's edge, as a share of the picture's side."""
    across = max(-box.x, box.x + box.width - scene.width) / scene.width
    return max(across, max(-box.y, box.y + box.height - scene.height) / scene.height)


def check_in_view(thing: Object, scene: Scene) -> None:
    """For a box from a file. It may leave the picture, but only in part."""
    x, y, width, height = thing.box
    if 0 <= x < x + width <= scene.width and 0 <= y < y + height <= scene.height:
        return
    seen = -width < x < scene.width and -height < y < scene.height
    if not seen or _overrun(thing.box, scene) > _MAX_OVERRUN:
        raise ValueError(
            f"object {thing.id!r} {'reaches far' if seen else 'lies'} outside the "
            f"{scene.width:g} x {scene.height:g} picture. A box is x, y, width, height"
        )


def check_not_corners(scenes: Sequence[Scene]) -> None:
    """Refuse boxes that overrun their picture, and would all fit as xmin, ymin, xmax, ymax."""
    first = None
    for scene in scenes:
        for thing in scene.objects:
            left, top, right, bottom = thing.box
            as_corners = Box(left, top, right - left, bottom - top)
            if min(as_corners[2:]) <= 0 or _overrun(as_corners, scene) > _SLACK:
                return
            if first is None and _overrun(thing.box, scene) > _SLACK:
                first = (
                    f"object {thing.id!r} overruns the {scene.width:g} x {scene.height:g} picture"
                )
    if first:
        raise ValueError(
            f"{first}, and the boxes look like corners (xmin, ymin, xmax, ymax). "
            "A box is x, y, width, height"
        )


def own_scene(scene: Scene) -> Scene:
    """A caller's scene, checked, and in plain Python values."""
    check_size(scene)
    try:
        plain = check_scene(replace(scene, objects=tuple(map(_own_object, scene.objects))))
        check_not_corners([plain])
        return check_pixels(plain)
    except ValueError as error:
        raise InputError(f"The scene cannot be played: {error}.") from None


def _own_object(thing: Object) -> Object:
    """Callers give lists, arrays and tensors."""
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
    if not isinstance(salience := _plain(thing.salience), Real):
        raise ValueError(f"object {thing.id!r} has salience {salience!r}, not a number above 0")
    thing = with_own_words(thing)
    numbers = {type(number) for number in (*thing.box, thing.confidence, thing.salience)}
    if numbers <= {int, float} and isinstance(thing.box, Box):
        return thing  # So the guess is the caller's very object.
    box = Box(*map(float, thing.box))
    return replace(thing, box=box, confidence=float(thing.confidence), salience=float(salience))


def with_own_words(thing: Object) -> Object:
    """With its attributes, relations and aliases checked and plain: itself, if they were."""
    try:
        fields = {
            "attributes": _attributes(thing.attributes),
            "relations": _relations(thing.relations),
            "aliases": _words(thing.aliases, "aliases"),
        }
    except ValueError as error:
        raise InputError(f"object {thing.id!r}: {error}") from None
    # Compared as text, since NumPy's values equal the plain ones.
    same = all(repr(value) == repr(getattr(thing, name)) for name, value in fields.items())
    return thing if same else replace(thing, **fields)


def _attributes(given: Any) -> Attributes:
    if not isinstance(given, Mapping):
        return _words(given, "attributes")
    attributes = {_name(key, "attribute"): _plain(value) for key, value in given.items()}
    for key, value in attributes.items():
        if not (value is None or isinstance(value, str | bool | int | float)):
            raise ValueError(
                f"the attribute {key!r} holds a {type(value).__name__}. "
                "Give one word, one number, True or False"
            )
        if isinstance(value, float) and not isfinite(value):
            attributes[key] = None  # A data frame's empty cell.
    return attributes


def _relations(given: Any) -> dict[str, Id | tuple[Id, ...]] | None:
    if given is None:
        return None
    if not isinstance(given, Mapping):
        raise ValueError(
            f'`relations` is a {type(given).__name__}. Give a dict such as {{"on": "tray-1"}}'
        )
    relations: dict[str, Id | tuple[Id, ...]] = {}
    for relation, other in given.items():
        if (other := _plain(other)) is None:
            continue
        several = isinstance(other, list | tuple | set | frozenset)
        ids = tuple(map(_plain, other)) if several else (other,)
        if not all(type(one) in (int, str) for one in ids):
            raise ValueError(
                f"the relation {relation!r} must hold an object's id, or a list of ids"
            )
        relations[_name(relation, "relation")] = ids if several else other
    return relations


def _words(given: Any, field: str) -> tuple[str, ...]:
    """One word may come bare."""
    if given is None:
        return ()
    several = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    words = tuple(map(_plain, given if several else [given]))
    for word in words:
        if not isinstance(word, str):
            raise ValueError(f"`{field}` must hold words, not {type(word).__name__}")
    return words


def _name(key: Any, what: str) -> str:
    if not isinstance(key := _plain(key), str):
        raise ValueError(f"the {what} {key!r} needs a name in words")
    clean_label(key, f"name of an object's {what}")
    return key


def _plain(value: Any) -> Any:
    """From an enum, or from NumPy's or PyTorch's types."""
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name.lower()
    return value.tolist() if hasattr(value, "tolist") else value
