"""How an answer changes a questioner's belief π over the regions."""

from math import sqrt
from typing import NamedTuple

import torch
from torch import Tensor, nn

from whichone.data.vocabulary import Vocabulary
from whichone.models.config import QuestionerConfig
from whichone.models.layers import Likelihood, Matcher, masked_softmax, update_belief
from whichone.models.part import Part
from whichone.models.regions import Regions


class EncodedTurn(NamedTuple):
    question: Tensor  # B, hidden: the decoder's last hidden state
    answer: Tensor  # B, d: its embedding
    answer_token: Tensor  # B


class Evidence(NamedTuple):
    change: Tensor  # B, m: π̂, the factor for each region's belief
    truth: Tensor | None = None  # B, m: the logit that the question is true of it, if known


class CrossModalMatching(Part):
    """CMM, VDST eq. 6 and OCVD eq. 12, as VDST's authors coded it:

    π̂ = softmax(w · (tanh(O Uᵀ) ⊙ tanh(Vᵀ [h; a])) / √d)
    """

    slot, key_prefix = "tracker", "match."

    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.region = nn.Linear(config.width, config.width, bias=False)  # U
        self.turn = nn.Linear(config.hidden + config.width, config.width, bias=False)  # V
        self.score = nn.Linear(config.width, 1, bias=False)  # w

    def forward(self, initial: Regions, regions: Regions, turn: EncodedTurn) -> Evidence:
        h_a = torch.cat([turn.question, turn.answer], -1)
        fused = self.region(regions.vectors).tanh() * self.turn(h_a).tanh()[:, None]  # B, m, d
        logits = self.score(fused)[..., 0] / sqrt(fused.shape[-1])
        return Evidence(masked_softmax(logits, regions.present))


class LikelihoodTracker(Part):
    """Ours: learns which regions a question is true of, and gives the answer's likelihood."""

    slot, key_prefix = "tracker", "track."

    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.region = nn.Sequential(nn.Linear(config.width, config.width), nn.ReLU())
        self.question = nn.Linear(config.hidden, config.width)
        self.match = Matcher(config.width)
        self.likelihood = Likelihood()

    def forward(self, initial: Regions, regions: Regions, turn: EncodedTurn) -> Evidence:
        def keys() -> tuple[Tensor, Tensor]:
            objects = self.region(initial.vectors)
            return objects, self.match.object(objects)

        truth = self.match(self.question(turn.question), *initial.cached("likelihood", keys))
        return Evidence(self.likelihood(truth, turn.answer_token), truth)


class NoTracker(Part):
    """Without CMM, no answer favours any region."""

    slot = "tracker"

    def forward(self, initial: Regions, regions: Regions, turn: EncodedTurn) -> Evidence:
        return Evidence(regions.present.float())


class BeliefUpdate(Part):
    """VDST eq. 7 and OCVD eq. 12: π = norm(π · π̂). GST shares it."""

    slot = "update"

    def forward(self, belief: Tensor, change: Tensor, present: Tensor) -> Tensor:
        return update_belief(belief, change, present)


class BeliefStop(Part):
    """Ours: the logit that a dialogue ends, from the belief's peak and entropy."""

    slot = "stop"

    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.weight, self.bias = nn.Linear(2, 1).parameters()

    def forward(self, belief: Tensor) -> Tensor:
        doubt = (1.001 - belief.amax(-1)).log() + 2.5
        entropy = -torch.xlogy(belief, belief + 1e-9).sum(-1)
        logits = nn.functional.linear(torch.stack([doubt, entropy], -1), self.weight, self.bias)
        return 4 * logits[..., 0].float()
