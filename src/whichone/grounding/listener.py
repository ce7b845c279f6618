"""What is needed to read anything that is said about one view."""

import re
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from whichone.data.scenes import check_size
from whichone.game import View
from whichone.grounding.judging import Judge
from whichone.language.attributes import attributes_of, relations_of
from whichone.language.english.dictionary import is_word
from whichone.language.english.lexicon import Lexicon, Term
from whichone.language.english.parsing import Description
from whichone.language.english.shelves import shelf_places_in
from whichone.language.labels import COCO_SUPERCATEGORY
from whichone.language.meaning import SIDES, Flags
from whichone.language.phrasing import Reader
from whichone.vision.siglip import siglip

MAX_LENGTH = 500
"""In characters. Longer text is no single question, and is not judged."""
DENIAL = re.compile(r"\b(?:not|without|except)\b.*?(?:,|\bbut\b|$)")
"""A vision model is not told these words: it would look for what they deny."""

lexicon_of = lru_cache(maxsize=256)(Lexicon)


class Listener:
    def __init__(self, view: View) -> None:
        check_size(view.scene)
        self.view, self.judge = view, Judge(view)
        scene = view.scene
        kinds = {kind for kind in self.judge.layout.members if kind not in COCO_SUPERCATEGORY}
        attributes = {one for thing in scene.objects for one in attributes_of(thing)}
        relations = {name for thing in scene.objects for name, _ in relations_of(thing, scene)}
        self._lexicon = lexicon_of(
            tuple(sorted(kinds)), tuple(sorted(attributes, key=str)), tuple(sorted(relations))
        )

    @cached_property
    def reader(self) -> Reader:
        """Of the agents' own strict language."""
        return Reader([self.view.scene])

    def terms(self, text: str) -> list[Term]:
        return self._lexicon.terms(text)

    def understands(self, said: Description) -> bool:
        """Whether its words mean something, to the rules or to the model."""
        if replace(said, unknown=[], marks=set(), words="") != Description():
            return True
        real = [is_word(word.split()[0]) or self._model_knows(word) for word in said.unknown]
        return 2 * sum(real) > len(real) or "viewer" in said.marks

    def on_shelf(self, text: str) -> tuple[Flags | None, str]:
        """The objects at the place on a shelf that the text names, if any, and its other words."""
        places, rest = shelf_places_in(text)
        if not places or DENIAL.search(text.lower()) or not self.judge.layout.shelf.any():
            return None, text
        shelf = self.judge.layout.shelf
        return np.all([shelf[SIDES.index(side)] == count for side, count in places], axis=0), rest

    def _model_knows(self, word: str) -> bool:
        return bool(self.judge.sight) and len(word) > 3 and word.isalpha() and siglip().knows(word)


listener_of = lru_cache(maxsize=4)(Listener)
