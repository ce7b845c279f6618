"""Choosing the words of one question for each game: sampling, greedy and beam search."""

from typing import Literal, NamedTuple

import torch
from torch import Tensor

from whichone.data.vocabulary import END, MAX_TOKENS, STOP
from whichone.models.decoder import Decoder, Memory

Method = Literal["sampling", "greedy", "beam"]
_FIRST, _FIRST_OR_STOP, _MIDDLE, _LAST = range(4)


class Decoding(NamedTuple):
    method: Method = "greedy"
    width: int = 20
    """Of the beam."""
    max_tokens: int = MAX_TOKENS


class Grammar:
    """The few rules that every question obeys: it has a word, and ends in "?" in time."""

    def __init__(self, words: int, max_tokens: int, device: torch.device) -> None:
        self.max_tokens = max_tokens
        self._bias = torch.zeros(4, words, device=device)
        self._bias[:, : END + 1] = self._bias[_LAST] = -torch.inf
        self._bias[_FIRST_OR_STOP, STOP] = self._bias[_MIDDLE:, END] = 0

    def allow(self, logits: Tensor, position: Tensor | int, may_stop: Tensor) -> Tensor:
        """The logits, with minus infinity for the words that may not come at this position."""
        if isinstance(position, int) and position > 0:
            return logits + self._bias[_LAST if position == self.max_tokens - 1 else _MIDDLE]
        position = torch.as_tensor(position)
        later = torch.where(position == self.max_tokens - 1, _LAST, _MIDDLE)
        return logits.float() + self._bias[torch.where(position == 0, may_stop.long(), later)]


class Prompt(NamedTuple):
    """Where each game's question starts from."""

    round_gates: Tensor
    word: Tensor
    memory: Memory
    may_stop: Tensor


class Writer:
    """Writes questions with a decoder's weights as they are now."""

    def __init__(self, decoder: Decoder, decoding: Decoding) -> None:
        self.decoder, self.decoding = decoder, decoding
        self.table = decoder.word_gates().detach()
        self.grammar = Grammar(len(self.table), decoding.max_tokens, self.table.device)

    def __call__(self, prompt: Prompt) -> tuple[Tensor, Memory]:
        """Each game's words, padded with 0, and its memory after them."""
        return self._beam(prompt) if self.decoding.method == "beam" else self._single(prompt)

    def _advance(self, prompt: Prompt, position: int) -> tuple[Tensor, Memory]:
        gates = prompt.round_gates + self.table.index_select(0, prompt.word)
        memory = self.decoder.step(gates, prompt.memory)
        # With the weights first, a CPU multiplies a few rows by a large matrix half again as fast.
        layer = self.decoder.logits
        logits = torch.addmm(layer.bias[:, None], layer.weight, memory.output.T).T
        return self.grammar.allow(logits, position, prompt.may_stop), memory

    def _single(self, prompt: Prompt) -> tuple[Tensor, Memory]:
        games, device = len(prompt.word), prompt.word.device
        words = prompt.word.new_zeros(games, self.decoding.max_tokens)
        final = Memory(*(part.clone() for part in prompt.memory))
        rows = torch.arange(games, device=device)
        going = torch.ones(games, dtype=torch.bool, device=device)
        for position in range(self.decoding.max_tokens):
            logits, memory = self._advance(prompt, position)
            word = logits.max(1).indices if self.decoding.method == "greedy" else _sample(logits)
            words[rows, position] = word * going
            for kept, new in zip(final, memory, strict=True):
                kept[rows] = new.where(going[:, None], kept[rows])
            going = going & (word > END)
            prompt = prompt._replace(word=word, memory=memory)
            # On a GPU, looking at `going` would cost a wait at every word.
            if device.type == "cpu" and not going.all():
                live = going.nonzero()[:, 0]
                if not len(live):
                    break
                rows, going = rows[live], going[live]
                prompt = Prompt(
                    prompt.round_gates[live], word[live], memory.rows(live), prompt.may_stop[live]
                )
        return words, final

    def _beam(self, prompt: Prompt) -> tuple[Tensor, Memory]:
        """Finished questions keep their slots, and all compete by mean log-probability a token."""
        games, device = len(prompt.word), prompt.word.device
        width, most = self.decoding.width, self.decoding.max_tokens
        offers = min(width, len(self.table))
        owner = torch.arange(games, device=device)
        # Slot k of game b is row b * slots + k. A game has one slot at first, then `width`.
        words = prompt.word.new_zeros(games, most)
        word, memory = prompt.word, Memory(*(part.clone() for part in prompt.memory))
        mean = torch.zeros(games, device=device)
        going = torch.ones(games, dtype=torch.bool, device=device)
        for position in range(most):
            live, slots = going.nonzero()[:, 0], len(going) // games
            if not len(live):
                break
            game = live // slots
            logits, stepped = self._advance(
                Prompt(
                    prompt.round_gates[game], word[live], memory.rows(live), prompt.may_stop[game]
                ),
                position,
            )
            memory.output[live], memory.cell[live] = stepped
            likeliest, offered = logits.log_softmax(1).topk(offers)

            # A finished question offers itself once, followed by padding.
            scores = mean.new_full((len(mean), offers), -torch.inf)
            scores[:, 0] = mean
            scores[live] = (mean[live, None] * position + likeliest) / (position + 1)
            following = torch.zeros_like(scores, dtype=torch.long).index_copy(0, live, offered)
            best, chosen = scores.view(games, -1).topk(min(width, slots * offers))
            chosen = (chosen + owner[:, None] * slots * offers).flatten()
            word, parent = following.flatten()[chosen], chosen // offers
            words, memory = words[parent], memory.rows(parent)
            words[:, position] = word

            # Drop what could not overtake a finished question even if every further word were sure.
            unfinished = word.view_as(best) > END
            to_beat = best.masked_fill(unfinished, -torch.inf).amax(1, keepdim=True)
            hopeful = unfinished & (best * (position + 1) / most > to_beat)
            going = hopeful.flatten()
            mean = best.masked_fill(unfinished & ~hopeful, -torch.inf).flatten()
        winner = mean.view(games, -1).argmax(1) + owner * (len(mean) // games)
        return words[winner], memory.rows(winner)


def _sample(logits: Tensor) -> Tensor:
    # One random number a row, where `multinomial` draws one for every word.
    cumulative = logits.softmax(1).cumsum(1)
    drawn = (1 - torch.rand_like(cumulative[:, -1:])) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, drawn)[:, 0]
