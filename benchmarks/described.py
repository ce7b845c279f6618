"""The people's descriptions and the labelled looks under WHICHONE_DATA, for other benchmarks."""

import csv
import json
import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from whichone import Box, Object, Scene
from whichone.data.coco import read_coco
from whichone.language.colour_names import COLOURS

DATA = Path(os.environ["WHICHONE_DATA"])
MATERIALS = ("wood", "metal", "plastic", "glass", "ceramic", "fabric", "leather", "paper")
# Where a labelled object has none of a group, it could not be told. Any other look is then absent.
GROUPS = (COLOURS, MATERIALS, ("man", "woman"), ("standing", "sitting", "lying"))


class Described(NamedTuple):
    photo: Path
    scene: Scene
    descriptions: list[tuple[str, int]]
    """Each with its target's index."""


class Labelled(NamedTuple):
    photo: Path
    scene: Scene
    looks: dict[int, set[str]]
    """By the object's index."""
    only_colours: bool

    def truth(self, index, look):
        """None if it was not labelled."""
        group = next((group for group in GROUPS if look in group), None)
        if self.only_colours and group is not COLOURS:
            return None
        return None if group and self.looks[index].isdisjoint(group) else look in self.looks[index]


def described(split):
    for line in (DATA / "people" / f"descriptions.{split}.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        things = [Object(i, o["category"], Box(*o["bbox"])) for i, o in enumerate(row["objects"])]
        yield Described(
            DATA / "people" / "photos" / row["image"],
            Scene(row["width"], row["height"], tuple(things)),
            [(said["text"], said["target"]) for said in row["descriptions"]],
        )


def rivals(scene, target):
    """The other objects of its category, the largest first."""
    things = scene.objects
    alike = [at for at, t in enumerate(things) if t.label == things[target].label and at != target]
    return sorted(alike, key=lambda at: -things[at].box.area)


def labelled(split):
    """Both files are model-labelled: a model looked at each object on a contact sheet, without the
    predictions, and wrote what it would say yes to. The objects are random samples of COCO's boxes
    (the COCO Consortium, CC BY 4.0): of at least 1,024 px for colour_labels.csv, and of 1.5% of the
    picture for look_labels.csv. No photograph is in both splits."""
    looks = defaultdict(dict)
    for row in _rows("look_labels.csv", split):
        looks[row["image"]][int(row["object"])] = set(row["looks"].split())
    for photo, scene, _ in described(split):
        if photo.name in looks:
            yield Labelled(photo, scene, looks[photo.name], only_colours=False)

    scenes = {scene.id: scene for scene in read_coco(DATA / "photos" / "instances.json")}
    colours = defaultdict(dict)
    for row in _rows("colour_labels.csv", split):
        box = Box(*(float(row[name]) for name in Box._fields))
        overlaps = [thing.box.iou(box) for thing in scenes[int(row["image"])].objects]
        colours[int(row["image"])][overlaps.index(max(overlaps))] = set(row["colours"].split())
    for image, found in colours.items():
        yield Labelled(DATA / "photos" / scenes[image].file_name, scenes[image], found, True)


def _rows(name, split):
    with Path(__file__).with_name(name).open() as file:
        return [row for row in csv.DictReader(file) if row["split"] == split]
