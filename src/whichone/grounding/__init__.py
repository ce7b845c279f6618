"""From words to a chance for each object: the one home of what words mean in a picture.

A sentence is parsed into claims (`claims`). Each goes to the first grounder that knows: the caller
(`given`), the labels (`kinds`), the boxes (`boxes`), then the photo (`pixels`, `sight`). `judging`
puts their verdicts together, and `questions`, `descriptions` and `looks` are three uses of that.
"""

from whichone.grounding.descriptions import ground_description, names_in
from whichone.grounding.listener import MAX_LENGTH
from whichone.grounding.looks import Look, looks
from whichone.grounding.questions import firm_answer, ground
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
