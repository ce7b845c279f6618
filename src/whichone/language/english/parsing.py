"""From terms to descriptions. People's questions are too broken for a real grammar, so this
gathers what is said of the target, and of each thing that the target is related to."""

from dataclasses import dataclass, field
from itertools import takewhile

from whichone.language.english.grammar import Role
from whichone.language.english.lexicon import NOUN_FITS, Term
from whichone.language.english.senses import (
    NOTHING,
    PERSON,
    THINGS,
    is_mark,
    names_a_person,
    with_senses,
)

INVERSES = {"on": "with", "in": "with", "with": "on", "above": "below", "below": "above"}
for _one, _other in (
    *(("holding", "held by"), ("wearing", "worn by"), ("riding", "ridden by")),
    *(("behind", "before"), ("left of", "right of")),
):
    INVERSES |= {_one: _other, _other: _one}

_PLACE_OF = {"left": "left of", "right": "right of", "front": "before", "back": "behind"}
_BY_THE_PICTURE = {"before": "front", "away from": "back", "touching": "edge"}
_ALONE = {"behind": "back", "before": "front", "above": "top", "below": "bottom", "near": ""}
_ALTERNATIVES = (Role.NOUN, Role.COLOUR, Role.ORDINAL)
_SEEN = (*THINGS, Role.COLOUR, Role.TRAIT, Role.UNKNOWN)
# Between such a pair, "or" asks which, and a yes would say nothing.
_CHOICES = (
    *("left right", "top bottom", "front back", "big small", "tall small"),
    *("man woman", "boy woman", "adult child", "sitting standing"),
)
_RELATED = {"on", "in", "near", "with", "wearing", "doing", "from", "of"}
_HANDLING = ("holding", "wearing", "riding")

Phrase = tuple[Term, list[Term]]
"""A relation, and the terms up to the next one."""


@dataclass
class Description:
    nouns: list[list[Term]] = field(default_factory=list)
    """It is one of each inner list."""
    modifiers: list[str] = field(default_factory=list)
    """As "coffee" is in "coffee cup"."""
    qualities: list[Term] = field(default_factory=list)
    """Traits and attributes."""
    colours: list[list[Term]] = field(default_factory=list)
    """Each has a colour as its value, and as its text the garment of that colour, if any."""
    garments: list[Term] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    utmost: str | None = None
    ordinals: list[str] = field(default_factory=list)
    number: int = 0
    """As in "one of the three on the left"."""
    marks: set[str] = field(default_factory=set)
    unknown: list[str] = field(default_factory=list)
    """The words that mean nothing here."""
    links: list[tuple[str, "Description"]] = field(default_factory=list)
    denied: list["Description"] = field(default_factory=list)
    words: str = ""
    """All that it says of looks, without places and denials: what a vision model is told."""

    @property
    def definite(self) -> bool:
        """Whether it names one thing, as "the left car" and "left one" do and "a car" does not."""
        named = bool(self.nouns) or "one" in self.marks
        return "the" in self.marks or (named and "a" not in self.marks)


def parse(terms: list[Term]) -> list[Description]:
    """One description for each alternative; none if it is no question for a yes or a no."""
    # "Is the car red?" asks about the colour, where "is it the red car?" takes one to be red.
    if len(terms) > 1 and terms[0].text in ("is", "are", "does", "do") and is_mark(terms[1], "the"):
        terms = [Term(Role.MARK, "subject"), *terms]
    terms, general = with_senses(terms)
    if terms and terms[0].text == "what" and terms[-1].value in _HANDLING:
        terms = terms[1:]  # "What the kid is holding".
    if (
        not terms
        or (is_mark(terms[0], "open") and terms[0].text != "who")
        or _offers_a_choice(terms)
    ):
        return []
    if general and not {"have", "has", "see", "wear"} & {term.text for term in terms}:
        terms.insert(0, Term(Role.MARK, "general"))
    options: list[list[Term]] = [[]]
    for at, term in enumerate(terms):
        if is_mark(term, "or") and not _joins_words(terms, at):
            options.append([])
        else:
            options[-1].append(term)
    for at, term in enumerate(options[0]):
        # "Not a dog or a cat" denies both.
        if is_mark(term, "not") and len(options) > 1 and options[1]:
            whole = _clause(options[0][:at])
            whole.denied += map(_clause, [options[0][at + 1 :], *options[1:]])
            return [whole]
    return [_clause(option) for option in options if option]


def _offers_a_choice(terms: list[Term]) -> bool:
    for at, term in enumerate(terms):
        if is_mark(term, "or"):
            before, after = ({t.value for t in part} for part in (terms[:at], terms[at:]))
            pairs = (pair.split() for pair in _CHOICES)
            if any({a, b} & before and {a, b} & (after - before) for a, b in pairs):
                return True
    return False


def _joins_words(terms: list[Term], at: int) -> bool:
    """Whether this "or" is like that of "a red or blue car", which offers no second description."""
    after = next((term for term in terms[at + 1 :] if not is_mark(term, "a", "the")), NOTHING)
    if not at or after.role not in _ALTERNATIVES or terms[at - 1].role is not after.role:
        return False
    return after.role is not Role.NOUN or not any(t.role is Role.RELATION for t in terms[:at])


def _clause(terms: list[Term]) -> Description:
    for at, term in enumerate(terms):
        if is_mark(term, "not", "without"):
            rest = terms[at + 1 :]
            denied = list(
                takewhile(lambda t: not is_mark(t, "but", "comma", "not", "without"), rest)
            )
            whole = _clause(terms[:at] + rest[len(denied) :])
            lead = [Term(Role.RELATION, "with", "with")] if term.value == "without" else []
            whole.denied += [_clause(lead + denied)] if denied else []
            return whole
    target = current = Description()
    seen = []
    for relation, phrase in _target_first(_phrases(terms)):
        if any(term.role in _SEEN for term in phrase) or relation.value == "doing":
            seen += [
                relation,
                *(t for t in phrase if t.role in _SEEN or is_mark(t, "a", "and", "or")),
            ]
        if is_mark(relation, "comma"):
            current = target
        if relation.role is not Role.RELATION or not _names_a_thing(phrase):
            # "On the left" and "in red" say more of the thing last spoken of.
            current.marks |= {relation.value} - {"", "comma"}
            if relation.value == "doing":
                current.unknown.append(relation.text)
                phrase = [term for term in phrase if term.role is not Role.TRAIT]  # "Cut paper".
            if any(is_mark(term, "picture", "viewer") for term in phrase):
                current.places += filter(None, [_BY_THE_PICTURE.get(relation.value)])
            elif not phrase:  # "The cat behind".
                current.places += filter(None, [_ALONE.get(relation.value)])
            _gather(current, phrase)
            continue
        anchor = Description()
        _gather(anchor, phrase)
        current.links.append((relation.value, anchor))
        # What follows "on the table" is about the target again, but not what follows "by the man".
        person = any(names_a_person(noun) for row in anchor.nouns for noun in row)
        about_target = ("on", "in", "with", "wearing", "holding", "riding", "doing")
        if current is target and (person or relation.value not in about_target):
            current = anchor
    target.words = " ".join(term.text for term in seen if term.text)
    return target


def _phrases(terms: list[Term]) -> list[Phrase]:
    """Cut before each relation, and where a comma ends one. The first phrase has none."""
    phrases: list[Phrase] = [(NOTHING, [])]
    for at, term in enumerate(terms):
        last = phrases[-1][1][-1] if phrases[-1][1] else NOTHING
        ahead = list(takewhile(lambda t: t.role is not Role.RELATION, terms[at + 1 :]))
        ahead = list(takewhile(lambda t: not is_mark(t, "picture", "from", "of", "comma"), ahead))
        anchored = any(t.role is Role.NOUN or is_mark(t, "one", "it") for t in ahead)
        if term.role is Role.RELATION or (is_mark(term, "comma") and last.role in THINGS):
            phrases.append((term, []))
        elif is_mark(term, "of", "from") and anchored and _is_a_place_by(last):
            phrases[-1][1].pop()
            relation = _PLACE_OF.get(last.value, "nearest" if last.value == "close" else "on")
            phrases.append((Term(Role.RELATION, relation, "by"), []))
        elif not is_mark(term, "comma"):
            phrases[-1][1].append(term)
    return phrases


def _is_a_place_by(term: Term) -> bool:
    """As "left" is in "left of the cups". "The leftmost of the cups" is one of them."""
    if term.role is Role.UTMOST:
        return term.value in ("close", "far")
    return term.role is Role.PLACE and term.value not in ("big", "small", "tall")


def _names_a_thing(phrase: list[Term]) -> bool:
    """Whether the phrase after a relation brings a second thing into the question."""
    phrase = list(takewhile(lambda term: not is_mark(term, "of"), phrase))
    roles = [term.role for term in phrase if term.role in THINGS]
    if Role.GARMENT in roles[:1] or any(is_mark(term, "picture") for term in phrase):
        return False
    return Role.NOUN in roles or {"the", "one"} <= {term.value for term in phrase}


def _target_first(phrases: list[Phrase]) -> list[Phrase]:
    """Turn "is a man holding it" and "the one a man is holding" into "is it held by a man"."""
    (_, subject), (relation, last) = phrases[0], phrases[-1]
    simple = len(phrases) == 2 or relation.value in _HANDLING
    if not simple or len(last) > 1 or (last and not is_mark(last[0], "it")):
        return phrases
    subject = [PERSON if is_mark(term, "he") else term for term in subject]
    if last:
        target, doer = [], [] if any(is_mark(term, "it") for term in subject) else subject
    elif subject and names_a_person(subject[-1]) and relation.value not in _ALONE:
        target, doer = subject[:-1], subject[-1:]
    else:  # "Is it something they are wearing?"
        target, doer = subject, [PERSON] if relation.value in ("wearing", "holding") else []
    if relation.role is not Role.RELATION or not _names_a_thing(doer):
        return phrases
    inverse = INVERSES.get(relation.value, relation.value)
    return [(NOTHING, target), (Term(Role.RELATION, inverse, inverse), doer), *phrases[1:-1]]


def _gather(into: Description, phrase: list[Term]) -> None:
    previous, alternative = NOTHING, False
    for at, term in enumerate(phrase):
        if term.role is Role.NOUN:
            _gather_noun(into, term, previous, alternative)
        elif term.role is Role.COLOUR:
            if not (alternative and into.colours):
                into.colours.append([])
            thing = next((later for later in phrase[at:] if later.role in THINGS), NOTHING)
            garment = thing.text if thing.role is Role.GARMENT else ""
            into.colours[-1].append(term._replace(text=garment))
        elif term.role in (Role.TRAIT, Role.ATTRIBUTE):
            into.qualities.append(term)
        elif term.role is Role.GARMENT:
            into.garments.append(term)
        elif term.role is Role.PLACE:
            into.places.append(term.value)
        elif term.role is Role.UTMOST:
            into.utmost = term.value or into.utmost or ""
        elif term.role is Role.ORDINAL:
            into.ordinals.append(term.value)
        elif term.role is Role.NUMBER:
            into.number = int(term.value)
        elif term.role in (Role.UNKNOWN, Role.PERSONAL):
            into.unknown.append(term.text)
        elif is_mark(term, "a", "the"):
            # In "on the left", the article is the side's and not the target's.
            if not into.marks & _RELATED:
                into.marks.add(term.value)
            previous = previous if is_mark(previous, "of") else term
            continue
        else:
            into.marks.add(term.value)
        previous, alternative = term, is_mark(term, "or", "both")


def _gather_noun(into: Description, noun: Term, previous: Term, alternative: bool) -> None:
    if (into.garments and not names_a_person(noun)) or (into.unknown and is_mark(previous, "from")):
        into.unknown.append(noun.text)  # "A black shirt and a watch", "a present from my aunt".
    elif not into.nouns:
        into.nouns.append([noun])
    elif alternative:
        into.nouns[-1].append(noun)
    elif previous is into.nouns[-1][-1]:  # "Coffee cup": the last word names the thing.
        into.modifiers.append(into.nouns[-1][-1].text)
        into.nouns[-1][-1] = noun
    elif (
        is_mark(previous, "a", "the") and "subject" in into.marks and not into.marks & _RELATED
    ):  # "Is the vehicle a bus?"
        into.nouns.append([noun])
    elif into.nouns[-1][-1].value not in NOUN_FITS and not is_mark(previous, "of"):
        into.unknown.append(into.nouns[-1][-1].text)  # "Cream coloured couch".
        into.nouns[-1][-1] = noun
    else:  # "A bowl of fruit" is a bowl, but there is no telling of what.
        into.unknown.append(noun.text)
