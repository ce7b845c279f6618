"""A question's frame: the words at either end that only say that it is about the target.

In "Could the thing you picked be a cup, perhaps?", all but "a cup" is frame. No grammar is needed:
a frame is any run of words that say nothing of what or where the object is.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

_MAX_LENGTH = 500  # In characters.
_LONGEST_ENDING = 20  # In words.
_DOUBTFUL = 4  # How many of a frame's words beside the body may belong to it, as "the" may.
_CONTRACTIONS = {"n't": " not", "'re": " are", "'ve": " have", "'m": " am", "'d": " would"}


def _any_of(words: str, *phrases: str) -> list[re.Pattern[str]]:
    return [re.compile(f"(?:{'|'.join(some)})(?: |$)") for some in (phrases, words.split())]


_WHICH = "secret|hidden|mystery|chosen|selected|intended|unknown|desired|highlighted|marked|correct"
_EMPTY = _any_of(
    """it its this that which the your yours our my one object item thing target choice pick answer
    region location position is are am was were be been being do does did could would might can may
    will must should shall happens? appears? seems? lies? sits? considered classified described
    you we i me if whether true possible likely ok okay so and but then now well hm+ um+ oh hey hi
    hello alright great good thanks sorry please finally here again just instead also perhaps maybe
    possibly probably actually really indeed currently definitely certainly simply basically
    selection referent entity subject [,:.)-]""",
    r"(?:question |q ?|^)\d* ?[:.)]",
    f"(?:(?<=the )|(?<=our ))(?:{_WHICH})",
    "(?:in|on) (?:your )?(?:mind|head)|have you|in question|of interest",
    "of (?:some|any) (?:kind|sort|type)|the case|of (?:your choice|yours)",
    "(?:how|what) about|what(?= you| we| i )|(?:by )?any chance|by chance|in fact|in that case",
    "(?:counts?|qualif(?:y|ies)|belongs?|falls?) (?:as|to|into|under)|category|class|has to|to be",
    "to (?:check|confirm|be sure|make sure|clarify)|(?:fair|safe|correct|right) to|all right",
    "(?:answer )?yes or no|true or false|or not|right now|got it|i see|thank you|in the picture",
    "(?<=[,.-] )(?:right|correct|yes|yeah|no)|(?:(?<= i )|(?<=that )|(?<= it ))(?:right|correct)",
    "(?<=it )as|(?<=ed )as|let me|tell me",
)
# These are frame only when a person does them: "is it looking at the dog?" says something.
_OF_A_PERSON = _any_of(
    """(?:think|guess|imagin|pictur|say|ask|assum|suppos|believ|suspect|wonder)(?:e|ed|ing)?
    cho(?:o?se|sen|osing) pick(?:ed)? select(?:ed)? meant? want(?:ed)? need have had got bet
    reckon know call describe consider classify find confirm agree identify after look to""",
    "(?:think|thinking|thought|talking) (?:of|about)|(?:look|search)(?:ing)? for|refer(?:ring)? to",
    "(?:point|look)ing (?:at|to)|(?:trying|like|want|need|going) to|settled on|(?<=right )in",
)
_PERSON = re.compile(r"\b(?:you|we|i|me|my)\b")
_ASKS_WHAT_IT_IS = re.compile(
    r"\b(?:is|was) \w|\w (?:is|was|be|thinking|looking|mean|pick|choose) "
)
_MID_PHRASE = re.compile(rf"\b(?:(?:the|your|our|my)(?: (?:{_WHICH}))?|one) $")
"""No body starts after these: "the cup on the left" is not "a cup on the left"."""
_LEAD_IN = re.compile(
    r"(?!if )(?:(?!\b(?:not|or|never|false|wrong|doubt)\b).)*"
    r"(?:[,:)]|(?:\b(?:that|whether|if|say|think|assume|guess|suppose))(?= \w+(?: \w+){0,2} is )) "
    r"(?=(?:(?:is|was|could|would|might|can|are|do|did|does|have) )?"
    r"(?:it|you|your|the (?:object|item|thing|target)) \S+)"
)
"""Any words at all, up to the clause that asks: "Quick question: is it", "I dare say it is"."""


@lru_cache(maxsize=1 << 14)
def bodies_of(question: str) -> tuple[str, ...]:
    """What may be left without the frame, the longest first: a frame's words have other uses."""
    return tuple(dict.fromkeys(body for text in _sentences(question) for _, body in _splits(text)))


def unframed(question: str) -> str:
    """The question as "is it ...?", if it asks what the object is. Otherwise as it stands."""
    splits = [split for text in _sentences(question) for split in _splits(text)]
    if splits and _ASKS_WHAT_IT_IS.search(splits[-1][0]):
        return f"is it {splits[-1][1]}?"
    return question


def _sentences(question: str) -> list[str]:
    """All of it, its last sentence and its last clause: in lower case, with words set apart."""
    if len(question) > _MAX_LENGTH:
        return []
    text = unicodedata.normalize("NFKC", question).lower().replace("\u2019", "'")
    text = " ".join(re.sub(r'["*`\u201c\u201d]|\(yes(?:/| or )no\)', " ", text).split())
    # "Isn't it a cup?" gets a yes from a cup, and "It isn't a cup, is it?" a no from a dog.
    text = re.sub(r"(^|[,.] )(\w+)n't\b", r"\1\2", text)
    text = re.sub(r"(?:n't| not)(?= .*, (?:is|would|could) it\W*$)", "", text)
    for short, full in _CONTRACTIONS.items():
        text = text.replace(short, full)
    text = re.sub(r"\b(it|that|what|object)'s\b", r"\1 is", text)
    text = re.sub(
        r"\b(?:the|this) (?:image|photo|photograph|scene|frame|picture)\b", "the picture", text
    )
    text = re.sub(r"\?+ (?:please )?(?:answer|reply|say|yes)\b[^?]*\?*$", "", text).strip(" ?!.'-")
    text = re.sub(
        r"^((?:it|the \w+|your \w+) is .*(?<!the)(?<!top)(?<!bottom)(?<!far)) right$", r"\1", text
    )
    text = re.sub(r"([,:)])[,:)]* ?|[.!]+ ", lambda mark: f" {mark[1] or '.'} ", text)
    text = " ".join(text.split())
    if re.match(r"(?:which|what (?:is|was))\b", text):  # It asks for no yes or no.
        return []
    lead_in = _LEAD_IN.match(last := text.rpartition(" . ")[2])
    return list(dict.fromkeys([text, last, last[lead_in.end() :] if lead_in else last]))


def _splits(text: str) -> Iterator[tuple[str, str]]:
    """A frame's opening, and the body that is left between it and a frame's ending."""
    places = [space.end() for space in re.finditer(" ", text)][-_LONGEST_ENDING:]
    ends = [place for place in places if len(text) in _frame_ends(text, place)]
    ends = [place for place in ends if not text.startswith("one", place)]  # As in "the left one".
    starts = [place for place in _frame_ends(text, 0) if not _MID_PHRASE.search(text, 0, place)]
    for start in sorted(starts)[-_DOUBTFUL:]:
        for end in (len(text), *reversed(ends[:_DOUBTFUL])):
            if start < end:
                yield text[:start], text[start:end].strip().replace(" ,", ",")


def _frame_ends(text: str, start: int) -> set[int]:
    """The places that a run of frame words from `start` can reach."""
    reached, waiting = {start}, [start]
    while waiting:
        place = waiting.pop()
        for words in _EMPTY + _OF_A_PERSON if _PERSON.search(text, 0, place) else _EMPTY:
            if (found := words.match(text, place)) and found.end() not in reached:
                reached.add(found.end())
                waiting.append(found.end())
    return reached
