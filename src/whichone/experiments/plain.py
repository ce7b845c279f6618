"""VDST with every equation computed as it is printed: the yardstick of `whichone bench`."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from whichone.hardware import best_device
from whichone.models.config import QuestionerConfig
from whichone.models.inputs import SPATIAL
from whichone.models.layers import BELIEF_FLOOR


class PrintedVDST(nn.Module):
    """For batches without padding."""

    def __init__(self, config: QuestionerConfig, words: int) -> None:
        super().__init__()
        d = config.width
        self.mlp = nn.Linear(config.features + SPATIAL, d)
        self.w = nn.Linear(config.regions * d, config.glimpses, bias=False)
        self.join_glimpses = nn.Linear(config.glimpses * d, d)
        self.embedding = nn.Embedding(words, d)
        self.decoder = nn.LSTM(2 * d, d)
        self.to_words = nn.Linear(d, words)
        self.u, self.v = nn.Linear(d, d, bias=False), nn.Linear(2 * d, d, bias=False)
        self.to_score = nn.Linear(d, 1, bias=False)

    def forward(self, regions: Tensor, words: Tensor, answers: Tensor, greedy: bool) -> Tensor:
        """Logits (T, L, B, words) from `regions` (B, m, any), `words` (T, L, B), `answers` (T, B).

        With `greedy`, only each round's first word is read, and the model's own follow it.
        """
        first = F.silu(self.mlp(regions))  # Eq. 2
        root = first.shape[-1] ** 0.5
        pi = torch.ones_like(first[..., :1]) / first.shape[1]
        state, rounds = None, []
        for question, answer in zip(words, answers, strict=True):
            o = pi * first  # Eq. 3
            differences = o.unsqueeze(2) * (o.unsqueeze(2) - o.unsqueeze(1))  # Eq. 4
            attention = (self.w(differences.flatten(2)) / root).softmax(1)
            v = self.join_glimpses(torch.einsum("bmg,bmd->bgd", attention, o).flatten(1))
            pieces: list[Tensor] = []
            for piece in question.split(1) if greedy else [question]:  # Eq. 5
                embedded = self.embedding(pieces[-1].argmax(-1) if pieces else piece)
                h, state = self.decoder(torch.cat([v.expand_as(embedded), embedded], -1), state)
                pieces.append(self.to_words(h))
            rounds.append(torch.cat(pieces))
            turn = self.v(torch.cat([h[-1], self.embedding(answer)], -1))  # Eq. 6
            change = (self.to_score(self.u(o).tanh() * turn.tanh().unsqueeze(1)) / root).softmax(1)
            pi = F.normalize(pi * change + BELIEF_FLOOR, p=1, dim=1)  # Eq. 7
        return torch.stack(rounds)


class Sizes(NamedTuple):
    games: int
    regions: int
    features: int
    words: int
    rounds: int
    tokens: int


@cache
def _batch(sizes: Sizes, greedy: bool) -> Callable[[], float]:
    device, (games, regions, features, vocabulary, rounds, tokens) = best_device(), sizes
    model = PrintedVDST(QuestionerConfig(regions=regions, features=features), vocabulary).to(device)
    optimizer = torch.optim.Adam(model.parameters(), 1e-4)
    inputs = torch.rand(games, regions, features + SPATIAL, device=device)
    words = (torch.rand(rounds, tokens + 1, games, device=device) ** 6 * vocabulary).long()
    answers = torch.randint(3, (rounds, games), device=device)

    def run() -> float:
        with torch.inference_mode(greedy):
            logits = model(inputs, words[:, :-1], answers, greedy)
        if not greedy:
            optimizer.zero_grad()
            F.cross_entropy(logits.flatten(0, 2), words[:, 1:].flatten()).backward()
            optimizer.step()
        return float(logits.detach()[0, 0, 0, 0])  # Reading a value waits for a GPU.

    return run


def run_batch(sizes: Sizes, greedy: bool) -> float:
    """Play one batch, or train on it. A process makes its model at the first call."""
    return _batch(sizes, greedy)()
