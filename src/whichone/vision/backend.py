"""What the detector back ends share: their result, their batching, and where they compute."""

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


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_native_bfloat16(device: torch.device) -> bool:
    """Elsewhere it is emulated, and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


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
