"""What labels tell: which names fit an object, and what is true of all things of its kind."""

from functools import lru_cache

import numpy as np

from whichone.game import Object, Scene
from whichone.grounding.claims import USUAL, Claim, Has, Is
from whichone.grounding.verdict import BEST, Verdict, guessed
from whichone.language.english.dictionary import (
    are_synonyms,
    entry,
    head_of,
    may_be,
    share_under,
    singulars,
)
from whichone.language.english.grammar import Role
from whichone.language.english.lexicon import (
    CLASS_NAMES,
    NOUN_FITS,
    PLACE_FITS,
    TRAIT_FITS,
    Term,
    familiar,
)
from whichone.language.english.nouns import NEIGHBOURS
from whichone.language.english.senses import names_a_person
from whichone.language.english.spelling import words_of
from whichone.language.english.traits import LOOSE_CLASSES, SHARP_CLASSES
from whichone.language.labels import COCO_SUPERCATEGORY, group_of, spoken
from whichone.language.meaning import Flags, Floats

# A chance in such a range means that the label cannot tell.
_NAME_IN_DOUBT, _TRAIT_IN_DOUBT = (0.25, 0.75), (0.12, 0.82)
_SAME, _SORT_OF, _SYNONYM = 1.0, 0.95, 0.85
_MAYBE, _HARDLY = 0.45, 0.26
_VESSELS = ("bottle", "bowl", "cup", "wine glass")
_LIVING = ("person", "animal")


class Kinds:
    def __init__(self, scene: Scene) -> None:
        self._things = scene.objects
        self.labels = [spoken(thing.label) for thing in scene.objects]
        self._names = {*self.labels, *(spoken(name) for t in scene.objects for name in t.aliases)}
        self._groups = [group_of(thing) for thing in scene.objects]
        self.people = self.chances("person") > _NAME_IN_DOUBT[1]
        kinds = [_coco_label(label) or label for label in self.labels]
        self.alike = np.equal.outer(np.array(kinds), np.array(kinds)).astype(float)
        """[i, j]: whether they are of one kind."""

    def judge(self, claim: Claim, among: Flags) -> Verdict | None:
        match claim:
            case Is(noun):
                return _doubted(self._named(noun), _NAME_IN_DOUBT)
            case Has(quality) if quality.role is Role.TRAIT:
                return _doubted(self.trait(quality.value), _TRAIT_IN_DOUBT)
        return None

    def chances(self, noun: str) -> Floats:
        return _doubted(self._named(Term(Role.NOUN, noun, noun)), _NAME_IN_DOUBT)[BEST]

    def trait(self, trait: str) -> Floats:
        things = zip(self.labels, self._groups, strict=True)
        return np.array([_trait_fit(label, group, trait) for label, group in things])

    def found_at(self, place: str) -> Floats:
        """How often each kind is found on a wall, a road or the like."""
        labels = map(_coco_label, self.labels)
        return np.array([PLACE_FITS[place][label] if label else USUAL for label in labels])

    def called(self, word: str) -> Flags:
        """Whose label has this word in it."""
        return np.array([f" {word} " in f" {' '.join(words_of(one))} " for one in self.labels])

    def _named(self, noun: Term) -> Floats:
        things = zip(self._things, self._groups, strict=True)
        chances = np.array([self._fit(thing, group, noun) for thing, group in things])
        if noun.value not in CLASS_NAMES and noun.text in self._names:
            # Where one is labelled a mug, the cup beside it is hardly "the mug".
            return np.where(chances < _SORT_OF, chances.clip(max=_HARDLY), chances)
        return chances

    def _fit(self, thing: Object, group: str | None, noun: Term) -> float:
        label = spoken(thing.label)
        listed = label in COCO_SUPERCATEGORY
        # The lists know better than COCO's groups: its "furniture" includes potted plants.
        if group and (thing.supercategory or not listed):
            if " ".join(words_of(group)) in (noun.text, noun.value):
                return _SAME
            if thing.supercategory and not listed and noun.value in self._groups:
                return 0  # The caller has put it in another group.
        others = (min(_name_fit(spoken(alias), group, noun), _SORT_OF) for alias in thing.aliases)
        return max([_name_fit(label, group, noun), *others])


def _doubted(chances: Floats, between: tuple[float, float]) -> Verdict:
    return guessed(chances, where=(chances > between[0]) & (chances < between[1]))


@lru_cache(maxsize=1 << 16)
def _name_fit(label: str, group: str | None, noun: Term) -> float:
    """The chance that a thing of this label is called so."""
    words, fits = words_of(label), NOUN_FITS.get(noun.value)
    if not words:
        return _HARDLY
    if label in COCO_SUPERCATEGORY and fits:
        return fits[label]
    names = {name.replace(" ", "") for name in (*singulars(noun.text), noun.value * (not fits))}
    words = (
        words[: words.index("of")] if "of" in words[1:] and "".join(words) not in names else words
    )
    endings = ["".join(words[at:]) for at in range(len(words))]
    if any(names.intersection(singulars(ending)) for ending in endings):
        return _SAME
    coco = _coco_label(label)
    if noun.value in CLASS_NAMES or noun.value == "person":
        by_dictionary = _class_fit(label, group, noun.value)
        return fits[coco] if fits and coco and by_dictionary < _SORT_OF else by_dictionary
    head, asked = head_of(label), entry(noun.text)
    if head and asked and share_under(head, asked) >= (0.6 if fits else 0.2):
        return _SORT_OF
    if head and asked and are_synonyms(head, asked):
        return _SYNONYM
    if fits and coco == noun.text:
        return _SORT_OF
    if fits and familiar(label) == noun.value:
        # A row that hardly fits any label holds neighbours, such as "plate, tray", not synonyms.
        return _SYNONYM if max(fits.values()) > 0.4 and not (head and asked) else _MAYBE
    if names.intersection(words_of(label)):
        # "The hex one" is the hex bolt, but "the tape" is hardly the tape measure.
        return _MAYBE if asked else _SAME
    if coco == "person":  # In the dictionary, a pacifier may be a person.
        return _MAYBE if names_a_person(noun) or noun.value == "hand" else 0
    if label in _VESSELS and asked and share_under(asked, "food") > 0.2:
        return _HARDLY  # People call a bottle by what is in it.
    if head and asked and (share_under(asked, head) or _neighbours(head, asked)):
        return max(_MAYBE, fits[coco] if fits and coco else 0)
    far = head and asked and label not in COCO_SUPERCATEGORY and may_be(head, asked)
    return max(fits[coco] if fits and coco else 0, _HARDLY if far else 0)


def _neighbours(*names: str) -> bool:
    return any({*names} <= set(map(entry, row.split(", "))) for row in NEIGHBOURS)


def _class_fit(label: str, group: str | None, name: str) -> float:
    """By the dictionary. A label has several senses there, and we know not which is meant."""
    head = head_of(label)
    if name in SHARP_CLASSES and head:
        share = share_under(head, SHARP_CLASSES[name])
        if name not in ("alive", "mammal", *_LIVING):
            return _SORT_OF if share else 0
        if group:
            return (_SORT_OF if share else 0) if group in _LIVING else 0
        return _SORT_OF if share > 0.7 else _MAYBE if share > 0.4 else 0
    if head and any(share_under(head, one) for one in LOOSE_CLASSES.get(name, "").split(", ")):
        return _SORT_OF
    living = group in _LIVING or (head and share_under(head, "organism") == 1)
    return 0 if living and name in CLASS_NAMES - {"pet"} else _HARDLY


@lru_cache(maxsize=1 << 16)
def _trait_fit(label: str, group: str | None, trait: str) -> float:
    fits = TRAIT_FITS[trait]
    if coco := _coco_label(label):
        return fits[coco]
    if trait == "inanimate":
        return 1 - _trait_fit(label, group, "alive")
    if (
        trait in SHARP_CLASSES | LOOSE_CLASSES
        and (fit := _class_fit(label, group, trait)) != _HARDLY
    ):
        return fit
    if trait in ("bulky", "you hold"):
        other = _class_fit(label, group, "you hold" if trait == "bulky" else "bulky")
        return 0 if other == _SORT_OF else _MAYBE
    # What holds for every animal on the lists holds for a rabbit.
    group = group or next((g for g in _LIVING if _class_fit(label, None, g) == _SORT_OF), None)
    members = {fits[one] for one, its in COCO_SUPERCATEGORY.items() if its == group}
    if group in _LIVING and len(members) == 1:
        return members.pop()
    return 0 if trait == "eyes" and _trait_fit(label, group, "alive") == 0 else 0.3


@lru_cache(maxsize=8192)
def _coco_label(label: str) -> str | None:
    """The one COCO label whose traits a label shares: a taxi has a car's, a teaspoon a spoon's."""
    name = label if label in COCO_SUPERCATEGORY else familiar(label)
    if name in COCO_SUPERCATEGORY:
        return name
    if name and name not in CLASS_NAMES and name != "hand":
        likely = [one for one, chance in NOUN_FITS[name].items() if chance >= 0.6]
        if len(likely) == 1 or NOUN_FITS[name]["person"]:
            return likely[0] if likely else "person"
    head = head_of(label) or ""
    return next((one for one in COCO_SUPERCATEGORY if share_under(head, one) == 1), None)
