"""The cross-entropy of the decoder's words, fused with the layer that gives their logits.

The logits are a step's largest tensor. Autograd would go through it seven times, and this does
three, in the precision of the products.
"""

from typing import Any, cast

import torch
from torch import Tensor, nn

from whichone.models.decoder import WordLoss
from whichone.models.fast.edits import is_stock
from whichone.models.fast.form import FastForm
from whichone.models.fast.products import (
    Prepacked,
    WideLinear,
    input_grad,
    padded_logits_layer,
    spare_rows,
    weight_grad,
    with_zeros,
)


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor, words: Tensor, mask: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        with torch.autocast(hidden.device.type, enabled=False):
            logits = Prepacked(weight, bias)(hidden)
            if mask is not None:
                logits[: len(mask), : mask.shape[1]].add_(mask)
            grad_logits = logits.softmax(1)
            own = torch.arange(len(words), device=words.device), words
            probs = grad_logits[own]
            # A word's own gradient is its probability minus 1, which bfloat16 would round away.
            grad_logits[own] = torch.zeros_like(probs)
            correct = ((probs - grad_logits.amax(1)).sign().float() + 1) / 2
            grad_logits[own] = -grad_logits.sum(1)
        ctx.mark_non_differentiable(correct)
        ctx.save_for_backward(hidden, weight, grad_logits)
        return -probs.float().clamp(min=torch.finfo().tiny).log(), correct

    @staticmethod
    def backward(ctx: Any, grad: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        hidden, weight, grad_logits = ctx.saved_tensors
        grad = grad.to(grad_logits.dtype)[:, None]
        grad_hidden = input_grad(grad_logits, weight) * grad
        grad_weight = weight_grad(grad_logits, hidden * grad)
        return grad_hidden, grad_weight, (grad.T.contiguous() @ grad_logits)[0], None, None


class FastWordLoss(WordLoss, FastForm, named=False):
    def forward(
        self, to_logits: nn.Module, hidden: Tensor, words: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        linear = is_stock(to_logits, nn.Linear) or is_stock(to_logits, WideLinear)
        if not linear or to_logits.bias is None:
            return super().forward(to_logits, hidden, words, mask)
        weight, bias = padded_logits_layer(cast(nn.Linear, to_logits))
        count, spare = len(words), spare_rows(hidden)
        hidden, words = with_zeros(hidden.to(weight.dtype), spare), with_zeros(words, spare)
        nll, correct = _CrossEntropy.apply(hidden, weight, bias, words, mask)
        return nll[:count], correct[:count]
