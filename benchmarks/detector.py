"""How many of COCO's annotated objects `perceive` finds, and whether its confidences are true.

    WHICHONE_DATA=... python benchmarks/detector.py [DETECTOR]

It uses the photographs that no setting was tuned on.
"""

import os
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

from whichone.data.coco import read_coco
from whichone.evaluation.photo import MIN_IOU, MIN_TARGET_AREA
from whichone.language.labels import COCO_SUPERCATEGORY
from whichone.vision.perceive import perceive

data = Path(os.environ["WHICHONE_DATA"])
tuned_on = {scene.id for scene in read_coco(data / "scenes" / "train.json.gz")}
scenes = [s for s in read_coco(data / "photos" / "instances.json") if s.id not in tuned_on]

found, counts, claims = [], [], []
for scene in scenes:
    things = perceive(data / "photos" / scene.file_name, *sys.argv[1:2]).scene.objects
    counts.append(len(things))
    found += [
        any(target.box.iou(thing.box) >= MIN_IOU for thing in things)
        for target in scene.objects
        if target.box.area >= MIN_TARGET_AREA
    ]
    free = list(scene.objects)
    for thing in (thing for thing in things if thing.label in COCO_SUPERCATEGORY):
        alike = [one for one in free if one.label == thing.label]
        match = max(alike, key=lambda one: one.box.iou(thing.box), default=None)
        if real := match is not None and match.box.iou(thing.box) >= MIN_IOU:
            free.remove(match)
        claims.append((thing.confidence, real))

print(f"Finds {np.mean(found):.1%} of {len(found)} objects, with {np.mean(counts):.1f} candidates")
for low, high in pairwise((0, 0.2, 0.4, 0.6, 0.8, 1)):
    band = [claim for claim in claims if low <= claim[0] < high]
    stated, real = np.mean(band, axis=0)
    print(f"Confidence {low} to {high}: {len(band)} boxes, {stated:.1%} stated, {real:.1%} real")
