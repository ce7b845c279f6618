"""Annotated data sets, in COCO's format or YOLO's."""

from pathlib import Path

from whichone.data.coco import read_coco
from whichone.data.games import SPLITS
from whichone.data.yolo import YoloSet, description_file, is_yolo
from whichone.errors import InputError
from whichone.game import Scene


def read_scenes(
    path: str | Path, problems: list[str] | None = None, split: str | None = None
) -> list[Scene]:
    """Every image with its candidates, from a COCO file, or a YOLO data.yaml or its folder.

    Given a list of problems, add each bad annotation or image to it and go on. `split` picks from
    a YOLO set; a COCO file is one split already.
    """
    path = Path(path)
    if is_yolo(path):
        return YoloSet(path).scenes(problems, split)
    if path.is_dir():
        raise InputError(f"{path} is a folder without a YOLO data.yaml. Name a COCO file in it.")
    return read_coco(path, problems)


def scene_splits(source: Path) -> dict[str, Path]:
    """What to give `read_scenes` for train, valid and test. Empty if the folder holds games."""
    if any(source.glob("*.jsonl*")):
        return {}
    if file := description_file(source):
        splits = YoloSet(file).splits
        if missing := [split for split in SPLITS if split not in splits]:
            raise InputError(f"{file} has no {missing[0]} images. It needs train, val and test.")
        return dict.fromkeys(SPLITS, file)
    found = {
        split: path
        for split in SPLITS
        for ending in ("json", "json.gz")
        if (path := source / f"{split}.{ending}").is_file()
    }
    if found and (missing := [split for split in SPLITS if split not in found]):
        raise InputError(f"{source} lacks {missing[0]}.json.gz, the scenes of that split.")
    return found
