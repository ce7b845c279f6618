"""SigLIP 2 (Tschannen et al. 2025): crops and texts as unit vectors, alike where they match."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from whichone.game import Box, Scene
from whichone.vision.hub import Model, model_folder

if TYPE_CHECKING:
    from PIL.Image import Image

SIGLIP = Model(
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    1_535_164_196,
    ("config.json", "model.safetensors", "tokenizer.json"),
)
SIDE = 144
"""Of a crop. It has 81 patches for the model's own 196, and does nearly as well."""
_PATCH = 16
_TEXT_LENGTH = 64  # The model was trained on texts padded to this length, and needs the padding.
_MARGIN = 0.1  # Around a box, as a share of its mean side.
_REMEMBERED = 4096  # Vectors, of 3 kB each.

Vectors = NDArray[np.float32]
Item = TypeVar("Item")


class Crop(NamedTuple):
    pixels: NDArray[np.uint8]
    focus: NDArray[np.float32]
    """For each patch, a bias on its attention that draws the vector to the middle of the box."""


def crop(photo: "Image", scene: Scene, box: Box) -> Crop:
    """The box must show some of the photo, which may be a scaled copy of the scene."""
    from PIL.Image import Resampling

    start, size = np.array(box[:2], dtype=float), np.array(box[2:], dtype=float)
    margin, whole = _MARGIN * box.area**0.5, np.array([scene.width, scene.height])
    low, high = (start - margin).clip(0, whole), (start + size + margin).clip(0, whole)
    (left, top), (right, bottom) = (corner / whole * photo.size for corner in (low, high))
    part = photo.resize((SIDE, SIDE), Resampling.BICUBIC, (left, top, right, bottom), 3.0)
    centres = np.linspace(low, high, 2 * SIDE // _PATCH + 1)[1::2]
    across, down = (((centres - start) / size - 0.5) / (0.2, 0.3)).T
    focus = -(down[:, None] ** 2 + across**2).clip(max=20) / 2
    return Crop(np.asarray(part), focus.ravel().astype(np.float32))


class Siglip:
    def __init__(self, bfloat16: bool | None = None) -> None:
        """By default it works in bfloat16 where the hardware has it."""
        folder = model_folder(SIGLIP)
        import torch
        from tokenizers import Tokenizer

        from whichone.hardware import best_device, native_bfloat16
        from whichone.vision.fast import pack_linears
        from whichone.vision.hugging_face import quiet

        device = best_device()
        narrow = native_bfloat16(device) if bfloat16 is None else bfloat16
        with quiet():
            from transformers import SiglipConfig, SiglipModel

            config = SiglipConfig.from_pretrained(folder)
            # On a CPU, the exact GELU takes a fifth of the time of the model's approximation.
            for tower in (config.vision_config, config.text_config):
                tower.update({"hidden_act": "gelu"})  # type: ignore[union-attr]
            dtype = torch.bfloat16 if narrow else torch.float32
            self._model = SiglipModel.from_pretrained(
                folder, config=config, dtype=dtype, attn_implementation="eager"
            )
        self._model.to(device).eval().requires_grad_(False)
        pack_linears(self._model.vision_model.encoder)
        pack_linears(self._model.text_model.encoder)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(_TEXT_LENGTH)
        self._tokenizer.enable_padding(length=_TEXT_LENGTH)
        self._known: OrderedDict[Hashable, Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def crops(self, crops: Sequence[Crop]) -> Vectors:
        keys = [blake2b(one.pixels.tobytes() + one.focus.tobytes()).digest() for one in crops]
        return self._remembered(keys, crops, self.encode_crops)

    def texts(self, texts: Sequence[str]) -> Vectors:
        return self._remembered(texts, texts, self.encode_texts)

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to have a token of its own."""
        spellings = (word, word.title(), word.upper())
        return any(self._tokenizer.token_to_id(f"\u2581{one}") for one in spellings)

    def encode_crops(self, crops: Sequence[Crop]) -> Vectors:
        import torch

        vision, like = self._model.vision_model, self._model.logit_scale
        pixels = torch.from_numpy(np.stack([one.pixels for one in crops])).permute(0, 3, 1, 2)
        patches = vision.embeddings((pixels / 127.5 - 1).to(like), interpolate_pos_encoding=True)
        patches = vision.post_layernorm(vision.encoder(patches).last_hidden_state)

        # The model's own pooling, but for the bias.
        head = vision.head
        bias = torch.from_numpy(np.stack([one.focus for one in crops])).to(like)
        probe = head.probe.expand(len(crops), -1, -1)
        pooled = head.attention(probe, patches, patches, key_padding_mask=bias)[0][:, 0]
        pooled = pooled + head.mlp(head.layernorm(pooled))
        return torch.nn.functional.normalize(pooled.float()).cpu().numpy()

    def encode_texts(self, texts: Sequence[str]) -> Vectors:
        import torch

        ids = [self._tokenizer.encode(text.lower()).ids for text in texts]
        pooled = self._model.text_model(torch.tensor(ids, device=self._model.device)).pooler_output
        return torch.nn.functional.normalize(pooled.float()).cpu().numpy()

    def _remembered(
        self,
        keys: Sequence[Hashable],
        items: Sequence[Item],
        encode: Callable[[Sequence[Item]], Vectors],
    ) -> Vectors:
        found = {key: self._known.get(key) for key in keys}
        if any(vector is None for vector in found.values()):
            with self._lock:  # So that matches which share a photo look at each crop once.
                new = {k: item for k, item in zip(keys, items, strict=True) if k not in self._known}
                if new:
                    self._known.update(zip(new, encode(list(new.values())), strict=True))
                found = {key: self._known[key] for key in keys}
                while len(self._known) > _REMEMBERED:
                    self._known.popitem(last=False)
        return np.array([found[key] for key in keys])


_loading = threading.Lock()
_load = cache(Siglip)


def siglip() -> Siglip:
    """The one model of this process. The first call waits for its download."""
    with _loading:
        return _load()
