"""From an upload to a photo that can be played on. Photos are never written to disk."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from io import BytesIO
from math import ceil

from msgspec.structs import replace
from PIL import Image

from whichone.errors import InputError
from whichone.game import MAX_OBJECTS, Box, Object, Scene
from whichone.play.sight import calibrated
from whichone.vision.colours import with_colours
from whichone.vision.detector import Detector, is_downloaded, load_detector
from whichone.vision.photo import load_photo, sample_photo
from whichone.web import limits
from whichone.web.limits import Refusal
from whichone.web.schemas import DetectorState

KEPT_SIDE = 1600
"""The longest side that is kept of a photo: more than a screen or a detector needs."""


@dataclass(frozen=True)
class Photo:
    jpeg: bytes
    """Upright, reduced, and without its EXIF data. A tenth of the memory of its pixels."""
    scene: Scene
    """In the pixels of the upright original, so that the caller can use its boxes."""

    def with_object(self, label: str, box: Box) -> "Photo":
        scene = self.scene
        if len(scene.objects) >= MAX_OBJECTS:
            raise InputError(f"A photo may have at most {MAX_OBJECTS} objects.")
        if not box.intersection(Box(0, 0, scene.width, scene.height)):
            raise InputError(f"The box is outside the {scene.width} x {scene.height} photo.")
        fuller = replace(scene, objects=(*scene.objects, Object(len(scene.objects), label, box)))
        added = with_colours(fuller, load_photo(self.jpeg)).objects[-1]
        return Photo(self.jpeg, replace(scene, objects=(*scene.objects, added)))


@cache
def sample_jpeg() -> bytes:
    return _jpeg(sample_photo())


def _jpeg(picture: Image.Image) -> bytes:
    file = BytesIO()
    picture.save(file, "JPEG", quality=88, comment=b"")
    return file.getvalue()


def _resized(scene: Scene, width: int, height: int) -> Scene:
    across, down = width / scene.width, height / scene.height
    things = []
    for thing in scene.objects:
        x, y, w, h = thing.box
        things.append(replace(thing, box=Box(x * across, y * down, w * across, h * down)))
    return replace(scene, width=width, height=height, objects=tuple(things))


class Darkroom:
    """Decodes and detects one photo at a time, on its own thread, so that games go on meanwhile."""

    def __init__(self, detector: str) -> None:
        self.state: DetectorState = "idle"
        self._name = detector
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="darkroom")
        self._waiting = 0
        self._sample: Photo | None = None

    def warm_up(self) -> None:
        """Get ready for the first photo, unless that would take a download nobody asked for."""
        if is_downloaded(self._name):
            self._worker.submit(self._develop_sample)  # If it fails, the first photo reports why.

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def sample(self) -> Photo:
        return self._sample or self._worker.submit(self._develop_sample).result()

    async def develop(self, upload: Callable[[], Awaitable[bytes]], name: str | None) -> Photo:
        """Take a place in the queue before the upload is read, so that memory stays bounded."""
        if self._waiting >= limits.WAITING_PHOTOS:
            raise Refusal(429, f"{self._waiting} photos are waiting already. Try again shortly.")
        self._waiting += 1
        try:
            data = await asyncio.wait_for(upload(), limits.UPLOAD_SECONDS)
            return await asyncio.wrap_future(self._worker.submit(self._develop, data, name))
        except TimeoutError:  # Or a phone that left the network would hold its place for good.
            raise Refusal(
                408, f"The photo took over {limits.UPLOAD_SECONDS} s to arrive."
            ) from None
        finally:
            self._waiting -= 1

    def _develop_sample(self) -> Photo:
        self._sample = self._sample or self._develop(sample_jpeg(), "sample.jpg")
        return self._sample

    def _develop(self, data: bytes, name: str | None) -> Photo:
        original = load_photo(data)
        picture = original.reduce(ceil(max(original.size) / KEPT_SIDE))
        scene = with_colours(calibrated(self._detector().detect(picture), self._name), picture)
        # Games on one photo share an image id, whoever played them and whenever.
        image_id = int.from_bytes(blake2b(data, digest_size=6).digest())
        scene = replace(_resized(scene, *original.size), id=image_id, file_name=name)
        return Photo(_jpeg(picture), scene)

    def _detector(self) -> Detector:
        if self.state != "ready":
            self.state = "loading" if is_downloaded(self._name) else "downloading"
        try:
            detector = load_detector(self._name)
        except (InputError, OSError) as error:
            self.state = "idle"
            raise Refusal(503, f"The detector could not be loaded. {error}") from error
        self.state = "ready"
        return detector
