"""The questions that might be put to a person, each with how readily people ask it."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from whichone.belief.fold import Belief
from whichone.belief.worlds import Worlds
from whichone.game import Answer, Id, Object, Scene, Turn
from whichone.language.attributes import facts_of
from whichone.language.colour_names import COLOUR_OF
from whichone.language.labels import COCO_SUPERCATEGORY, group_of
from whichone.language.meaning import (
    LONGEST_COUNT,
    ORDERS,
    SIDES,
    Beyond,
    Has,
    Kind,
    Meaning,
    Near,
    Rank,
    Seen,
    Shelved,
    Zone,
    either,
    names_kinds,
)
from whichone.players.planner.manners import seen

# The share of its gain that a question keeps. People ask for the kind; then for looks or a
# landmark; then for left and right; and for fractions and counts when nothing else will do.
_KIND, _GROUP, _TWO_KINDS = 1.0, 0.95, 0.75
_COLOUR, _LOOKS, _ROW, _LANDMARK = 0.95, 0.8, 0.5, 0.52
_END_OF_ORDER = {"left": 0.47, "right": 0.47, "biggest": 0.4, "top": 0.35, "bottom": 0.35}
_END_OF_ORDER |= {"smallest": 0.35}
_COUNTING = 0.25
_HOPE, _LEAST_HOPE = 0.85, 0.55  # With each kind that is denied, people turn sooner to places.
_AFTER_A_SKIP = 0.5  # Who cannot judge one look may not be able to judge the next.
_WIDER, _OUT_OF_TURN = 1.3, 0.65
_BEFORE_THE_KIND = 0.7  # What is left of an attribute's ease while the kind is open.
_ZONES = {"left": 0.5, "right": 0.5, "top": 0.36, "bottom": 0.36}
_ZONES |= {"left third": 0.34, "right third": 0.34, "top third": 0.27, "bottom third": 0.27}
_ZONES |= {"big": 0.2, "small": 0.2}

_WORTH_NAMING = 0.02  # The least chance of a kind that is asked about.
_SETTLED = 0.85  # A kind with this share of the belief, once the person has described the object.
_FITS_WELL = 0.5  # Words that fit no object this well settle no kind.
_MAX_PAIRED_KINDS = 6
_MAX_ANCHORS = 4
_SURE_ANCHOR = 0.85
_LANDMARK_AREA = 0.01  # As a share of the picture.
_PHANTOM = 0.6  # What is left of a kind's ease if there may well be none in the picture.
_MAX_LOOKED_AT = 6


class Proposal(NamedTuple):
    meaning: Meaning
    ease: float
    text: str | None = None
    """Its wording, where that is not the meaning's plain one."""
    chances: dict[Id, float] | None = None
    """Of a yes, where boxes cannot tell."""


_ZONE_PROPOSALS = [Proposal(Zone(name), ease) for name, ease in _ZONES.items()]


class Proposers:
    """Made once for a view."""

    def __init__(self, worlds: Worlds) -> None:
        self._layout = layout = worlds.plain
        things = layout.scene.objects
        self._kinds = list(layout.members)
        self._in_sight = {kind for kind in self._kinds if seen(kind, layout)}
        self._detected = worlds.detected
        self._members = np.array([layout.of_kind(kind) for kind in self._kinds], float)
        self._groups = dict(zip(layout.labels, map(group_of, things), strict=True))
        asked = {fact.words: fact.question for t in things for fact in facts_of(t, layout.scene)}
        self._attributes = [
            Proposal(Has(words), _COLOUR if words in COLOUR_OF else _LOOKS, asked[words])
            for words in layout.bearers
        ]
        # "The dog" must name one thing that a person is sure to find at once.
        anchors = [
            (-thing.box.area, label)
            for thing, label in zip(things, layout.labels, strict=True)
            if thing.confidence >= _SURE_ANCHOR
            and len(seen(label, layout)) == 1
            and (thing.confidence == 1 or _stands_out(thing, layout.scene))
        ]
        self._anchors = [label for _, label in sorted(anchors)]

    def propose(self, belief: Belief) -> list[Proposal]:
        chances = belief.chances[:-1]
        by_kind = (self._members.reshape(-1, len(chances)) @ chances / chances.sum()).tolist()
        shares = dict(zip(self._kinds, by_kind, strict=True))
        granted = granted_kinds(belief)
        settled = self._settled_kinds(belief, shares, granted)
        # Where the caller's objects are all of one kind, that goes without saying.
        alike = len(self._groups) == 1 and not self._detected
        named = any(kind in self._groups and kind not in self._groups.values() for kind in granted)
        kinds = [] if alike or named else list(self._of_kinds(belief, shares, granted))
        early = _BEFORE_THE_KIND if kinds and not settled else 1
        attributes = [each._replace(ease=each.ease * early) for each in self._attributes]
        proposals = [*kinds, *attributes, *_ZONE_PROPOSALS]
        for kind in settled:
            proposals += _of_order(kind, min(len(self._layout.members[kind]), 4))
        for anchor in [a for a in self._anchors if shares[a] < 0.3][:_MAX_ANCHORS]:
            proposals += _beside(anchor)
        proposals += self._of_rows(belief)
        if settled and belief.view.looks and belief.view.photo is not None:
            proposals += self._of_looks(belief)
        return proposals

    def _settled_kinds(
        self, belief: Belief, shares: dict[str, float], granted: set[str]
    ) -> list[str]:
        """The kinds that a question may take for granted."""
        # Once every other kind is ruled out, the last need not be asked for.
        unrefuted = belief.by_object(belief.unrefuted)[:-1]
        return [
            kind
            for kind, members in zip(self._kinds, self._members, strict=True)
            if kind in self._groups
            and shares[kind] >= 0.5
            and (kind in granted or members @ unrefuted >= 0.98 * unrefuted.sum() > 0)
        ]

    def _of_kinds(
        self, belief: Belief, shares: dict[str, float], granted: set[str]
    ) -> Iterator[Proposal]:
        likely = [kind for kind in shares if shares[kind] >= _WORTH_NAMING and kind not in granted]
        likely.sort(key=lambda kind: -shares[kind])
        denied = [heard.question for heard in belief.heard.values() if heard.answer is Answer.NO]
        hope = max(_HOPE ** sum(names_kinds(question.meaning) for question in denied), _LEAST_HOPE)
        narrowed = {self._groups.get(getattr(asked.meaning, "name", "")) for asked in denied}
        for kind in likely:
            # From wide to narrow: "furniture?" sounds odd after a no to "a chair?".
            group = self._groups.get(kind)
            too_soon = group in likely and shares[group or kind] > _WIDER * shares[kind]
            too_late = kind in narrowed
            ease = _KIND if kind in self._groups else _GROUP
            ease *= 1 if kind in self._in_sight else _PHANTOM
            yield Proposal(Kind(kind), hope * ease * (_OUT_OF_TURN if too_soon or too_late else 1))
        # Only like kinds go together: "a cup or a bowl?", never "a handbag or a train?".
        grouped = [kind for kind in likely if self._groups.get(kind)]
        for first, second in combinations(grouped[:_MAX_PAIRED_KINDS], 2):
            if self._groups[first] == self._groups[second]:
                early = _OUT_OF_TURN if self._groups[first] in likely else 1
                yield Proposal(either(Kind(first), Kind(second)), hope * _TWO_KINDS * early)

    def _of_rows(self, belief: Belief) -> Iterator[Proposal]:
        # One doubtful box would put every count out.
        if any(thing.confidence < _SURE_ANCHOR for thing in self._layout.scene.objects):
            return
        places = self._layout.shelf[:, belief.in_play]
        if not places.size or not places.all():
            return
        for side, (low, high), opposite in zip(
            SIDES, np.sort(places)[:, [0, -1]].tolist(), places[[1, 0, 3, 2]], strict=True
        ):
            # Nobody counts from the far end.
            for count in range(low, min(high, opposite.max() + 1, LONGEST_COUNT + 1)):
                ease = _ROW if side in SIDES[2:] else _COUNTING
                yield Proposal(Shelved(side, count, count), ease * 0.97**count)
                if count > low:
                    yield Proposal(Shelved(side, 1, count), ease * 0.95**count)

    def _of_looks(self, belief: Belief) -> Iterator[Proposal]:
        from whichone.grounding import looks

        chances, among = belief.chances[:-1], belief.in_play
        among[np.argsort(-chances)[_MAX_LOOKED_AT:]] = False
        if among.sum() < 2:
            return
        ids = [thing.id for thing in belief.view.scene.objects]
        skipped = (
            e.question for e in belief.events if isinstance(e, Turn) and e.answer is Answer.NA
        )
        hope = _AFTER_A_SKIP ** sum(isinstance(belief.read(text).meaning, Seen) for text in skipped)
        for look in looks(belief.view, among):
            if look.words not in self._layout.bearers:  # The caller's word wins.
                by_id = dict(zip(ids, look.chances.tolist(), strict=True))
                ease = hope * (_COLOUR if "colour" in look.topic else _LOOKS)
                yield Proposal(Seen(look.topic, look.words), ease, look.question, by_id)


def _stands_out(detection: Object, scene: Scene) -> bool:
    large = detection.box.area >= _LANDMARK_AREA * scene.width * scene.height
    return large and COCO_SUPERCATEGORY.get(detection.label, "accessory") != "accessory"


def granted_kinds(belief: Belief) -> set[str]:
    """The kinds that the person has said yes to, or has described."""
    kinds: set[str] = set()
    for question, answer, *_ in belief.heard.values():
        match question.meaning:
            case Kind(kind) | Rank(kind) if answer is Answer.YES:
                kinds.add(kind)
    if any(max(told.fits.values(), default=0) >= _FITS_WELL for told in belief.told):
        chances = belief.chances[:-1]
        members = belief.layout.members.items()
        named = {told.name for told in belief.told}
        for kind, own in members:
            if chances[own].sum() >= (0.5 if kind in named else _SETTLED) * chances.sum():
                kinds.add(kind)
    return kinds


@lru_cache(maxsize=4096)
def _of_order(kind: str, count: int) -> list[Proposal]:
    """Ways to tell apart `count` like objects. Four stands for any greater number."""
    odd = ("top", "bottom", "smallest") if kind == "person" else ()  # "The lowest person"?
    ends = [
        Proposal(Rank(kind, order), _COUNTING if order in odd else ease)
        for order, ease in _END_OF_ORDER.items()
    ]
    counted = [
        Proposal(Rank(kind, order, places), _COUNTING * (1 if order in SIDES[:2] else 0.8))
        for order in list(ORDERS)[:4]
        for places in ((2,), (1, 2), (3,), (1, 2, 3))
        if max(places) < count
    ]
    return ends + counted if count > 1 else []


@lru_cache(maxsize=4096)
def _beside(anchor: str) -> list[Proposal]:
    beyond = [
        Proposal(Beyond(side, anchor), _LANDMARK if side in SIDES[:2] else _ZONES[side])
        for side in SIDES
    ]
    return [*beyond, Proposal(Near(anchor), _LANDMARK)]
