"""How an answer changes the belief of a questioner."""

from typing import Any

import torch
from torch import Tensor, nn

from whichone.models.config import QuestionerConfig
from whichone.models.parts import Likelihood, Matcher, masked_softmax
from whichone.models.products import Linear


class _Scores(torch.autograd.Function):
    """`probe . sigmoid(scale * key)` by region, with a gradient twice as fast as autograd's."""

    @staticmethod
    def forward(ctx: Any, keys: Tensor, scale: Tensor, probe: Tensor) -> Tensor:
        sigmoids = (scale[..., None] * keys).sigmoid_()
        ctx.save_for_backward(keys, scale, probe, sigmoids)
        return (probe[:, None] @ sigmoids.mT)[:, 0]

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        keys, scale, probe, sigmoids = ctx.saved_tensors
        inner = torch.ops.aten.sigmoid_backward(probe[:, None], sigmoids)
        to_scale = slope * torch.linalg.vecdot(inner, keys)
        return inner.mul_((slope * scale)[..., None]), to_scale, (slope[:, None] @ sigmoids)[:, 0]


class CrossModalMatching(nn.Module):
    """CMM: VDST eq. 6, OCVD eq. 12."""

    def __init__(self, config: QuestionerConfig) -> None:
        super().__init__()
        self.region = Linear(config.width, config.width, bias=False)  # U
        self.turn = Linear(config.hidden + config.width, config.width, bias=False)  # V
        self.score = nn.Linear(config.width, 1, bias=False)

    def prepare(self, objects: Tensor) -> Tensor:
        """Scaling a row commutes with U, so the regions are projected once a game."""
        return self.region(objects).float()

    def forward(self, keys: Tensor, scale: Tensor, turn: Tensor, present: Tensor) -> Tensor:
        """`turn` is the decoder's last output joined with the answer's embedding."""
        probe = self.turn(turn).tanh() * self.score.weight / keys.shape[-1] ** 0.5
        # tanh(x) is 2 sigmoid(2x) - 1, which is quicker on a CPU, and the softmax ignores the 1.
        # These sigmoids all lie so near to a half that bfloat16 could not tell them apart.
        with torch.autocast(keys.device.type, enabled=False):
            scores = _Scores.apply(keys, 2 * scale, 2 * probe)
        return masked_softmax(scores, present)


class LikelihoodTracker(nn.Module):
    """Ours: learns which regions a question is true of, and applies Bayes' rule."""

    def __init__(self, config: QuestionerConfig) -> None:
        super().__init__()
        self.region = nn.Sequential(nn.Linear(config.width, config.width), nn.ReLU())
        self.question = nn.Linear(config.hidden, config.width)
        self.match = Matcher(config.width)
        self.likelihood = Likelihood()

    def prepare(self, objects: Tensor) -> Tensor:
        regions = self.region(objects)
        return torch.cat([regions, self.match.object(regions)], -1)

    def forward(self, keys: Tensor, question: Tensor, answers: Tensor) -> tuple[Tensor, Tensor]:
        truth = self.match(self.question(question), *keys.chunk(2, -1))
        return self.likelihood(truth, answers), truth
