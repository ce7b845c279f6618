"""Matrix products, `rows @ weight.T + bias`, in the form that the hardware does fastest.

On an x86 CPU, wide layers go to oneDNN through the operators that `torch.compile` itself uses.
PyTorch's default for float32 is MKL, which leaves AVX-512 unused on AMD's processors.
"""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from whichone.hardware import WIDE, native_bfloat16

Layer = Callable[[Tensor], Tensor]
Module = TypeVar("Module", bound=nn.Module)

_NO_ACTIVATION: tuple[str, list[float], str] = ("none", [], "")
_USUAL_ROWS = 64  # Weights are laid out for so many, though any number will work.
_LEVELS = 127  # Of int8, on each side of zero.
_HAS_ONEDNN = torch.backends.mkldnn.is_available() and (
    torch.backends.cpu.get_cpu_capability().startswith("AVX")
)


def product_dtype(device: torch.device) -> torch.dtype:
    """The precision that `hardware.precision` has put in force."""
    return torch.bfloat16 if torch.is_autocast_enabled(device.type) else torch.float32


def _suits_onednn(weight: Tensor) -> bool:
    if not (_HAS_ONEDNN and weight.is_cpu and weight.shape[1] >= WIDE):
        return False
    return weight.dtype == torch.float32 or (
        weight.dtype == torch.bfloat16 and native_bfloat16(weight.device)
    )


def _by_onednn(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, *_NO_ACTIVATION)


def spare_rows(rows: Tensor) -> int:
    """How many rows of zeros to add where their number changes from batch to batch.

    oneDNN keeps a kernel for each shape that it meets. Hundreds of them, scattered over the heap,
    would double the memory that training takes.
    """
    return -len(rows) % _USUAL_ROWS if _suits_onednn(rows) else 0


def with_zeros(rows: Tensor, spare: int) -> Tensor:
    return torch.cat([rows, rows.new_zeros(spare, *rows.shape[1:])]) if spare else rows


def input_gradient(slope: Tensor, weight: Tensor) -> Tensor:
    """Of a layer's input, from the gradient of its result."""
    return _by_onednn(slope, weight.T) if _suits_onednn(weight) else slope @ weight


def weight_gradient(slope: Tensor, rows: Tensor) -> Tensor:
    """Of a layer that was given `rows`, from the gradient of its result."""
    slope, rows = (with_zeros(part, spare_rows(rows)) for part in (slope, rows))
    if slope.dtype == torch.float32 and _suits_onednn(rows):
        # Given a slice as its weight, oneDNN falls back to a loop hundreds of times as slow.
        return _by_onednn(rows.T, slope.contiguous().T).T
    return slope.T @ rows


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(rows, weight)
        return _by_onednn(rows, weight, bias)

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor | None, Tensor, Tensor | None]:
        (rows, weight), (for_rows, _, for_bias) = ctx.saved_tensors, ctx.needs_input_grad
        flat = slope.flatten(0, -2)
        return (
            input_gradient(slope, weight) if for_rows else None,
            weight_gradient(flat, rows.flatten(0, -2)),
            flat.sum(0) if for_bias else None,
        )


class Linear(nn.Linear):
    """The same layer, faster in float32. In bfloat16 PyTorch calls oneDNN by itself."""

    def prepared(self) -> "Prepared":
        dtype = product_dtype(self.weight.device)
        return Prepared(self.weight.to(dtype), None if self.bias is None else self.bias.to(dtype))

    def forward(self, rows: Tensor) -> Tensor:
        if product_dtype(rows.device) == torch.float32 and _suits_onednn(self.weight):
            return _Product.apply(rows, self.weight, self.bias)
        return super().forward(rows)


class Prepared:
    """A layer whose weight is laid out once for many products, outside of autograd."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        self.weight, self.bias = weight.detach(), bias if bias is None else bias.detach()
        self.packed = None
        if _suits_onednn(weight):
            self.packed = torch.ops.mkldnn._reorder_linear_weight(self.weight, _USUAL_ROWS)

    def __call__(self, rows: Tensor) -> Tensor:
        rows = rows.to(self.weight.dtype)
        if self.packed is None:
            return F.linear(rows, self.weight, self.bias)
        return _by_onednn(rows, self.packed, self.bias)

    @cached_property
    def transposed(self) -> "Prepared":
        return Prepared(self.weight.T)


def with_prepared_layers(module: Module) -> Module:
    """The module for playing, with each `Linear` as it is now. All other weights are shared."""
    twin = copy(module)
    vars(twin)["_modules"] = {
        name: part.prepared() if isinstance(part, Linear) else with_prepared_layers(part)
        for name, part in module.named_children()
    }
    return twin


def for_playing(weight: Tensor, bias: Tensor | None = None) -> Layer:
    """A layer for an LSTM's outputs, which lie between -1 and 1, when no gradient is needed.

    A CPU with bfloat16 multiplies int8 twice as fast again. The scale of the rows is fixed, so a
    game's words don't depend on the others in its batch.
    """
    if weight.dtype != torch.bfloat16 or not _suits_onednn(weight):
        return Prepared(weight, bias)
    steps = weight.abs().amax(1).float().clamp(min=torch.finfo().tiny) / _LEVELS
    whole = (weight / steps[:, None]).round_().to(torch.int8)
    packed = torch.ops.onednn.qlinear_prepack(whole, [_USUAL_ROWS, weight.shape[1]])
    zeros = torch.zeros_like(steps, dtype=torch.int32)
    layer = packed, steps, zeros, bias if bias is None else bias.float()
    middle = torch.tensor(_LEVELS + 0.5)  # With the half, the conversion rounds to the nearest.

    def multiply(rows: Tensor) -> Tensor:
        levels = torch.add(middle, rows, alpha=_LEVELS).to(torch.uint8)
        return torch.ops.onednn.qlinear_pointwise(
            levels, 1 / _LEVELS, _LEVELS, *layer, 1.0, 0, torch.float32, *_NO_ACTIVATION
        )

    return multiply
