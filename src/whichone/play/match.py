"""One game with a person, an event at a time."""

import secrets
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from whichone.belief import Belief, Event, Rejected, Stopped, Told
from whichone.errors import InputError
from whichone.game import Answer, Game, Id, Object, Status, Turn, View
from whichone.language.describe import describe
from whichone.language.question import Question, as_text
from whichone.language.replies import read_reply
from whichone.play.agents import DEFAULT_AGENT, load_agent
from whichone.play.frames import Departed, tracked
from whichone.play.guessing import chances_of
from whichone.play.listening import (
    MAX_HINT,
    hinted_at,
    looked_again,
    told_again,
    told_or_corrected,
    understood,
)
from whichone.play.loop import MAX_QUESTIONS, Questions, Rounds, open_dialogue
from whichone.play.naming import looks_to_name
from whichone.play.roles import Agent
from whichone.play.sources import Source, digest, image_id, read_source
from whichone.play.views import Views, for_guesser
from whichone.players.dialogue import Dialogue
from whichone.players.planner.person import SURE

Move = tuple[Event, ...]
"""What one call adds to the log, and one undo takes back."""


class Step(NamedTuple):
    event: Event | None
    """None for the start."""
    belief: dict[Id, float]


def read_questions(questions: int | str) -> Questions:
    """A question limit as a caller gives it or a person types it."""
    text = str(questions).strip().lower()
    if text == "auto":
        return "auto"
    if text not in map(str, range(1, MAX_QUESTIONS + 1)):
        raise InputError(f"questions must be auto or 1 to {MAX_QUESTIONS}, not {questions!r}.")
    return int(text)


class Match:
    """A game in progress. `start` makes one. All that it shows follows from its log of events."""

    def __init__(
        self,
        agent: Agent,
        source: Source,
        read: Callable[[Any, Any], Source],
        questions: Questions,
        hint: str | None,
        sure: float | None,
        options: bool,
    ) -> None:
        self.agent = agent
        self.notices: list[str] = []
        """What the person should be told before the game."""
        self._read, self._detected = read, source.detected
        self._questions, self._sure, self._options = questions, sure, options
        self._number = secrets.randbits(63)
        self._hint = hint.strip() if hint and hint.strip() else None
        self._opening: Move = ()
        self._moves: list[Move] = []
        self._ids: set[Id] = set()
        self._departed = Departed([], source.views.candidates)
        self._show(source.views)
        if unknown := agent.unknown_labels(self.scene):
            self.notices.append(
                f"{agent.name} was not trained on these labels, and can't ask about them: "
                f"{', '.join(unknown)}. The planner takes any label."
            )
        if self._hint:
            self._open_with(self._hint)
        self._go_on()

    @property
    def events(self) -> tuple[Event, ...]:
        """All that was said and not taken back, in order."""
        return (*self._opening, *(event for move in self._moves for event in move))

    @property
    def turns(self) -> tuple[Turn, ...]:
        return as_text(self.dialogue.turns)

    @property
    def done(self) -> bool:
        return self.question is None

    @property
    def belief(self) -> dict[Id, float]:
        """Each object's chance, by id, supposing that the one meant is among them."""
        return self._by_id(self._chances)

    @property
    def steps(self) -> list[Step]:
        """The belief at the start, and after each event."""
        events = self.events
        for count in range(len(self._steps), len(events) + 1):
            belief = self._by_id(self._believe(self._dialogue(events[:count])))
            self._steps.append(Step(events[count - 1] if count else None, belief))
        return list(self._steps)

    @property
    def history(self) -> list[dict[Id, float]]:
        """The belief before any turn, and then after each."""
        beliefs: list[dict[Id, float]] = []
        for event, belief in self.steps:
            if beliefs and not isinstance(event, Turn):
                beliefs.pop()
            beliefs.append(belief)
        return beliefs

    @property
    def guess(self) -> Object | None:
        """The likeliest object so far. None if there are none, or all were rejected."""
        if not any(self._chances):
            return None
        return self.scene.objects[self._chances.index(max(self._chances))]

    @property
    def description(self) -> str | None:
        """The guess as a person would name it."""
        if (guess := self.guess) is None:
            return None
        looks = looks_to_name(self._belief, self.scene.objects.index(guess))
        return describe(guess, self.scene, looks)

    @property
    def confidence(self) -> float:
        """The chance that the guess is right, allowing for objects that were never found."""
        return max(self._chances, default=0.0)

    @property
    def nothing_fits(self) -> bool:
        """Whether what was said points to something that is not among the objects."""
        return self._belief.is_lost

    def answer(self, text: str | bool) -> None:
        """Answer the question with yes, no or n/a (don't know), or in words."""
        if self.question is not None:
            self._move(*understood(text, self.question), said=text)
        elif (reply := read_reply(text)).description or reply.other:
            self.tell(str(text))
        else:
            raise InputError("No question awaits an answer: the guess is ready.")

    def tell(self, text: str) -> None:
        """Say something of the object unasked: "the saucer"; or of a guess, "no, the other one"."""
        reply = read_reply(text)
        wrong = self.guess if self.done and (reply.other or reply.answer is Answer.NO) else None
        if not (wrong or reply.description):
            raise InputError(f"{text[:40]!r} says nothing of the object. Name or describe it.")
        self._move(Rejected(wrong.id) if wrong else None, reply.description, said=text)

    def hear(self, question: str, answer: Answer) -> None:
        """Take in a question that someone else asked, with its answer."""
        self._move(Turn(self._belief.explained(question), Answer(answer)))

    def stop(self) -> None:
        """Ask no more, and guess now."""
        if not self.done:
            self._move(Stopped())

    def reject(self) -> None:
        """Rule out the guess, and go on."""
        if self.guess is None:
            raise InputError("There is no guess to reject.")
        self._move(Rejected(self.guess.id))

    def undo(self) -> None:
        """Take back the last event: an answer, words, a rejection or a stop."""
        if not self._moves:
            raise InputError("There is no answer to undo.")
        first = self._moves.pop()[0]
        del self._steps[len(self.events) + 1 :]
        asked = self._belief.read(first.question) if isinstance(first, Turn) else None
        # A question with options has the meaning of the one that was chosen.
        self._go_on(asked.but(meaning=None) if asked and asked.options else asked)

    def update(self, source: Any, *, photo: Any = None) -> None:
        """Go on in a changed scene or a new frame, given as to `start`.

        What was said still counts, and so does the question that awaits an answer.
        """
        if source is None and photo is None:
            raise InputError("Give the changed scene, or the new frame.")
        views, detected, own_ids = self._read(source, photo)
        before, view = self._views.candidates, views.candidates
        same_picture = view.photo is not None and view.photo == before.photo
        if not own_ids and not (same_picture and isinstance(source, View)):
            for event in self.events if detected else ():
                view = looked_again(view, event.words) if isinstance(event, Told) else view
            view = replace(view, scene=tracked(view.scene, before.scene, self._ids))
        # In the same picture, the person saw all along what we have only now been shown.
        pin = self._belief.read if same_picture else self._belief.pinned
        self._detected, question = detected, pin(self.question) if self.question else None
        if not same_picture:
            self._departed = self._departed.after_update(self._belief, view)
        self._replay(views.with_candidates(view), pin)
        self._go_on(question)

    def record(self, target: Object, *, first_guess: bool = False) -> Game:
        """The game so far, for `write_games`, given the object that was really meant.

        The official game allows one guess: with `first_guess`, a rejected one is what counts.
        """
        things = {thing.id: thing for thing in self.scene.objects}
        if target.id not in things:
            raise InputError("The target must be one of the match's objects.")
        rejected = [e.id for e in self.events if isinstance(e, Rejected) and e.id in things]
        guess = self.guess if self.done else None
        guess = things[rejected[0]] if first_guess and rejected else guess
        status: Status = "failure" if guess or self.done else "incomplete"
        status = "success" if guess and guess.id == target.id else status
        unasked = [move[-1] for move in self._moves if not isinstance(move[0], Turn)]
        hints = [self._hint, *(event.words for event in unasked if isinstance(event, Told))]
        number = digest(repr((self._number, target.id, self.turns, status)).encode())
        scene = replace(self.scene, id=image_id(self._views.candidates))
        hint = "; ".join(filter(None, hints)) or None
        return Game(number, scene, things[target.id], self.turns, status, guess, hint)

    def _open_with(self, hint: str) -> None:
        words = hinted_at(hint)
        if not words or (event := self._described(words, self._belief)) is None:
            shown = hint[:MAX_HINT]
            self.notices.append(f"I can't judge the hint {shown!r}, so I play without it.")
            return
        self._opening = (event,)
        if self._start.after([event]).is_lost:
            self.notices.append(f"Nothing that I found fits the hint {hint!r}.")

    def _move(self, event: Event | None, words: str | None = None, said: object = "") -> None:
        move: Move = () if event is None else (event,)
        if words and (description := self._described(words, self._belief.after(move))):
            move += (description,)
        # A plain yes or no stands, whatever follows it: "yes, good boy".
        elif words and (event is None or (isinstance(event, Turn) and event.answer is Answer.NA)):
            raise InputError(
                f"{str(said)[:40]!r} is not an answer that I understand. "
                "Say yes, no or don't know, or describe the object."
            )
        self._moves.append(move)
        self._go_on()

    def _described(self, words: str, belief: Belief) -> Told | None:
        """What the words tell, after a second look. If they are not understood, nothing changes."""
        before = self._views.candidates
        view = looked_again(before, words) if self._detected else before
        event = told_or_corrected(words, view, belief)
        if event is not None and view is not before:
            self._replay(self._views.with_candidates(view), belief.read)
        return event

    def _show(self, views: Views) -> None:
        self._views, self.photo = views, views.candidates.photo
        self.scene = views.candidates.scene
        """The objects that may be guessed."""
        self._ids |= {thing.id for thing in self.scene.objects}
        self._start = self._belief = Belief(views.candidates)
        self._steps: list[Step] = []
        self._memory: Any = None

    def _replay(self, views: Views, pin: Callable[[str], Question]) -> None:
        def carried(event: Event) -> Event:
            if isinstance(event, Turn):
                return replace(event, question=pin(event.question))
            if isinstance(event, Told):
                return told_again(event, views.candidates, self._views.candidates)
            return event

        moves = [tuple(map(carried, move)) for move in (self._opening, *self._moves)]
        self._opening, *self._moves = moves
        self._show(views)

    def _dialogue(self, events: Sequence[Event]) -> Dialogue:
        turns = tuple(event for event in events if isinstance(event, Turn))
        dialogue = open_dialogue(self._views.regions, self._questions, turns)
        evidence = (event for event in events if isinstance(event, Told | Rejected))
        dialogue.evidence = (*evidence, *self._departed.evidence(events))
        dialogue.memory, dialogue.id = self._memory, self._number
        dialogue.sure, dialogue.options, dialogue.hint = self._sure, self._options, self._hint
        return dialogue

    def _go_on(self, question: str | None = None) -> None:
        """Bring all up to date with the log, and put this question or else the agent's next."""
        events = self.events
        self._belief = self._start.after((*events, *self._departed.evidence(events)))
        self.dialogue = dialogue = self._dialogue(events)
        """The game as the questioner knows it."""
        dialogue.limit = min(dialogue.limit + self._turns_before_resuming(), MAX_QUESTIONS)
        stopped = bool(events) and isinstance(events[-1], Stopped)
        if stopped or np.count_nonzero(self._belief.chances[:-1]) < 2:
            question = None
        elif question is None and not self._ends_it(dialogue):
            question = Rounds(self.agent.questioner, [dialogue]).questions.get(0)
            self._memory = dialogue.memory
        self._chances = self._believe(dialogue)
        self.question: Question | None = self._belief.explained(question) if question else None
        """The question that awaits an answer, or None when the guess is ready."""

    def _turns_before_resuming(self) -> int:
        """A wrong guess, or words said unasked, bring a fresh allowance of questions."""
        firsts = [move[0] for move in self._moves]
        resumed = [at for at, event in enumerate(firsts) if isinstance(event, Rejected | Told)]
        return sum(isinstance(event, Turn) for event in firsts[: max(resumed, default=0)])

    def _ends_it(self, dialogue: Dialogue) -> bool:
        """Stops for an agent that knows neither the words said nor how sure it must be."""
        if self.agent.weighs_evidence or not dialogue.may_stop:
            return False
        if self._sure is None and not self._belief.told:
            return False
        dialogue.may_stop = self._sure is None
        return self.nothing_fits or max(self._believe(dialogue)) >= (self._sure or SURE)

    def _believe(self, dialogue: Dialogue) -> list[float]:
        return chances_of(self.agent, for_guesser(dialogue, self._views), self._start)

    def _by_id(self, chances: list[float]) -> dict[Id, float]:
        total = sum(chances) or 1.0
        return {thing.id: c / total for thing, c in zip(self.scene.objects, chances, strict=True)}


def start(
    source: Any = None,
    *,
    agent: str | Path | Agent = DEFAULT_AGENT,
    questions: Questions = "auto",
    hint: str | None = None,
    detector: str | None = None,
    photo: Any = None,
    kinds: Sequence[str] = (),
    sure: float | None = None,
    options: bool = False,
) -> Match:
    """Begin a game.

    `source` is a photo (a path, bytes, a PIL image or an array), a `Scene` of your own boxes, or
    None for a sample. With a `Scene`, `photo` may give its picture. `hint` is what the person has
    already said, such as "the cup". `detector` is a Hugging Face detector's name or folder, and
    `kinds` are further things for it to look for. `sure` is the belief at which to stop. With
    `options`, a question may offer a choice in place of yes and no.
    """
    questions = read_questions(questions)
    if sure is not None and not (isinstance(sure, Real) and 0 < float(sure) < 1):
        raise InputError(f"sure must lie between 0 and 1, such as 0.95, not {sure!r}.")
    player = agent if isinstance(agent, Agent) else load_agent(agent)
    read = partial(read_source, agent=player, detector=detector, kinds=kinds)
    return Match(player, read(source, photo), read, questions, hint, sure, options)
