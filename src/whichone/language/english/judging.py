"""How well each object of a scene fits a description."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from whichone.language.colour_names import colours_of
from whichone.language.english.geometry import Floats, Geometry
from whichone.language.english.grammar import Role
from whichone.language.english.lexicon import (
    CLASS_NAMES,
    COLOUR_FITS,
    NOUN_FITS,
    PLACE_FITS,
    TERMS,
    TRAIT_FITS,
    Fits,
    Term,
    familiar,
)
from whichone.language.english.parsing import Description
from whichone.language.english.placing import judge_place
from whichone.language.english.spelling import words_of
from whichone.language.english.verdict import (
    BEST,
    HIGH,
    LOW,
    Verdict,
    any_of,
    guessed,
    is_open,
    known,
    negated,
)
from whichone.language.labels import COCO_SUPERCATEGORY, group_of, spoken
from whichone.language.meaning import Has, Layout

ColourShares = Callable[[], list[dict[str, float]]]

# How often people say yes to what cannot be judged from labels and boxes.
_SOME_DETAIL = 0.44
_SOME_OTHER_THING = 0.15
_TOSS_UP = (0.25, 0.75)  # A word list's chance in this range means that the label cannot tell.


class Judge:
    """`colour_shares` reads the photo, if there is one. It is called only when colours matter."""

    def __init__(self, layout: Layout, colour_shares: ColourShares | None = None) -> None:
        self._layout, self._read_colours = layout, colour_shares
        self._things = layout.scene.objects
        self._ones = np.ones(len(self._things))
        self._geometry = Geometry(layout)
        self._names = [familiar(label) for label in layout.labels]
        self._coco = [_coco_label(name) for name in self._names]
        kinds = np.array([c or label for c, label in zip(self._coco, layout.labels, strict=True)])
        self._same_kind = (kinds[:, None] == kinds[None]).astype(float)

    def fit(self, said: Description) -> Verdict:
        kinds = [any_of(map(self._noun, row)) for row in said.nouns]
        details = [*map(self._quality, said.qualities), *self._looks(said)]
        # "The second animal" counts all animals; "the second one" counts things like itself.
        named = np.prod([kind[HIGH] > _TOSS_UP[1] for kind in kinds], axis=0) if kinds else None
        alike = self._same_kind if named is None else np.maximum(named, self._same_kind)
        for detail in details:  # "The leftmost red car" does not count the blue ones.
            alike = alike * detail[HIGH]
        peers = self._geometry.noticed(alike)
        details += [self._link(relation, anchor, peers) for relation, anchor in said.links]
        details += [negated(self.fit(denied)) for denied in said.denied]
        place = judge_place(said, self._geometry, peers)
        if said.unknown:
            a_noun = said.marks & {"a", "the"} and not said.marks & {"one", "he"}
            alone = a_noun and not kinds and not said.garments
            details.append(guessed(self._ones * (_SOME_OTHER_THING if alone else _SOME_DETAIL)))
        parts = [*kinds, *details, *([] if place is None else [place])]
        if parts and "he" in said.marks and not kinds:
            parts.append(known(self._by_label(TRAIT_FITS["eyes"], 1)))
        if not parts:
            return guessed(self._ones * _SOME_DETAIL)

        # Several guesses are no worse than the worst of them: people describe what they see.
        verdict = np.prod(parts, axis=0)
        sure = np.prod([np.where(is_open(part), 1, part[BEST]) for part in parts], axis=0)
        guess = np.min([np.where(is_open(part), part[BEST], 1) for part in parts], axis=0)
        if kinds and said.definite and "subject" not in said.marks:
            # "The red car" says that there is one, so it is likely the only car, or the one there.
            there = place is not None and not is_open(place).all()
            rivals = 0 if there else peers.sum(axis=1).clip(0, 1)
            guess = np.where(guess > 0.3, guess + (1 - guess) * 0.6 * (1 - rivals), guess)
        verdict[BEST] = (sure * guess).clip(verdict[LOW], verdict[HIGH])
        return verdict

    def _by_label(self, fits: Fits, otherwise: float) -> Floats:
        return np.array([fits[label] if label else otherwise for label in self._coco])

    def _listed(self, fits: Fits, general: bool) -> Verdict:
        """A general word, such as "metal" or "tool", is open for a label that the lists lack."""
        chances = self._by_label(fits, 0.3 if general else 0)
        return guessed(chances, where=(chances > _TOSS_UP[0]) & (chances < _TOSS_UP[1]))

    def _noun(self, noun: Term) -> Verdict:
        fits = NOUN_FITS.get(noun.value)
        verdict = self._listed(fits, noun.value in CLASS_NAMES) if fits else known(self._ones * 0)
        groups = [group_of(thing) for thing in self._things]
        for at, label in enumerate(self._layout.labels):
            own = f" {' '.join(words_of(label))} " if label not in COCO_SUPERCATEGORY else ""
            group = " ".join(words_of(groups[at] or ""))
            # The lists know better than COCO's groups: its "furniture" includes potted plants.
            grouped = self._things[at].supercategory and group in (noun.text, noun.value)
            if f" {noun.text} " in own or self._names[at] == noun.value or grouped:
                verdict[:, at] = 1
            elif not label:
                verdict[:, at] = 0, _SOME_OTHER_THING, 1
            elif own and group and noun.value in groups:
                verdict[:, at] = 0  # The caller has put it in another group.
        return verdict

    def _quality(self, quality: Term) -> Verdict:
        if quality.role is Role.ATTRIBUTE:
            meaning = Has(quality.value)
            return known([self._layout.holds(meaning, at) for at in range(len(self._things))])
        # An attribute "wood" also answers "is it wooden?".
        given = [
            any(TERMS.get(spoken(word), ())[:2] == quality[:2] for word in thing.attributes)
            for thing in self._things
        ]
        return known(given) if any(given) else self._listed(TRAIT_FITS[quality.value], True)

    def _looks(self, said: Description) -> list[Verdict]:
        """What it says of colours and clothes."""
        worn = said.colours or said.nouns or said.unknown or said.marks - {"", "it", "a", "the"}
        if said.garments and not worn:  # "Is it a hat?"
            return [any_of(self._noun(garment._replace(value="")) for garment in said.garments)]
        looks = []
        if said.garments or "wearing" in said.marks:
            looks.append(known(self._by_label(NOUN_FITS["person"], 0)))
            if said.nouns:  # "Is the dog wearing a hat?"
                looks.clear()
        parts = {garment.value for garment in said.garments}
        if "other" in parts or (not said.colours and (parts or "wearing" in said.marks)):
            looks.append(guessed(self._ones * _SOME_DETAIL))
        if parts != {"other"}:  # The colour of a hat is not read.
            several = len(said.colours) > 1
            looks += [any_of(self._colour(name, several) for name in row) for row in said.colours]
        return looks

    @cached_property
    def _shares(self) -> list[dict[str, float]] | None:
        return self._read_colours() if self._read_colours else None

    def _colour(self, colour: str, one_of_several: bool) -> Verdict:
        verdict = guessed(self._by_label(COLOUR_FITS[colour], _SOME_DETAIL))
        for at, thing in enumerate(self._things):
            if given := colours_of(thing):
                verdict[:, at] = 1 if colour in given else 0.1
            elif self._shares and any(self._shares[at].values()):
                share = self._shares[at][colour] * (2 if one_of_several else 1)
                verdict[:, at] = np.interp(share, (0, 0.15, 0.4, 0.7), (0.06, 0.3, 0.62, 0.92))
        return verdict

    def _link(self, relation: str, anchor: Description, peers: Floats) -> Verdict:
        anchors = self.fit(anchor)
        if anchor.nouns and any_of(map(self._noun, anchor.nouns[0]))[BEST].max() <= 0.4:
            return self._link_to_unseen(relation, anchor.nouns[0][0])
        if anchor.nouns and anchors[BEST].max() < 0.3:  # Perhaps it was misread.
            return guessed(self._ones * 0.25)
        # With no noun, "next to the red one" speaks of a like thing.
        eligible = self._ones if anchor.nouns else self._same_kind
        if relation == "between":
            sides = [self._geometry.related(side) * eligible for side in ("left of", "right of")]
            return np.min([(side[None] * anchors[:, None]).max(axis=2) for side in sides], axis=0)
        related = self._geometry.related(relation) * eligible
        if relation == "nearest":
            related = related / (1 + (peers @ related))
        verdict = (related[None] * anchors[:, None]).max(axis=2)
        if anchor.definite:  # It exists, so it is one of those that may fit.
            weights = anchors[BEST] / (anchors[BEST].max() or 1)
            verdict[BEST] = (related * weights).max(axis=1)
            if relation in ("left of", "right of", "before", "behind", "above", "below"):
                others = weights * (1 - np.eye(len(weights)))
                mean = (related * others).sum(axis=1) / (others.sum(axis=1) + 1e-9)
                verdict[BEST] = (verdict[BEST] + mean) / 2
        if not anchor.nouns or anchors[LOW].max() < 0.5:
            verdict[BEST] *= 0.8
        verdict[LOW] = np.minimum(verdict[LOW], verdict[BEST])
        verdict[HIGH] = np.maximum(verdict[HIGH], verdict[BEST])
        return verdict

    def _link_to_unseen(self, relation: str, noun: Term) -> Verdict:
        """The picture has more in it than its listed objects."""
        if relation == "on" and noun.text in PLACE_FITS:
            chances = self._by_label(PLACE_FITS[noun.text], _SOME_DETAIL)
            return guessed(chances, where=(chances > 0.15) & (chances < 0.85))
        would_be_listed = noun.value in COCO_SUPERCATEGORY
        return guessed(self._ones * (0.25 if would_be_listed else _SOME_DETAIL))


def _coco_label(name: str | None) -> str | None:
    """The one COCO label whose traits a noun shares: a "taxi" has a car's."""
    if name is None or name in COCO_SUPERCATEGORY:
        return name
    fits = NOUN_FITS[name]
    best = max(fits, key=fits.__getitem__)
    return best if name not in CLASS_NAMES and (fits[best] >= 0.6 or best == "person") else None
