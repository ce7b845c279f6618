"""A round's visual context v (B, d), and the attention that each region had in it (B, m)."""

from math import sqrt

import torch
from torch import Tensor, nn

from whichone.data.vocabulary import Vocabulary
from whichone.models.config import QuestionerConfig
from whichone.models.layers import masked_softmax, uniform
from whichone.models.part import Part
from whichone.models.regions import Regions


class DifferenceAttention(Part):
    """Object-self Difference Attention (OsDA), VDST eq. 4 and OCVD eq. 10:

    v = softmax([o_i ⊙ (o_i - o_k)] W)ᵀ O
    """

    slot, key_prefix = "attention", "attend."

    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.weight = nn.Parameter(torch.empty(config.regions, config.glimpses, config.width))  # W
        bound = (config.regions * config.width) ** -0.5
        nn.init.uniform_(self.weight, -bound, bound)
        self.merge = nn.Linear(config.glimpses * config.width, config.width)

    def forward(self, regions: Regions) -> tuple[Tensor, Tensor]:
        o, present = regions.vectors, regions.present  # B, m, d
        # Region k meets its own d rows of W. One k at a time, the differences take little memory.
        pairs = zip(o.split(1, dim=1), self.weight, strict=False)
        terms = torch.stack([(o * (o - o_k)) @ w_k.T for o_k, w_k in pairs], 1)  # B, k, i, glimpses
        logits = (terms * present[..., None, None]).sum(1).mT / sqrt(o.shape[-1])
        attention = masked_softmax(logits, present[:, None])  # B, glimpses, m
        return self.merge((attention @ o).flatten(1)), attention.mean(1)


class MeanPooling(Part):
    """Without OsDA: the mean of the regions."""

    slot = "attention"

    def forward(self, regions: Regions) -> tuple[Tensor, Tensor]:
        attention = uniform(regions.present)
        return (attention[:, None] @ regions.vectors)[:, 0], attention
