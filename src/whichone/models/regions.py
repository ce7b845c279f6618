"""How a questioner sees its regions: their encoding, and the attention over them."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from whichone.data.vocabulary import Vocabulary
from whichone.models.config import QuestionerConfig
from whichone.models.inputs import Things, geometry, geometry_size
from whichone.models.parts import label_embedding, masked_softmax
from whichone.models.products import Linear


class RegionEncoder(nn.Module):
    """VDST eq. 2, or OCVD's feature fusion (eqs. 1 to 3)."""

    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config = config
        width = config.width
        if not config.features:
            self.label = label_embedding(vocabulary, width)
        # Eq. 2's layer over [f; p] is these two added up, which saves copying the features.
        self.feature = Linear(config.features or width, width)
        self.position = nn.Linear(geometry_size(config.layout), width)
        if config.encoder == "fused":
            self.feature_norm, self.position_norm = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, things: Things) -> Tensor:
        if self.config.features:
            feature = self.feature(things.features)
        elif self.label.num_embeddings < things.labels.numel():
            feature = F.embedding(things.labels, self.feature(self.label(self._all_labels())))
        else:
            feature = self.feature(self.label(things.labels))
        position = self.position(geometry(things, self.config.layout))
        if self.config.encoder == "fused":
            objects = (self.feature_norm(feature) + self.position_norm(position)) / 2
        else:
            objects = F.silu(feature + position)
        return objects * things.present[..., None]

    def _all_labels(self) -> Tensor:
        return torch.arange(self.label.num_embeddings, device=self.label.weight.device)


class DifferenceAttention(nn.Module):
    """Object-self Difference Attention (OsDA): VDST eq. 4, OCVD eq. 10.

    A round's regions are the first ones scaled, s_i o_i, so the logit of a glimpse is

        sum_k W_k . (s_i o_i * (s_i o_i - s_k o_k))  =  s_i^2 own_i  -  s_i sum_k cross_ik s_k

    where `own` and `cross` hold for the whole game. No m x md tensor is ever made.
    """

    def __init__(self, config: QuestionerConfig) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(config.regions, config.glimpses, config.width))
        bound = (config.regions * config.width) ** -0.5
        nn.init.uniform_(self.weight, -bound, bound)
        self.merge = Linear(config.glimpses * config.width, config.width)

    def prepare(self, objects: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """`own` (B, g, m) and `cross` (B, g, k, i). Absent regions are zero in `objects`."""
        _, regions, width = objects.shape
        weight = self.weight[:regions] / width**0.5
        summed = (present.to(weight.dtype) @ weight.flatten(1)).unflatten(1, (-1, width))
        by_glimpse = weight.transpose(0, 1).contiguous().to(objects.dtype)
        # Operands in this order give `objects` its gradients as it lies in memory.
        cross = torch.stack([(objects * own) @ objects.mT for own in by_glimpse], 1)
        return (objects.square() @ summed.mT).mT.float(), cross.float()

    def weights(self, own: Tensor, cross: Tensor, scale: Tensor, present: Tensor) -> Tensor:
        """The attention of each glimpse over the regions: B, g, m."""
        mine = scale[:, None]
        logits = mine * (mine * own - (cross * mine[..., None]).sum(2))
        return masked_softmax(logits, present[:, None])

    def forward(self, weights: Tensor, scale: Tensor, objects: Tensor) -> Tensor:
        return self.merge(((weights * scale[:, None]) @ objects).flatten(1))
