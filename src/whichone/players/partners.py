"""The learned Oracle and the learned guessers as players."""

from collections.abc import Sequence

import torch
from torch import Tensor

from whichone.game import Answer, Game, Scene, Turn, View
from whichone.models.guessers import Beliefs, Guesser, TrackingGuesser
from whichone.models.inputs import encode_talk, encode_things
from whichone.models.oracle import Oracle
from whichone.players.dialogue import Dialogue

ANSWERS = tuple(Answer)
"""In the order of the Oracle's logits."""


class NeuralAnswerer:
    def __init__(self, model: Oracle) -> None:
        self.model = model

    def logits(self, games: Sequence[Game], questions: Sequence[str]) -> Tensor:
        vocabulary, device = self.model.vocabulary, self.model.category.weight.device
        targets = [
            View(Scene(g.scene.width, g.scene.height, (g.target,))) for g in games if g.target
        ]
        turns = [(Turn(question, Answer.NA),) for question in questions]
        return self.model(
            encode_things(targets, vocabulary, device), encode_talk(turns, vocabulary, device)
        )

    @torch.inference_mode()
    def answer(self, games: Sequence[Game], questions: Sequence[str]) -> list[Answer]:
        return [ANSWERS[index] for index in self.logits(games, questions).argmax(1).tolist()]


class NeuralGuesser:
    def __init__(self, model: Guesser | TrackingGuesser) -> None:
        self.model = model

    def track(self, dialogues: Sequence[Dialogue]) -> Beliefs:
        vocabulary, device = self.model.vocabulary, self.model.category.weight.device
        return self.model(
            encode_things([dialogue.view for dialogue in dialogues], vocabulary, device),
            encode_talk([dialogue.turns for dialogue in dialogues], vocabulary, device),
        )

    @torch.inference_mode()
    def believe(self, dialogues: Sequence[Dialogue]) -> list[list[float]]:
        beliefs = self.track(dialogues).by_round[:, -1].tolist()
        return [b[: len(d.view.scene.objects)] for b, d in zip(beliefs, dialogues, strict=True)]
