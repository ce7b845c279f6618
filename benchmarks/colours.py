"""How often the colours that whichone is sure of are right.

    WHICHONE_DATA=... python benchmarks/colours.py

colour_labels.csv is model-labelled: a model looked at each object on a contact sheet, without the
predictions, and gave the one or two colours that it would say yes to, or none. The objects are a
random sample of COCO's boxes (the COCO Consortium, CC BY 4.0) of at least 1,024 px. The rules were
tuned on the "tune" rows alone, which come from other photographs than the "test" rows.
"""

import csv
import os
import time
from functools import cache
from pathlib import Path

from whichone.data.coco import read_coco
from whichone.game import Box
from whichone.vision.colours import with_colours
from whichone.vision.photo import load_photo

photos = Path(os.environ["WHICHONE_DATA"]) / "photos"
scenes = {scene.id: scene for scene in read_coco(photos / "instances.json")}
seconds = []


@cache
def coloured(image):
    photo = load_photo(photos / scenes[image].file_name)
    start = time.process_time()
    scene = with_colours(scenes[image], photo)
    seconds.append(time.process_time() - start)
    return scene


with Path(__file__).with_name("colour_labels.csv").open() as file:
    rows = list(csv.DictReader(file))
for split in ("tune", "test"):
    labelled = [row for row in rows if row["split"] == split]
    right = []
    for row in labelled:
        box = Box(*(float(row[name]) for name in Box._fields))
        thing = max(coloured(int(row["image"])).objects, key=lambda thing: thing.box.iou(box))
        right += [colour in row["colours"].split() for colour in thing.attributes]
    print(
        f"{split}: sure of {len(right)} of {len(labelled)} objects "
        f"({len(right) / len(labelled):.1%}); right on {sum(right)} ({sum(right) / len(right):.1%})"
    )
print(f"{1000 * sum(seconds) / len(seconds):.1f} ms of CPU time a photo")
