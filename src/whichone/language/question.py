"""A question that carries its meaning, and the reason for asking it, beside its text."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from whichone.game import Id, Turn
from whichone.language.meaning import Meaning


class Reason(NamedTuple):
    yes: tuple[Id, ...]
    """The objects still in play that would get a yes."""
    no: tuple[Id, ...]
    gain: float
    """The bits that the answer is expected to tell of the object."""
    checks: bool
    """Whether it only checks an earlier answer."""


class Question(str):
    """It is its text, so it goes wherever a question in plain text does."""

    meaning: Meaning | None = None
    reason: Reason | None = None
    chances: Mapping[Id, float] | None = None
    """The chance of a yes by object id, where that cannot be worked out from the present boxes."""
    options: tuple[str, ...] = ()
    """The replies to choose from, if it is not for a yes or a no."""
    choices: "tuple[Question, ...]" = ()
    """For each option, the question to which choosing it says yes."""

    def but(self, text: str | None = None, **changes: Any) -> Self:
        """A copy with other words or other fields."""
        copy = type(self)(self if text is None else text)
        vars(copy).update(vars(self), **changes)
        return copy


def as_text(turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    """The turns as a game records them, with their questions as plain text."""
    return tuple(Turn(str(turn.question), turn.answer, turn.reply) for turn in turns)
