"""From an upload to a photo that can be played on."""

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from weakref import WeakValueDictionary

from msgspec.structs import replace
from PIL.Image import Image

from whichone.game import Scene, View
from whichone.progress import notice
from whichone.vision.photo import load_photo, sample_photo
from whichone.web import limits
from whichone.web.limits import Refusal
from whichone.web.models import Models
from whichone.web.photos import SAMPLE, Photo, as_jpeg, image_id, reduced, resized, sample_jpeg

Kinds = tuple[str, ...] | None
"""Kinds to look for beside the usual ones, or None to look for nothing."""


class UploadQueue:
    """Decodes and perceives one photo at a time, on its own thread, so that games go on."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="uploads")
        self._waiting = 0
        self._sample: Future[Photo] | None = None
        self._known = WeakValueDictionary[tuple[int, Kinds], Photo]()

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def sample(self) -> Future[Photo]:
        """Asking for it gets the detector ready. Callers share one try, and its failure."""
        if self._sample is None or (self._sample.done() and self._sample.exception()):
            self._models.expect_photo()
            self._sample = self._worker.submit(self._perceive_sample)
        return self._sample

    def perceive_again(self, photo: Photo) -> Future[Photo]:
        """A saved photo with the objects that it had, and in which new names can be looked for."""

        def again() -> Photo:
            picture = self._models.perceive(photo.picture).photo
            return dataclasses.replace(photo, view=replace(photo.view, photo=picture))

        return self._worker.submit(again)

    async def take(
        self, upload: Callable[[], Awaitable[bytes]], name: str | None, kinds: Kinds
    ) -> Photo:
        """Take a place in the queue before the upload is read, so that memory stays bounded."""
        if self._waiting >= limits.WAITING_PHOTOS:
            raise Refusal(429, f"{self._waiting} photos are waiting already. Try again shortly.")
        self._waiting += 1
        try:
            file = await asyncio.wait_for(upload(), limits.UPLOAD_SECONDS)
            return await asyncio.wrap_future(self._worker.submit(self._read, file, name, kinds))
        except TimeoutError:  # Or a phone that left the network would hold its place for good.
            raise Refusal(
                408, f"The photo took over {limits.UPLOAD_SECONDS} s to arrive."
            ) from None
        finally:
            self._waiting -= 1

    def _perceive_sample(self) -> Photo:
        try:
            view = self._view(sample_photo(), ())
        except Exception as error:
            notice(str(error))  # The page waits by asking for the status, and is told no cause.
            raise
        return Photo(sample_jpeg(), _named(view, image_id(sample_jpeg()), "sample.jpg"), SAMPLE)

    def _read(self, file: bytes, name: str | None, kinds: Kinds) -> Photo:
        """The same file from a whole class is decoded and perceived once, and its pixels shared."""
        identity = image_id(file)
        if known := self._known.get((identity, kinds)):
            jpeg, view = known.jpeg, known.view
        else:
            view = self._view(load_photo(file), kinds)
            assert view.photo is not None
            jpeg = as_jpeg(view.photo)
        photo = self._known[identity, kinds] = Photo(jpeg, _named(view, identity, name))
        return photo

    def _view(self, original: Image, kinds: Sequence[str] | None) -> View:
        picture = reduced(original)
        if kinds is None:
            self._models.fetch_vision()
            return View(Scene(*original.size, ()), photo=picture)
        view = self._models.perceive(picture, kinds)
        return replace(view, scene=resized(view.scene, *original.size))


def _named(view: View, identity: int, name: str | None) -> View:
    return replace(view, scene=replace(view.scene, id=identity, file_name=name))
