"""The chance of winning in the questions that are left, when answers are wrong at a known rate."""

from functools import cache
from math import comb

import numpy as np

from whichone.language.meaning import Floats


@cache
def _futures(left: int, error: float) -> tuple[Floats, Floats, Floats]:
    """For 0, 1, 2... mistakes in `left` answers: one such run's chance, and how many there are.

    The chance includes the coming answer's, right and then wrong. Also gives the cuts to try.
    """
    mistakes = np.arange(left + 1)
    runs = np.array([comb(left, count) for count in mistakes], dtype=float)
    cuts = (1 - error) ** (left + 1) * (error / (1 - error)) ** np.arange(left + 2)
    chance = np.multiply.outer(
        error**mistakes * (1 - error) ** (left - mistakes), [1 - error, error]
    )
    return chance[:, None, :, None], runs, cuts


def chance_of_winning(belief: Floats, truth: Floats, error: float, left: int) -> Floats:
    """An upper bound on winning, if each question is asked and then `left` more.

    Those answers have 2 ** left outcomes, and each outcome names one object. So at best the
    2 ** left likeliest pairs of (object, run of mistakes) are won: the sphere-packing bound. The
    sum of the m largest values is the least, over cuts c, of m * c + the sum of all excess over c.
    Unlike a sort, that is linear in `truth`, so one product serves all questions.
    """
    chance, runs, cuts = _futures(left, error)
    cuts = cuts * belief.max()
    # Runs x cuts x (an object fits the answer, or does not) x objects.
    excess = np.maximum(chance * belief - cuts[:, None, None], 0)
    excess = (runs @ excess.reshape(len(runs), -1)).reshape(excess.shape[1:])
    lead = (excess[:, 0] - excess[:, 1]) @ truth.T  # cuts x questions
    base = 2.0**left * cuts[:, None] + excess.sum(axis=2)
    return (base[:, 1:] + lead).min(axis=0) + (base[:, :1] - lead).min(axis=0)
