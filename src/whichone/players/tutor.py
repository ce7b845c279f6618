"""A scripted questioner whose dialogues are easy for VDST and OCVD to learn from.

The scripted crowd picks its questions partly at random, and a network that copies it learns little
of why they were asked. The tutor always asks the most telling of a few plain questions, in one
wording, and prefers them in a fixed order.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whichone.belief.bayes import certain_gain, updated
from whichone.belief.fold import EXACT_ERROR
from whichone.game import Answer
from whichone.language.meaning import Floats, Kind, Layout, Meaning, Rank, Zone
from whichone.language.phrasing import phrase
from whichone.players.dialogue import Dialogue

_ZONES = (
    "left",
    "top",
    "big",
    "left third",
    "right third",
    "middle",
    "bottom third",
    "top third",
    "small",
)
_ORDERS = ("left", "right", "biggest", "bottom", "top", "smallest")
_PLACES = ((1,), (1, 2), (1, 2, 3), (2,))
# What a question must tell, in bits, beyond a question about a category in order to be preferred.
_ZONE_COST, _RANK_COST, _COST_OF_EACH_NEXT = 0.08, 0.08, 0.012


class _Plan(NamedTuple):
    clauses: list[Meaning]
    truth: Floats
    cost: Floats
    belief: Floats
    asked: int = -1


def _plan(layout: Layout) -> _Plan:
    costs: dict[Meaning, float] = {Kind(label): 0.0 for label in layout.labels}
    costs |= {Zone(name): _ZONE_COST + _COST_OF_EACH_NEXT * i for i, name in enumerate(_ZONES)}
    for label in dict.fromkeys(layout.labels):
        for i, order in enumerate(_ORDERS):
            for places in _PLACES:
                if max(places) < len(layout.members[label]):
                    costs[Rank(label, order, places)] = _RANK_COST + _COST_OF_EACH_NEXT * i
    count = len(layout.labels)
    truth = np.array([layout.where(clause) for clause in costs], float)
    return _Plan(list(costs), truth, np.array(list(costs.values())), np.full(count, 1 / count))


class Tutor:
    """It follows only dialogues that it has asked from their start."""

    def ask(self, dialogues: Sequence[Dialogue]) -> list[str | None]:
        return [self._ask(dialogue) for dialogue in dialogues]

    @staticmethod
    def _ask(dialogue: Dialogue) -> str:
        clauses, truth, cost, belief, asked = dialogue.memory or _plan(Layout(dialogue.view.scene))
        if dialogue.turns:
            fits = truth[asked] == (dialogue.turns[-1].answer is Answer.YES)
            belief, cost = updated(belief, fits, EXACT_ERROR), cost.copy()
            cost[asked] = np.inf
        best = int((certain_gain(belief, truth, EXACT_ERROR) - cost).argmax())
        dialogue.memory = _Plan(clauses, truth, cost, belief, best)
        return phrase(clauses[best])
