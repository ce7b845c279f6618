"""Eq. 5 with one matrix product a word, and with the gradient of a round's steps written out.

The LSTM's input splits into a part for the round and a part for the word, which is a look-up.
"""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from whichone.models.decoder import Decoder, LSTMState
from whichone.models.decoding import Stepper
from whichone.models.fast.edits import is_stock
from whichone.models.fast.form import FastForm
from whichone.models.fast.operators import has_activation_grads, sigmoid_backward, tanh_backward
from whichone.models.fast.products import (
    Prepacked,
    for_playing,
    padded_logits_layer,
    padded_product,
    weight_grad,
)
from whichone.models.packing import PackedRound


def _tanh(values: Tensor) -> Tensor:
    if not values.is_cpu:
        return values.tanh()
    return (values + values).sigmoid_().sub_(0.5).mul_(2)  # On a CPU, up to four times as quick.


def step(gates: Tensor, cell: Tensor) -> LSTMState:
    """Turn `gates` into their activations, in place, and give the next state."""
    input_gate, forget_gate, cell_gate, output_gate = gates.chunk(4, 1)
    cell_gate.mul_(2)  # tanh(x) is 2 sigmoid(2x) - 1, so one call serves all four.
    gates.sigmoid_()
    cell = torch.addcmul(forget_gate * cell, input_gate, cell_gate.sub_(0.5).mul_(2))
    return LSTMState(output_gate * _tanh(cell), cell)


class _Steps(torch.autograd.Function):
    """Autograd would take some twenty operations and two products for each word. This does what it
    can for the whole round at once, and leaves five operations and one product to the loop."""

    @staticmethod
    def forward(
        ctx: Any,
        gates: Tensor,
        hidden: Tensor,
        cell: Tensor,
        weight: Tensor,
        recurrent: Prepacked,
        counts: list[int],
    ) -> tuple[Tensor, Tensor]:
        """`gates` lacks the hidden state's part, which `recurrent`, made from `weight`, gives."""
        gates, before, after = gates.clone(), [], [LSTMState(hidden, cell)]
        for own in gates.split(counts):
            hidden, cell = after[-1].head(len(own))
            before.append(LSTMState(hidden.to(recurrent.weight.dtype), cell))
            after.append(step(own.add_(recurrent(before[-1].hidden)), cell))
        states = LSTMState.joined(after)
        ctx.save_for_backward(gates, states.cell, *LSTMState.joined(before))
        ctx.recurrent, ctx.counts = recurrent, counts
        return states.hidden, states.cell

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        gates, cells, hidden_before, cells_before = ctx.saved_tensors
        games, counts = len(cells) - len(gates), ctx.counts
        input_gate, forget_gate, cell_gate, output_gate = gates.chunk(4, 1)
        squashed = _tanh(cells[games:])
        # How each gate's input moves the new cell; for the output gate, the new hidden state.
        grad_gates = gates.new_empty(len(gates), 4, cells.shape[1])
        sigmoid_backward(cell_gate, input_gate, grad_input=grad_gates[:, 0])
        sigmoid_backward(cells_before, forget_gate, grad_input=grad_gates[:, 1])
        tanh_backward(input_gate, cell_gate, grad_input=grad_gates[:, 2])
        sigmoid_backward(squashed, output_gate, grad_input=grad_gates[:, 3])

        grads_hidden, grads_cell = (grad.clone().split([games, *counts]) for grad in grads)
        factors = grad_gates, forget_gate, tanh_backward(output_gate, squashed)
        by_position = list(enumerate(zip(*(part.split(counts) for part in factors), strict=True)))
        for position, (own, forget, cell_to_hidden) in reversed(by_position):
            grad_hidden = grads_hidden[position + 1]
            grad_cell = grads_cell[position + 1].addcmul_(grad_hidden, cell_to_hidden)
            own[:, :3].mul_(grad_cell[:, None])
            own[:, 3].mul_(grad_hidden)
            grads_cell[position][: len(own)].addcmul_(grad_cell, forget)
            grads_hidden[position][: len(own)].add_(ctx.recurrent.transposed(own.flatten(1)))
        grad_gates = grad_gates.flatten(1)
        grad_weight = weight_grad(grad_gates.to(hidden_before.dtype), hidden_before)
        return grad_gates, grads_hidden[0], grads_cell[0], grad_weight, None, None


class FastDecoder(Decoder, FastForm, named=False):
    @staticmethod
    def suits(part: Decoder) -> bool:
        layers = part.from_context, part.from_word, part.from_memory, part.logits
        return (
            is_stock(part.embed, nn.Embedding)
            and not (part.embed.scale_grad_by_freq or part.embed.max_norm)
            and all(is_stock(layer, nn.Linear) for layer in layers)
            and part.from_memory.bias is None
            and part.logits.bias is not None
            and has_activation_grads()
        )

    @cached_property
    def _recurrent(self) -> Prepacked:
        return Prepacked(self.from_memory.weight)

    def word_gates(self, vectors: Tensor) -> Tensor:
        """What each of these embedded words adds to the gates."""
        return padded_product(self.from_word, vectors)

    def prepare(self, words: Tensor) -> Tensor:
        distinct, copies = words.unique(return_inverse=True)
        return self.word_gates(self.embed(distinct)).index_select(0, copies)

    def read(
        self, context: Tensor, words: Tensor, packing: PackedRound, state: LSTMState
    ) -> LSTMState:
        first, weight = state.rows(packing.order), self.from_memory.weight
        if not packing.counts:
            return first
        gates = self.from_context(context).float().index_select(0, packing.game) + words
        return LSTMState(*_Steps.apply(gates, *first, weight, self._recurrent, packing.counts))


class FastStepper(Stepper):
    @torch.no_grad()
    def __init__(self, decoder: FastDecoder) -> None:
        super().__init__(decoder)
        self.table = decoder.word_gates(decoder.embed.weight)
        self.recurrent = for_playing(decoder.from_memory.weight)
        self.logits = for_playing(*padded_logits_layer(decoder.logits))

    def prepare(self, context: Tensor) -> Tensor:
        return self.decoder.from_context(context).float()

    def __call__(
        self, context: Tensor, state: LSTMState, word: Tensor, lineage: Tensor | None = None
    ) -> tuple[Tensor, LSTMState]:
        gates, cell = self.recurrent(state.hidden).float().add_(context), state.cell
        if lineage is not None:
            gates, cell = gates.index_select(0, lineage), cell.index_select(0, lineage)
        state = step(gates.add_(self.table.index_select(0, word)), cell)
        return self.logits(state.hidden), state
