"""Faster forms of the networks' parts, and the one switch for them all: `WHICHONE_PLAIN=1`.

The parts know nothing of this package. `accelerated` gives a twin of a network, with the same
weights, in which a fast form stands in for each part that is still as it was when the tests held
the two equal. A part that was edited, subclassed, patched or replaced runs as it is written.
"""

import os
from copy import copy
from typing import TypeVar, cast

from torch import nn

from whichone.models.attention import DifferenceAttention, MeanPooling
from whichone.models.decoder import Decoder, WordLoss
from whichone.models.decoding import Stepper
from whichone.models.fast.edits import is_stock, source_digest
from whichone.models.fast.form import FastForm
from whichone.models.fast.lstm import FastDecoder, FastStepper
from whichone.models.fast.prefixes import FastGuesser, FastQuestionEncoder
from whichone.models.fast.products import with_fast_layers
from whichone.models.fast.regions import (
    FastAttention,
    FastEncoder,
    FastFusion,
    FastMatching,
    FastPooling,
    FastScaling,
)
from whichone.models.fast.word_loss import FastWordLoss
from whichone.models.guessers import Guesser
from whichone.models.layers import QuestionEncoder
from whichone.models.questioner import QuestionGenerator
from whichone.models.regions import FeatureFusion, RegionEncoder, RegionScaling
from whichone.models.trackers import CrossModalMatching

SWITCH = "WHICHONE_PLAIN"

Network = TypeVar("Network", bound=nn.Module)

FORMS: dict[type[nn.Module], tuple[type[FastForm], str]] = {
    RegionEncoder: (FastEncoder, "ed515bf8f057"),
    FeatureFusion: (FastFusion, "3f14a0d8a0a5"),
    RegionScaling: (FastScaling, "b6e3d8247be3"),
    DifferenceAttention: (FastAttention, "54301b86b5df"),
    MeanPooling: (FastPooling, "0ba36a97d409"),
    CrossModalMatching: (FastMatching, "d1d48e9c8dcb"),
    Decoder: (FastDecoder, "e36060ec3611"),
    WordLoss: (FastWordLoss, "ccd127b1eb60"),
    QuestionEncoder: (FastQuestionEncoder, "b4826a322efa"),
    Guesser: (FastGuesser, "d9102e5a7ce7"),
}
"""Each part's fast form, and the `source_digest` of the code that the form is equal to."""
STEPPER_DIGEST = "9b4741f04085"

for _plain in (*FORMS, Stepper):
    source_digest(_plain)  # Read now, because a file may be edited while a run goes on.


def fast_form(part: nn.Module) -> type[FastForm] | None:
    if type(part) not in FORMS or os.environ.get(SWITCH, "0") not in ("", "0"):
        return None
    form, digest = FORMS[type(part)]
    unedited = is_stock(part, type(part)) and source_digest(type(part)) == digest
    return form if unedited and form.suits(part) else None


def accelerated(model: Network) -> Network:
    """For the model as it is now, in one precision: see `state_of`."""
    if form := fast_form(model):
        return cast(Network, with_fast_layers(model, form))
    twin, parts = copy(model), dict(model.named_children())
    for slot, part in parts.items():
        if form := fast_form(part):
            parts[slot] = with_fast_layers(part, form)
    vars(twin)["_modules"] = parts
    return twin


def state_of(model: QuestionGenerator) -> list[object]:
    """While this stays the same, so may the model's twin."""
    parts = [(part, fast_form(part)) for part in model.children()]
    layers = [(layer, layer.training, is_stock(layer, type(layer))) for layer in model.modules()]
    weights = [(w.data_ptr(), w.is_inference() or w._version) for w in model.parameters()]
    return [*parts, *layers, *weights]


def stepper(decoder: Decoder) -> Stepper:
    """For the decoder of a twin."""
    if isinstance(decoder, FastDecoder) and source_digest(Stepper) == STEPPER_DIGEST:
        return FastStepper(decoder)
    return Stepper(decoder)
