"""The vision model as a grounder.

Everyday looks, such as colours, clothes and poses, each have a fitted linear probe on a crop's
vector. Any other words are compared with the crop as they stand.
"""

from typing import TYPE_CHECKING

import numpy as np

from whichone.game import Box, Scene
from whichone.grounding.claims import USUAL, Claim, Coloured, Has, Is, Shows, Wears
from whichone.grounding.fitted import fitted, logit, sigmoid
from whichone.grounding.kinds import Kinds
from whichone.grounding.pixels import Pixels
from whichone.grounding.verdict import HIGH, Verdict, hedged, negated, silent
from whichone.language.colour_names import COLOURS
from whichone.language.english.grammar import Role
from whichone.language.english.lexicon import is_top
from whichone.language.labels import with_article
from whichone.language.meaning import Flags, Floats
from whichone.vision.siglip import SIGLIP, Vectors, crop, siglip

if TYPE_CHECKING:
    from PIL.Image import Image

MODELS = (SIGLIP,)
MOST_LOOKED_AT = 20
_LEAST_SIDE, _CLEAR_SIDE = 12, 48  # In pixels. Between them, what it sees is trusted ever more.
_LEAST_TRUST = 0.3
_PROBE_OF = {"boy": "man", "of glass": "glass", "facing away": "away"}
_PROBE_OF |= {"holding something": "holding", "riding something": "riding"}


def warm_up() -> None:
    """Download and load the model, so that the first question does not wait for it."""
    siglip().texts(["a person"])


class Sight:
    def __init__(self, scene: Scene, photo: "Image", kinds: Kinds, pixels: Pixels) -> None:
        self._scene, self._photo, self._kinds, self._pixels = scene, photo, kinds, pixels
        self._vectors: dict[int, Vectors] = {}
        things = scene.objects
        inside = np.array(
            [t.box.intersection(Box(0, 0, scene.width, scene.height)) for t in things]
        )
        sides = np.sqrt(inside) * photo.width / scene.width
        self.visible = sides >= _LEAST_SIDE
        self._clarity = (sides / _CLEAR_SIDE).clip(0, 1)
        self._priority = sides * [thing.confidence * thing.salience for thing in things]
        self._inanimate = (kinds.trait("alive") < 0.2) & (kinds.trait("eat") < 0.5)

    def judge(self, claim: Claim, among: Flags) -> Verdict | None:
        match claim:
            case Is(noun) if noun.value == "adult":
                return negated(self._probed("child", among))
            case Is(term) | Has(term) if term.role is not Role.ATTRIBUTE:
                return self._probed(_PROBE_OF.get(term.value, term.value), among, self._inanimate)
            case Wears(garment):
                return self._probed(garment.text, among)
            case Coloured(colour, garment) if not garment or is_top(garment):
                return self._probed(colour, among, ~self._kinds.people & (not garment))
            case Shows(words, named, prior):
                leaning = logit(prior.clip(0.2, 0.8)) - logit(USUAL)
                return hedged(sigmoid(logit(self.shows(words, named, among)) + leaning))
        return None

    def chosen(self, among: Flags) -> list[int]:
        """Those of them that will be looked at."""
        indices = np.flatnonzero(among & self.visible)
        return sorted(indices[np.argsort(-self._priority[indices])][:MOST_LOOKED_AT].tolist())

    def vectors(self, indices: list[int]) -> Vectors:
        if new := [at for at in indices if at not in self._vectors]:
            crops = [crop(self._photo, self._scene, self._scene.objects[at].box) for at in new]
            self._vectors.update(zip(new, siglip().crops(crops), strict=True))
        return np.stack([self._vectors[at] for at in indices])

    def likeness(self, text: str, indices: list[int]) -> Floats:
        """About in the model's logits, less half of what the crop scores with any text at all."""
        return 100 * self.vectors(indices) @ (siglip().texts([text])[0] - fitted()["any text"] / 2)

    def shows(self, words: str, named: bool, among: Flags) -> Floats:
        """The chance that the words are true of each object. NaN where it was not looked at."""
        chances = np.full(len(among), np.nan)
        if indices := self.chosen(among):
            odds = self.shows_features(words, named, indices) @ fitted()["shows"]
            chances[indices] = sigmoid(odds * self._clarity[indices])
        return chances

    def shows_features(self, words: str, named: bool, indices: list[int]) -> Floats:
        """How well the words fit each crop: at all, beside its name, and beside other crops."""
        people, labels = self._kinds.people, self._kinds.labels
        names = ["person" if people[at] else labels[at] or "thing" for at in indices]
        sentences = [words if named else _sentence(name, words) for name in names]
        said, bare = np.split(siglip().texts([*sentences, *map(with_article, names)]), 2)
        usual = np.where(people[indices, None], fitted()["usual person"], fitted()["usual thing"])
        seen = self.vectors(indices)
        products = (said * seen, (said - bare) * seen, (said - bare) * (seen - usual))
        return np.stack([*(100 * p.sum(axis=1) for p in products), np.ones(len(seen))], axis=1)

    def probe_features(self, name: str, indices: list[int]) -> Floats:
        """A crop's vector, for a colour its share of the pixels, and 1."""
        colour, extras = name.partition(" ")[2], np.zeros((len(indices), 2))
        if colour in COLOURS:
            extras[:, 0] = np.sqrt(self._pixels.shares[indices, COLOURS.index(colour)])
        extras[:, 1] = 1
        return np.hstack([self.vectors(indices), extras])

    def _probed(self, look: str, among: Flags, things: Flags | bool = False) -> Verdict:
        verdict, people = silent(len(among)), self._kinds.people
        for name, subjects in ((f"person {look}", people), (f"thing {look}", things & ~people)):
            if name in fitted() and (indices := self.chosen(among & subjects)):
                logits = self.probe_features(name, indices) @ fitted()[name]
                # It is fitted to random objects, but people ask what they suspect. So a no must
                # hold even if the look were as likely as not beforehand.
                rate = fitted()[f"{name} rate"]
                suspected = sigmoid((logits - logit(rate)) * self._clarity[indices])
                trust = fitted()[f"{name} trust"] * self._clarity[indices]
                found = hedged(sigmoid(np.minimum(logits, logits * trust)))
                found[HIGH] = np.maximum(found[HIGH], suspected.clip(max=0.999))
                # A probe with too few examples to earn a yes leaves that to the words themselves.
                unproven = (logits > 0) & (fitted()[f"{name} trust"] < _LEAST_TRUST)
                verdict[:, indices] = np.where(unproven, silent(len(indices)), found)
        return verdict


def _sentence(name: str, words: str) -> str:
    """As a caption would put it: "an empty cup", "a person feeding an elephant"."""
    adjective = " " not in words and not words.endswith("ing")
    return with_article(f"{words} {name}") if adjective else f"{with_article(name)} {words}"
