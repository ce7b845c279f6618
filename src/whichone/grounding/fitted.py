"""The weights that `benchmarks/fit_grounding.py` fits."""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike
from safetensors.numpy import load

from whichone.language.meaning import Floats

FILE = files(__package__) / "fitted.safetensors"


@cache
def fitted() -> dict[str, Floats]:
    return {name: weights.astype(float) for name, weights in load(FILE.read_bytes()).items()}


def sigmoid(logits: ArrayLike) -> Floats:
    return (1 + np.tanh(np.asarray(logits) / 2)) / 2


def logit(chances: ArrayLike) -> Floats:
    return 2 * np.arctanh(2 * np.clip(chances, 1e-6, 1 - 1e-6) - 1)
