"""The region store: a folder of each image's boxes, labels and features, mapped into memory."""

import hashlib
import mmap
import zlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from msgspec import Struct, json, structs
from numpy.typing import NDArray

from whichone.data.reading import BAD_CONTENT, a_few
from whichone.errors import InputError
from whichone.files import atomic
from whichone.game import Box, Game, Id, Object, Scene, View
from whichone.progress import track

VERSION = 1
INDEX = "store.json"
_REGIONS = "regions.bin"
_FEATURES = "features.bin"
_REGION = np.dtype([("box", "<f4", 4), ("confidence", "<f4"), ("label", "<i4")])
_FEATURE = np.dtype("<f4")

_RESIDENT_BYTES = 256 << 20
_CACHED_SCENES = 8192


class _Image(Struct, array_like=True, gc=False):
    id: Id
    width: float
    height: float
    file_name: str | None
    first: int
    count: int


class _Version(Struct):
    version: int


class _Index(_Version):
    feature_size: int
    detector: str | None
    fingerprint: str
    labels: list[str]
    images: list[_Image]


class RegionStore:
    """Reads a store. Image ids match as text, so that 42 and "42" are one image."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._index = index = _read_index(self.path)
        self.feature_size = index.feature_size
        self.detector = index.detector
        self.fingerprint = index.fingerprint
        """Equal for stores with equal content."""
        self.labels = index.labels
        self.has_labels = any(index.labels)
        self.image_ids = [image.id for image in index.images]
        self.region_count = sum(image.count for image in index.images)
        self._images = {str(image.id): image for image in index.images}
        self._regions = np.frombuffer(self._map(_REGIONS, _REGION.itemsize), _REGION)
        self._mapping = self._map(_FEATURES, self.feature_size * _FEATURE.itemsize)
        shape = self.region_count, self.feature_size
        self._features = np.frombuffer(self._mapping, _FEATURE).reshape(shape)
        self._served = 0
        self._scene = lru_cache(_CACHED_SCENES)(self._build_scene)

    def __reduce__(self) -> tuple[Any, ...]:
        return RegionStore, (self.path,)  # Another process maps the files anew.

    def __contains__(self, image_id: object) -> bool:
        return str(image_id) in self._images

    def view(self, image_id: Id) -> View:
        """An image's regions in their stored order, with ids from 0. Features are read-only."""
        key = str(image_id)
        image = self._images.get(key)
        if image is None:
            raise InputError(f"{self.path} has no regions for image {image_id}.")
        return View(self._scene(key), self._feature_rows(image) if self.feature_size else None)

    def prefetch(self, games: Iterable[Game]) -> None:
        """Have the system read these games' features from the disk, without waiting for it."""
        row = self.feature_size * _FEATURE.itemsize
        for game in games:
            image = self._images[str(game.scene.id)]
            start, slack = image.first * row, image.first * row % mmap.PAGESIZE
            self._advise("MADV_WILLNEED", start - slack, image.count * row + slack)

    def _advise(self, advice: str, *span: int) -> None:
        if isinstance(self._mapping, mmap.mmap) and hasattr(mmap, advice):  # Windows has neither.
            self._mapping.madvise(getattr(mmap, advice), *span)

    def is_intact(self) -> bool:
        """Read every byte, and tell whether the fingerprint still holds."""
        checksum = 0
        for image in track(self._index.images, self.path.name):
            regions = self._regions[image.first : image.first + image.count]
            for array in (regions, self._feature_rows(image)):
                checksum = zlib.crc32(array.data, checksum)
        return (
            _fingerprint(structs.replace(self._index, fingerprint=str(checksum)))
            == self.fingerprint
        )

    def require(self, games: Iterable[Game]) -> None:
        """Refuse games whose images have no regions here, before any work is spent on them."""
        covered = {key for key, image in self._images.items() if image.count}
        lacking = [game.scene.id for game in games if str(game.scene.id) not in covered]
        if lacking:
            distinct = dict.fromkeys(lacking)
            raise InputError(
                f"{self.path} has no regions for {len(distinct):,} of the images, which "
                f"{len(lacking):,} of the games use: {a_few(distinct)}. Import or extract their "
                "features too; every GuessWhat?! split draws on both train2014 and val2014."
            )

    def _build_scene(self, key: str) -> Scene:
        image = self._images[key]
        rows = self._regions[image.first : image.first + image.count]
        objects = map(
            Object,
            range(image.count),
            map(self.labels.__getitem__, rows["label"].tolist()),
            map(Box._make, rows["box"].tolist()),
            [()] * image.count,
            rows["confidence"].tolist(),
        )
        return Scene(image.width, image.height, tuple(objects), image.id, image.file_name)

    def _feature_rows(self, image: _Image) -> NDArray[np.float32]:
        rows = self._features[image.first : image.first + image.count]
        self._served += rows.nbytes
        if self._served > _RESIDENT_BYTES:
            # Pages once read count as this process's memory, so an epoch would seem to take
            # 20 GB. Let go, they stay in the system's cache, and rows handed out stay valid.
            self._served = 0
            self._advise("MADV_DONTNEED")
        return rows

    def _map(self, name: str, row_bytes: int) -> mmap.mmap | bytes:
        path = self.path / name
        size, expected = path.stat().st_size, self.region_count * row_bytes
        if size != expected:
            raise InputError(f"{path} has {size:,} bytes, not {expected:,}. Copy the store again.")
        with path.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size else b""


def _read_index(store: Path) -> _Index:
    if not (store / INDEX).is_file():
        raise InputError(
            f"{store} is not a region store. Make one with `whichone features import` or "
            "`whichone features extract`."
        )
    text = (store / INDEX).read_bytes()
    try:
        version = json.decode(text, type=_Version).version
        if version == VERSION:
            return json.decode(text, type=_Index)
    except BAD_CONTENT as error:
        raise InputError(f"{store / INDEX} is damaged: {error}.") from None
    raise InputError(f"{store} is a version {version} store. This whichone reads {VERSION}.")


def write_store(
    path: str | Path, views: Iterable[View], detector: str | None = None, overwrite: bool = False
) -> None:
    """Write a store, one image in memory at a time. It appears whole or not at all."""
    path = Path(path)
    if overwrite and path.exists() and not (path / INDEX).is_file():
        raise InputError(f"{path} is not a region store, so it will not be overwritten.")
    with atomic(path, overwrite) as draft:
        draft.mkdir()
        with (draft / _REGIONS).open("wb") as regions, (draft / _FEATURES).open("wb") as features:
            index = _write_rows(views, regions, features)
        if not index.images:
            raise InputError(f"There are no images to write to {path}.")
        index.detector = detector
        index.fingerprint = _fingerprint(index)
        (draft / INDEX).write_bytes(json.encode(index))


def _fingerprint(index: _Index) -> str:
    """Of an index that holds the rows' checksum in place of its fingerprint."""
    return hashlib.sha256(json.encode(index)).hexdigest()[:16]


def _write_rows(views: Iterable[View], regions: IO[bytes], features: IO[bytes]) -> _Index:
    """Return the index, with the rows' checksum in place of its fingerprint."""
    images: dict[str, _Image] = {}
    labels: dict[str, int] = {}
    feature_size = None
    first = checksum = 0
    for view in views:
        scene, count = view.scene, len(view.scene.objects)
        if str(scene.id) in images:
            raise InputError(f"Image {scene.id} is given twice.")
        images[str(scene.id)] = _Image(
            scene.id, float(scene.width), float(scene.height), scene.file_name, first, count
        )
        if not count:
            continue
        given = np.empty((count, 0)) if view.features is None else view.features
        vectors = np.ascontiguousarray(given, _FEATURE)
        if feature_size is None:
            feature_size = vectors.shape[-1]
        if vectors.shape != (count, feature_size):
            raise InputError(
                f"Image {scene.id} has features of shape {vectors.shape}, where its {count} "
                f"regions and the images before it call for {(count, feature_size)}."
            )
        rows = np.empty(count, _REGION)
        rows["box"] = [thing.box for thing in scene.objects]
        rows["confidence"] = [thing.confidence for thing in scene.objects]
        rows["label"] = [labels.setdefault(thing.label, len(labels)) for thing in scene.objects]
        for file, array in ((regions, rows), (features, vectors)):
            file.write(array.data)
            checksum = zlib.crc32(array.data, checksum)
        first += count
    return _Index(VERSION, feature_size or 0, None, str(checksum), [*labels], [*images.values()])
