"""The share of objects that the default detector finds.

    WHICHONE_DATA=... python benchmarks/detector.py [PHOTOS]

It uses the first 30 of the photographs that no setting was tuned on. There are 149.
"""

import os
import sys
from pathlib import Path

from whichone.data.coco import read_coco
from whichone.vision.detector import DEFAULT_THRESHOLD, load_detector
from whichone.vision.photo import load_photo

detector = load_detector()
data = Path(os.environ["WHICHONE_DATA"])
tuned_on = {scene.id for scene in read_coco(data / "scenes" / "train.json.gz")}
scenes = [s for s in read_coco(data / "photos" / "instances.json") if s.id not in tuned_on]
scenes = scenes[: int(sys.argv[1]) if sys.argv[1:] else 30]
found = [detector.detect(load_photo(data / "photos" / s.file_name), 0.2).objects for s in scenes]

for threshold in (DEFAULT_THRESHOLD, 0.2):
    kept = [[thing for thing in things if thing.confidence >= threshold] for things in found]
    hits = [
        any(target.box.iou(thing.box) >= 0.5 for thing in things)
        for scene, things in zip(scenes, kept, strict=True)
        for target in scene.objects
        if target.box.area >= 1024
    ]
    print(
        f"Threshold {threshold}: finds {sum(hits) / len(hits):.1%} of {len(hits)} objects, "
        f"with {sum(map(len, kept)) / len(kept):.1f} boxes a photo"
    )
