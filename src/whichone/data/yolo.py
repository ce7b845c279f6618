"""Scenes from a YOLO data set: images, a text file of labels for each, and the classes' names."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import yaml

from whichone.data.boxes import around
from whichone.data.coco import candidates_only
from whichone.data.images import upright_size
from whichone.data.photo_files import image_id, photos_in
from whichone.data.reading import BAD_CONTENT, a_few, clean_label, read_text, refuse
from whichone.errors import InputError
from whichone.game import Box, Object, Scene
from whichone.progress import notice, track

MAX_BYTES = 10 << 20
"""For a label file."""
_MAX_DESCRIPTION = 1 << 20
_DESCRIPTIONS = ("data.yaml", "data.yml", "dataset.yaml", "dataset.yml", "classes.txt")
_SPLIT_NAMES = {"train": "train", "val": "valid", "valid": "valid", "test": "test"}


class _Description(msgspec.Struct):
    names: list[str] | dict[int, str]
    path: str = ""
    train: str | list[str] = ""
    val: str | list[str] = ""
    valid: str | list[str] = ""
    test: str | list[str] = ""
    kpt_shape: Any = None
    """Set where key points follow each box."""


def is_yolo(path: Path) -> bool:
    return description_file(path) is not None


def description_file(path: Path) -> Path | None:
    """The data.yaml that `path` is or holds. Labelling tools write a classes.txt in its place."""
    if not path.is_dir():
        named = path.suffix.lower() in (".yaml", ".yml") or path.name in _DESCRIPTIONS
        return path if named else None
    return next((path / name for name in _DESCRIPTIONS if (path / name).is_file()), None)


class YoloSet:
    def __init__(self, path: Path) -> None:
        self._file = description_file(path) or path
        description = _read_description(self._file)
        names = description.names
        self._names = dict(enumerate(names)) if isinstance(names, list) else names
        self._has_key_points = description.kpt_shape is not None
        self._folder = Path(os.path.abspath(self._file.parent))  # noqa: PTH100 (links stay)
        self._roots = (self._folder / description.path.replace("\\", "/"), self._folder)
        self.splits: dict[str, list[Path]] = {}
        """The photos of train, valid and test, for those that the set has."""
        for key, split in _SPLIT_NAMES.items():
            entries = getattr(description, key)
            for entry in [entries] if isinstance(entries, str) else entries:
                if entry not in ("", "null", "~") and (photos := self._photos(key, entry)):
                    self.splits.setdefault(split, []).extend(photos)

    def scenes(self, problems: list[str] | None = None, split: str | None = None) -> list[Scene]:
        """Every image, or those of one split, with its candidates."""
        listed = [photo for photos in self.splits.values() for photo in photos]
        every = list(dict.fromkeys(listed or photos_in(self._folder)))
        if split is not None and _SPLIT_NAMES.get(split) not in self.splits:
            raise InputError(
                f"{self._file} has no split {split!r}. It has {a_few(self.splits) or 'none'}."
            )
        photos = every if split is None else list(dict.fromkeys(self.splits[_SPLIT_NAMES[split]]))
        if not photos:
            raise InputError(f"{self._file}: no images are found.")
        if not any(_label_file(photo).is_file() for photo in photos):
            raise InputError(
                f"{self._file}: no image has labels. Those of {photos[0]} belong in "
                f"{_label_file(photos[0])}."
            )
        # The id that `features extract` gives, unless two photos of any splits would share it.
        uses = Counter(image_id(photo.stem) for photo in every)
        scenes = []
        for photo in track(photos, "Reading labels", len(photos)):
            name = self._name(photo)
            image = image_id(photo.stem) if uses[image_id(photo.stem)] == 1 else name
            try:
                width, height = upright_size(photo)
                objects = tuple(self._objects(_label_file(photo), width, height, problems))
                scenes.append(candidates_only(Scene(width, height, objects, image, name)))
            except InputError as error:
                refuse(str(error), problems)
            except ValueError as error:
                refuse(f"{_label_file(photo)}: {error}.", problems)
        return scenes

    def _name(self, photo: Path) -> str:
        inside = photo.is_relative_to(self._folder)
        return (photo.relative_to(self._folder) if inside else photo).as_posix()

    def _photos(self, key: str, entry: str) -> list[Path]:
        """An entry is a folder, or a text file that lists photos."""
        place = _located(entry, self._roots)
        if place is None and key == "test":  # Roboflow names a test folder even if it made none.
            notice(f"{self._file}: the test images, {entry}, are not there.")
            return []
        if place is None:
            raise InputError(f"{self._file}: `{key}` is {entry}, which is not in {self._folder}.")
        if place.is_dir():
            return photos_in(place)
        lines = filter(None, map(str.strip, read_text(place).splitlines()))
        roots = (place.parent, *self._roots)
        return [_located(line, roots) or place.parent / line for line in lines]

    def _objects(
        self, labels: Path, width: int, height: int, problems: list[str] | None
    ) -> Iterator[Object]:
        """An image without a label file shows none. Objects are known by their line."""
        seen = set()
        text = read_text(labels, MAX_BYTES) if labels.is_file() else ""
        for number, line in enumerate(text.splitlines(), 1):
            if not line.strip():
                continue
            try:
                category, box = self._row(line.split(), width, height)
            except ValueError as error:
                refuse(f"{labels}, line {number}: {error}.", problems)
                continue
            if (category, box) not in seen:
                seen.add((category, box))
                yield Object(number, self._names[category], box, category_id=category)

    def _row(self, cells: list[str], width: int, height: int) -> tuple[int, Box]:
        try:
            category, *numbers = (float(cell.replace(",", ".")) for cell in cells)
        except ValueError:
            numbers = []
        if len(numbers) < 4:
            raise ValueError("expected a class id, then a box's centre x, centre y, width, height")
        if category not in self._names:
            raise ValueError(
                f"class {category:g} is not among the {len(self._names)} names of "
                f"{self._file.name}. Class ids count from 0"
            )
        # What is left over is key points or a confidence.
        numbers = numbers[: 4 if self._has_key_points else len(numbers) // 2 * 2]
        if not all(-0.5 <= number <= 1.5 for number in numbers):
            raise ValueError("its numbers must be fractions of the picture, from 0 to 1")
        if len(numbers) == 4:
            x, y, across, down = numbers
            if min(across, down) < 0:
                raise ValueError("the box's width or height is negative")
            numbers = [x - across / 2, y - down / 2, x + across / 2, y + down / 2]
        xs, ys = [x * width for x in numbers[::2]], [y * height for y in numbers[1::2]]
        return int(category), around(xs, ys)


def _read_description(file: Path) -> _Description:
    text = read_text(file, _MAX_DESCRIPTION)
    try:
        if file.suffix == ".txt":
            return _Description(list(map(clean_label, text.rstrip().splitlines())))
        # Every value stays text, so that a class named `no` or `007` keeps its name.
        description = msgspec.convert(yaml.load(text, yaml.BaseLoader), _Description, strict=False)
        names = description.names
        numbered = enumerate(names) if isinstance(names, list) else names.items()
        description.names = {number: clean_label(name, "class name") for number, name in numbered}
        return description
    except (*BAD_CONTENT, yaml.YAMLError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise InputError(f"{file} does not describe a YOLO data set: {cause}.") from None


def _located(entry: str, roots: tuple[Path, ...]) -> Path | None:
    """The end of a path is tried too: sets move, Roboflow adds "../", and CVAT adds "data/"."""
    path = Path(entry.replace("\\", "/"))
    parts = path.parts
    moved = path.is_absolute() or ":" in entry or parts[:1] in (("..",), ("data",))
    # A last part alone, such as `images`, might be another split's.
    ends = [Path(*parts[start:]) for start in range(1, len(parts) - 1)] if moved else []
    places = (Path(os.path.normpath(root / end)) for end in (path, *ends) for root in roots)
    return next((place for place in places if place.exists()), None)


def _label_file(photo: Path) -> Path:
    """With `labels` in place of the path's last `images`, or else beside the photo."""
    beside = photo.with_suffix(".txt")
    before, images, after = beside.as_posix().rpartition("/images/")
    apart = Path(f"{before}/labels/{after}")
    return apart if images and (apart.is_file() or not beside.is_file()) else beside
