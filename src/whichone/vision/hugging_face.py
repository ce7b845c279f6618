"""Any detector that transformers can load. A region's features are its query's last state."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForObjectDetection
from transformers.utils import logging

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


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide load reports, and leave the settings as the calling program had them."""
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


class HuggingFaceDetector:
    def __init__(self, folder: Path, name: str) -> None:
        try:
            with _quiet():
                self._model, report = AutoModelForObjectDetection.from_pretrained(
                    folder,
                    use_safetensors=True,
                    trust_remote_code=False,
                    dtype=torch.float32,
                    output_loading_info=True,
                )
                self._processor = AutoImageProcessor.from_pretrained(
                    folder, trust_remote_code=False
                )
        except Exception as error:  # Each architecture and file format fails in its own way.
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"{name} cannot be loaded as an object detector: {cause}") from None
        if missing := sorted(report["missing_keys"]):  # They would be random, and so the boxes.
            raise InputError(f"{name} is not a whole object detector: it lacks {missing[0]}.")
        self._model.to(best_device()).eval()
        # A detector made for one fixed size keeps it.
        larger = (self._processor.size.get("shortest_edge") or 0) > SHORT_SIDE
        size = {"shortest_edge": SHORT_SIDE, "longest_edge": LONG_SIDE}
        self._options = {"return_tensors": "pt"} | ({"size": size} if larger else {})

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
        for result, boxes, states in zip(
            results, outputs.pred_boxes, outputs.last_hidden_state, strict=True
        ):
            # It does not say which query gave a result, but the box does.
            queries = torch.cdist(result["boxes"], corners_of(boxes), p=1).argmin(1)
            labels = [self._model.config.id2label[number] for number in result["labels"].tolist()]
            features = states[-len(boxes) :][queries]  # YOLOS puts its queries after the patches.
            proposals.append(Proposals(result["boxes"], result["scores"], labels, features))
        return proposals
