"""From typed text to words, with slips of the keyboard mended."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from importlib.resources import files
from string import ascii_lowercase

from whichone.language.english.dictionary import is_word

_LISTED = (files(__package__) / "common_words.txt").read_text("utf-8").partition("\n")[2].split()
_FREQUENCY_RANK = {word: rank for rank, word in enumerate(_LISTED)}
_GLUED = {"is", "it", "in", "on", "to", "of", "the", "from", "a"}


def words_of(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).lower().replace("/", " or ").replace("&", " and ")
    text = re.sub(r"(?<=\d) (?=(st|nd|rd|th)\b)", "", text)
    return re.findall(r"[^\W_]+", re.sub(r"['\u2019]s\b|['\u2019]", "", text))


def mended(word: str, known: Collection[str]) -> list[str]:
    """The word that was meant, or the two that were run together. A real word stays as it is."""
    if word in known or word in _FREQUENCY_RANK or len(word) < 3 or not word.isalpha():
        return [word]
    if is_word(word):
        return [word]
    near = {slip for slip in _slips(word) if slip in known or slip in _FREQUENCY_RANK}
    best = min(near, key=lambda slip: _preference(word, slip, known), default=None)
    if best and best in known and len(best) >= len(word):
        return [best]
    for first, second in ((word[:at], word[at:]) for at in range(1, len(word))):
        glued = first in _GLUED or (second in _GLUED and second != "a")
        if glued and first in known and second in known:
            return [first, second]
    if best:
        return [best]
    alike = [other for other in known if other[0] == word[0]] if len(word) >= 6 else []
    return get_close_matches(word, alike, n=1, cutoff=0.8) or [word]


def _preference(word: str, meant: str, known: Collection[str]) -> tuple[bool, bool, int, str]:
    # Swapped and doubled letters are the likeliest slips, and they leave the set of letters alone.
    rank = _FREQUENCY_RANK.get(meant, len(_LISTED))
    return set(meant) != set(word), meant not in known, rank, meant


def swaps(word: str) -> Iterator[str]:
    """With two neighbouring letters exchanged."""
    return (word[:at] + word[at : at + 2][::-1] + word[at + 2 :] for at in range(len(word) - 1))


def _slips(word: str) -> Iterator[str]:
    """Words one edit away. A different first letter mostly makes another word: moat, boat."""
    yield from swaps(word)
    for at in range(len(word) + 1):
        start, rest = word[:at], word[at:]
        if at or len(word) > 3:
            yield start + rest[1:]
        for letter in ascii_lowercase:
            yield start + letter + rest
            if at and len(word) > 3:
                yield start + letter + rest[1:]
