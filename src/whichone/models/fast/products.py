"""Matrix products, `rows @ weight.T + bias`, in the form that the hardware does fastest.

On an x86 CPU, wide layers go to oneDNN through the operators that `torch.compile` itself uses.
PyTorch's default for float32 is MKL, which leaves AVX-512 unused on AMD's processors.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from whichone.hardware import WIDE, native_bfloat16
from whichone.models.beam import WORD_BLOCK
from whichone.models.fast import operators
from whichone.models.fast.edits import is_stock
from whichone.models.fast.operators import USUAL_ROWS, onednn_linear

Module = TypeVar("Module", bound=nn.Module)

_X86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")


def product_dtype(device: torch.device) -> torch.dtype:
    """The precision that `hardware.precision` has put in force."""
    low = torch.amp.is_autocast_available(device.type) and torch.is_autocast_enabled(device.type)
    return torch.bfloat16 if low else torch.float32


def _suits_onednn(weight: Tensor) -> bool:
    if not (_X86 and weight.is_cpu and weight.shape[1] >= WIDE and operators.has_onednn()):
        return False
    return weight.dtype == torch.float32 or (
        weight.dtype == torch.bfloat16 and native_bfloat16(weight.device)
    )


def spare_rows(rows: Tensor) -> int:
    """How many rows of zeros to add where their number changes from batch to batch.

    oneDNN keeps a kernel for each shape that it meets. Hundreds of them, scattered over the heap,
    would double the memory that training takes.
    """
    return -len(rows) % USUAL_ROWS if _suits_onednn(rows) else 0


def with_zeros(rows: Tensor, spare: int) -> Tensor:
    return torch.cat([rows, rows.new_zeros(spare, *rows.shape[1:])]) if spare else rows


def padded_product(layer: Callable[[Tensor], Tensor], rows: Tensor) -> Tensor:
    """The layer's result in float32, for rows whose number changes from call to call."""
    return layer(with_zeros(rows, spare_rows(rows)))[: len(rows)].float()


def padded_logits_layer(layer: nn.Linear) -> tuple[Tensor, Tensor]:
    """Its weight and bias, converted, and padded with words that never come."""
    padding, dtype = -len(layer.bias) % WORD_BLOCK, product_dtype(layer.weight.device)
    return (
        F.pad(layer.weight.to(dtype), (0, 0, 0, padding)),
        F.pad(layer.bias.to(dtype), (0, padding), value=-torch.inf),
    )


def input_grad(grad: Tensor, weight: Tensor) -> Tensor:
    """Of a layer's input, from the gradient of its result."""
    return onednn_linear(grad, weight.T) if _suits_onednn(weight) else grad @ weight


def weight_grad(grad: Tensor, rows: Tensor) -> Tensor:
    """Of a layer that was given `rows`, from the gradient of its result."""
    grad, rows = (with_zeros(part, spare_rows(rows)) for part in (grad, rows))
    if grad.dtype == torch.float32 and _suits_onednn(rows):
        # Given a slice as its weight, oneDNN falls back to a loop hundreds of times as slow.
        return onednn_linear(rows.T, grad.contiguous().T).T
    return grad.T @ rows


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(rows, weight)
        return onednn_linear(rows, weight, bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, Tensor, Tensor | None]:
        (rows, weight), (for_rows, _, for_bias) = ctx.saved_tensors, ctx.needs_input_grad
        flat = grad.flatten(0, -2)
        return (
            input_grad(grad, weight) if for_rows else None,
            weight_grad(flat, rows.flatten(0, -2)),
            flat.sum(0) if for_bias else None,
        )


class Prepacked:
    """A layer whose weight is converted and laid out once for many products, outside autograd."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        dtype = torch.bfloat16 if weight.dtype == torch.bfloat16 else product_dtype(weight.device)
        self.weight = weight.detach().to(dtype)
        self.bias = bias if bias is None else bias.detach().to(dtype)
        self.packed = operators.onednn_pack(self.weight) if _suits_onednn(self.weight) else None

    def __call__(self, rows: Tensor) -> Tensor:
        rows = rows.to(self.weight.dtype)
        if self.packed is None:
            return F.linear(rows, self.weight, self.bias)
        return onednn_linear(rows, self.packed, self.bias)

    @cached_property
    def transposed(self) -> "Prepacked":
        return Prepacked(self.weight.T)


def for_playing(weight: Tensor, bias: Tensor | None = None) -> Callable[[Tensor], Tensor]:
    """A layer for an LSTM's outputs. A CPU with bfloat16 multiplies int8 twice as fast again."""
    weight = weight.to(product_dtype(weight.device))
    if weight.dtype == torch.bfloat16 and _suits_onednn(weight) and operators.has_int8():
        return operators.int8_linear(weight, bias)
    return Prepacked(weight, bias)


class WideLinear(nn.Linear):
    """The same layer, faster in float32 or without gradients."""

    @cached_property
    def _prepacked(self) -> Prepacked:
        return Prepacked(self.weight, self.bias)

    def forward(self, rows: Tensor) -> Tensor:
        if not torch.is_grad_enabled():
            return self._prepacked(rows)
        if product_dtype(rows.device) == torch.float32 and _suits_onednn(self.weight):
            return _Product.apply(rows, self.weight, self.bias)
        return super().forward(rows)  # In bfloat16 PyTorch calls oneDNN by itself.


def _recast(module: nn.Module, kind: type[Module]) -> Module:
    twin = kind.__new__(kind)
    vars(twin).update(vars(module))
    return twin


def with_fast_layers(part: nn.Module, form: type[Module]) -> Module:
    """The part as an instance of `form`, with `WideLinear` layers. The weights are shared."""
    twin = _recast(part, form)
    vars(twin)["_modules"] = {
        name: _recast(layer, WideLinear) if _is_wide(layer) else layer
        for name, layer in vars(part)["_modules"].items()
    }
    return twin


def _is_wide(layer: Any) -> bool:
    return is_stock(layer, nn.Linear) and layer.in_features >= WIDE
