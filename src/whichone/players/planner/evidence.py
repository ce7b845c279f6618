"""The planner's belief: Bayes' rule over the suspects, from the dialogue's text alone."""

from typing import NamedTuple

import numpy as np

from whichone.game import Answer, Turn, View
from whichone.language.meaning import Either, Meaning, topic
from whichone.players.dialogue import Dialogue
from whichone.players.planner.board import Board, Floats
from whichone.players.planner.manners import judgements

_EXACT_SLIP = 0.1  # With exact boxes, all error is the answerer's.
_VAGUE_SLIP = 0.05  # Otherwise most wrong answers are near misses, which the worlds account for.
_UNSEEN_SAYS_YES = 0.4  # To free English, which can be judged only for objects in view.


def slip_of(view: View) -> float:
    """How often an answer is taken to be plain wrong. The planner is never told the true rate."""
    return _EXACT_SLIP if view.exact else _VAGUE_SLIP


class Evidence(NamedTuple):
    board: Board
    weights: Floats
    """Each suspect's chance, before any prior."""
    turns: tuple[Turn, ...]
    answers: dict[Meaning, Answer]
    """Each yes and no, by the question's meaning."""
    topics: frozenset[Meaning]
    """Their topics."""
    unanswerable: frozenset[Meaning]
    """The judgements that got "don't know"."""

    def belief(self, prior: tuple[float, ...] | None) -> Floats:
        """Each suspect's chance; all 0 if the prior rules out every one."""
        if prior is None:
            return self.weights
        weights = self.weights * np.array([*prior, 1.0])[self.board.owners]
        return weights / (weights.sum() or 1.0)

    def after(self, turn: Turn) -> "Evidence":
        board, weights, turns, answers, topics, unanswerable = self
        yes = None
        if reading := board.read(turn.question):
            about = topic(reading[0])
            if turn.answer is Answer.NA:
                options = about.options if isinstance(about, Either) else (about,)
                unanswerable = unanswerable.union(*map(judgements, options))
            elif about not in topics:  # People repeat their mistakes, so this tells nothing new.
                answers, topics = {**answers, reading[0]: turn.answer}, topics | {about}
                yes = reading[1].astype(float)
        elif turn.answer is not Answer.NA and turn not in turns:
            yes = _free_english(turn.question, board)
        if yes is not None:
            slip = slip_of(board.view)
            fits = yes if turn.answer is Answer.YES else 1 - yes
            weights = weights * (slip + (1 - 2 * slip) * fits)
            weights /= weights.sum()
        return Evidence(board, weights, (*turns, turn), answers, topics, unanswerable)


def _free_english(question: str, board: Board) -> Floats | None:
    from whichone.players.english import chance_of_yes

    chances = chance_of_yes(question, board.view.scene)
    return None if chances is None else np.array([*chances, _UNSEEN_SAYS_YES])[board.owners]


def evidence_of(dialogue: Dialogue) -> Evidence:
    """What the dialogue has told, going on from its memory if that is of this very dialogue."""
    known = dialogue.memory
    if not (
        isinstance(known, Evidence)
        and known.board.view is dialogue.view
        and known.turns == dialogue.turns[: len(known.turns)]
    ):
        board = Board(dialogue.view)
        known = Evidence(
            board, board.weights / board.weights.sum(), (), {}, frozenset(), frozenset()
        )
    for turn in dialogue.turns[len(known.turns) :]:
        known = known.after(turn)
    return known
