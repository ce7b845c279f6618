"""From words to a chance for each object: the one home of what words mean in a picture."""

from whichone.grounding.combined import (
    MAX_LENGTH,
    firm_answer,
    ground,
    ground_description,
    names_in,
)
from whichone.grounding.looks import Look, looks
from whichone.grounding.sight import MODELS, warm_up

__all__ = [
    "MAX_LENGTH",
    "MODELS",
    "Look",
    "firm_answer",
    "ground",
    "ground_description",
    "looks",
    "names_in",
    "warm_up",
]
