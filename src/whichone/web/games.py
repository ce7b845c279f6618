"""The two games as the server keeps them: moves are numbered, and a target ends the game."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from whichone.data.scenes import own_scene
from whichone.errors import InputError
from whichone.game import Answer, Game, Id, Object, Scene, Status, Turn
from whichone.play.match import Match
from whichone.players import english
from whichone.web import limits
from whichone.web.limits import Refusal
from whichone.web.schemas import GameState, MatchState, ShownScene, ShownTurn

_SLIP = 0.02  # No answer rules an object out for good: two answers may seem to disagree.


def object_of(scene: Scene, wanted: Id) -> Object:
    for thing in scene.objects:
        if thing.id == wanted:
            return thing
    raise InputError(f"No object has the id {wanted!r}.")


class Live:
    """A game on the server. Hold its lock to read it, and use `move` to change it."""

    def __init__(self, scene: Scene, photo_id: str | None) -> None:
        self.scene, self.photo_id = scene, photo_id
        self.shown = ShownScene.of(scene)
        self.lock = Lock()
        self.step = 0
        self.result: Game | None = None

    def in_play(self) -> bool:
        return self.step > 0 and self.result is None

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

    def _finish(self, target: Object, guess: Object | None, turns: tuple[Turn, ...]) -> None:
        status: Status = "success" if guess == target else "failure"
        # Random, so that downloaded games can be joined into one file without a clash.
        self.result = Game(secrets.randbits(48), self.scene, target, turns, status, guess)

    def _state(
        self, key: str, turns: tuple[Turn, ...], belief: list[float], guess: Object | None
    ) -> GameState:
        return GameState(
            id=key,
            step=self.step,
            photo=self.photo_id,
            scene=self.shown,
            turns=[ShownTurn.of(turn) for turn in turns],
            belief=belief,
            guess=self.shown.find(guess),
            target=self.shown.find(self.result.target if self.result else None),
            status=self.result.status if self.result else "incomplete",
        )


class LiveMatch(Live):
    """An agent asks, and the caller answers."""

    def __init__(self, match: Match, photo_id: str | None) -> None:
        super().__init__(match.scene, photo_id)
        self.match = match
        self._first_guess: Object | None = None

    def in_play(self) -> bool:
        # A robot has no reason to come back once it has its guess.
        return super().in_play() and not self.match.done

    def reject(self) -> None:
        guess = self.match.guess
        self.match.reject()
        self._first_guess = self._first_guess or guess

    def reveal(self, meant: Id) -> None:
        target = object_of(self.scene, meant)
        self.match.stop()
        # The official game allows one guess, so a record is won or lost by the first.
        self._finish(target, self._first_guess or self.match.guess, self.match.turns)

    def state(self, key: str) -> MatchState:
        match = self.match
        return MatchState(
            **dict(self._state(key, match.turns, list(match.belief.values()), match.guess)),
            agent=match.agent.name,
            question=match.question,
            done=match.done,
            confidence=match.confidence,
            nothing_fits=match.nothing_fits,
            notices=match.notices,
        )


class Riddle(Live):
    """The caller asks, about a target that only the server knows."""

    def __init__(self, scene: Scene, photo_id: str | None, jpeg: bytes | None) -> None:
        if not scene.objects:
            raise InputError("The photo has no objects to pick from. Add some first.")
        super().__init__(own_scene(scene), photo_id)
        self._jpeg = jpeg
        self._target = secrets.choice(scene.objects)
        self._turns: tuple[Turn, ...] = ()
        self._belief = [1 / len(scene.objects)] * len(scene.objects)

    def ask(self, question: str) -> None:
        if len(self._turns) >= limits.RIDDLE_QUESTIONS:
            raise InputError(f"You have asked the most, {len(self._turns)} questions. Guess now.")
        answer = english.answer(question, self.scene, self._target, photo=self._jpeg)
        self._turns += (Turn(question, answer),)
        # The belief follows from what was said alone, so it tells nothing more of the target.
        yes = english.chance_of_yes(question, self.scene, self._jpeg)
        if yes and answer is not Answer.NA:
            fits = yes if answer is Answer.YES else [1 - chance for chance in yes]
            weights = [b * (_SLIP + fit) for b, fit in zip(self._belief, fits, strict=True)]
            self._belief = [weight / sum(weights) for weight in weights]

    def guess(self, chosen: Id) -> None:
        self._finish(self._target, object_of(self.scene, chosen), self._turns)

    def state(self, key: str) -> GameState:
        guess = self.result.guess if self.result else None
        return self._state(key, self._turns, self._belief, guess)
