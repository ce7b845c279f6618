"""An answerer and a guesser for questions in a person's own words."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from whichone.errors import InputError
from whichone.game import Answer, Object, Scene, Turn
from whichone.grounding.combined import MAX_LENGTH as MAX_LENGTH
from whichone.grounding.combined import _Listener
from whichone.language.english.spelling import words_of
from whichone.language.english.verdict import BEST, HIGH, LOW

if TYPE_CHECKING:
    from whichone.vision.photo import PhotoSource

_SURE = 0.7  # The least chance at which an unforced answer is given.
_SLIPS = 0.08  # How often a person's answer differs from what is plainly so.


def answer(
    question: str,
    scene: Scene,
    target: Object | None,
    *,
    force: bool = False,
    photo: "PhotoSource | None" = None,
) -> Answer:
    """Yes or no about the target, or n/a if that cannot be judged. `force` guesses instead."""
    if target not in scene.objects:
        raise InputError("The target must be one of the scene's objects.")
    verdict = _Listener(scene, photo).judge(question)[:, scene.objects.index(target)]
    if force:
        return Answer.YES if verdict[BEST] > 0.5 else Answer.NO
    if verdict[LOW] >= _SURE:
        return Answer.YES
    return Answer.NO if verdict[HIGH] <= 1 - _SURE else Answer.NA


def chance_of_yes(
    question: str, scene: Scene, photo: "PhotoSource | None" = None
) -> list[float] | None:
    """For each object, were it the target. None if the question tells nothing of any of them."""
    return _Listener(scene, photo).chances(question) if scene.objects else None


def guess_from(
    turns: Iterable[Turn], scene: Scene, photo: "PhotoSource | None" = None
) -> list[float]:
    """The chance that each object is the target, after a dialogue in anyone's words."""
    if not scene.objects:
        return []
    listener, belief = _Listener(scene, photo), np.full(len(scene.objects), 1 / len(scene.objects))
    # A question that is asked again is no new evidence, but its last answer may be a correction.
    for turn in {tuple(words_of(turn.question)): turn for turn in turns}.values():
        if turn.answer != Answer.NA:
            yes = _SLIPS + (1 - 2 * _SLIPS) * listener.judge(turn.question)[BEST]
            belief *= yes if turn.answer == Answer.YES else 1 - yes
            belief /= belief.sum()
    return belief.tolist()
