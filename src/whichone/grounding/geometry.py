"""Places, orders and relations as people judge them: by degree, and against like objects.

`meaning` draws sharp borders at the same places. Every result here is a chance for each object, or
for each pair of objects.
"""

import numpy as np

from whichone.language.meaning import NEAR, ORDERS, SIDES, Floats, Layout

OPPOSITES = {"left": "right", "top": "bottom", "front": "back", "big": "small"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
ORDERED = (*OPPOSITES, "tall")


def _over(value: Floats, border: float, blur: float) -> Floats:
    """Rises from 0 to 1 as the value passes the border."""
    return (1 + np.tanh((value - border) / (2 * blur))) / 2


class Geometry:
    def __init__(self, layout: Layout) -> None:
        scene = layout.scene
        self._boxes = np.array([thing.box for thing in scene.objects], dtype=float)
        self._longer_side = max(scene.width, scene.height)
        self._measures = np.array(layout.measures)
        left, top, width, height = (self._boxes / np.tile([scene.width, scene.height], 2)).T
        self._margins = np.array([left, 1 - left - width, top, 1 - top - height])
        self._size = np.log(self._measures[:, 2] + 1e-9)
        # Near things look large, and stand low in the picture.
        closeness = (self._size - np.log(0.02)) / 10 + (top + height - 0.65) * 0.7
        self.scores = {
            **{
                side: -ORDERS[side][1] * (self._measures[:, ORDERS[side][0]] - 0.5)
                for side in SIDES
            },
            "front": closeness,
            "back": -closeness,
            "big": (self._size - np.log(0.1)) / 10,
            "small": (np.log(0.01) - self._size) / 10,
            "tall": height - 0.45,
        }
        """Above 0 on that side of the picture's own border, and higher the further that way."""

    def in_picture(self, place: str, utmost: bool = False) -> Floats:
        """Whether each object is there, judged against the whole picture."""
        if place in self.scores:
            blur = 0.035 if place in SIDES else 0.06
            return _over(self.scores[place], 1 / 6 if utmost else 0, blur)
        across, down = abs(self.scores["left"]), abs(self.scores["top"])
        margin = self._margins.min(axis=0)
        return {
            "middle": _over(-across, -1 / 6, 0.035),
            "corner": _over(across, 0.22, 0.05) * _over(down, 0.15, 0.06),
            "edge": _over(-self._margins[:2].min(axis=0), -0.07, 0.025),
            "cut off": _over(-margin, -0.01, 0.003),
            "in full": _over(margin, 0.01, 0.003),
        }[place]

    def noticed(self, alike: Floats) -> Floats:
        """[i, j]: whether j is counted beside i. People overlook specks beside larger things."""
        comparable = _over(self._size[None] - self._size[:, None], -2.6, 0.5)
        plain = _over(self._size, np.log(0.005), 0.3)
        return alike * np.maximum(comparable, plain) * (1 - np.eye(len(alike)))

    def _ahead(self, place: str) -> Floats:
        """[i, j]: whether j lies further that way than i."""
        score = self.scores[place]
        return _over(score[None] - score[:, None], 0, 0.008 if place in SIDES else 0.025)

    def ranks(self, place: str, peers: Floats) -> Floats:
        """[i, k]: the chance that exactly k of i's peers come before it."""
        counts = np.zeros((len(peers), len(peers) + 1))
        counts[:, 0] = 1
        for before in (self._ahead(place) * peers).T[:, :, None]:
            counts = counts * (1 - before) + np.roll(counts, 1, axis=1) * before
        return counts

    def among(self, place: str, peers: Floats) -> Floats:
        """Whether each object is there, judged against its peers alone."""
        passed = (self._ahead("left" if place == "middle" else place) * peers).sum(axis=1)
        share = passed / (peers.sum(axis=1) + 1e-9)
        if place == "middle":
            return _over(-abs(share - 0.5), -0.25, 0.05)
        return _over(-share, -0.45, 0.1)

    def related(self, relation: str) -> Floats:
        """[i, j]: whether i stands in this relation to j."""
        start, size = self._boxes[:, :2], self._boxes[:, 2:]
        end = start + size
        overlap = np.minimum(end[:, None], end[None]) - np.maximum(start[:, None], start[None])
        gap = (-overlap).max(axis=2) / self._longer_side
        covered = overlap.clip(0) / (size[:, None] + 1e-9)  # Of i's width and of its height.
        in_line = np.maximum(covered, covered.transpose(1, 0, 2))[..., 0]
        near = _over(-gap, -2 * NEAR, 0.025)
        smaller = _over(self._size[None] - self._size[:, None], -0.3, 0.3)
        on = _over(covered.prod(axis=2), 0.2, 0.07) * smaller
        stacked = 0.35 + 0.65 * _over(in_line, 0.15, 0.05)
        in_sight = 0.45 + 0.55 * _over(-gap, -0.1, 0.04)
        # Of two things that overlap, the one that stands lower is in front.
        base = self._margins[3]
        before = _over(base[None] - base[:, None], 0, 0.02)
        # A rider is the larger box, and is on the bicycle all the same.
        astride = _over(-gap, 0, 0.005) * _over(in_line, 0.5, 0.1) * self._ahead("bottom") * 0.8
        middle = (start + end)[:, 1] / 2
        chances = {
            "near": near,
            "nearest": near,
            "away from": 1 - near,
            "touching": _over(-gap, 0, 0.006) * 0.8,
            "on": np.maximum(on, astride),
            "within": _over(covered.prod(axis=2), 0.6, 0.1) * smaller,
            "overlapping": np.maximum(on, _over(-gap, -0.005, 0.006) * 0.7 * smaller),
            # Not down at the other's feet.
            "at hand": _over(
                (end[None, :, 1] - middle[:, None]) / (size[None, :, 1] + 1e-9), 0.12, 0.05
            ),
            "left of": self._ahead("right"),
            "right of": self._ahead("left"),
            "higher than": self._ahead("bottom"),
            "lower than": self._ahead("top"),
            "bigger than": self._ahead("small"),
            "smaller than": self._ahead("big"),
            "closer than": self._ahead("back"),
            "farther than": self._ahead("front"),
            "above": self._ahead("bottom") * stacked,
            "below": self._ahead("top") * stacked,
            "before": before * in_sight,
            "behind": before.T * in_sight,
        }[relation]
        return chances * (1 - np.eye(len(chances)))
