"""The game with the roles turned round: whichone thinks of an object, and a person asks."""

import secrets
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from whichone.belief import Belief
from whichone.errors import InputError
from whichone.game import Answer, Game, Id, Object, Scene, Status, Turn, View
from whichone.grounding import firm_answer, ground
from whichone.language.question import Question
from whichone.play.loop import MAX_QUESTIONS
from whichone.play.match import Step
from whichone.players.dialogue import Dialogue
from whichone.players.planner import Planner

_MOST_CLEAR = 15
_FEWEST_CLEAR = 3  # Or there is no game, so doubtful ones make up the number.
_SURE = 0.5
_LEAST_SIDE = 0.04  # Of a square of the box's area, as a share of the picture's.
_DOUBLED = 0.6  # The overlap (IoU) at which two boxes are one thing to the eye.
_PART = 0.8  # The share of a box that lies inside one of its own kind, if it is a part of that.
_LEAST_FREE = 0.25  # The share of a box that smaller ones must leave free.
_GRID = 12


def clear_objects(scene: Scene) -> list[Object]:
    """Those that a person would see as things of their own, and could point to.

    Detections that are doubtful, tiny, doubled or covered are left out. Given boxes all stay.
    """
    clear = [thing for thing in scene.objects if thing.confidence == 1]
    found = [thing for thing in scene.objects if thing.confidence < 1]
    found.sort(
        key=lambda thing: (not _stands_out(thing, scene), -thing.confidence * thing.salience)
    )
    for thing in found:
        if len(clear) >= (_MOST_CLEAR if _stands_out(thing, scene) else _FEWEST_CLEAR):
            break
        if not any(_doubles(thing, other) for other in clear) and _leaves_all_free(thing, clear):
            clear.append(thing)
    chosen = {thing.id for thing in clear}
    return [thing for thing in scene.objects if thing.id in chosen]


def _stands_out(thing: Object, scene: Scene) -> bool:
    least_area = _LEAST_SIDE**2 * scene.width * scene.height
    return thing.confidence >= _SURE and thing.box.area >= least_area


def _doubles(thing: Object, other: Object) -> bool:
    inside = thing.box.intersection(other.box) >= _PART * min(thing.box.area, other.box.area)
    return thing.box.iou(other.box) >= _DOUBLED or (inside and thing.label == other.label)


def _leaves_all_free(thing: Object, clear: list[Object]) -> bool:
    """Whether it can join them, with some of every box still to be seen."""
    touched = [thing, *(other for other in clear if other.box.intersection(thing.box))]
    return all(_free_share(each, [thing, *clear]) >= _LEAST_FREE for each in touched)


def _free_share(thing: Object, things: list[Object]) -> float:
    steps = (np.arange(_GRID) + 0.5) / _GRID
    across, down = thing.box.x + steps * thing.box.width, thing.box.y + steps * thing.box.height
    covered = np.zeros((_GRID, _GRID), bool)
    for x, y, width, height in (t.box for t in things if t.box.area < thing.box.area):
        covered |= np.outer(
            (y <= down) & (down <= y + height), (x <= across) & (across <= x + width)
        )
    return 1 - float(covered.mean())


@lru_cache(maxsize=2)  # Riddles on one photo share their view, and so all that is seen in it.
def _opening(view: View) -> tuple[View, Belief]:
    """The view of the clear objects, and the belief that the target is any one of them."""
    clear = replace(view.scene, objects=tuple(clear_objects(view.scene)))
    equals = tuple(replace(thing, confidence=1.0, salience=1.0) for thing in clear.objects)
    return replace(view, scene=clear), Belief(replace(view, scene=replace(clear, objects=equals)))


class Riddle:
    """Nothing but `record` tells more of the target than the answers do.

    An answer needs a look at one object, and a belief at all, so beliefs wait until asked for.
    """

    def __init__(self, view: View) -> None:
        if not view.scene.objects:
            raise InputError("The photo has no objects to pick from. Add some first.")
        self._view, start = _opening(view)
        self.scene = self._view.scene
        """The objects that it may be."""
        self.turns: tuple[Turn, ...] = ()
        self.advice: str | None = None
        """What would help, if the last answer was n/a."""
        self._target = secrets.choice(self.scene.objects)
        self._beliefs = [start]

    @property
    def belief(self) -> dict[Id, float]:
        return self._by_id(self._belief_after(len(self.turns)))

    @property
    def steps(self) -> list[Step]:
        """The belief at the start, and after each turn, whose question has its reason."""
        beliefs = map(self._belief_after, range(len(self.turns) + 1))
        return [Step(b.events[-1] if b.events else None, self._by_id(b)) for b in beliefs]

    def ask(self, text: str) -> Answer:
        if len(self.turns) >= MAX_QUESTIONS:
            raise InputError(f"You have asked the most, {len(self.turns)} questions. Guess now.")
        place = self.scene.objects.index(self._target)
        answer = firm_answer(text, self._view, place)
        self.advice = self._advice(text, place) if answer is Answer.NA else None
        self.turns += (Turn(text, answer),)
        return answer

    def suggestion(self, asked: int) -> Question | None:
        """What the planner would ask after the first so many turns. None if it would guess."""
        belief = self._belief_after(asked)
        turns = tuple(event for event in belief.events if isinstance(event, Turn))
        [question] = Planner().ask([Dialogue(belief.view, MAX_QUESTIONS, True, turns)])
        # Its worth is measured as that of the person's question is.
        return self._grounded(question, belief) if question else None

    def record(self, guess: Object | None) -> Game:
        """The game as it ends with this guess, or with none if the person gives up."""
        status: Status = "success" if guess == self._target else "failure"
        # A random id, so that saved games can be joined into one file without a clash.
        return Game(secrets.randbits(48), self.scene, self._target, self.turns, status, guess)

    def _belief_after(self, asked: int) -> Belief:
        for turn in self.turns[len(self._beliefs) - 1 : asked]:
            before = self._beliefs[-1]
            question = self._grounded(turn.question, before)
            self._beliefs.append(before.after([Turn(question, turn.answer)]))
        return self._beliefs[asked]

    def _grounded(self, text: str, belief: Belief) -> Question:
        """With its chances, and with its reason if it can be judged at all."""
        chances = ground(text, self._view, belief.in_play)
        by_id = zip(self._by_id(belief), np.nan_to_num(chances, nan=0.5).tolist(), strict=True)
        question = Question(text).but(chances=dict(by_id))
        return question if np.isnan(chances).all() else belief.explained(question)

    def _by_id(self, belief: Belief) -> dict[Id, float]:
        chances = belief.chances[:-1]
        shares = (chances / chances.sum()).tolist()
        return {thing.id: share for thing, share in zip(self.scene.objects, shares, strict=True)}

    def _advice(self, text: str, place: int) -> str:
        alone = np.arange(len(self.scene.objects)) == place
        if not np.isnan(ground(text, self._view, alone)[place]):
            return (
                "It could be either. I am surest of what kind of thing it is, and of where it is."
            )
        if self._view.photo is not None and self._view.sees:
            return "Ask one yes/no thing that the photo shows: its kind, colour, pose or place."
        return "Here I know only kinds, places, sizes and plain colours. Ask about one of those."
