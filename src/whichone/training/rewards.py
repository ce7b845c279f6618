"""What each question of a self-play game earns. Every reward gives a tensor of games by rounds."""

from collections.abc import Callable, Sequence
from math import log2

import torch
from torch import Tensor
from torch.nn import functional as F

from whichone.evaluation.viewers import Viewer, shown_candidates
from whichone.game import Game
from whichone.language.meaning import Meaning, topic
from whichone.players.dialogue import Dialogue
from whichone.players.partners import NeuralGuesser
from whichone.players.scripted import ScriptedGuesser
from whichone.training.supervised import asked_rounds, target_places

Reward = Callable[[Sequence[Game], Sequence[Dialogue]], Tensor]

_REPEATED, _MALFORMED = -0.5, -1.0
_SURE = 0.85


class GuesserReward:
    """The papers' 1 for a right guess; or each round's progress in the belief in the target."""

    def __init__(self, guesser: NeuralGuesser, candidates: Viewer, progress: bool) -> None:
        self._guesser, self._candidates, self._progress = guesser, candidates, progress

    @torch.no_grad()
    def __call__(self, games: Sequence[Game], dialogues: Sequence[Dialogue]) -> Tensor:
        shown = shown_candidates(games, dialogues, self._candidates)
        beliefs, targets = self._guesser.track(shown).by_round.cpu(), target_places(games, shown)
        if self._progress:
            gains = beliefs.take_along_dim(targets[:, None, None], 2)[..., 0].diff()
            return F.pad(gains * asked_rounds(shown, gains.shape[1]), (0, 1))
        # It comes at the very end, so that without a discount every token gets all of it.
        won = (beliefs[:, -1].argmax(1) == targets).float()
        return F.pad(won[:, None], (beliefs.shape[1] - 1, 0))


def _entropy(chance: float) -> float:
    return -chance * log2(chance) - (1 - chance) * log2(1 - chance)


class GainReward:
    """Against the scripted answerer: the bits that a question was expected to tell.

    It depends on neither the target nor the answer, so it is far less noisy than a win. A
    stop earns most when the answers so far single out one object, and costs when they do not.
    """

    def __init__(self, judge: ScriptedGuesser) -> None:
        self._judge = judge

    def __call__(self, games: Sequence[Game], dialogues: Sequence[Dialogue]) -> Tensor:
        rows = [self._earned(*pair) for pair in zip(games, dialogues, strict=True)]
        rounds = max(map(len, rows))
        return torch.tensor([row + [0.0] * (rounds - len(row)) for row in rows])

    def _earned(self, game: Game, dialogue: Dialogue) -> list[float]:
        judge, noise = self._judge, self._judge.noise
        layout, beliefs = judge.layout(game.scene), judge.beliefs(game.scene, dialogue.turns)
        earned: list[float] = []
        asked: set[Meaning] = set()
        for turn, belief in zip(dialogue.turns, beliefs, strict=False):
            meaning = judge.reader.read(turn.question)
            if meaning is None or topic(meaning) in asked:
                earned.append(_MALFORMED if meaning is None else _REPEATED)
                continue
            asked.add(topic(meaning))
            chosen = layout.where(meaning)
            inside = sum(chance for i, chance in enumerate(belief) if chosen >> i & 1)
            earned.append(_entropy(noise + (1 - 2 * noise) * inside) - _entropy(noise))
        return [*earned, 0.5 if max(beliefs[-1]) >= _SURE else -0.5]


def returns(rewards: Tensor, discount: float) -> Tensor:
    """For each round, its own reward plus the discounted later ones."""
    rounds = torch.arange(rewards.shape[1])
    delay = rounds[:, None] - rounds
    return rewards @ (discount ** delay.clamp(min=0) * (delay >= 0)).float()
