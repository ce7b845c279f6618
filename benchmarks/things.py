"""How often things outside COCO's classes are found: unprompted, and by name.

    WHICHONE_DATA=... python benchmarks/things.py [tune]

The things are boxes of at least 1,024 px that people drew. The `lvis` photographs are COCO's, which
the detectors may have been trained on. The `indoor` ones are not.
"""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

import whichone
from whichone.evaluation.photo import MIN_IOU, MIN_TARGET_AREA


class Tally(NamedTuple):
    """Of one photograph."""

    set: str
    hits: int
    tries: int
    candidates: int


def photographs(data, split):
    """Each photograph's set, its path, and the boxes of its things by category."""
    for line in (data / "people" / f"things.{split}.jsonl").read_text("utf-8").splitlines():
        record, things = json.loads(line), {}
        for thing in record["objects"]:
            box = whichone.Box(*thing["bbox"])
            if not thing["coco"] and box.area >= MIN_TARGET_AREA:
                things.setdefault(thing["category"], []).append(box)
        yield record["set"], data / "people" / "photos" / record["image"], things


def found_unprompted(data, split="test"):
    tallies = []
    for group, photo, things in photographs(data, split):
        candidates = whichone.start(photo).scene.objects
        hits = [
            any(candidate.box.iou(box) >= MIN_IOU for candidate in candidates)
            for boxes in things.values()
            for box in boxes
        ]
        tallies.append(Tally(group, sum(hits), len(hits), len(candidates)))
    return tallies


def found_by_name(data, split="test"):
    tallies = []
    for group, photo, things in photographs(data, split):
        hits = 0
        for category, boxes in things.items():
            match = whichone.start(photo, hint=f"the {category}")
            match.stop()
            hits += any(match.guess and match.guess.box.iou(box) >= MIN_IOU for box in boxes)
        tallies.append(Tally(group, hits, len(things), 0))
    return tallies


def rate(tallies):
    """The share found, with a 95% interval from resampling the photographs."""
    counts = np.array([(tally.hits, tally.tries) for tally in tallies if tally.tries])
    draws = np.random.default_rng(0).choice(counts, (2000, len(counts))).sum(1)
    low, high = np.percentile(100 * draws[:, 0] / draws[:, 1], [2.5, 97.5])
    hits, tries = counts.sum(0)
    return f"{hits / tries:.1%} ({low:.0f} to {high:.0f}) of {tries}"


def rows(data, split="test"):
    """For each measure: its name, and its result on all photographs, on `lvis` and on `indoor`."""

    def columns(tallies, shown):
        sets = [[tally for tally in tallies if tally.set == name] for name in ("lvis", "indoor")]
        return [shown(some) for some in (tallies, *sets)]

    def candidates(tallies):
        return f"{np.mean([tally.candidates for tally in tallies]):.1f}"

    unprompted = found_unprompted(data, split)
    yield "Found unprompted", *columns(unprompted, rate)
    yield "Candidates a photo", *columns(unprompted, candidates)
    yield "Found by name", *columns(found_by_name(data, split), rate)


if __name__ == "__main__":
    print("| Measure | All | lvis | indoor |\n|---|---|---|---|")
    for row in rows(Path(os.environ["WHICHONE_DATA"]), *sys.argv[1:2]):
        print(f"| {' | '.join(row)} |", flush=True)
