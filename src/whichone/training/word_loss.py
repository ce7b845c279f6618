"""The cross-entropy of the decoder's words, fused with the layer that gives their logits.

The logits are a step's largest tensor. Autograd would go through it seven times, and this does
three, in the precision of the products.
"""

from typing import Any

import torch
from torch import Tensor

from whichone.models.decoder import Decoder
from whichone.models.products import (
    Prepared,
    input_gradient,
    spare_rows,
    weight_gradient,
    with_zeros,
)


class _WordLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, outputs: Tensor, weight: Tensor, bias: Tensor, words: Tensor, rules: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        with torch.autocast(outputs.device.type, enabled=False):
            logits = Prepared(weight, bias)(outputs)
            if rules is not None:
                logits[: len(rules), : rules.shape[1]].add_(rules)
            slope = logits.softmax(1)
            own = torch.arange(len(words), device=words.device), words
            chance = slope[own]
            # The word's own slope is its chance minus 1, which bfloat16 would round to nothing.
            slope[own] = torch.zeros_like(chance)
            right = ((chance - slope.amax(1)).sign().float() + 1) / 2
            slope[own] = -slope.sum(1)
        ctx.mark_non_differentiable(right)
        ctx.save_for_backward(outputs, weight, slope)
        return -chance.float().clamp(min=torch.finfo().tiny).log(), right

    @staticmethod
    def backward(ctx: Any, share: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        outputs, weight, slope = ctx.saved_tensors
        share = share.to(slope.dtype)[:, None]
        to_outputs = input_gradient(slope, weight) * share
        to_weight = weight_gradient(slope, outputs * share)
        return to_outputs, to_weight, (share.T.contiguous() @ slope)[0], None, None


def word_loss(
    decoder: Decoder, outputs: Tensor, words: Tensor, rules: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Minus the log-probability of each word, and 1 where it was the likeliest.

    A tie, which bfloat16 makes common, counts as a half.
    `rules`, from `decoding.grammar`, rules out the words that self-play could not have drawn.
    """
    weight, bias = decoder.output_layer()
    count, spare = len(words), spare_rows(outputs)
    outputs, words = with_zeros(outputs.to(weight.dtype), spare), with_zeros(words, spare)
    surprise, right = _WordLoss.apply(outputs, weight, bias, words, rules)
    return surprise[:count], right[:count]
