"""Makes the two files that ship beside vision/kinds.txt.

    WHICHONE_DATA=... python benchmarks/detector_fit.py

kinds.safetensors holds OWL-ViT's embedding of each everyday name. calibration.json holds the
weights that turn a finding's signs into its chance. They are fitted on the photographs of the train
scenes. Only COCO's kinds are annotated there in full, so theirs stand for all kinds.
"""

import json
import os
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from detector_rates import tuning_scenes
from safetensors.torch import save_file

from whichone.game import Box
from whichone.language.labels import COCO_SUPERCATEGORY
from whichone.vision import findings
from whichone.vision.candidates import CONVINCING
from whichone.vision.detector import DETR, OWL_VIT, load_detector
from whichone.vision.kinds import KINDS
from whichone.vision.owl import EMBEDDINGS
from whichone.vision.photo import load_photo

RIDGE = 2.0


def judged(found, scene):
    """Each finding of a COCO kind, and whether it is the first to match an annotated object."""
    scale = np.array([scene.width, scene.height] * 2)
    free = [(thing.label, Box(*(thing.box / scale))) for thing in scene.objects]
    for finding in found:
        if finding.kind.role == "coco":
            alike = [entry for entry in free if entry[0] == finding.kind.label]
            match = max(alike, key=lambda entry: entry[1].iou(finding.box), default=None)
            real = match is not None and match[1].iou(finding.box) >= 0.5
            if real:
                free.remove(match)
            yield finding, real


def logistic_regression(examples):
    """The weights of the signs, by Newton's method."""
    signs = list(examples[0][0].signs)
    x = np.array([[1, *(finding.signs[sign] for sign in signs)] for finding, _ in examples])
    y = np.array([real for _, real in examples])
    weights, ridge = np.zeros(x.shape[1]), np.diag([0] + [RIDGE] * len(signs))
    for _ in range(20):
        chances = 1 / (1 + np.exp(-x @ weights))
        hessian = (x.T * chances * (1 - chances)) @ x + ridge
        weights -= np.linalg.solve(hessian, x.T @ (chances - y) + ridge @ weights)
    return dict(zip(["bias", *signs], weights.round(3).tolist(), strict=True))


data = Path(os.environ["WHICHONE_DATA"])
detr, owl = load_detector(DETR.name).backend, load_detector(OWL_VIT.name).backend
rows = owl.embeddings(list(KINDS)).half()
save_file({name: row.clone() for name, row in zip(KINDS, rows, strict=True)}, EMBEDDINGS)

examples, named, chooser = defaultdict(list), [], random.Random(0)
for scene in tuning_scenes(data):
    photo = load_photo(data / "photos" / scene.file_name)
    (proposals,), patches = detr([photo]), owl.patches(photo)
    both = findings.by_both(proposals, patches, owl)
    lists = [findings.by_detr(proposals), findings.by_owl(patches), both]
    # A name is mostly that of something in the photo: here, about three times in four.
    present = {thing.label for thing in scene.objects}
    absent = chooser.choice(sorted(COCO_SUPERCATEGORY.keys() - present))
    for name in sorted(present - {"person"} | {absent}):
        lists.append(findings.by_name(patches, owl, name))
        named.append((name in present, lists[-1]))
    for found in lists:
        for finding, real in judged(found, scene):
            examples[finding.source].append((finding, real))

findings.WEIGHTS.update({source: logistic_regression(some) for source, some in examples.items()})
findings.CALIBRATION.write_text(json.dumps(findings.WEIGHTS, indent=2) + "\n")
for source, some in examples.items():
    print(f"{source}: {len(some):,} findings, {sum(real for _, real in some):,} of them real")
for there, word in ((True, "present"), (False, "absent")):
    best = [max((f.chance for f in found), default=0) for its, found in named if its == there]
    print(f"Of {len(best)} {word} names, {np.mean(np.array(best) >= CONVINCING):.1%} are found")
