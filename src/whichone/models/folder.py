"""A trained model on disk: safetensors weights beside a JSON description."""

import shutil
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from whichone.data.vocabulary import Vocabulary
from whichone.errors import InputError
from whichone.files import atomic
from whichone.models.config import GuesserConfig, ModelConfig, OracleConfig, TrackingGuesserConfig
from whichone.models.guessers import Guesser, TrackingGuesser
from whichone.models.oracle import Oracle
from whichone.models.questioner import QuestionGenerator

FORMAT = 1
DESCRIPTION, WEIGHTS = "model.json", "model.safetensors"

Model = Oracle | Guesser | TrackingGuesser | QuestionGenerator
Wanted = TypeVar("Wanted", bound=Model)


class Description(msgspec.Struct, frozen=True):
    format: int
    config: ModelConfig
    trained_on: dict[str, Any]
    detector: str | None
    """The detector whose features the model reads, if it is known."""
    words: list[str]
    labels: list[str]

    @classmethod
    def of(cls, model: Model, trained_on: dict[str, Any], detector: str | None) -> "Description":
        words, labels = model.vocabulary.ordinary_words, model.vocabulary.labels[1:]
        return cls(FORMAT, model.config, trained_on, detector, list(words), list(labels))


def build(config: ModelConfig, vocabulary: Vocabulary) -> Model:
    match config:
        case OracleConfig():
            return Oracle(config, vocabulary)
        case GuesserConfig():
            return Guesser(config, vocabulary)
        case TrackingGuesserConfig():
            return TrackingGuesser(config, vocabulary)
    return QuestionGenerator(config, vocabulary)


def save_model(folder: Path, description: Description, weights: dict[str, Tensor]) -> None:
    """The description goes last, because it is what marks a folder as a model."""
    with atomic(folder / WEIGHTS, overwrite=True) as draft:
        save_file(weights, draft)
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
        if fields.get("format") != FORMAT:
            raise InputError(
                f"{path} has format {fields.get('format')}, and this version of whichone reads "
                f"format {FORMAT}. Upgrade whichone."
            )
        return msgspec.convert(fields, Description)
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged: {error}") from None


def load_model(folder: Path, *kinds: type[Wanted]) -> Wanted:
    """The model in a folder, on the CPU. It must be of one of these classes."""
    description = describe_model(folder)
    model = build(description.config, Vocabulary(description.words, description.labels))
    if not isinstance(model, kinds):
        wanted = " or ".join(kind.__name__ for kind in kinds)
        raise InputError(f"{folder} holds a model of kind {type(model).__name__}, not {wanted}.")
    try:
        model.load_state_dict(load_file(folder / WEIGHTS))
    except (SafetensorError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{folder / WEIGHTS} does not fit {DESCRIPTION}: {cause}") from None
    return model.eval()
