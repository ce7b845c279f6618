"""torchvision's Faster R-CNN (ResNet-50 FPN), whose box head gives OCVD's 1024 features."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from PIL import Image
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torchvision.models import detection
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
from torchvision.ops import FrozenBatchNorm2d
from torchvision.transforms.functional import to_tensor

from whichone.errors import InputError
from whichone.hardware import best_device
from whichone.vision.backend import Proposals, in_like_batches, shrunk

_PUBLISHED = detection.FasterRCNN_ResNet50_FPN_Weights.COCO_V1


def published_weights_file() -> Path:
    """Where torchvision keeps its download."""
    return Path(torch.hub.get_dir(), "checkpoints", Path(_PUBLISHED.url).name)


class FasterRcnn:
    """With the weights of a safetensors file, or else with torchvision's, trained on COCO."""

    def __init__(self, file: Path | None = None) -> None:
        weights, self._labels = _read(file) if file else _download()
        # torchvision runs its published weights, and only those, with an epsilon of 0.
        norm = FrozenBatchNorm2d if file else partial(FrozenBatchNorm2d, eps=0.0)
        backbone = resnet_fpn_backbone(backbone_name="resnet50", weights=None, norm_layer=norm)
        self._model = detection.FasterRCNN(backbone, num_classes=len(self._labels))
        try:
            self._model.load_state_dict(weights)
        except RuntimeError as error:
            cause = str(error).splitlines()[1].strip()[:200]
            raise InputError(
                f"{file} does not hold the weights of a fasterrcnn_resnet50_fpn with "
                f"{len(self._labels)} classes. {cause}"
            ) from None
        self._model.to(best_device()).eval()

    def __call__(self, photos: Sequence[Image.Image]) -> list[Proposals]:
        return in_like_batches(photos, lambda photo: photo.size, self._propose)

    @torch.inference_mode()
    def _propose(self, photos: list[Image.Image]) -> list[Proposals]:
        """The model's own forward pass, which would drop the features, up to its last step."""
        model, heads = self._model, self._model.roi_heads
        images, _ = model.transform([to_tensor(shrunk(p)).to(best_device()) for p in photos])
        maps = model.backbone(images.tensors)
        regions, _ = model.rpn(images, maps)
        features = heads.box_head(heads.box_roi_pool(maps, regions, images.image_sizes))
        logits, shifts = heads.box_predictor(features)
        scores, classes = logits.softmax(-1)[:, 1:].max(-1)  # Class 0 is the background.
        boxes = heads.box_coder.decode(shifts, regions)[range(len(classes)), classes + 1]
        height, width = images.image_sizes[0]
        corners = boxes / boxes.new_tensor([width, height, width, height])
        counts = [len(one) for one in regions]
        labels = [[self._labels[n + 1] for n in row.tolist()] for row in classes.split(counts)]
        return list(
            map(
                Proposals,
                corners.split(counts),
                scores.split(counts),
                labels,
                features.split(counts),
            )
        )


def _download() -> tuple[dict[str, Tensor], list[str]]:
    try:
        weights = _PUBLISHED.get_state_dict(check_hash=True, weights_only=True)
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"Faster R-CNN's weights could not be downloaded from {_PUBLISHED.url} ({error}). "
            f"Fetch that file some other way, and save it as {published_weights_file()}."
        ) from None
    return dict(weights), _PUBLISHED.meta["categories"]


def _read(file: Path) -> tuple[dict[str, Tensor], list[str]]:
    try:
        with safe_open(file, "pt") as opened:
            weights = {name: opened.get_tensor(name) for name in opened.keys()}  # noqa: SIM118
            named = (opened.metadata() or {}).get("labels")
        labels = json.loads(named) if named else _PUBLISHED.meta["categories"]
    except (SafetensorError, ValueError) as error:
        raise InputError(f"{file} is damaged: {error}.") from None
    if not (isinstance(labels, list) and len(labels) > 1 and all(type(x) is str for x in labels)):
        raise InputError(f"{file}: its labels must be a JSON list of names, the background first.")
    return weights, labels
