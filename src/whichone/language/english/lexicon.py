"""The word lists as one dictionary, which cuts a question into terms."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from whichone.language.attributes import Attribute
from whichone.language.colour_names import COLOUR_OF
from whichone.language.english.dictionary import (
    entry,
    is_ambiguous,
    is_personal,
    is_verb,
    share_under,
)
from whichone.language.english.grammar import GRAMMAR, Role
from whichone.language.english.nouns import CLASSES, NOUNS, OTHER_GARMENTS, TOPS
from whichone.language.english.spelling import mended, swaps, words_of
from whichone.language.english.traits import TRAITS, WHEREABOUTS
from whichone.language.labels import COCO_SUPERCATEGORY, plural
from whichone.language.meaning import SIZES

Fits = dict[str, float]
"""For each COCO label that a word may fit, the chance that it does."""


class Term(NamedTuple):
    role: Role
    value: str
    text: str = ""


def _listed(text: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in text.split(",")]


def _fits(row: str) -> Fits:
    """Read "animal, bird 0, * .2". A label wins over its group, and a group over *."""
    stated: dict[str, float] = {}
    for item in _listed(row):
        name, _, number = item.rpartition(" ")
        stated |= {name: float(number)} if number[0] in ".0" else {item: 1.0}
    rest = stated.get("*", 0.0)
    groups = COCO_SUPERCATEGORY.items()
    return {label: stated.get(label, stated.get(group, rest)) for label, group in groups}


def _by_first_phrase(table: dict[str, str]) -> dict[str, Fits]:
    return {_listed(phrases)[0]: _fits(row) for phrases, row in table.items()}


_NOUNS = {label: label for label in COCO_SUPERCATEGORY} | NOUNS | CLASSES
NOUN_FITS = _by_first_phrase(_NOUNS)
TRAIT_FITS = _by_first_phrase(TRAITS)
CLASS_NAMES = frozenset(_by_first_phrase(CLASSES))
PLACE_FITS = {name: _fits(row) for names, row in WHEREABOUTS.items() for name in _listed(names)}
COMMA = Term(Role.MARK, "comma")
DENIED = "!"
"""Before an attribute's words, it stands for their opposite."""

_LETTER_SIZES = {"size s": "small", "size m": "medium", "size l": "large", "size xl": "extra large"}
_KEPT_ROLES = (Role.NOUN, Role.COLOUR, Role.GARMENT, Role.MARK)  # A label does not change these.
_PAIRS = ("open closed", "open shut", "full empty", "clean dirty", "wet dry", "new old", "hot cold")
_OPPOSITES: dict[str, list[str]] = {}
for _first, _second in (pair for words in _PAIRS for pair in permutations(words.split())):
    _OPPOSITES.setdefault(_first, []).append(_second)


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


def is_top(garment: str) -> bool:
    """Whether it is worn on the upper body."""
    return garment == "top" or TERMS[garment].value == "top"


class Lexicon:
    """The names that one scene brings, then the general word lists, then the dictionary."""

    def __init__(
        self,
        kinds: Iterable[str] = (),
        attributes: Iterable[Attribute] = (),
        relations: Iterable[str] = (),
    ) -> None:
        own = dict(_kind_terms(kinds))
        for relation in relations:
            if relation not in TERMS or TERMS[relation].role is not Role.RELATION:
                own[relation] = Term(Role.RELATION, relation, relation)
        for text, attribute in _attribute_wordings(attributes):
            if text not in COLOUR_OF:
                own[text] = Term(Role.ATTRIBUTE, attribute, text)
        own.pop("", None)
        self._terms = ChainMap(own, TERMS)
        self._words = {word for text in self._terms for word in text.split()}
        # "Blot" is a word, but beside a bolt it is a slip.
        names = (name for name in own if name.isalpha() and len(name) > 3)
        self._meant = {s: name for name in names for s in swaps(name) if s not in self._words}
        self._longest = max(text.count(" ") for text in self._terms) + 1

    def terms(self, text: str) -> list[Term]:
        """The longest known phrase at each point, in order."""
        terms: list[Term] = []
        for clause in re.split(r"[,;](?!\d)", text):
            typed = (self._meant.get(word, word) for word in words_of(clause))
            words = [word for one in typed for word in mended(one, self._words)]
            terms += [COMMA] if terms else []
            while words:
                terms.append(self._first_term(words, terms))
                words = words[terms[-1].text.count(" ") + 1 :]
        return terms

    def _first_term(self, words: list[str], before: list[Term]) -> Term:
        for length in range(self._longest, 1, -1):
            if (phrase := " ".join(words[:length])) in self._terms:
                return self._terms[phrase]
        if len(words) > 1 and (compound := self._compound(*words[:2])):
            return compound
        word = words[0]
        if word in self._terms:
            return self._terms[word]
        name = entry(word)
        if is_personal(word) and (not name or share_under(name, "person") == 1):
            return Term(Role.PERSONAL, "", word)
        if name and words[1:2] != ["one"]:
            # "Saw" and "drill" name things only where a noun must stand.
            adjectives = (Role.COLOUR, Role.TRAIT, Role.ATTRIBUTE, Role.PLACE, Role.UTMOST)
            lead = [term for term in before if term.role not in (*adjectives, Role.UNKNOWN)]
            awaited = lead[-1].value in ("a", "the") if lead else len(words) == 1
            if awaited or not (is_ambiguous(name) or (word.endswith("ing") and is_verb(word))):
                return Term(Role.NOUN, name, word)
        return Term(Role.UNKNOWN, "", word)

    def _compound(self, first: str, second: str) -> Term | None:
        """A name that is no sort of its last word: a "screw driver", but not an "office chair"."""
        text, parts = f"{first} {second}", [self._terms.get(word) for word in (first, second)]
        if any(part and part.role is not Role.NOUN for part in parts):
            return None
        if (joined := self._terms.get(first + second)) and joined.role is Role.NOUN:
            return joined._replace(text=text)
        name = entry(first + second if parts[1] else text)
        if name and not (parts[1] and share_under(name, entry(second) or "")):
            return Term(Role.NOUN, name, text)
        return None


def _kind_terms(kinds: Iterable[str]) -> Iterator[tuple[str, Term]]:
    for kind in kinds:
        words = words_of(kind)
        # People shorten a "hex bolt" to a "bolt", or ask for "the hex one".
        for name in (*(word for word in words if word not in TERMS), " ".join(words)):
            if name not in TERMS or TERMS[name].role not in _KEPT_ROLES:
                forms = (plural(name), f"{name}s", name.replace(" ", ""), name)
                yield from ((text, Term(Role.NOUN, name, text)) for text in forms)


def _attribute_wordings(attributes: Iterable[Attribute]) -> Iterator[tuple[str, str]]:
    """Each way to say an attribute, with the attribute: "not open" for "closed". The last wins."""
    said = {" ".join(words_of(attribute.words)): attribute for attribute in attributes}
    for text, attribute in said.items():
        for opposite in (f"un{text}", text.removeprefix("un"), *_OPPOSITES.get(text, ())):
            yield opposite, f"{DENIED}{attribute.words}"
    for text, attribute in said.items():
        value = text.removeprefix(f"{attribute.key} ")
        if value not in TERMS or TERMS[value].role in (Role.TRAIT, Role.NUMBER):
            yield value, attribute.words
        if attribute.key and value != text:
            yield f"{value} {attribute.key}", attribute.words
        # The caller's "large" is a person's "big", and "wood" is "wooden".
        text = _LETTER_SIZES.get(text, text)
        yield text, attribute.words
        if (like := TERMS.get(text)) and (like.role is Role.TRAIT or like.value in SIZES):
            yield from ((other, attribute.words) for other, t in TERMS.items() if t[1] == like[1])
    yield from ((text, attribute.words) for text, attribute in said.items())
