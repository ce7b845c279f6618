"""What a questioner knows of a game: what it is shown and what was said, never the target."""

from dataclasses import dataclass, field
from random import getrandbits
from typing import Any

from whichone.game import Id, Turn, View


@dataclass(eq=False, slots=True)
class Dialogue:
    view: View
    limit: int
    """The most questions that may be asked in all."""
    may_stop: bool = False
    """Whether the questioner should end the dialogue once it is sure."""
    turns: tuple[Turn, ...] = ()
    prior: tuple[float, ...] | None = None
    """What a hint or a wrong guess told of each object in view: a factor for its chance.

    The factor for something that is not in view is 1. A questioner is free to ignore them.
    """
    memory: Any = None
    """The questioner's own notes from its last question, to save it working them out again.

    Dialogues that branch from this one inherit them, so replace them and never change them in
    place. They may be missing, as after an undo: the turns are the truth.
    """
    id: Id = field(default_factory=lambda: getrandbits(63))
    """A questioner that samples seeds by it. In self-play it is the game's."""

    def after(self, turn: Turn) -> "Dialogue":
        turns = (*self.turns, turn)  # `dataclasses.replace` would take five times as long.
        return Dialogue(
            self.view, self.limit, self.may_stop, turns, self.prior, self.memory, self.id
        )
