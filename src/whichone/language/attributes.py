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


class Attribute(NamedTuple):
    said: str
    """As it follows "is it", with the caller's capitals: "red", "size M"."""
    key: str | None = None
    """Attributes of one key exclude each other."""
    true: bool = True

    @property
    def words(self) -> str:
        return plain(self.said)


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
    alone = key in _UNSAID_KEYS or (key in _MEASURES and said.lower() in _SIZES)
    return Attribute(said if alone else f"{key} {said}", key)


def _tidied(text: str) -> str:
    """Capitals stay where they carry meaning, as in "M" and "USB", but not in "Red"."""
    words = text.replace("_", " ").replace("?", " ").split()
    return " ".join(word if word.isupper() else word.lower() for word in words)
