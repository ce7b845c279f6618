"""From terms to descriptions. People's questions are too broken for a real grammar, so this
gathers what is said of the target, and of each thing that the target is related to."""

from dataclasses import dataclass, field
from itertools import takewhile

from whichone.language.english.grammar import Role
from whichone.language.english.lexicon import NOUN_FITS, Term

_SIDES = ("left", "right", "top", "bottom")
_PLACE_OF = {"left": "left of", "right": "right of", "front": "before", "back": "behind"}
_INVERSES = {"on": "with", "with": "on", "wearing": "on", "above": "below", "below": "above"}
_INVERSES |= {"behind": "before", "before": "behind", "left of": "right of", "right of": "left of"}
_BY_THE_PICTURE = {"before": "front", "away from": "back", "touching": "edge"}
_ALTERNATIVES = (Role.NOUN, Role.COLOUR, Role.ORDINAL)
_NOTHING = Term(Role.FILLER, "")
_PERSON = Term(Role.NOUN, "person", "person")


@dataclass
class Description:
    nouns: list[list[Term]] = field(default_factory=list)
    """It is one of each inner list."""
    qualities: list[Term] = field(default_factory=list)
    """Traits and attributes."""
    colours: list[list[str]] = field(default_factory=list)
    garments: list[Term] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    utmost: str | None = None
    ordinals: list[str] = field(default_factory=list)
    number: int = 0
    """As in "one of the three on the left"."""
    marks: set[str] = field(default_factory=set)
    unknown: bool = False
    """Whether it has words that mean nothing here."""
    links: list[tuple[str, "Description"]] = field(default_factory=list)
    denied: list["Description"] = field(default_factory=list)

    @property
    def definite(self) -> bool:
        """Whether it names one thing, as "the left car" and "left one" do and "a car" does not."""
        named = bool(self.nouns) or "one" in self.marks
        return "the" in self.marks or (named and "a" not in self.marks)


def parse(terms: list[Term]) -> list[Description]:
    """One description for each alternative; none if it is no question for a yes or a no."""
    # "Is the car red?" asks about the colour, where "is it the red car?" takes one to be red.
    if len(terms) > 1 and terms[0].text in ("is", "are", "does", "do") and _is(terms[1], "the"):
        terms = [Term(Role.MARK, "subject"), *terms]
    terms = _in_context([term for term in terms if term.role is not Role.FILLER])
    if not terms or (_is(terms[0], "open") and terms[0].text != "who"):
        return []
    options: list[list[Term]] = [[]]
    for at, term in enumerate(terms):
        if _is(term, "or") and not _joins_words(terms, at):
            options.append([])
        else:
            options[-1].append(term)
    for at, term in enumerate(options[0]):
        # "Not a dog or a cat" denies both.
        if _is(term, "not") and len(options) > 1:
            whole = _clause(options[0][:at])
            whole.denied += map(_clause, [options[0][at + 1 :], *options[1:]])
            return [whole]
    return [_clause(option) for option in options if option]


def _is(term: Term, *marks: str) -> bool:
    return term.role is Role.MARK and term.value in marks


def _in_context(terms: list[Term]) -> list[Term]:
    """Settle the words that have two senses."""
    settled: list[Term] = []
    for term, after in zip(terms, [*terms[1:], _NOTHING], strict=False):
        before = settled[-1] if settled else _NOTHING
        describes = after.role in (Role.NOUN, Role.GARMENT) or _is(after, "one", "and")
        if term.text == "orange":
            named = _is(before, "a", "the", "of") or before.role not in (
                *(Role.MARK, Role.RELATION, Role.FILLER, Role.COLOUR, Role.NOUN, Role.GARMENT),
            )
            term = term if named and not describes else Term(Role.COLOUR, "orange")
        elif term.text in ("light", "dark", "sky") and after.role is Role.COLOUR:
            continue
        elif term.text in ("people", "humans", "someone") and after.role is Role.TRAIT:
            continue  # "Something that people sit on".
        elif _is(term, "one of") and before.role in (Role.PLACE, Role.UTMOST):
            term = Term(Role.MARK, "one")  # "The left one of the two".
        elif term.role is Role.NUMBER and any(_is(t, "one") for t in settled):
            continue
        elif _is(term, "and") and any(t.value == "between" for t in settled):
            term = Term(Role.MARK, "both")
        elif term.text == "top" and before.role is Role.COLOUR:
            term = Term(Role.GARMENT, "top")
        elif term.text == "third" and before.value in (*_SIDES, "middle") and not describes:
            term = Term(Role.MARK, "third")
        elif _is(term, "them") and (before.role is Role.RELATION or _is(before, "of", "from")):
            term = term if after.role in (Role.NOUN, Role.GARMENT) else _PERSON
        elif term.text in ("hand", "hands") and any(t.text in ("in", "on") for t in settled):
            settled = list(takewhile(lambda t: t.text not in ("in", "on"), settled))
            settled.append(Term(Role.RELATION, "on"))
            term = _PERSON
        settled.append(term)
    return settled


def _joins_words(terms: list[Term], at: int) -> bool:
    """Whether this "or" is like that of "a red or blue car", which offers no second description."""
    after = next((term for term in terms[at + 1 :] if not _is(term, "a", "the")), _NOTHING)
    if not at or after.role not in _ALTERNATIVES or terms[at - 1].role is not after.role:
        return False
    return after.role is not Role.NOUN or not any(t.role is Role.RELATION for t in terms[:at])


def _clause(terms: list[Term]) -> Description:
    for at, term in enumerate(terms):
        if _is(term, "not", "without"):
            rest = terms[at + 1 :]
            denied = list(takewhile(lambda t: not _is(t, "but", "not", "without"), rest))
            whole = _clause(terms[:at] + rest[len(denied) :])
            lead = [Term(Role.RELATION, "with")] if term.value == "without" else []
            whole.denied.append(_clause(lead + denied))
            return whole
    target = current = Description()
    for relation, phrase in _target_first(_phrases(terms)):
        if not relation or not _names_a_thing(phrase):
            # "On the left" and "in red" say more of the thing last spoken of.
            current.marks.add(relation)
            if relation in _BY_THE_PICTURE and any(_is(t, "picture", "viewer") for t in phrase):
                current.places.append(_BY_THE_PICTURE[relation])
            _gather(current, phrase)
            continue
        anchor = Description()
        _gather(anchor, phrase)
        current.links.append((relation, anchor))
        # What follows "on the table" is about the target again, but not what follows "by the man".
        person = any(NOUN_FITS.get(n.value, {}).get("person") for row in anchor.nouns for n in row)
        if current is target and (person or relation not in ("on", "with", "wearing")):
            current = anchor
    return target


def _phrases(terms: list[Term]) -> list[tuple[str, list[Term]]]:
    """Cut before each relation. The first phrase has none."""
    phrases: list[tuple[str, list[Term]]] = [("", [])]
    for at, term in enumerate(terms):
        last = phrases[-1][1][-1] if phrases[-1][1] else _NOTHING
        ahead = list(takewhile(lambda t: t.role is not Role.RELATION, terms[at + 1 :]))
        ahead = list(takewhile(lambda t: not _is(t, "picture", "from", "of"), ahead))
        anchored = any(t.role is Role.NOUN or _is(t, "one", "it") for t in ahead)
        if term.role is Role.RELATION:
            phrases.append((term.value, []))
        elif _is(term, "of", "from") and anchored and last.role in (Role.PLACE, Role.UTMOST):
            phrases[-1][1].pop()
            usual = "nearest" if last.value == "close" else "on"
            phrases.append((_PLACE_OF.get(last.value, usual), []))
        else:
            phrases[-1][1].append(term)
    return phrases


def _names_a_thing(phrase: list[Term]) -> bool:
    """Whether the phrase after a relation brings a second thing into the question."""
    phrase = list(takewhile(lambda term: not _is(term, "of"), phrase))
    roles = {term.role for term in phrase}
    if Role.GARMENT in roles or any(_is(term, "picture") for term in phrase):
        return False
    return Role.NOUN in roles or {"the", "one"} <= {term.value for term in phrase}


def _target_first(phrases: list[tuple[str, list[Term]]]) -> list[tuple[str, list[Term]]]:
    """Turn "is a man holding it" and "the one a man is holding" into "is it held by a man"."""
    (_, subject), (relation, last) = phrases[0], phrases[-1]
    if len(phrases) != 2 or len(last) > 1 or (last and not _is(last[0], "it")):
        return phrases
    subject = [_PERSON if _is(term, "he") else term for term in subject]
    if last:
        target, doer = [], [] if any(_is(term, "it") for term in subject) else subject
    elif subject and subject[-1].role is Role.NOUN:
        target, doer = subject[:-1], subject[-1:]
    else:  # "Is it something they are wearing?"
        target, doer = subject, [_PERSON] if relation in ("wearing", "with") else []
    if not _names_a_thing(doer):
        return phrases
    worn = [Term(Role.TRAIT, "wearable")] if relation == "wearing" else []
    return [("", target + worn), (_INVERSES.get(relation, relation), doer)]


def _gather(into: Description, phrase: list[Term]) -> None:
    previous, alternative = _NOTHING, False
    for term in phrase:
        if term.role is Role.NOUN:
            _gather_noun(into, term, previous, alternative)
        elif term.role is Role.COLOUR:
            if not (alternative and into.colours):
                into.colours.append([])
            into.colours[-1].append(term.value)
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
        elif term.role is Role.UNKNOWN:
            into.unknown = True
        elif _is(term, "a", "the"):
            # In "on the left", the article is the side's and not the target's.
            if not into.marks & {"on", "near", "with", "wearing", "from", "of"}:
                into.marks.add(term.value)
            previous = previous if _is(previous, "of") else term
            continue
        else:
            into.marks.add(term.value)
        previous, alternative = term, _is(term, "or", "both")


def _gather_noun(into: Description, noun: Term, previous: Term, alternative: bool) -> None:
    if not into.nouns:
        into.nouns.append([noun])
    elif alternative:
        into.nouns[-1].append(noun)
    elif previous.role is Role.NOUN:  # "Coffee cup": the last word names the thing.
        into.nouns[-1][-1] = noun
    elif _is(previous, "a", "the"):  # "Is the vehicle a bus?"
        into.nouns.append([noun])
    else:  # "A bowl of fruit" is a bowl, but there is no telling of what.
        into.unknown = True
