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
_TINY = 0.003  # As a share of the picture.
_NAMES = list(KINDS)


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
    return [
        Finding(kind_of(thing.label), thing.label, thing.box, "detr", signs)
        for thing, crowding in zip(
            things, _crowding([t.box for t in things], [t.label for t in things]), strict=True
        )
        for signs in [{"logit": log(thing.confidence / (1 - thing.confidence))} | crowding]
    ]


def by_owl(patches: Patches) -> list[Finding]:
    names = [_NAMES[place] for place in patches.best_names.tolist()]
    labels = torch.tensor([_NAMES.index(KINDS[name].label) for name in names])
    rows = batched_nms(patches.corners, patches.best_logits, labels, _SAME)
    rows = rows[_usable(patches, patches.best_logits)[rows]][:_MOST]
    boxes = list(map(_box, patches.corners[rows]))
    crowding = _crowding(boxes, labels[rows].tolist())
    return [
        Finding(KINDS[names[row]], names[row], box, "owl", signs)
        for row, box, crowded in zip(rows.tolist(), boxes, crowding, strict=True)
        for signs in [{"logit": float(patches.best_logits[row])} | crowded]
    ]


def by_both(proposals: Proposals, patches: Patches, owl: Owl) -> list[Finding]:
    """DETR's findings, checked and moved by OWL's opinion of them, and then OWL's others."""
    first = by_detr(proposals)
    findings = [_seconded(finding, patches, owl) for finding in first]
    for finding in by_owl(patches):
        if finding.kind.role != "coco":
            findings.append(finding)
            continue
        overlaps = [
            (other.box.iou(finding.box), other.kind is finding.kind)
            for other in findings[: len(first)]
        ]
        same = max((iou for iou, alike in overlaps if alike), default=0.0)
        rival = max((iou for iou, alike in overlaps if not alike), default=0.0)
        if same < _SAME:  # DETR knows this kind and saw none here, which is evidence.
            signs = finding.signs | {"detr's overlap": same, "detr's rival": rival}
            findings.append(finding._replace(source="owl, not detr", signs=signs))
    return findings


def by_name(patches: Patches, owl: Owl, name: str) -> list[Finding]:
    """Where the thing would be, if the person who named it is more likely right than not."""
    kind = kind_of(name)
    # A label stands for all of its kind's names, but a duck is not just any bird.
    logits = patches.logits(owl.embeddings(kind.names if name == kind.label else [name])).amax(1)
    behind = (patches.best_logits - logits).clamp(min=0)  # How much better another name fits.
    scores = logits - 0.3 * behind + 0.15 * box_area(patches.corners).clamp(min=1e-6).log()
    rows = nms(patches.corners, scores, _SAME)
    rows = rows[_usable(patches, logits)[rows]][:20]
    boxes = list(map(_box, patches.corners[rows]))
    findings = []
    for row, box, crowded in zip(rows, boxes, _crowding(boxes, [name] * len(boxes)), strict=True):
        signs = {
            "logit": float(logits[row]),
            "behind other names": float(behind[row]),
            "behind other boxes": float(scores[rows[0]] - scores[row]),
        }
        findings.append(Finding(kind, name, box, "name", signs | crowded))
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


def _crowding(boxes: Sequence[Box], labels: Sequence[object]) -> list[dict[str, float]]:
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
