"""What each question is worth. Beliefs sum to 1, and `slip` is the chance of a wrong answer."""

from functools import cache
from math import comb

import numpy as np

from whichone.players.planner.board import Floats


def _entropy(yes: Floats, slip: float) -> Floats:
    """The bits in an answer that is truly yes with this chance."""
    heard = slip + (1 - 2 * slip) * yes
    unheard = 1 - heard
    return -(heard * np.log2(heard) + unheard * np.log2(unheard))


@cache
def _slip_entropy(slip: float) -> float:
    return float(_entropy(np.zeros(1), slip)[0])


def exact_gain(belief: Floats, truth: Floats, slip: float) -> Floats:
    """The bits that each answer tells of the target. `truth` is objects x questions, 0 or 1."""
    return _entropy(belief @ truth, slip) - _slip_entropy(slip)


def vague_gain(belief: Floats, yes: Floats, slip: float) -> Floats:
    """The same where an object might answer either way. `yes` is the part of `belief` that would.

    Doubt that would remain even if the target were known tells nothing, and is taken off.
    """
    doubt = belief @ _entropy(yes / np.maximum(belief, 1e-300)[:, None], slip)
    return _entropy(yes.sum(axis=0), slip) - doubt


@cache
def _futures(left: int, slip: float) -> tuple[Floats, Floats, Floats]:
    """For 0, 1, 2... slips in `left` answers: one such run's chance, and how many there are.

    The chance includes the coming answer's, right and then wrong. Also gives the cuts to try.
    """
    slips = np.arange(left + 1)
    runs = np.array([comb(left, count) for count in slips], dtype=float)
    cuts = (1 - slip) ** (left + 1) * (slip / (1 - slip)) ** np.arange(left + 2)
    chance = np.multiply.outer(slip**slips * (1 - slip) ** (left - slips), [1 - slip, slip])
    return chance[:, None, :, None], runs, cuts


def chance_of_winning(belief: Floats, truth: Floats, slip: float, left: int) -> Floats:
    """An upper bound on winning, if each question is asked and then `left` more.

    Those answers have 2 ** left outcomes, and each outcome names one object. So at best the
    2 ** left likeliest pairs of (object, run of slips) are won: the sphere-packing bound. The sum
    of the m largest values is the least, over cuts c, of m * c + the sum of all excess over c.
    Unlike a sort, that is linear in `truth`, so one product serves all questions.
    """
    chance, runs, cuts = _futures(left, slip)
    cuts = cuts * belief.max()
    # Runs x cuts x (an object fits the answer, or does not) x objects.
    excess = np.maximum(chance * belief - cuts[:, None, None], 0)
    excess = (runs @ excess.reshape(len(runs), -1)).reshape(excess.shape[1:])
    lead = (excess[:, 0] - excess[:, 1]) @ truth  # cuts x questions
    base = 2.0**left * cuts[:, None] + excess.sum(axis=2)
    return (base[:, 1:] + lead).min(axis=0) + (base[:, :1] - lead).min(axis=0)
