"""Hints and replies that pick one object out, from their text to a fit for each object."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from whichone.game import View
from whichone.grounding.judging import POSSIBLE, Judge, Parts
from whichone.grounding.listener import DENIAL, MAX_LENGTH, Listener, lexicon_of, listener_of
from whichone.grounding.ranking import rank
from whichone.grounding.verdict import BEST, HIGH, is_open
from whichone.language.english.parsing import Description, parse
from whichone.language.english.senses import names_a_body_part, names_a_person, without_personal
from whichone.language.english.spelling import words_of
from whichone.language.meaning import Flags, Floats
from whichone.vision.kinds import KINDS

_OUT_OF_PLAY = 3.0  # An object out of play sets the scale only if it leads by these log odds.


def ground_description(text: str, view: View, among: Flags | None = None) -> Floats:
    """How likely each object is to be described so, as by "the man in red" or "the left one".

    The best fit is near 1 if something fits, and all are near 0 if nothing does. All are NaN if the
    words are not understood. Places are compared among the objects in `among`.
    """
    unread = np.full(len(view.scene.objects), np.nan)
    if not view.scene.objects or len(text) > MAX_LENGTH:
        return unread
    listener = listener_of(view)
    there, rest = listener.on_shelf(text)
    if there is not None:
        return np.where(there, np.nan_to_num(ground_description(rest, view, among), nan=1), 0)

    in_play = among if among is not None and among.any() and not among.all() else None
    options, shown = read(listener, text)
    judge, fits = listener.judge, unread
    for said, weight in (reading for option in options for reading in judge.readings(option)):
        in_photo = judge.sight or (view.photo is not None and said.places)
        found = _ranked(judge, said, shown, in_play) if in_photo else _judged(judge, said, in_play)
        fits = fits if found is None else np.fmax(fits, weight * found)
    if np.isnan(fits).all() and (meaning := listener.reader.read(f"is it {text}")):
        return judge.layout.where(meaning).astype(float)
    return fits


def names_in(text: str) -> list[str]:
    """The things in a description that a detector could look for, the target's own first."""
    options = parse(without_personal(lexicon_of().terms(text[:MAX_LENGTH])))
    words = f" {' '.join(words_of(text[:MAX_LENGTH]))} "
    if words.startswith(" the ") and _is_a_kind(words[5:-1]):  # "The lime" is no colour.
        return [words[5:-1]]
    compounds = sorted((name for name in KINDS if " " in name and f" {name} " in words), key=len)
    names = (name for said in options for name in _names(said))
    # The parser may have read "top hat" as a place and a hat.
    whole = ([name, *(c for c in compounds if f" {name} " in f" {c} ")][-1] for name in names)
    return list(dict.fromkeys(whole))


def read(listener: Listener, text: str) -> tuple[list[Description], str]:
    """Its alternatives, and the words that a vision model is to be told."""
    terms = listener.terms(text)
    kept = without_personal(terms)
    shown = text.lower() if kept == terms else " ".join(term.text for term in kept)
    options = (_of_one_thing(said) if said.places else said for said in parse(kept))
    return list(filter(listener.understands, options)), DENIAL.sub("", shown).strip()


def _of_one_thing(said: Description) -> Description:
    """Whoever describes means one thing, so "on the left" and "smaller" compare."""
    bare = set() if said.marks & {"a", "the"} else {"bare"}
    return replace(said, marks=said.marks | {"the", "one"} | bare)


def _judged(judge: Judge, said: Description, in_play: Flags | None) -> Floats | None:
    parts = judge.parts(said, judge.nobody, in_play)
    verdict = judge.whole(said, parts, judge.nobody)
    if is_open(verdict).all() and np.ptp(verdict[BEST]) < 0.05 and not said.nouns:
        return None
    best = verdict[BEST].max()
    something_fits = min(np.interp(best, (0, 0.1, 0.4), (0, 0.05, 1)), _named(judge, parts).max())
    return verdict[BEST] / (best or 1) * something_fits


def _ranked(judge: Judge, said: Description, text: str, in_play: Flags | None) -> Floats | None:
    ranking = rank(judge, said, text, in_play)
    parts = ranking.parts
    if not parts.all():
        return None
    # Prominence is a prior: it counts once, with the first words.
    odds = ranking.said + ranking.prominence * (in_play is None)
    lead = odds.max() if in_play is None else max(odds[in_play].max(), odds.max() - _OUT_OF_PLAY)

    fitting = _named(judge, parts)
    if judge.sight and fitting.max() < 1 and ranking.seen.any():  # A label may be wrong.
        likeliest = np.arange(len(odds)) == np.where(ranking.seen, odds, -np.inf).argmax()
        fitting = np.fmax(fitting, judge.sight.shows(text, True, likeliest) ** 2)
    # The caller's word is firm. Ours on looks may lower the fit, but never to nothing.
    for verdict in (*parts.given, *parts.denials):
        fitting *= (verdict[HIGH] / POSSIBLE).clip(max=1)
    if parts.looks:
        fitting *= np.mean([(look[HIGH] / POSSIBLE).clip(0.2, 1) for look in parts.looks], axis=0)
    return np.exp(odds - lead).clip(max=1) * max(fitting.max(), 0.01)


def _named(judge: Judge, parts: Parts) -> Floats:
    """A bowl is only half "the plate", but any person may well be "the woman"."""
    people = judge.kinds.people
    kinds = (np.where(people, kind[HIGH] * 2, kind[BEST]) for kind in parts.kinds)
    fits = (np.interp(kind, (0, 0.4, 0.7), (0, 0.4, 1)) for kind in kinds)
    return np.prod([np.ones(len(people)), *fits], axis=0)


def _is_a_kind(name: str) -> bool:
    return name in KINDS and KINDS[name].role in ("thing", "worn")


def _names(said: Description) -> Iterator[str]:
    for noun in (noun for row in said.nouns for noun in row):
        name = " ".join([*said.modifiers[-1:], noun.text])
        bodily = names_a_person(noun) or names_a_body_part(noun)
        yield "person" if bodily and not _is_a_kind(name) else name
    if not said.nouns and said.garments:
        yield said.garments[-1].text
    elif not said.nouns and said.marks & {"a", "the"} and not said.marks & {"one", "he"}:
        yield from filter(None, [" ".join(said.unknown[-2:])])  # "The multimeter".
    for _, anchor in said.links:
        yield from _names(anchor)
