"""The planner: keeps a belief over the objects and asks the question of greatest expected gain.

It needs no training. docs/planner.md explains the method.
"""

from collections.abc import Callable, Sequence
from functools import partial
from operator import is_not
from typing import NamedTuple

from whichone.belief import Belief, Event
from whichone.belief.worlds import Worlds
from whichone.game import Turn
from whichone.language.question import Question
from whichone.players.dialogue import Dialogue
from whichone.players.planner.exact import Pool, ask_exactly
from whichone.players.planner.person import Interviewer


class _Notes(NamedTuple):
    evidence: tuple[Event, ...]
    start: Belief
    """After that evidence, and before any turn."""
    turns: tuple[Turn, ...]
    belief: Belief
    ask: Callable[[Dialogue, Belief], Question | None] | None = None


class Planner:
    """A questioner and its guesser."""

    def ask(self, dialogues: Sequence[Dialogue]) -> list[str | None]:
        return [_ask(dialogue) for dialogue in dialogues]

    def believe(self, dialogues: Sequence[Dialogue]) -> list[list[float]]:
        return [_believe(dialogue) for dialogue in dialogues]


def _believe(dialogue: Dialogue) -> list[float]:
    return _caught_up(dialogue).belief.of_winning.tolist()


def _ask(dialogue: Dialogue) -> Question | None:
    if not dialogue.view.scene.objects:
        return None
    notes = _caught_up(dialogue)
    layout, ask = notes.belief.layout, notes.ask
    if ask is None and isinstance(layout, Worlds):
        ask = Interviewer(layout).ask
    ask = ask or partial(ask_exactly, pool=Pool(layout))
    dialogue.memory = notes._replace(ask=ask)
    return ask(dialogue, notes.belief)


def _caught_up(dialogue: Dialogue) -> _Notes:
    """The notes after the dialogue's last turn, going on from as much of its memory as holds."""
    notes, turns = dialogue.memory, dialogue.turns
    if not (isinstance(notes, _Notes) and notes.start.view is dialogue.view):
        start = Belief(dialogue.view)
        notes = _Notes((), start, (), start)
    if notes.evidence != dialogue.evidence:
        start = notes.start.afresh().after(dialogue.evidence)
        notes = _Notes(dialogue.evidence, start, (), start, notes.ask)
    known = len(notes.turns)
    if known > len(turns) or any(map(is_not, notes.turns, turns)):
        return notes._replace(turns=turns, belief=notes.start.after(turns))
    return notes._replace(turns=turns, belief=notes.belief.after(turns[known:]))
