"""Other people's wordings of the script's meanings: "Are you thinking of a dog?" is "is it a dog?".

The question's frame is taken off, and its other words are swapped for the script's until the strict
`Reader` reads them. So a rewording never has a meaning of its own.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from whichone.language.frames import bodies_of
from whichone.language.meaning import Meaning
from whichone.language.phrasing import Reader

_SIDE, _AT = "(left|right|top|bottom)", "(?:on|in|at|to|towards?|within)"
_PART = "(?:side|half|part|portion|section|area|region)"
_END = "(?= or |$)"
_KIND = r"((?:(?!or )[\w-]+ )*?[\w-]+)"
# In order, each on what the earlier ones left.
_SWAPS = [
    (re.compile(rf"\b{words}\b"), script)
    for words, script in (
        ("(?:,? or|,(?= an? )) ", " or "),
        ("(?:located|positioned|situated|placed|found|somewhere|anywhere|either) ", ""),
        ("(?:something|anything) (?:other than|but|besides|except) ", "not "),
        ("^neither (.+) nor ", r"not \1 or "),
        ("nor", "or"),
        ("(?:counting|counted|starting) from", "from"),
        ("(?:something|anything|an object|an item|a thing) (?:(?:that|which) is )?", ""),
        ("(?:some|an?|any) (?:kind|type|sort|form) of (?:an? )?", "a "),
        ("1st", "first"),
        ("2nd", "second"),
        ("3rd", "third"),
        ("the 2", "the two"),
        ("the 3", "the three"),
        ("centre", "center"),
        (r"(?<=\w)-(?=left|right|most|hand|biggest|largest|smallest|highest|lowest)", " "),
        (f"{_SIDE} hand", r"\1"),
        ("(left|right|top) most", r"\1most"),
        ("bottom ?most", "lowest"),
        ("uppermost", "highest"),
        ("upper", "top"),
        ("lower(?! than)(?= )", "bottom"),
        ("near the (top|bottom) of the picture", r"in the \1 third"),
        ("(?<=\\w) (?:of|in) the (?:whole )?picture", ""),
        ("(?:on|to|at) the (left|right)(?: side)? of(?= the )", r"\1 of"),
        (f"the {_KIND} (?:that is )?(?:f[ua]rthest|most) (?:{_AT} the )?(left|right){_END}",
         r"the \2most \1"),
        (f"the {_KIND} (?:that is )?((?:second|third) )(from the {_SIDE}){_END}", r"the \2\1 \3"),
        (f"{_AT} the (top|bottom) (left|right)(?: (?:{_PART}|quarter|quadrant))?{_END}",
         r"in the \1 \2"),
        (f"(?:{_AT} |^)(?:the )?{_SIDE}(?: {_PART})?{_END}", r"in the \1 half"),
        (f"{_AT} the {_SIDE}(?:most)? third", r"in the \1 third"),
        (f"{_AT} the far (left|right)(?: side)?{_END}", r"in the \1 third"),
        (f"{_AT} the (?:middle|center)(?: (?:third|part))?{_END}", "in the middle"),
        ("(?:right next to|beside|close to|adjacent to|near to|near|alongside)(?= an? | the )",
         "next to"),
        ("(?:that|which|who) is (?=in |on |to |left |right |next |above |below )", ""),
        (" in size", ""),
        ("^an? (big|large|small|tiny) (?:object|item|thing|one)$", r"\1"),
        (f"an? (big|large|small|tiny) {_KIND}{_END}", r"a \2 that is \1"),
        (r"^one of the (\w+(?: \w+)?)s$", r"a \1"),
    )
]  # fmt: skip
_NOUN_START = re.compile(
    r"(^(?:not )?+| or )(?:an? )?+(?!the |in |on |at |one |next |left |right )"
)


def in_script(question: str, reader: Reader) -> str | None:
    """The question in words that `reader` reads, or None if it has none of the known meanings."""
    if reader.read(question) is not None:
        return question
    return next((words for words in _rewordings(question) if reader.read(words)), None)


def meaning_of(question: str, reader: Reader) -> Meaning | None:
    """`reader.read`, for any wording."""
    words = in_script(question, reader)
    return None if words is None else reader.read(words)


@lru_cache(maxsize=1 << 14)
def _rewordings(question: str) -> tuple[str, ...]:
    """The least changed come first."""
    bodies = (words for body in bodies_of(question) for words in _in_our_words(body))
    return tuple(dict.fromkeys(f"is it {body}?" for body in bodies))


def _in_our_words(body: str) -> Iterator[str]:
    yield body
    for words, script in _SWAPS:
        body, swaps = words.subn(script, body)
        if swaps:
            yield body
    if re.search(r"(?<!\ba )(?<!\ban )\borange\b", body):  # Without an article it is the colour.
        return
    for article in ("a", "an", "the"):  # People leave them out, or take the wrong one.
        yield _NOUN_START.sub(rf"\1{article} ", body)
        yield re.sub("(?<=next to )(?:an?|the) ", f"{article} ", body)
