"""Yes/no questions, from their text to a chance for each object."""

import re
from dataclasses import replace

import numpy as np

from whichone.game import Answer, View
from whichone.grounding.boxes import asks_real_size
from whichone.grounding.claims import USUAL, Shows
from whichone.grounding.fitted import fitted, sigmoid
from whichone.grounding.judging import POSSIBLE, Judge
from whichone.grounding.listener import DENIAL, MAX_LENGTH, Listener, listener_of
from whichone.grounding.ranking import rank
from whichone.grounding.verdict import (
    BEST,
    HIGH,
    LOW,
    Verdict,
    any_of,
    guessed,
    hedged,
    is_open,
    known,
)
from whichone.language.english.lexicon import CLASS_NAMES
from whichone.language.english.parsing import Description, parse
from whichone.language.english.senses import names_a_person, without_personal
from whichone.language.labels import COCO_SUPERCATEGORY
from whichone.language.meaning import Flags, Floats

SURE = 0.7
"""The least chance at which an unforced answer is given."""
_UNREAD = 0.4  # People answer no more often than yes.
_RESTART = re.compile(r".*[.,;:?!]\s*(?=is it\b)", re.IGNORECASE | re.DOTALL)
_OPENING = re.compile(r"^\W*is it (?:the )?|\W+$")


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
    listener = listener_of(view)
    among = ~listener.judge.nobody if among is None else among
    # In "sorry, is it the cup?", the question starts late.
    text = _RESTART.sub("", text, 1) if len(text) <= MAX_LENGTH else ""
    there, rest = listener.on_shelf(text)
    if there is None or listener.reader.read(text):
        return _verdict(listener, text, among)
    says_more = any(map(listener.understands, parse(listener.terms(rest))))
    return known(there) * (_verdict(listener, rest, among & there) if says_more else 1)


def evidence(judge: Judge, said: Description, text: str, verdict: Verdict) -> Floats:
    """For each object: its lead over the next best fit, without and with its prominence; how true
    the words are of it; and 1."""
    ranking, itself = rank(judge, said, text, None), np.eye(len(judge.nobody), dtype=bool)
    leads = (
        (odds - np.where(itself, -np.inf, odds).max(axis=1)).clip(-6, 4)
        for odds in (ranking.said, ranking.said + ranking.prominence)
    )
    return np.stack([*leads, np.log(0.02 + verdict[BEST]), np.ones(len(itself))], axis=1)


def _verdict(listener: Listener, text: str, among: Flags) -> Verdict:
    judge, terms = listener.judge, listener.terms(text)
    options = [judge.likeliest_reading(said) for said in parse(terms)]
    personal = without_personal(terms) != terms
    private = judge.kinds.people & personal
    blind = not any(map(listener.understands, options))
    blind |= personal and any(map(names_a_person, terms))
    among = among & ~private & (not blind)

    unjudged = guessed(np.full(len(among), _UNREAD))
    verdict = any_of(judge.fit(said, among) for said in options) if options else unjudged
    if (strict := _strict(listener, text, options, verdict)) is not None:
        return strict
    if judge.sight and among.any() and len(options) == 1 and _points_at_one(options[0]):
        shown = DENIAL.sub("", _OPENING.sub("", text.lower())).strip()
        verdict = _picked(judge, options[0], shown, verdict, among)
    return np.where(private, unjudged, verdict)


def _strict(
    listener: Listener, text: str, options: list[Description], verdict: Verdict
) -> Verdict | None:
    """What the agents' own language can say gets its answer, so that they and people agree."""
    meaning, layout = listener.reader.read(text), listener.judge.layout
    # But a thing without a colour is of unknown colour, and "big" has two senses.
    clauses = options + [denied for said in options for denied in said.denied]
    if meaning is None or any(said.colours or asks_real_size(said) for said in clauses):
        return None
    holds = layout.where(meaning)
    graded = np.where(is_open(verdict), holds, verdict[BEST])
    strict = known(np.where(holds, graded.clip(SURE, 1), graded.clip(0, 1 - SURE)))
    if not options or not all(map(_only_names, options)):
        return strict
    # And beyond COCO's labels, names overlap: a mug is a cup.
    nouns = [noun for said in options for row in said.nouns for noun in row]
    listed = all(noun.text in COCO_SUPERCATEGORY or noun.value in CLASS_NAMES for noun in nouns)
    distinct = np.array([listed and label in COCO_SUPERCATEGORY for label in layout.labels])
    return np.where(holds | distinct, strict, verdict)


def _points_at_one(said: Description) -> bool:
    return "the" in said.marks and not said.marks & {"subject", "one of", "general"}


def _picked(judge: Judge, said: Description, text: str, verdict: Verdict, among: Flags) -> Verdict:
    """Whoever asks "is it the man in red?" sees one, so it is whoever fits best."""
    kinds = judge.kinds_of(said, judge.nobody)
    if kinds and kinds[0][HIGH].max() < POSSIBLE:
        # Nothing has that label, so it may be their name for this object.
        seen = judge.judge(Shows(text, True, np.full(len(among), USUAL)), among)
        return np.where(seen[BEST] > 0.2, guessed(seen[BEST]), verdict)
    if _only_names(said) or not (verdict[HIGH] > 0)[among].any():
        return verdict
    chances = sigmoid(evidence(judge, said, text, verdict) @ fitted()["picked"])
    # The best fit of a few may still not fit, and the second best may.
    doubted = (chances > 0.5) & (verdict[HIGH] < 0.1) | (chances < 0.5) & (verdict[LOW] >= SURE)
    picked = hedged(np.where(doubted, 0.5, chances), by=0.05)
    return np.where(verdict[HIGH] == 0, verdict, picked)


def _only_names(said: Description) -> bool:
    return replace(said, nouns=[], marks=set(), words="") == Description()
