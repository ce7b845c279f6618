"""The default detector's start-up, its time for a photo, and the share of objects that it finds.

    WHICHONE_DATA=... python benchmarks/detector.py [PHOTOS]

It uses the first 30 of the photographs that no setting was tuned on. There are 149.
"""

import os
import sys
import time
from pathlib import Path

from whichone.data.coco import read_coco
from whichone.vision.detector import DEFAULT_THRESHOLD, load_detector
from whichone.vision.photo import load_photo, sample_photo


def clocks():
    return time.perf_counter(), time.process_time()


def report(what, start, count=1):
    wall, cpu = ((now - then) / count for now, then in zip(clocks(), start, strict=True))
    print(f"{what}: {wall:.2f} s ({cpu:.2f} s of CPU time)")


start = clocks()
detector = load_detector()
detector.detect(sample_photo())
report("Importing PyTorch, loading the detector and the first photo", start)

data = Path(os.environ["WHICHONE_DATA"])
tuned_on = {scene.id for scene in read_coco(data / "scenes" / "train.json.gz")}
scenes = [s for s in read_coco(data / "photos" / "instances.json") if s.id not in tuned_on]
scenes = scenes[: int(sys.argv[1]) if sys.argv[1:] else 30]
start = clocks()
found = [detector.detect(load_photo(data / "photos" / s.file_name), 0.2).objects for s in scenes]
report(f"Each of {len(scenes)} photos", start, len(scenes))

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
