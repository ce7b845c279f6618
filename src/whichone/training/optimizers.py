"""The optimiser, its schedule, and the weights that need a larger scale to learn quickly."""

import torch
from torch import Tensor, nn

from whichone.models.config import ModelConfig, QuestionerConfig
from whichone.training.settings import Settings

Boosts = dict[str, float]
"""A factor for each parameter whose name starts with the key."""


def boosts_for(config: ModelConfig, regions: float) -> Boosts:
    """Undo, in the weights' scale, what the equations shrink. The equations stay as published.

    Eq. 3 divides each region by about the number of `regions`, and eq. 6 divides by the
    root of the width. At the usual scale the belief takes many epochs to start moving.
    """
    if not isinstance(config, QuestionerConfig) or config.tracker != "cmm":
        return {}
    # An answer flips a question's evidence only where V's tanh bends, so V is larger too.
    boosts = {"attention.merge": regions, "tracker.region": 0.75 * regions, "tracker.turn": 3}
    return boosts | {"tracker.score": config.width**0.5}


def _factor(name: str, boosts: Boosts) -> float:
    name = name.removeprefix("model.")
    return next((factor for start, factor in boosts.items() if name.startswith(start)), 1.0)


@torch.no_grad()
def boost_weights(model: nn.Module, boosts: Boosts) -> None:
    for name, parameter in model.named_parameters():
        # The score only steps further. Starting large, it would scatter the belief at random.
        parameter.mul_(1.0 if name.startswith("tracker.score") else _factor(name, boosts))


def _orthogonal(matrix: Tensor) -> Tensor:
    """Nearly the closest orthogonal matrix, by Jordan et al.'s Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(4):
        gram = matrix @ matrix.T
        mix = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, mix, matrix, beta=3.4445)
    return matrix


class Muon(torch.optim.Adam):
    """Orthogonalised momentum for the groups marked `matrices`, and Adam for the rest.

    PyTorch's own Muon works in bfloat16, which most CPUs emulate too slowly.
    """

    grad_scale: Tensor

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"] if group["matrices"] else ():
                if weight.grad is not None:
                    state = self.state[weight]
                    if not state:  # Adam will not load a state that has no step.
                        state.update(step=torch.tensor(0.0), momentum=torch.zeros_like(weight))
                    grad = weight.grad.div_(self.grad_scale)
                    update = grad.lerp(state["momentum"].lerp_(grad, 0.1), 0.9)
                    size = 0.2 * max(weight.shape) ** 0.5  # About that of an Adam step.
                    weight.sub_(_orthogonal(update), alpha=group["lr"] * size)
                    weight.grad = None  # Adam passes over it.
        super().step()


def make_optimizer(module: nn.Module, settings: Settings, boosts: Boosts) -> torch.optim.Optimizer:
    tables = {id(part.weight) for part in module.modules() if isinstance(part, nn.Embedding)}
    alike: dict[tuple[float, bool], list[nn.Parameter]] = {}
    for name, parameter in module.named_parameters():
        is_table = id(parameter) in tables or "logits" in name
        is_matrix = parameter.ndim == 2 and min(parameter.shape) > 4 and not is_table
        alike.setdefault((_factor(name, boosts), is_matrix), []).append(parameter)
    groups = [{"params": p, "boost": key[0], "matrices": key[1]} for key, p in alike.items()]
    kind = {"adam": torch.optim.Adam, "muon": Muon, "sgd": torch.optim.SGD}[settings.optimizer]
    return kind(groups, settings.learning_rate, fused=True)


def divide_gradients(optimizer: torch.optim.Optimizer, divisor: float) -> None:
    """Have the next step divide as it goes, as it does for `GradScaler`, which saves a pass."""
    weights = [weight for group in optimizer.param_groups for weight in group["params"]]
    if not getattr(optimizer, "_step_supports_amp_scaling", False):  # A private promise.
        for weight in weights:
            if weight.grad is not None:
                weight.grad.div_(divisor)
        divisor = 1.0
    device = weights[0].device
    optimizer.grad_scale = torch.tensor(divisor, device=device)  # type: ignore[attr-defined]


def set_learning_rate(optimizer: torch.optim.Optimizer, settings: Settings, done: float) -> None:
    """`done` is the share of the run that is over, counting half of the coming step."""
    share = min(1.0, done / 0.03, (1 - done) / 0.5) if settings.decay else 1.0
    for group in optimizer.param_groups:
        group["lr"] = settings.learning_rate * share * group["boost"]
