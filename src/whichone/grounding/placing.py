"""Judging what a description says of position, size and order."""

import numpy as np

from whichone.grounding.geometry import OPPOSITES, ORDERED, Geometry
from whichone.grounding.verdict import Verdict, guessed, known
from whichone.language.english.parsing import Description
from whichone.language.meaning import SIDES, Floats

_ALONE = {"far": "back", "close": "front"}  # What "farthest" and "closest" mean with no side.


def places_of(said: Description) -> list[str]:
    """The places that it names or implies, the chief one first."""
    places = list(dict.fromkeys(said.places))
    if said.utmost in ORDERED:
        places = [said.utmost, *(place for place in places if place != said.utmost)]
    elif said.utmost and not set(places) & {*ORDERED, "middle", "edge", "corner"}:
        places.insert(0, _ALONE[said.utmost])
    elif not places and "viewer" in said.marks and not said.unknown:
        places = ["front"]  # "Near the camera".
    if said.utmost == "far" and "from" in said.marks and places[0] == "front":
        places[0] = "back"
    return places


def judge_place(said: Description, geometry: Geometry, peers: Floats) -> Verdict | None:
    """None if it says nothing of place. `peers[i, j]` is whether i is compared with j."""
    places = places_of(said)
    last_one_there = said.ordinals == ["last"] and bool(places) and "from" not in said.marks
    utmost = said.utmost is not None or last_one_there
    if set(places) & set(SIDES) and {"corner", "edge"} & set(places):
        places, utmost = [place for place in places if place not in ("corner", "edge")], True
    ordered = [place for place in places if place in ORDERED]
    counted = (said.ordinals and not last_one_there) or (said.number and ordered)
    if not places and not counted:
        return guessed(np.full(len(peers), 0.45)) if utmost or said.number else None

    if counted:
        # In "top row, second from the left" the count runs along the side that was named last.
        along = ordered[-1] if ordered else None
        others = [place for place in places if place != along]
        there = np.prod([np.ones(len(peers)), *(_at(p, geometry, peers) for p in others)], axis=0)
        if said.ordinals and "row" in said.marks and not ordered:
            return guessed(there * 0.45)
        verdict = _counted(said, along, geometry, peers * there) * there
        return verdict if along else guessed(verdict[1])

    if said.marks & {"half", "third"} and set(places) <= {*SIDES, "middle"}:
        thirds = "third" in said.marks
        return known(np.min([geometry.in_picture(place, thirds) for place in places], axis=0))

    # "The left one" picks among like things, where "on the left" speaks of the picture.
    picks = said.definite and not said.marks & {"one of", "row"}
    chances = [_at(place, geometry, peers, picks, utmost) for place in places]
    if said.nouns and (picks or utmost) and not set(places) & set(SIDES):
        # The only dog is "the biggest dog", though it is "the dog on the left" only if it is there.
        alone = 1 - peers.sum(axis=1).clip(0, 1)
        chances = [np.maximum(chance, alone * (0.8 if utmost else 0.52)) for chance in chances]
    # A second word refines the first, so a near miss on both is not twice as bad.
    together = (np.prod(chances, axis=0) + np.min(chances, axis=0)) / 2
    if "cut off" in places or "in full" in places:  # Boxes do not show what hides a thing.
        return guessed(0.2 + 0.45 * together + 0.2 * ("cut off" in places))
    return known(together)


def _at(
    place: str, geometry: Geometry, peers: Floats, picks: bool = False, utmost: bool = False
) -> Floats:
    """A blend of where an object is in the picture and where it is among its peers."""
    absolute = geometry.in_picture(place, utmost)
    if place not in (*ORDERED, "middle"):
        return absolute
    company = peers.sum(axis=1).clip(0, 1)
    relative = geometry.among(place, peers)
    if place == "middle":
        company, weight = (peers.sum(axis=1) - 1).clip(0, 1), 0.6 if picks else 0.4
    elif picks or utmost:
        first = geometry.ranks(place, peers)[:, 0]
        relative, weight = (first, 0.8) if utmost else ((2 * first + relative) / 3, 0.75)
        absolute = np.maximum(absolute, geometry.in_picture(place) * (1 - company))
    else:
        weight = 0.25 if place in SIDES else 0.45
    return absolute + weight * company * (relative - absolute)


def _counted(said: Description, along: str | None, geometry: Geometry, peers: Floats) -> Verdict:
    """With no side named, people count from the left or from the front."""
    chances = []
    for side in [along] if along else ["left", "left", "front"]:
        backwards = "last" in said.ordinals and (not along or "from" in said.marks)
        ranks = geometry.ranks(OPPOSITES.get(side, side) if backwards else side, peers)
        wanted = {int(word) - 1 for word in said.ordinals if word != "last"} or {0}
        if said.number and wanted == {0}:  # "The first two", "the three on the left".
            wanted = set(range(said.number))
        chances.append(ranks[:, [rank for rank in wanted if rank < len(peers)]].sum(axis=1))
    return known(np.mean(chances, axis=0))
