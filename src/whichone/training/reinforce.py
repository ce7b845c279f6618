"""REINFORCE with a learned baseline (VDST eq. 9), against a fixed answerer and guesser.

Games are played without gradients, and then read again by teacher forcing, which is quicker than
keeping the graph of a word-by-word game.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from whichone.evaluation.tracks import play_batch
from whichone.evaluation.viewers import Viewer, views_of
from whichone.game import Game
from whichone.models.decoding import Decoding, grammar
from whichone.models.questioner import QuestionGenerator
from whichone.play.loop import self_play
from whichone.play.roles import Agent, Answerer, Guesser
from whichone.players.dialogue import Dialogue
from whichone.players.neural import Forcing, NeuralQuestioner
from whichone.training.lesson import Lesson, Loss
from whichone.training.rewards import Reward, returns
from whichone.training.settings import Settings
from whichone.training.word_loss import word_loss

_BASELINE_WIDTH = 128
_BASELINE_WEIGHT = 0.05  # So that its gradient takes little of the clipped norm.


@dataclass(frozen=True)
class Environment:
    viewer: Viewer
    answerer: Answerer
    guesser: Guesser
    reward: Reward


class ReinforceLesson(Lesson):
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
        self._model, self._forcing = model, Forcing(model)
        self._environment, self._settings, self._sampling = environment, settings, sampling

    def size(self, game: Game) -> int:
        return len(game.scene.objects)

    def loss(self, games: Sequence[Game], step: int) -> Loss:
        world, settings = self._environment, self._settings
        limit = settings.questions[step % len(settings.questions)]
        player = self._player(self._sampling._replace(seed=hash((settings.seed, step))))
        played = self_play(player, world.answerer, games, views_of(games, world.viewer), limit)
        rewards = world.reward(games, played)
        total = self.objective(played, returns(rewards, settings.discount))
        return Loss(total, len(games), rewards.sum())

    def objective(self, dialogues: Sequence[Dialogue], earned: Tensor) -> Tensor:
        """Eq. 9 for sampled dialogues and their returns (B, T + 1), plus the baseline's loss."""
        stopped = [len(d.turns) < d.limit and not self._model.stops_by_belief for d in dialogues]
        _, talk, reading = self._forcing.read(dialogues, stopped)
        game, device = reading.game, reading.game.device

        # The chances under which the words were drawn, so with the same words ruled out.
        may_stop = torch.tensor([dialogue.may_stop for dialogue in dialogues], device=device)
        may_stop = may_stop[game] & (reading.round > 0)
        rules = grammar(reading.position, may_stop, self._sampling.max_tokens)
        words = talk.words[game, reading.round, reading.position]
        surprise, _ = word_loss(self._model.decoder, reading.outputs, words, rules)
        expected = self._baseline(reading.outputs.detach())[:, 0].float()
        advantage = earned.to(device)[game, reading.round] - expected
        return (advantage.detach() * surprise + _BASELINE_WEIGHT * advantage.square()).sum()

    def _player(self, decoding: Decoding) -> NeuralQuestioner:
        """The model as it is now, in the precision that it trains in."""
        bfloat16 = torch.is_autocast_enabled(self._forcing.device.type)
        return NeuralQuestioner(self._model, decoding, bfloat16)

    def validate(self, games: Sequence[Game]) -> Loss:
        world = self._environment
        agent = Agent("learner", self._player(Decoding()), world.guesser)
        played = play_batch(agent, world.answerer, games, self._settings.questions[0], world.viewer)
        won = sum(game.status == "success" for game in played)
        return Loss(torch.tensor(float(len(games) - won)), len(games), won)
