"""The Photo track: the agent sees only the photograph, and the annotations give the answers."""

from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from whichone.errors import InputError
from whichone.game import Game, Id, Object, View
from whichone.language.phrasing import Reader
from whichone.play.loop import Questions, self_play
from whichone.play.roles import Agent
from whichone.play.sight import detect, for_guesser, sight_of
from whichone.players.scripted import ScriptedAnswerer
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


def detect_all(
    agent: Agent, games: Sequence[Game], photos: Path, detector: str | None = None
) -> dict[Id, View]:
    """What the detector finds in each game's photograph, by image id."""
    from whichone.vision.photo import load_photo

    scenes = {game.scene.id: game.scene for game in games}
    missing = [
        scene.file_name or f"image {scene.id} (no file name)"
        for scene in scenes.values()
        if not (photos / (scene.file_name or "")).is_file()
    ]
    if missing:
        raise InputError(
            f"{photos} lacks {len(missing):,} of the {len(scenes):,} photographs: "
            f"{', '.join(missing[:5])}{' and more' if len(missing) > 5 else ''}."
        )
    detections = {}
    for scene in track(scenes.values(), "Detecting", len(scenes)):
        path = photos / str(scene.file_name)
        photo = load_photo(path)
        if photo.size != (scene.width, scene.height):
            raise InputError(
                f"{path} is {photo.width} x {photo.height} when upright, "
                f"but its annotations are for {scene.width:g} x {scene.height:g}."
            )
        detections[scene.id] = detect(agent, photo, detector)
    return detections


def play_detected(
    agent: Agent,
    games: Sequence[Game],
    detections: Mapping[Id, View],
    questions: Questions,
    noise: float = 0.0,
    detector: str | None = None,
) -> list[Outcome]:
    """Play with detections that `detector` has already made. Outcomes come in the games' order."""
    reader = Reader([*(game.scene for game in games), *(v.scene for v in detections.values())])
    answerer = ScriptedAnswerer(reader, noise)
    outcomes: dict[int, Outcome] = {}
    places = sorted(range(len(games)), key=lambda place: str(games[place].scene.id))
    by_photo = [list(group) for _, group in groupby(places, lambda place: games[place].scene.id)]
    for group in track(by_photo, "Playing"):
        batch = [games[place] for place in group]
        sight = sight_of(agent, detections[batch[0].scene.id], detector)
        things = sight.candidates.scene.objects
        if not things:
            lost = (replace(game, turns=(), status="failure", guess=None) for game in batch)
            outcomes.update(zip(group, (Outcome(game, 0.0, False) for game in lost), strict=True))
            continue
        views = [sight.regions] * len(batch)
        dialogues = self_play(
            agent.questioner, answerer, batch, views, questions, share=agent.deterministic
        )
        beliefs = agent.guesser.believe([for_guesser(dialogue, sight) for dialogue in dialogues])
        for place, dialogue, belief in zip(group, dialogues, beliefs, strict=True):
            game = replace(games[place], turns=dialogue.turns)
            outcomes[place] = _judge(game, things, list(belief))
    return [outcomes[place] for place in range(len(games))]


def _judge(game: Game, things: Sequence[Object], belief: list[float]) -> Outcome:
    assert game.target is not None
    right = [thing.box.iou(game.target.box) >= MIN_IOU for thing in things]
    best = belief.index(max(belief))
    game = replace(game, guess=things[best], status="success" if right[best] else "failure")
    return Outcome(game, belief[best], any(right))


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
