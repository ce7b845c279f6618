"""What a caller may start a game on: a photo, their own boxes, or both."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from whichone.data.scenes import own_scene
from whichone.errors import InputError
from whichone.game import Id, Scene, View
from whichone.play.roles import Agent
from whichone.play.views import Views, views_for

if TYPE_CHECKING:
    from PIL.Image import Image


class Source(NamedTuple):
    views: Views
    detected: bool
    """Whether a detector found the objects, and so can look for more."""
    own_ids: bool
    """Whether the caller keeps each object's id from one scene to the next."""


def read_source(
    source: Any, photo: Any, *, agent: Agent, detector: str | None, kinds: Sequence[str]
) -> Source:
    if isinstance(source, View):
        scene = own_scene(source.scene)
        view = source if scene == source.scene else replace(source, scene=scene)  # Caches know it.
        given = bool(view.scene.objects) and all(t.confidence == 1 for t in view.scene.objects)
        return Source(views_for(agent, view, detector), not given, own_ids=False)
    if isinstance(source, Scene):
        if detector or kinds:
            raise InputError("Give either your own objects or a detector, not both.")
        view = _own_view(source, photo, agent)
        return Source(Views(view, view), detected=False, own_ids=True)
    from whichone.vision.perceive import perceive

    source = photo if source is None else source
    picture = _load(None) if source is None else source
    names = [kinds] if isinstance(kinds, str) else kinds
    view = perceive(picture, detector or agent.detector, names)
    return Source(views_for(agent, view, detector), detected=True, own_ids=False)


def _load(source: Any) -> "Image":
    from whichone.vision.photo import load_photo, sample_photo

    return sample_photo() if source is None else load_photo(source)


def _own_view(scene: Scene, photo: Any, agent: Agent) -> View:
    if agent.detector:
        raise InputError(
            f"{agent.name} reads the features of {agent.detector}, so it plays on a photo and not "
            "on your own boxes. Choose another agent, such as planner."
        )
    scene = own_scene(scene)
    if photo is None:
        return View(scene)
    if not isinstance(photo, View):
        picture = _load(photo)
        photo = View(Scene(*picture.size, ()), photo=picture)
    width, height = photo.scene.width, photo.scene.height
    if (width, height) != (scene.width, scene.height):
        raise InputError(
            f"The scene is {scene.width:g} x {scene.height:g}, "
            f"but the photo is {width:g} x {height:g} when upright."
        )
    return replace(photo, scene=scene)


def image_id(view: View) -> Id:
    """The scene's own id if it has one; else one that games on the same picture share."""
    scene = view.scene
    if scene.id != 0:
        return scene.id
    if view.photo is not None:
        return digest(view.photo.resize((64, 64)).tobytes())
    things = [(thing.id, thing.label, *map(float, thing.box)) for thing in scene.objects]
    return digest(repr((float(scene.width), float(scene.height), things)).encode())


def digest(content: bytes) -> int:
    """48 bits, which JavaScript and spreadsheets keep whole."""
    return int.from_bytes(blake2b(content, digest_size=6).digest())
