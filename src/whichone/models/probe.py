"""A model's output on one fixed game. It changes when an equation does, and not with the machine.

Saved models hold these numbers, so the game and the choice of outputs are part of their format.
"""

import numpy as np
import torch
from torch import Tensor

from whichone.data.vocabulary import END, NA, NO, YES
from whichone.models.build import Model
from whichone.models.guide import CLAUSE_CODES
from whichone.models.inputs import DialogueBatch, ObjectBatch, spatial_vectors
from whichone.models.oracle import Oracle
from whichone.models.questioner import QuestionGenerator

_BOXES = [(0.1, 0.1, 0.3, 0.5), (0.55, 0.2, 0.4, 0.3), (0.3, 0.7, 0.1, 0.15), (0.7, 0.6, 0.2, 0.3)]


@torch.no_grad()
def probe(model: Model) -> list[float]:
    """A few dozen numbers from the plain equations in float32. The model must be on the CPU."""
    modes = [(module, module.training) for module in model.modules()]
    try:
        with torch.autocast("cpu", enabled=False), torch.random.fork_rng([]):
            torch.default_generator.manual_seed(0)  # In case a part draws random numbers.
            return torch.cat([part.flatten() for part in _outputs(model.eval())]).tolist()
    finally:
        for module, training in modes:
            module.training = training


def _outputs(model: Model) -> list[Tensor]:
    words = (END + 1 + 7 * torch.arange(12).view(1, 3, 4)) % len(model.vocabulary.words)
    words[..., -1] = END
    dialogue = DialogueBatch(
        words.clamp(min=END), torch.tensor([[NO, YES, NA]]), torch.full((1, 3), 4)
    )
    labels = torch.tensor([[1, 2, 1, 3]]) % len(model.vocabulary.labels)
    spatial = torch.from_numpy(spatial_vectors(np.array(_BOXES, np.float32)))[None]
    objects = ObjectBatch(torch.ones(1, len(_BOXES), dtype=torch.bool), labels, spatial)
    if isinstance(model, Oracle):
        return [model(objects, dialogue)]
    if not isinstance(model, QuestionGenerator):
        return [_log(model(objects, dialogue).by_round)]

    config = model.config
    size = 1, len(_BOXES), config.features
    features = (torch.arange(size[1] * size[2]) * 5 % 11 / 10).view(size)
    objects = ObjectBatch(*(part[:, : config.regions] for part in (*objects[:3], features)))
    guides = labels[:, :3, None].expand(-1, -1, CLAUSE_CODES)
    output = model(model.encode(objects), dialogue, guides)
    log_probs = model.decoder.logits(output.hidden).log_softmax(1)
    of_words = log_probs.gather(1, dialogue.words.view(-1, 1))
    stops = [] if model.stop is None else [model.stop(output.beliefs)]
    return [of_words, _log(output.beliefs), _log(output.attention), *stops]


def _log(probabilities: Tensor) -> Tensor:
    return (probabilities + 1e-6).log()
