"""Chooses what a neural questioner is guided to ask about in each round."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from torch import Tensor

from whichone.belief.bayes import certain_gain
from whichone.belief.fold import EXACT_ERROR
from whichone.data.vocabulary import UNKNOWN_LABEL
from whichone.game import Box, Object, Scene
from whichone.language.labels import spoken
from whichone.language.meaning import Layout, Meaning, topic
from whichone.language.phrasing import Reader, names_in
from whichone.models.guide import (
    Codes,
    attribute_id,
    clause_codes,
    pointed_categories,
    random_categories,
)
from whichone.models.questioner import QuestionGenerator
from whichone.players.dialogue import Dialogue
from whichone.players.planner.exact import Pool

_TAUGHT = 20  # A form of clause must have come up this often in training to be asked for.


class _Options(NamedTuple):
    pool: Pool
    cost: NDArray[np.float64]
    """Infinite for the questions that the decoder could not word."""


class Trail(NamedTuple):
    codes: tuple[Codes, ...]
    """For each round so far."""
    options: _Options | None = None


class Guidance:
    def __init__(self, model: QuestionGenerator) -> None:
        self._model, self._config, self._vocabulary = model, model.config, model.vocabulary
        if self._config.guide == "clause":
            known = (Object(0, label, Box(0, 0, 0, 0)) for label in self._vocabulary.labels[1:])
            self._reader = Reader([Scene(0, 0, tuple(known))])
            self._has_learned = lru_cache(maxsize=1 << 16)(self._was_taught)

    def categories(self, dialogue: Dialogue) -> Sequence[str | None]:
        """OCVD's category before any turn, and after each."""
        if self._config.guide not in ("pointer", "random"):
            return [None] * (len(dialogue.turns) + 1)
        scene = dialogue.view.scene
        labels = [spoken(thing.label) for thing in scene.objects[: self._config.regions]]
        answers = [turn.answer for turn in dialogue.turns]
        if self._config.guide == "pointer":
            return pointed_categories(labels, answers)
        return random_categories(labels, answers, str(scene.id))

    def replay(self, dialogue: Dialogue) -> Trail:
        """The guidance of a recorded dialogue: for each turn, and for the round after them."""
        if self._config.guide == "none":
            return Trail(((0,),) * (len(dialogue.turns) + 1))
        if self._config.guide == "clause":
            meanings = [*(self._reader.read(turn.question) for turn in dialogue.turns), None]
            return Trail(tuple(clause_codes(meaning, self._vocabulary) for meaning in meanings))
        label_id = self._vocabulary.label_id
        return Trail(tuple((label_id(name or ""),) for name in self.categories(dialogue)))

    def extend(
        self, dialogues: Sequence[Dialogue], trails: Sequence[Trail | None], beliefs: Tensor
    ) -> list[Trail]:
        """Each trail, with the guidance for its dialogue's next question as its last."""
        if self._config.guide != "clause":
            return [self.replay(dialogue) for dialogue in dialogues]
        extended = []
        for dialogue, trail, belief in zip(dialogues, trails, beliefs.cpu().numpy(), strict=True):
            codes, options = trail or self.replay(dialogue)
            options = options or self._options(dialogue.view.scene)
            chosen = clause_codes(self._best_split(dialogue, options, belief), self._vocabulary)
            extended.append(Trail((*codes[: len(dialogue.turns)], chosen), options))
        return extended

    def _options(self, scene: Scene) -> _Options:
        seen = replace(scene, objects=scene.objects[: self._config.regions])
        pool = Pool(Layout(seen))
        usable = list(map(self._can_word, pool.options))
        return _Options(pool, np.where(usable, pool.cost, np.inf))

    def _can_word(self, clauses: tuple[Meaning, ...]) -> bool:
        among = len(clauses)  # The pool's questions have one or two.
        return self._has_learned(clauses[0], among) and self._has_learned(clauses[-1], among)

    def _was_taught(self, clause: Meaning, among: int) -> bool:
        kind, anchor = names_in(clause)
        # The tracker judges each region by itself, so it cannot follow a question with an anchor.
        if anchor or (kind and self._vocabulary.label_id(kind) == UNKNOWN_LABEL):
            return False
        return bool(self._model.guide.taught[among - 1, attribute_id(clause)] >= _TAUGHT)

    def _best_split(
        self, dialogue: Dialogue, options: _Options, belief: NDArray[np.float32]
    ) -> Meaning | None:
        """The new question that divides the model's own belief most evenly."""
        pool, cost = options
        own = belief[: pool.truth.shape[1]].astype(float)
        meanings = (self._reader.read(turn.question) for turn in dialogue.turns)
        asked = {topic(meaning) for meaning in meanings if meaning}
        row = pool.best(certain_gain(own, pool.truth, EXACT_ERROR) - cost, asked)
        return None if row is None else pool.meaning(row)

    @staticmethod
    def padded(trail: Trail, rounds: int) -> tuple[Codes, ...]:
        return (*trail.codes, *trail.codes[-1:] * rounds)[:rounds]
