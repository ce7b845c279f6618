"""Measures the detector's faults that the Protocol track imitates (play/viewers.py).

    WHICHONE_DATA=... python benchmarks/detector_rates.py

It uses only the photographs that belong to the train scenes.
"""

import json
import os
from math import log
from pathlib import Path
from statistics import mean, pstdev

from whichone.data.coco import read_coco
from whichone.play.viewers import MISSED

CONFIDENT = 0.5


def rates(pairs):
    """From pairs of an annotated scene and its detections."""
    missed = {limit: [] for limit, _ in MISSED}
    doubled, mislabelled, errors = [], [], []
    for scene, found in pairs:
        claims = {thing.id: [] for thing in scene.objects}
        for region in found.objects:
            nearest = max(scene.objects, key=lambda thing: thing.box.iou(region.box))
            if region.confidence >= CONFIDENT and nearest.box.iou(region.box) >= 0.3:
                claims[nearest.id].append(region)
        for thing in scene.objects:
            regions = [r for r in claims[thing.id] if r.box.iou(thing.box) >= 0.5]
            share = thing.box.area / (scene.width * scene.height)
            missed[next(limit for limit in missed if share < limit)].append(not regions)
            if regions:
                true, seen = thing.box, regions[0].box
                doubled.append(len(claims[thing.id]) > 1)
                mislabelled.append(regions[0].label != thing.label)
                errors += [
                    (seen.centre[0] - true.centre[0]) / true.width,
                    (seen.centre[1] - true.centre[1]) / true.height,
                    log(seen.width / true.width),
                    log(seen.height / true.height),
                ]
    return {
        "missed": {str(limit): round(mean(flags), 3) for limit, flags in missed.items()},
        "doubled": round(mean(doubled), 3),
        "mislabelled": round(mean(mislabelled), 3),
        "jitter": round(pstdev(errors), 3),
    }


def tuning_scenes(data):
    train = {scene.id for scene in read_coco(data / "scenes/train.json.gz")}
    return [scene for scene in read_coco(data / "photos/instances.json") if scene.id in train]


if __name__ == "__main__":
    from whichone.vision.detector import load_detector
    from whichone.vision.photo import load_photo

    data, detector = Path(os.environ["WHICHONE_DATA"]), load_detector()
    scenes = tuning_scenes(data)
    found = (detector.detect(load_photo(data / "photos" / s.file_name), CONFIDENT) for s in scenes)
    print(json.dumps(rates(zip(scenes, found, strict=True))))
