"""REINFORCE with a learned baseline (VDST eq. 9), against a fixed answerer and guesser.

Games are played without gradients, and then read again by teacher forcing, which is quicker than
keeping the graph of a word-by-word game.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from whichone.game import Game
from whichone.models import fast
from whichone.models.decoding import Decoding, token_mask
from whichone.models.questioner import QuestionGenerator
from whichone.play.batch import play_batch
from whichone.play.loop import self_play
from whichone.play.roles import Agent, Answerer, Guesser
from whichone.play.viewers import Viewer, views_of
from whichone.players.dialogue import Dialogue
from whichone.players.neural import NeuralQuestioner, TeacherForcing
from whichone.training.objective import Loss, Objective
from whichone.training.rewards import Reward, discounted_returns
from whichone.training.settings import Settings

_BASELINE_WIDTH = 128
_BASELINE_WEIGHT = 0.05  # So that its gradient takes little of the clipped norm.


@dataclass(frozen=True)
class Environment:
    viewer: Viewer
    answerer: Answerer
    guesser: Guesser
    reward: Reward


class ReinforceObjective(Objective):
    def __init__(
        self,
        model: QuestionGenerator,
        train: Sequence[Game],
        valid: Sequence[Game],
        environment: Environment,
        settings: Settings,
        sampling: Decoding = Decoding("sampling"),  # noqa: B008 (a tuple)
    ) -> None:
        self._baseline = nn.Sequential(
            nn.Linear(model.config.hidden, _BASELINE_WIDTH),
            nn.ReLU(),
            nn.Linear(_BASELINE_WIDTH, 1),
        )
        self.module = nn.ModuleDict({"model": model, "baseline": self._baseline})
        self.train, self.valid = train, valid
        self._model, self._forcing = model, TeacherForcing(model)
        self._environment, self._settings, self._sampling = environment, settings, sampling

    def size(self, game: Game) -> int:
        return len(game.scene.objects)

    def loss(self, games: Sequence[Game], step: int) -> Loss:
        env, settings = self._environment, self._settings
        limit = settings.questions[step % len(settings.questions)]
        player = self._player(self._sampling._replace(seed=hash((settings.seed, step))))
        played = self_play(player, env.answerer, games, views_of(games, env.viewer), limit)
        rewards = env.reward(games, played)
        total = self.policy_loss(played, discounted_returns(rewards, settings.discount))
        return Loss(total, len(games), rewards.sum())

    def policy_loss(self, dialogues: Sequence[Dialogue], returns: Tensor) -> Tensor:
        """Eq. 9 for sampled dialogues and their returns (B, T + 1), plus the baseline's loss."""
        model = fast.accelerated(self._model)
        stopped = [len(d.turns) < d.limit and model.stop is None for d in dialogues]
        output = self._forcing.read(dialogues, stopped, model)
        model.guide.count(output.guides)
        words, device = output.words, output.hidden.device

        # The probabilities under which the words were drawn, so with the same words ruled out.
        may_stop = torch.tensor([dialogue.may_stop for dialogue in dialogues], device=device)
        may_stop = may_stop[words.game] & (words.round > 0)
        mask = token_mask(words.position, may_stop, self._sampling.max_tokens)
        nll, _ = model.word_losses(output, mask)
        baseline = self._baseline(output.hidden.detach())[:, 0].float()
        advantages = returns.to(device)[words.game, words.round] - baseline
        return (advantages.detach() * nll + _BASELINE_WEIGHT * advantages.square()).sum()

    def _player(self, decoding: Decoding) -> NeuralQuestioner:
        """The model as it is now, in the precision that it trains in."""
        bfloat16 = torch.is_autocast_enabled(self._forcing.device.type)
        return NeuralQuestioner(self._model, decoding, bfloat16)

    def validate(self, games: Sequence[Game]) -> Loss:
        env = self._environment
        agent = Agent("learner", self._player(Decoding()), env.guesser, deterministic=True)
        played = play_batch(agent, env.answerer, games, self._settings.questions[0], env.viewer)
        won = sum(game.status == "success" for game in played)
        return Loss(torch.tensor(float(len(games) - won)), len(games), won)
