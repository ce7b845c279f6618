"""The grounders, combined."""

import re
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from whichone.data.scenes import check_size
from whichone.game import Box, Object, Scene, View
from whichone.language.colour_names import COLOUR_OF
from whichone.language.english.judging import Judge
from whichone.language.english.lexicon import Lexicon
from whichone.language.english.parsing import parse
from whichone.language.english.spelling import words_of
from whichone.language.english.verdict import BEST, Verdict, any_of, guessed, is_open
from whichone.language.labels import COCO_SUPERCATEGORY, group_of, spoken
from whichone.language.meaning import Layout
from whichone.language.phrasing import Reader

if TYPE_CHECKING:
    from whichone.vision.photo import PhotoSource

MAX_LENGTH = 500
"""In characters. Longer text is no single question, and is not judged."""
_SURE = 0.7
_UNREAD = 0.4  # People answer no more often than yes.
_RESTART = re.compile(r".*[.,;:?!]\s*(?=is it\b)", re.IGNORECASE | re.DOTALL)


def ground(text: str, view: View, among: NDArray[np.bool_] | None = None) -> NDArray[np.float64]:
    """For each object, the chance that a person who means it says yes. NaN where unjudged."""
    if not view.scene.objects:
        return np.zeros(0)
    verdict = _Listener(view.scene, view.photo).judge(text)
    return np.where(is_open(verdict), np.nan, verdict[BEST])


def ground_description(
    text: str, view: View, among: NDArray[np.bool_] | None = None
) -> NDArray[np.float64]:
    """How likely each object is to be described so. All NaN if the words are not understood."""
    if not view.scene.objects:
        return np.zeros(0)
    verdict = _Listener(view.scene, view.photo).judge(text)
    return verdict[BEST] * (np.nan if is_open(verdict).all() else 1)


def names_in(text: str) -> list[str]:
    """The things that a description names, the target first."""
    terms = Lexicon((), ()).terms(text[:MAX_LENGTH])
    return [term.text for term in terms if term.role.name in ("NOUN", "UNKNOWN")]


class _Listener:
    def __init__(self, scene: Scene, photo: "PhotoSource | None") -> None:
        check_size(scene)
        self._layout = Layout(scene)
        colours = None if photo is None else partial(_colour_shares, scene, photo)
        self._judge = Judge(self._layout, colours)
        names = {(t.label, t.supercategory, tuple(t.attributes)) for t in scene.objects}
        novel = (name for name in names if name[0] not in COCO_SUPERCATEGORY or any(name[1:]))
        self._reader, self._lexicon = _vocabulary(frozenset(novel))

    def chances(self, question: str) -> list[float] | None:
        verdict = self.judge(question)
        return None if is_open(verdict).all() else verdict[BEST].tolist()

    def judge(self, question: str) -> Verdict:
        count = len(self._layout.labels)
        # In "sorry, is it the cup?", the question starts late.
        question = _RESTART.sub("", question, 1) if len(question) <= MAX_LENGTH else ""
        options = parse(self._lexicon.terms(question))
        verdict = any_of(map(self._judge.fit, options)) if options else guessed([_UNREAD] * count)

        # What the strict language can say gets the strict answer, so that agents and people agree.
        # Colours are the exception: an object that lacks one is of unknown colour.
        meaning = self._reader.read(question)
        if meaning is None or set(words_of(question.replace("an orange", ""))) & COLOUR_OF.keys():
            return verdict
        holds = np.array([self._layout.holds(meaning, at) for at in range(count)])
        graded = np.where(is_open(verdict), holds, verdict[BEST])
        return np.tile(np.where(holds, graded.clip(_SURE, 1), graded.clip(0, 1 - _SURE)), (3, 1))


@lru_cache(maxsize=256)
def _vocabulary(
    names: frozenset[tuple[str, str | None, tuple[str, ...]]],
) -> tuple[Reader, Lexicon]:
    things = tuple(
        Object(0, label, Box(0, 0, 0, 0), attributes, supercategory=group)
        for label, group, attributes in names
    )
    kinds = {kind for thing in things for kind in (spoken(thing.label), group_of(thing)) if kind}
    attributes = {spoken(word) for thing in things for word in thing.attributes}
    return Reader([Scene(1, 1, things)]), Lexicon(sorted(kinds), sorted(attributes))


def _colour_shares(scene: Scene, photo: "PhotoSource") -> list[dict[str, float]]:
    from whichone.vision.colours import colour_shares
    from whichone.vision.photo import load_photo

    return colour_shares(scene, load_photo(photo))
