"""Finding the objects of a photograph, with any back end."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from whichone.errors import InputError
from whichone.game import Box, Object, Scene, View
from whichone.vision.hub import Model, is_here, model_folder

if TYPE_CHECKING:
    from PIL import Image

    from whichone.vision.backend import Backend, Proposals

DETR = Model(
    "facebook/detr-resnet-50",
    "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    166_592_778,
    ("config.json", "preprocessor_config.json", "model.safetensors"),
)
OWL_VIT = Model(
    "google/owlvit-base-patch32",
    "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    614_574_566,
    (
        "config.json",
        "preprocessor_config.json",
        "tokenizer_config.json",
        "special_tokens_map.json",
        "vocab.json",
        "merges.txt",
        "model.safetensors",
    ),
)
DEFAULT_DETECTOR = DETR.name
"""Of `load_detector`. `perceive` uses OWL-ViT beside it."""
FASTER_RCNN = "torchvision/fasterrcnn_resnet50_fpn"
DEFAULT_THRESHOLD = 0.7
REGIONS = 36

# Two boxes that overlap this much (IoU) are one object.
_SAME_LABEL_OVERLAP = 0.6
_ANY_LABEL_OVERLAP = 0.85
_SUREST = 0.9999  # A confidence of 1 marks an annotation.
_loading = threading.Lock()


class Detector:
    """Takes photos as `load_photo` gives them. Boxes are in the photo's own pixels."""

    def __init__(self, name: str, backend: "Backend") -> None:
        self.name = name
        """What `load_detector` takes to give this detector back, from any working folder."""
        self.backend = backend

    def detect(self, photo: "Image.Image", threshold: float = DEFAULT_THRESHOLD) -> Scene:
        """The objects by falling confidence. A higher threshold only cuts the list shorter."""
        return merged(self.backend([photo])[0], photo.size, threshold).scene

    def regions(self, photos: Sequence["Image.Image"], count: int = REGIONS) -> list[View]:
        """Each photo's surest `count` regions, however unsure, with their features."""
        found = zip(self.backend(photos), photos, strict=True)
        return [merged(proposals, photo.size, count=count) for proposals, photo in found]


def merged(
    proposals: "Proposals", size: tuple[int, int], threshold: float = 0.0, count: int | None = None
) -> View:
    """The proposals by falling confidence, without those that repeat a surer one."""
    width, height = size
    corners, scores = proposals.corners.clamp(0, 1).tolist(), proposals.scores.tolist()
    kept: dict[int, Object] = {}
    for row in sorted(range(len(scores)), key=lambda row: -scores[row]):
        confidence = min(scores[row], _SUREST)
        if confidence < threshold or len(kept) == count:
            break
        left, top, right, bottom = corners[row]
        box = Box(left * width, top * height, (right - left) * width, (bottom - top) * height)
        thing = Object(len(kept), proposals.labels[row], box, confidence=confidence)
        real = box.width > 0 and box.height > 0 and thing.label != "N/A"  # COCO's unused ids.
        if real and not any(_repeats(thing, surer) for surer in kept.values()):
            kept[row] = thing
    features = proposals.features[list(kept)].float().cpu().numpy()
    return View(Scene(width, height, tuple(kept.values())), features)


def _repeats(thing: Object, surer: Object) -> bool:
    limit = _SAME_LABEL_OVERLAP if thing.label == surer.label else _ANY_LABEL_OVERLAP
    return thing.box.iou(surer.box) >= limit


def hub_model(name: str) -> Model:
    """Pinned, if it is one of the default detectors."""
    return {DETR.name: DETR, OWL_VIT.name: OWL_VIT}.get(name, Model(name))


def is_downloaded(name: str | Path = DEFAULT_DETECTOR) -> bool:
    """Whether `load_detector` will do without the network."""
    if name == FASTER_RCNN:
        from whichone.vision.faster_rcnn import published_weights_file

        return published_weights_file().is_file()
    return Path(name).is_file() or is_here(hub_model(str(name)))


def load_detector(name_or_folder: str | Path = DEFAULT_DETECTOR) -> Detector:
    """A Hugging Face detector by name or folder, `FASTER_RCNN`, or a weights file for that.

    Each is loaded once.
    """
    path = Path(name_or_folder)
    with _loading:
        return _load(str(path.resolve() if path.exists() else name_or_folder))


@lru_cache(maxsize=4)
def _load(name: str) -> Detector:
    # Each back end is imported only when it is wanted: that takes seconds.
    if Path(name).is_file() and Path(name).suffix != ".safetensors":
        raise InputError(
            f"{name} is not a .safetensors file. Other weights files are pickles, which can run "
            "code, so they are not loaded."
        )
    if name == FASTER_RCNN or Path(name).is_file():
        from whichone.vision.faster_rcnn import FasterRcnn

        return Detector(name, FasterRcnn(None if name == FASTER_RCNN else Path(name)))
    folder = model_folder(hub_model(name))
    from whichone.vision.hugging_face import HuggingFaceDetector, pretrained
    from whichone.vision.owl import Owl

    if pretrained("AutoConfig", folder, name).model_type in ("owlvit", "owlv2"):
        return Detector(name, Owl(folder, name, default=name == OWL_VIT.name))
    return Detector(name, HuggingFaceDetector(folder, name, fast=name == DETR.name))
