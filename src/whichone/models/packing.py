"""A batch's words without their padding, in the order that teacher forcing reads them."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from whichone.data.vocabulary import START
from whichone.models.inputs import DialogueBatch


class PackedRound(NamedTuple):
    """One round's n words: all first words, then all second words..."""

    order: Tensor  # B: the games, longest question first
    counts: list[int]  # How many questions reach each position
    game: Tensor  # n
    position: Tensor  # n
    last: Tensor  # B: each game's final state, among the B first states and the n new ones

    @classmethod
    def of(cls, lengths: Tensor, device: torch.device) -> "PackedRound":
        order = lengths.argsort(descending=True, stable=True)
        going = torch.arange(int(lengths.max()))[:, None] < lengths[order]  # L, B
        position, rank = going.nonzero().T
        counts = going.sum(1)
        starts = torch.cat([counts.new_tensor([0, len(order)]), counts]).cumsum(0)
        parts = order[rank], position, starts[lengths] + order.argsort()
        return cls(order.to(device), counts.tolist(), *(part.to(device) for part in parts))


class PackedWords:
    """All N words, round after round."""

    def __init__(self, dialogues: DialogueBatch) -> None:
        words, answers, lengths = dialogues
        self.rounds = [PackedRound.of(own, words.device) for own in lengths.unbind(1)]
        self.game = torch.cat([own.game for own in self.rounds])
        self.round = torch.cat([torch.full_like(own.game, j) for j, own in enumerate(self.rounds)])
        self.position = torch.cat([own.position for own in self.rounds])
        # A round's first input is the last answer, and each other one is the word before.
        firsts = F.pad(answers[:, :-1], (1, 0), value=START)
        inputs = torch.cat([firsts[..., None], words[..., :-1]], -1)
        self.inputs = inputs[self.game, self.round, self.position]
        self.targets = words[self.game, self.round, self.position]

    def by_round(self, rows: Tensor) -> tuple[Tensor, ...]:
        return rows.split([len(own.game) for own in self.rounds])
