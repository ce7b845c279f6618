"""OWL-ViT and OWLv2 (Minderer et al. 2022, 2023), which find things by any name.

The photo and the names are embedded apart, so looking for one more name costs almost nothing.
"""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import torch
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from whichone.vision.backend import Proposals, corners_of, shrunk
from whichone.vision.fast import fast_dtype, pack_linears
from whichone.vision.hugging_face import network, pretrained
from whichone.vision.kinds import KINDS

EMBEDDINGS = Path(__file__).with_name("kinds.safetensors")
"""Of the everyday names, by the default model: working them out would add seconds to each start."""
_PROMPTS = ("{}", "a photo of a {}.", "a photo of the small {}.")
_RARITY = 0.7  # How much a rare kind's logit is lowered.
_NAMES_AT_ONCE = 32


class Patches(NamedTuple):
    """A box for each patch of a photo, and the linear function that scores a name for it."""

    corners: Tensor  # [n, 4], as shares of the photo
    weights: Tensor  # [n, size]
    biases: Tensor  # [n]
    best_names: Tensor  # [n]: of the everyday names, by their place in KINDS
    best_logits: Tensor  # [n]

    def logits(self, embeddings: Tensor) -> Tensor:
        """[n, names]"""
        return self.weights @ embeddings.T + self.biases[:, None]


class Owl:
    """As a back end, it labels each patch with the everyday kind that fits best."""

    def __init__(self, folder: Path, name: str, default: bool = False) -> None:
        kind = "AutoModelForZeroShotObjectDetection"
        # On a CPU, the fused attention is the slower one in bfloat16.
        self._model = network(kind, folder, name, attn_implementation="eager")
        self._processor = pretrained("AutoImageProcessor", folder, name)
        self._tokenizer = pretrained("AutoTokenizer", folder, name)
        self._tokenizing = threading.Lock()
        self._towers = getattr(self._model, self._model.config.model_type)
        # The encoder is nearly all of the work. The heads stay in float32, for precise boxes.
        vision = self._towers.vision_model
        vision.to(fast_dtype(self._model.device)).post_layernorm.float()
        vision.post_layernorm.register_forward_pre_hook(lambda _, inputs: inputs[0].float())
        pack_linears(vision)
        self._known: dict[str, Tensor] = {}
        if default:
            self._known = {name: row.float() for name, row in load_file(EMBEDDINGS).items()}
        missing = sorted(KINDS.keys() - self._known.keys(), key=len)
        for start in range(0, len(missing), _NAMES_AT_ONCE):
            names = missing[start : start + _NAMES_AT_ONCE]
            self._known.update(zip(names, self._embed(names), strict=True))
        self._everyday = self.embeddings(list(KINDS))
        self._rarity = torch.tensor([_RARITY * kind.rare for kind in KINDS.values()])
        self._embed_one = lru_cache(maxsize=1024)(lambda name: self._embed([name])[0])

    def __call__(self, photos: Sequence[Image.Image]) -> list[Proposals]:
        kinds, proposals = list(KINDS.values()), []
        for patches in map(self.patches, photos):
            best = [kinds[place] for place in patches.best_names.tolist()]
            offered = torch.tensor([kind.role != "unoffered" for kind in best])
            scores, labels = patches.best_logits.sigmoid() * offered, [kind.label for kind in best]
            features = functional.normalize(patches.weights)
            proposals.append(Proposals(patches.corners, scores, labels, features))
        return proposals

    def embeddings(self, names: Sequence[str]) -> Tensor:
        """[names, size], each of length 1."""
        known = self._known
        return torch.stack([known[n] if n in known else self._embed_one(n) for n in names])

    @torch.inference_mode()
    def patches(self, photo: Image.Image) -> Patches:
        model, head = self._model, self._model.class_head
        pixels = self._processor(images=shrunk(photo), return_tensors="pt")["pixel_values"]
        grid = model.image_embedder(pixels.to(model.device))[0]  # [1, rows, columns, width]
        features = grid.flatten(1, 2)
        corners = corners_of(model.box_predictor(features, grid)[0]).cpu()
        if model.config.model_type == "owlv2":  # It pads the photo to a square.
            corners *= max(photo.size) / torch.tensor(photo.size).repeat(2)
        scale = functional.elu(head.logit_scale(features[0])) + 1
        weights = functional.normalize(head.dense0(features[0])) * scale
        biases = (head.logit_shift(features[0]) * scale)[:, 0]
        return self.named(corners.clamp(0, 1), weights.cpu(), biases.cpu())

    def named(self, corners: Tensor, weights: Tensor, biases: Tensor) -> Patches:
        logits, names = (weights @ self._everyday.T - self._rarity).max(1)
        return Patches(corners, weights, biases, names, logits + biases)

    @torch.inference_mode()
    def _embed(self, names: Sequence[str]) -> Tensor:
        texts = [prompt.format(name) for name in names for prompt in _PROMPTS]
        most = self._model.config.text_config.max_position_embeddings
        with self._tokenizing:
            tokens = self._tokenizer(
                texts, padding=True, truncation=True, max_length=most, return_tensors="pt"
            )
        pooled = self._towers.text_model(**tokens.to(self._model.device)).pooler_output
        each = functional.normalize(self._towers.text_projection(pooled))
        return functional.normalize(each.unflatten(0, (len(names), -1)).sum(1)).cpu()
