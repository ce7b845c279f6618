"""The state that scales each region in a round (B, m), from the belief π and the guide's vector."""

from math import sqrt

from torch import Tensor

from whichone.data.vocabulary import Vocabulary
from whichone.errors import InputError
from whichone.models.config import QuestionerConfig
from whichone.models.layers import masked_softmax
from whichone.models.part import Part
from whichone.models.regions import Regions


class BeliefState(Part):
    """VDST: the belief itself."""

    slot = "state"

    def forward(self, belief: Tensor, regions: Regions, category: Tensor) -> Tensor:
        return belief


class CategoryState(Part):
    """OCVD eqs. 7 and 8: the belief, mixed with each region's likeness to the round's category."""

    slot = "state"

    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        if config.guide not in ("pointer", "random"):
            raise InputError(f"{type(self).__name__} needs a model with a category, such as ocvd.")

    def score(self, regions: Regions, category: Tensor) -> Tensor:
        """Eq. 7: Score = softmax(O cat / √d)."""
        similarity = (regions.vectors @ category[..., None])[..., 0]
        return masked_softmax(similarity / sqrt(category.shape[-1]), regions.present)

    def forward(self, belief: Tensor, regions: Regions, category: Tensor) -> Tensor:
        """Eq. 8: State = softmax((π + Score) / 2)."""
        return masked_softmax((belief + self.score(regions, category)) / 2, regions.present)


class StateWithoutSimilarity(Part):
    """OCVD's ablation of eq. 7: State = softmax(π)."""

    slot = "state"

    def forward(self, belief: Tensor, regions: Regions, category: Tensor) -> Tensor:
        return masked_softmax(belief, regions.present)


class ConstantState(Part):
    """Without UoOR, every region stays as it was encoded."""

    slot = "state"

    def forward(self, belief: Tensor, regions: Regions, category: Tensor) -> Tensor:
        return regions.present.float()
