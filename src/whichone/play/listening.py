"""From a person's words to the events of a game."""

from functools import cache

import numpy as np
from msgspec.structs import replace

from whichone.belief import Belief, Told
from whichone.errors import InputError
from whichone.game import Answer, Id, Turn, View
from whichone.language.english.requests import thing_asked_for
from whichone.language.meaning import names_kinds
from whichone.language.question import Question
from whichone.language.replies import chosen_option, read_reply

MAX_HINT = 500
"""In characters."""
_NAMES_SOUGHT = 2  # The object's own, and a landmark's.
_AGREES = 0.1  # The least that some object must fit two descriptions at once.
_NAMES_IT = 0.5
_UNJUDGED_FITS = 0.3  # Beside the best fit.


def understood(text: str | bool, question: Question) -> tuple[Turn, str | None]:
    """The turn that a reply makes of a question, and any words in it that describe the object."""
    words = " ".join(str(text).split())
    if question.options and (choice := chosen_option(words, question.options)) is not None:
        return Turn(question.but(meaning=question.choices[choice].meaning), Answer.YES, words), None
    reply = read_reply(text, None if question.options else question)
    answer = reply.answer or (Answer.NO if reply.other else Answer.NA)
    if question.options and (answer is Answer.YES or reply.other):
        if not reply.description:
            raise InputError(f"Please choose one, or say neither: {question}")
        answer = Answer.NA
    more = reply.description or reply.other or (len(words.split()) > 1 and answer is not Answer.NA)
    return Turn(question, answer, words if more else None), reply.description


def hinted_at(hint: str) -> str:
    """The words of a hint that describe the object. Empty if there are none."""
    return thing_asked_for(hint) if len(hint) <= MAX_HINT else ""


def looked_again(view: View, words: str) -> View:
    """The view with whatever the words name that the detector had not looked for."""
    if view.photo is None:
        return view
    from whichone.grounding import names_in
    from whichone.vision.perceive import look_for

    for name in names_in(words)[:_NAMES_SOUGHT]:
        view = look_for(view, name)
    return view


def told(words: str, view: View, belief: Belief | None = None) -> Told | None:
    """What a description tells of each object. None if it is not understood.

    "The left one" compares the objects that are still in play by `belief`.
    """
    from whichone.grounding import ground_description, names_in

    among, out = None, set[Id]()
    if belief is not None and belief.events and not belief.is_lost:
        pairs = zip(belief.view.scene.objects, belief.in_play, strict=True)
        out = {thing.id for thing, in_play in pairs if not in_play}
        among = np.array([thing.id not in out for thing in view.scene.objects], bool)
    fits = ground_description(words, view, among)
    if len(fits) and np.isnan(fits).all():
        return None
    fits = np.nan_to_num(fits, nan=_UNJUDGED_FITS * np.nanmax(fits, initial=0.5))
    by_id = dict(zip((thing.id for thing in view.scene.objects), fits.tolist(), strict=True))
    return Told(words, by_id, next(iter(names_in(words)), None), frozenset(out))


def told_or_corrected(words: str, view: View, belief: Belief) -> Told | None:
    """Words that name another kind than was said before are a correction. "The blue one" is not:
    after "the mug", it asks for a blue mug, whether or not there is one."""
    event = told(words, view, belief)
    if event is None or not belief.events or not event.fits or not event.name:
        return event
    among_all = cache(lambda: told(words, view))
    in_play = (fit for key, fit in event.fits.items() if key not in event.ruled_out)
    if max(in_play, default=0) < _NAMES_IT:  # An answer may have put it out of play wrongly.
        event = replace(among_all() or event, ruled_out=event.ruled_out)
    earlier = [np.prod([old.fits.get(key, 0) for old in belief.told]) for key in event.fits]
    if belief.told and max(np.multiply(earlier, list(event.fits.values()))) < _AGREES:
        event = replace(among_all() or event, corrects=True)
    ids = [thing.id for thing in belief.view.scene.objects]
    best = max(event.fits, key=event.fits.__getitem__)
    if event.fits[best] < _NAMES_IT or best not in ids:
        return event
    denials = (heard.question for heard in belief.denials(ids.index(best)))
    overruled = frozenset(str(asked) for asked in denials if names_kinds(asked.meaning))
    return replace(event, overrules=overruled, ruled_out=frozenset()) if overruled else event


def told_again(event: Told, view: View, before: View) -> Told:
    """In a changed scene the words keep their fits, and are judged for what is new or renamed."""
    labels = {thing.id: thing.label for thing in before.scene.objects}
    kept = {
        thing.id: event.fits[thing.id]
        for thing in view.scene.objects
        if thing.id in event.fits and labels.get(thing.id, thing.label) == thing.label
    }
    anew = told(event.words, view) if len(kept) < len(view.scene.objects) else None
    return replace(event, fits={**event.fits, **(anew.fits if anew else {}), **kept})
