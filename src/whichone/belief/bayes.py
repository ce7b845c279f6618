"""Bayes' rule for one answer, and what an answer is expected to tell."""

from functools import cache

import numpy as np

from whichone.language.meaning import Flags, Floats


def updated(weights: Floats, fits: Floats | Flags, error: float) -> Floats:
    """The belief after hearing something that is true of each object with the chance `fits`.

    `error` is how often such a thing is said wrongly. All is 0 if nothing can be so.
    """
    weights = weights * (error + (1 - 2 * error) * fits)
    return weights / (weights.sum() or 1.0)


def expected_gain(belief: Floats, yes: Floats, error: Floats | float) -> Floats:
    """The bits that each question tells of the object. `yes` is questions x objects.

    Doubt that would remain even if the object were known tells nothing, and is taken off.
    """
    error = np.asarray(error)
    return _entropy(yes @ belief, error) - _entropy(yes, error[..., None]) @ belief


def certain_gain(belief: Floats, truth: Floats, error: float) -> Floats:
    """The same, several times faster, where `truth` holds only 0 and 1."""
    return _entropy(truth @ belief, error) - _bits_of_error(error)


@cache
def _bits_of_error(error: float) -> Floats:
    return _entropy(0.0, error)


def _entropy(yes: Floats | float, error: Floats | float) -> Floats:
    """The bits in an answer that is truly yes with this chance."""
    heard = error + (1 - 2 * error) * yes
    unheard = 1 - heard
    return -(heard * np.log2(heard) + unheard * np.log2(unheard))
