"""Which sense a word has where it stands: "orange", "can", "top", "right"."""

from itertools import takewhile

from whichone.language.english.dictionary import entry, is_verb, share_under
from whichone.language.english.grammar import Role
from whichone.language.english.lexicon import NOUN_FITS, TERMS, Term
from whichone.language.meaning import SIDES

THINGS = (Role.NOUN, Role.GARMENT)
NOTHING = Term(Role.FILLER, "")
PERSON = Term(Role.NOUN, "person", "person")
_AUXILIARIES = {"does", "do", "can", "could", "would", "will", "used", "use"}
SKIN = ("black", "white", "brown")
_SUBJECTS = {
    *("it", "you", "i", "we", "he", "she", "they"),
    *("that", "which", "be", "someone", "people"),
}
_AMOUNTS = {"piece", "pieces", "slice", "pair", "bunch", "group", "set", "stack", "pile", "kind"}


def with_senses(terms: list[Term]) -> tuple[list[Term], bool]:
    """The terms, each in one sense and without fillers; and whether they ask what such things do
    in general, as "can it fly?" does."""
    terms = [_can(term, terms[:at], terms[at + 1 :]) for at, term in enumerate(terms)]
    general = bool(
        _AUXILIARIES & {term.text.partition(" ")[0] for term in terms if term.role is not Role.NOUN}
    )
    pairs = zip([NOTHING, *terms], terms, strict=False)
    terms = [
        term for before, term in pairs if not (before.text in _AMOUNTS and is_mark(term, "of"))
    ]
    kept = (term for term in _with_verbs(terms, general) if term.role is not Role.FILLER)
    return _in_context(list(kept)), general


def without_personal(terms: list[Term]) -> list[Term]:
    """Less the words for race, religion and health, among them the colour of "a white man"."""
    kept = []
    for at, term in enumerate(terms):
        before, after = terms[at - 1] if at else NOTHING, (terms[at + 1 :] or [NOTHING])[0]
        of_a_person = names_a_person(after) or (
            (is_mark(before, "he") or names_a_person(before)) and after.role is Role.FILLER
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


def is_mark(term: Term, *marks: str) -> bool:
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


def _with_verbs(terms: list[Term], general: bool) -> list[Term]:
    """A verb relates the target to the noun after it: what keeps food cold is no food."""
    marked = list(terms)
    for at, term in enumerate(terms):
        before = terms[at - 1] if at else NOTHING
        rest = [later for later in terms[at + 1 :] if later.role is not Role.FILLER]
        ahead = list(takewhile(lambda t: t.role is not Role.RELATION, rest))
        if not any(t.role in THINGS or (general and t.role is Role.TRAIT) for t in ahead):
            continue
        word = term.text.rpartition(" ")[2]
        verb = term.role in (Role.UNKNOWN, Role.TRAIT) and is_verb(word)
        if not verb or is_mark(before, "a", "the") or before.role in (Role.COLOUR, Role.PLACE):
            acts = word in ("for", "like") or (general and word in ("hold", "contain"))
        else:
            someone = names_a_person(ahead[0]) and not is_mark(before, "it", "he")
            participle = word.endswith("ing") and not someone and not is_mark(ahead[0], "one")
            acts = participle or general or is_mark(ahead[0], "a", "the", "them")
            acts = acts or (word.endswith("s") and before.text in ("it", "that", "which"))
        if acts and not (word == "for" and before.text == "looking"):
            marked[at] = Term(Role.RELATION, "doing", term.text)
    return marked


def _in_context(terms: list[Term]) -> list[Term]:
    """Settle the words that have two senses."""
    settled: list[Term] = []
    for term, after in zip(terms, [*terms[1:], NOTHING], strict=False):
        before = settled[-1] if settled else NOTHING
        describes = after.role in THINGS or is_mark(after, "one", "and") or after.text == "top"
        if term.text == "orange":
            named = is_mark(before, "a", "the", "of") or before.role not in (
                *(Role.MARK, Role.RELATION, Role.FILLER, Role.COLOUR, Role.NOUN, Role.GARMENT),
            )
            term = term if named and not describes else Term(Role.COLOUR, "orange", "orange")
        elif term.text in ("light", "dark", "sky") and after.role is Role.COLOUR:
            continue
        elif term.text in ("people", "humans", "someone") and after.role is Role.TRAIT:
            if "ing" not in after.text:  # "Something that people sit on", not "someone sitting".
                continue
        elif term.text == "right" and is_mark(before, "comma") and after is NOTHING:
            if settled[0].text in ("it", "he", "she", "hes", "shes"):
                continue  # "It's a person, right?"
        elif is_mark(term, "one of") and before.role in (Role.PLACE, Role.UTMOST):
            term = Term(Role.MARK, "one")  # "The left one of the two".
        elif term.role is Role.NUMBER and any(is_mark(t, "one", "of") for t in settled):
            continue  # "The leftmost of the three".
        elif is_mark(term, "and") and any(t.value == "between" for t in settled):
            term = Term(Role.MARK, "both")
        elif term.text == "top" and before.role is Role.COLOUR and after.role is not Role.PLACE:
            term = term if describes else Term(Role.GARMENT, "top", "top")
        elif term.value in ("big", "small") and after.role is Role.GARMENT:
            term = Term(Role.UNKNOWN, "", term.text)  # "Short hair".
        elif term.text in ("shelf", "shelves", "column") and is_mark(before, "a", "the"):
            term = Term(
                Role.NOUN, entry(term.text) or "", term.text
            )  # Unlike "the top shelf", which is a place.
        elif term.value == "close" and is_mark(after, "the") and before.role is not Role.MARK:
            term = Term(Role.RELATION, "nearest", "by")  # "The cup nearest the plate".
        elif is_mark(term, "picture", "viewer") and _is_a_thing_here(term, settled, after):
            name = term.text.removeprefix("the ")
            settled += [Term(Role.MARK, "the")] * (name != term.text)
            term = TERMS[name] if name == "screen" else Term(Role.NOUN, name, name)
        elif term.text in ("up", "down") and is_verb(before.text):
            continue  # "Kneeling down".
        elif term.text == "third" and before.value in (*SIDES, "middle") and not describes:
            term = Term(Role.MARK, "third")
        elif is_mark(term, "them") and (
            before.role is Role.RELATION or is_mark(before, "of", "from")
        ):
            term = term if after.role in THINGS else PERSON
        elif term.text in ("hand", "hands") and _whose_hand(settled) is not None:
            settled = [*settled[: _whose_hand(settled)], Term(Role.RELATION, "held by", "held by")]
            term = PERSON
            if any(t.text in ("you hold", "i hold", "be held", "you hold it") for t in settled):
                return settled[:-1]  # "Can you hold it in your hand?"
        elif term.role is Role.NOUN and _is_no_head(term, before, after):
            term = Term(Role.UNKNOWN, "", term.text)
        settled.append(term)
    return settled


def _is_a_thing_here(term: Term, before: list[Term], after: Term) -> bool:
    """As in "the picture on the wall" or "with a camera", but not "left of the picture"."""
    if term.text in ("us", "me", "viewer", "pic", "image", "scene") or is_mark(after, "of"):
        return False
    related = any(t.role in (Role.RELATION, *THINGS) or is_mark(t, "of", "from") for t in before)
    return not related or is_mark(before[-1], "a") or after.role is Role.NOUN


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
