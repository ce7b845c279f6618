"""Where photos lie in a folder, and which one belongs to a scene."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from whichone.game import Id, Scene
from whichone.progress import notice

_SUFFIXES = re.compile(
    r"\.(jpe?g?|jfif|a?png|hei[cf]s?|hif|avifs?|webp|tiff?|bmp|gif|p[bfgnp]m)", re.IGNORECASE
)
# COCO's releases name one photograph differently, but all end the name with its id.
_COCO_NAME = re.compile(r"(?:coco_[a-z]+\d{4}_)?(\d{12})\.\w+")


def image_id(name: str) -> Id:
    """COCO_train2014_000000132417 is image 132417. Other names stay as they are."""
    if not name:
        raise ValueError("it has no image id")
    number = re.fullmatch(r"(?:COCO_[a-z]+\d{4}_)?(\d{1,18})(?:\.jpg)?", name)
    return int(number[1]) if number else name


def photos_in(folder: Path) -> list[Path]:
    """The photos in a folder and its subfolders, linked ones too. Hidden files are left out."""
    photos, visited = [], set()
    for parent, subfolders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        files = (Path(parent, name) for name in names if not name.startswith("."))
        photos += [file for file in files if _SUFFIXES.fullmatch(file.suffix)]
    return sorted(photos)


def find_photos(scenes: Iterable[Scene], folder: Path) -> dict[Id, Path]:
    """Each scene's photo, by scene id. Scenes whose photo is not in the folder are left out.

    A photo lies at its `file_name`, or under that name in any subfolder, such as train2014.
    Without a `file_name`, it is the one named after the scene's id.
    """
    names = {scene.id: _file_name(scene) for scene in scenes}
    found = {image: folder / name for image, name in names.items() if (folder / name).is_file()}
    if len(found) == len(names):
        return found

    files, by_id, namesakes = defaultdict(list), defaultdict(list), defaultdict(set)
    for file in photos_in(folder):
        files[_key(file)].append(file)
        by_id[str(image_id(file.stem))].append(file)
    for name in names.values():
        namesakes[_key(name)].add(name)
    for image, name in names.items():
        if image not in found:
            key = _key(name)
            # Where left/1.jpg and right/1.jpg are both wanted, the name alone tells nothing.
            needed = 2 if len(namesakes[key]) > 1 else 0
            closest = _closest(name, files[key], needed) if key else by_id[str(image)]
            if len(closest) == 1 or (closest and _COCO_NAME.fullmatch(closest[0].name.casefold())):
                found[image] = closest[0]
            elif closest:
                notice(f"Image {image} could be {closest[0]} or {closest[1]}, so neither is used.")
    return found


def _file_name(scene: Scene) -> Path:
    return Path((scene.file_name or "").replace("\\", "/"))


def _key(file: Path) -> str:
    name = file.name.casefold()
    return coco[1] if (coco := _COCO_NAME.fullmatch(name)) else name


def _closest(name: Path, files: list[Path], needed: int) -> list[Path]:
    """The files whose paths end most like the name, in at least `needed` parts."""

    def shared(file: Path) -> int:
        pairs = zip(reversed(file.absolute().parts), reversed(name.parts), strict=False)
        return len(list(takewhile(lambda pair: pair[0].casefold() == pair[1].casefold(), pairs)))

    most = max([needed, *map(shared, files)])
    return [file for file in files if shared(file) == most]
