"""Other people's wordings of the script's meanings: "Are you thinking of a dog?" is "is it a dog?".

A question is a frame around a body. The frame is taken off, and the body's words are swapped for
the script's until the strict `Reader` reads it. So a rewording never has a meaning of its own.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from whichone.language.meaning import Meaning
from whichone.language.phrasing import Reader

_MAX_LENGTH = 500  # In characters.

_YOU = "(?:you|we|i)"
_SOUGHT = (
    "(?:thinking (?:of|about)|(?:looking|searching) for|referring to|talking about|after"
    "|pointing (?:at|to)|trying to (?:find|guess|identify))"
)
_CHOSE = "(?:cho(?:o?se|sen)|pick(?:ed)?|select(?:ed)?|meant?|want(?:ed)?|need|thought of|think of)"
_IN_MIND = "(?:in|on) (?:your )?mind"
_OF_YOURS = (
    f"{_YOU} (?:(?:are|were|am) {_SOUGHT}|(?:have|had) (?:got )?{_IN_MIND}|(?:have )?{_CHOSE})"
)
_WHICH = "(?:secret|hidden|target|mystery|chosen|selected|intended|correct|unknown|desired)"
_THING = (
    f"(?:the|your|this|that|our|my) (?:{_WHICH} )*"
    "(?:object|item|thing|one|target|choice|pick|answer)"
    f"(?: (?:(?:that |which )?{_OF_YOURS}|in question|of interest|{_IN_MIND}|in the picture))?"
)
_IT = f"(?:{_THING}|what {_OF_YOURS}|it|this|that|yours)"
_MODAL = "(?:could|would|might|can|may|will|must|should)"
_SEEMS = "(?:(?:happens?|appears?|seems?|has) to be|counts? as|qualif(?:y|ies) as|lies?|appears?)"

# Words before a question that do not change what is asked.
_LEAD_IN = re.compile(
    r"(?:(?:q|question|round|turn) ?\d*|\d+|(?:(?:my|the|one) )?(?:first|next|last|final|more) "
    "question(?: is)?|ok(?:ay)?|so|and|but|then|now|next|well|hm+|um+|alright|all right|great|good"
    "|thanks|thank you|sorry|please|finally|first|in that case|got it|i see|yes or no|true or false"
    "|just to (?:check|confirm|be sure|make sure)|to (?:confirm|be sure|clarify)"
    "|let me (?:guess|ask)"
    "|(?:(?:can|could|would|will) you (?:please )?)?(?:tell me|confirm|say|agree|let me know)"
    "|(?:i (?:would like|want|need) to|do you|may i) (?:know|ask)|i (?:wonder|(?:am|was) wondering)"
    "|(?:i|do you) (?:think|guess|bet|believe|suppose|assume|suspect|take it)|my guess is"
    "|(?:is it|would it be) (?:true|correct|right|the case|(?:fair|safe|correct|true) to say)"
    "|(?:am i|would i be) (?:right|correct)(?: (?:in|to) (?:think|say|assum|guess)\\w*)?"
    r")(?:[,:.)]* (?:that (?!is )|if |whether (?:or not )?)?)"
)
_HEDGE = re.compile(
    r",? ?\b(?:perhaps|maybe|possibly|probably|actually|really|indeed|also|by (?:any )?chance"
    r"|in fact|currently|instead)\b,?"
)
_TAG = re.compile(
    r"(?:(?:,| -|\.) (?:(?:is that |am i )?(?:right|correct)|true|yes|no|is it|is not it|is it not"
    r"|are not you|do not you|did not you)|,? (?:then|please|or not|(?:answer )?yes or no))+$"
)
_FRAMES = [
    re.compile(frame)
    for frame in (
        f"(?:is|was) (?:not )?{_IT},? (?P<body>.+)",  # "Isn't it a cup?" gets a yes from a cup.
        f"{_MODAL} {_IT} be (?P<body>.+)",
        f"(?:does|did) (?:not )?{_IT} {_SEEMS} (?P<body>.+)",
        f"(?P<statement>){_IT} (?:is|was|{_MODAL} be|{_SEEMS}) (?P<body>.+)",
        f"(?:are|were|am) {_YOU} {_SOUGHT} (?P<body>.+)",
        f"(?:{_MODAL} {_YOU} be|(?P<statement>){_YOU} (?:are|were|am)) {_SOUGHT} (?P<body>.+)",
        f"(?:(?:do|did|have|{_MODAL}) |(?P<statement>))you (?:have )?{_CHOSE} (?P<body>.+)",
        f"(?:do you have|have you(?: got)?|you have) (?P<body>.+) {_IN_MIND}",
        f"(?:would|{_MODAL}) (?:you|i) (?:call|describe|consider|classify|find) {_IT} (?P<body>.+)",
        f"(?:is|was) (?P<body>.+) (?:{_THING}|what {_OF_YOURS})",
        f"does {_IT} (?:belong to|fall (?:into|under|in)) the (?P<body>.+) (?:category|class)",
        "(?:how|what) about (?P<body>.+)",
        "(?:is )?(?P<body>.+)",
    )
]

_SIDE, _AT = "(left|right|top|bottom)", "(?:on|in|at|to|towards?|within)"
_PART = "(?:side|half|part|portion|section|area|region)"
_END = "(?= or |$)"
_KIND = r"((?:(?!or )[\w-]+ )*?[\w-]+)"
# In order, each on what the earlier ones left.
_SWAPS = [
    (re.compile(rf"\b{words}\b"), script)
    for words, script in (
        ("^(?:as|to be|(?:considered|classified|described)(?: as| to be)?) ", ""),
        ("(?:located|positioned|situated|placed|found|somewhere|anywhere|either) ", ""),
        ("(?:something|anything) (?:other than|but|besides|except) ", "not "),
        ("^neither (.+) nor ", r"not \1 or "),
        ("nor", "or"),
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
    if len(question) > _MAX_LENGTH:
        return ()
    bodies = (words for body in _bodies(_sentence(question)) for words in _in_our_words(body))
    return tuple(dict.fromkeys(f"is it {body}?" for body in bodies))


def _sentence(question: str) -> str:
    """The sentence that asks, in lower case, with its contractions spelled out."""
    text = unicodedata.normalize("NFKC", question).lower().replace("\u2019", "'")
    text = " ".join(re.sub(r'["*`\u201c\u201d]|\(yes(?:/| or )no\)', " ", text).split())
    for short, full in (("n't", " not"), ("'re", " are"), ("'ve", " have"), ("'m", " am")):
        text = text.replace(short, full)
    text = re.sub(r"\b(it|that|what|object)'s\b|^(it)s\b", r"\1\2 is", text)
    text = re.sub(
        r"\b(?:the|this) (?:image|photo|photograph|scene|frame|picture)\b", "the picture", text
    )
    # Remarks may come before the question, and a plea for a short answer after it.
    text = re.sub(r"\?+ (?:please )?(?:answer|reply|say|yes)\b[^?]*\?*$", "", text)
    text = re.sub(r"^[^?]*[.!] (?=\S+ \S+ \S+)(?!is that (?:right|correct)|am i )", "", text)
    return text.strip(" ?!.'-")


def _bodies(sentence: str) -> Iterator[str]:
    sentence = " ".join(_HEDGE.sub(" ", sentence).split()).removeprefix("in the picture, ")
    if sentence.endswith(", is it"):  # "It isn't a cup, is it?" gets a no from a dog.
        sentence = sentence.replace(" is not ", " is ", 1)
    sentence = _TAG.sub("", sentence)
    yield from _unframed(sentence)
    while lead_in := _LEAD_IN.match(sentence):
        sentence = sentence[lead_in.end() :]
        yield from _unframed(sentence)


def _unframed(sentence: str) -> Iterator[str]:
    for frame in _FRAMES:
        if found := frame.fullmatch(sentence):
            body = re.sub(r",? or |, (?=an? )", " or ", found["body"])
            yield body
            if found.groupdict().get("statement") is not None:
                yield body.removesuffix(" right")  # A tag without its comma.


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
