"""From terms to descriptions. People's questions are too broken for a real grammar, so this
gathers what is said of the target, and of each thing that the target is related to."""

from dataclasses import dataclass, field
from itertools import takewhile

from whichone.language.english.dictionary import entry, is_verb, share_under
from whichone.language.english.grammar import Role
from whichone.language.english.lexicon import NOUN_FITS, TERMS, Term

INVERSES = {"on": "with", "in": "with", "with": "on", "above": "below", "below": "above"}
for _one, _other in (
    *(("holding", "held by"), ("wearing", "worn by"), ("riding", "ridden by")),
    *(("behind", "before"), ("left of", "right of")),
):
    INVERSES |= {_one: _other, _other: _one}

_SIDES = ("left", "right", "top", "bottom")
_PLACE_OF = {"left": "left of", "right": "right of", "front": "before", "back": "behind"}
_BY_THE_PICTURE = {"before": "front", "away from": "back", "touching": "edge"}
_ALONE = {"behind": "back", "before": "front", "above": "top", "below": "bottom", "near": ""}
_ALTERNATIVES = (Role.NOUN, Role.COLOUR, Role.ORDINAL)
_THINGS = (Role.NOUN, Role.GARMENT)
_SEEN = (*_THINGS, Role.COLOUR, Role.TRAIT, Role.UNKNOWN)
_NOTHING = Term(Role.FILLER, "")
_PERSON = Term(Role.NOUN, "person", "person")
_AUXILIARIES = {"does", "do", "can", "could", "would", "will", "used", "use"}
SKIN = ("black", "white", "brown")
# Between such a pair, "or" asks which, and a yes would say nothing.
_CHOICES = (
    *("left right", "top bottom", "front back", "big small", "tall small"),
    *("man woman", "boy woman", "adult child", "sitting standing"),
)
_RELATED = {"on", "in", "near", "with", "wearing", "doing", "from", "of"}
_HANDLING = ("holding", "wearing", "riding")
_SUBJECTS = {
    "it",
    "you",
    "i",
    "we",
    "he",
    "she",
    "they",
    "that",
    "which",
    "be",
    "someone",
    "people",
}
_AMOUNTS = {"piece", "pieces", "slice", "pair", "bunch", "group", "set", "stack", "pile", "kind"}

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
    if len(terms) > 1 and terms[0].text in ("is", "are", "does", "do") and _is(terms[1], "the"):
        terms = [Term(Role.MARK, "subject"), *terms]
    terms = [_can(term, terms[:at], terms[at + 1 :]) for at, term in enumerate(terms)]
    general = bool(
        _AUXILIARIES & {term.text.partition(" ")[0] for term in terms if term.role is not Role.NOUN}
    )
    pairs = zip([_NOTHING, *terms], terms, strict=False)
    terms = [term for before, term in pairs if not (before.text in _AMOUNTS and _is(term, "of"))]
    kept = (term for term in _with_verbs(terms, general) if term.role is not Role.FILLER)
    terms = _in_context(list(kept))
    if terms and terms[0].text == "what" and terms[-1].value in _HANDLING:
        terms = terms[1:]  # "What the kid is holding".
    if not terms or (_is(terms[0], "open") and terms[0].text != "who") or _offers_a_choice(terms):
        return []
    if general and not {"have", "has", "see", "wear"} & {term.text for term in terms}:
        terms.insert(0, Term(Role.MARK, "general"))
    options: list[list[Term]] = [[]]
    for at, term in enumerate(terms):
        if _is(term, "or") and not _joins_words(terms, at):
            options.append([])
        else:
            options[-1].append(term)
    for at, term in enumerate(options[0]):
        # "Not a dog or a cat" denies both.
        if _is(term, "not") and len(options) > 1 and options[1]:
            whole = _clause(options[0][:at])
            whole.denied += map(_clause, [options[0][at + 1 :], *options[1:]])
            return [whole]
    return [_clause(option) for option in options if option]


def without_personal(terms: list[Term]) -> list[Term]:
    """Less the words for race, religion and health, among them the colour of "a white man"."""
    kept = []
    for at, term in enumerate(terms):
        before, after = terms[at - 1] if at else _NOTHING, (terms[at + 1 :] or [_NOTHING])[0]
        of_a_person = names_a_person(after) or (
            (_is(before, "he") or names_a_person(before)) and after.role is Role.FILLER
        )
        skin = term.role is Role.COLOUR and term.text in SKIN and of_a_person
        if term.role is not Role.PERSONAL and not skin:
            kept.append(term)
    return kept


def names_a_person(term: Term) -> bool:
    if term.role is not Role.NOUN:
        return False
    if term.value in NOUN_FITS:
        return NOUN_FITS[term.value]["person"] > 0 and term.value != "hand"
    return share_under(term.value, "person") > 0.6


def names_a_body_part(term: Term) -> bool:
    return term.value == "hand" or share_under(entry(term.text) or "", "body part") > 0.6


def _is(term: Term, *marks: str) -> bool:
    return term.role is Role.MARK and term.value in marks


def _can(term: Term, before: list[Term], after: list[Term]) -> Term:
    """A noun in "the coke can", but not in "can it fly" or "you can eat it"."""
    if term.text != "can":
        return term
    neighbours = {one.text.split()[0] for one in (*before[-1:], *after[:1]) if one.text}
    verb = not before or (
        after and neighbours & _SUBJECTS and after[0].text not in ("that", "which")
    )
    return Term(Role.FILLER, "", "can") if verb and after else term


def _offers_a_choice(terms: list[Term]) -> bool:
    for at, term in enumerate(terms):
        if _is(term, "or"):
            before, after = ({t.value for t in part} for part in (terms[:at], terms[at:]))
            pairs = (pair.split() for pair in _CHOICES)
            if any({a, b} & before and {a, b} & (after - before) for a, b in pairs):
                return True
    return False


def _with_verbs(terms: list[Term], general: bool) -> list[Term]:
    """A verb relates the target to the noun after it: what keeps food cold is no food."""
    marked = list(terms)
    for at, term in enumerate(terms):
        before = terms[at - 1] if at else _NOTHING
        rest = [later for later in terms[at + 1 :] if later.role is not Role.FILLER]
        ahead = list(takewhile(lambda t: t.role is not Role.RELATION, rest))
        if not any(t.role in _THINGS or (general and t.role is Role.TRAIT) for t in ahead):
            continue
        word = term.text.rpartition(" ")[2]
        verb = term.role in (Role.UNKNOWN, Role.TRAIT) and is_verb(word)
        if not verb or _is(before, "a", "the") or before.role in (Role.COLOUR, Role.PLACE):
            acts = word in ("for", "like") or (general and word in ("hold", "contain"))
        else:
            someone = names_a_person(ahead[0]) and not _is(before, "it", "he")
            participle = word.endswith("ing") and not someone and not _is(ahead[0], "one")
            acts = participle or general or _is(ahead[0], "a", "the", "them")
            acts = acts or (word.endswith("s") and before.text in ("it", "that", "which"))
        if acts and not (word == "for" and before.text == "looking"):
            marked[at] = Term(Role.RELATION, "doing", term.text)
    return marked


def _in_context(terms: list[Term]) -> list[Term]:
    """Settle the words that have two senses."""
    settled: list[Term] = []
    for term, after in zip(terms, [*terms[1:], _NOTHING], strict=False):
        before = settled[-1] if settled else _NOTHING
        describes = after.role in _THINGS or _is(after, "one", "and") or after.text == "top"
        if term.text == "orange":
            named = _is(before, "a", "the", "of") or before.role not in (
                *(Role.MARK, Role.RELATION, Role.FILLER, Role.COLOUR, Role.NOUN, Role.GARMENT),
            )
            term = term if named and not describes else Term(Role.COLOUR, "orange", "orange")
        elif term.text in ("light", "dark", "sky") and after.role is Role.COLOUR:
            continue
        elif term.text in ("people", "humans", "someone") and after.role is Role.TRAIT:
            if "ing" not in after.text:  # "Something that people sit on", not "someone sitting".
                continue
        elif term.text == "right" and _is(before, "comma") and after is _NOTHING:
            if settled[0].text in ("it", "he", "she", "hes", "shes"):
                continue  # "It's a person, right?"
        elif _is(term, "one of") and before.role in (Role.PLACE, Role.UTMOST):
            term = Term(Role.MARK, "one")  # "The left one of the two".
        elif term.role is Role.NUMBER and any(_is(t, "one", "of") for t in settled):
            continue  # "The leftmost of the three".
        elif _is(term, "and") and any(t.value == "between" for t in settled):
            term = Term(Role.MARK, "both")
        elif term.text == "top" and before.role is Role.COLOUR and after.role is not Role.PLACE:
            term = term if describes else Term(Role.GARMENT, "top", "top")
        elif term.value in ("big", "small") and after.role is Role.GARMENT:
            term = Term(Role.UNKNOWN, "", term.text)  # "Short hair".
        elif term.text in ("shelf", "shelves", "column") and _is(before, "a", "the"):
            term = Term(
                Role.NOUN, entry(term.text) or "", term.text
            )  # Unlike "the top shelf", which is a place.
        elif term.value == "close" and _is(after, "the") and before.role is not Role.MARK:
            term = Term(Role.RELATION, "nearest", "by")  # "The cup nearest the plate".
        elif _is(term, "picture", "viewer") and _is_a_thing_here(term, settled, after):
            name = term.text.removeprefix("the ")
            settled += [Term(Role.MARK, "the")] * (name != term.text)
            term = TERMS[name] if name == "screen" else Term(Role.NOUN, name, name)
        elif term.text in ("up", "down") and is_verb(before.text):
            continue  # "Kneeling down".
        elif term.text == "third" and before.value in (*_SIDES, "middle") and not describes:
            term = Term(Role.MARK, "third")
        elif _is(term, "them") and (before.role is Role.RELATION or _is(before, "of", "from")):
            term = term if after.role in _THINGS else _PERSON
        elif term.text in ("hand", "hands") and _whose_hand(settled) is not None:
            settled = [*settled[: _whose_hand(settled)], Term(Role.RELATION, "held by", "held by")]
            term = _PERSON
            if any(t.text in ("you hold", "i hold", "be held", "you hold it") for t in settled):
                return settled[:-1]  # "Can you hold it in your hand?"
        elif term.role is Role.NOUN and _is_no_head(term, before, after):
            term = Term(Role.UNKNOWN, "", term.text)
        settled.append(term)
    return settled


def _is_a_thing_here(term: Term, before: list[Term], after: Term) -> bool:
    """As in "the picture on the wall" or "with a camera", but not "left of the picture"."""
    if term.text in ("us", "me", "viewer", "pic", "image", "scene") or _is(after, "of"):
        return False
    related = any(t.role in (Role.RELATION, *_THINGS) or _is(t, "of", "from") for t in before)
    return not related or _is(before[-1], "a") or after.role is Role.NOUN


def _whose_hand(before: list[Term]) -> int | None:
    """Where "in the man's" begins, if the terms end so."""
    relations = [at for at, term in enumerate(before) if term.role is Role.RELATION]
    return relations[-1] if relations and before[relations[-1]].text in ("in", "on") else None


def _is_no_head(noun: Term, before: Term, after: Term) -> bool:
    """As in "the cat's head", "denim jacket" and "the plaid one", where it names no object."""
    part = names_a_body_part(noun)
    if before.role is Role.NOUN:
        of_a_body = names_a_person(before) or NOUN_FITS.get(before.value, {}).get("person")
        return part or bool(of_a_body and not names_a_person(noun))
    return after.role is Role.GARMENT and not part and not names_a_person(noun)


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
            denied = list(takewhile(lambda t: not _is(t, "but", "comma", "not", "without"), rest))
            whole = _clause(terms[:at] + rest[len(denied) :])
            lead = [Term(Role.RELATION, "with", "with")] if term.value == "without" else []
            whole.denied += [_clause(lead + denied)] if denied else []
            return whole
    target = current = Description()
    seen = []
    for relation, phrase in _target_first(_phrases(terms)):
        if any(term.role in _SEEN for term in phrase) or relation.value == "doing":
            seen += [relation, *(t for t in phrase if t.role in _SEEN or _is(t, "a", "and", "or"))]
        if _is(relation, "comma"):
            current = target
        if relation.role is not Role.RELATION or not _names_a_thing(phrase):
            # "On the left" and "in red" say more of the thing last spoken of.
            current.marks |= {relation.value} - {"", "comma"}
            if relation.value == "doing":
                current.unknown.append(relation.text)
                phrase = [term for term in phrase if term.role is not Role.TRAIT]  # "Cut paper".
            if any(_is(term, "picture", "viewer") for term in phrase):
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
    phrases: list[Phrase] = [(_NOTHING, [])]
    for at, term in enumerate(terms):
        last = phrases[-1][1][-1] if phrases[-1][1] else _NOTHING
        ahead = list(takewhile(lambda t: t.role is not Role.RELATION, terms[at + 1 :]))
        ahead = list(takewhile(lambda t: not _is(t, "picture", "from", "of", "comma"), ahead))
        anchored = any(t.role is Role.NOUN or _is(t, "one", "it") for t in ahead)
        if term.role is Role.RELATION or (_is(term, "comma") and last.role in _THINGS):
            phrases.append((term, []))
        elif _is(term, "of", "from") and anchored and _is_a_place_by(last):
            phrases[-1][1].pop()
            relation = _PLACE_OF.get(last.value, "nearest" if last.value == "close" else "on")
            phrases.append((Term(Role.RELATION, relation, "by"), []))
        elif not _is(term, "comma"):
            phrases[-1][1].append(term)
    return phrases


def _is_a_place_by(term: Term) -> bool:
    """As "left" is in "left of the cups". "The leftmost of the cups" is one of them."""
    if term.role is Role.UTMOST:
        return term.value in ("close", "far")
    return term.role is Role.PLACE and term.value not in ("big", "small", "tall")


def _names_a_thing(phrase: list[Term]) -> bool:
    """Whether the phrase after a relation brings a second thing into the question."""
    phrase = list(takewhile(lambda term: not _is(term, "of"), phrase))
    roles = [term.role for term in phrase if term.role in _THINGS]
    if Role.GARMENT in roles[:1] or any(_is(term, "picture") for term in phrase):
        return False
    return Role.NOUN in roles or {"the", "one"} <= {term.value for term in phrase}


def _target_first(phrases: list[Phrase]) -> list[Phrase]:
    """Turn "is a man holding it" and "the one a man is holding" into "is it held by a man"."""
    (_, subject), (relation, last) = phrases[0], phrases[-1]
    simple = len(phrases) == 2 or relation.value in _HANDLING
    if not simple or len(last) > 1 or (last and not _is(last[0], "it")):
        return phrases
    subject = [_PERSON if _is(term, "he") else term for term in subject]
    if last:
        target, doer = [], [] if any(_is(term, "it") for term in subject) else subject
    elif subject and names_a_person(subject[-1]) and relation.value not in _ALONE:
        target, doer = subject[:-1], subject[-1:]
    else:  # "Is it something they are wearing?"
        target, doer = subject, [_PERSON] if relation.value in ("wearing", "holding") else []
    if relation.role is not Role.RELATION or not _names_a_thing(doer):
        return phrases
    inverse = INVERSES.get(relation.value, relation.value)
    return [(_NOTHING, target), (Term(Role.RELATION, inverse, inverse), doer), *phrases[1:-1]]


def _gather(into: Description, phrase: list[Term]) -> None:
    previous, alternative = _NOTHING, False
    for at, term in enumerate(phrase):
        if term.role is Role.NOUN:
            _gather_noun(into, term, previous, alternative)
        elif term.role is Role.COLOUR:
            if not (alternative and into.colours):
                into.colours.append([])
            thing = next((later for later in phrase[at:] if later.role in _THINGS), _NOTHING)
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
        elif _is(term, "a", "the"):
            # In "on the left", the article is the side's and not the target's.
            if not into.marks & _RELATED:
                into.marks.add(term.value)
            previous = previous if _is(previous, "of") else term
            continue
        else:
            into.marks.add(term.value)
        previous, alternative = term, _is(term, "or", "both")


def _gather_noun(into: Description, noun: Term, previous: Term, alternative: bool) -> None:
    if (into.garments and not names_a_person(noun)) or (into.unknown and _is(previous, "from")):
        into.unknown.append(noun.text)  # "A black shirt and a watch", "a present from my aunt".
    elif not into.nouns:
        into.nouns.append([noun])
    elif alternative:
        into.nouns[-1].append(noun)
    elif previous is into.nouns[-1][-1]:  # "Coffee cup": the last word names the thing.
        into.modifiers.append(into.nouns[-1][-1].text)
        into.nouns[-1][-1] = noun
    elif (
        _is(previous, "a", "the") and "subject" in into.marks and not into.marks & _RELATED
    ):  # "Is the vehicle a bus?"
        into.nouns.append([noun])
    elif into.nouns[-1][-1].value not in NOUN_FITS and not _is(previous, "of"):
        into.unknown.append(into.nouns[-1][-1].text)  # "Cream coloured couch".
        into.nouns[-1][-1] = noun
    else:  # "A bowl of fruit" is a bowl, but there is no telling of what.
        into.unknown.append(noun.text)
