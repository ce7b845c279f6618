"""What can happen in a game, beside a `Turn`. Events name objects by id, never by position."""

from collections.abc import Mapping

from msgspec import Struct

from whichone.game import Id, Turn


class Told(Struct, frozen=True):
    """The person described the object, in a hint or a reply."""

    words: str
    fits: Mapping[Id, float]
    """How well the words fitted each object when they were said, from 0 to 1."""
    name: str | None = None
    """The kind that they name, if any."""
    ruled_out: frozenset[Id] = frozenset()
    """The objects that were out of play by then. That the words fit one of those is no comfort."""
    corrects: bool = False
    """Whether they take the place of what was told before: "no, I want the pliers"."""
    overrules: frozenset[str] = frozenset()
    """The earlier questions whose answers they take back: "the dog", after a no to "a dog?"."""


class Rejected(Struct, frozen=True):
    """The person said that a guess was wrong."""

    id: Id


class Stopped(Struct, frozen=True):
    """The person asked for the guess now."""


class Gone(Struct, frozen=True):
    """An object that may be the one meant has left the scene."""

    odds: float
    """How many times likelier that makes it that the one meant is not in view."""


Evidence = Told | Rejected | Gone
Event = Turn | Evidence | Stopped
