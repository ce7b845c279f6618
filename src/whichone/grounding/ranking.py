"""Which object a description picks out of a photograph: a conditional logit over the evidence.

A first round, without the vision model, chooses the few objects that are worth a look.
"""

from typing import NamedTuple

import numpy as np

from whichone.grounding.fitted import fitted
from whichone.grounding.judging import Judge, Parts
from whichone.grounding.placing import places_of
from whichone.grounding.verdict import BEST, Verdict
from whichone.language.english.parsing import Description
from whichone.language.meaning import Flags, Floats

MOST_COMPARED = 6
_HOPELESS = 5.0  # Log odds behind the leader, past which no look can help.
_SIZE_RANGE = 3.0  # In log area. Yet smaller things are no less likely, so that they can be found.
PROMINENCE = ("size", "backdrop")
"""The features that say what people tend to mean, and not what was said."""


class Ranking(NamedTuple):
    said: Floats
    """Log odds from the words."""
    prominence: Floats
    parts: Parts
    seen: Flags


def rank(judge: Judge, said: Description, text: str, in_play: Flags | None) -> Ranking:
    """`text` is what the vision model is told."""
    first = glance(judge, said, in_play)
    seen = shortlist(judge, first, in_play) if said.words else judge.nobody
    if not seen.any():
        return first
    second = _round(judge, said, text, in_play, seen)
    # The look shares out anew what the first round gave to the shortlist.
    before, after = (np.logaddexp.reduce((r.said + r.prominence)[seen]) for r in (first, second))
    return second._replace(
        said=np.where(seen, second.said - after + before, first.said),
        prominence=np.where(seen, second.prominence, first.prominence),
    )


def glance(judge: Judge, said: Description, in_play: Flags | None) -> Ranking:
    return _round(judge, said, "", in_play, judge.nobody)


def shortlist(judge: Judge, first: Ranking, in_play: Flags | None) -> Flags:
    if judge.sight is None:
        return judge.nobody
    prior = [thing.confidence * thing.salience for thing in judge.layout.scene.objects]
    odds = first.said + np.log(np.array(prior) + 1e-6)
    # Those out of play still get a look if they fit far better.
    odds += first.prominence if in_play is None else _HOPELESS * in_play
    odds[~judge.sight.visible] = -np.inf
    chosen = odds > odds.max() - _HOPELESS
    chosen[np.argsort(-odds)[MOST_COMPARED:]] = False
    return chosen


def features(
    judge: Judge, said: Description, text: str, parts: Parts, seen: Flags
) -> dict[str, Floats]:
    zeros, scores = np.zeros(len(seen)), judge.geometry.scores

    def logs(verdicts: list[Verdict], floor: float) -> Floats:
        return sum((np.log(floor + (1 - floor) * verdict[BEST]) for verdict in verdicts), zeros)

    labelled = judge.kinds_of(said, judge.nobody) if seen.any() else parts.kinds
    kind, area = logs(labelled, 0.005), judge.layout.measures[:, 2]
    named = kind.max() > -1.5 and bool(labelled)
    size = np.log(area.clip(1e-9, 0.5))
    places = [] if said.ordinals else places_of(said)

    def towards(**sides: Floats) -> Floats:
        return sum((sides[place] for place in places if place in sides), zeros)

    columns = {
        "size": (size - size[kind > kind.max() - 1].max()).clip(-_SIZE_RANGE, 0),
        "backdrop": (area > 0.5) * ~judge.kinds.people * float(not named),
        "kind": kind,
        "looks": logs(parts.looks, 0.05) / max(len(parts.looks), 1) ** 0.5,
        "links": logs(parts.links, 0.1),
        "place": logs(parts.places, 0.03),
        "middle": towards(middle=-abs(scores["left"])),
        "across": towards(left=scores["left"], right=scores["right"]),
        "down": towards(top=scores["top"], bottom=scores["bottom"]),
        "depth": towards(front=scores["bottom"], back=scores["top"]),
    }
    if judge.sight is not None and seen.any():
        columns["sex or age"] = logs(parts.kinds, 0.03) - logs(labelled, 0.03)
        columns["likeness"] = zeros.copy()
        columns["likeness"][seen] = judge.sight.likeness(text, np.flatnonzero(seen).tolist())
    return columns


def _round(
    judge: Judge, said: Description, text: str, in_play: Flags | None, seen: Flags
) -> Ranking:
    parts = judge.parts(said, seen, in_play)
    columns = features(judge, said, text, parts, seen)
    weights = fitted()["second round" if seen.any() else "first round"]
    terms = {name: w * column for w, (name, column) in zip(weights, columns.items(), strict=True)}
    prominence = np.sum([terms.pop(name) for name in PROMINENCE], axis=0)
    certain = [np.log(0.005 + verdict[BEST]) for verdict in (*parts.denials, *parts.given)]
    return Ranking(np.sum([*terms.values(), *certain], axis=0), prominence, parts, seen)
