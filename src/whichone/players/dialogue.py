"""What a questioner knows of a game: what it is shown and what was said, never the target."""

from dataclasses import dataclass, field
from random import getrandbits
from typing import Any

from whichone.belief.events import Evidence
from whichone.game import Id, Turn, View


@dataclass(eq=False, slots=True)
class Dialogue:
    view: View
    limit: int
    """The most questions that may be asked in all."""
    may_stop: bool = False
    """Whether the questioner should end the dialogue once it is sure."""
    turns: tuple[Turn, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    """What hints, replies in words and wrong guesses told. A questioner is free to ignore it."""
    memory: Any = None
    """The questioner's own notes from its last question, to save it working them out again.

    Dialogues that branch from this one inherit them, so replace them and never change them in
    place. They may be missing, as after an undo: the turns are the truth.
    """
    id: Id = field(default_factory=lambda: getrandbits(63))
    """A questioner that samples seeds by it. In self-play it is the game's."""

    sure: float | None = None
    """How sure the person wants it to be before it stops, if they said."""
    options: bool = False
    """Whether a question may offer options in place of yes and no."""
    hint: str | None = None
    """What the person said before the first question, in their words."""

    def after(self, turn: Turn) -> "Dialogue":
        turns = (*self.turns, turn)  # `dataclasses.replace` would take five times as long.
        known = self.evidence, self.memory, self.id, self.sure, self.options, self.hint
        return Dialogue(self.view, self.limit, self.may_stop, turns, *known)
