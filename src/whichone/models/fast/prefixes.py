"""The Oracle's and the guessers' LSTMs in play: a prefix that many games share is read once.

Questions mostly begin alike, and so do a greedy agent's dialogues. As in the decoder, a word's
part in the gates is a look-up.
"""

import torch
from torch import Tensor, nn

from whichone.data.vocabulary import PAD
from whichone.models.decoder import LSTMState
from whichone.models.fast.edits import is_stock
from whichone.models.fast.form import FastForm
from whichone.models.fast.lstm import step
from whichone.models.fast.products import Prepacked, padded_product
from whichone.models.guessers import Guesser
from whichone.models.layers import QuestionEncoder

FEWEST_ROWS = 128
"""Fewer share too little to pay for laying the weights out."""


def read_prefixes(embed: nn.Module, lstm: nn.LSTM, tokens: Tensor) -> Tensor:
    """The LSTM's outputs for B, L tokens. Those after the first padding of a row mean nothing."""
    from_word, from_memory, *biases = lstm.parameters()
    words, copies = tokens.unique(return_inverse=True)
    table = padded_product(Prepacked(from_word), embed(words)) + sum(biases)
    recurrent, zeros = Prepacked(from_memory), torch.zeros(1, lstm.hidden_size)
    state, prefix, outputs = LSTMState(zeros, zeros), torch.zeros(len(tokens), dtype=torch.long), []
    for token, copy in zip(tokens.T, copies.T, strict=True):
        # A prefix is numbered by the one before it and its last word. All that have ended are one.
        keys, prefix = ((prefix * len(words) + copy) * (token != PAD)).unique(return_inverse=True)
        before, word = keys // len(words), keys % len(words)
        gates = padded_product(recurrent, state.hidden).index_select(0, before)
        state = step(gates.add_(table.index_select(0, word)), state.cell.index_select(0, before))
        outputs.append(state.hidden.index_select(0, prefix))
    return torch.stack(outputs, 1)


class _PrefixReader(FastForm):
    embed: nn.Embedding
    lstm: nn.LSTM

    @staticmethod
    def suits(part: Guesser | QuestionEncoder) -> bool:
        lstm = part.lstm
        return (
            not torch.is_grad_enabled()
            and is_stock(part.embed, nn.Embedding)
            and is_stock(lstm, nn.LSTM)
            and (lstm.num_layers, lstm.bidirectional, lstm.proj_size) == (1, False, 0)
            and part.embed.weight.is_cpu  # A GPU would have to wait for each `unique`.
        )

    def read(self, tokens: Tensor) -> Tensor:
        if len(tokens) < FEWEST_ROWS:
            return super().read(tokens)  # type: ignore[misc]
        return read_prefixes(self.embed, self.lstm, tokens)


class FastGuesser(_PrefixReader, Guesser):
    """Only `read` differs."""


class FastQuestionEncoder(_PrefixReader, QuestionEncoder):
    """Only `read` differs."""
