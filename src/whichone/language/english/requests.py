"""A request, such as "please put that bolt in the box", cut down to the thing that it names."""

import re


def any_of(phrases: str) -> str:
    """A pattern for phrases separated by commas, which prefers the longest."""
    listed = sorted((" ".join(p.split()) for p in phrases.split(",")), key=len, reverse=True)
    return rf"(?:{'|'.join(map(re.escape, listed))})(?![\w'-])"


def _not_after(words: str) -> str:
    return "".join(f"(?<! {word})" for word in words.split(", "))


def tidied(text: str) -> str:
    """In lower case, with plain apostrophes and single spaces, and no quotation marks."""
    text = re.sub("[\u2018\u2019`]", "'", text.lower())
    return " ".join(re.sub('[\ufeff"\u201c\u201d]', " ", text).split())


_COURTESY = any_of(
    "please, pls, plz, kindly, thanks, thank you, cheers, hey, hi, hello, ok, okay, excuse me, "
    "sorry, now, just, then, and, so, also, quickly, carefully, gently, slowly, go and, "
    "go ahead and, try to, try and, help me, help me to, be so kind as to, be able to, possibly"
)
_LEAD_IN = (
    r"(?:can|could|would|will|may|shall|can't|won't|why don't) (?:you|i|we)(?: mind)?|"
    r"do you mind|let me|let'?s|is it possible to|i (?:was wondering|wonder) if you (?:could|can)|"
    r"you (?:can|could|should|need to|have to)|(?:it's )?time to|"
    r"(?:i|we)(?:'d| would|'ll| will)? (?:really |just )?(?:want|wanted|need|like|love|mean|meant|"
    r"said|asked for|lost|take|have|could use|can't find|cannot find)(?: you)?(?: to)?|"
    r"(?:i'?m|i am|i was|we're) (?:looking for|thinking of|thinking about|talking about|after)|"
    r"(?:(?:do you know|tell me|show me) )?where(?:'?s| is| are| did (?:i|you|we) \w+| might)?|"
    r"(?:do|did) (?:you|we) (?:see|have)|have you (?:seen|got)|(?:is|are) there|"
    r"(?:which(?: one)?|what) is|who has|(?:how|what) about"
)
# Verbs that need a place to put the thing, and verbs that may have a place to take it to.
_PLACING = (
    "put, place, set, drop, lay, stick, insert, throw, toss, load, stack, hang, pour, store, stow, "
    "leave, deposit, pop, plug, pack, mount, position, rest, dump, chuck, slot, file, fit, tuck, "
    "park, serve, install"
)
_MOVING = (
    "move, bring, take, carry, push, pull, slide, drag, shift, transfer, return, deliver, send, "
    "roll, nudge, turn, rotate, raise, lower"
)
_USING = "fill, wipe, cut, hit, tighten, loosen, stir, cover, replace, swap, clean, wash, dry"
_OTHER_VERBS = (
    "hand, pass, give, get, grab, fetch, pick, find, show, point, look, lift, hold, open, close, "
    "switch, use, have, see, choose, select, touch, press, remove, reach, search, zoom, focus, "
    "check, tidy, shut, walk, drive, navigate, head, empty, screw, flip, locate, grasp, retrieve"
)
# These never begin a thing's name, as "open" does in "open valve" and "hand" in "hand drill".
_ONLY_VERBS = any_of(
    "put, bring, give, get, grab, fetch, find, take, pass, remove, locate, grasp, retrieve, "
    "choose, select, pick, pick up, hand over, gimme, move, place, throw, carry, insert, lift up"
)
_DETERMINER = (
    any_of("the, a, an, this, those, these, my, your, our, his, her, their, some, any, another")
    + r"|that (?!(?:is|was|are|has|looks|you|i|we)\b|\w+[^s]s (?:the|a|an|on|in)\b)"
    + r"|something\b|anything\b"
)
_PARTICLE = any_of("up, out, over, off, down, away, back")
_PHRASAL = any_of(
    "look at, look for, search for, reach for, point at, point to, go to, go for, walk to, "
    "drive to, navigate to, head to, move to, come to, turn on, switch on, plug in, focus on, "
    "zoom in on, get rid of, get hold of, take hold of, hold on to, hold onto, take me to, "
    "take a look at, have a look at, take a picture of, take a photo of"
)
_NEAR = "next to, beside, by, near, close to, behind, in front of, under, underneath, below, above"
_PLACE_WORDS = f"in, inside, on, on top of, at, over, between, against, through, {_NEAR}"
# Any other word before a determiner is taken for a verb: "sterilise the scalpel".
_NO_VERB = (
    any_of(
        f"{_PLACE_WORDS}, is, was, are, it, it's, its, that, that's, has, not, no, but, or, with, "
        "without, from, of, to, off, toward, towards, beneath, beyond, past, opposite, around, "
        "across, along, among, atop, outside, within, down, up, nearest, closest, like, unlike, "
        "except, only, half, quite, all, both, either, neither, maybe, perhaps, probably, does, "
        "isn't, left, right"
    )
    + rf"|\w{{3,}}(?:ing|ed)\b|\w+[^\Ws]s\b|{_DETERMINER}"
)
_LISTED = any_of(f"{_PLACING}, {_MOVING}, {_USING}, {_OTHER_VERBS}")
_GERUND = r"(?:hand|pass|giv|gett|grabb|bring|fetch|pick|putt|mov|tak|find)ing"
_SIDE = (
    r"(?:the|my|your) (?:(?:far|very|top|bottom|upper|lower|front|back)[ -])?"
    r"(?:left|right|top|bottom|middle|cent(?:er|re)|front|back|end|corner|side)\b"
)
_OPENING = re.compile(
    rf"(?:(?:{_COURTESY}|(?:robot|go|come)(?= (?:{_LISTED}|please|c\w+ you))|{_LEAD_IN})\b ?)*"
)
_COMMANDS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<verb>{_PHRASAL}) (?!{_SIDE}$)",  # "Switch on the left" is a switch.
        rf"(?!{_NO_VERB})(?P<verb>\w+) (?P<recipient>me|us)(?: {_PARTICLE})* ",
        r"(?P<verb>give|hand|pass|bring|show|get) "
        rf"(?P<recipient>him|her|them|(?:the |my )?(?!{_NO_VERB}|{_PARTICLE})\w+) (?=the |an? )",
        rf"(?P<verb>{_LISTED})(?: {_PARTICLE})* (?={_DETERMINER}|one\b|it\b|them\b)",
        rf"(?=(?P<verb>\w+)){_ONLY_VERBS} ",
        rf"(?!{_NO_VERB})(?P<verb>\w{{3,}})(?: (?:up|out|away))? (?={_DETERMINER})",
    )
]
_POLITE_COMMAND = re.compile(rf"(?P<verb>{_GERUND})(?: (?:me|us|{_PARTICLE}))* ")
_NO_THING = re.compile(r"(?:it|them)(?: .*)?|that|this|")
_REMARK = re.compile(r"(?:i|i'm|we|if|when|once|because|since|would you|will you|robot$)\b")
_SEQUEL = re.compile(
    rf" (?:(?:and|then) (?:then|{_LISTED} (?:me|{_DETERMINER}|{_PARTICLE})|\w+ (?:it|them)\b)|"
    r"(?:so|because|before|when|while|if) (?:that|i|we|you|it)\b|then\b|"
    rf"(?:moved|put|placed|brought|taken) (?:to|into|onto)\b|"
    rf"(?:goes|go|belongs|should|must|needs)\b|to (?:{_LISTED}) (?:it\b|{_DETERMINER})).*"
)
_CLOSING = re.compile(
    r"(?: (?:"
    + any_of(
        "please, pls, thanks, thank you, this way, steady, still, out of the way, for me, for us, "
        "over here, over there, here, now, right now, again, quickly, carefully, gently, slowly, "
        "anywhere, somewhere, a bit, a little, too"
    )
    + r"))+$"
)
_CARRIED_OFF = re.compile(
    _not_after("the, my, your, far, very, top, bottom, upper, lower, on, upside, face, is")
    + _not_after("that's, lying, facing, pointing, sitting, standing, sticking, looking")
    + " "
    + any_of(
        "up, down, away, back, over, off, on, out, aside, around, there, open, shut, closer, "
        "left, right, forward, forwards, backwards, upstairs, downstairs, outside, inside, home"
    )
    + r"(?= (?:to|in|into|on|onto|from)\b|$)"
)
# "To" names a destination, unless it belongs to the words before it.
_GOAL = re.compile(
    _not_after("next, close, closer, closest, nearest, adjacent, is, attached, connected, tied")
    + r"(?<!thing)(?<!pointing) "
    + any_of("to, into, onto, in to, on to, toward, towards, over to, back to")
)
_PLACE = re.compile(
    _not_after("is, are, that's, lying, sitting, standing") + f" {any_of(_PLACE_WORDS)}"
)
_CONTAINERS = any_of(
    "box, bin, bag, drawer, basket, sink, bowl, cupboard, cabinet, fridge, refrigerator, toolbox, "
    "crate, tote, jar, bucket, oven, microwave, dishwasher, case, container, pot, cup"
)
_INSTRUMENTS = any_of(
    "knife, scissors, saw, hammer, mallet, wrench, spanner, screwdriver, key, pliers, drill, "
    "spoon, sponge, cloth, rag, towel, brush, water, one"
)
_SURFACES = any_of("shelf, table, desk, counter, bench, floor, tray, plate, rack, chair, bed")


def thing_asked_for(request: str) -> str:
    """The words that describe the object. Words that are no request come back as they are."""
    said: list[str] = []
    commanded = False
    for clause in re.split(r" ?[,;:.!?]+(?: |$)", tidied(request)):
        thing, is_request = _thing_in(clause)
        if _NO_THING.fullmatch(thing) and (is_request or not thing):
            continue  # "..., pick it up", "..., please"
        if is_request and not commanded:
            said, commanded = [thing], True
        elif not is_request and not (said and _REMARK.match(thing)):
            said.append(re.sub(r"^(?:it'?s|it is) ", "", thing) if said else thing)
    return re.sub(
        r"^(?:that|this|those|these|my|your|our) (?!(?:one )?is\b)", "the ", ", ".join(said)
    )


def _thing_in(clause: str) -> tuple[str, bool]:
    """The clause without the words that ask, and whether it had any."""
    words = _OPENING.sub("", clause, count=1)
    opening = clause.removesuffix(words)
    asks = bool(re.search(_LEAD_IN, opening))
    commands = [_POLITE_COMMAND, *_COMMANDS] if "mind" in opening else _COMMANDS
    command = next(filter(None, (pattern.match(words) for pattern in commands)), None)
    words = _CLOSING.sub("", _SEQUEL.sub("", words[command.end() if command else 0 :]))
    if command:
        words = _without_destination(words, command["verb"], "recipient" in command.groupdict())
    elif "where" in opening:
        words = re.sub(r" (?:is|are|be|went|gone|at)$", "", words)
    return _with_source_as_place(words) if command or asks else words, bool(command) or asks


def _without_destination(words: str, verb: str, has_recipient: bool) -> str:
    """In "put the cup on the left in the sink", the first place describes and the last does not."""
    if not re.search(r" with .* (?:on|off|up|down|out|open)$", words):
        cut = _CARRIED_OFF.search(words)
        if cut and words[cut.end() :].startswith(" from"):
            words = words[: cut.start()] + words[cut.end() :]
        elif cut and not has_recipient:
            return words[: cut.start()]
    moves = verb in f"{_PLACING}, {_MOVING}".split(", ") and not has_recipient
    goals = [goal.start() for goal in _GOAL.finditer(words)]
    clear_goals = [at for at in goals if not re.match(f" to {_SIDE}", words[at:])]
    if clear_goals:
        return words[: clear_goals[0]]
    if verb in _PLACING.split(", ") and not has_recipient:
        places = sorted([*goals, *(place.start() for place in _PLACE.finditer(words))])
        for at, following in zip(places, [*places[1:], None], strict=False):
            if following is None or not _describes(words[at:following], words[following:]):
                return words[:at]
        return re.sub(r" (?:with the (?:other|rest)|where ).*", "", words)
    if moves and goals and verb != "take":
        return words[: goals[-1]]
    if verb in _USING.split(", "):
        return re.sub(rf" (?:using |with (?:\w+$|(?:\w+ ){{1,2}}{_INSTRUMENTS})).*", "", words)
    return words


def _describes(place: str, rest: str) -> bool:
    """Whether a place that another follows tells where the thing is, and not where it should go."""
    if re.match(rf" \w+ {_SIDE}", place):
        return True
    into_container = re.match(rf" in(?:side)? (?:\w+ ){{1,2}}{_CONTAINERS}", rest)
    return bool(into_container) and not place.startswith((" in the", " inside"))


def _with_source_as_place(words: str) -> str:
    """What is taken from the shelf is on the shelf."""
    words = re.sub(rf" (?:out of|from(?= (?:\w+ ){{1,2}}{_CONTAINERS})) ", " in ", words)
    return re.sub(rf" (?:off of|off|from(?= (?:\w+ ){{1,2}}{_SURFACES})) (?=the )", " on ", words)
