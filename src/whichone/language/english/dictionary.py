"""Names of things and what they are kinds of, from WordNet 3.0 (Princeton University).

It lets "the hammer" be a plain no for a knife, and "the spanner" a yes for a wrench.
`benchmarks/dictionary.py` writes the file, which carries WordNet's licence.
"""

import gzip
from functools import cache, lru_cache
from importlib.resources import files

import msgspec

FILE = files(__package__) / "dictionary.json.gz"
_ENDINGS = {"s": ("",), "es": ("",), "ies": ("y",), "ves": ("f", "fe")}
_SUFFIXES = ("ing", "ed", "er", "est", "ly", "less")


class _Dictionary(msgspec.Struct):
    senses: dict[str, list[int]]
    """Each name's concepts, the commonest first."""
    parents: list[list[int]]
    ambiguous: frozenset[str]
    """Names that are more often something else, such as "saw" and "stand"."""
    verbs: frozenset[str]
    personal: frozenset[str]
    """Words for peoples, faiths and illnesses."""
    other_words: frozenset[str]


@cache
def _dictionary() -> _Dictionary:
    return msgspec.json.decode(gzip.decompress(FILE.read_bytes()), type=_Dictionary)


def singulars(word: str) -> list[str]:
    """The word, and what it might be the plural of."""
    endings = ((word.removesuffix(old), new) for old, new in _ENDINGS.items() if word.endswith(old))
    return [word, *(stem + ending for stem, new in endings for ending in new)]


def entry(name: str) -> str | None:
    """How the dictionary spells a thing's name: "screw drivers" gives "screwdriver"."""
    forms = (form for one in singulars(name) for form in (one, one.replace(" ", "")))
    return next((form for form in forms if form in _dictionary().senses), None)


def is_ambiguous(name: str) -> bool:
    return name in _dictionary().ambiguous


def is_word(word: str) -> bool:
    known = _dictionary()
    listed = (known.senses, known.other_words, known.personal)
    return any(stem in words for stem in _stems(word) for words in listed)


def is_verb(word: str) -> bool:
    return not _dictionary().verbs.isdisjoint(_stems(word))


def is_personal(word: str) -> bool:
    return not _dictionary().personal.isdisjoint(singulars(word))


def _stems(word: str) -> list[str]:
    stems = [word.removesuffix(ending) for ending in _SUFFIXES if word.endswith(ending)]
    stems += [stem + "e" for stem in stems] + [s[:-1] for s in stems if s[-1:] == s[-2:-1]]
    return singulars(word) + [stem for stem in stems if len(stem) > 2]


@lru_cache(maxsize=8192)
def head_of(label: str) -> str | None:
    """The entry for a label's longest known ending: "m8 hex bolt" gives "bolt"."""
    words = label.partition(" of ")[0].split()
    return next(filter(None, (entry(" ".join(words[at:])) for at in range(len(words)))), None)


def are_synonyms(first: str, second: str) -> bool:
    """Whether one's commonest sense is a usual sense of the other."""
    ours, theirs = _senses(first), _senses(second)
    return bool({*ours[:1]} & {*theirs[:2]} or {*theirs[:1]} & {*ours[:2]})


def may_be(name: str, kind: str) -> bool:
    """Whether in any of their senses it is that, or a sort of it."""
    kinds = set(_senses(kind))
    return any(sense in kinds or kinds & _ancestors(sense) for sense in _senses(name))


@lru_cache(maxsize=1 << 16)
def share_under(name: str, kind: str) -> float:
    """The share of a name's senses in which it is a sort of that kind."""
    senses, kinds = _senses(name), set(_senses(kind)[:2])
    return sum(bool(kinds & _ancestors(sense)) for sense in senses) / (len(senses) or 1)


def _senses(name: str) -> list[int]:
    return _dictionary().senses.get(name, [])


@cache
def _ancestors(concept: int) -> frozenset[int]:
    parents = _dictionary().parents[concept]
    return frozenset(parents).union(*map(_ancestors, parents))
