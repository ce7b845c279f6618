"""What the detectors offer, each with the signs that tell whether it is real.

A logistic regression over the signs gives the chance, with weights for each source of findings.
`benchmarks/detector_fit.py` fits them.
"""

import json
from collections.abc import Sequence
from math import exp, log
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torchvision.ops import batched_nms, box_area, box_iou, nms

from whichone.game import Box
from whichone.vision.backend import Proposals
from whichone.vision.detector import merged
from whichone.vision.kinds import KINDS, Kind, kind_of
from whichone.vision.owl import Owl, Patches

CALIBRATION = Path(__file__).with_name("calibration.json")
WEIGHTS: dict[str, dict[str, float]] = json.loads(CALIBRATION.read_bytes())

_LEAST_SCORE = 0.03  # Of DETR.
_LEAST_LOGIT = -4.0  # Of OWL.
_MOST = 120  # Findings of OWL.
_SAME = 0.5  # Boxes of one kind that overlap this much (IoU) are one object.
_OWL_SHARE = 0.3  # Of a box that both detectors found.
_TINY, _LARGE = 0.003, 0.02  # As shares of the picture.
_NAMES = list(KINDS)
_LABELS = torch.tensor([_NAMES.index(kind.label) for kind in KINDS.values()])


class Finding(NamedTuple):
    kind: Kind
    name: str
    """The one of its kind's names that it was found by."""
    box: Box
    """In shares of the photo."""
    source: str
    signs: dict[str, float]

    @property
    def chance(self) -> float:
        """That an object of this kind overlaps the box at IoU 0.5, and no surer box has it."""
        weights = WEIGHTS[self.source]
        logit = weights["bias"] + sum(weights[sign] * value for sign, value in self.signs.items())
        return min(1 / (1 + exp(-logit)), 0.999)


def by_detr(proposals: Proposals) -> list[Finding]:
    things = merged(proposals, (1, 1), _LEAST_SCORE).scene.objects
    boxes, labels = [thing.box for thing in things], [thing.label for thing in things]
    findings = []
    for thing, signs in zip(things, _box_signs(boxes, labels), strict=True):
        signs["logit"] = log(thing.confidence / (1 - thing.confidence))
        findings.append(Finding(kind_of(thing.label), thing.label, thing.box, "detr", signs))
    return findings


def by_owl(patches: Patches) -> list[Finding]:
    """Each patch under the everyday name that fits it best."""
    rows = batched_nms(patches.corners, patches.best_logits, _LABELS[patches.best_names], _SAME)
    rows = rows[_usable(patches, patches.best_logits)[rows]][:_MOST]
    names = [_NAMES[place] for place in patches.best_names[rows].tolist()]
    boxes, labels = list(map(_box, patches.corners[rows])), [KINDS[name].label for name in names]
    findings = []
    for row, name, box, signs in zip(rows, names, boxes, _box_signs(boxes, labels), strict=True):
        signs["logit"] = float(patches.best_logits[row])
        if KINDS[name].role == "thing":
            # A huge box of a COCO kind is the photo's subject. Of another, it is often a mistake.
            signs["size"] = min(signs["size"], log(_LARGE))
        findings.append(Finding(KINDS[name], name, box, "owl", signs))
    return findings


def by_both(proposals: Proposals, patches: Patches, owl: Owl) -> list[Finding]:
    """DETR's findings, checked and moved by OWL's opinion of them, and then OWL's others."""
    first = [_seconded(finding, patches, owl) for finding in by_detr(proposals)]
    others = []
    for finding in by_owl(patches):
        if finding.kind.role != "coco":
            others.append(finding)
            continue
        overlaps = [(other.box.iou(finding.box), other.kind is finding.kind) for other in first]
        same = max((iou for iou, alike in overlaps if alike), default=0.0)
        rival = max((iou for iou, alike in overlaps if not alike), default=0.0)
        if same < _SAME:  # DETR knows this kind and saw none here, which is evidence.
            signs = finding.signs | {"detr's overlap": same, "detr's rival": rival}
            others.append(finding._replace(source="owl, not detr", signs=signs))
    return first + others


def by_name(patches: Patches, owl: Owl, name: str) -> list[Finding]:
    """Where the thing would be, if the person who named it is more likely right than not."""
    kind = kind_of(name)
    # A label stands for all of its kind's names, but a duck is not just any bird.
    logits = patches.logits(owl.embeddings(kind.names if name == kind.label else [name])).amax(1)
    behind = (patches.best_logits - logits).clamp(min=0)  # How much better another name fits.
    # Without the area, a cabinet's door wins over the cabinet.
    scores = logits - 0.3 * behind + 0.15 * box_area(patches.corners).clamp(min=1e-6).log()
    rows = nms(patches.corners, scores, _SAME)
    rows = rows[_usable(patches, logits)[rows]][:20]
    boxes = list(map(_box, patches.corners[rows]))
    findings = []
    for row, box, of_box in zip(rows, boxes, _box_signs(boxes, [name] * len(boxes)), strict=True):
        signs = {
            "logit": float(logits[row]),
            "behind other names": float(behind[row]),
            "behind other boxes": float(scores[rows[0]] - scores[row]),
        }
        findings.append(Finding(kind, name, box, "name", signs | of_box))
    return findings


def _seconded(finding: Finding, patches: Patches, owl: Owl) -> Finding:
    x, y, width, height = finding.box
    corners = torch.tensor([x, y, x + width, y + height])
    overlaps = box_iou(corners[None], patches.corners)[0].nan_to_num()
    logits = patches.logits(owl.embeddings(finding.kind.names)).amax(1)
    near = overlaps >= _SAME
    row = logits.where(near, -99).argmax()
    support = max(float(logits[row]), -6.0) if near[row] else -6.0
    rival = float(patches.best_logits[row] - logits[row]) if near[row] else 0.0
    if support > _LEAST_LOGIT:
        corners = corners.lerp(patches.corners[row], _OWL_SHARE)
    signs = {
        "owl's logit": support,
        "owl's rival": max(rival, 0),
        "owl's overlap": float(overlaps[row] * near[row]),
    }
    return finding._replace(box=_box(corners), source="detr and owl", signs=finding.signs | signs)


def _usable(patches: Patches, logits: Tensor) -> Tensor:
    return (logits > _LEAST_LOGIT) & (box_area(patches.corners) > 1e-6)


def _box(corners: Tensor) -> Box:
    left, top, right, bottom = corners.clamp(0, 1).tolist()
    return Box(left, top, right - left, bottom - top)


def _box_signs(boxes: Sequence[Box], labels: Sequence[object]) -> list[dict[str, float]]:
    """The signs in each box's size, and in the surer boxes, which come before it."""
    signs = []
    for place, (box, label) in enumerate(zip(boxes, labels, strict=True)):
        surer = zip(boxes[:place], labels, strict=False)
        touching = [(other, its == label) for other, its in surer if box.intersection(other)]
        alike = [other for other, same in touching if same]
        signs.append(
            {
                "size": log(box.area),
                "tiny": 1 / (1 + (box.area / _TINY) ** 2),
                "overlap": max((box.iou(other) for other in alike), default=0.0),
                "inside": max((box.intersection(o) / box.area for o in alike), default=0.0),
                "around": max((box.intersection(o) / o.area for o in alike), default=0.0),
                "rival": max((box.iou(o) for o, same in touching if not same), default=0.0),
            }
        )
    return signs
