"""From a photograph to the candidates of a game: the one way in, for every front end.

By default DETR finds COCO's kinds and OWL-ViT everything else. Importing this loads no torch.
"""

import threading
import weakref
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cachetools import LRUCache
from msgspec.structs import replace

from whichone.errors import InputError
from whichone.game import MAX_OBJECTS, Scene, View
from whichone.language.labels import spoken
from whichone.vision.detector import (
    DETR,
    FASTER_RCNN,
    OWL_VIT,
    hub_model,
    is_downloaded,
    load_detector,
)
from whichone.vision.hub import Model, fetch
from whichone.vision.kinds import kind_of

if TYPE_CHECKING:
    from PIL.Image import Image

    from whichone.vision.owl import Owl, Patches
    from whichone.vision.photo import PhotoSource

MEMORY = 64_000_000
"""The most bytes that are kept of recent photos. OWL-ViT's findings take 1.2 MB a photo."""
MAX_KINDS = 100

_LEAST_SCORE = 0.2  # Of a detector whose scores have not been calibrated.
_OBJECT_BYTES = 600


class _Seen(NamedTuple):
    scene: Scene
    owl: "Owl | None" = None
    patches: "Patches | None" = None

    def size(self) -> int:
        embedding = sum(part.nbytes for part in self.patches or ())
        return embedding + _OBJECT_BYTES * (1 + len(self.scene.objects))


_recent: LRUCache[tuple[object, ...], _Seen] = LRUCache(MEMORY, _Seen.size)
_in_use: dict[int, _Seen] = {}
"""By the address of a view's photo, for as long as that photo lives."""
_remembering = threading.Lock()
_detecting = threading.Lock()  # One photo keeps every core busy.


def perceive(photo: "PhotoSource", detector: str | None = None, kinds: Sequence[str] = ()) -> View:
    """The upright photo and its objects, each with the chance that it is real.

    `kinds` are further things to look for. A recent photo is not detected again.
    """
    from whichone.vision.photo import load_photo

    names, detector = _checked(kinds), str(detector) if detector else None
    picture = load_photo(photo)
    key = (sha256(picture.tobytes()).digest(), picture.size, detector, names)
    if (seen := _recalled(key)) is None:
        with _detecting:
            if (seen := _recalled(key)) is None:  # Another caller may have had the same photo.
                seen = _detect(picture, detector, names)
                with _remembering:
                    _recent[key] = seen
    _in_use[id(picture)] = seen
    weakref.finalize(picture, _in_use.pop, id(picture))
    return View(seen.scene, photo=picture, sees=detector != DETR.name)


def look_for(view: View, name: str) -> View:
    """The view with whatever goes by this name, or the same view if there is nothing to add.

    Its objects keep their ids. The view's photo must be the very one that `perceive` gave, with an
    open-vocabulary detector. Its scene may have been changed or scaled since.
    """
    seen, name, things = _in_use.get(id(view.photo)), spoken(name), view.scene.objects
    if seen is None or seen.owl is None or seen.patches is None or not name:
        return view
    if view.features is not None or (things and all(thing.confidence >= 1 for thing in things)):
        return view  # These are no longer the detector's objects.
    scene = _with_name(view.scene, seen.patches, seen.owl, name)
    return view if scene == view.scene else replace(view, scene=scene)


def models_for(detector: str | None = None) -> tuple[Model, ...]:
    """What `perceive` needs from Hugging Face's hub or a folder."""
    if detector is None:
        return DETR, OWL_VIT
    own_weights = detector == FASTER_RCNN or Path(detector).is_file()
    return () if own_weights else (hub_model(detector),)


def can_perceive(detector: str | None = None) -> bool:
    """Whether `perceive` will do without the network."""
    return all(map(is_downloaded, [detector] if detector else [DETR.name, OWL_VIT.name]))


def _recalled(key: tuple[object, ...]) -> _Seen | None:
    with _remembering:
        return _recent.get(key)


def _checked(kinds: Sequence[str]) -> tuple[str, ...]:
    if isinstance(kinds, str) or not all(isinstance(kind, str) and spoken(kind) for kind in kinds):
        raise InputError(f"kinds must be a list of names, such as ['saucer'], not {kinds!r:.80}.")
    if len(kinds) > MAX_KINDS:
        raise InputError(f"At most {MAX_KINDS} kinds can be looked for, not {len(kinds):,}.")
    return tuple(dict.fromkeys(map(spoken, kinds)))


def _detect(photo: "Image", detector: str | None, kinds: tuple[str, ...]) -> _Seen:
    fetch(*models_for(detector))  # Side by side, and while the libraries load.
    from whichone.vision import findings
    from whichone.vision.candidates import scene_of
    from whichone.vision.owl import Owl

    chosen = load_detector(detector or OWL_VIT.name)
    if isinstance(owl := chosen.backend, Owl):
        patches = owl.patches(photo)
        if detector:
            scene = scene_of(findings.by_owl(patches), *photo.size)
        else:
            (proposals,) = load_detector(DETR.name).backend([photo])
            scene = scene_of(findings.by_both(proposals, patches, owl), *photo.size)
        for kind in kinds:
            scene = _with_name(scene, patches, owl, kind, rename=True)
        return _Seen(scene, owl, patches)
    if kinds:
        raise InputError(
            f"{detector} knows only its own classes. Kinds need the default detectors, or an "
            f"open-vocabulary one such as {OWL_VIT.name}."
        )
    if detector == DETR.name:
        return _Seen(scene_of(findings.by_detr(chosen.backend([photo])[0]), *photo.size))
    scene = chosen.detect(photo, _LEAST_SCORE)
    return _Seen(replace(scene, objects=scene.objects[:MAX_OBJECTS]))


def _with_name(
    scene: Scene, patches: "Patches", owl: "Owl", name: str, rename: bool = False
) -> Scene:
    from whichone.vision.candidates import with_named
    from whichone.vision.findings import by_name

    # COCO's kinds have been looked for already, and more carefully.
    kind = kind_of(name)
    found = any(thing.label == kind.label and thing.confidence > 0.3 for thing in scene.objects)
    if found and kind.role == "coco" and kind.label in (name, "person"):
        return scene
    return with_named(scene, by_name(patches, owl, name), rename)
