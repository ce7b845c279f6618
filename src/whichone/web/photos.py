"""A photo as the server keeps it, and the boxes that people draw on it."""

from dataclasses import dataclass, field
from functools import cache
from hashlib import blake2b
from io import BytesIO
from math import ceil

from msgspec.structs import replace
from PIL import Image

from whichone.data.scenes import own_scene
from whichone.errors import InputError
from whichone.game import MAX_OBJECTS, Box, Object, Scene, View
from whichone.vision.photo import sample_photo
from whichone.web.store import new_id

SAMPLE = "sample"
"""The id of the photo that every server has."""
KEPT_SIDE = 1600
"""The longest side that is kept of a photo: more than a screen or a model needs."""
_OBJECT_BYTES = 1000
_FIRST_DRAWN_ID = 1000  # Clear of the ids that a match gives to what it finds by name.


@dataclass(frozen=True, eq=False)
class Photo:
    """Never changed, since a class may share it. Drawing on it gives a copy."""

    jpeg: bytes
    """Upright, reduced, and without its EXIF data."""
    view: View
    """Its scene is in the pixels of the upright original, so that the caller can use its boxes."""
    id: str = field(default_factory=new_id)
    least_free_id: int = _FIRST_DRAWN_ID
    """A removed box's id is not used again, or what was said of it would hold for another."""

    @property
    def picture(self) -> Image.Image:
        assert self.view.photo is not None
        return self.view.photo

    def memory(self) -> dict[int, int]:
        return {
            id(self.picture): 4 * self.picture.width * self.picture.height,  # As Pillow keeps RGB.
            id(self.jpeg): len(self.jpeg),
            id(self): _OBJECT_BYTES * len(self.view.scene.objects),
        }

    def in_play(self) -> bool:
        return False  # A game holds on to its photo itself.

    def with_object(self, label: str, box: Box) -> "Photo":
        things = self.view.scene.objects
        if len(things) >= MAX_OBJECTS:
            raise InputError(f"A photo may have at most {MAX_OBJECTS} objects.")
        return self._with((*things, Object(self._free_id(), label, self._inside(box))))

    def with_changed(self, object_id: int, label: str, box: Box) -> "Photo":
        old, new = self._drawn(object_id), Object(object_id, label, self._inside(box))
        return self._with(tuple(new if t is old else t for t in self.view.scene.objects))

    def without(self, object_id: int) -> "Photo":
        old = self._drawn(object_id)
        return self._with(tuple(t for t in self.view.scene.objects if t is not old))

    def _with(self, things: tuple[Object, ...]) -> "Photo":
        view = replace(self.view, scene=own_scene(replace(self.view.scene, objects=things)))
        return Photo(self.jpeg, view, least_free_id=self._free_id())

    def _free_id(self) -> int:
        taken = [thing.id for thing in self.view.scene.objects if isinstance(thing.id, int)]
        return max(self.least_free_id, max(taken, default=-1) + 1)

    def _drawn(self, object_id: int) -> Object:
        for thing in self.view.scene.objects:
            if thing.id == object_id and is_drawn(thing):
                return thing
        raise InputError(f"No drawn object has the id {object_id}.")

    def _inside(self, box: Box) -> Box:
        scene = self.view.scene
        if not box.intersection(Box(0, 0, scene.width, scene.height)):
            raise InputError(f"The box is outside the {scene.width} x {scene.height} photo.")
        return box


def is_drawn(thing: Object) -> bool:
    return thing.confidence == 1  # No detection is that sure.


def reduced(original: Image.Image) -> Image.Image:
    return original.reduce(ceil(max(original.size) / KEPT_SIDE))


def image_id(file: bytes) -> int:
    """Games on one photo share it, whoever played them and whenever."""
    return int.from_bytes(blake2b(file, digest_size=6).digest())


def as_jpeg(picture: Image.Image) -> bytes:
    file = BytesIO()
    picture.save(file, "JPEG", quality=88, comment=b"")
    return file.getvalue()


@cache
def sample_jpeg() -> bytes:
    return as_jpeg(sample_photo())


def resized(scene: Scene, width: int, height: int) -> Scene:
    across, down = width / scene.width, height / scene.height
    things = []
    for thing in scene.objects:
        x, y, w, h = thing.box
        things.append(replace(thing, box=Box(x * across, y * down, w * across, h * down)))
    return replace(scene, width=width, height=height, objects=tuple(things))
