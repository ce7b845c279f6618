"""Feature dumps of other tools: bottom-up TSV, LXMERT TSV, and the HDF5 of VDST's author."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from importlib import resources
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
import pybase64
from numpy.typing import NDArray

from whichone.data.photo_files import image_id
from whichone.data.reading import numbered_lines, refuse
from whichone.data.scenes import check_scene
from whichone.errors import InputError
from whichone.game import MAX_OBJECTS, Box, Id, Object, Scene, View
from whichone.progress import notice, track

BOTTOM_UP_COLUMNS = 6
LXMERT_COLUMNS = 10
_SPATIAL = 8
_ROWS_THAT_SET_THE_SIZE = 16


class _Row(NamedTuple):
    place: str
    decode: Callable[[], View]
    """Raises ValueError if the row is bad."""


def read_features(
    paths: Sequence[Path], problems: list[str] | None = None, duplicates: list[str] | None = None
) -> Iterator[View]:
    """Stream the files' images as one set.

    A bad row, or an image's second row, raises InputError. Given a list for such rows, they are
    added to it and left out.
    """
    for path in paths:
        path.open("rb").close()  # A mistyped name should not wait behind 20 GB of others.
    seen: dict[Id, str] = {}
    first: tuple[str, str] | None = None
    for path in paths:
        rows = _hdf5_rows(path) if h5py.is_hdf5(path) else _tsv_rows(path)
        for place, view in _of_the_usual_size(_decoded(rows, problems), problems):
            labelled = "with" if view.scene.objects[0].label else "without"
            kind = f"{view.features.shape[1]} features a region, {labelled} labels"
            first = first or (place, kind)
            if kind != first[1]:
                raise InputError(
                    f"{place} has {kind}, but {first[0]} has {first[1]}. One store cannot mix them."
                )
            if view.scene.id in seen:
                refuse(f"{place}: a duplicate of {seen[view.scene.id]}.", duplicates)
            else:
                seen[view.scene.id] = place
                yield view


def _decoded(rows: Iterable[_Row], problems: list[str] | None) -> Iterator[tuple[str, View]]:
    for place, decode in rows:
        try:
            yield place, decode()
        except ValueError as error:
            _bad_row(f"{place}: {error}.", problems)


def _of_the_usual_size(
    views: Iterator[tuple[str, View]], problems: list[str] | None
) -> Iterator[tuple[str, View]]:
    """A row cut by half looks whole but for its neighbours, and it may be the first of a file."""
    head = list(islice(views, _ROWS_THAT_SET_THE_SIZE))
    sizes = Counter(view.features.shape[1] for _, view in head)
    usual = max(sizes, key=lambda size: (sizes[size], size), default=0)
    for place, view in chain(head, views):
        count, size = view.features.shape
        if size == usual:
            yield place, view
        else:
            fault = f"`features` has {4 * count * size:,} bytes, and {count} boxes need"
            _bad_row(f"{place}: {fault} {4 * count * usual:,}.", problems)


def _bad_row(problem: str, problems: list[str] | None) -> None:
    hint = " Pass --skip-bad-rows to leave such rows out." if problems is None else ""
    refuse(problem + hint, problems)


def _tsv_rows(path: Path) -> Iterator[_Row]:
    lines = numbered_lines(path)
    first = next(lines, None)
    if first is None:
        raise InputError(f"{path} is empty.")
    if b"\t" not in first[1]:
        raise InputError(f"{path} is not a feature file: it is not HDF5, and it has no tabs.")
    estimate = None if path.suffix == ".gz" else path.stat().st_size // len(first[1])
    for number, line in track(chain([first], lines), path.name, estimate):
        head, _, features = line.rstrip().rpartition(b"\t")  # Far quicker than splitting it all.
        fields = [*(field.strip() for field in head.split(b"\t")), features]
        image = fields[0][:60].decode(errors="replace")
        yield _Row(f"{path}, line {number} (image {image})", partial(_tsv_view, fields))


def _tsv_view(fields: list[bytes]) -> View:
    if len(fields) not in (BOTTOM_UP_COLUMNS, LXMERT_COLUMNS):
        raise ValueError(
            f"it has {len(fields)} columns, where a bottom-up row has {BOTTOM_UP_COLUMNS} and an "
            f"LXMERT row has {LXMERT_COLUMNS}"
        )
    if not fields[-3].isdigit() or not 1 <= int(fields[-3]) <= MAX_OBJECTS:
        raise ValueError(f"`num_boxes` is {fields[-3][:20].decode()!r}, not 1 to {MAX_OBJECTS}")
    count = int(fields[-3])
    corners = _array("boxes", fields[-2], "<f4", count, 4)
    features = _array("features", fields[-1], "<f4", count)
    if len(fields) == BOTTOM_UP_COLUMNS:
        return _view(fields[0].decode(), float(fields[1]), float(fields[2]), corners, features)

    names = visual_genome_names()
    label_ids = _array("objects_id", fields[3], "<i8", count, 1)[:, 0]
    if label_ids.min() < 0 or label_ids.max() >= len(names):
        raise ValueError(f"`objects_id` goes outside Visual Genome's 0 to {len(names) - 1}")
    labels = [names[label_id] for label_id in label_ids.tolist()]
    confidences = _array("objects_conf", fields[4], "<f4", count, 1)[:, 0].tolist()
    height, width = float(fields[1]), float(fields[2])
    return _view(fields[0].decode(), width, height, corners, features, labels, confidences)


def _array(
    name: str, field: bytes, dtype: str, count: int, width: int | None = None
) -> NDArray[Any]:
    """Decode `count` rows of `width` numbers, or of as many as the field holds."""
    if field.startswith(b"b'"):  # What the extraction scripts write under Python 3.
        field = field[2:].removesuffix(b"'")
    try:
        data = pybase64.b64decode(field, validate=True)
    except ValueError:
        raise ValueError(f"the base64 of `{name}` is cut or damaged") from None
    column_bytes = count * np.dtype(dtype).itemsize
    if not data or len(data) != column_bytes * (width or len(data) // column_bytes):
        raise ValueError(f"`{name}` has {len(data):,} bytes, which does not fit {count} boxes")
    return np.frombuffer(data, dtype).reshape(count, -1)


def _hdf5_rows(path: Path) -> Iterator[_Row]:
    try:
        with h5py.File(path, "r") as file:
            features, images = file.get("features"), file.get("idx2img")
            if not (isinstance(features, h5py.Dataset) and isinstance(images, h5py.Dataset)):
                raise InputError(f"{path} needs `features` and `idx2img`; it has {list(file)}.")
            if features.ndim != 3 or not features.size or images.size != len(features):
                raise InputError(
                    f"{path}: `features` is {features.shape} and `idx2img` is {images.shape}. "
                    "They should be images x regions x features, and one id for each image."
                )
            spatial = _ends_in_spatial_vectors(features[0])
            if not spatial:
                notice(
                    f"{path}: the last {_SPATIAL} values of a region are not a spatial vector. "
                    "All values are kept as features, and each region's box is the whole image."
                )
            for row, image in enumerate(track(np.ravel(images).tolist(), path.name, len(features))):
                name = image.decode() if isinstance(image, bytes) else str(image).removesuffix(".0")
                decode = partial(_hdf5_view, name, features[row], spatial)
                yield _Row(f"{path}, row {row} (image {name})", decode)
    except OSError as error:
        raise InputError(f"{path} is damaged or cut short: {error}") from None


def _ends_in_spatial_vectors(rows: NDArray[Any]) -> bool:
    """Whether the centres and sizes agree with the corners, as they must in such a vector."""
    if rows.shape[1] <= _SPATIAL:
        return False
    low, high, centre, size = np.hsplit(rows[:, -_SPATIAL:], 4)
    agree = np.allclose([centre, size], [(low + high) / 2, high - low], atol=0.02)
    return agree and bool(size.any())


def _hdf5_view(name: str, rows: NDArray[Any], spatial: bool) -> View:
    """The file has no image sizes, so boxes are fractions of a 1 x 1 picture."""
    if len(rows) > MAX_OBJECTS:
        raise ValueError(f"it has {len(rows)} regions, and the limit is {MAX_OBJECTS}")
    if not spatial:
        return _view(name, 1, 1, np.tile([0.0, 0.0, 1.0, 1.0], (len(rows), 1)), rows)
    left, bottom, right, top = rows[:, -_SPATIAL:-4].T  # From -1 to 1, with y pointing up.
    corners = np.stack([1 + left, 1 - top, 1 + right, 1 - bottom], axis=1) / 2
    return _view(name, 1, 1, corners, rows[:, :-_SPATIAL])


def _view(
    name: str,
    width: float,
    height: float,
    corners: NDArray[Any],
    features: NDArray[Any],
    labels: list[str] | None = None,
    confidences: list[float] | None = None,
) -> View:
    count = len(corners)
    confidences = confidences or [1.0] * count
    if not (np.isfinite(features).all() and np.isfinite(confidences).all()):
        raise ValueError("it holds NaN or infinity")
    boxes = [Box(x, y, right - x, bottom - y) for x, y, right, bottom in corners.tolist()]
    objects = map(Object, range(count), labels or [""] * count, boxes, [()] * count, confidences)
    return View(check_scene(Scene(width, height, tuple(objects), image_id(name))), features)


@cache
def visual_genome_names() -> list[str]:
    """The class name for each of LXMERT's label ids."""
    text = resources.files("whichone.data").joinpath("visual_genome.txt").read_text("utf-8")
    return [name for line in re.findall(r"^\d+: (.+)$", text, re.M) for name in line.split(", ")]
