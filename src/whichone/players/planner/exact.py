"""Asking where the answers come from the very boxes in view, so that any wording will do."""

from collections.abc import Container
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from whichone.belief.bayes import certain_gain
from whichone.belief.fold import EXACT_ERROR, Belief
from whichone.game import MAX_OBJECTS, Answer
from whichone.language.meaning import Flags, Layout, Meaning, either, topic
from whichone.language.phrasing import phrase, wordings_of
from whichone.language.question import Question
from whichone.language.repertoire import neighbour_clauses, own_clauses
from whichone.players.dialogue import Dialogue
from whichone.players.planner.bound import chance_of_winning
from whichone.players.scripted import MAX_WORDS

_SURE = 0.96
_LEAST_GAIN = 0.05  # In bits.
_WORD_COST = 0.003  # In bits, so that the shorter of two equal questions wins.
_HORIZON = 12  # With more questions left than this, the limit makes no difference to the choice.
_GAIN_IN_WINS = 0.03  # The bound on winning has many ties, which the gain breaks.
_ROOM = MAX_WORDS - len(["is", "it"])
_MAX_PAIRED = 60  # The pairs of more clauses than this cost time and split no better.
_SALTS = np.random.default_rng(0).integers(1 << 63, size=MAX_OBJECTS, dtype=np.uint64)


class Pool:
    """Every clause that splits the objects, and a pair of clauses for each further split."""

    def __init__(self, layout: Layout) -> None:
        clauses = sorted(own_clauses(layout) + neighbour_clauses(layout), key=_words)
        truth = np.array([layout.where(clause) for clause in clauses])
        words = np.array([_words(clause) for clause in clauses])
        singles = np.flatnonzero((words <= _ROOM) & truth.any(axis=1) & ~truth.all(axis=1))
        paired = singles[_shortest_of_each(truth[singles], words[singles])[:_MAX_PAIRED]]
        first, second = paired[_pairs(len(paired))]
        both, length = truth[first] | truth[second], words[first] + 1 + words[second]
        count, size = both.sum(axis=1), truth.sum(axis=1)
        new = (count > size[first]) & (count > size[second]) & (count < truth.shape[1])
        pairs = np.flatnonzero(new & (length <= _ROOM))
        pairs = pairs[_shortest_of_each(both[pairs], length[pairs])]

        self.options: list[tuple[Meaning, ...]] = [(clauses[at],) for at in singles.tolist()]
        """Each question's clauses, which are joined by "or"."""
        joined = zip(first[pairs].tolist(), second[pairs].tolist(), strict=True)
        self.options += [(clauses[one], clauses[other]) for one, other in joined]
        self.truth = np.concatenate([truth[singles], both[pairs]]).astype(float)
        """Who would say yes: questions x objects."""
        self.cost = _WORD_COST * np.concatenate([words[singles], length[pairs]])

    def meaning(self, row: int) -> Meaning:
        return either(*self.options[row])

    def best(self, worth: NDArray[np.float64], asked: Container[object]) -> int | None:
        """The question of greatest worth whose topic is not among those `asked`."""
        worth = worth.copy()
        while len(worth) and worth[row := int(worth.argmax())] > -np.inf:
            if topic(self.meaning(row)) not in asked:
                return row
            worth[row] = -np.inf
        return None


@lru_cache(maxsize=1 << 16)
def _words(clause: Meaning) -> int:
    return len(wordings_of(clause)[0].split())


@cache
def _pairs(count: int) -> NDArray[np.int_]:
    return np.array(np.triu_indices(count, 1))


def _shortest_of_each(truth: Flags, words: NDArray[np.int_]) -> NDArray[np.int_]:
    """For each distinct row in order, the first of its copies that has the fewest words."""
    hashes = truth @ np.resize(_SALTS, truth.shape[1])
    by_length = words.argsort(kind="stable")
    shortest = by_length[np.unique(hashes[by_length], return_index=True)[1]]
    return shortest[np.unique(hashes, return_index=True)[1].argsort()]


def ask_exactly(dialogue: Dialogue, belief: Belief, pool: Pool) -> Question | None:
    weights = belief.weights
    if dialogue.may_stop and weights.max() >= (dialogue.sure or _SURE):
        return None
    gain = certain_gain(weights, pool.truth, EXACT_ERROR)
    worth, left = gain - pool.cost, dialogue.limit - len(dialogue.turns) - 1
    if not dialogue.may_stop and 0 <= left < _HORIZON:
        worth = chance_of_winning(weights, pool.truth, EXACT_ERROR, left) + _GAIN_IN_WINS * worth
    skipped = (belief.read(t.question).meaning for t in dialogue.turns if t.answer is Answer.NA)
    row = pool.best(worth, {*belief.heard, *map(topic, filter(None, skipped))})
    if row is None or (dialogue.may_stop and gain[row] < _LEAST_GAIN):
        return None
    question = Question(phrase(meaning := pool.meaning(row)))
    question.meaning, question.reason = meaning, belief.reason(pool.truth[row], gain[row])
    return question
