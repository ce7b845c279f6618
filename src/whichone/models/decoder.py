"""The question decoder (QDer), and the loss of its words."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from whichone.data.vocabulary import Vocabulary
from whichone.models.config import QuestionerConfig
from whichone.models.packing import PackedRound
from whichone.models.part import Part


class LSTMState(NamedTuple):
    hidden: Tensor
    cell: Tensor

    def rows(self, index: Tensor) -> "LSTMState":
        return LSTMState(self.hidden.index_select(0, index), self.cell.index_select(0, index))

    def head(self, rows: int) -> "LSTMState":
        return LSTMState(self.hidden[:rows], self.cell[:rows])

    @classmethod
    def joined(cls, states: Sequence["LSTMState"]) -> "LSTMState":
        return cls(*(torch.cat(part) for part in zip(*states, strict=True)))


class Decoder(Part):
    """VDST eq. 5 and OCVD eq. 11: an LSTM over [context; word], whose `logits` give the next."""

    slot = "decoder"

    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary, context: int) -> None:
        super().__init__(config, vocabulary)
        words, hidden = len(vocabulary.words), config.hidden
        self.embed = nn.Embedding(words, config.width)
        self.from_context = nn.Linear(context, 4 * hidden)
        self.from_word = nn.Linear(config.width, 4 * hidden, bias=False)
        self.from_memory = nn.Linear(hidden, 4 * hidden, bias=False)
        self.logits = nn.Linear(hidden, words)
        # Some cells start out keeping their content for a word and some for a whole dialogue.
        # Otherwise a network takes very long to learn what it has already asked.
        input_bias, forget_bias, _, _ = self.from_context.bias.detach().chunk(4)
        forget_bias.copy_(torch.linspace(0, 5, hidden))
        input_bias.copy_(-forget_bias / 2)

    def forward(self, context: Tensor, word: Tensor, state: LSTMState) -> LSTMState:
        """Read one word of each game."""
        gates = self.from_context(context).float() + self.from_word(self.embed(word))
        gates = gates + self.from_memory(state.hidden)
        input_gate, forget_gate, cell_gate, output_gate = gates.chunk(4, -1)
        cell = forget_gate.sigmoid() * state.cell + input_gate.sigmoid() * cell_gate.tanh()
        return LSTMState(output_gate.sigmoid() * cell.tanh(), cell)

    def prepare(self, words: Tensor) -> Tensor:
        """All of a batch's packed words as `read` takes them. A faster form works on them here."""
        return words

    def read(
        self, context: Tensor, words: Tensor, packing: PackedRound, state: LSTMState
    ) -> LSTMState:
        """Teacher-force one round: the B states in packing order, then the one after each word."""
        context, states = context[packing.order], [state.rows(packing.order)]
        for word in words.split(packing.counts):
            states.append(self(context[: len(word)], word, states[-1].head(len(word))))
        return LSTMState.joined(states)


class WordLoss(Part):
    """The terms of VDST eq. 8: -log p(w) for each word. Eq. 9 weighs them by their advantage."""

    slot = "loss"

    def forward(
        self, to_logits: nn.Module, hidden: Tensor, words: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Also gives 1 where the word was the likeliest, and a half for a tie.

        `mask`, from `decoding.token_mask`, rules out the words that self-play could not have drawn.
        """
        logits = to_logits(hidden).float()
        if mask is not None:
            logits = logits + F.pad(mask, (0, logits.shape[1] - mask.shape[1]))
        own = logits.detach().gather(1, words[:, None])[:, 0]
        rival = logits.detach().scatter(1, words[:, None], -torch.inf).amax(1)
        return F.cross_entropy(logits, words, reduction="none"), ((own - rival).sign() + 1) / 2
