"""The two games as the server keeps them: moves are numbered, and a target ends the game."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Lock
from typing import Any, NamedTuple

from msgspec import json
from msgspec.structs import replace

from whichone.belief import Rejected
from whichone.data.games import game_record
from whichone.errors import InputError
from whichone.game import MAX_OBJECTS, Answer, Game, Id, Object, Scene, Turn, View
from whichone.play.match import Match
from whichone.play.riddle import Riddle
from whichone.web import limits
from whichone.web.classroom import Classroom, Mode
from whichone.web.limits import Refusal
from whichone.web.photos import Photo
from whichone.web.requests import Event
from whichone.web.schemas import (
    GameState,
    MatchState,
    RiddleState,
    ShownReason,
    ShownScene,
    ShownTurn,
)
from whichone.web.store import new_id


def object_of(scene: Scene, wanted: Id) -> Object:
    for thing in scene.objects:
        if thing.id == wanted:
            return thing
    raise InputError(f"No object has the id {wanted!r}.")


class GameSource(NamedTuple):
    """What a game is played on."""

    view: View
    photo: Photo | None
    has_own_boxes: bool

    def arguments(self) -> dict[str, Any]:
        """For `start` and `Match.update`, which know own boxes by id and detections by overlap."""
        if self.has_own_boxes:
            return {"source": self.view.scene, "photo": self.view if self.photo else None}
        return {"source": self.view}


class LiveGame:
    """A game on the server. Hold its lock to read it, and use `move` to change it."""

    mode: Mode
    questioner = answerer = "person"

    def __init__(self, source: GameSource, classroom: Classroom | None) -> None:
        self.id, self.lock = new_id(), Lock()
        self.step = 0
        self.result: Game | None = None
        self._source, self._classroom = source, classroom

    def in_play(self) -> bool:
        return self.step > 0 and self.result is None

    def memory(self) -> dict[int, int]:
        own = {id(self): _bytes_of_game(self._source.view.scene, self.step)}
        return own | (self._photo.memory() if self._photo else {})

    @contextmanager
    def move(self, step: int) -> Iterator[None]:
        """Let through only a reply to the present state, so that none is counted twice."""
        with self.lock:
            if self.result:
                raise Refusal(409, "The game is over.")
            if step != self.step:
                raise Refusal(
                    409,
                    f"This move is for step {step}, but the game is at step {self.step}. "
                    "It was not counted.",
                )
            yield
            self.step += 1

    def record(self) -> tuple[Id, bytes]:
        """The finished game's id, and its line of a GuessWhat?! file."""
        if not self.result:
            raise Refusal(409, "The game is not over yet.")
        return self.result.id, json.encode(game_record(self.result) | self._about()) + b"\n"

    @property
    def _photo(self) -> Photo | None:
        return self._source.photo

    def _about(self) -> dict[str, Any]:
        """Beyond the official fields: who played, and whether the vision model took part."""
        vision = self._photo is not None and self._source.view.sees
        return {"questioner": self.questioner, "answerer": self.answerer, "vision": vision}

    def _finish(self, game: Game, player: str | None) -> None:
        if self._classroom and self._photo:  # First, so that a game is over only once it is kept.
            self._classroom.collect(game, self._about(), self._photo, self.mode, player)
        self.result = game

    def _state(
        self, scene: Scene, turns: Sequence[Turn], belief: dict[Id, float], guess: Object | None
    ) -> GameState:
        shown = ShownScene.of(scene)
        return GameState(
            id=self.id,
            step=self.step,
            photo=self._photo.id if self._photo else None,
            scene=shown,
            turns=[ShownTurn.of(turn) for turn in turns],
            belief=list(belief.values()),
            guess=shown.find(guess),
            target=shown.find(self.result.target if self.result else None),
            status=self.result.status if self.result else "incomplete",
        )


class LiveMatch(LiveGame):
    """An agent asks, and the caller answers."""

    mode = "match"

    def __init__(self, match: Match, source: GameSource, classroom: Classroom | None) -> None:
        super().__init__(source, classroom)
        self.match, self.questioner = match, match.agent.name
        self._events: list[Event] = []  # One for each move that an undo can take back.
        self._gave_up = False

    def in_play(self) -> bool:
        # A robot has no reason to come back once it has its guess.
        return super().in_play() and not self.match.done

    def answer(self, text: str) -> None:
        if self.match.done:
            with self._event(Event(kind="description", text=text)):
                self.match.answer(text)
            return
        with self._event(event := Event(kind="answer")):
            self.match.answer(text)
        turn = self.match.turns[-1]
        event.question, event.answer, event.text = turn.question, turn.answer, turn.reply

    def tell(self, text: str) -> None:
        with self._event(Event(kind="description", text=text)):
            self.match.tell(text)

    def stop(self) -> None:
        if not self.match.done:
            with self._event(Event(kind="stop")):
                self.match.stop()

    def reject(self) -> None:
        guess, words = self.match.guess, self.match.description
        with self._event(event := Event(kind="rejection")):
            self.match.reject()
        event.object, event.text = guess.id if guess else None, words

    def undo(self) -> None:
        self.match.undo()
        self._events.pop()

    def update(self, source: GameSource, find_room: Callable[["LiveMatch"], object]) -> None:
        before, self._source = self._source, source
        if not source.has_own_boxes and source.view.photo is before.view.photo:
            source = source._replace(view=self._with_finds(source.view, before.view))
        try:
            find_room(self)
            self.match.update(**source.arguments())
        except (Refusal, InputError):
            self._source = before
            raise

    def repeat(self, event: Event) -> None:
        """Make a move of an earlier match again, as far as it still fits."""
        with suppress(InputError):
            if event.kind == "stop":
                self.stop()
            elif event.kind == "rejection":
                if self.match.guess and self.match.guess.id == event.object:
                    self.reject()
            elif event.question and event.question == self.match.question:
                self.answer(event.text or event.answer or Answer.NA)
            elif event.text:
                self.tell(event.text)
            elif event.question and event.answer:
                with self._event(event):
                    self.match.hear(event.question, event.answer)

    def reveal(self, meant: Id, gave_up: bool, player: str | None) -> None:
        match, target = self.match, object_of(self.match.scene, meant)
        game = match.record(target, first_guess=True)
        if not any(isinstance(event, Rejected) for event in match.events):
            guess = None if gave_up else match.guess
            game = replace(game, guess=guess, status="success" if guess == target else "failure")
        self._finish(game, player)
        self._gave_up = gave_up
        match.stop()

    def state(self) -> MatchState:
        with self.lock:
            match, question = self.match, self.match.question
            guess = None if self._gave_up else match.guess
            state = self._state(match.scene, match.turns, match.belief, guess)
            if state.guess and match.done:
                state.guess = state.guess.model_copy(update={"description": match.description})
            return MatchState(
                **dict(state),
                agent=match.agent.name,
                question=None if question is None else str(question),
                options=list(question.options) if question else [],
                reason=ShownReason.of(question),
                done=match.done,
                confidence=match.confidence,
                nothing_fits=match.nothing_fits,
                notices=match.notices,
                events=list(self._events),
            )

    def _with_finds(self, view: View, before: View) -> View:
        """Drawing on a photo must not lose what the match has found in it by name."""
        listed = {thing.id for thing in (*before.scene.objects, *view.scene.objects)}
        finds = [thing for thing in self.match.scene.objects if thing.id not in listed]
        things = (*view.scene.objects, *finds)[:MAX_OBJECTS]
        return replace(view, scene=replace(view.scene, objects=things))

    @contextmanager
    def _event(self, event: Event) -> Iterator[None]:
        if len(self._events) >= limits.EVENTS:
            raise InputError(f"A match takes at most {limits.EVENTS} moves. Start a new one.")
        yield
        self._events.append(event)


class LiveRiddle(LiveGame):
    """The caller asks, about a target that only the server knows."""

    mode = "riddle"
    answerer = "whichone"

    def __init__(self, source: GameSource, classroom: Classroom | None) -> None:
        super().__init__(source, classroom)
        self.riddle = Riddle(source.view)

    def guess(self, chosen: Id | None, player: str | None) -> None:
        guess = None if chosen is None else object_of(self.riddle.scene, chosen)
        self._finish(self.riddle.record(guess), player)

    def state(self, with_belief: bool) -> RiddleState:
        with self.lock:
            riddle, guess = self.riddle, self.result.guess if self.result else None
            belief = riddle.belief if with_belief else {}
            state = self._state(riddle.scene, riddle.turns, belief, guess)
            return RiddleState(**dict(state), advice=riddle.advice)


def _bytes_of_game(scene: Scene, moves: int) -> int:
    """A little more than the planner takes. Its tables are objects by things to ask about."""
    objects = len(scene.objects)
    each_move = 20_000 + 3000 * objects
    words = sum(1 + len(t.attributes) + len(t.relations or ()) for t in scene.objects)
    return 200_000 + objects * (35_000 + 140 * words) + min(moves, limits.EVENTS) * each_move
