"""The question decoder: an LSTM over [context; word] (VDST eq. 5, OCVD eq. 11).

Its input splits into a part for the round and a part for the word, which is a table look-up. So a
step costs one matrix product, and `step` serves teacher forcing and every way of decoding.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from whichone.models.products import RoundLinear, product, product_dtype

WORD_BLOCK = 16
"""Rows of logits are padded to a multiple of this. Aligned, they multiply a third faster."""


class Memory(NamedTuple):
    output: Tensor
    cell: Tensor

    def rows(self, index: Tensor) -> "Memory":
        return Memory(self.output.index_select(0, index), self.cell.index_select(0, index))


def step(gates: Tensor, cell: Tensor) -> Memory:
    """One LSTM step. `gates` is the sum of the round's, the word's and the last output's parts."""
    admit, keep, news, show = gates.chunk(4, 1)
    cell = torch.addcmul(keep.sigmoid() * cell, admit.sigmoid(), news.tanh())
    return Memory(show.sigmoid() * cell.tanh(), cell)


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


class _RecurrentGradient(torch.autograd.Function):
    """Passes a round's gates on unchanged, and later gives the recurrent weights their gradient.

    That gradient is the gates' own times the outputs that the steps read. One product for the
    round is much cheaper than the product and the sum that autograd would do for each word.
    """

    @staticmethod
    def forward(ctx: Any, gates: Tensor, weight: Tensor, read: list[Tensor]) -> Tensor:
        ctx.read = read  # The steps have yet to fill it.
        return gates.view_as(gates)

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor, Tensor, None]:
        read = torch.cat(ctx.read)
        return slope, slope.to(read.dtype).T @ read, None


class Decoder(nn.Module):
    def __init__(self, words: int, width: int, hidden: int, context: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(words, width)
        self.from_context = RoundLinear(context, 4 * hidden)
        self.from_word = nn.Linear(width, 4 * hidden, bias=False)
        self.from_memory = nn.Linear(hidden, 4 * hidden, bias=False)
        self.logits = nn.Linear(hidden, words)
        # Some cells start out keeping their content for a word and some for a whole dialogue.
        # Otherwise a network takes very long to learn what it has already asked.
        admit, keep, _, _ = self.from_context.bias.detach().chunk(4)
        keep.copy_(torch.linspace(0, 5, hidden))
        admit.copy_(-keep / 2)

    def word_gates(self, words: Tensor | None = None) -> Tensor:
        """The table of what each word adds to the gates; by default, for every word."""
        return self.from_word(self.embed.weight if words is None else self.embed(words)).float()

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
        self, round_gates: Tensor, word_gates: Tensor, packing: Packing, memory: Memory
    ) -> tuple[Tensor, Memory]:
        """Teacher-force one round: the output for each packed word, and each game's last memory."""
        recurrent, outputs_read = self.recurrent(), list[Tensor]()
        gates = round_gates.index_select(0, packing.game) + word_gates
        gates = _RecurrentGradient.apply(gates, self.from_memory.weight, outputs_read)
        memories = [memory.rows(packing.order)]
        for step_gates in gates.split(packing.counts):
            output, cell = memories[-1]
            if (count := len(step_gates)) < len(output):
                output, cell = output[:count], cell[:count]
            output = output.to(recurrent.dtype)
            outputs_read.append(output.detach())
            memories.append(step(step_gates + product(output, recurrent), cell))
        every = Memory(*(torch.cat(part) for part in zip(*memories, strict=True)))
        return every.output[len(packing.order) :], every.rows(packing.last)
