"""Which object a description picks out of a photograph: a conditional logit over the evidence.

A first round, without the vision model, chooses the few objects that are worth a look.
"""

from typing import NamedTuple

import numpy as np

from whichone.grounding.fitted import fitted
from whichone.grounding.judging import Judge, Parts
from whichone.grounding.placing import places_of
from whichone.grounding.verdict import BEST, Flags, Floats, Verdict
from whichone.language.english.parsing import Description

MOST_COMPARED = 6
_HOPELESS = 5.0  # Log odds behind the leader, past which no look can help.
_SIZE_RANGE = 2.5  # In log area. Yet smaller things are no less likely, so that they can be found.
_DIRECTIONS = {"across": ("left", "right"), "down": ("top", "bottom")}
FEATURES = (
    *("size", "central", "kind", "looks", "links", "place", "middle", "person"),
    *_DIRECTIONS,
    *("likeness", "unseen"),
)
_PROMINENCE = 2  # The first features, which say what people tend to mean, not what was said.


class Ranking(NamedTuple):
    said: Floats
    """Log odds from the words."""
    prominence: Floats
    """Log odds from size and centrality."""
    parts: Parts
    seen: Flags


def rank(judge: Judge, said: Description, text: str, in_play: Flags | None) -> Ranking:
    """`text` is what the vision model is told."""
    first = glance(judge, said, in_play)
    if judge.sight is None or not said.words:
        return first
    return _round(judge, said, text, in_play, shortlist(judge, first, in_play))


def glance(judge: Judge, said: Description, in_play: Flags | None) -> Ranking:
    return _round(judge, said, "", in_play, judge.nobody)


def shortlist(judge: Judge, first: Ranking, in_play: Flags | None) -> Flags:
    prior = [thing.confidence * thing.salience for thing in judge.layout.scene.objects]
    odds = first.said + first.prominence + np.log(np.array(prior) + 1e-6)
    if judge.sight is not None:
        odds[~judge.sight.visible] = -np.inf
    if in_play is not None:  # Those out of play still get a look, if they fit far better.
        odds[~in_play] -= _HOPELESS
    chosen = odds > odds.max() - _HOPELESS
    chosen[np.argsort(-odds)[MOST_COMPARED:]] = False
    return chosen


def features(judge: Judge, said: Description, text: str, parts: Parts, seen: Flags) -> Floats:
    """[object, FEATURES]"""
    zeros, scores = np.zeros(len(seen)), judge.geometry.scores

    def logs(verdicts: list[Verdict], floor: float) -> Floats:
        return sum((np.log(floor + (1 - floor) * verdict[BEST]) for verdict in verdicts), zeros)

    kind, size = logs(parts.kinds, 0.005), np.log(judge.layout.measures[:, 2] + 1e-9)
    largest = size[kind > kind.max() - 1].max()
    places = [] if said.ordinals else places_of(said)
    off_centre = abs(scores["left"])
    likeness = zeros.copy()
    if judge.sight is not None and seen.any():
        found = judge.sight.likeness(text, np.flatnonzero(seen).tolist())
        likeness[seen] = found - found.mean()
    columns = {
        "size": (size - largest).clip(-_SIZE_RANGE, 0) * ("small" not in places),
        "central": -off_centre * (not parts.places),
        "kind": kind,
        "looks": logs(parts.looks, 0.03),
        "links": logs(parts.links, 0.1),
        "place": logs(parts.places, 0.03),
        "middle": -off_centre * ("middle" in places),
        "person": judge.kinds.people * (not parts.kinds and not said.colours),
        **{
            name: sum((scores[place] for place in places if place in along), zeros)
            for name, along in _DIRECTIONS.items()
        },
        "likeness": likeness,
        "unseen": ~seen * seen.any(),
    }
    return np.stack([columns[name] for name in FEATURES], axis=1)


def _round(
    judge: Judge, said: Description, text: str, in_play: Flags | None, seen: Flags
) -> Ranking:
    parts = judge.parts(said, seen, in_play)
    terms = features(judge, said, text, parts, seen)
    terms *= fitted()["second round" if seen.any() else "first round"]
    certain = sum(np.log(0.005 + verdict[BEST]) for verdict in (*parts.denials, *parts.given))
    words, prominence = terms[:, _PROMINENCE:].sum(axis=1), terms[:, :_PROMINENCE].sum(axis=1)
    return Ranking(words + certain, prominence, parts, seen)
