"""Choosing the words of one question for each game: sampling, greedy and beam search."""

from typing import Literal, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from whichone.data.vocabulary import END, MAX_TOKENS, STOP
from whichone.models.beam import best_offers, live_groups, whole_group
from whichone.models.decoder import Decoder
from whichone.models.lstm import Memory, step
from whichone.models.products import for_playing

Method = Literal["sampling", "greedy", "beam"]
_CERTAIN = 1e4  # Added to a logit, it leaves the other words no chance at all.


class Decoding(NamedTuple):
    method: Method = "greedy"
    width: int = 20
    """Of the beam."""
    max_tokens: int = MAX_TOKENS
    seed: int = 0
    """For sampling."""


def grammar(position: Tensor, may_stop: Tensor, max_tokens: int) -> Tensor:
    """What to add to the special tokens' logits: a question has a word, and ends in "?" in time."""
    position, may_stop = torch.broadcast_tensors(position, may_stop)
    bias = torch.full((*position.shape, END + 1), -torch.inf, device=position.device)
    bias[..., STOP].masked_fill_((position == 0) & may_stop, 0)
    bias[..., END].masked_fill_(position > 0, 0).masked_fill_(position == max_tokens - 1, _CERTAIN)
    return bias


class Prompt(NamedTuple):
    """Where each game's question starts from."""

    round_gates: Tensor
    word: Tensor
    memory: Memory
    may_stop: Tensor
    luck: Tensor | None = None
    """For sampling: a uniform number above 0 for each game and position."""


class Writer:
    """Writes questions with a decoder's weights, and in the precision, as they are now."""

    @torch.no_grad()
    def __init__(self, decoder: Decoder, decoding: Decoding) -> None:
        self.decoding = decoding
        self.table = decoder.word_gates(decoder.embed.weight)
        self.recurrent = for_playing(decoder.recurrent())
        self.logits = for_playing(*decoder.output_layer())
        self.drops_finished = self.table.is_cpu
        """On a GPU, finding out which questions have ended would cost a wait at every word."""

    def __call__(self, prompt: Prompt) -> tuple[Tensor, Memory]:
        """Each game's words, padded with 0, and its memory after them."""
        most = self.decoding.max_tokens
        positions = torch.arange(most, device=prompt.word.device)
        rules = grammar(positions[:, None], prompt.may_stop, most)  # L, B, special tokens
        return (self._beam if self.decoding.method == "beam" else self._single)(prompt, rules)

    def _advance(
        self, gates: Tensor, word: Tensor, cell: Tensor, rules: Tensor
    ) -> tuple[Tensor, Memory]:
        """Read a word, and give the next one's logits. `gates` lacks only the word's part."""
        memory = step(gates.add_(self.table.index_select(0, word)), cell)
        logits = self.logits(memory.output)
        logits[:, : END + 1].add_(rules)
        return logits, memory

    def _single(self, prompt: Prompt, rules: Tensor) -> tuple[Tensor, Memory]:
        round_gates, word, memory, _, luck = prompt
        words = word.new_zeros(len(word), len(rules))
        final = Memory(*map(torch.empty_like, memory))
        rows, going = torch.arange(len(word), device=word.device), torch.ones_like(word).bool()
        for position, rule in enumerate(rules):
            gates = self.recurrent(memory.output).float().add_(round_gates)
            logits, stepped = self._advance(gates, word, memory.cell, rule.index_select(0, rows))
            word = _likeliest(logits) if luck is None else _sample(logits, luck[rows, position])
            if not self.drops_finished:
                word = word * going
                stepped = _where(going, stepped, memory)
            words[:, position].index_copy_(0, rows, word)
            memory, going = stepped, word > END
            if self.drops_finished and not going.all():
                _put(final, rows, memory)
                live = going.nonzero()[:, 0]
                if not len(live):
                    return words, final
                rows, word, memory = rows[live], word[live], memory.rows(live)
                round_gates = round_gates.index_select(0, live)
        return words, memory

    def _beam(self, prompt: Prompt, rules: Tensor) -> tuple[Tensor, Memory]:
        """Finished questions keep their slots, and all compete by mean log-probability a token."""
        games, most = len(prompt.word), len(rules)
        # A game has one slot at first, then as many as the beam is wide.
        parent = owner = torch.arange(games, device=prompt.word.device)
        words, word, memory = prompt.word.new_zeros(games, most), prompt.word, prompt.memory
        mean = torch.zeros(games, 1, device=word.device)
        going = torch.ones_like(mean, dtype=torch.bool)
        for position, rule in enumerate(rules):
            if self.drops_finished and not going.any():
                break
            slots, earlier, memory = going.shape[1], memory, memory.rows(parent)
            count = min(self.decoding.width, slots * len(self.table))
            so_far = (mean * position).masked_fill(~going, -torch.inf)
            # Each game's offers: `count` longer questions, then the finished ones with padding.
            scores = F.pad(mean.masked_fill(going, -torch.inf), (count, 0), value=-torch.inf)
            source = F.pad(torch.arange(slots, device=word.device), (count, 0)).repeat(games, 1)
            following = torch.zeros_like(source)
            for group in (live_groups if self.drops_finished else whole_group)(going, parent):
                shared, rows = earlier.rows(group.parents), group.rows
                asking = group.parents // (len(earlier.cell) // games)
                gates = prompt.round_gates.index_select(0, asking) + self.recurrent(shared.output)
                gates, cell = (part.index_select(0, group.lineage) for part in (gates, shared.cell))
                logits, stepped = self._advance(gates, word[rows], cell, rule[rows // slots])
                if not self.drops_finished:
                    stepped = _where(going.flatten(), stepped, shared)
                _put(memory, rows, stepped)
                chances = logits.log_softmax(1, torch.float32)
                total, slot, offered = best_offers(chances, group.place, so_far[group.games], count)
                scores[group.games, :count] = total / (position + 1)
                source[group.games, :count] = slot
                following[group.games, :count] = offered * total.isfinite()
            best, chosen = scores.topk(count)
            word = following.gather(1, chosen).flatten()
            parent = (source.gather(1, chosen) + owner[:, None] * slots).flatten()
            words = words[parent]
            words[:, position] = word

            # Drop what could not overtake a finished question even if every further word were sure.
            unfinished = word.view_as(best) > END
            to_beat = best.masked_fill(unfinished, -torch.inf).amax(1, keepdim=True)
            going = unfinished & (best * (position + 1) / most > to_beat)
            mean = best.masked_fill(unfinished & ~going, -torch.inf)
        winner = mean.argmax(1) + owner * mean.shape[1]
        return words[winner], memory.rows(parent[winner])


def _where(rows: Tensor, memory: Memory, otherwise: Memory) -> Memory:
    return Memory(*(a.where(rows[:, None], b) for a, b in zip(memory, otherwise, strict=True)))


def _put(memory: Memory, rows: Tensor, new: Memory) -> None:
    for part, new_part in zip(memory, new, strict=True):
        part.index_copy_(0, rows, new_part)


def _likeliest(logits: Tensor) -> Tensor:
    if logits.is_cpu:  # NumPy's is vectorised, and PyTorch's is not.
        return torch.from_numpy(logits.float().numpy().argmax(1))
    return logits.argmax(1)


def _sample(logits: Tensor, luck: Tensor) -> Tensor:
    cumulative = logits.softmax(1, torch.float32).cumsum(1)
    return torch.searchsorted(cumulative, luck[:, None] * cumulative[:, -1:])[:, 0]
