"""Chooses what a neural questioner is guided to ask about in each round."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from torch import Tensor

from whichone.data.vocabulary import Vocabulary
from whichone.language.labels import spoken
from whichone.models.config import QuestionerConfig
from whichone.models.guide import Codes, pointed_categories, random_categories
from whichone.players.dialogue import Dialogue


class Trail(NamedTuple):
    codes: tuple[Codes, ...]
    """For each round so far."""
    options: Any = None


class Guidance:
    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        self._config, self._vocabulary = config, vocabulary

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
        label_id = self._vocabulary.label_id
        return Trail(tuple((label_id(name or ""),) for name in self.categories(dialogue)))

    def extend(
        self, dialogues: Sequence[Dialogue], trails: Sequence[Trail], beliefs: Tensor
    ) -> list[Trail]:
        """Each trail, with the guidance for its dialogue's next question as its last."""
        return [self.replay(dialogue) for dialogue in dialogues]

    @staticmethod
    def padded(trail: Trail, rounds: int) -> tuple[Codes, ...]:
        return (*trail.codes, *trail.codes[-1:] * rounds)[:rounds]
