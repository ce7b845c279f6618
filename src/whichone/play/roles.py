"""The three roles. A network, a script, a planner and a person all fit them.

Each method takes a batch and gives one result for each game. Players keep no state between calls,
so one player can serve many games at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from whichone.game import Game, Scene
from whichone.players.dialogue import Dialogue


class Questioner(Protocol):
    def ask(self, dialogues: Sequence[Dialogue]) -> Sequence[str | None]:
        """The next question of each dialogue, or None to end it."""


class Answerer(Protocol):
    def answer(self, games: Sequence[Game], questions: Sequence[str]) -> Sequence[str | bool]:
        """The answer to each question about its game's target: "yes", "no", "n/a" or a bool."""


class Guesser(Protocol):
    def believe(self, dialogues: Sequence[Dialogue]) -> Sequence[Sequence[float]]:
        """For each object in view, the chance that it is the target.

        What is missing from a sum of 1 is the chance that the target is not in view.
        """


@dataclass(frozen=True)
class Agent:
    """A questioner with its own guesser."""

    name: str
    questioner: Questioner
    guesser: Guesser
    deterministic: bool = False
    """Whether the same view and answers always bring the same question, so that games on one
    image may share a dialogue."""
    detector: str | None = None
    """The detector whose features it was trained on, if it reads features."""
    weighs_evidence: bool = False
    """Whether its guesser weighs a detection's confidence and `Dialogue.evidence` by itself.
    Other agents get only confident detections, and the evidence is applied to their guesses."""
    learned_the_script: Questioner | None = None
    """The questioner again, if it is a network that learned the script's wordings. One that is
    put in its place did not."""

    @property
    def scripted(self) -> bool:
        """Whether it is held to those wordings: a garbled question is its fault, and gets n/a."""
        return self.learned_the_script is self.questioner

    def unknown_labels(self, scene: Scene) -> list[str]:
        """Those that its questioner declares it cannot ask about."""
        find = getattr(self.questioner, "unknown_labels", None)
        return find(scene) if find else []
