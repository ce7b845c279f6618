"""Tells whether a model's equations are still those that it was trained with.

The probe is taken of a twin with fixed weights, and not of the trained model. So it is known
before training, and every part shows in it, however little that part has learned. The twin's
sizes and weights are part of the model format.
"""

import threading
import zlib
from functools import cache
from importlib.resources import files
from math import isclose

import msgspec
import numpy as np
import torch
from msgspec.structs import replace

from whichone.data.vocabulary import END, Vocabulary
from whichone.game import Answer
from whichone.models.build import Model, build
from whichone.models.config import ModelConfig, QuestionerConfig
from whichone.models.guide import pointed_categories
from whichone.models.probe import probe
from whichone.models.questioner import QuestionGenerator

Probe = tuple[float, ...]

_SIZE = 96  # Of every layer: that of the small preset, which any variant of a model has to fit.
_WORDS, _LABELS = ["a", "cup", "dog", "is", "it", "left", "the", "top"], ["cat", "cup", "dog"]
_SCALES = (0.9, 0.9, 0.4, 17.0)
"""Of a weight, by its number of dimensions: enough to bend each tanh and softmax, and not to
saturate it. OsDA's, with three, is large because eqs. 3 and 4 shrink its input so much."""
_TOLERANCE = 1e-4  # Other CPU instructions move a probe by about a hundredth of this.
_ONE_AT_A_TIME = threading.Lock()  # Or two probes could restore each other's oneDNN flag.


def _twin_config(config: ModelConfig) -> ModelConfig:
    sizes = ("width", "hidden", "words", "labels", "features")
    return replace(config, **{name: _SIZE for name in sizes if getattr(config, name, 0)})


def _twin(config: ModelConfig) -> Model:
    model = build(_twin_config(config), Vocabulary(_WORDS, _LABELS))
    for name, weight in model.state_dict().items():
        if weight.is_floating_point():
            # NumPy promises that the numbers of `RandomState` never change.
            noise = np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, weight.shape)
            weight.copy_(torch.as_tensor(_SCALES[min(weight.ndim, 3)] * noise))
    return model.eval()


def current_probe(config: ModelConfig, with_loss: bool = False) -> Probe:
    """The probe of such a model, as the code now stands.

    A run's is `with_loss`. A model's is not, since its weights work under any loss.
    """
    # Without oneDNN, float32 is exact whatever `set_float32_matmul_precision` was told.
    exact = torch.backends.mkldnn.flags(enabled=False, allow_tf32=None, fp32_precision=None)
    with _ONE_AT_A_TIME, exact, torch.device("cpu"), torch.random.fork_rng(devices=[]):
        twin = _twin(config)
        numbers = [*probe(twin), *_pointed(config), *(_word_losses(twin) if with_loss else [])]
    return tuple(round(number, 6) for number in numbers)


def _word_losses(twin: Model) -> list[float]:
    """VDST eq. 8."""
    if not isinstance(twin, QuestionGenerator):
        return []
    hidden, words = torch.arange(4 * _SIZE).view(4, _SIZE).sin(), END + torch.arange(4)
    with torch.autocast("cpu", enabled=False):
        return twin.loss(twin.decoder.logits, hidden, words)[0].tolist()


def _pointed(config: ModelConfig) -> list[int]:
    """OCVD eqs. 4 to 6 choose its category outside of the network."""
    if not isinstance(config, QuestionerConfig) or config.guide != "pointer":
        return []
    labels = ["dog", "cup", "cat", "cup"]
    games = [[Answer.NO, Answer.YES, Answer.NO], [Answer.NA, Answer.NO, Answer.NO]]
    return [_LABELS.index(name) for game in games for name in pointed_categories(labels, game)]


def released_probe(config: ModelConfig) -> Probe | None:
    """For files of format 1, which hold none: that of whichone 0.1, if it named such a model."""
    return _released_probes().get(_twin_config(config))


@cache
def _released_probes() -> dict[ModelConfig, Probe]:
    text = (files("whichone.models") / "released.json").read_bytes()
    return dict(msgspec.json.decode(text, type=list[tuple[ModelConfig, Probe]]))


def same_equations(first: Probe | None, second: Probe | None) -> bool:
    """Compares as far as both go, so an unknown probe agrees, and a later version may add to it."""
    pairs = zip(first or (), second or (), strict=False)
    return all(isclose(a, b, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE) for a, b in pairs)
