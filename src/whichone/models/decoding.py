"""Choosing the words of one question for each game: sampling, greedy and beam search."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from whichone.data.vocabulary import END, MAX_TOKENS, STOP
from whichone.models.decoder import WORD_BLOCK, Decoder, Memory, step
from whichone.models.products import product

Method = Literal["sampling", "greedy", "beam"]
_CERTAIN = 1e4  # Added to a logit, it leaves the other words no chance at all.
_BEAM_ROWS = 640  # Stepped together on a CPU. The logits of many more would not fit its cache.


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


def best_words(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """As `scores.topk(count)`, and many times faster on a CPU, which vectorises only `amax`.

    The best words all lie in the blocks whose maxima are best.
    """
    blocks = scores.unflatten(1, (WORD_BLOCK, -1))  # Block j is [:, :, j].
    # An output that lies in memory as the scores do keeps the reduction vectorised.
    maxima = torch.amax(blocks, 1, out=torch.empty_like(blocks[:, 0]))
    _, best = maxima.topk(min(count, blocks.shape[2]), sorted=False)
    shortlist = blocks.gather(2, best[:, None].expand(-1, WORD_BLOCK, -1))
    values, places = shortlist.flatten(1).topk(count)
    return values, places // best.shape[1] * blocks.shape[2] + best.gather(
        1, places % best.shape[1]
    )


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
        self.table, self.recurrent = decoder.word_gates(), decoder.recurrent()
        self.weight, self.bias = decoder.output_layer()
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
        logits = product(memory.output, self.weight).add_(self.bias)
        logits[:, : END + 1].add_(rules)
        return logits, memory

    def _single(self, prompt: Prompt, rules: Tensor) -> tuple[Tensor, Memory]:
        round_gates, word, memory, _, luck = prompt
        words = word.new_zeros(len(word), len(rules))
        final = Memory(*map(torch.empty_like, memory))
        rows, going = torch.arange(len(word), device=word.device), torch.ones_like(word).bool()
        for position, rule in enumerate(rules):
            gates = round_gates + product(memory.output, self.recurrent)
            logits, stepped = self._advance(gates, word, memory.cell, rule.index_select(0, rows))
            if luck is None:
                word = best_words(logits, 1)[1][:, 0]
            else:
                word = _sample(logits, luck[rows, position])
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

    def _groups(self, going: Tensor, parent: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Slots to step together, their distinct parents, and each slot's place among those."""
        if not self.drops_finished:
            every = torch.arange(len(going), device=going.device)
            yield every, parent, every
            return
        for rows in going.nonzero()[:, 0].split(_BEAM_ROWS):
            yield rows, *parent[rows].unique(return_inverse=True)

    def _beam(self, prompt: Prompt, rules: Tensor) -> tuple[Tensor, Memory]:
        """Finished questions keep their slots, and all compete by mean log-probability a token."""
        games, device = len(prompt.word), prompt.word.device
        width, most = self.decoding.width, len(rules)
        offers = min(width, len(self.table))
        # Slot k of game b is row b * slots + k. A game has one slot at first, then `width`.
        parent = owner = torch.arange(games, device=device)
        words, word, memory = prompt.word.new_zeros(games, most), prompt.word, prompt.memory
        mean = torch.zeros(games, device=device)
        going = torch.ones(games, dtype=torch.bool, device=device)
        for position, rule in enumerate(rules):
            if self.drops_finished and not going.any():
                break
            slots, earlier, memory = len(going) // games, memory, memory.rows(parent)
            # A finished question offers itself once, followed by padding.
            scores = mean.new_full((len(mean), offers), -torch.inf)
            scores[:, 0] = mean
            following = torch.zeros_like(scores, dtype=torch.long)
            for rows, parents, place in self._groups(going, parent):
                shared, live = earlier.rows(parents), going[rows]
                gates = prompt.round_gates.index_select(0, parents // (len(earlier.cell) // games))
                gates = (gates + product(shared.output, self.recurrent)).index_select(0, place)
                cell = shared.cell.index_select(0, place)
                logits, stepped = self._advance(gates, word[rows], cell, rule[rows // slots])
                likeliest, offered = best_words(logits.log_softmax(1, torch.float32), offers)
                extended = (mean[rows, None] * position + likeliest) / (position + 1)
                scores[rows] = extended.where(live[:, None], scores[rows])
                following[rows] = offered * live[:, None]
                _put(
                    memory, rows, stepped if self.drops_finished else _where(live, stepped, shared)
                )
            best, chosen = scores.view(games, -1).topk(min(width, slots * offers))
            chosen = (chosen + owner[:, None] * slots * offers).flatten()
            word, parent = following.flatten()[chosen], chosen // offers
            words = words[parent]
            words[:, position] = word

            # Drop what could not overtake a finished question even if every further word were sure.
            unfinished = word.view_as(best) > END
            to_beat = best.masked_fill(unfinished, -torch.inf).amax(1, keepdim=True)
            hopeful = unfinished & (best * (position + 1) / most > to_beat)
            going = hopeful.flatten()
            mean = best.masked_fill(unfinished & ~hopeful, -torch.inf).flatten()
        winner = mean.view(games, -1).argmax(1) + owner * (len(mean) // games)
        return words[winner], memory.rows(parent[winner])


def _where(rows: Tensor, memory: Memory, otherwise: Memory) -> Memory:
    return Memory(*(a.where(rows[:, None], b) for a, b in zip(memory, otherwise, strict=True)))


def _put(memory: Memory, rows: Tensor, new: Memory) -> None:
    for part, new_part in zip(memory, new, strict=True):
        part.index_copy_(0, rows, new_part)


def _sample(logits: Tensor, luck: Tensor) -> Tensor:
    cumulative = logits.softmax(1, torch.float32).cumsum(1)
    return torch.searchsorted(cumulative, luck[:, None] * cumulative[:, -1:])[:, 0]
