"""The question decoder: an LSTM over [context; word] (VDST eq. 5, OCVD eq. 11).

Its input splits into a part for the round and a part for the word, which is a table look-up. So a
step costs one matrix product, and `lstm.step` serves teacher forcing and every way of decoding.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from whichone.models.lstm import Memory, steps
from whichone.models.products import Linear, Prepared, product_dtype, spare_rows, with_zeros

WORD_BLOCK = 16
"""Rows of logits are padded to a multiple of this. Aligned, they multiply a third faster."""


class Packing(NamedTuple):
    """One round's N words without their padding: all first words, then all second words..."""

    order: Tensor  # B: the games, longest question first
    counts: list[int]  # How many questions reach each position
    game: Tensor  # N
    position: Tensor  # N
    last: Tensor  # B: each game's final memory, among the B first memories and the N new ones

    @classmethod
    def of(cls, lengths: Tensor, device: torch.device) -> "Packing":
        order = lengths.argsort(descending=True, stable=True)
        going = torch.arange(int(lengths.max()))[:, None] < lengths[order]  # L, B
        position, rank = going.nonzero().T
        counts = going.sum(1)
        starts = torch.cat([counts.new_tensor([0, len(order)]), counts]).cumsum(0)
        parts = order[rank], position, starts[lengths] + order.argsort()
        return cls(order.to(device), counts.tolist(), *(part.to(device) for part in parts))


class Decoder(nn.Module):
    def __init__(self, words: int, width: int, hidden: int, context: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(words, width)
        self.from_context = Linear(context, 4 * hidden)
        self.from_word = Linear(width, 4 * hidden, bias=False)
        self.from_memory = nn.Linear(hidden, 4 * hidden, bias=False)
        self.logits = nn.Linear(hidden, words)
        # Some cells start out keeping their content for a word and some for a whole dialogue.
        # Otherwise a network takes very long to learn what it has already asked.
        admit, keep, _, _ = self.from_context.bias.detach().chunk(4)
        keep.copy_(torch.linspace(0, 5, hidden))
        admit.copy_(-keep / 2)

    def word_gates(self, vectors: Tensor) -> Tensor:
        """The table of what each of these embedded words adds to the gates."""
        return self.from_word(with_zeros(vectors, spare_rows(vectors)))[: len(vectors)].float()

    def recurrent(self) -> Tensor:
        """The weights of the last output, converted once: autocast would do it at every word."""
        weight = self.from_memory.weight
        return weight.detach().to(product_dtype(weight.device))

    def output_layer(self) -> tuple[Tensor, Tensor]:
        """The weight and bias of the logits, converted, and padded with words that never come."""
        weight, bias = self.logits.weight, self.logits.bias
        padding, dtype = -len(bias) % WORD_BLOCK, product_dtype(weight.device)
        return (
            F.pad(weight.to(dtype), (0, 0, 0, padding)),
            F.pad(bias.to(dtype), (0, padding), value=-torch.inf),
        )

    def read(
        self,
        recurrent: Prepared,
        round_gates: Tensor,
        word_gates: Tensor,
        packing: Packing,
        memory: Memory,
    ) -> tuple[Tensor, Memory]:
        """Teacher-force one round: the output for each packed word, and each game's last memory."""
        gates = round_gates.index_select(0, packing.game) + word_gates
        first, weight = memory.rows(packing.order), self.from_memory.weight
        every = steps(gates, packing.counts, first, weight, recurrent)
        return every.output[len(packing.order) :], every.rows(packing.last)
