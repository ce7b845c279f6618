"""What the training loop needs to know of a way to learn."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from torch import Tensor, nn

from whichone.game import Game
from whichone.models.build import Model


class Loss(NamedTuple):
    """Sums over a batch, so that the parts of a batch on several processes add up exactly."""

    total: Tensor
    examples: int
    correct: Tensor | float = 0.0
    """How many of them came out right."""


class Objective:
    module: nn.Module
    """All that is trained. Its child `model` is what gets saved for use."""
    train: Sequence[Game]
    valid: Sequence[Game]

    @property
    def model(self) -> Model:
        return cast(Model, self.module.model)

    def size(self, game: Game) -> int:
        """Games of like size share a batch, to save padding."""
        return 32 * len(game.turns) + len(game.scene.objects)

    def loss(self, games: Sequence[Game], step: int) -> Loss:
        raise NotImplementedError

    def validate(self, games: Sequence[Game]) -> Loss:
        """The checkpoint with the lowest mean is kept."""
        return self.loss(games, 0)
