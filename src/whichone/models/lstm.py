"""The decoder's LSTM: one step, and one round's steps with their gradient written out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from whichone.models.products import Prepared, weight_gradient


class Memory(NamedTuple):
    output: Tensor
    cell: Tensor

    def rows(self, index: Tensor) -> "Memory":
        return Memory(self.output.index_select(0, index), self.cell.index_select(0, index))

    @classmethod
    def joined(cls, memories: Sequence["Memory"]) -> "Memory":
        return cls(*(torch.cat(part) for part in zip(*memories, strict=True)))


def _tanh(values: Tensor) -> Tensor:
    if not values.is_cpu:
        return values.tanh()
    return (values + values).sigmoid_().sub_(0.5).mul_(2)  # On a CPU, up to four times as quick.


def step(gates: Tensor, cell: Tensor) -> Memory:
    """Turn `gates` into their activations, in place, and give the next memory.

    `gates` is the sum of the round's, the word's and the last output's parts.
    """
    admit, keep, news, show = gates.chunk(4, 1)
    news.mul_(2)  # tanh(x) is 2 sigmoid(2x) - 1, so one call serves all four.
    gates.sigmoid_()
    cell = torch.addcmul(keep * cell, admit, news.sub_(0.5).mul_(2))
    return Memory(show * _tanh(cell), cell)


class _Steps(torch.autograd.Function):
    """Autograd would take some twenty operations and two products for each word. This does what it
    can for the whole round at once, and leaves five operations and one product to the loop."""

    @staticmethod
    def forward(
        ctx: Any,
        gates: Tensor,
        output: Tensor,
        cell: Tensor,
        weight: Tensor,
        recurrent: Any,
        counts: list[int],
    ) -> tuple[Tensor, Tensor]:
        gates, before, after = gates.clone(), [], [Memory(output, cell)]
        for own in gates.split(counts):
            output, cell = (part[: len(own)] for part in after[-1])
            before.append(Memory(output.to(recurrent.weight.dtype), cell))
            after.append(step(own.add_(recurrent(before[-1].output)), cell))
        every = Memory.joined(after)
        ctx.save_for_backward(gates, every.cell, *Memory.joined(before))
        ctx.recurrent, ctx.counts = recurrent, counts
        return every.output, every.cell

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        gates, cells, outputs_before, cells_before = ctx.saved_tensors
        games, counts = len(cells) - len(gates), ctx.counts
        admit, keep, news, show = gates.chunk(4, 1)
        shown = _tanh(cells[games:])
        # How each gate's input moves the new cell; for `show`, the new output.
        slope = gates.new_empty(len(gates), 4, keep.shape[1])
        sigmoid, tanh = torch.ops.aten.sigmoid_backward, torch.ops.aten.tanh_backward
        sigmoid(news, admit, grad_input=slope[:, 0])
        sigmoid(cells_before, keep, grad_input=slope[:, 1])
        tanh(admit, news, grad_input=slope[:, 2])
        sigmoid(shown, show, grad_input=slope[:, 3])

        to_outputs, to_cells = (part.clone().split([games, *counts]) for part in slopes)
        by_position = zip(
            *(part.split(counts) for part in (slope, keep, tanh(show, shown))), strict=True
        )
        for position, (own, kept, cell_to_output) in reversed(list(enumerate(by_position))):
            to_output = to_outputs[position + 1]
            to_cell = to_cells[position + 1].addcmul_(to_output, cell_to_output)
            own[:, :3].mul_(to_cell[:, None])
            own[:, 3].mul_(to_output)
            to_cells[position][: len(own)].addcmul_(to_cell, kept)
            to_outputs[position][: len(own)].add_(ctx.recurrent.transposed(own.flatten(1)))
        slope = slope.flatten(1)
        to_weight = weight_gradient(slope.to(outputs_before.dtype), outputs_before)
        return slope, to_outputs[0], to_cells[0], to_weight, None, None


def steps(
    gates: Tensor, counts: list[int], first: Memory, weight: Tensor, recurrent: Prepared
) -> Memory:
    """`first`, then the memory after each of a round's packed words.

    `gates` lacks the last output's part, which `recurrent`, prepared from `weight`, gives.
    """
    return Memory(*_Steps.apply(gates, *first, weight, recurrent, counts)) if counts else first
