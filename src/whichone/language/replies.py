"""What a person says back to a question: a verdict, words about the object, or both."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from whichone.errors import InputError
from whichone.game import Answer
from whichone.language.colour_names import COLOUR_OF
from whichone.language.english.requests import any_of, thing_asked_for, tidied

MAX_LENGTH = 300
"""The most characters in a reply."""


class Reply(NamedTuple):
    answer: Answer | None = None
    description: str | None = None
    """Words that are true of the object, such as "the blue one" or "not red"."""
    other: bool = False
    """Whether it says "the other one" or "not that one"."""
    ambiguous: bool = False
    """Whether either the answer or the description is meant, as by "right" with no question."""


# Contractions are spelled out before these are looked for.
_YES = (
    "y, true, right, correct, sure, affirmative, positive, indeed, "
    "exactly, precisely, absolutely, definitely, certainly, totally, of course, for sure, "
    "sure thing, probably, likely, most likely, mostly, pretty much, uh huh, uh-huh, mhm, mm-hmm, "
    "mm hmm, mmhmm, aye, bingo, spot on, perfect, good, great, good guess, well done, you bet, "
    "you got it, you have got it, got it, you found it, you are right, you are correct, roger, "
    "confirmed, agreed, it is, it does, it has, they are, he is, she is, it sure is, that is it, "
    "that is the one, it is that one, that one, this one, that is right, that is correct, "
    "that is true, that is him, that is her, that will do, go ahead, go for it, do it, please do, "
    "that is the one i want, that is the one i mean, that is what i want, that is what i meant, "
    "i do, it is a yes, that is a yes, very much so, indeed it is, i am sure, i am pretty sure, "
    "sure is, why not, more or less, i guess, i suppose, looks like it, seems so, sounds right, "
    "looks right, \U0001f44d"
)
_NO = (
    "n, false, wrong, incorrect, negative, never, not, not really, not at all, not quite, "
    "not exactly, not even close, not close, not so, not true, not right, not correct, no way, "
    "no chance, unlikely, hardly, almost, nearly, close, uh-uh, uh uh, nuh-uh, nuh uh, mm-mm, nay, "
    "neither, neither one, neither of them, neither of those, neither of these, none, "
    "none of them, none of those, none of these, none of the above, it is not, it does not, "
    "it has not, they are not, he is not, she is not, that is wrong, that is not right, "
    "that is not correct, that is incorrect, you are wrong, try again, guess again, keep looking, "
    "i doubt it, doubt it, far from it, keep going, i do not, it is a no, that is a no, "
    "it sure is not, none of these are right, not that i know of, not that i can see, "
    "not as far as i know, wrong guess, \U0001f44e"
)
_DONT_KNOW = (
    "n/a, na, n a, dk, idk, dunno, i dunno, unsure, uncertain, unknown, unclear, skip, skip it, "
    "skip that, pass, next question, not applicable, does not apply, who knows, beats me, "
    "could be, might be, it could be, it might be, it may be, kind of, sort of, kinda, sorta, "
    "partly, somewhat, a bit, yes and no, it depends, depends, i forget, i forgot, whichever, "
    "either, either one, any, whatever, ask something else, ask me something else, "
    "you tell me"
)
_THINK = r"(?:i (?:would )?)?(?:think|believe|guess|suppose|reckon|say)"
_AFRAID = r"(?:i am )?afraid"
_SURELY = any_of("absolutely, definitely, certainly, of course, probably, most likely, sadly")
# A verdict ends its clause or stands before a new one, unlike "right" in "right of the cup".
_ENDS = r"(?=$| (?:the|an?|it|that|i|but|and|yes|no|please|thanks?|though|sorry)\b)"
_VERDICTS = [
    (answer, re.compile(pattern))
    for answer, pattern in (
        (
            Answer.NA,
            r"(?:i am |i have |it is |it |i )?(?:really |honestly |just )?"
            r"(?:(?:do|does|can|could) not (?:really |quite )?"
            r"(?:know|tell|say|see|remember|recall|understand|care|mind|matter)|"
            r"not (?:really |quite |too |so |entirely )?(?:sure|certain)|"
            r"(?:no|not a) (?:idea|clue)|"
            r"(?:hard|difficult|too close|no way) to (?:say|tell|see|call))"
            r"\b(?:(?! but | maybe | probably ).)*",
        ),
        (Answer.NO, rf"(?:yeah no|(?:it is )?(?:{_THINK}|{_AFRAID}|{_SURELY}|maybe) not)$"),
        (Answer.NO, rf"(?:i )?(?:do|would) not (?:think|believe|say) (?:so|it is$){_ENDS}"),
        (Answer.NO, rf"{any_of(_NO)}(?:$|(?= (?:but|please|thanks?|sorry|i think|though)\b))"),
        (Answer.NA, rf"{any_of(_DONT_KNOW)}(?:$|(?= (?:but|please|sorry)\b))"),
        (Answer.YES, rf"(?:{_THINK}|{_AFRAID}) so{_ENDS}"),
        (
            Answer.YES,
            rf"{any_of(_YES)}(?:$|(?= (?:but|please|thanks?|yes|i think|that (?:is|one))\b))",
        ),
        (Answer.YES, rf"{any_of('sure, correct, exactly, right')}(?= (?:the|it)\b)"),
        (Answer.YES, r"(?:y+e+s+|y+e+a+h*|y+[eu]+p+|ya+[hs]?|ye+h?|yse|yess?ir)(?![\w'-])"),
        (Answer.NO, r"(?:n+o+|no+pe+|na+h+|naw|nop)(?![\w'-])"),
    )
]
_MAYBE = any_of("maybe, perhaps, possibly")
_OKAY = any_of("ok, okay, alright, all right, fine")
_HEDGE = any_of("kind of, sort of, kinda, sorta, partly, somewhat, a bit")
_CORRECTION = any_of("wait, actually, sorry, oops, i mean, i meant, my mistake, my bad")
# Their nouns name no object: neither praise, nor a form of address, nor a plea for time.
_ASIDE = (
    r"(?:(?:good|nice|great|clever|smart|silly|stupid|bad) "
    r"(?:boy|girl|job|work|robot|bot|one|try|question|call)|"
    r"(?:my )?(?:dude|buddy|pal|bro|friend|dear|madam|ma'am)|"
    r"(?:hold on|hang on|wait|just|give me)?(?: ?(?:a|one) (?:sec|second|minute|moment))?)$"
)
_PADDING = re.compile(
    rf"(?:{_CORRECTION}|{_MAYBE}|{_OKAY}(?= the| it|$| yes| no)|{_SURELY}|"
    rf"{_THINK}\b|{_AFRAID}|u+[hm]+\b|e+r+m*\b|[hm]+m\b|[ao]+h+\b|"
    + any_of(
        "well, so, but, and, though, please, thanks, thanks a lot, thank you, thank you very much, "
        "cheers, sir, mate, robot, honestly, really, i am sure, i am pretty sure, pretty sure, "
        "let me see, i said, i told you, like i said, as i said, unfortunately"
    )
    + r")(?! (?:arm|hand|gripper)\b)"
)
_TRAILING = re.compile(
    rf"(?: (?:{_MAYBE}|i think|i guess|i believe|though|instead|actually|please|thanks))+$"
)
_SUBJECT = r"(?:it|that|this|he|she|they|mine|the one i (?:want|mean)) (?:is|are|was)"
_NOT_THAT = re.compile(
    r"(?:not (?:that|this|those|these|it$|him$|her$|the one$)|(?:the |a )?(?:wrong|different)|"
    r"(?:try |the |other )*(?:other|another)(?! (?:side|end|way|half|corner|hand|than)\b)|"
    r"something else)(?![\w'])(?! (?:big|small|tall|far|close|high|low|long)$) ?"
)
_AFTER_NO = re.compile(
    any_of(
        "the, a, an, it, that, this, i, he, she, they, my, not, on, in, at, to, by, near, next, "
        "behind, under, above, below, left, right, top, bottom, more, further, farther, other, "
        f"another, something, try, give, get, hand, take, {', '.join(COLOUR_OF)}"
    )
    + r"|\w+(?:ger|ller|her|wer|ser|ter|est|most)\b|.* one\b"
)


def read_reply(text: str | bool, question: str | None = None) -> Reply:
    """Split a reply into its parts. Whether the description means anything is not judged here.

    Given the question, words that only echo it are a verdict: "not red" to "is it red?" is a no.
    """
    words = _spelled_out(text)
    asked = _spelled_out(question[:MAX_LENGTH]) if question else ""
    if words.strip(".!") == "right":
        if not question:
            return Reply(Answer.YES, "right", ambiguous=True)
        if re.search(r"\bleft", asked):
            return Reply(None, "on the right")
    answer, clauses = _verdict_and_rest(words, asked)
    described, other = [], False
    for clause in clauses:
        if found := _NOT_THAT.match(clause):
            other, rest = True, clause[found.end() :]
            # "Not that mug" still asks for a mug, but "not that red one" may not for a red one.
            if clause.startswith("not") and " " in rest:
                rest = ""
            clause = "" if rest in ("", "one", "ones", "thing", "object") else f"the {rest}"
        if echo := _echo(clause, asked):
            answer = answer or echo
        elif clause:
            described.append(clause)
    reply = Reply(answer, ", ".join(described) or None, other)
    if reply == Reply():
        raise InputError(f"{str(text)[:40]!r} is not an answer. Say yes, no, or don't know.")
    return reply


def _spelled_out(text: str | bool) -> str:
    words = "" if text is None else str(text)
    if len(words) > MAX_LENGTH:
        raise InputError(f"A reply may have {MAX_LENGTH} characters, not {len(words)}.")
    words = tidied(words).strip("'")
    for short, full in (
        (r"\bcan'?t\b|\bcannot\b", "can not"),
        (r"\b(is|are|was|do|does|has|have|could|would)n'?t\b", r"\1 not"),
        (r"\b(it|that)'?s\b|\b(he|she|one)'s\b", r"\1\2 is"),
        (r"\bain'?t\b", "is not"),
        (r"\bi'?m\b", "i am"),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"\bi'd\b", "i would"),
        (r"'ll\b", " will"),
    ):
        words = re.sub(short, full, words)
    return words


def _verdict_and_rest(words: str, asked: str) -> tuple[Answer | None, list[str]]:
    if re.fullmatch(r"\?+[.!]*", words):
        return Answer.NA, []
    answer, corrected = None, False
    rest: list[str] = []
    if_alone = None  # "Maybe" and "okay" are verdicts only where nothing else is said.
    for clause in re.split(
        r"[,;:.!?\u2026]+(?!\d)| -+ |[\u2013\u2014()]| (?=but not th)|(?<! a) (?=yes$)", words
    ):
        clause = clause.strip()
        while clause:
            if clause == "right" and (rest or answer is Answer.NO):
                break  # "No, right" is a side.
            if re.match(_ASIDE, clause) or (clause == "man" and answer is Answer.YES):
                corrected, clause = corrected or clause == "wait", ""
            elif verdict := _verdict_in(clause):
                said, length = verdict
                if {answer, said} == {Answer.YES, Answer.NO} and not corrected:
                    raise InputError(f"{words[:40]!r} says both yes and no. Say one of them.")
                # "Yes, kind of" is still a yes.
                answer = answer if answer and re.match(_HEDGE, clause) else said
                bare_no = clause[:length] == "no"
                clause = clause[length:].strip()
                if bare_no and _is_denied(clause, asked):
                    clause = ""
            elif padding := _PADDING.match(clause):
                corrected |= bool(re.match(_CORRECTION, clause))
                if re.match(f"{_MAYBE}|{_OKAY}", clause):
                    if_alone = Answer.NA if re.match(_MAYBE, clause) else Answer.YES
                clause = clause[padding.end() :].strip()
            else:
                break
        if described := _description(clause):
            if re.match(r"i (?:want|mean|meant|need|said)\b", clause):
                # "That is a cup, I want the bowl" describes no cup.
                rest = [earlier for earlier in rest if not earlier.startswith(("a ", "an "))]
            rest.append(described)
    return answer or (None if rest else if_alone), rest


def _verdict_in(clause: str) -> tuple[Answer, int] | None:
    """The verdict that the clause begins with, and its length."""
    for answer, pattern in _VERDICTS:
        if found := pattern.match(clause):
            return answer, found.end()
    return None


def _is_denied(after_no: str, asked: str) -> bool:
    """Speech has no commas: "no blue" says that it is blue, and "no handle" that it has none."""
    if _verdict_in(after_no) or _PADDING.match(after_no):
        return False
    if asked and set(_content(after_no)) <= set(_content(asked)):
        return not after_no.startswith(("the ", "it ", "on ", "not "))
    return not asked and not _AFTER_NO.match(after_no)


def _description(clause: str) -> str:
    clause = _TRAILING.sub("", clause)
    denial = r"(?:i )?(?:do|did) not (?:think|believe|want|mean|need)(?: that(?= it))? "
    if found := re.match(denial, clause):
        return "not " + re.sub(rf"^{_SUBJECT} ", "", clause[found.end() :])
    if clause.endswith("one is wrong"):
        return "not that one"
    if found := re.search(r"(?:^|\bis )too (\w+)$", clause):
        return f"not {found[1]}"  # "That one is too big."
    clause = re.sub(rf"^{_SUBJECT} (?:(?:{_SURELY}|actually) )?", "", clause)
    clause = re.sub(r"^(?:go|look|try) (?!for\b|at\b|to the \w+ [a-z])", "", clause)
    return clause if clause.startswith("not ") else thing_asked_for(clause)


_EMPTY_WORDS = frozenset(
    ["is", "are", "does", "do", "you", "mean", "it", "the", "a", "an", "one", "that", "please"]
)
_PLACE_PADDING = frozenset(["on", "in", "at", "to", "side", "half", "of"])


def _content(words: str) -> list[str]:
    found = re.findall(r"\w+", words.replace("gray", "grey").replace("centre", "center"))
    return [word for word in found if word not in _EMPTY_WORDS]


def _echo(clause: str, question: str) -> Answer | None:
    said, asked = _content(clause), _content(question)
    if asked and said == asked:
        return Answer.YES
    return Answer.NO if asked and said == ["not", *asked] else None


_PLACES_IN_A_LIST = {
    0: "first, 1st, former, 1, number one, number 1",
    1: "second, 2nd, 2, two, number two, number 2",
    2: "third, 3rd, 3, three, number three, number 3",
    3: "fourth, 4th, 4, four, number four, number 4",
    -1: "last, latter",
}


def chosen_option(text: str | bool, options: Sequence[str]) -> int | None:
    """Which option a reply picks, by its words or its place. None if it picks no single one."""
    reply = read_reply(text)
    if not reply.description or reply.other or reply.answer is Answer.NA:
        return None
    offered = [set(_content(_spelled_out(option))) for option in options]
    left = set(range(len(options)))
    for clause in re.split(r", | (?=not )", reply.description):
        denied = clause.startswith("not ")
        named = _named(_content(clause.removeprefix("not ")), offered)
        if named is None:
            return None  # It says more than the options do, so it is a description.
        left &= left - named if denied else named
    return left.pop() if len(left) == 1 else None


def _named(said: list[str], offered: list[set[str]]) -> set[int] | None:
    """The options that these words stand for."""
    if exact := {index for index, words in enumerate(offered) if set(said) == words}:
        return exact
    telling = set(said) - _PLACE_PADDING - {"option", "choice"}
    if fitting := {index for index, words in enumerate(offered) if telling and telling <= words}:
        return fitting
    phrase = " ".join(word for word in said if word in telling)
    for place, names in _PLACES_IN_A_LIST.items():
        if phrase in names.split(", ") and place < len(offered):
            return {place % len(offered)}
    return None
