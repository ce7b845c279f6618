"""The question decoder: an LSTM over [context; word] (VDST eq. 5, OCVD eq. 11).

Its input splits into a part for the round and a part for the word, which is a table look-up. So a
step costs one matrix product, and `step` serves teacher forcing and every way of decoding.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Memory(NamedTuple):
    output: Tensor
    cell: Tensor

    def rows(self, index: Tensor) -> "Memory":
        return Memory(self.output.index_select(0, index), self.cell.index_select(0, index))


class Decoder(nn.Module):
    def __init__(self, words: int, width: int, hidden: int, context: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(words, width)
        self.from_context = nn.Linear(context, 4 * hidden)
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
        return self.from_word(self.embed.weight if words is None else self.embed(words))

    def step(self, gates: Tensor, memory: Memory) -> Memory:
        """One LSTM step. `gates` holds the round's part plus the word's."""
        gates = torch.addmm(gates, memory.output, self.from_memory.weight.T)
        admit, keep, news, show = gates.chunk(4, 1)
        cell = torch.addcmul(keep.sigmoid() * memory.cell, admit.sigmoid(), news.tanh())
        return Memory(show.sigmoid() * cell.tanh(), cell)

    def read(
        self, round_gates: Tensor, table: Tensor, inputs: Tensor, lengths: Tensor, memory: Memory
    ) -> tuple[Tensor, Tensor, Memory]:
        """Teacher-force one round, skipping the padding. `inputs` (B, L) are rows of `table`.

        Gives the output for each word (N, hidden), its (game, position) (2, N), and the memory
        after each game's last word. A game whose length is 0 keeps its memory.
        """
        order = lengths.argsort(descending=True, stable=True)
        going = torch.arange(int(lengths.max()))[:, None] < lengths[order]  # L, B
        position, rank = going.nonzero().T
        counts = going.sum(1)
        # Where each game's final memory lies, among the first memories and then every step's.
        starts = torch.cat([counts.new_tensor([0, len(order)]), counts]).cumsum(0)
        last = (starts[lengths] + order.argsort()).to(inputs.device)
        places = torch.stack([order[rank], position]).to(inputs.device)

        gates = round_gates.index_select(0, places[0])
        gates = gates + table.index_select(0, inputs[places[0], places[1]])
        memories = [memory.rows(order.to(inputs.device))]
        for step_gates in gates.split(counts.tolist()):
            output, cell = memories[-1]
            if (count := len(step_gates)) < len(output):
                output, cell = output[:count], cell[:count]
            memories.append(self.step(step_gates, Memory(output, cell)))
        every = Memory(*(torch.cat(part) for part in zip(*memories, strict=True)))
        return every.output[len(order) :], places, every.rows(last)
