"""The default detector, DETR with a ResNet-50 (Carion et al. 2020), in plain PyTorch.

Importing transformers takes longer than the rest of a game's start-up together. This runs the same
weights without it, with batch norms folded into their convolutions. A test holds the two equal.
"""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from whichone.hardware import best_device, native_bfloat16
from whichone.vision.backend import (
    LONG_SIDE,
    SHORT_SIDE,
    Proposals,
    corners_of,
    in_like_batches,
)

_BACKBONE = "model.backbone.conv_encoder.model."
_BLOCKS = (3, 4, 6, 3)
_LAYERS, _HEADS, _WIDTH = 6, 8, 256
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Detr:
    def __init__(self, folder: Path) -> None:
        self._labels = json.loads((folder / "config.json").read_bytes())["id2label"]
        self._device = best_device()
        self._weights = load_file(folder / "model.safetensors", device=str(self._device))
        # The backbone is most of the work. The rest stays in float32, for precise boxes.
        self._dtype = torch.bfloat16 if native_bfloat16(self._device) else torch.float32
        self._folded = {
            name.removeprefix(_BACKBONE).removesuffix(".weight"): self._fold(name)
            for name, weight in self._weights.items()
            if name.startswith(_BACKBONE) and weight.ndim == 4
        }

    def __call__(self, photos: Sequence[Image.Image]) -> list[Proposals]:
        return in_like_batches([_pixels(photo) for photo in photos], np.shape, self._propose)

    @torch.inference_mode()
    def _propose(self, pixels: list[Tensor]) -> list[Proposals]:
        grid = self._backbone(torch.stack(pixels).permute(0, 3, 1, 2))  # [batch, 2048, h, w]
        queries = self._transformer(grid)  # [batch, 100, 256]
        chances = self._linear(queries, "class_labels_classifier").softmax(-1)
        scores, classes = chances[..., :-1].max(-1)  # The last class is "no object".
        boxes = queries
        for layer, activation in enumerate((torch.relu, torch.relu, torch.sigmoid)):
            boxes = activation(self._linear(boxes, f"bbox_predictor.layers.{layer}"))
        labels = [[self._labels[str(number)] for number in row] for row in classes.tolist()]
        return list(map(Proposals, corners_of(boxes), scores, labels, queries))

    def _fold(self, name: str) -> tuple[Tensor, Tensor]:
        """The weight and bias of a convolution that also does its batch norm's work."""
        head, _, tail = name.removesuffix(".weight").rpartition(".")
        norm = f"{head}.{'1' if tail == '0' else tail.replace('conv', 'bn')}."
        scale = self._weights[norm + "weight"] / (self._weights[norm + "running_var"] + 1e-5).sqrt()
        bias = self._weights[norm + "bias"] - self._weights[norm + "running_mean"] * scale
        weight = self._weights[name] * scale[:, None, None, None]
        return weight.to(self._dtype, memory_format=torch.channels_last), bias.to(self._dtype)

    def _convolve(self, x: Tensor, name: str, stride: int = 1) -> Tensor:
        weight, bias = self._folded[name]
        return functional.conv2d(x, weight, bias, stride, padding=weight.shape[-1] // 2)

    def _backbone(self, pixels: Tensor) -> Tensor:
        x = self._convolve(pixels.to(self._device, self._dtype), "conv1", 2)
        x = functional.max_pool2d(x, 3, 2, 1).relu_()
        for stage, blocks in enumerate(_BLOCKS, 1):
            for block in range(blocks):
                name, stride = f"layer{stage}.{block}", 2 if stage > 1 and not block else 1
                skip = x if block else self._convolve(x, f"{name}.downsample.0", stride)
                x = self._convolve(x, f"{name}.conv1").relu_()
                x = self._convolve(x, f"{name}.conv2", stride).relu_()
                x = self._convolve(x, f"{name}.conv3").add_(skip).relu_()
        return x.float()

    def _transformer(self, grid: Tensor) -> Tensor:
        places = _sine_places(*grid.shape[2:]).to(self._device)
        memory = self._linear(grid.flatten(2).transpose(1, 2), "model.input_projection")
        for layer in range(_LAYERS):
            name, placed = f"model.encoder.layers.{layer}", memory + places
            memory = self._attend(memory, f"{name}.self_attn", placed, placed, memory)
            memory = self._feed_forward(memory, name)
        slots, placed = self._weights["model.query_position_embeddings.weight"], memory + places
        x = slots.new_zeros(len(grid), *slots.shape)
        for layer in range(_LAYERS):
            name = f"model.decoder.layers.{layer}"
            x = self._attend(x, f"{name}.self_attn", x + slots, x + slots, x)
            x = self._attend(x, f"{name}.encoder_attn", x + slots, placed, memory)
            x = self._feed_forward(x, name)
        return self._norm(x, "model.decoder.layernorm")

    def _attend(self, x: Tensor, name: str, *query_key_value: Tensor) -> Tensor:
        query, key, value = (
            self._linear(part, f"{name}.{letter}_proj").unflatten(2, (_HEADS, -1)).transpose(1, 2)
            for letter, part in zip("qkv", query_key_value, strict=True)
        )
        mixed = functional.scaled_dot_product_attention(query, key, value)
        change = self._linear(mixed.transpose(1, 2).flatten(2), f"{name}.out_proj")
        return self._norm(x + change, f"{name}_layer_norm")

    def _feed_forward(self, x: Tensor, name: str) -> Tensor:
        change = self._linear(self._linear(x, f"{name}.fc1").relu_(), f"{name}.fc2")
        return self._norm(x + change, f"{name}.final_layer_norm")

    def _linear(self, x: Tensor, name: str) -> Tensor:
        weight = self._weights[f"{name}.weight"].flatten(1)  # One of them is a 1 x 1 convolution.
        return functional.linear(x, weight, self._weights[f"{name}.bias"])

    def _norm(self, x: Tensor, name: str) -> Tensor:
        weights = self._weights
        return functional.layer_norm(
            x, [_WIDTH], weights[f"{name}.weight"], weights[f"{name}.bias"]
        )


def _pixels(photo: Image.Image) -> Tensor:
    """[height, width, 3], scaled and normalised."""
    scale = min(SHORT_SIDE / min(photo.size), LONG_SIDE / max(photo.size))
    size = max(int(photo.width * scale + 1e-6), 1), max(int(photo.height * scale + 1e-6), 1)
    small = photo.resize(size, Image.Resampling.BILINEAR, reducing_gap=3)
    return (torch.tensor(np.asarray(small)) / 255 - torch.tensor(_MEAN)) / torch.tensor(_DEVIATION)


def _sine_places(height: int, width: int) -> Tensor:
    """[height * width, 256]: sines and cosines of each cell's row, then of its column."""
    periods = 10_000 ** (torch.arange(_WIDTH // 4) / (_WIDTH // 4))
    cells = torch.cartesian_prod(torch.arange(1, height + 1), torch.arange(1, width + 1))
    angles = (2 * math.pi * cells / torch.tensor([height, width]))[..., None] / periods
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
