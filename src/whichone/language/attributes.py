"""What a caller says of an object, in the words that a question would use."""

from collections.abc import Mapping
from typing import NamedTuple

from whichone.game import Object, Scene
from whichone.language.labels import plain, spoken, with_article

# The value of such a key speaks for itself: "is it red?", not "is it colour red?".
_UNSAID_KEYS = {"colour", "color", "shape", "pattern", "state", "status", "condition", "finish"}
_UNSAID_KEYS |= {"material", "texture", "pose", "action", "gender", "orientation"}
_SIZES = {"tiny", "small", "little", "medium", "big", "large", "huge", "short", "long", "tall"}
_SIZES |= {"extra small", "extra large", "thin", "thick", "narrow", "wide", "light", "heavy"}
_MEASURES = {"size", "length", "height", "width", "weight"}
_NAMING_KEYS = {"size", "model", "type", "number", "grade", "class", "version"}  # "Is it size M?"
_UNITS = {"mm", "cm", "m", "g", "kg", "lb", "oz", "ml", "l", "inches"}
_VERBS = {"has": "does it have", "can": "can it"}
_VERBS |= {f"{verb}s": f"does it {verb}" for verb in ("contain", "hold", "need", "belong", "fit")}


class Attribute(NamedTuple):
    said: str
    """As it follows "is it", with the caller's capitals: "red", "size M"."""
    key: str | None = None
    """Attributes of one key exclude each other."""
    true: bool = True
    asked: str | None = None
    """Its question, where "is it" does not suit."""

    @property
    def words(self) -> str:
        return plain(self.said)

    @property
    def question(self) -> str:
        verb, _, rest = self.said.partition(" ")
        if self.asked or not rest or verb not in _VERBS:
            return self.asked or f"is it {self.said}?"
        bare = verb == "has" and plain(rest) == spoken(rest) and not rest.startswith("no ")
        return f"{_VERBS[verb]} {with_article(rest) if bare else rest}?"


def attributes_of(thing: Object) -> list[Attribute]:
    if not isinstance(thing.attributes, Mapping):
        given = [thing.attributes] if isinstance(thing.attributes, str) else thing.attributes
        return [Attribute(_tidied(word)) for word in given]
    known = {key: value for key, value in thing.attributes.items() if value not in (None, "")}
    return [_attribute(plain(key), value) for key, value in known.items()]


def attribute_words(thing: Object) -> list[str]:
    """The attributes that are true of it, in lower case."""
    return [attribute.words for attribute in attributes_of(thing) if attribute.true]


def relations_of(thing: Object, scene: Scene) -> list[tuple[str, Object]]:
    """Each relation that the caller gave, such as "held by", with the other object."""
    if not thing.relations:
        return []
    by_id = {other.id: other for other in scene.objects}
    return [
        (plain(relation), by_id[other])
        for relation, ids in thing.relations.items()
        for other in ([ids] if isinstance(ids, int | str) else ids)
        if other in by_id
    ]


def facts_of(thing: Object, scene: Scene) -> list[Attribute]:
    """Its attributes, and its relations worded as attributes: "on the tray"."""
    facts = attributes_of(thing)
    for relation, other in relations_of(thing, scene):
        name = spoken(other.label)
        only = sum(spoken(each.label) == name for each in scene.objects) == 1
        facts.append(Attribute(f"{relation} {f'the {name}' if only else with_article(name)}"))
    return facts


def _attribute(key: str, value: object) -> Attribute:
    if isinstance(value, bool):
        return Attribute(key.removeprefix("is "), true=value)
    said = _tidied(f"{value:g}" if isinstance(value, float) else str(value))
    if key in _UNSAID_KEYS or (key in _MEASURES and said.lower() in _SIZES):
        return Attribute(said, key)
    if key in _NAMING_KEYS:
        return Attribute(f"{key} {said}", key)
    name, _, unit = key.rpartition(" ")
    given = said if isinstance(value, float) else " ".join(str(value).replace("_", " ").split())
    name, given = (name, f"{given} {unit}") if name and unit in _UNITS else (key, given)
    return Attribute(f"{name} {given}", key, asked=f"is its {name} {given}?")


def _tidied(text: str) -> str:
    """Capitals stay where they carry meaning, as in "M" and "USB", but not in "Red"."""
    words = text.replace("_", " ").replace("?", " ").split()
    return " ".join(word if word.isupper() else word.lower() for word in words)
