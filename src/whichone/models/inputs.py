"""Scenes and dialogues as padded tensors. B counts games, m objects, T rounds and L words."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from whichone.data.vocabulary import ANSWER_TOKENS, NA, STOP, Vocabulary
from whichone.game import Turn, View

SPATIAL = 8
_GRID = 6  # Sixths of the picture, so that both halves and thirds end on a line.
_AREAS = (0.003, 0.01, 0.03, 0.1)
_PLACES = 3
LAYOUT = 2 * _GRID + len(_AREAS) + 1 + 6 * _PLACES


class ObjectBatch(NamedTuple):
    """The regions or the candidates of a batch."""

    present: Tensor  # B, m
    labels: Tensor  # B, m
    spatial: Tensor  # B, m, 8
    features: Tensor | None = None  # B, m, any


class DialogueBatch(NamedTuple):
    """The dialogues of a batch. A round that a game lacks has length 0 and the answer n/a."""

    words: Tensor  # B, T, L
    answers: Tensor  # B, T
    lengths: Tensor  # B, T; stays on the CPU, where it steers loops


def _mask(counts: Sequence[int]) -> NDArray[np.bool_]:
    return np.arange(max([1, *counts])) < np.array(counts)[:, None]


def spatial_vectors(boxes: NDArray[np.float32]) -> NDArray[np.float32]:
    """GuessWhat?!'s eight numbers, with y pointing up, for boxes in shares of the picture."""
    x, y, width, height = 2 * boxes.T
    left, top = x - 1, 1 - y
    corners = [left, top - height, left + width, top]
    return np.stack([*corners, left + width / 2, top - height / 2, width, height], -1)


def encode_objects(
    views: Sequence[View],
    vocabulary: Vocabulary,
    device: torch.device,
    most: int | None = None,
    features: bool = False,
) -> ObjectBatch:
    """The first `most` objects of each view."""
    shown = [view.scene.objects[:most] for view in views]
    counts = [len(objects) for objects in shown]
    present = _mask(counts)
    every = list(chain.from_iterable(shown))
    boxes = np.fromiter(chain.from_iterable(thing.box for thing in every), np.float32)
    sizes = np.array([(v.scene.width, v.scene.height) * 2 for v in views], np.float32)
    spatial = np.zeros((*present.shape, SPATIAL), np.float32)
    spatial[present] = spatial_vectors(boxes.reshape(-1, 4) / sizes.repeat(counts, 0))
    labels = np.zeros(present.shape, np.int64)
    labels[present] = [vocabulary.label_id(thing.label) for thing in every]
    tensors = [torch.from_numpy(array) for array in (present, labels, spatial)]
    if features:
        tensors.append(_padded([v.features[:n] for v, n in zip(views, counts, strict=True)]))
    return ObjectBatch(*(tensor.to(device) for tensor in tensors))


def _padded(features: list[Any]) -> Tensor:
    if isinstance(features[0], Tensor):
        return pad_sequence(features, batch_first=True)
    padded = np.empty((len(features), max(map(len, features)), features[0].shape[1]), np.float32)
    for row, own in zip(padded, features, strict=True):
        row[: len(own)], row[len(own) :] = own, 0
    return torch.from_numpy(padded)


def encode_dialogues(
    dialogues: Sequence[Sequence[Turn]],
    vocabulary: Vocabulary,
    device: torch.device,
    stopped: Sequence[bool] | None = None,
) -> DialogueBatch:
    """Dialogues marked as `stopped` get one more round, which holds only the stop token."""
    questions: list[tuple[int, ...]] = []
    replies: list[int] = []
    counts = []
    for turns, stop in zip(dialogues, stopped or [False] * len(dialogues), strict=True):
        questions += [vocabulary.encode(turn.question) for turn in turns] + [(STOP,)] * stop
        replies += [ANSWER_TOKENS[turn.answer] for turn in turns] + [NA] * stop
        counts.append(len(turns) + stop)
    asked = _mask(counts)
    lengths, answers = np.zeros(asked.shape, np.int64), np.full(asked.shape, NA)
    lengths[asked], answers[asked] = [len(question) for question in questions], replies
    spoken = np.arange(max(1, lengths.max())) < lengths[..., None]
    words = np.zeros(spoken.shape, np.int64)
    words[spoken] = list(chain.from_iterable(questions))
    return DialogueBatch(
        torch.from_numpy(words).to(device),
        torch.from_numpy(answers).to(device),
        torch.from_numpy(lengths),
    )


def geometry(objects: ObjectBatch, layout: bool) -> Tensor:
    """The spatial vector; with `layout`, also one-hot cell, size, and order among like objects."""
    if not layout:
        return objects.spatial
    x, y, width, height = objects.spatial[..., 4:].unbind(-1)
    area = width * height / 4
    cells = ((torch.stack([x, -y], -1) + 1) * _GRID / 2).long().clamp(0, _GRID - 1)
    size = torch.bucketize(area, area.new_tensor(_AREAS), right=True)
    keys = torch.stack([x, y, area, -x, -y, -area], -1)  # B, m, 6
    alike = (objects.labels[:, :, None] == objects.labels[:, None]) & objects.present[:, None]
    ahead = ((keys[:, None] < keys[:, :, None]) & alike[..., None]).sum(2)  # B, m, 6
    places = ahead[..., None] == torch.arange(_PLACES, device=ahead.device)
    parts = [F.one_hot(cells, _GRID).flatten(2), F.one_hot(size, len(_AREAS) + 1)]
    return torch.cat([objects.spatial, *parts, places.flatten(2)], -1)


def geometry_size(layout: bool) -> int:
    return SPATIAL + LAYOUT * layout
