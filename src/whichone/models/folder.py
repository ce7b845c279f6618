"""A trained model on disk: safetensors weights beside a JSON description."""

import os
import shutil
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from whichone.data.vocabulary import Vocabulary
from whichone.errors import InputError
from whichone.files import atomic
from whichone.models.build import Model, build
from whichone.models.composition import config_of
from whichone.models.config import ModelConfig
from whichone.models.equations import Probe, current_probe, released_probe, same_equations

FORMAT = 2
DESCRIPTION, WEIGHTS = "model.json", "model.safetensors"
ANY_EQUATIONS = "WHICHONE_ANY_EQUATIONS"
"""Set to 1 in the environment, it lets weights load into equations that have been edited."""

Wanted = TypeVar("Wanted", bound=Model)


class Description(msgspec.Struct, frozen=True):
    format: int
    config: ModelConfig
    trained_on: dict[str, Any]
    detector: str | None
    """The detector whose features the model reads, if it is known."""
    words: list[str]
    labels: list[str]
    probe: Probe | None = None
    """Of the equations that it was trained with. Format 1 has none."""

    @classmethod
    def of(cls, model: Model, trained_on: dict[str, Any], detector: str | None) -> "Description":
        words, labels = model.vocabulary.ordinary_words, model.vocabulary.labels[1:]
        config = config_of(model)
        probe = current_probe(config)
        return cls(FORMAT, config, trained_on, detector, list(words), list(labels), probe)


def save_model(folder: Path, description: Description, weights: dict[str, Tensor]) -> None:
    """The description goes last, because it is what marks a folder as a model."""
    with atomic(folder / WEIGHTS, overwrite=True) as draft:
        draft.write_bytes(save(weights))  # `save_file` would let only the owner read it.
    with atomic(folder / DESCRIPTION, overwrite=True) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(description)) + b"\n")


def copy_model(source: Path, folder: Path) -> None:
    """Copy the model alone, without the records of its training."""
    if source.resolve() != folder.resolve():
        for name in (WEIGHTS, DESCRIPTION):
            with atomic(folder / name, overwrite=True) as draft:
                shutil.copyfile(source / name, draft)


def describe_model(folder: Path) -> Description:
    path = folder / DESCRIPTION
    if not path.is_file():
        raise InputError(f"{folder} holds no trained model: it has no {DESCRIPTION}.")
    try:
        fields = msgspec.json.decode(path.read_text("utf-8-sig"), type=dict)
        if fields.get("format") not in (1, FORMAT):
            raise InputError(
                f"{path} has format {fields.get('format')}, and this version of whichone reads "
                f"formats up to {FORMAT}. Upgrade whichone."
            )
        return msgspec.convert(fields, Description)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}") from None


def check_equations(folder: Path) -> None:
    """Refuse a model that was trained with other equations than the code now has."""
    description = describe_model(folder)
    trained = description.probe or released_probe(description.config)
    if os.environ.get(ANY_EQUATIONS) == "1":
        return
    if not same_equations(trained, current_probe(description.config)):
        raise InputError(
            f"{folder} was trained with other equations than this code has: the two give "
            "different outputs on a fixed game. Use the code that trained it, or train it again. "
            f"To load its weights all the same, set {ANY_EQUATIONS}=1."
        )


def load_model(folder: Path, *kinds: type[Wanted]) -> Wanted:
    """The model in a folder, on the CPU. It must be of one of these classes."""
    description = describe_model(folder)
    model = build(description.config, Vocabulary(description.words, description.labels))
    if not isinstance(model, kinds):
        wanted = " or ".join(kind.__name__ for kind in kinds)
        raise InputError(f"{folder} holds a model of kind {type(model).__name__}, not {wanted}.")
    check_equations(folder)
    try:
        model.load_state_dict(load_file(folder / WEIGHTS))
    except (SafetensorError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{folder / WEIGHTS} does not fit {DESCRIPTION}: {cause}") from None
    return model.eval()
