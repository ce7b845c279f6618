"""What the detector back ends share: their result, their input size and their batching."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeVar

import torch
from PIL import Image
from torch import Tensor

Item = TypeVar("Item")

SHORT_SIDE = 512
"""Of the picture that a DETR sees. Its published 800 takes over twice as long."""
LONG_SIDE = SHORT_SIDE * 5 // 3


class Proposals(NamedTuple):
    """Everything that a network offers for one photo, however unsure, duplicates included."""

    corners: Tensor  # [n, 4]: left, top, right, bottom, as shares of the photo
    scores: Tensor  # [n]
    labels: list[str]
    features: Tensor  # [n, size]


Backend = Callable[[Sequence[Image.Image]], list[Proposals]]


def shrunk(photo: Image.Image) -> Image.Image:
    """Fit for a library's own resizing, which copies a picture several times at full size and
    rounds a thin strip down to nothing."""
    factor = max(1, max(photo.size) // 2048)
    least = max(1, max(photo.size) // factor // 32)
    return photo.resize((max(photo.width // factor, least), max(photo.height // factor, least)))


def corners_of(centred: Tensor) -> Tensor:
    centre, size = centred.float().chunk(2, dim=-1)
    return torch.cat([centre - size / 2, centre + size / 2], dim=-1)


def in_like_batches(
    items: Sequence[Item],
    shape: Callable[[Item], Hashable],
    run: Callable[[list[Item]], list[Proposals]],
) -> list[Proposals]:
    """Run inputs of one shape together. Padding would make a result depend on its batch mates."""
    batches: dict[Hashable, list[int]] = {}
    for index, item in enumerate(items):
        batches.setdefault(shape(item), []).append(index)
    results: dict[int, Proposals] = {}
    for indices in batches.values():
        results.update(zip(indices, run([items[index] for index in indices]), strict=True))
    return [results[index] for index in range(len(items))]
