"""A belief: the prior of a view's worlds, after each event of a log in turn."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from whichone.belief.bayes import expected_gain, updated
from whichone.belief.events import Event, Evidence, Gone, Rejected, Told
from whichone.belief.worlds import Worlds
from whichone.game import Answer, Id, Turn, View
from whichone.language.labels import plain
from whichone.language.meaning import (
    SIDES,
    Flags,
    Floats,
    Layout,
    Meaning,
    Rank,
    Seen,
    Shelved,
    Zone,
    names_kinds,
    topic,
)
from whichone.language.phrasing import CHECK, Reader
from whichone.language.question import Question, Reason
from whichone.language.rewording import meaning_of

# How often what is said is plain wrong. Near misses are not counted: the worlds explain those.
EXACT_ERROR = 0.1
"""Where the answers come from the very boxes in view. No agent is told the true rate."""
_KIND_ERROR, _DETAIL_ERROR, _DESCRIPTION_ERROR = 0.005, 0.02, 0.002
_VAGUE_ERROR = 0.05  # People differ on where "far left" and "big" begin.
_DETECTED_KIND_ERROR = 0.015
_COUNTING_ERROR = 0.02  # For each place counted among detections.
_DETECTED_CHECK_ERROR = 0.25  # Most misfits are the detector's, and asking again mends none.

_UNSEEN_SAYS_YES = 0.3  # To a question that only objects in view can be judged by.
_UNSEEN_FITS = 0.05  # A description that fits something in view perfectly.
_OWN_WEIGHT = 0.5  # Of an object's own chance, beside that of its place.
_UNNAMED, _SINGLED_OUT = 0.5, 0.3
_IN_PLAY = 0.05  # An object's least chance to be still in play, beside the likeliest one's.
_DENIED = 0.15  # An answer denies an object that it fits no better than this.
NEWS = 0.03
"""An answer is as good as known if those before it leave it less doubt than this."""


class Heard(NamedTuple):
    question: Question
    answer: Answer
    fits: Floats | Flags
    """The chance of this answer from each slot."""
    checked: bool = False


class Belief:
    """It never changes: `after` gives a new one. Undo is the belief before, and a new scene takes
    the same events again.

    `weights` runs over the slots of `layout`: the objects, or on rough boxes those of `Worlds`.
    """

    def __init__(self, view: View) -> None:
        self.view, count = view, len(view.scene.objects)
        self.worlds = worlds = None if view.exact else Worlds(view.scene)
        self.layout = worlds or Layout(view.scene)
        self.prior = worlds.prior if worlds else np.full(count, 1 / max(count, 1))
        self.weights = self._first_weights = self.prior
        self.events: tuple[Event, ...] = ()
        """Those that stand: a description that was corrected is gone."""
        self.heard: dict[Meaning | str, Heard] = {}
        """The last yes or no on each topic."""
        self._overruled: frozenset[str] = frozenset()
        self._readers: list[Reader] = []  # Made when needed, and shared with later beliefs.

    def after(self, events: Iterable[Event]) -> Self:
        belief = object.__new__(type(self))  # `copy` takes five times as long.
        fields = vars(belief)
        fields.update(vars(self))
        for cached in ("chances", "unrefuted", "of_winning"):
            fields.pop(cached, None)
        for event in events:
            belief._take(event)
        return belief

    def afresh(self, chances: Floats | None = None) -> Self:
        """The belief before any event; or one that starts from these chances of the objects."""
        belief = self.after(())
        if chances is not None:
            slots = np.pad(chances, (0, self.prior.shape[-1] - len(chances)))
            belief._first_weights = updated(np.ones(self.prior.shape), slots, 0)
        belief.weights, belief.events, belief.heard = belief._first_weights, (), {}
        belief._overruled = frozenset()
        return belief

    def _take(self, event: Event) -> None:
        if isinstance(event, Told) and (event.corrects or event.overrules):
            anew = self.afresh()
            anew._overruled = self._overruled | event.overrules
            standing = (e for e in self.events if not (event.corrects and isinstance(e, Told)))
            vars(self).update(vars(anew.after(standing)))
        self.events += (event,)
        match event:
            case Told():
                self.weights = updated(self.weights, self._described(event), _DESCRIPTION_ERROR)
            case Rejected() | Gone():
                self.weights = updated(self.weights, self._described(event), 0)
            case Turn(text, answer) if answer is not Answer.NA:
                question = self.read(text)
                # To choose an option is to say yes to it; "neither" is a no to each.
                chosen = [c for c in question.choices if question.meaning in (c.meaning, None)]
                for asked in chosen or [question]:
                    self._hear(asked, answer)

    def _hear(self, question: Question, answer: Answer) -> None:
        about = topic(question.meaning) if question.meaning else _bare(question)
        again = about in self.heard
        # People repeat their mistakes, unless they are asked to think again.
        if again and (self.view.exact or not question.startswith(CHECK)):
            return
        yes = self.chance_of_yes(question)
        fits = yes if answer is Answer.YES else np.subtract(1.0, yes)
        if question in self._overruled:
            fits = np.full(yes.shape, 0.5)
        # A second thought overrules the first, so it counts double.
        overrules = again and answer is not self.heard[about].answer
        error = (
            self.error(question.meaning) ** 2 if overrules else self.error(question.meaning, again)
        )
        self.heard = {**self.heard, about: Heard(question, answer, fits, again)}
        self.weights = updated(self.weights, fits, error)

    def read(self, text: str) -> Question:
        """The question with its meaning, if it has one that the strict language knows."""
        if isinstance(text, Question):
            return text
        if not self._readers:
            self._readers.append(Reader([self.view.scene]))
        return Question(text).but(meaning=meaning_of(text, self._readers[0]))

    def error(self, meaning: Meaning | None, again: bool = False) -> float:
        if self.worlds is None:
            return EXACT_ERROR
        if again and self.worlds.detected:
            return _DETECTED_CHECK_ERROR
        if isinstance(meaning, Rank) and self.worlds.detected:
            return _DETAIL_ERROR + _COUNTING_ERROR * max(meaning.places)
        if isinstance(meaning, Zone) and meaning.name not in SIDES:
            return _VAGUE_ERROR
        if not names_kinds(meaning):
            return _DETAIL_ERROR
        return _DETECTED_KIND_ERROR if self.worlds.detected else _KIND_ERROR

    def chance_of_yes(self, question: Question) -> Floats | Flags:
        """For each slot. The question's own chances come first, then the boxes, then grounding."""
        meaning, own = question.meaning, question.chances
        from_boxes = meaning is not None and not isinstance(meaning, Seen)
        if meaning and from_boxes and own is None:
            return self.layout.where(meaning)
        things, yes = self.view.scene.objects, np.full(self.prior.shape, _UNSEEN_SAYS_YES)
        if meaning and from_boxes:
            yes[:] = self.layout.where(meaning)
            if isinstance(meaning, Rank | Shelved):
                yes[..., : len(things)] = 0  # What came later had no place in that order.
        elif things and (own is None or any(thing.id not in own for thing in things)):
            from whichone.grounding import ground

            grounded = ground(question.removeprefix(CHECK), self.view, self.in_play)
            yes[..., : len(things)] = np.nan_to_num(grounded, nan=0.5)
            if np.isnan(grounded).all():
                yes[:] = 0.5
        if own:
            known = [index for index, thing in enumerate(things) if thing.id in own]
            yes[..., known] = [own[things[index].id] for index in known]
        return yes

    def pinned(self, text: str) -> Question:
        """The question with what it means here, so that it means the same in a changed scene."""
        question = self.read(text)
        if question.choices:
            return question.but(choices=tuple(map(self.pinned, question.choices)))
        if names_kinds(question.meaning):
            return question
        ids = [thing.id for thing in self.view.scene.objects]
        yes = self.chance_of_yes(question).reshape(-1, self.prior.shape[-1]).mean(axis=0)
        known = dict(zip(ids, yes.tolist(), strict=False))
        return question.but(chances={**(question.chances or {}), **known})

    def _described(self, event: Evidence) -> Floats:
        things = self.view.scene.objects
        if isinstance(event, Rejected):
            fits, unseen = [float(thing.id != event.id) for thing in things], 1.0
        elif isinstance(event, Gone):
            fits, unseen = [1 / event.odds] * len(things), 1.0
        else:
            fits = [event.fits.get(thing.id, 0.0) for thing in things]
            # The worse the words fit what is in view, the likelier they are of something else.
            in_play = (f for f, t in zip(fits, things, strict=True) if t.id not in event.ruled_out)
            unseen = _UNSEEN_FITS + (1 - _UNSEEN_FITS) * (1 - max(in_play, default=0)) ** 3
        return np.array(fits + [unseen] * (self.prior.shape[-1] - len(things)))

    def by_object(self, weights: Floats) -> Floats:
        """Sums over the worlds, and last the sum for all that is not in view."""
        return self._unseen_together(weights.sum(axis=0) if self.worlds else weights)

    def _unseen_together(self, sums: Floats) -> Floats:
        count = len(self.view.scene.objects)
        return np.concatenate([sums[..., :count], sums[..., count:].sum(-1, keepdims=True)], -1)

    @cached_property
    def chances(self) -> Floats:
        """Each object's chance, and last the chance that the one meant is not in view."""
        return self.by_object(self.weights)

    @cached_property
    def of_winning(self) -> Floats:
        """Each object's chance of being the right guess. The best takes in its doubles' chances."""
        chances = self.chances[:-1]
        if self.worlds is None or not chances.any():
            return chances
        hits = self.worlds.hits
        # Of the boxes in one place, the one that the answers speak for names the thing best.
        best = int(((hits @ chances + _OWN_WEIGHT * chances) * (chances > 0)).argmax())
        winning = chances * (hits.diagonal() - hits[best])
        winning[best] = hits[best] @ chances
        return winning.clip(max=winning[best])

    @property
    def is_lost(self) -> bool:
        """Whether the object meant is more likely out of view than in it; or has no name that we
        know, and the answers do not single it out."""
        if self.worlds is None or self.chances[-1] > 0.5:
            return bool(self.chances[-1] > 0.5)
        unnamed = self.weights[self.worlds.unnamed].sum()
        return bool(unnamed > _UNNAMED and self.of_winning.max(initial=0) < _SINGLED_OUT)

    @property
    def told(self) -> list[Told]:
        """The descriptions that stand."""
        return [event for event in self.events if isinstance(event, Told)]

    def was_said(self, words: str) -> bool:
        """Whether the descriptions that stand have these very words in them."""
        return any(f" {words} " in f" {plain(told.words.replace(',', ' '))} " for told in self.told)

    @property
    def in_play(self) -> Flags:
        """The objects that are still worth a thought."""
        # Not from `chances`: this is also read in mid-fold, and that would keep a stale value.
        chances = self.by_object(self.weights)[:-1] if self.worlds else self.weights
        return chances > _IN_PLAY * max(chances.tolist(), default=0)

    @cached_property
    def unrefuted(self) -> Floats:
        """The weights if nothing that was said is wrong. They are all 0 if something must be."""
        weights = self.prior
        for heard in self.heard.values():
            weights = weights * heard.fits
        for event in self.events:
            if isinstance(event, Evidence):
                weights = weights * self._described(event)
        return weights / (weights.sum() or 1.0)

    def yes_by_object(self, yes: Floats | Flags) -> Floats:
        """Each question's chances for the slots, as its chances for the objects."""
        sums = np.einsum("qws,ws->qs", yes, self.weights) if self.worlds else yes * self.weights
        return self._unseen_together(sums) / np.maximum(self.chances, 1e-300)

    def openness(self, yes: Floats | Flags) -> Floats:
        """For each question, the chance of its less likely answer if nothing said is wrong."""
        open_yes = yes.reshape(len(yes), -1) @ self.unrefuted.ravel()
        return np.minimum(open_yes, 1 - open_yes)

    def denials(self, index: int) -> list[Heard]:
        """The answers that speak against an object."""
        return [
            heard for heard in self.heard.values() if np.mean(heard.fits[..., index]) <= _DENIED
        ]

    def reason(self, yes: Floats, gain: float, checks: bool | None = None) -> Reason:
        """Of a question with this chance of a yes for each object. Unless told otherwise, it only
        checks if it splits none of those in play."""
        split: tuple[list[Id], list[Id]] = ([], [])
        things, chances = self.view.scene.objects, yes.tolist()
        for index in self.in_play.nonzero()[0].tolist():
            split[chances[index] < 0.5].append(things[index].id)
        checks = not all(split) if checks is None else checks
        return Reason(tuple(split[0]), tuple(split[1]), max(float(gain), 0.0), checks)

    def explained(self, text: str) -> Question:
        """Anyone's question, with its meaning and with the reason that this belief sees in it."""
        question = self.read(text)
        if question.reason:
            return question
        by_slot = self.chance_of_yes(question)[None]
        yes = self.yes_by_object(by_slot)
        gain = expected_gain(self.chances, yes, self.error(question.meaning))[0]
        checks = question.startswith(CHECK) or bool(self.heard and self.openness(by_slot)[0] < NEWS)
        return question.but(reason=self.reason(yes[0], gain, checks))


def _bare(question: str) -> str:
    return " ".join(question.removeprefix(CHECK).lower().strip(" ?").split())
