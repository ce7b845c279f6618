"""Wordings of meanings, and the strict reader that turns a wording back into its meaning.

One table serves both directions. A question is an opening and up to three clauses joined by "or".
The first wording of each meaning is the most exact. `plainly` has those for a person.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations, product
from random import Random

from msgspec.structs import replace

from whichone.game import Box, Game, Object, Scene
from whichone.language.attributes import Attribute, facts_of
from whichone.language.labels import (
    COCO_SUPERCATEGORY,
    group_of,
    plain,
    plural,
    spoken,
    with_article,
)
from whichone.language.meaning import (
    LONGEST_COUNT,
    ORDERS,
    PLACES,
    SIDES,
    SIZES,
    Beyond,
    Both,
    Either,
    Has,
    Kind,
    Meaning,
    Near,
    Not,
    Rank,
    Shelved,
    Zone,
    either,
)

CHECK = "just to check, "
"""What comes before a question that only checks an earlier answer."""
MAX_OPTIONS = 3
_MAX_WORDS = 40  # Longer text is no question of this language, and is not searched for one.

# Each opening with how often it is drawn. People mostly say "is it".
_OPENINGS = {"is it": 88, "is the object": 6, "is that": 3, "is this": 1, "is the item": 2}
_FIRST_WORDING_SHARE = 0.6

# In the table, KIND and OTHER stand for any label or attribute.
_KIND, _OTHER = "KIND", "OTHER"
_NOWHERE = Box(0, 0, 0, 0)

_ZONE_WORDINGS = {
    **{
        side: [f"in the {side} half", f"on the {side}", f"on the {side} side", f"to the {side}"]
        for side in ("left", "right")
    },
    **{side: [f"in the {side} half", f"at the {side}"] for side in ("top", "bottom")},
    "middle": ["in the middle third", "in the middle", "in the center"],
    **{f"{side} third": [f"in the {side} third", f"on the far {side}"] for side in SIDES[:2]},
    **{f"{side} third": [f"in the {side} third", f"at the very {side}"] for side in SIDES[2:]},
    **{
        f"{row} {column}": [f"in the {row} {column} quarter", f"in the {row} {column}"]
        for row, column in product(("top", "bottom"), ("left", "right"))
    },
    "big": ["big in the picture", "big", "large"],
    "small": ["tiny in the picture", "small", "tiny"],
}
_BEYOND_WORDINGS = {
    "left": ["left of", "to the left of"],
    "right": ["right of", "to the right of"],
    "top": ["higher than", "above"],
    "bottom": ["lower than", "below"],
}
_SUPERLATIVES = {
    "left": ["leftmost"],
    "right": ["rightmost"],
    "top": ["highest", "topmost"],
    "bottom": ["lowest"],
    "biggest": ["biggest", "largest"],
    "smallest": ["smallest"],
}
_ORDINALS: tuple[str, ...] = ("", "first", "second", "third", "fourth", "fifth")
_ORDINALS += ("sixth", "seventh", "eighth", "ninth", "tenth")
_NUMBERS = ("", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def _rank_wordings(order: str, places: tuple[int, ...]) -> list[str]:
    ordinal = " or ".join(_ORDINALS[place] for place in places)
    counted = [f"the {ordinal} {{kind}} from the {order}"] if order in SIDES else []
    if places == (1,):
        return [f"the {most} {{kind}}" for most in _SUPERLATIVES[order]] + counted
    if places in ((1, 2), (1, 2, 3)):
        number = _NUMBERS[len(places)]
        return [f"one of the {number} {most} {{kinds}}" for most in _SUPERLATIVES[order]]
    return counted or [f"the {ordinal} {most} {{kind}}" for most in _SUPERLATIVES[order]]


def _table() -> dict[Meaning, list[str]]:
    details: dict[Has | Zone | Beyond | Near, list[str]] = {
        **{Zone(name): wordings for name, wordings in _ZONE_WORDINGS.items()},
        **{
            Beyond(side, _OTHER): [f"{words} the {{other}}" for words in wordings]
            for side, wordings in _BEYOND_WORDINGS.items()
        },
        Near(_OTHER): ["right next to {a_other}", "next to {a_other}", "near {a_other}"],
        Has(_OTHER): ["{attribute}"],
    }
    table: dict[Meaning, list[str]] = {Kind(_KIND): ["{a_kind}", "the {kind}"]}
    for detail, wordings in details.items():
        table[detail] = wordings
        if isinstance(detail, Has) or (isinstance(detail, Zone) and detail.name in SIZES):
            table[Both(_KIND, detail)] = [f"{{a_kind}} that is {words}" for words in wordings]
        else:
            table[Both(_KIND, detail)] = [f"{{a_kind}} {words}" for words in wordings]
    for order, places in product(ORDERS, PLACES):
        table[Rank(_KIND, order, places)] = _rank_wordings(order, places)
    return table


def _on_shelves() -> Iterator[tuple[Meaning, str]]:
    for side, count in product(SIDES, range(1, LONGEST_COUNT + 1)):
        if side in ("left", "right"):
            end, nth = f"the {side}most in its row", f"from the {side} in its row"
            some = f"one of the {_NUMBERS[count]} {side}most in its row"
        else:
            end, nth = f"in the {side} row", f"row from the {side}"
            some = f"in the {side} {_NUMBERS[count]} rows"
        if count == 1:
            yield Shelved(side, 1, 1), end
        else:
            yield Shelved(side, 1, count), some
            yield Shelved(side, count, count), f"{end.split(side)[0]}{_ORDINALS[count]} {nth}"


_WORDINGS = _table()
PATTERNS = tuple(_WORDINGS)
"""Every form of clause that the networks know, with its names left open."""
_PLAIN_WORDINGS: dict[Meaning, str] = {
    **{Zone(side): f"on the {side}" for side in SIDES[:2]},
    **{Zone(side): f"in the {side} half of the picture" for side in SIDES[2:]},
    **{Zone(f"{side} third"): f"on the far {side}" for side in SIDES[:2]},
    **{Zone(f"{side} third"): f"near the {side} of the picture" for side in SIDES[2:]},
    **{
        Beyond(side, _OTHER): f"{wordings[side in SIDES[:2]]} the {{other}}"
        for side, wordings in _BEYOND_WORDINGS.items()
    },
    Near(_OTHER): "next to the {other}",
    **dict(_on_shelves()),
}
_EVERYDAY_NAMES: dict[Meaning, str] = {
    Kind("sports ball"): "a ball",
    Kind("sports item"): "sports equipment",
    Kind("accessory"): "something you wear or carry",
}
_PATTERNS = {wording: pattern for pattern, wordings in _WORDINGS.items() for wording in wordings}
_PATTERNS |= {wording: pattern for pattern, wording in _PLAIN_WORDINGS.items()}


def names_in(clause: Meaning) -> tuple[str, str]:
    """The kind that a clause is about, and its anchor or attribute. Either may be empty."""
    match clause:
        case Kind(name) | Rank(name):
            return name, ""
        case Beyond(_, other) | Near(other) | Has(other):
            return "", other
        case Both(kind, detail):
            return kind, names_in(detail)[1]
    return "", ""


def renamed(clause: Meaning, kind: str = _KIND, other: str = _OTHER) -> Meaning:
    """The same clause about other names; by default, its entry in `PATTERNS`."""
    match clause:
        case Kind():
            return Kind(kind)
        case Has():
            return Has(other)
        case Rank():
            return replace(clause, kind=kind)
        case Beyond() | Near():
            return replace(clause, anchor=other)
        case Both(_, detail):
            return replace(clause, kind=kind, detail=renamed(detail, kind, other))
    return clause


@lru_cache(maxsize=1 << 16)
def wordings_of(clause: Meaning) -> tuple[str, ...]:
    """Every way to say one clause, without the question's opening."""
    pattern = renamed(clause)
    wordings = _WORDINGS.get(pattern) or [_PLAIN_WORDINGS[pattern]]
    return tuple(_filled(wording, clause) for wording in wordings)


def _filled(wording: str, clause: Meaning) -> str:
    kind, other = names_in(clause)
    slots = {"kind": kind, "other": other, "attribute": other}
    if "{a_" in wording:
        slots |= {"a_kind": with_article(kind), "a_other": with_article(other)}
    return wording.format_map(slots | ({"kinds": plural(kind)} if "{kinds}" in wording else {}))


@lru_cache(maxsize=1 << 16)
def plainly(meaning: Meaning) -> str:
    """What follows "is it", as one would put it to a person."""
    if isinstance(meaning, Either):
        return " or ".join(map(plainly, clauses_of(meaning)))
    wording = _EVERYDAY_NAMES.get(meaning) or _PLAIN_WORDINGS.get(renamed(meaning))
    return _filled(wording, meaning) if wording else wordings_of(meaning)[0]


def clauses_of(meaning: Meaning) -> list[Meaning]:
    """In the order of saying. Bare kinds go last: "a dog or a cup on the left" is unclear."""
    options = meaning.options if isinstance(meaning, Either) else [meaning]
    return sorted(options, key=lambda option: (isinstance(option, Kind), wordings_of(option)))


def _body(meaning: Meaning, random: Random | None) -> str:
    if isinstance(meaning, Not):
        return f"not {_body(meaning.denied, random)}"
    if isinstance(meaning, Either):
        return " or ".join(_body(option, random) for option in clauses_of(meaning))
    wordings = wordings_of(meaning)
    if random is None or random.random() < _FIRST_WORDING_SHARE:
        return wordings[0]
    return random.choice(wordings)


def phrase(meaning: Meaning, random: Random | None = None) -> str:
    """A question with this meaning: the most exact one, or any of them if `random` is given."""
    opening = random.choices(list(_OPENINGS), list(_OPENINGS.values()))[0] if random else "is it"
    return f"{opening} {_body(meaning, random)}?"


def _words(text: str) -> tuple[str, ...]:
    return tuple(plain(text).split())


class Reader:
    """Reads the questions that `phrase` writes, about COCO's labels and those of some scenes."""

    def __init__(self, scenes: Iterable[Scene] = ()) -> None:
        things: dict[object, Object]
        things = {(label, None, ()): Object(0, label, _NOWHERE) for label in COCO_SUPERCATEGORY}
        facts: set[Attribute] = set()
        for scene in scenes:
            for thing in scene.objects:
                things[thing.label, thing.supercategory, thing.aliases] = thing
                if thing.attributes or thing.relations:
                    facts.update(facts_of(thing, scene))
        self._slots: dict[tuple[str, ...], set[tuple[str, str]]] = {}
        self.labels: set[str] = set()
        """The names that are objects' own, as opposed to super-categories."""
        for thing in things.values():
            own = list(map(spoken, (thing.label, *thing.aliases)))
            self.labels.update(own)
            for name in filter(None, (*own, group_of(thing))):
                self._learn(name, name, "kind", "other")
                self._learn(with_article(name), name, "a_kind", "a_other")
                self._learn(plural(name), name, "kinds")
        for fact in facts:
            self._learn(fact.words, fact.words, "attribute")
        self._facts = {_words(fact.question): Has(fact.words) for fact in facts}
        self.read = lru_cache(maxsize=1 << 18)(self._question)
        """The meaning of a question, or None if it is not well-formed."""
        self._clause = lru_cache(maxsize=1 << 16)(self._read_clause)

    @classmethod
    def of_games(cls, games: Iterable[Game]) -> "Reader":
        return cls({id(game.scene): game.scene for game in games}.values())

    def _learn(self, text: str, name: str, *slots: str) -> None:
        self._slots.setdefault(_words(text), set()).update((slot, name) for slot in slots)

    def _question(self, question: str) -> Meaning | None:
        words = _words(question.removeprefix(CHECK))
        if words in self._facts:
            return self._facts[words]
        if len(words) > _MAX_WORDS:
            return None
        for opening in map(_words, _OPENINGS):
            if words[: len(opening)] == opening:
                body = words[len(opening) :]
                if options := self._options(body, MAX_OPTIONS):
                    return either(*options)
                denied = self._options(body[1:], MAX_OPTIONS) if body[:1] == ("not",) else None
                return Not(either(*denied)) if denied else None
        return None

    def _options(self, words: tuple[str, ...], most: int) -> list[Meaning] | None:
        if clause := self._clause(words):
            return [clause]
        for at, word in enumerate(words):
            first = self._clause(words[:at]) if word == "or" and most > 1 else None
            if first and (rest := self._options(words[at + 1 :], most - 1)):
                return [first, *rest]
        return None

    def _read_clause(self, words: tuple[str, ...]) -> Meaning | None:
        for wording, kind, other in self._with_open_names(words):
            if wording in _PATTERNS:
                return renamed(_PATTERNS[wording], kind, other)
        return next(
            (known for known, name in _EVERYDAY_NAMES.items() if _words(name) == words), None
        )

    def _with_open_names(self, words: tuple[str, ...]) -> Iterator[tuple[str, str, str]]:
        """The words with none, one or two known names swapped for slots, and those names."""
        mentions = [
            (start, end, slot, name)
            for start, end in combinations(range(len(words) + 1), 2)
            for slot, name in sorted(self._slots.get(words[start:end], ()))
        ]
        apart = [pair for pair in combinations(mentions, 2) if pair[0][1] <= pair[1][0]]
        readings = [(), *((mention,) for mention in mentions), *apart]
        # The caller's word wins: with screws marked large, "large" is no size in the picture.
        readings.sort(key=lambda chosen: all(slot != "attribute" for _, _, slot, _ in chosen))
        for chosen in readings:
            opened, kind, other = list(words), "", ""
            for start, end, slot, name in reversed(chosen):
                opened[start:end] = [f"{{{slot}}}"]
                kind, other = (name, other) if "kind" in slot else (kind, name)
            yield " ".join(opened), kind, other
