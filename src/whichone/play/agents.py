"""Players by name, by folder or by import path."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from whichone.errors import InputError
from whichone.play.importing import import_player, is_import_path
from whichone.play.roles import Agent, Answerer, Guesser, Questioner

if TYPE_CHECKING:
    from whichone.models.decoding import Decoding
    from whichone.models.folder import Description
    from whichone.players.partners import NeuralAnswerer, NeuralGuesser

SHIPPED = ("planner", "ocvd-plus", "ocvd", "vdst")
DEFAULT_AGENT = "planner"
SHIPPED_WEIGHTS = Path(__file__).parent.parent / "weights"
GUESSER_FOLDER = "guesser"
"""Where an agent's folder holds its own guesser."""
ORACLE_FOLDER = "oracle"
"""Where it holds the Oracle that it was trained beside, if there was one."""
_PEOPLES_WORDS = {"are", "do", "does", "he", "she", "they", "we", "you"}  # The script has none.


def load_agent(
    name: str | Path | Agent | Questioner, decoding: "Decoding | None" = None, float32: bool = False
) -> Agent:
    """One that ships, a folder made by `train`, or your own, perhaps as `mine.py:Halver`.

    A bare questioner guesses by its own `believe`, or else with the planner's guesser.
    `float32` keeps a wide model from playing in the lower precision that the hardware may favour.
    """
    if is_import_path(name):
        return _own_agent(import_player(str(name)), str(name))
    if not isinstance(name, str | Path):
        return _own_agent(name, type(name).__name__)
    if isinstance(name, str) and name.lower() in SHIPPED:
        return _shipped(name.lower(), decoding)
    if not Path(name).is_dir():
        raise InputError(
            f"There is no agent {str(name)!r}. Choose one of {', '.join(SHIPPED)}, "
            "a folder made by `whichone train`, or a questioner of yours as in mine.py:Halver."
        )
    return _neural(str(name), Path(name), decoding, float32)


def load_answerer(given: str | Path | Answerer) -> Answerer:
    """Your own answerer, or the one at an import path."""
    if isinstance(given, str | Path) and not is_import_path(given):
        raise InputError(f"Name an answerer as in mine.py:MyAnswerer, not {str(given)!r}.")
    return _in_role(given, "an answerer", "answer(games, questions)")


def with_guesser(agent: Agent, given: str | Path | Guesser) -> Agent:
    """With another guesser: a shipped agent's, a trained folder, or your own."""
    guesser: Guesser
    if isinstance(given, str) and given.lower() in SHIPPED:
        other = _shipped(given.lower(), None)
        return replace(agent, guesser=other.guesser, weighs_evidence=other.weighs_evidence)
    if isinstance(given, str | Path) and not is_import_path(given):
        guesser = load_guesser(Path(given))
    else:
        guesser = _in_role(given, "a guesser", "believe(dialogues)")
    return replace(agent, guesser=guesser, weighs_evidence=False)


def _own_agent(player: Any, name: str) -> Agent:
    if isinstance(player, Agent):
        return player
    _require_method(player, name, "a questioner", "ask(dialogues)")
    if hasattr(player, "believe"):
        return Agent(name, player, player)
    return Agent(name, player, _shipped("planner", None).guesser, weighs_evidence=True)


def _in_role(given: Any, role: str, method: str) -> Any:
    player = import_player(str(given)) if is_import_path(given) else given
    _require_method(player, type(given).__name__ if player is given else str(given), role, method)
    return player


def _require_method(player: Any, name: str, role: str, method: str) -> None:
    if isinstance(player, type):
        raise InputError(f"Give {role} and not its class: {player.__name__}().")
    if not callable(getattr(player, method.partition("(")[0], None)):
        raise InputError(f"{name} is not {role}: it has no method {method}.")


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
    description = describe_model(folder)
    questioner = NeuralQuestioner(model, decoding, bfloat16=False if float32 else None)
    return Agent(
        name,
        questioner,
        load_guesser(folder / GUESSER_FOLDER),
        deterministic=decoding is None or decoding.method != "sampling",
        detector=description.detector,
        learned_the_script=questioner if _learned_the_script(description) else None,
    )


def _learned_the_script(model: "Description") -> bool:
    """Format 1 does not say, but its vocabulary shows it."""
    return bool(model.trained_on.get("scripted", _PEOPLES_WORDS.isdisjoint(model.words)))


def load_guesser(folder: Path) -> "NeuralGuesser":
    from whichone.hardware import best_device
    from whichone.models.folder import load_model
    from whichone.models.guessers import Guesser as Learned
    from whichone.models.guessers import TrackingGuesser
    from whichone.players.partners import NeuralGuesser

    model = cast(Learned | TrackingGuesser, load_model(folder, Learned, TrackingGuesser))
    return NeuralGuesser(model.to(best_device()))


def load_oracle(folder: Path) -> "NeuralAnswerer":
    from whichone.hardware import best_device
    from whichone.models.folder import load_model
    from whichone.models.oracle import Oracle
    from whichone.players.partners import NeuralAnswerer

    return NeuralAnswerer(load_model(folder, Oracle).to(best_device()))
