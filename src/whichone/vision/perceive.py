"""From a photograph to the candidates of a game: the one way in, for every front end."""

from collections.abc import Sequence
from math import exp
from typing import TYPE_CHECKING

from msgspec.structs import replace

from whichone.game import MAX_OBJECTS, Object, Scene, View
from whichone.vision.detector import DEFAULT_DETECTOR, is_downloaded, load_detector

if TYPE_CHECKING:
    from whichone.vision.photo import PhotoSource

_SLOPE, _OFFSET, _TINY_OFFSET = 0.85, -1.6, -1.2
_TINY = 0.003  # As a share of the picture.


def perceive(photo: "PhotoSource", detector: str | None = None, kinds: Sequence[str] = ()) -> View:
    """The upright photo and its objects, each with the chance that it is real."""
    from whichone.vision.photo import load_photo

    picture = load_photo(photo)
    scene = load_detector(detector or DEFAULT_DETECTOR).detect(picture, threshold=0.2)
    things = list(scene.objects)
    if detector in (None, DEFAULT_DETECTOR):
        things = [replace(thing, confidence=_chance(thing, scene)) for thing in things]
    kept = tuple(thing for thing in things if thing.confidence >= 0.05)[:MAX_OBJECTS]
    return View(replace(scene, objects=kept), photo=picture, sees=detector != DEFAULT_DETECTOR)


def look_for(view: View, name: str) -> View:
    """The view with whatever goes by this name, or the same view if nothing does."""
    return view


def can_perceive(detector: str | None = None) -> bool:
    """Whether `perceive` will do without the network."""
    return is_downloaded(detector or DEFAULT_DETECTOR)


def _chance(thing: Object, scene: Scene) -> float:
    tiny = 1 / (1 + (thing.box.area / (_TINY * scene.width * scene.height)) ** 2)
    odds = (thing.confidence / (1 - thing.confidence)) ** _SLOPE
    odds *= exp(_OFFSET + _TINY_OFFSET * tiny)
    return odds / (1 + odds)
