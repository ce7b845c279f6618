"""Names an object in words, for a person who sees the picture but no boxes."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from whichone.game import Box, Object, Scene
from whichone.language.attributes import Attribute, attributes_of, relations_of
from whichone.language.colour_names import COLOUR_OF
from whichone.language.labels import is_person, is_plural, plural, with_article, written
from whichone.language.rows import shelf_places

_LIKELY = 0.3  # A person does not count what the detector itself hardly believes in.
_RIVAL = 0.5  # Nor does an object need telling from what is probably not there.
_SURE = 0.7  # A landmark that is not there would be worse than none.
_CLEAR_GAP = 0.04  # Centres closer than this share of the picture have no obvious order.
_CLEAR_RATIO = 1.5  # Nor do areas closer than this.
_BESIDE = 0.05  # The widest gap to a landmark, as a share of the picture's longer side.
_MOST_KINDS, _MOST_DOUBTFUL_KINDS = 10, 4
_MOST_QUALITIES = 8  # Of one object. Their combinations are searched.

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_EXTREMES = {"left": "leftmost", "right": "rightmost", "top": "highest", "bottom": "lowest"}
_BY_SIZE = ("the smallest {}", "the biggest {}")
_AXES = (("left", "right"), ("top", "bottom"))
_FOLLOWS_NOUN = re.compile(
    r"(?:in|on|at|by|with|without|near|next|under|behind|beside|inside|above|below|from|for|that|"
    r"who|\w+ing|\w+ (?:of|by|to|in|on|with)) "
)


def inventory(scene: Scene) -> str:
    """What there is to choose from: the likely objects by number, then the doubtful kinds."""
    things = sorted(scene.objects, key=lambda thing: -thing.confidence * thing.salience)
    likely = Counter(_name(thing) for thing in things if thing.confidence >= _LIKELY)
    doubtful = [name for name in dict.fromkeys(map(_name, things)) if name not in likely]
    counts = list(likely.items())
    found = [with_article(name) if n == 1 else f"{n} {plural(name)}" for name, n in counts]
    if len(found) > _MOST_KINDS + 1:
        found[_MOST_KINDS:] = [f"{sum(n for _, n in counts[_MOST_KINDS:])} other things"]
    sentences = [f"I found {_listed(found, 'and')}." if found else "I found nothing for sure."]
    if doubtful:
        maybe = [*map(with_article, doubtful)]
        if len(maybe) > _MOST_DOUBTFUL_KINDS:
            maybe[_MOST_DOUBTFUL_KINDS:] = ["more"]
        sentences.append(f"There may be {_listed(maybe, 'or')}.")
    return " ".join(sentences)


def _listed(items: list[str], last_link: str) -> str:
    return f" {last_link} ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def _name(thing: Object) -> str:
    name = written(thing.label) or "object"
    return "ball" if name == "sports ball" else name  # Only COCO calls it so.


def noun_phrase(noun: str, qualities: Sequence[str]) -> str:
    """The noun with words that could follow "it is", each on its proper side and with no article.

    "Mug" with "red" and "on the tray" gives "red mug on the tray".
    """
    before, after = [], []
    for quality in qualities:
        if quality.startswith(("a ", "an ")):
            noun = quality.partition(" ")[2]  # A person who is "a man" is a man.
        elif quality.startswith("has "):
            after.append(f"with {with_article(quality.removeprefix('has '))}")
        elif quality in COLOUR_OF and is_person(noun):
            after.append(f"in {quality}")
        elif _FOLLOWS_NOUN.match(quality):
            after.append(re.sub(r"^wearing an? ", "in the ", quality))
        elif quality.startswith("not ") or quality in ("on", "off") or quality.count(" ") > 1:
            after.append(f"that {'are' if is_plural(noun) else 'is'} {quality}")
        else:
            before.append(quality)
    before.sort(key=lambda quality: quality.split()[-1] in COLOUR_OF)  # "Big red", not "red big".
    after.sort(key=lambda quality: quality.startswith("that "))
    return " ".join([*before, noun, *after])


_Point = tuple[float, float]


class _Place(NamedTuple):
    effort: float
    """How hard it is to follow: a landmark is easiest, then a side, and counting comes last."""
    wording: str
    """With `{}` for the noun phrase."""


def describe(thing: Object, scene: Scene, looks: Sequence[str] = ()) -> str:
    """The fewest plain words that tell it from its like: "the red mug", "the dog on the left".

    `looks` are phrases that are known to do so, such as "sitting" or "wearing a red shirt".
    """
    name = _name(thing)
    rivals = _rivals(thing, scene)
    if looks or not rivals:
        return f"the {noun_phrase(name, looks)}"
    qualities = _qualities(thing, rivals, scene)
    choices = []
    for count in range(min(len(qualities), 3) + 1):
        for chosen in combinations(qualities, count):
            left = [rival for rival in rivals if all(rival.id in qualities[q] for q in chosen)]
            if chosen and len(left) == len(rivals):
                continue
            phrase = noun_phrase(name, chosen)
            if not left:
                return f"the {phrase}"
            if count < 3:
                choices.append((phrase, left))
    named = [
        (place.effort, place.wording.replace("{}", phrase))
        for phrase, left in choices
        for place in _places(thing, left, scene, ends_in_noun=phrase.endswith(name))
    ]
    if place := _on_a_shelf(thing, rivals):
        named.append((place.effort, place.wording.replace("{}", name)))
    return min(named, key=lambda choice: (choice[0], choice[1].count(" ")))[1]


def _rivals(thing: Object, scene: Scene) -> list[Object]:
    """The other objects that its name would call to mind: for a "bolt", a "hex bolt" too."""
    name = f" {_name(thing).lower()}"
    return [
        other
        for other in scene.objects
        if other.id != thing.id
        and f" {_name(other).lower()}".endswith(name)
        and (other.confidence == 1 or _is_another(other, thing))
    ]


def _is_another(detection: Object, thing: Object) -> bool:
    """Whether a person would see a second object, and not a part of the first or a speck."""
    own, other = thing.box, detection.box
    return (
        detection.confidence >= min(_RIVAL, thing.confidence)
        and other.area >= own.area / 25
        and (other.intersection(own) < 0.8 * other.area or detection.confidence >= _SURE)
        and other.iou(own) < 0.7
    )


def _qualities(thing: Object, rivals: list[Object], scene: Scene) -> dict[str, set[int | str]]:
    """What is known of it and tells it from some rival, with the rivals that it may fit too."""
    theirs = {rival.id: _known(rival, scene) for rival in rivals}
    qualities = {}
    for words, said in _known(thing, scene).items():
        sharing = {id_ for id_, known in theirs.items() if words in known}
        if words.startswith(("not ", "without ")):
            # What it lacks tells it only from those that are known to have it.
            had = re.sub(r"^not |^without (?:an? )?", "", words)
            sharing = {id_ for id_, known in theirs.items() if not {had, f"has {had}"} & set(known)}
        elif words in COLOUR_OF and thing.confidence < 1:
            # A detection that has no colour is of unknown colour.
            sharing |= {id_ for id_, known in theirs.items() if not known.keys() & COLOUR_OF}
        if len(sharing) < len(rivals):
            qualities[said] = sharing
    shortest = sorted(qualities, key=lambda said: (said.count(" "), said not in COLOUR_OF))
    return {said: qualities[said] for said in shortest[:_MOST_QUALITIES]}


def _known(thing: Object, scene: Scene) -> dict[str, str]:
    """Its attributes and relations, in lower case and as they are said."""
    known = [_as_quality(attribute) for attribute in attributes_of(thing) if attribute.said]
    known += [f"{relation} the {_name(other)}" for relation, other in relations_of(thing, scene)]
    return {said.lower(): said for said in known}


def _as_quality(attribute: Attribute) -> str:
    said = attribute.said
    if not attribute.true:
        lacks = said.startswith("has ")
        return f"without {with_article(said.removeprefix('has '))}" if lacks else f"not {said}"
    # "The size M shirt", but "the mug with owner Ann".
    return f"with {said}" if attribute.asked else said


def _places(
    thing: Object, rivals: list[Object], scene: Scene, ends_in_noun: bool
) -> Iterator[_Place]:
    """Every true way to single it out by where it is. There is always one."""
    own, *others = (_centre(each.box, scene) for each in (thing, *rivals))
    person = is_person(thing.label)
    yield from _counts(own, others, person)
    ratios = [(thing.box.area or 1) / (rival.box.area or 1) for rival in rivals]
    if min(ratios) >= _CLEAR_RATIO or max(ratios) <= 1 / _CLEAR_RATIO:
        # People differ in size by their distance, more than by their build.
        far, near = ("the {} at the back", "the {} in front") if person else _BY_SIZE
        yield _Place(2.5, near if ratios[0] > 1 else far)
    if not ends_in_noun:
        return  # In "the cup on the tray on the left", which is on the left?
    if landmark := _landmark(thing, rivals, scene):
        yield _Place(0, f"the {{}} {landmark}")
    yield from _sides(own, others)
    if all(abs(share - 0.5) >= _CLEAR_GAP for share in own):
        corner = _corner(own)
        neighbours = [other for other in others if _corner(other) == corner]
        for effort, wording in _counts(own, neighbours, person) if neighbours else [(0, "the {}")]:
            yield _Place(2 * effort + 2.5, f"{wording} at the {corner}")


def _sides(own: _Point, others: list[_Point]) -> Iterator[_Place]:
    gaps = _gaps(own, others)
    for axis, ends in enumerate(_AXES):
        if gaps[axis] < _CLEAR_GAP:
            continue
        if all((other[axis] < 0.5) != (own[axis] < 0.5) for other in others):
            yield _Place(
                1 + axis / 4, f"the {{}} {'at' if axis else 'on'} the {ends[own[axis] >= 0.5]}"
            )
        ahead = sum(other[axis] < own[axis] for other in others)
        in_line = all(abs(other[1 - axis] - own[1 - axis]) < gaps[axis] for other in others)
        if 2 * ahead == len(others) <= 4 and in_line:
            yield _Place(2, "the {} in the middle")


def _counts(own: _Point, others: list[_Point], person: bool) -> Iterator[_Place]:
    """Its place from the nearest end, across and down. Nobody speaks of "the highest person"."""
    for axis, gap in enumerate(_gaps(own, others)):
        ahead = sum(other[axis] < own[axis] for other in others)
        behind = sum(other[axis] > own[axis] for other in others)
        place, end = min((1 + ahead, _AXES[axis][0]), (1 + behind, _AXES[axis][1]))
        doubt = 0 if gap >= _CLEAR_GAP else 4 if gap else math.inf
        yield _Place(1.5 * place + axis * (100 if person else 0.25) + doubt, _counted(place, end))


def _gaps(own: _Point, others: list[_Point]) -> list[float]:
    return [min(abs(own[axis] - other[axis]) for other in others) for axis in (0, 1)]


def _on_a_shelf(thing: Object, rivals: list[Object]) -> _Place | None:
    boxes = np.array([each.box for each in (thing, *rivals)], float)
    left, right, top, bottom = shelf_places(boxes, [])[:, 0].tolist()
    if top + bottom <= 2 or left + right <= 2:
        return None  # No rows, or a single row or column, where plain counting does.
    row, end = min((top, "top"), (bottom, "bottom"))
    in_row = f"the {end} row" if row == 1 else f"the {_nth(row)} row from the {end}"
    if top == bottom == 2:
        in_row = "the middle row"
    return _Place(2.25, f"{_counted(*min((left, 'left'), (right, 'right')))} in {in_row}")


def _counted(place: int, end: str) -> str:
    return f"the {_EXTREMES[end]} {{}}" if place == 1 else f"the {_nth(place)} {{}} from the {end}"


def _nth(place: int) -> str:
    words = _ORDINALS.split()
    if place <= len(words):
        return words[place - 1]
    return f"{place}{({1: 'st', 2: 'nd', 3: 'rd'} if place > 20 else {}).get(place % 10, 'th')}"


def _centre(box: Box, scene: Scene) -> _Point:
    x, y = box.centre
    return x / scene.width, y / scene.height


def _corner(centre: _Point) -> str:
    x, y = centre
    return f"{'top' if y < 0.5 else 'bottom'} {'left' if x < 0.5 else 'right'}"


def _landmark(thing: Object, rivals: list[Object], scene: Scene) -> str | None:
    """Such as "next to the laptop": something unique that is close to it and far from the rest."""
    reach = _BESIDE * max(scene.width, scene.height)
    close = [other for other in scene.objects if _gap(other.box, thing.box) <= reach]
    for other in sorted(close, key=lambda other: -other.confidence * other.salience):
        if (
            other.confidence < _SURE
            or _name(other) == _name(thing)
            or _rivals(other, scene)
            or any(_gap(other.box, rival.box) <= 2 * reach for rival in rivals)
        ):
            continue
        shared = other.box.intersection(thing.box)
        if shared < 0.5 * min(other.box.area, thing.box.area):
            return f"next to the {_name(other)}"
        # Boxes do not show whether it is on, in or before something larger.
        return f"{'with' if other.box.area < thing.box.area else 'by'} the {_name(other)}"
    return None


def _gap(one: Box, other: Box) -> float:
    across = max(one.x - other.x - other.width, other.x - one.x - one.width, 0)
    down = max(one.y - other.y - other.height, other.y - one.y - one.height, 0)
    return math.hypot(across, down)
