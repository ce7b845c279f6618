"""Agents by name or by folder."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from whichone.errors import InputError
from whichone.play.roles import Agent

if TYPE_CHECKING:
    from whichone.models.decoding import Decoding
    from whichone.players.partners import NeuralAnswerer, NeuralGuesser

SHIPPED = ("planner", "ocvd-plus", "ocvd", "vdst")
DEFAULT_AGENT = "planner"
SHIPPED_WEIGHTS = Path(__file__).parent.parent / "weights"
GUESSER_FOLDER = "guesser"
"""Where an agent's folder holds its own guesser."""
ORACLE_FOLDER = "oracle"
"""Where it holds the Oracle that it was trained beside, if there was one."""


def load_agent(
    name: str | Path, decoding: "Decoding | None" = None, float32: bool = False
) -> Agent:
    """One that ships, or a folder made by `train`. Only neural agents import PyTorch.

    `float32` keeps a wide model from playing in the lower precision that the hardware may favour.
    """
    if isinstance(name, str) and name.lower() in SHIPPED:
        return _shipped(name.lower(), decoding)
    if not Path(name).is_dir():
        raise InputError(
            f"There is no agent {str(name)!r}. Choose one of {', '.join(SHIPPED)}, "
            "or a folder made by `whichone train`."
        )
    return _neural(str(name), Path(name), decoding, float32)


@lru_cache(maxsize=16)
def _shipped(name: str, decoding: "Decoding | None") -> Agent:
    if name != "planner":
        return _neural(name, SHIPPED_WEIGHTS / name, decoding)
    from whichone.players.planner import Planner

    planner = Planner()
    return Agent(name, planner, planner, deterministic=True, weighs_evidence=True)


def _neural(name: str, folder: Path, decoding: "Decoding | None", float32: bool = False) -> Agent:
    from whichone.hardware import best_device
    from whichone.models.folder import describe_model, load_model
    from whichone.models.questioner import QuestionGenerator
    from whichone.players.neural import NeuralQuestioner

    model = load_model(folder, QuestionGenerator).to(best_device())
    return Agent(
        name,
        NeuralQuestioner(model, decoding, bfloat16=False if float32 else None),
        load_guesser(folder / GUESSER_FOLDER),
        deterministic=decoding is None or decoding.method != "sampling",
        detector=describe_model(folder).detector,
    )


def load_guesser(folder: Path) -> "NeuralGuesser":
    from whichone.hardware import best_device
    from whichone.models.folder import load_model
    from whichone.models.guessers import Guesser, TrackingGuesser
    from whichone.players.partners import NeuralGuesser

    model = cast(Guesser | TrackingGuesser, load_model(folder, Guesser, TrackingGuesser))
    return NeuralGuesser(model.to(best_device()))


def load_oracle(folder: Path) -> "NeuralAnswerer":
    from whichone.hardware import best_device
    from whichone.models.folder import load_model
    from whichone.models.oracle import Oracle
    from whichone.players.partners import NeuralAnswerer

    return NeuralAnswerer(load_model(folder, Oracle).to(best_device()))
