"""Any detector that transformers can load. A region's features are its query's last state."""

import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from whichone.errors import InputError
from whichone.hardware import best_device
from whichone.vision.backend import (
    LONG_SIDE,
    SHORT_SIDE,
    Proposals,
    corners_of,
    in_like_batches,
    shrunk,
)
from whichone.vision.fast import pack_linears, quicken_resnet

_loading = threading.RLock()


@contextmanager
def quiet() -> Iterator[None]:
    """For importing and loading from transformers, which is safe on only one thread at a time.

    Hides load reports, and leaves the settings as the calling program had them.
    """
    with _loading:
        from transformers.utils import logging

        verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        finally:
            logging.set_verbosity(verbosity)
            if bars:
                logging.enable_progress_bar()


def pretrained(kind: str, folder: Path, name: str, **options: Any) -> Any:
    """What `transformers.KIND` loads from the folder, without running any code from there."""
    try:
        with quiet():
            import transformers

            loader = getattr(transformers, kind)
            return loader.from_pretrained(folder, trust_remote_code=False, **options)
    except Exception as error:  # Each architecture and file format fails in its own way.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{name} cannot be loaded as an object detector: {cause}") from None


def network(kind: str, folder: Path, name: str, **options: Any) -> Any:
    options |= {"use_safetensors": True, "dtype": torch.float32, "output_loading_info": True}
    model, report = pretrained(kind, folder, name, **options)
    if missing := sorted(report["missing_keys"]):  # They would be random, and so the boxes.
        raise InputError(f"{name} is not a whole object detector: it lacks {missing[0]}.")
    return model.to(best_device()).eval()


class HuggingFaceDetector:
    def __init__(self, folder: Path, name: str, fast: bool = False) -> None:
        """`fast` is for the default DETR, which a test holds equal to its plain form."""
        self._model = network("AutoModelForObjectDetection", folder, name)
        self._processor = pretrained("AutoImageProcessor", folder, name)
        if fast:
            # The backbone is most of the work. The rest stays in float32, for precise boxes.
            quicken_resnet(self._model.model.backbone.model)
            pack_linears(self._model)
        # A detector made for one fixed size, or for one padded canvas, keeps it.
        larger = (self._processor.size.get("shortest_edge") or 0) > SHORT_SIDE
        canvas = self._processor.do_pad and self._processor.pad_size
        size = {"shortest_edge": SHORT_SIDE, "longest_edge": LONG_SIDE}
        self._options = {"return_tensors": "pt"} | ({"size": size} if larger and not canvas else {})

    def __call__(self, photos: Sequence[Image.Image]) -> list[Proposals]:
        inputs = [self._processor(images=shrunk(photo), **self._options) for photo in photos]
        return in_like_batches(inputs, lambda one: one["pixel_values"].shape, self._propose)

    @torch.inference_mode()
    def _propose(self, inputs: list[Any]) -> list[Proposals]:
        batch = {key: torch.cat([one[key] for one in inputs]) for key in inputs[0]}
        outputs = self._model(**{key: part.to(self._model.device) for key, part in batch.items()})
        # Only the processor knows how its model's logits become scores.
        results = self._processor.post_process_object_detection(outputs, threshold=0.0)
        proposals = []
        for one, result, boxes, states in zip(
            inputs, results, outputs.pred_boxes, outputs.last_hidden_state, strict=True
        ):
            # It does not say which query gave a result, but the box does.
            queries = torch.cdist(result["boxes"], corners_of(boxes), p=1).argmin(1)
            labels = [self._model.config.id2label[number] for number in result["labels"].tolist()]
            features = states[-len(boxes) :][queries]  # YOLOS puts its queries after the patches.
            corners = result["boxes"].cpu() / _filled(one).repeat(2)
            proposals.append(Proposals(corners, result["scores"], labels, features))
        return proposals


def _filled(inputs: Any) -> Tensor:
    """The photo's shares of the width and height of the padded canvas, which boxes refer to."""
    mask = inputs.get("pixel_mask", torch.ones(1, 1, 1))[0].float()
    return torch.stack([mask[0].mean(), mask[:, 0].mean()])
