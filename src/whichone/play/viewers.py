"""What a questioner is shown of a scene: its candidates, detector-like regions, or real ones."""

from collections.abc import Callable, Sequence
from math import exp
from random import Random

from msgspec.structs import replace

from whichone.data.regions import RegionStore
from whichone.game import Box, Game, Object, Scene, View, by_scene
from whichone.language.labels import group_of
from whichone.players.dialogue import Dialogue

Viewer = Callable[[Scene], View]
_KEPT_VIEWS = 100_000  # More than the official data has images.

# How facebook/detr-resnet-50 treats annotated objects, from benchmarks/detector_rates.py.
MISSED = ((0.003, 0.61), (0.02, 0.29), (float("inf"), 0.11))
"""The share of objects that is missed, up to each share of the picture's area."""
DOUBLED = 0.155
MISLABELLED = 0.035
JITTER = 0.11
"""The spread of a box's shift, as a share of its size, and of the log of its stretch."""


def views_of(games: Sequence[Game], viewer: Viewer) -> list[View]:
    """Games on one scene get one view, which lets them share work."""
    views = {key: viewer(scene) for key, scene in {id(g.scene): g.scene for g in games}.items()}
    return [views[id(game.scene)] for game in games]


def shown_candidates(
    games: Sequence[Game], dialogues: Sequence[Dialogue], candidates: Viewer
) -> list[Dialogue]:
    """The same dialogues as a guesser is given them: with the candidates in view."""
    return [
        Dialogue(candidates(game.scene), said.limit, turns=said.turns)
        for game, said in zip(games, dialogues, strict=True)
    ]


def target_regions(
    games: Sequence[Game], dialogues: Sequence[Dialogue], width: int
) -> list[list[bool]]:
    """For each game, which of its first `width` regions show the target."""
    rows = []
    for game, dialogue in zip(games, dialogues, strict=True):
        assert game.target is not None
        view, box = dialogue.view, game.target.box
        across, down = view.scene.width / game.scene.width, view.scene.height / game.scene.height
        box = Box(box.x * across, box.y * down, box.width * across, box.height * down)
        row = [
            region == game.target if view.exact else region.box.iou(box) >= 0.5
            for region in view.scene.objects[:width]
        ]
        rows.append(row + [False] * (width - len(row)))
    return rows


class Stored:
    """A detector's real regions."""

    def __init__(self, store: RegionStore) -> None:
        self.store = store

    def __call__(self, scene: Scene) -> View:
        return self.store.view(scene.id)


class Candidates:
    """The annotated objects, shuffled by image id so that their order cannot tell the target."""

    def __init__(self) -> None:
        self._known = by_scene(lambda scene: self._view(scene, Random(str(scene.id))), _KEPT_VIEWS)

    def __call__(self, scene: Scene) -> View:
        return self._known(scene)

    def _view(self, scene: Scene, random: Random) -> View:
        objects = sorted(scene.objects, key=lambda thing: thing.box)
        random.shuffle(objects)
        return View(replace(scene, objects=tuple(objects)), exact=True)


class Degraded(Candidates):
    """The Protocol track's regions: the candidates with a detector's faults, fixed by image id."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        super().__init__()
        things = {thing.label: thing for scene in scenes for thing in scene.objects}
        self._lookalikes: dict[str | None, list[str]] = {}
        for label in sorted(things):
            self._lookalikes.setdefault(group_of(things[label]), []).append(label)

    def _view(self, scene: Scene, random: Random) -> View:
        things = super()._view(scene, random).scene.objects
        found: list[Object] = []
        for thing in things:
            share = thing.box.area / (scene.width * scene.height)
            if random.random() >= next(rate for limit, rate in MISSED if share < limit):
                found += [thing] * (1 + (random.random() < DOUBLED))
        random.shuffle(found)
        regions = (self._detected(i, t, random) for i, t in enumerate(found or things[:1]))
        return View(replace(scene, objects=tuple(regions)))

    def _detected(self, index: int, thing: Object, random: Random) -> Object:
        label = thing.label
        others = [other for other in self._lookalikes.get(group_of(thing), ()) if other != label]
        if others and random.random() < MISLABELLED:
            label = random.choice(others)
        (x, y), (_, _, width, height) = thing.box.centre, thing.box
        x, y = random.gauss(x, JITTER * width), random.gauss(y, JITTER * height)
        width, height = width * exp(random.gauss(0, JITTER)), height * exp(random.gauss(0, JITTER))
        box = Box(x - width / 2, y - height / 2, width, height)
        return Object(index, label, box, supercategory=thing.supercategory)
