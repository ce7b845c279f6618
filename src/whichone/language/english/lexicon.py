"""The word lists as one dictionary, which cuts a question into terms."""

from collections import ChainMap
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from whichone.language.colour_names import COLOUR_OF
from whichone.language.english.grammar import GRAMMAR, Role
from whichone.language.english.nouns import CLASSES, NOUNS, OTHER_GARMENTS, OTHER_THINGS, TOPS
from whichone.language.english.spelling import mended, words_of
from whichone.language.english.traits import TRAITS, USUAL_COLOURS, WHEREABOUTS
from whichone.language.labels import COCO_SUPERCATEGORY, plural

Fits = dict[str, float]
"""For each COCO label that a word may fit, the chance that it does."""


class Term(NamedTuple):
    role: Role
    value: str
    text: str = ""


def _listed(text: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in text.split(",")]


def _fits(entry: str) -> Fits:
    """Read "animal, bird 0, * .2". A label wins over its group, and a group over *."""
    stated: dict[str, float] = {}
    for item in _listed(entry):
        name, _, number = item.rpartition(" ")
        stated |= {name: float(number)} if number[0] in ".0" else {item: 1.0}
    rest = stated.get("*", 0.0)
    groups = COCO_SUPERCATEGORY.items()
    return {label: stated.get(label, stated.get(group, rest)) for label, group in groups}


def _by_first_phrase(table: dict[str, str]) -> dict[str, Fits]:
    return {_listed(phrases)[0]: _fits(entry) for phrases, entry in table.items()}


_NOUNS = (
    {label: label for label in COCO_SUPERCATEGORY}
    | dict.fromkeys(_listed(OTHER_THINGS), "* 0")
    | NOUNS
    | CLASSES
)
NOUN_FITS = _by_first_phrase(_NOUNS)
TRAIT_FITS = _by_first_phrase(TRAITS)
CLASS_NAMES = frozenset(_by_first_phrase(CLASSES))
PLACE_FITS = {name: _fits(entry) for names, entry in WHEREABOUTS.items() for name in _listed(names)}
COLOUR_FITS = {
    colour: _fits(f"* .42, {USUAL_COLOURS.get(colour, '* .38')}") for colour in COLOUR_OF.values()
}


def _entries() -> Iterator[tuple[str, Role, str]]:
    """Each phrase with its role and value. A later entry replaces an earlier one."""
    nouns = [(noun, Role.NOUN, _listed(row)[0]) for row in _NOUNS for noun in _listed(row)]
    nouns += [(noun, Role.GARMENT, "top") for noun in _listed(TOPS)]
    nouns += [(noun, Role.GARMENT, "other") for noun in _listed(OTHER_GARMENTS)]
    for noun, role, value in nouns:
        yield from ((many, role, value) for many in (noun + "s", plural(noun)))
    yield from ((word, Role.COLOUR, colour) for word, colour in COLOUR_OF.items())
    yield from nouns
    yield from ((trait, Role.TRAIT, _listed(row)[0]) for row in TRAITS for trait in _listed(row))
    for role, values in GRAMMAR.items():
        yield from ((text, role, value) for value, row in values.items() for text in _listed(row))


TERMS = {text: Term(role, value, text) for text, role, value in _entries()}


@lru_cache(maxsize=8192)
def familiar(label: str) -> str | None:
    """The lists' own name for a label, by its longest known ending: "leather sofa" is a couch."""
    words = words_of(label)
    endings = (TERMS.get(" ".join(words[at:])) for at in range(len(words)))
    return next((term.value for term in endings if term and term.role is Role.NOUN), None)


class Lexicon:
    """The general word lists, and before them the names that one scene brings."""

    def __init__(self, kinds: Iterable[str], attributes: Iterable[str]) -> None:
        own: dict[str, Term] = {}
        for kind in kinds:
            words = words_of(kind)
            # People shorten a "hex bolt" to a "bolt", or ask for "the hex one".
            for name in (*(word for word in words if word not in TERMS), " ".join(words)):
                if name not in TERMS or TERMS[name].role not in (Role.NOUN, Role.COLOUR):
                    own |= {text: Term(Role.NOUN, name, name) for text in (plural(name), name)}
        for attribute in attributes:
            text = " ".join(words_of(attribute))
            if text not in COLOUR_OF:
                own[text] = Term(Role.ATTRIBUTE, attribute, text)
        own.pop("", None)
        self._terms = ChainMap(own, TERMS)
        self._words = {word for text in self._terms for word in text.split()}
        self._longest = max(text.count(" ") for text in self._terms) + 1

    def terms(self, text: str) -> list[Term]:
        """The longest known phrase at each point, in order."""
        words = [word for typed in words_of(text) for word in mended(typed, self._words)]
        terms, at = [], 0
        while at < len(words):
            phrases = (" ".join(words[at : at + n]) for n in range(self._longest, 0, -1))
            phrase = next((phrase for phrase in phrases if phrase in self._terms), words[at])
            terms.append(self._terms.get(phrase) or Term(Role.UNKNOWN, "", phrase))
            at += phrase.count(" ") + 1
        return terms
