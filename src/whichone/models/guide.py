"""Guidance: what a round's question should be about, as a few numbers for the decoder.

OCVD gives it one category. `ocvd-plus` gives it up to three clauses, each a category, an
attribute (a zone, a size or a place in an order) and an anchor.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

from whichone.data.vocabulary import Vocabulary
from whichone.game import Answer
from whichone.language.meaning import Meaning, Not
from whichone.language.phrasing import MAX_OPTIONS, PATTERNS, clauses_of, names_in, renamed

Codes = tuple[int, ...]
CLAUSE_CODES = 3 * MAX_OPTIONS
ATTRIBUTES = len(PATTERNS) + 1
_ATTRIBUTE_IDS = {pattern: index for index, pattern in enumerate(PATTERNS, 1)}


def pointed_categories(labels: Sequence[str], answers: Sequence[Answer]) -> list[str]:
    """OCVD eqs. 4 to 6: the category before any answer, and after each."""
    ranked = [label for label, _ in Counter(labels).most_common()]  # Ties keep their order.
    index, found, categories = 0, False, [ranked[0]]
    for answer in answers:
        found = found or answer is Answer.YES
        if not found:
            index = min(index + 1, len(ranked) - 1)
        categories.append(ranked[index])
    return categories


def random_categories(labels: Sequence[str], answers: Sequence[Answer], seed: str) -> list[str]:
    """The ablation of the pointer. The draws depend on the game alone, and not on its batch."""
    distinct = list(dict.fromkeys(labels))
    keys = (" ".join([seed, *answers[:rounds]]) for rounds in range(len(answers) + 1))
    return [distinct[(crc32(key.encode()) >> 8) % len(distinct)] for key in keys]


def attribute_id(clause: Meaning) -> int:
    """The clause's form, whatever names it holds."""
    return _ATTRIBUTE_IDS[renamed(clause)]


@lru_cache(maxsize=1 << 17)
def clause_codes(meaning: Meaning | None, vocabulary: Vocabulary) -> Codes:
    """Category, attribute and anchor of each clause. Zeros leave the decoder to itself."""
    codes: list[int] = []
    if meaning is not None and not isinstance(meaning, Not):
        for clause in clauses_of(meaning):
            kind, anchor = map(vocabulary.label_id, names_in(clause))
            codes += [kind, attribute_id(clause), anchor]
    return (*codes, *[0] * (CLAUSE_CODES - len(codes)))
