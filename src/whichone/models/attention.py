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
        o, present = regions.vectors, regions.present
        _, m, d = o.shape
        o_i, o_k = o[:, :, None], o[:, None]
        differences = o_i * (o_i - o_k) * present[:, None, :, None]  # B, m, m, d
        logits = torch.einsum("bikd,kgd->bgi", differences, self.weight[:m]) / sqrt(d)
        attention = masked_softmax(logits, present[:, None])  # B, glimpses, m
        return self.merge((attention @ o).flatten(1)), attention.mean(1)


class MeanPooling(Part):
    """Without OsDA: the mean of the regions."""

    slot = "attention"

    def forward(self, regions: Regions) -> tuple[Tensor, Tensor]:
        attention = uniform(regions.present)
        return (attention[:, None] @ regions.vectors)[:, 0], attention
