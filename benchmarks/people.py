"""The measures on people's words and things, for the README.

    WHICHONE_DATA=... python benchmarks/people.py [--split tune] [ROW ...]

Intervals are 95%, from resampling the photographs. The models may have been trained on COCO's
photographs; the `indoor` ones are not COCO's.
"""

import argparse
import re
from functools import partial

import photo_track
import things
from described import DATA, described, rivals
from things import Tally, rate

import whichone
from whichone.evaluation.photo import MIN_IOU
from whichone.vision.photo import load_photo


def boxes_given(photo, scene, text, target):
    match = whichone.start(scene, photo=photo, hint=text)
    match.stop()
    yield "Described, boxes given", match.guess is not None and match.guess.id == target.id


def photo_alone(photo, scene, text, target):
    match = whichone.start(photo, hint=text)
    match.stop()
    yield "Described, photo alone", overlaps(match.guess, target)


def then_asked(photo, scene, text, target):
    match = whichone.start(photo, hint=text)
    while not match.done:
        match.answer(whichone.answer(match.question, scene, target))
    yield "Described, then asked", overlaps(match.guess, target)
    yield "Questions", len(match.turns)


def firm_answers(photo, scene, text, target):
    question = f"is it the {re.sub(r'^(?:the|an?) ', '', text, flags=re.IGNORECASE)}?"
    for rival in rivals(scene, scene.objects.index(target))[:1]:
        for thing, right, false in ((target, "yes", "no"), (scene.objects[rival], "no", "yes")):
            said = whichone.answer(question, scene, thing, photo=photo)
            yield "Firm answers, right", said == right
            yield "Firm answers, false", said == false


def overlaps(guess, target):
    return guess is not None and guess.box.iou(target.box) >= MIN_IOU


def described_rows(measures, split):
    """One photograph at a time, so that its detections and crops are worked out once."""
    tallies = {}
    for path, scene, descriptions in described(split):
        photo, results = load_photo(path), {}
        for measure in measures:
            for text, target in descriptions:
                for name, result in measure(photo, scene, text, scene.objects[target]):
                    results.setdefault(name, []).append(result)
        for name, found in results.items():
            tallies.setdefault(name, []).append(Tally("", sum(found), len(found), 0))
    for name, found in tallies.items():
        mean = sum(tally.hits for tally in found) / sum(tally.tries for tally in found)
        yield name, f"{mean:.2f}" if name == "Questions" else rate(found), "", ""


DESCRIBED = {"given": boxes_given, "alone": photo_alone, "asked": then_asked, "firm": firm_answers}
ROWS = [*DESCRIBED, "things", "track"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument("--split", choices=["tune", "test"], default="test")
    arguments = parser.parse_args()
    rows, show = arguments.rows or ROWS, partial(print, flush=True)
    if set(rows) - set(ROWS):
        parser.error(f"the rows are {', '.join(ROWS)}")

    show("| Measure | All | lvis | indoor |\n|---|---|---|---|")
    for row in described_rows([DESCRIBED[n] for n in rows if n in DESCRIBED], arguments.split):
        show(f"| {' | '.join(row)} |")
    for row in things.rows(DATA, arguments.split) if "things" in rows else ():
        show(f"| {' | '.join(row)} |")
    if "track" in rows:
        show()
        photo_track.report(DATA, tune=arguments.split == "tune")
