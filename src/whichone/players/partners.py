"""The learned Oracle and the learned guessers as players."""

from collections.abc import Sequence

import torch
from torch import Tensor

from whichone.game import Answer, Game, Scene, Turn, View
from whichone.models import fast
from whichone.models.guessers import Beliefs, Guesser, TrackingGuesser
from whichone.models.inputs import DialogueBatch, ObjectBatch, encode_dialogues, encode_objects
from whichone.models.oracle import Oracle
from whichone.players.dialogue import Dialogue

ANSWERS = tuple(Answer)
"""In the order of the Oracle's logits."""


def _encoded(
    model: Oracle | Guesser | TrackingGuesser, dialogues: Sequence[Dialogue]
) -> tuple[ObjectBatch, DialogueBatch]:
    vocabulary, device = model.vocabulary, model.category.weight.device
    return (
        encode_objects([dialogue.view for dialogue in dialogues], vocabulary, device),
        encode_dialogues([dialogue.turns for dialogue in dialogues], vocabulary, device),
    )


class NeuralAnswerer:
    def __init__(self, model: Oracle) -> None:
        self.model = model

    def for_every_object(self, dialogues: Sequence[Dialogue]) -> Tensor:
        return fast.accelerated(self.model)(*_encoded(self.model, dialogues))

    def logits(self, games: Sequence[Game], questions: Sequence[str]) -> Tensor:
        asked = []
        for game, question in zip(games, questions, strict=True):
            assert game.target is not None
            alone = View(Scene(game.scene.width, game.scene.height, (game.target,)))
            asked.append(Dialogue(alone, 1, turns=(Turn(question, Answer.NA),)))
        return self.for_every_object(asked)[:, 0, 0]

    @torch.inference_mode()
    def answer(self, games: Sequence[Game], questions: Sequence[str]) -> list[Answer]:
        return [ANSWERS[index] for index in self.logits(games, questions).argmax(1).tolist()]


class NeuralGuesser:
    def __init__(self, model: Guesser | TrackingGuesser) -> None:
        self.model = model

    def track(self, dialogues: Sequence[Dialogue]) -> Beliefs:
        return fast.accelerated(self.model)(*_encoded(self.model, dialogues))

    @torch.inference_mode()
    def believe(self, dialogues: Sequence[Dialogue]) -> list[list[float]]:
        beliefs = self.track(dialogues).by_round[:, -1].tolist()
        return [b[: len(d.view.scene.objects)] for b, d in zip(beliefs, dialogues, strict=True)]
