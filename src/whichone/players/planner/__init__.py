"""The planner: keeps a belief over the objects and asks the question of greatest expected gain.

It needs no training. docs/planner.md explains the method.
"""

from collections.abc import Sequence

import numpy as np

from whichone.language.meaning import topic
from whichone.players.dialogue import Dialogue
from whichone.players.planner.board import Board, Floats
from whichone.players.planner.evidence import Evidence, evidence_of, slip_of
from whichone.players.planner.manners import doubles_of, is_tactless, needs
from whichone.players.planner.worlds import chance_well_boxed
from whichone.players.planner.worth import chance_of_winning, exact_gain, vague_gain

_EXACT_SURE = 0.96
_PERSON_SURE = 0.9  # A person would rather correct a guess now and then than be asked on and on.
_LEAST_GAIN = 0.05  # In bits. A question that tells less is not worth a person's time.
_HORIZON = 12  # With more questions left than this, the limit makes no difference to the choice.
_GAIN_IN_WINS = 0.03  # The bound on winning has many ties, which the gain breaks.
_EXACT_WORD_COST = 0.003  # In bits.
_PERSON_WORD_COST = 0.01
_HESITATION_COST = 0.85  # The share of a question's gain that is lost where a person must hesitate.


class Planner:
    """A questioner and its guesser."""

    def ask(self, dialogues: Sequence[Dialogue]) -> list[str | None]:
        return [_ask(dialogue) for dialogue in dialogues]

    def believe(self, dialogues: Sequence[Dialogue]) -> list[list[float]]:
        return [_believe(dialogue) for dialogue in dialogues]


def _believe(dialogue: Dialogue) -> list[float]:
    things = dialogue.view.scene.objects
    if not things:
        return []
    evidence = evidence_of(dialogue)
    belief = evidence.board.by_object(evidence.belief(dialogue.prior))[:-1].tolist()
    if dialogue.view.exact:
        return belief
    return [chance * chance_well_boxed(thing) for chance, thing in zip(belief, things, strict=True)]


def _ask(dialogue: Dialogue) -> str | None:
    if not dialogue.view.scene.objects:
        return None
    dialogue.memory = evidence = evidence_of(dialogue)
    board, weights = evidence.board, evidence.belief(dialogue.prior)
    if not weights.any() or (dialogue.may_stop and _is_sure(board, weights)):
        return None
    gain, worth = _rate(dialogue, board, weights)
    column = _best_allowed(worth, evidence)
    if column is None or (dialogue.may_stop and gain[column] < _LEAST_GAIN):
        return None
    return board.word(column)


def _is_sure(board: Board, weights: Floats) -> bool:
    """Whether one object stands out enough, or else that the target is not in view."""
    if board.view.exact:
        return bool(weights.max() >= _EXACT_SURE)
    belief = board.by_object(weights)
    leader = belief[doubles_of(int(belief[:-1].argmax()), board.layout)].sum()
    return bool(max(leader, belief[-1]) >= _PERSON_SURE)


def _rate(dialogue: Dialogue, board: Board, weights: Floats) -> tuple[Floats, Floats]:
    """Each question's gain in bits, and its worth given its length and the turns left."""
    slip = slip_of(dialogue.view)
    if not dialogue.view.exact:
        belief = board.by_object(weights)
        gain = vague_gain(belief, board.yes_by_object(weights), slip)
        gain *= 1 - _HESITATION_COST * (belief @ board.awkward)
        return gain, gain - _PERSON_WORD_COST * board.words
    truth = board.truth_floats
    gain = exact_gain(weights, truth, slip)
    worth = gain - _EXACT_WORD_COST * board.words
    left = dialogue.limit - len(dialogue.turns) - 1
    if not dialogue.may_stop and 0 <= left < _HORIZON:
        worth = chance_of_winning(weights, truth, slip, left) + _GAIN_IN_WINS * worth
    return gain, worth


def _best_allowed(worth: Floats, evidence: Evidence) -> int | None:
    worth = worth.copy()
    for _ in range(len(worth)):
        column = int(worth.argmax())
        if _is_allowed(column, evidence):
            return column
        worth[column] = -np.inf
    return None


def _is_allowed(column: int, evidence: Evidence) -> bool:
    board, answers, unanswerable = evidence.board, evidence.answers, evidence.unanswerable
    options = board.options[column]
    if topic(board.meaning(column)) in evidence.topics:
        return False
    if unanswerable and any(needs(option) & unanswerable for option in options):
        return False
    return board.view.exact or not any(
        is_tactless(option, answers, board.layout) for option in options
    )
