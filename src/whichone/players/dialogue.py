"""What a questioner knows of a game: what it is shown and what was said, never the target."""

from dataclasses import dataclass, replace
from typing import Any

from whichone.game import Turn, View


@dataclass(eq=False, slots=True)
class Dialogue:
    view: View
    limit: int
    """The most questions that may be asked in all."""
    may_stop: bool = False
    """Whether the questioner should end the dialogue once it is sure."""
    turns: tuple[Turn, ...] = ()
    memory: Any = None
    """The questioner's own notes from its last question, to save it working them out again.

    Dialogues that branch from this one inherit them, so replace them and never change them in
    place. They may be missing, as after an undo: the turns are the truth.
    """

    def after(self, turn: Turn) -> "Dialogue":
        return replace(self, turns=(*self.turns, turn))
