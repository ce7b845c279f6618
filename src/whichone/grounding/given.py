"""What the caller says of its objects. It is asked first, so its word wins over ours."""

from collections.abc import Mapping

import numpy as np

from whichone.game import Scene
from whichone.grounding.claims import Claim, Coloured, Has, Related
from whichone.grounding.verdict import Verdict, guessed, negated
from whichone.language.attributes import attributes_of, relations_of
from whichone.language.colour_names import colours_of
from whichone.language.english.grammar import Role
from whichone.language.english.lexicon import DENIED, TERMS
from whichone.language.english.parsing import INVERSES
from whichone.language.meaning import Flags


class Given:
    def __init__(self, scene: Scene) -> None:
        self._things = scene.objects
        self._attributes = [attributes_of(thing) for thing in scene.objects]
        self.coloured = np.array([bool(colours_of(thing)) for thing in scene.objects])
        self._links: dict[str, list[tuple[int, int]]] = {}
        index = {thing.id: at for at, thing in enumerate(scene.objects)}
        for at, thing in enumerate(scene.objects):
            for words, other in relations_of(thing, scene):
                term = TERMS.get(words)
                relation = term.value if term and term.role is Role.RELATION else words
                self._link(relation, at, index[other.id])

    def judge(self, claim: Claim, among: Flags) -> Verdict | None:
        match claim:
            case Has(quality) if quality.role is Role.ATTRIBUTE:
                verdict = self._has(quality.value.removeprefix(DENIED))
                return negated(verdict) if quality.value.startswith(DENIED) else verdict
            case Coloured(colour):
                given = map(colours_of, self._things)
                return _stated([colour in has if has else None for has in given])
            case Related(relation, _, anchors) if relation in self._links:
                linked = np.zeros((len(among), len(among)))
                linked[tuple(zip(*self._links[relation], strict=True))] = 1
                return (linked[None] * anchors[:, None]).max(axis=2)
        return None

    def _link(self, relation: str, first: int, second: int) -> None:
        pairs = [(relation, first, second), (INVERSES.get(relation), second, first)]
        if relation in ("near", "touching"):
            pairs.append((relation, second, first))
        for name, one, other in pairs:
            if name:
                self._links.setdefault(name, []).append((one, other))

    def _has(self, words: str) -> Verdict:
        """A word that a list leaves out is false, but a key that a dict leaves out is unknown."""
        keys = {one.key for listed in self._attributes for one in listed if one.words == words}
        chances: list[float | None] = []
        for thing, listed in zip(self._things, self._attributes, strict=True):
            stated = [one.true for one in listed if one.words == words]
            excluded = any(one.key and one.key in keys for one in listed)
            unknown = isinstance(thing.attributes, Mapping) and not stated and not excluded
            chances.append(None if unknown else any(stated))
        return _stated(chances)


def _stated(chances: list[float | None]) -> Verdict:
    values = np.array(chances, dtype=float)
    return guessed(values, where=np.isnan(values))
