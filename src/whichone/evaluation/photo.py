"""The Photo track: the agent sees only the photograph, and the annotations give the answers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from whichone.errors import InputError
from whichone.evaluation.album import Album
from whichone.evaluation.tracks import referee_for, took_free_english
from whichone.game import Game, Id, Object, Scene, View
from whichone.language.english.lexicon import familiar
from whichone.language.labels import spoken
from whichone.language.phrasing import Reader
from whichone.language.question import as_text
from whichone.play.batch import beliefs_of
from whichone.play.listening import hinted_at, looked_again
from whichone.play.loop import Questions, hinted, self_play
from whichone.play.notes import likeliest, with_suspects
from whichone.play.roles import Agent, Answerer
from whichone.play.views import Views, for_guesser, views_for
from whichone.progress import notice, track

MIN_TARGET_AREA = 1024
MIN_IOU = 0.5
BAND_EDGES = (0, 20, 40, 60, 80, 90, 100)


class Outcome(NamedTuple):
    game: Game
    confidence: float
    """The chance of being right that the agent stated."""
    findable: bool
    """Whether any detection that the agent could have guessed overlaps the target enough."""
    free_english: bool = False
    """Whether a question was answered that the script cannot read."""


class Band(NamedTuple):
    """The games whose stated confidence lies from `low` to `high`. All rates are percentages."""

    low: float
    high: float
    games: int
    stated: float
    success: float


class Diagnosis(NamedTuple):
    losses: int
    detector_losses: int
    """Those in which no guess could have won."""
    bands: list[Band]


def big_targets(games: Sequence[Game]) -> list[Game]:
    kept = [game for game in games if game.target and game.target.box.area >= MIN_TARGET_AREA]
    rule = f"a target's box must cover at least {MIN_TARGET_AREA:,} px on the Photo track"
    if not kept:
        raise InputError(f"No game is left: {rule}.")
    if len(kept) < len(games):
        notice(f"Skipped {len(games) - len(kept):,} of {len(games):,} games: {rule}.")
    return kept


def perceive_all(
    games: Sequence[Game], photos: Path, detector: str | None = None
) -> Iterator[tuple[Id, View]]:
    """Each image's id and what is found in it, one at a time: the photos may not fit in memory."""
    from whichone.vision.perceive import perceive

    album = Album(games, photos)
    for scene in track(album.scenes, "Playing", len(album.scenes)):
        yield scene.id, perceive(album.photo_of(scene), detector)


def play_photos(
    agent: Agent,
    games: Sequence[Game],
    perceived: Iterable[tuple[Id, View]],
    questions: Questions,
    noise: float = 0.0,
    seed: int = 0,
    detector: str | None = None,
    answerer: Answerer | None = None,
) -> list[Outcome]:
    """Play each image's games on what was found in it. Outcomes come in the games' order."""
    places: dict[Id, dict[str | None, list[int]]] = {}
    for place, game in enumerate(games):
        places.setdefault(game.scene.id, {}).setdefault(game.hint, []).append(place)
    outcomes: dict[int, Outcome] = {}
    for image, found in perceived:
        for hint, alike in places[image].items():
            view = looked_again(found, hinted_at(hint)) if hint else found
            # The annotations hold no looks, so the script could answer no question about them.
            views = views_for(agent, replace(view, looks=False), detector)
            batch = [games[place] for place in alike]
            played = _play(agent, batch, views, questions, noise, seed, answerer)
            outcomes.update(zip(alike, played, strict=True))
    return [outcomes[place] for place in range(len(games))]


def _play(
    agent: Agent,
    games: list[Game],
    views: Views,
    questions: Questions,
    noise: float,
    seed: int,
    answerer: Answerer | None,
) -> list[Outcome]:
    found, photo = views.candidates.scene, views.candidates.photo
    if not found.objects:
        return [_judge(replace(game, turns=()), (), []) for game in games]
    named = [_with_other_names(game, found) for game in games]
    reader = Reader([found, *(game.scene for game in named)])
    if answerer is None:
        answerer = referee_for(agent, reader, noise, seed, lambda _: photo)
    shown = [views.regions] * len(games)
    dialogues = self_play(agent.questioner, answerer, named, shown, questions, agent.deterministic)
    if views.regions is not views.candidates:
        dialogues = [hinted(for_guesser(said, views), said.hint) for said in dialogues]
    played = [replace(g, turns=as_text(d.turns)) for g, d in zip(games, dialogues, strict=True)]
    return [
        _judge(game, found.objects, belief)._replace(free_english=took_free_english([game], reader))
        for game, belief in zip(played, beliefs_of(agent, dialogues), strict=True)
    ]


def _with_other_names(game: Game, found: Scene) -> Game:
    """For the answerer: a kind outside the annotations gets a no, unless it is another name."""
    assert game.target is not None
    names: dict[str | None, list[str]] = {}
    for label in dict.fromkeys(thing.label for thing in found.objects):
        names.setdefault(familiar(label), []).append(label)
    things = tuple(
        replace(thing, aliases=(*thing.aliases, *names.get(spoken(thing.label), ())))
        for thing in game.scene.objects
    )
    target = things[game.scene.objects.index(game.target)]
    return replace(game, scene=replace(game.scene, objects=things), target=target)


def _judge(game: Game, things: Sequence[Object], belief: list[float]) -> Outcome:
    assert game.target is not None
    right = [thing.box.iou(game.target.box) >= MIN_IOU for thing in things]
    best = belief.index(max(belief)) if things else None
    game = replace(game, guess=None if best is None else things[best], status="success", notes=None)
    if best is None or not right[best]:
        suspects = likeliest(things, belief, right)
        game = with_suspects(replace(game, status="failure"), suspects, missed=not any(right))
    return Outcome(game, max(belief, default=0.0), any(right))


def diagnose(outcomes: Sequence[Outcome]) -> Diagnosis:
    """How many losses are the detector's, and how stated confidence compares with success."""
    bands = []
    for low, high in pairwise(BAND_EDGES):
        inside = [o for o in outcomes if low <= min(100 * o.confidence, 99.99) < high]
        if inside:
            stated = 100 * sum(outcome.confidence for outcome in inside) / len(inside)
            won = 100 * sum(outcome.game.status == "success" for outcome in inside) / len(inside)
            bands.append(Band(low, high, len(inside), stated, won))
    lost = [outcome for outcome in outcomes if outcome.game.status != "success"]
    return Diagnosis(len(lost), sum(not outcome.findable for outcome in lost), bands)
