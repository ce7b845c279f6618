"""Questions and descriptions, from their text to a chance for each object."""

import re
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from whichone.data.scenes import check_size
from whichone.game import Answer, View
from whichone.grounding.boxes import asks_real_size
from whichone.grounding.claims import USUAL, Shows
from whichone.grounding.fitted import fitted, sigmoid
from whichone.grounding.judging import POSSIBLE, Judge, Parts
from whichone.grounding.ranking import Ranking, rank
from whichone.grounding.verdict import (
    BEST,
    HIGH,
    LOW,
    Flags,
    Floats,
    Verdict,
    any_of,
    guessed,
    hedged,
    is_open,
    known,
)
from whichone.language.attributes import Attribute, attributes_of, relations_of
from whichone.language.english.dictionary import is_word
from whichone.language.english.lexicon import Lexicon
from whichone.language.english.parsing import Description, names_a_person, parse, without_personal
from whichone.language.english.shelves import shelf_places_in
from whichone.language.labels import COCO_SUPERCATEGORY
from whichone.language.meaning import SIDES
from whichone.language.phrasing import Reader
from whichone.vision.siglip import siglip

MAX_LENGTH = 500
"""In characters. Longer text is no single question, and is not judged."""
SURE = 0.7
"""The least chance at which an unforced answer is given."""
_UNREAD = 0.4  # People answer no more often than yes.
_RESTART = re.compile(r".*[.,;:?!]\s*(?=is it\b)", re.IGNORECASE | re.DOTALL)
_DENIAL = re.compile(r"\b(?:not|without|except)\b.*?(?:,|\bbut\b|$)")


def ground(text: str, view: View, among: Flags | None = None) -> Floats:
    """For each object, the chance that a person who means it says yes. NaN where it can't tell.

    Only the objects in `among` are looked at closely.
    """
    verdict = verdict_on(text, view, among)
    return np.where(is_open(verdict), np.nan, verdict[BEST])


def firm_answer(text: str, view: View, index: int, force: bool = False) -> Answer:
    """Yes or no about one object, or n/a if unsure. `force` guesses instead."""
    verdict = verdict_on(text, view, np.arange(len(view.scene.objects)) == index)[:, index]
    if force:
        return Answer.YES if verdict[BEST] > 0.5 else Answer.NO
    if verdict[LOW] >= SURE:
        return Answer.YES
    return Answer.NO if verdict[HIGH] <= 1 - SURE else Answer.NA


def verdict_on(text: str, view: View, among: Flags | None = None) -> Verdict:
    if not view.scene.objects:
        return np.zeros((3, 0))
    everything = np.ones(len(view.scene.objects), bool)
    return listener(view).question(text, everything if among is None else among)


def ground_description(text: str, view: View, among: Flags | None = None) -> Floats:
    """How likely each object is to be described so, as by "the man in red" or "the left one".

    The best fit is near 1 if something fits, and all are near 0 if nothing does. All are NaN if the
    words are not understood. Places are compared among the objects in `among`.
    """
    if not view.scene.objects:
        return np.zeros(0)
    narrowed = among is not None and among.any() and not among.all()
    return listener(view).description(text, among if narrowed else None)


def names_in(text: str) -> list[str]:
    """The things in a description that a detector could look for, the target's own first."""

    def names(said: Description) -> list[str]:
        found = [noun.text for row in said.nouns for noun in row] or [g.text for g in said.garments]
        if said.modifiers and said.nouns:
            found[0] = f"{said.modifiers[-1]} {found[0]}"
        elif not found and said.marks & {"a", "the"} and not said.marks & {"one", "he"}:
            found = [" ".join(said.unknown[-2:])] if said.unknown else []  # "The multimeter".
        return [*found, *(name for _, anchor in said.links for name in names(anchor))]

    options = parse(without_personal(_lexicon((), (), ()).terms(text[:MAX_LENGTH])))
    return list(dict.fromkeys(name for said in options for name in names(said)))


class Listener:
    """Reads what is said about one view."""

    def __init__(self, view: View) -> None:
        check_size(view.scene)
        self._view, self.judge = view, Judge(view)
        scene = view.scene
        kinds = (kind for kind in self.judge.layout.members if kind not in COCO_SUPERCATEGORY)
        attributes = {one for thing in scene.objects for one in attributes_of(thing)}
        relations = {name for thing in scene.objects for name, _ in relations_of(thing, scene)}
        self._lexicon = _lexicon(
            tuple(sorted(kinds)), tuple(sorted(attributes, key=str)), tuple(sorted(relations))
        )

    def question(self, text: str, among: Flags) -> Verdict:
        # In "sorry, is it the cup?", the question starts late.
        text = _RESTART.sub("", text, 1) if len(text) <= MAX_LENGTH else ""
        there, rest = self._on_shelf(text)
        if there is not None and not self._reader.read(text):
            return (
                there * self.question(rest, among & there)
                if self.described(rest)[0]
                else known(there)
            )
        terms = self._lexicon.terms(text)
        options, unjudged = parse(terms), guessed(np.full(len(among), _UNREAD))
        personal = without_personal(terms) != terms
        if (personal and any(map(names_a_person, terms))) or not self._understood(options):
            among = self.judge.nobody
        readings = list(map(self.likeliest, options))
        people = self.judge.kinds.people & personal
        verdicts = [self.judge.fit(said, among & ~people) for said in readings]
        verdict = any_of(verdicts) if verdicts else unjudged
        if (strict := self._strict(text, readings, verdict)) is not None:
            return strict
        if len(readings) == 1 and not personal and self._points(readings[0]):
            return self._picked(readings[0], text, verdict, among)
        return np.where(people, unjudged, verdict)

    def description(self, text: str, in_play: Flags | None) -> Floats:
        there, rest = self._on_shelf(text)
        if there is not None:
            return there * np.nan_to_num(self.description(rest, in_play), nan=1)
        options, shown = self.described(text)
        readings = [reading for said in options for reading in self.judge.readings(said)]
        fits = [weight * self._fits(definite(said), shown, in_play) for said, weight in readings]
        if fits and not np.isnan(fits).all():
            best = np.fmax.reduce(fits)
            return best / max(weight for _, weight in readings)
        meaning = self._reader.read(f"is it {text[:MAX_LENGTH]}")
        unread = np.full(len(self.judge.nobody), np.nan)
        return self.judge.layout.where(meaning).astype(float) if meaning else unread

    def described(self, text: str) -> tuple[list[Description], str]:
        """Its alternatives, and the words that a vision model is to be told."""
        terms = self._lexicon.terms(text) if len(text) <= MAX_LENGTH else []
        kept = without_personal(terms)
        options = parse(kept)
        shown = text.lower() if kept == terms else " ".join(term.text for term in kept)
        return (options if self._understood(options) else []), _DENIAL.sub("", shown).strip()

    def likeliest(self, said: Description) -> Description:
        return max(self.judge.readings(said), key=lambda reading: reading[1])[0]

    def evidence(self, said: Description, text: str, verdict: Verdict) -> Floats:
        """[object, 4]: its lead over the next best fit, without and with its prominence; how true
        the words are of it; and 1."""
        ranking, itself = rank(self.judge, said, text, None), np.eye(len(verdict[BEST]), dtype=bool)
        leads = (
            (odds - np.where(itself, -np.inf, odds).max(axis=1)).clip(-6, 4)
            for odds in (ranking.said, ranking.said + ranking.prominence)
        )
        return np.stack([*leads, np.log(0.02 + verdict[BEST]), itself.any(axis=1)], axis=1)

    def _on_shelf(self, text: str) -> tuple[Flags | None, str]:
        """The objects at the place on a shelf that the text names, if any, and its other words."""
        places, rest = shelf_places_in(text[:MAX_LENGTH])
        if not places or _DENIAL.search(text.lower()) or not self.judge.layout.shelf.any():
            return None, text
        shelf = self.judge.layout.shelf
        return np.all([shelf[SIDES.index(side)] == count for side, count in places], axis=0), rest

    def _points(self, said: Description) -> bool:
        """Whether it points at one thing in the photo, as "is it the man in red?" does."""
        definite = "the" in said.marks and not said.marks & {"subject", "one of", "general"}
        return bool(self.judge.sight and definite and self._understood([said]))

    def _picked(self, said: Description, text: str, verdict: Verdict, among: Flags) -> Verdict:
        judge = self.judge
        shown = _DENIAL.sub("", re.sub(r"^\W*is it (?:the )?|\W+$", "", text.lower())).strip()
        kinds = judge.kinds_of(said, judge.nobody)
        if kinds and kinds[0][HIGH].max() < POSSIBLE:
            # Nothing has that label, yet they see one. It may be their name for this object.
            seen = judge.judge(Shows(shown, True, np.full(len(among), USUAL)), among)
            return np.where(seen[BEST] > 0.2, guessed(seen[BEST]), verdict)
        if _only_names(said) or not (verdict[HIGH] > 0)[among].any():
            return verdict
        chances = sigmoid(self.evidence(said, shown, verdict) @ fitted()["picked"])
        # The best fit of a few may still not fit, and the second best may.
        doubted = (chances > 0.5) & (verdict[HIGH] < 0.1)
        doubted |= (chances < 0.5) & (verdict[LOW] >= SURE)
        picked = hedged(np.where(doubted, 0.5, chances), by=0.05)
        return np.where(verdict[HIGH] == 0, verdict, picked)

    def _fits(self, said: Description, text: str, in_play: Flags | None) -> Floats:
        judge, unread = self.judge, np.full(len(self.judge.nobody), np.nan)
        if self._view.photo is not None and (judge.sight or said.places):
            ranking = rank(judge, said, text, in_play)
            # Prominence is a prior: it counts once, with the first words.
            odds = ranking.said + ranking.prominence * (in_play is None)
            lead = odds.max() if in_play is None else max(odds[in_play].max(), odds.max() - 3)
            fits = np.exp(odds - lead).clip(max=1) * self._something_fits(text, ranking)
            return fits if ranking.parts.all() else unread
        parts = judge.parts(said, judge.nobody, in_play)
        verdict = judge.whole(said, parts, judge.nobody)
        if is_open(verdict).all() and np.ptp(verdict[BEST]) < 0.05 and not said.nouns:
            return unread
        best = verdict[BEST].max()
        anything = np.interp(best, (0, 0.1, 0.4), (0, 0.05, 1))
        return verdict[BEST] / (best or 1) * min(anything, self._named(parts).max())

    def _named(self, parts: Parts) -> Floats:
        """A bowl is only half "the plate", but any person may well be "the woman"."""
        people = self.judge.kinds.people
        kinds = (np.where(people, kind[HIGH] * 2, kind[BEST]) for kind in parts.kinds)
        fits = (np.interp(kind, (0, 0.4, 0.7), (0, 0.4, 1)) for kind in kinds)
        return np.prod([np.ones(len(people)), *fits], axis=0)

    def _something_fits(self, text: str, ranking: Ranking) -> float:
        parts, named = ranking.parts, self._named(ranking.parts)
        if self.judge.sight and named.max() < 1 and ranking.seen.any():  # A label may be wrong.
            best = np.where(ranking.seen, ranking.said, -np.inf)
            named = np.fmax(named, self.judge.sight.shows(text, True, best == best.max()) ** 2)
        # The caller's word is firm. Ours on looks may lower the fit, but never to nothing.
        for verdict in (*parts.given, *parts.denials):
            named = named * (verdict[HIGH] / POSSIBLE).clip(max=1)
        looks = [(verdict[HIGH] / POSSIBLE).clip(0.2, 1) for verdict in parts.looks]
        return max(float((named * np.mean(looks or [1], axis=0)).max()), 0.01)

    def _strict(self, text: str, options: list[Description], verdict: Verdict) -> Verdict | None:
        """What the agents' own language can say gets its answer, so that they and people agree."""
        meaning = self._reader.read(text)
        # But a thing without a colour is of unknown colour, and "big" has two senses.
        denied = [one for said in options for one in said.denied]
        if meaning is None or any(
            said.colours or asks_real_size(said) for said in options + denied
        ):
            return None
        holds = self.judge.layout.where(meaning)
        graded = np.where(is_open(verdict), holds, verdict[BEST])
        strict = known(np.where(holds, graded.clip(SURE, 1), graded.clip(0, 1 - SURE)))
        if options and all(map(_only_names, options)):
            # And beyond COCO's labels, names overlap: a mug is a cup.
            listed = np.isin(self.judge.layout.labels, list(COCO_SUPERCATEGORY))
            named = [noun.text for said in options for row in said.nouns for noun in row]
            listed &= all(name in COCO_SUPERCATEGORY or name in _GROUPS for name in named)
            return np.where(holds | listed, strict, verdict)
        return strict

    def _understood(self, options: list[Description]) -> bool:
        """Whether it has any word that means something, to the rules or to the model."""
        for said in options:
            if replace(said, unknown=[], marks=set(), words="") != _BARE:
                return True
            real = [is_word(word.split()[0]) or self._model_knows(word) for word in said.unknown]
            if 2 * sum(real) > len(real) or "viewer" in said.marks:
                return True
        return False

    def _model_knows(self, word: str) -> bool:
        return bool(self.judge.sight) and len(word) > 3 and word.isalpha() and siglip().knows(word)

    @cached_property
    def _reader(self) -> Reader:
        return Reader([self._view.scene])


_BARE = Description()
_GROUPS = {"person", "vehicle", "animal", "accessory", "food", "furniture", "appliance"}
_GROUPS |= {"sports item", "kitchen item", "electronic device"}


def _only_names(said: Description) -> bool:
    return replace(said, nouns=[], marks=set(), words="") == _BARE


def definite(said: Description) -> Description:
    """Whoever describes means one thing, so "on the left" and "smaller" compare."""
    return replace(said, marks=said.marks | {"the", "one"} if said.places else said.marks)


@lru_cache(maxsize=256)
def _lexicon(
    kinds: tuple[str, ...], attributes: tuple[Attribute, ...], relations: tuple[str, ...]
) -> Lexicon:
    return Lexicon(kinds, attributes, relations)


listener = lru_cache(maxsize=4)(Listener)
