"""PyTorch's private operators. Each group is tried once, and goes unused unless it is right."""

from collections.abc import Callable
from functools import cache, wraps

import torch
from torch import Tensor

USUAL_ROWS = 64
"""Weights are laid out for so many, though any number will work."""
_NO_ACTIVATION: tuple[str, list[float], str] = ("none", [], "")
_LEVELS = 127  # Of int8, on each side of zero.


def _checked(trial: Callable[[], tuple[Tensor, Tensor]]) -> Callable[[], bool]:
    """Whether a trial runs, and gives what public operators do."""

    @cache
    @wraps(trial)
    def works() -> bool:
        try:
            with torch.no_grad(), torch.autocast("cpu", enabled=False):
                return torch.allclose(*trial(), atol=0.05)
        except (AttributeError, RuntimeError, TypeError):
            return False

    return works


def _example() -> Tensor:
    return torch.arange(64.0, device="cpu").sin().view(8, 8)


def sigmoid_backward(grad: Tensor, output: Tensor, **into: Tensor) -> Tensor:
    return torch.ops.aten.sigmoid_backward(grad, output, **into)


def tanh_backward(grad: Tensor, output: Tensor, **into: Tensor) -> Tensor:
    return torch.ops.aten.tanh_backward(grad, output, **into)


@_checked
def has_activation_grads() -> tuple[Tensor, Tensor]:
    y = _example()
    found = [f(y.T, y, grad_input=torch.empty_like(y)) for f in (sigmoid_backward, tanh_backward)]
    return torch.cat(found), torch.cat([y.T * y * (1 - y), y.T * (1 - y * y)])


def onednn_linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, *_NO_ACTIVATION)


def onednn_pack(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight, USUAL_ROWS)


@_checked
def has_onednn() -> tuple[Tensor, Tensor]:
    x = _example()
    return onednn_linear(x, onednn_pack(x), x[0]), x @ x.T + x[0]


def int8_linear(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor]:
    """For rows between -1 and 1. Their scale is fixed, so no row depends on the others."""
    steps = weight.abs().amax(1).float().clamp(min=torch.finfo().tiny) / _LEVELS
    whole = (weight / steps[:, None]).round_().to(torch.int8)
    packed = torch.ops.onednn.qlinear_prepack(whole, [USUAL_ROWS, weight.shape[1]])
    zeros = torch.zeros_like(steps, dtype=torch.int32)
    layer = packed, steps, zeros, bias if bias is None else bias.float()
    middle = torch.tensor(_LEVELS + 0.5)  # With the half, the conversion rounds to the nearest.

    def multiply(rows: Tensor) -> Tensor:
        levels = torch.add(middle, rows, alpha=_LEVELS).to(torch.uint8)
        return torch.ops.onednn.qlinear_pointwise(
            levels, 1 / _LEVELS, _LEVELS, *layer, 1.0, 0, torch.float32, *_NO_ACTIVATION
        )

    return multiply


@_checked
def has_int8() -> tuple[Tensor, Tensor]:
    x = _example()
    return int8_linear(x, x[0])(x), x @ x.T + x[0]
