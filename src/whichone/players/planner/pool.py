"""The questions that the planner may ask about a view."""

from collections.abc import Callable
from functools import lru_cache
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from whichone.language.meaning import Kind, Layout, Meaning
from whichone.language.phrasing import wordings_of
from whichone.language.repertoire import neighbour_clauses, own_clauses
from whichone.players.scripted import MAX_WORDS

_ROOM = MAX_WORDS - len(["is", "it"])
_MAX_PAIRED = 60  # The pairs of more clauses than this cost time and split no better.
_MAX_PAIRED_KINDS = 12
_MAX_ANCHORS = 6
_SURE_ANCHOR = 0.8


class Query(Struct, gc=False):
    """A question: its options are joined by "or"."""

    options: tuple[Meaning, ...]
    fits: int
    """The suspects that would answer yes, as bits."""
    words: int


@lru_cache(maxsize=1 << 16)
def _words(clause: Meaning) -> int:
    return len(wordings_of(clause)[0].split())


def exact_pool(layout: Layout) -> list[Query]:
    """Every clause that splits the objects, and a pair of clauses for each further split."""
    clauses = sorted(own_clauses(layout) + neighbour_clauses(layout), key=_words)
    pool = _singles(clauses, layout.where, layout.everything)
    shortest: dict[int, Query] = {}
    for query in pool:
        shortest.setdefault(query.fits, query)
    pairs: dict[int, Query] = {}
    paired = list(shortest.values())[:_MAX_PAIRED]
    for after, first in enumerate(paired, 1):
        for second in paired[after:]:
            if (words := first.words + 1 + second.words) > _ROOM:
                break  # The later ones are no shorter.
            fits = first.fits | second.fits
            if fits in pairs and pairs[fits].words <= words:
                continue
            if fits not in (first.fits, second.fits, layout.everything):
                pairs[fits] = Query(first.options + second.options, fits, words)
    return pool + list(pairs.values())


def person_pool(layout: Layout, where: Callable[[Meaning], int], everything: int) -> list[Query]:
    """One clause, or a choice of two kinds: a person should not have to judge two places."""
    pool = _singles(own_clauses(layout) + _beside_landmarks(layout), where, everything)
    labels = [Kind(label) for label in dict.fromkeys(layout.labels) if label]
    for first, second in combinations(labels[:_MAX_PAIRED_KINDS], 2):
        if (words := _words(first) + 1 + _words(second)) <= _ROOM:
            pool.append(Query((first, second), where(first) | where(second), words))
    return pool


def _singles(
    clauses: list[Meaning],
    where: Callable[[Meaning], int],
    everything: int,
) -> list[Query]:
    return [
        Query((clause,), fits, words)
        for clause in clauses
        if (words := _words(clause)) <= _ROOM and 0 < (fits := where(clause)) < everything
    ]


def _beside_landmarks(layout: Layout) -> list[Meaning]:
    """Position beside the few objects that a person is sure to find at once."""
    scene = layout.scene
    landmarks = [
        thing
        for thing, label in zip(scene.objects, layout.labels, strict=True)
        if thing.confidence >= _SURE_ANCHOR and len(layout.members.get(label, ())) == 1
    ]
    landmarks.sort(key=lambda thing: -thing.box.area)
    return neighbour_clauses(Layout(replace(scene, objects=tuple(landmarks[:_MAX_ANCHORS]))))
