"""An answerer and a guesser for questions in a person's own words: two readings of the grounder."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from whichone.belief.bayes import updated
from whichone.errors import InputError
from whichone.game import Answer, Object, Scene, Turn, View
from whichone.grounding.questions import firm_answer, verdict_on
from whichone.grounding.verdict import BEST, is_open
from whichone.language.english.spelling import words_of

if TYPE_CHECKING:
    from whichone.vision.photo import PhotoSource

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
    return firm_answer(question, _view(scene, photo), scene.objects.index(target), force)


def chance_of_yes(
    question: str, scene: Scene, photo: "PhotoSource | None" = None
) -> list[float] | None:
    """For each object, were it the target. None if the question tells nothing of any of them."""
    verdict = verdict_on(question, _view(scene, photo))
    return None if is_open(verdict).all() else verdict[BEST].tolist()


def guess_from(
    turns: Iterable[Turn], scene: Scene, photo: "PhotoSource | None" = None
) -> list[float]:
    """The chance that each object is the target, after a dialogue in anyone's words."""
    view, belief = _view(scene, photo), np.ones(len(scene.objects)) / (len(scene.objects) or 1)
    # A question that is asked again is no new evidence, but its last answer may be a correction.
    for turn in {tuple(words_of(turn.question)): turn for turn in turns}.values():
        if turn.answer != Answer.NA:
            yes = verdict_on(turn.question, view)[BEST]
            belief = updated(belief, yes if turn.answer == Answer.YES else 1 - yes, _SLIPS)
    return belief.tolist()


def _view(scene: Scene, photo: "PhotoSource | None") -> View:
    if photo is None:
        return View(scene)
    from whichone.vision.photo import load_photo

    return View(scene, photo=load_photo(photo))
