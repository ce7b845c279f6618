"""Places on a shelf, as in "second row, fifth bin" or "row 2, column 5"."""

import re

_ORDINALS = [
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
]
_COUNT = rf"(?P<count>{'|'.join(_ORDINALS)}|last|\d+(?:st|nd|rd|th))"
_SIDE = r"(?P<side>left|right|top|bottom|upper|lower)"
_FROM = rf"(?: (?:from|on) (?:the )?{_SIDE})?"
_LINE = r"(?P<line>row|shelf|level|column)"
_LEAD = r"(?:\b(?:in|on|of|at) (?:the )?)?\b"
_LINES = [
    re.compile(rf"{_LEAD}{pattern}\b")
    for pattern in (
        rf"{_COUNT} (?:from the \w+ )?{_LINE}{_FROM}",
        rf"{_SIDE}(?:most)? {_LINE}",
        rf"{_LINE} (?P<count>\d+)",
    )
]
_ALONG = re.compile(rf"\b{_COUNT}(?P<name>(?: (?!from\b)\w+){{0,3}}(?= from))?{_FROM}\b")
_END = re.compile(rf"{_LEAD}(?:far )?{_SIDE}(?:most)?\b(?! (?:of|half|side|quarter))")
_SAME = {"upper": "top", "lower": "bottom"}
_OPPOSITE = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}


def shelf_places_in(text: str) -> tuple[list[tuple[str, int]], str]:
    """Each side with the count from it, and the rest of the text."""
    places, rest = [], text.lower().replace("-", " ")

    def take(found: re.Match[str], usual: str) -> str:
        said = found.groupdict()
        side, count = said.get("side") or usual, said.get("count") or "1"
        side = _SAME.get(side, side)
        if count == "last":
            places.append((_OPPOSITE[side], 1))
        elif count in _ORDINALS:
            places.append((side, _ORDINALS.index(count) + 1))
        else:
            places.append((side, int(count.rstrip("stndrh"))))
        return said.get("name") or ""

    for pattern in _LINES:
        rest = pattern.sub(lambda m: take(m, "left" if m["line"] == "column" else "top"), rest)
    in_line = bool(places)
    along = "top" if in_line and places[0][0] in ("left", "right") else "left"
    rest = _END.sub(lambda m: take(m, ""), _ALONG.sub(lambda m: take(m, along), rest))
    # A lone "on the left" is no count, but "the bottom right bin" is the one in the corner.
    return (places, rest) if in_line or len(places) > 1 else ([], text)
