"""A beam's bookkeeping: which slots to step together, and which words to extend them by.

Each of G games has S slots, and slot s of game g is row g * S + s.
"""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

WORD_BLOCK = 16
"""Rows of logits are padded to a multiple of this. Aligned, they multiply a third faster."""
_ROWS_TOGETHER = 640  # On a CPU. The logits of many more would not fit its cache.


class Group(NamedTuple):
    """Games whose slots are stepped together."""

    games: Tensor  # G
    rows: Tensor  # R: the slots that are stepped
    place: Tensor  # G, S: each slot's place in `rows`; any place, if it is not there
    parents: Tensor  # The distinct rows of the last step that these rows extend
    lineage: Tensor  # R: each row's place in `parents`


def whole_group(going: Tensor, parent: Tensor) -> Iterator[Group]:
    """Every slot, without reading a value."""
    rows = torch.arange(len(parent), device=parent.device)
    yield Group(rows[: len(going)], rows, rows.view_as(going), parent, rows)


def live_groups(going: Tensor, parent: Tensor) -> Iterator[Group]:
    """Only the slots that are `going`, a few games at a time."""
    every_row = torch.arange(len(parent)).view_as(going)
    playing = going.any(1).nonzero()[:, 0]
    numbers = (going[playing].sum(1).cumsum(0) - 1) // _ROWS_TOGETHER
    for games in playing.split(numbers.unique(return_counts=True)[1].tolist()):
        live = going[games]
        rows, place = every_row[games][live], (live.flatten().cumsum(0) - 1).view_as(live)
        yield Group(games, rows, place, *parent[rows].unique(return_inverse=True))


def best_extensions(scores: Tensor, place: Tensor, base: Tensor, count: int) -> tuple[Tensor, ...]:
    """The values, slots and words of each game's best `count` in `base[..., None] + scores[place]`.

    They all lie in the blocks of words whose maxima are best. That is many times faster than `topk`
    on a CPU, which vectorises only `amax`.
    """
    blocks = scores.unflatten(1, (WORD_BLOCK, -1))  # Block j is [:, :, j].
    stride = blocks.shape[2]
    maxima = (blocks.amax(1)[place] + base[..., None]).flatten(1)
    _, best = maxima.topk(min(count, maxima.shape[1]), sorted=False)
    slot, block = best // stride, best % stride
    shortlist = blocks[place.gather(1, slot), :, block] + base.gather(1, slot)[..., None]
    values, chosen = shortlist.flatten(1).topk(count)
    listed, member = chosen // WORD_BLOCK, chosen % WORD_BLOCK
    return values, slot.gather(1, listed), member * stride + block.gather(1, listed)
