"""The optimiser, its schedule, and the weights that need a larger scale to learn quickly."""

import torch
from torch import nn

from whichone.models.config import ModelConfig, QuestionerConfig
from whichone.training.settings import Settings

Boosts = dict[str, float]
"""A factor for each parameter whose name starts with the key."""


def boosts_for(config: ModelConfig, regions: float) -> Boosts:
    """Undo, in the weights' scale, what the equations shrink. The equations stay as published.

    Eq. 3 divides each region by about the number of `regions`, and eqs. 4 and 6 divide by the
    root of the width. At the usual scale the belief takes many epochs to start moving.
    """
    if not isinstance(config, QuestionerConfig):
        return {}
    root = config.width**0.5
    boosts = {"match.score": 3 * root, "attend.weight": root}
    if config.tracker == "cmm":
        last = (
            ("feature_norm", "position_norm")
            if config.encoder == "fused"
            else ("feature", "position")
        )
        factor = regions if config.encoder == "joined" else regions / 2
        boosts |= {f"encode.{name}.": factor for name in last}
    return boosts


def _factor(name: str, boosts: Boosts) -> float:
    name = name.removeprefix("model.")
    return next((factor for start, factor in boosts.items() if name.startswith(start)), 1.0)


@torch.no_grad()
def boost_weights(model: nn.Module, boosts: Boosts) -> None:
    for name, parameter in model.named_parameters():
        parameter *= _factor(name, boosts)


def make_optimizer(module: nn.Module, settings: Settings, boosts: Boosts) -> torch.optim.Optimizer:
    by_factor: dict[float, list[nn.Parameter]] = {}
    for name, parameter in module.named_parameters():
        by_factor.setdefault(_factor(name, boosts), []).append(parameter)
    groups = [{"params": params, "boost": factor} for factor, params in by_factor.items()]
    kind = torch.optim.Adam if settings.optimizer == "adam" else torch.optim.SGD
    return kind(groups, settings.learning_rate, fused=True)


def set_learning_rate(optimizer: torch.optim.Optimizer, settings: Settings, done: float) -> None:
    """`done` is the share of the run that is over, counting half of the coming step."""
    share = min(1.0, done / 0.03, (1 - done) / 0.5) if settings.decay else 1.0
    for group in optimizer.param_groups:
        group["lr"] = settings.learning_rate * share * group["boost"]
