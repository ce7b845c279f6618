"""Learning from dialogues: the Oracle, the guessers, and the questioners (VDST eq. 8)."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn
from torch.nn import functional as F

from whichone.game import Game
from whichone.language.meaning import Layout
from whichone.language.phrasing import Reader
from whichone.models import fast
from whichone.models.guessers import Guesser, TrackingGuesser
from whichone.models.oracle import Oracle
from whichone.models.questioner import QuestionGenerator
from whichone.play.loop import MAX_AUTO_QUESTIONS
from whichone.play.viewers import Viewer, target_regions
from whichone.players.dialogue import Dialogue
from whichone.players.neural import TeacherForcing
from whichone.players.partners import ANSWERS, NeuralAnswerer, NeuralGuesser
from whichone.training.objective import Loss, Objective
from whichone.training.settings import Settings

Source = Callable[[Sequence[Game], int], list[Dialogue]]
"""Gives the dialogues of some games at a step of training: recorded ones, or self-play."""


def recorded(viewer: Viewer) -> Source:
    return lambda games, _: [Dialogue(viewer(g.scene), len(g.turns), turns=g.turns) for g in games]


def target_places(games: Sequence[Game], dialogues: Sequence[Dialogue]) -> Tensor:
    """Each target's place among the candidates in view."""
    pairs = zip(games, dialogues, strict=True)
    return torch.tensor([d.view.scene.objects.index(game.target) for game, d in pairs])


def asked_rounds(dialogues: Sequence[Dialogue], rounds: int) -> Tensor:
    return torch.arange(rounds) < torch.tensor([len(d.turns) for d in dialogues])[:, None]


def question_truths(
    dialogues: Sequence[Dialogue], reader: Reader, rounds: int, width: int
) -> tuple[Tensor, Tensor]:
    """Whether each question is true of each object in view, and whether that is known: B, T, m."""
    truths, known = np.zeros((2, len(dialogues), rounds, width), bool)
    for game, dialogue in enumerate(dialogues):
        layout, count = Layout(dialogue.view.scene), min(len(dialogue.view.scene.objects), width)
        for index, turn in enumerate(dialogue.turns):
            if meaning := reader.read(turn.question):
                truths[game, index, :count] = layout.where(meaning)[:count]
                known[game, index, :count] = True
    return torch.from_numpy(truths), torch.from_numpy(known)


def truth_loss(logits: Tensor, dialogues: Sequence[Dialogue], reader: Reader) -> Tensor:
    """Cross-entropy with each well-formed question's truth: over objects the mean, else the sum."""
    truths, known = question_truths(dialogues, reader, *logits.shape[1:])
    weight = known / known.sum(2, keepdim=True).clamp(min=1)
    return F.binary_cross_entropy_with_logits(
        logits, truths.to(logits), weight.to(logits), reduction="sum"
    )


class OracleObjective(Objective):
    def __init__(self, model: Oracle, train: Sequence[Game], valid: Sequence[Game]) -> None:
        self.module, self._player = nn.ModuleDict({"model": model}), NeuralAnswerer(model)
        self.train, self.valid = (
            [replace(game, turns=(turn,)) for game in games for turn in game.turns]
            for games in (train, valid)
        )

    def loss(self, games: Sequence[Game], step: int) -> Loss:
        logits = self._player.logits(games, [game.turns[0].question for game in games])
        answers = [ANSWERS.index(game.turns[0].answer) for game in games]
        labels = torch.tensor(answers, device=logits.device)
        total = F.cross_entropy(logits, labels, reduction="sum")
        return Loss(total, len(games), (logits.argmax(1) == labels).sum())


class GuesserObjective(Objective):
    def __init__(
        self,
        model: Guesser | TrackingGuesser,
        train: Sequence[Game],
        valid: Sequence[Game],
        source: Source,
        settings: Settings,
        reader: Reader,
    ) -> None:
        self.module, self._player = nn.ModuleDict({"model": model}), NeuralGuesser(model)
        self.train, self.valid = train, valid
        self._source, self._settings, self._reader = source, settings, reader

    def loss(self, games: Sequence[Game], step: int) -> Loss:
        dialogues = self._source(games, step)
        beliefs, truth = self._player.track(dialogues)
        targets = target_places(games, dialogues).to(beliefs.device)
        probs = beliefs.take_along_dim(targets[:, None, None], 2)[..., 0]  # B, T + 1
        nll = -(probs + 1e-12).log()
        if isinstance(self._player.model, Guesser):
            total = nll[:, -1].sum()
        else:  # GST's loss, for each game the mean over its rounds.
            by_round = 0.7 * nll[:, 1:] - 0.3 * (1.1 + probs.diff()).log()
            asked = asked_rounds(dialogues, by_round.shape[1]).to(beliefs.device)
            total = ((by_round * asked).sum(1) / asked.sum(1).clamp(min=1)).sum()
        if truth is not None and self._settings.teaching:
            total = total + self._settings.teaching * truth_loss(truth, dialogues, self._reader)
        return Loss(total, len(games), (beliefs[:, -1].argmax(1) == targets).sum())


class QuestionObjective(Objective):
    def __init__(
        self,
        model: QuestionGenerator,
        train: Sequence[Game],
        valid: Sequence[Game],
        viewer: Viewer,
        settings: Settings,
        reader: Reader,
    ) -> None:
        self.module, self._forcing = nn.ModuleDict({"model": model}), TeacherForcing(model)
        self.train, self.valid = train, valid
        self._source, self._settings, self._reader = recorded(viewer), settings, reader

    def loss(self, games: Sequence[Game], step: int) -> Loss:
        dialogues, settings = self._source(games, step), self._settings
        # A scripted dialogue that ran into the limit did not choose to end.
        stopped = [len(game.turns) != MAX_AUTO_QUESTIONS for game in games]
        model = fast.accelerated(self._forcing.model)
        output = self._forcing.read(dialogues, stopped if model.stop is None else None, model)
        if torch.is_grad_enabled():  # Validation teaches nothing.
            model.guide.count(output.guides)
        nll, correct = model.word_losses(output)
        total = nll.sum()  # VDST eq. 8
        if model.stop is not None:
            asked = asked_rounds(dialogues, output.guides.shape[1]).float()
            last = -F.pad(asked, (0, 1)).diff() * torch.tensor(stopped)[:, None]
            stops = model.stop(output.beliefs[:, 1:].detach())
            total = total + F.binary_cross_entropy_with_logits(
                stops, last.to(stops), asked.to(stops), reduction="sum"
            )
        if settings.tracking:
            total = total + settings.tracking * _tracking_loss(output.beliefs, games, dialogues)
        if output.truth is not None and settings.teaching:
            total = total + settings.teaching * truth_loss(output.truth, dialogues, self._reader)
        return Loss(total, len(nll), correct.sum())


def _tracking_loss(beliefs: Tensor, games: Sequence[Game], dialogues: Sequence[Dialogue]) -> Tensor:
    """Minus the log of the belief in the regions that show the target, summed over the rounds."""
    _, rounds, width = beliefs.shape
    shows = torch.tensor(target_regions(games, dialogues, width))
    counted = asked_rounds(dialogues, rounds - 1) & shows.any(1, keepdim=True)
    probs = (beliefs[:, 1:] * shows[:, None].to(beliefs)).sum(2)
    return -((probs + 1e-12).log() * counted.to(beliefs)).sum()
