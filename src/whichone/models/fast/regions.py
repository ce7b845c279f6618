"""Eqs. 3, 4 and 6, with all that they do to the regions' d numbers done once a game.

A round's regions are the initial ones scaled, s_i o_i, and the scale can be taken out of a product.
"""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from whichone.models.attention import DifferenceAttention, MeanPooling
from whichone.models.fast.edits import is_stock
from whichone.models.fast.form import FastForm
from whichone.models.fast.operators import has_activation_grads, sigmoid_backward
from whichone.models.layers import masked_softmax, uniform
from whichone.models.regions import FeatureFusion, RegionEncoder, Regions, RegionScaling
from whichone.models.trackers import CrossModalMatching, EncodedTurn, Evidence


class FastEncoder(RegionEncoder, FastForm, named=False):
    """Only its wide layers differ."""


class FastFusion(FeatureFusion, FastForm, named=False):
    """Only its wide layers differ."""


class _Scaled(Regions):
    """Multiplied out only if a part asks for the vectors."""

    def __init__(self, initial: Regions, scale: Tensor) -> None:
        self.initial, self.scale, self.present, self._cache = initial, scale, initial.present, {}

    @cached_property
    def vectors(self) -> Tensor:  # type: ignore[override]
        return self.scale[..., None] * self.initial.vectors

    def rows(self, games: Tensor, done: dict[Regions, Regions]) -> Regions:
        if "vectors" in vars(self):
            return super().rows(games, done)
        return _Scaled(self.initial.rows(games, done), self.scale[games])


def _factors(regions: Regions) -> tuple[Regions, Tensor]:
    """The regions as o and s. Once a part has had the vectors, it may have changed them."""
    if isinstance(regions, _Scaled) and "vectors" not in vars(regions):
        return regions.initial, regions.scale
    return Regions(regions.vectors, regions.present), torch.ones_like(regions.present).float()


class FastScaling(RegionScaling, FastForm, named=False):
    def forward(self, initial: Regions, state: Tensor) -> Regions:
        return _Scaled(initial, state)


class FastAttention(DifferenceAttention, FastForm, named=False):
    """The logit of a glimpse is

        sum_k W_k . (s_i o_i * (s_i o_i - s_k o_k))  =  s_i^2 own_i  -  s_i sum_k cross_ik s_k

    where `own` and `cross` hold for the whole game. No m x md tensor is ever made.
    """

    def forward(self, regions: Regions) -> tuple[Tensor, Tensor]:
        initial, scale = _factors(regions)
        own, cross = initial.cached("attention", lambda: self._tables(initial))
        s = scale[:, None]
        logits = s * (s * own - (cross * s[..., None]).sum(2))
        attention = masked_softmax(logits, regions.present[:, None])
        return self.merge(((attention * s) @ initial.vectors).flatten(1)), attention.mean(1)

    def _tables(self, initial: Regions) -> tuple[Tensor, Tensor]:
        """`own` (B, g, i) and `cross` (B, g, k, i)."""
        o, present = initial.vectors, initial.present
        _, m, d = o.shape
        weight = self.weight[:m] / d**0.5
        summed = (present.to(weight.dtype) @ weight.flatten(1)).unflatten(1, (-1, d))
        by_glimpse = weight.transpose(0, 1).contiguous().to(o.dtype)
        # Operands in this order give `o` its gradients as it lies in memory.
        cross = torch.stack([(o * own) @ o.mT for own in by_glimpse], 1)
        return (o.square() @ summed.mT).mT.float(), cross.float() * present[:, None, :, None]


class FastPooling(MeanPooling, FastForm, named=False):
    def forward(self, regions: Regions) -> tuple[Tensor, Tensor]:
        (initial, scale), attention = _factors(regions), uniform(regions.present)
        return ((attention * scale)[:, None] @ initial.vectors)[:, 0], attention


class _Logits(torch.autograd.Function):
    """`query . sigmoid(scale * key)` by region, with a gradient twice as fast as autograd's."""

    @staticmethod
    def forward(ctx: Any, keys: Tensor, scale: Tensor, query: Tensor) -> Tensor:
        sigmoids = (scale[..., None] * keys).sigmoid_()
        ctx.save_for_backward(keys, scale, query, sigmoids)
        return (query[:, None] @ sigmoids.mT)[:, 0]

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        keys, scale, query, sigmoids = ctx.saved_tensors
        inner = sigmoid_backward(query[:, None], sigmoids)
        grad_scale = grad * torch.linalg.vecdot(inner, keys)
        grad_keys = inner.mul_((grad * scale)[..., None])
        return grad_keys, grad_scale, (grad[:, None] @ sigmoids)[:, 0]


class FastMatching(CrossModalMatching, FastForm, named=False):
    """Scaling a row commutes with U, so the regions are projected once a game."""

    @staticmethod
    def suits(part: CrossModalMatching) -> bool:
        layers = part.region, part.score
        linear = all(is_stock(layer, nn.Linear) and layer.bias is None for layer in layers)
        return linear and len(part.score.weight) == 1 and has_activation_grads()

    def forward(self, initial: Regions, regions: Regions, turn: EncodedTurn) -> Evidence:
        initial, scale = _factors(regions)
        (keys,) = initial.cached("keys", lambda: (self.region(initial.vectors).float(),))
        h_a = torch.cat([turn.question, turn.answer], -1)
        query = self.turn(h_a).tanh() * self.score.weight / keys.shape[-1] ** 0.5
        # tanh(x) is 2 sigmoid(2x) - 1, which is quicker on a CPU, and the softmax ignores the 1.
        # These sigmoids all lie so near to a half that bfloat16 could not tell them apart.
        with torch.autocast(keys.device.type, enabled=False):
            logits = _Logits.apply(keys, 2 * scale, 2 * query)
        return Evidence(masked_softmax(logits, regions.present))
