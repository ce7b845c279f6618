"""Region features from a folder of photos.

Finished work is kept as small stores in a folder beside the output, so that a run which is stopped
goes on where it was. They are joined into one store at the end.
"""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from PIL import Image

from whichone.data.datasets import read_scenes
from whichone.data.photo_files import find_photos, image_id, photos_in
from whichone.data.regions import INDEX, RegionStore, write_store
from whichone.errors import InputError
from whichone.files import atomic, refuse_existing
from whichone.game import Id, View
from whichone.progress import notice, track
from whichone.vision.detector import DEFAULT_DETECTOR, REGIONS, Detector, load_detector
from whichone.vision.photo import load_photo

_VERSION = 1
_PHOTOS_PER_PART = 64  # The most work that a crash can lose.


class _Job(NamedTuple):
    id: Id
    file: Path
    annotated_size: tuple[float, float] | None = None


def extract_features(
    photos: Path,
    out: Path,
    *,
    detector: str = DEFAULT_DETECTOR,
    coco: Path | None = None,
    regions: int = REGIONS,
    batch_size: int = 8,
    overwrite: bool = False,
) -> list[str]:
    """Write the store, and return what was wrong with each photo that had to be left out."""
    refuse_existing(out, overwrite)
    if out.exists() and not (out / INDEX).is_file():
        raise InputError(f"{out} is not a region store, so it will not be overwritten.")
    if not photos.is_dir():
        raise InputError(f"{photos} is not a folder of photos.")
    jobs = _listed_in(coco, photos) if coco else _found_in(photos)
    if not any(job.file.is_file() for job in jobs):
        raise InputError(f"{photos} has no photos{f' that {coco} lists' if coco else ''}.")
    model = load_detector(detector)

    work = out.with_name(f"{out.name}.partial")
    settings = {"version": _VERSION, "detector": model.name, "regions": regions}
    _begin(work, settings | {"photos": str(photos.resolve()), "coco": coco and str(coco.resolve())})
    done = {str(image) for part in _parts(work) for image in part.image_ids}
    waiting = [job for job in jobs if str(job.id) not in done]
    if done:
        notice(f"Resuming from {work}: {len(jobs) - len(waiting):,} of {len(jobs):,} are done.")

    problems: list[str] = []
    unsaved: list[View] = []
    try:
        for start in track(range(0, len(waiting), batch_size), "Detecting"):
            unsaved += _detect(model, waiting[start : start + batch_size], regions, problems)
            if len(unsaved) >= _PHOTOS_PER_PART:
                _save(work, unsaved)
    finally:
        _save(work, unsaved)

    if len(problems) == len(jobs):
        shutil.rmtree(work)
        raise InputError(f"None of the photos in {photos} could be used. The first: {problems[0]}")
    wanted = {str(job.id) for job in jobs}
    views = (p.view(image) for p in _parts(work) for image in p.image_ids if str(image) in wanted)
    write_store(out, views, model.name, overwrite)
    shutil.rmtree(work)
    return problems


def _found_in(folder: Path) -> list[_Job]:
    """COCO_train2014_000000132417.jpg is image 132417, and desk.png is image "desk"."""
    jobs: dict[Id, _Job] = {}
    for file in photos_in(folder):
        image = image_id(file.stem)
        if image in jobs:
            raise InputError(
                f"{jobs[image].file} and {file} would both be image {image}. Rename one, or "
                "give the ids with --coco."
            )
        jobs[image] = _Job(image, file)
    return list(jobs.values())


def _listed_in(coco: Path, folder: Path) -> list[_Job]:
    """A photo that is not found gets the path where it should be, and is reported in its turn."""
    scenes = read_scenes(coco)
    found = find_photos(scenes, folder)
    return [
        _Job(
            scene.id,
            found.get(scene.id, folder / (scene.file_name or f"{scene.id}.jpg")),
            (scene.width, scene.height),
        )
        for scene in scenes
    ]


def _begin(work: Path, settings: dict[str, object]) -> None:
    """Make the folder for unfinished work, or check that the one there is from the same command."""
    text = json.dumps(settings)
    file = work / "settings.json"
    if not work.exists():
        with atomic(work) as draft:
            draft.mkdir()
            (draft / file.name).write_text(text)
    elif not file.is_file() or file.read_text(errors="replace") != text:
        raise InputError(
            f"{work} is from a run with other photos, another detector or another number of "
            "regions. Repeat that command to finish it, or delete the folder to start again."
        )


def _parts(work: Path) -> Iterator[RegionStore]:
    return map(RegionStore, sorted(work.glob("part-*")))


def _save(work: Path, views: list[View]) -> None:
    # Emptied first, so that a write which is interrupted late is not repeated.
    finished, views[:] = views[:], []
    if finished:
        number = max((int(part.name[5:]) for part in work.glob("part-*")), default=0) + 1
        write_store(work / f"part-{number:06}", finished)


def _detect(model: Detector, jobs: list[_Job], regions: int, problems: list[str]) -> list[View]:
    loaded: dict[_Job, Image.Image] = {}
    for job in jobs:
        try:
            loaded[job] = _load(job)
        except InputError as error:
            problems.append(str(error))
    views = model.regions(list(loaded.values()), regions)
    return [
        View(replace(view.scene, id=job.id, file_name=job.file.name), view.features)
        for job, view in zip(loaded, views, strict=True)
    ]


def _load(job: _Job) -> Image.Image:
    photo = load_photo(job.file)
    width, height = job.annotated_size or photo.size
    # A scaled copy is fine. Another shape means that the boxes were drawn before an EXIF turn.
    if abs(photo.width * height - photo.height * width) > 0.02 * photo.width * height:
        raise InputError(
            f"{job.file} is {photo.width} x {photo.height} when upright, but is annotated as "
            f"{width:g} x {height:g}."
        )
    return photo
