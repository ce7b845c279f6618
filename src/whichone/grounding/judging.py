"""How well each object fits a description: its claims go to the grounders, and are put together."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from whichone.game import View
from whichone.grounding.boxes import Boxes
from whichone.grounding.claims import (
    USUAL,
    Claim,
    Coloured,
    FirstToKnow,
    Grounder,
    Has,
    Is,
    Placed,
    Related,
    Shows,
    Wears,
)
from whichone.grounding.geometry import Geometry
from whichone.grounding.given import Given
from whichone.grounding.kinds import Kinds
from whichone.grounding.pixels import Pixels
from whichone.grounding.sight import Sight
from whichone.grounding.verdict import (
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
from whichone.language.english.grammar import Role
from whichone.language.english.lexicon import TERMS, is_top
from whichone.language.english.parsing import Description
from whichone.language.english.senses import SKIN
from whichone.language.meaning import Flags, Floats, Layout

POSSIBLE = 0.3
"""An object that cannot fit better than this is not worth a look."""
_SOME_OTHER_THING = 0.15  # How often people say yes to a name that we do not know.
_UNLIKELY = 0.2  # Of a reading, beside the usual one.
_ON_A_PERSON = {"wearing", "in", "with", "he"}
_ANY_TOP = {"shirt", "top", "outfit", "t shirt", "tshirt"}  # People say "a red shirt" of any top.


class Parts(NamedTuple):
    """The verdicts on a description's claims, by what they are about."""

    kinds: list[Verdict]
    looks: list[Verdict]
    links: list[Verdict]
    places: list[Verdict]
    denials: list[Verdict]
    unread: list[Verdict]
    given: list[Verdict]
    """Those of the looks and links that the caller has decided."""

    def all(self) -> list[Verdict]:
        return [verdict for verdicts in self[:-1] for verdict in verdicts]


class Judge:
    def __init__(self, view: View) -> None:
        scene, photo = view.scene, view.photo
        self.layout = Layout(scene)
        self.geometry, self.kinds = Geometry(self.layout), Kinds(scene)
        self.nobody = np.zeros(len(scene.objects), bool)
        self._real = np.array([thing.confidence for thing in scene.objects])
        self.given = Given(scene)
        self.sight = None
        self.boxes = Boxes(self.geometry, self.kinds)
        grounders: list[Grounder] = [self.given, self.kinds, self.boxes]
        if photo is not None:
            grounders.append(pixels := Pixels(scene, photo, decides=not view.sees))
            if view.sees:
                self.sight = Sight(scene, photo, self.kinds, pixels)
                grounders.append(self.sight)
        self.judge = FirstToKnow(grounders).judge

    def readings(self, said: Description) -> list[tuple[Description, float]]:
        """With how likely each is: "the red shirt" may be a shirt, or whoever wears it."""
        worn = said.marks & _ON_A_PERSON and self.kinds.people.any()
        if not said.garments or said.nouns or worn:
            return [(said, 1.0)]
        noun = said.garments[-1]._replace(role=Role.NOUN, value=said.garments[-1].text)
        colours = [[colour._replace(text="") for colour in row] for row in said.colours]
        garment = replace(said, nouns=[[noun]], garments=[], colours=colours)
        offered = self.kinds.judge(Is(noun), self.nobody)
        with_article = bool(said.marks & {"a", "the"})
        if offered is None or offered[BEST].max() < 0.5:
            if "a" in said.marks and not said.colours:
                return [(garment, 1.0)]
            # "Bring the blue jacket" may ask for one that was not found, and not for its wearer.
            return [(said, _UNLIKELY if with_article and "bare" not in said.marks else 1.0)]
        if with_article:
            return [(garment, 1.0), (said, _UNLIKELY)]
        return [(garment, _UNLIKELY), (said, 1.0)]

    def likeliest_reading(self, said: Description) -> Description:
        return max(self.readings(said), key=lambda reading: reading[1])[0]

    def fit(self, said: Description, among: Flags) -> Verdict:
        """A vision model looks only at the objects in `among`."""
        return self.whole(said, self.parts(said, among), among)

    def parts(self, said: Description, among: Flags, in_play: Flags | None = None) -> Parts:
        """With `in_play`, places are compared among those objects, whatever their kinds."""
        kinds = self.kinds_of(said, among)
        possible = np.prod([~self.nobody, *(kind[HIGH] for kind in kinds)], axis=0) > POSSIBLE
        # To count the red cars, it must see them all.
        counts = among.any() and (said.utmost is not None or said.ordinals)
        looks = self._looks(said, possible & (among | bool(counts)))
        peers = self._peers(said, kinds, looks, in_play)
        related = [Related(*link, self._anchors(link[1]), peers) for link in said.links]
        links = [self.judge(claim, among) for claim in related]
        if any(word.endswith("ing") for word in said.unknown):  # "Talking on the phone".
            links = [guessed(link[BEST]) for link in links]
        says_where = said.places or said.ordinals or said.number or said.utmost is not None
        says_where = says_where or ("viewer" in said.marks and not said.unknown)
        places = [self.judge(Placed(said, peers), among)] if says_where else []
        denials = [negated(self._denied(one, among & possible, in_play)) for one in said.denied]
        a_name = said.marks & {"a", "the"} and not said.marks & {"one", "he"} and not kinds
        chance = _SOME_OTHER_THING if a_name else USUAL
        unknown = said.unknown or not all(self.kinds.called(word).any() for word in said.modifiers)
        unread = [guessed(np.full(len(among), chance))] if unknown else []
        colours = [Coloured(row[0].value) for row in said.colours if len(row) == 1]
        claims: list[Claim] = [*map(Has, said.qualities), *colours, *related]
        stated = (self.given.judge(claim, among) for claim in claims)
        given = [np.nan_to_num(verdict, nan=USUAL) for verdict in stated if verdict is not None]
        return Parts(kinds, looks, links, places, denials, unread, given)

    def whole(self, said: Description, parts: Parts, among: Flags) -> Verdict:
        if len(parts.all()) == len(parts.kinds) and not said.nouns:  # "Is he?"
            return guessed(np.full(len(among), USUAL))
        verdicts = np.array(parts.all())
        opened = np.array([is_open(verdict) for verdict in verdicts])
        decided = np.where(opened[:, None], 1, verdicts).prod(axis=0)
        # Several guesses are no worse than the worst of them: people describe what they see.
        guess = np.where(opened, verdicts[:, BEST], 1).min(axis=0)
        rest = guessed(self._presumed(said, parts, guess), where=opened.any(axis=0))

        # What no rule decides goes to the model, unless it is a place or a denial.
        blind = [is_open(verdict) for verdict in (*parts.places, *parts.denials)]
        unseen = among & opened.any(axis=0) & (decided[HIGH] > POSSIBLE) & ~np.any(blind, axis=0)
        if said.words and unseen.any():
            seen = self.judge(Shows(said.words, bool(said.nouns), guess), unseen)
            rest = np.where(unseen & ~is_open(seen), _within_reason(said, seen), rest)
        return decided * rest

    def _presumed(self, said: Description, parts: Parts, guess: Floats) -> Floats:
        """Whoever says "the red car" sees one: likely the only car, or the one there."""
        if not (said.nouns and said.definite) or "subject" in said.marks:
            return guess
        there = any(not is_open(place).all() for place in parts.places)
        rivals = 0 if there else self._peers(said, parts.kinds, [], None).sum(axis=1).clip(0, 1)
        return np.where(guess > 0.3, guess + (1 - guess) * 0.6 * (1 - rivals), guess)

    def kinds_of(self, said: Description, among: Flags) -> list[Verdict]:
        kinds = [any_of(self.judge(Is(noun), among) for noun in row) for row in said.nouns]
        for modifier in said.modifiers:  # "The hex bolt" is not the carriage bolt.
            called = self.kinds.called(modifier)
            if (called & (kinds[0][BEST] > 0.5)).any():
                kinds.append(known(np.where(called, 1, 0.02)))
        if kinds and any(map(_is_code, said.unknown)):  # Nor is "the M10 bolt" the M8 bolt.
            coded = [any(map(_is_code, label.split())) for label in self.kinds.labels]
            kinds.append(known(np.logical_not(coded)))
        if not kinds and (said.garments or "wearing" in said.marks):
            return [known(self.kinds.people)]
        if not kinds and "he" in said.marks:
            return [known(self.kinds.trait("eyes") > 0)]
        return kinds

    def _looks(self, said: Description, among: Flags) -> list[Verdict]:
        looks = [self.judge(Has(quality), among) for quality in said.qualities]
        for row in said.colours:
            colour = any_of(self.judge(Coloured(one.value, one.text), among) for one in row)
            # A thing that is black and white is not plainly either.
            looks.append(colour ** np.where(is_open(colour), 1, 1 / len(said.colours)))
            if not (said.marks & _ON_A_PERSON - {"he"} or row[0].text) and row[0].value in SKIN:
                unsaid = self.kinds.people & ~self.given.coloured
                looks[-1] = np.where(unsaid, guessed(looks[-1][BEST]), looks[-1])
        coloured = {colour.text for row in said.colours for colour in row}
        for garment in said.garments:
            if garment.text not in coloured or garment.text not in _ANY_TOP:
                looks.append(self.judge(Wears(garment), among))
        if self.sight and any(relation == "holding" for relation, _ in said.links):
            # The model sees the bottle beside a man as well as the one in his hand.
            looks.append(self.judge(Has(TERMS["holding something"]), among))
        if "wearing" in said.marks and not (looks or said.links):
            looks.append(guessed(np.full(len(among), USUAL)))
        return looks

    def _peers(
        self, said: Description, kinds: list[Verdict], looks: list[Verdict], in_play: Flags | None
    ) -> Floats:
        # "The second animal" counts all animals; "the second one" counts things like itself.
        alike = self.kinds.alike
        if said.nouns:
            alike = np.maximum(np.prod([kind[HIGH] > 0.75 for kind in kinds], axis=0), alike)
        elif in_play is not None:
            alike = np.ones_like(alike)
        for look in looks:  # "The leftmost red car" does not count the blue ones.
            alike = alike * look[HIGH]
        if in_play is not None:
            return alike * in_play * (1 - np.eye(len(alike)))
        return self.geometry.noticed(alike) * self._real

    def _anchors(self, anchor: Description) -> Verdict:
        """They are judged without the model, which keeps its time for the target."""
        verdict = self.fit(anchor, self.nobody)
        verdict[LOW] *= self._real > 0.5
        verdict[BEST] *= np.sqrt(self._real)
        return verdict

    def _denied(self, denied: Description, among: Flags, in_play: Flags | None) -> Verdict:
        return self.whole(denied, self.parts(denied, among, in_play), among)


def _within_reason(said: Description, seen: Verdict) -> Verdict:
    """The model's verdict, but no firm one of a sort that it is known to get wrong."""
    # A picture may show what a thing can do, but not what it cannot.
    unsure = (seen[BEST] < 0.5) & ("general" in said.marks)
    # It sees the red and the hat, but not whether the hat is red.
    worn = (one.text and not is_top(one.text) for row in said.colours for one in row)
    if any(worn) or any(anchor.colours for _, anchor in said.links):
        unsure |= seen[BEST] > 0.5
    return np.where(unsure, guessed(seen[BEST]), seen)


def _is_code(word: str) -> bool:
    return any(map(str.isdigit, word))
