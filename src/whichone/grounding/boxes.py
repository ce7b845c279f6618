"""What boxes tell: places and neighbours for sure, and whether things might hold one another."""

import numpy as np

from whichone.grounding.claims import USUAL, Claim, Placed, Related
from whichone.grounding.geometry import Geometry
from whichone.grounding.kinds import Kinds
from whichone.grounding.placing import judge_place
from whichone.grounding.verdict import BEST, HIGH, LOW, Verdict, guessed, known
from whichone.language.english.lexicon import PLACE_FITS, Term
from whichone.language.english.parsing import INVERSES, Description
from whichone.language.labels import COCO_SUPERCATEGORY
from whichone.language.meaning import Flags, Floats

_SIDEWAYS = ("left of", "right of", "before", "behind", "above", "below")
_CONTACT = ("on", "in", "with", "held by", "holding", "worn by", "wearing", "riding", "ridden by")
_SUPPORTS = ("table", "desk", "bed", "couch", "plate", "shelf")
_POSSIBLE = 0.15  # The least chance of a contact that boxes leave open.


def asks_real_size(said: Description) -> bool:
    """ "Is it big?" may mean in the picture or in the world."""
    bare = not (said.nouns or said.utmost or said.definite or "picture" in said.marks)
    return bare and said.places in (["big"], ["small"])


class Boxes:
    def __init__(self, geometry: Geometry, kinds: Kinds) -> None:
        self._geometry, self._kinds = geometry, kinds

    def judge(self, claim: Claim, among: Flags) -> Verdict | None:
        match claim:
            case Placed(said, peers):
                return self._placed(said, peers)
            case Related():
                return self._related(claim)
        return None

    def _placed(self, said: Description, peers: Floats) -> Verdict | None:
        verdict = judge_place(said, self._geometry, peers)
        if verdict is None or not asks_real_size(said):
            return verdict
        bulky = self._kinds.trait("bulky")
        really = bulky if said.places == ["big"] else 1 - bulky
        agreed = abs(really - verdict[BEST]) < 0.3
        return guessed((really + verdict[BEST]) / 2, where=~agreed)

    def _related(self, claim: Related) -> Verdict | None:
        relation, anchor, anchors, peers = claim
        ones = np.ones(len(peers))
        if anchor.nouns and anchors[BEST].max() < 0.3:
            # The picture has more in it than its listed objects, or the anchor was misread.
            return self._related_to_unlisted(relation, anchor.nouns[0][0])
        if relation == "doing":
            near = (self._geometry.related("near") * anchors[BEST]).max(axis=1)
            return guessed(0.2 + 0.3 * np.maximum(near, anchors[BEST] * 0.5))
        # With no noun, "next to the red one" speaks of a like thing.
        eligible = ones if anchor.nouns else self._kinds.alike
        if relation == "between":
            sides = [self._geometry.related(side) * eligible for side in ("left of", "right of")]
            return np.min([(side[None] * anchors[:, None]).max(axis=2) for side in sides], axis=0)
        if relation in _CONTACT:
            return self._in_contact(relation, anchors, eligible)
        related = self._geometry.related(relation) * eligible
        if relation == "nearest":
            related = related / (1 + (peers @ related))
        verdict = (related[None] * anchors[:, None]).max(axis=2)
        if anchor.definite:  # It exists, so it is one of those that may fit.
            weights = anchors[BEST] / (anchors[BEST].max() or 1)
            verdict[BEST] = (related * weights).max(axis=1)
            if relation in _SIDEWAYS:
                others = weights * (1 - np.eye(len(weights)))
                mean = (related * others).sum(axis=1) / (others.sum(axis=1) + 1e-9)
                verdict[BEST] = (verdict[BEST] + mean) / 2
        if not anchor.nouns or anchors[LOW].max() < 0.5:
            verdict[BEST] *= 0.8
        verdict[LOW] = np.minimum(verdict[LOW], verdict[BEST])
        verdict[HIGH] = np.maximum(verdict[HIGH], verdict[BEST])
        return verdict

    def _related_to_unlisted(self, relation: str, noun: Term) -> Verdict:
        if relation in ("on", "in") and noun.text in PLACE_FITS:
            chances = self._kinds.found_at(noun.text)
            return guessed(chances, where=chances > _POSSIBLE)
        possible = self._can_be(relation) > 0
        would_be_listed = noun.value in COCO_SUPERCATEGORY or relation == "doing"
        return guessed(possible * (0.25 if would_be_listed else USUAL), where=possible)

    def _in_contact(self, relation: str, anchors: Verdict, eligible: Floats) -> Verdict:
        """Boxes that lie apart rule a contact out. Boxes that overlap do not prove one."""
        contact = self.contact(relation) * eligible
        chances = (contact * anchors[BEST] / (anchors[BEST].max() or 1)).max(axis=1)
        verdict = guessed(chances * 0.8, where=(contact * anchors[HIGH]).max(axis=1) > _POSSIBLE)
        if relation == "with":  # What it has may well be unlisted.
            verdict = guessed(verdict[BEST])
        if relation == "on":  # But a cup within a table's box is on that table.
            supports = np.max([self._kinds.chances(name) for name in _SUPPORTS], axis=0) > 0.8
            lies = self._geometry.related("within") * supports * anchors[LOW]
            lies = lies.max(axis=1) * (self._kinds.trait("you hold") > 0.8) * 0.9
            verdict = np.where(lies > 0.7, known(lies), verdict)
        return verdict

    def contact(self, relation: str) -> Floats:
        """[i, j]: how well the boxes and the kinds allow for it."""
        related, able = self._geometry.related, self._can_be(relation)[:, None]
        match relation:
            case "held by":
                return related("overlapping") * related("at hand") * able
            case "worn by":
                return related("overlapping") * able
            case "in":
                return np.maximum(related("within"), related("overlapping") * 0.55)
            case "riding":
                mounts = self._kinds.trait("ride") > 0.25
                return np.maximum(related("on"), related("overlapping").T * 0.6) * able * mounts
            case "with":
                has = np.maximum(related("overlapping"), related("on")).T
                return np.maximum(has, related("near") * 0.45)
            case "on":
                return related("on")
        return self.contact(INVERSES[relation]).T * able

    def _can_be(self, relation: str) -> Floats:
        """How well each object's kind suits the relation: nobody holds a car."""
        trait = self._kinds.trait
        match relation:
            case "held by":
                return np.maximum(trait("you hold"), trait("held")).clip(max=0.8) / 0.8
            case "worn by":
                return trait("wearable").clip(max=0.8) / 0.8
            case "riding":
                return (trait("eyes") > 0).astype(float)
            case "ridden by":
                return trait("ride")
        return np.ones(len(self._kinds.labels))
