"""A judgement that keeps apart what is known and what is only guessed.

A verdict has three rows and a column for each object: the chance of a yes if every guess went
against it, the best estimate, and the chance if every guess went for it. So "the red car", with no
photo, is open for a car and a plain no for a dog.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from whichone.language.meaning import Flags, Floats

Verdict = Floats
LOW, BEST, HIGH = range(3)


def known(chances: ArrayLike) -> Verdict:
    return np.tile(np.asarray(chances, dtype=float), (3, 1))


def guessed(chances: ArrayLike, where: ArrayLike = True) -> Verdict:
    """Chances that are mere guesses, for all objects or only `where` it says."""
    verdict = known(chances)
    verdict[LOW] = np.where(where, 0, verdict[LOW])
    verdict[HIGH] = np.where(where, 1, verdict[HIGH])
    return verdict


def hedged(chances: Floats, by: float = 0.1) -> Verdict:
    """A model's chances, which may be off by so much. NaN where it did not look."""
    verdict = np.clip([chances - by, chances, chances + by], 0.001, 0.999)
    return np.where(np.isnan(chances), silent(len(chances)), verdict)


def silent(count: int) -> Verdict:
    """Not even a guess."""
    return guessed(np.full(count, np.nan))


def is_open(verdict: Verdict) -> Flags:
    """For each object, whether nothing at all is known."""
    return (verdict[LOW] == 0) & (verdict[HIGH] == 1)


def any_of(verdicts: Iterable[Verdict]) -> Verdict:
    return np.max(list(verdicts), axis=0)


def negated(verdict: Verdict) -> Verdict:
    return 1 - verdict[::-1]
