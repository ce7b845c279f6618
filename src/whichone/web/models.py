"""The server's vision models: fetching and loading them, and saying how far that is."""

from collections.abc import Sequence
from threading import Lock, Thread

from PIL.Image import Image

from whichone import grounding
from whichone.errors import InputError
from whichone.game import View
from whichone.progress import notice
from whichone.vision import hub
from whichone.vision.detector import DETR
from whichone.vision.perceive import can_perceive, models_for, perceive
from whichone.web.limits import Refusal
from whichone.web.schemas import DetectorState, Download, VisionState


class Models:
    """Play begins with the detectors. The models that judge looks follow in the background."""

    def __init__(self, detector: str | None) -> None:
        self._detector = detector
        self.detector_state: DetectorState = "idle"
        self.may_see = detector != DETR.name
        """False for the small download, which has no other model."""
        self._has_vision = False
        self._vision_thread: Thread | None = None
        self._lock = Lock()

    def has_detector(self) -> bool:
        return can_perceive(self._detector)

    def expect_photo(self) -> None:
        if self.detector_state == "idle":
            self.detector_state = "loading" if self.has_detector() else "downloading"

    def perceive(self, picture: Image, kinds: Sequence[str] = ()) -> View:
        self.expect_photo()
        try:
            view = perceive(picture, self._detector, kinds)
            self.fetch_vision()
            self.detector_state = "ready"
        except (InputError, OSError) as error:
            if kinds and self.has_detector():  # It takes none.
                raise
            raise Refusal(503, f"The detector could not be loaded. {error}") from error
        finally:
            if self.detector_state != "ready":
                self.detector_state = "idle"
        return view

    def sees(self) -> bool:
        """Whether a game that starts now has the vision models, once they are loaded."""
        self._has_vision = self._has_vision or (self.may_see and hub.is_here(*grounding.MODELS))
        return self._has_vision

    def fetch_vision(self) -> None:
        """Download and load them without waiting. After a failure, try again."""
        with self._lock:
            if self.may_see and (self._vision_thread is None or self.vision_state() == "failed"):
                self._vision_thread = Thread(target=_load_vision, name="vision", daemon=True)
                self._vision_thread.start()

    def vision_state(self) -> VisionState:
        if not self.may_see:
            return "off"
        if self._vision_thread is None:
            return "idle"
        if self._vision_thread.is_alive():
            return "loading" if self.sees() else "downloading"
        return "ready" if self.sees() else "failed"

    def download(self) -> Download:
        """How far the detectors are, or once they are here the rest."""
        wanted = models_for(self._detector) if self.detector_state != "ready" else self._vision()
        going = {progress.name: progress for progress in hub.downloads()}
        received = size = 0
        for model in wanted:
            if progress := going.get(model.name):
                received, size = received + progress.received, size + progress.size
            else:
                received, size = received + model.size * hub.is_here(model), size + model.size
        failed = any(going[model.name].error for model in wanted if model.name in going)
        return Download(received=received, size=size, failed=failed)

    def bytes_missing(self) -> int:
        wanted = (*models_for(self._detector), *self._vision())
        return sum(model.size for model in wanted if not hub.is_here(model))

    def _vision(self) -> tuple[hub.Model, ...]:
        return grounding.MODELS if self.may_see else ()


def _load_vision() -> None:
    try:
        grounding.warm_up()
    except (InputError, OSError) as error:
        notice(f"Games go on without the vision models. {error}")
