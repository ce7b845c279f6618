"""What each question of a self-play game earns. Every reward gives a tensor of games by rounds."""

from collections.abc import Callable, Container, Sequence
from math import log
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from whichone.game import Game, Turn, View
from whichone.language.meaning import topic
from whichone.language.phrasing import Reader
from whichone.models.layers import masked_softmax
from whichone.play.viewers import Viewer, shown_candidates
from whichone.players.dialogue import Dialogue
from whichone.players.partners import ANSWERS, NeuralAnswerer, NeuralGuesser
from whichone.players.scripted import ARENA_NOISE
from whichone.training.supervised import asked_rounds, question_truths, target_places

Reward = Callable[[Sequence[Game], Sequence[Dialogue]], Tensor]

_STOP, _SURE = 0.5, 0.85
_ORACLE_SHARE, _GUESSER_SHARE = 0.3, 2.0


class SuccessReward:
    """The papers' reward: 1 if the guesser finds the target."""

    def __init__(self, guesser: NeuralGuesser, candidates: Viewer) -> None:
        self._guesser, self._candidates = guesser, candidates

    @torch.no_grad()
    def __call__(self, games: Sequence[Game], dialogues: Sequence[Dialogue]) -> Tensor:
        shown = shown_candidates(games, dialogues, self._candidates)
        beliefs = self._guesser.track(shown).by_round.cpu()
        won = (beliefs[:, -1].argmax(1) == target_places(games, shown)).float()
        # It comes at the very end, so that without a discount every token gets all of it.
        return F.pad(won[:, None], (beliefs.shape[1] - 1, 0))


def _entropy(probs: Tensor) -> Tensor:
    return -torch.xlogy(probs, probs).sum(-1) / log(2)


class Partners(NamedTuple):
    oracle: NeuralAnswerer
    guesser: NeuralGuesser
    recorded: Container[str]
    """The training games' questions. An Oracle answers even nonsense, so only these may earn."""


class GainReward:
    """The bits that each question was expected to tell of the target, given the answers so far.

    It is an average over all possible targets, so it is far less noisy than a win. A repeat
    costs. A stop earns when the answers single out one object, and costs when they do not.
    """

    def __init__(
        self,
        reader: Reader,
        repeat_cost: float,
        partners: Partners | None = None,
    ) -> None:
        """Without learned `partners`, the answers are the Arena's."""
        self._reader, self._repeat_cost, self._partners = reader, repeat_cost, partners

    @torch.no_grad()
    def __call__(self, games: Sequence[Game], dialogues: Sequence[Dialogue]) -> Tensor:
        shown = shown_candidates(games, dialogues, View)
        rounds = max(len(dialogue.turns) for dialogue in shown)
        counts = torch.tensor([len(game.scene.objects) for game in games])
        present = torch.arange(int(counts.max())) < counts[:, None]
        probs = self._probs(shown, rounds, present.shape[1])  # B, T, m, 3
        faults = torch.tensor([self._faults(d.turns, rounds) for d in shown])
        answers = [[ANSWERS.index(t.answer) for t in d.turns] + [0] * rounds for d in shown]
        heard = torch.tensor([row[:rounds] for row in answers])[..., None, None]

        informative = asked_rounds(shown, rounds) & (faults == 0)
        evidence = (probs.take_along_dim(heard, 3)[..., 0] + 1e-9).log() * informative[..., None]
        beliefs = masked_softmax(F.pad(evidence.cumsum(1), (0, 0, 1, 0)), present[:, None])
        before = beliefs[:, :-1]
        gain = _entropy((before[..., None] * probs).sum(2)) - (before * _entropy(probs)).sum(2)
        if self._partners is not None:
            # What the Oracle tells is of use only as far as the Guesser understands it.
            moves = self._partners.guesser.track(shown).by_round.cpu().diff(dim=1)
            gain = _ORACLE_SHARE * gain + _GUESSER_SHARE * (beliefs[:, 1:] * moves).sum(2)
        stop = torch.where(beliefs[:, -1].amax(1, keepdim=True) >= _SURE, _STOP, -_STOP)
        lengths = torch.tensor([[len(dialogue.turns)] for dialogue in shown])
        return F.pad(gain * informative - self._repeat_cost * faults, (0, 1)).scatter(
            1, lengths, stop
        )

    def _probs(self, dialogues: Sequence[Dialogue], rounds: int, width: int) -> Tensor:
        """Of yes, no and n/a, if each candidate were the target."""
        if self._partners is not None:
            return self._partners.oracle.for_every_object(dialogues).softmax(-1).cpu()
        truth, _ = question_truths(dialogues, self._reader, rounds, width)
        yes = ARENA_NOISE + (1 - 2 * ARENA_NOISE) * truth
        return torch.stack([yes, 1 - yes, torch.zeros_like(yes)], -1)

    def _faults(self, turns: Sequence[Turn], rounds: int) -> list[int]:
        """For each round, 1 for a repeat and 2 for an ill-formed question."""
        faults, asked = [0] * rounds, set()
        for index, turn in enumerate(turns):
            meaning = self._reader.read(turn.question)
            about = topic(meaning) if meaning else turn.question
            well_formed = turn.question in self._partners.recorded if self._partners else meaning
            faults[index] = int(about in asked) if well_formed else 2
            asked.add(about)
        return faults


def discounted_returns(rewards: Tensor, discount: float) -> Tensor:
    """For each round, its own reward plus the discounted later ones."""
    rounds = torch.arange(rewards.shape[1])
    delay = rounds[:, None] - rounds
    return rewards @ (discount ** delay.clamp(min=0) * (delay >= 0)).float()
