"""One evaluation: an agent on a track, from the names of files to a result that explains itself."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

import msgspec

from whichone.data.games import read_games
from whichone.data.regions import RegionStore
from whichone.errors import InputError
from whichone.evaluation import photo
from whichone.evaluation.album import Album
from whichone.evaluation.metrics import measure
from whichone.evaluation.tracks import (
    PHOTOS_IN_MEMORY,
    new_objects,
    play_games,
    referee_for,
    took_free_english,
    who_answered,
)
from whichone.game import Game, by_scene
from whichone.language.phrasing import Reader
from whichone.play import agents
from whichone.play.batch import require_targets
from whichone.play.importing import is_import_path
from whichone.play.loop import Questions
from whichone.play.notes import with_settings
from whichone.play.roles import Agent, Answerer, Guesser, Questioner
from whichone.play.viewers import Degraded, Stored, Viewer
from whichone.players.scripted import ARENA_NOISE

if TYPE_CHECKING:
    from whichone.models.decoding import Decoding

Track = Literal["arena", "protocol", "photo"]


@dataclass(frozen=True)
class Request:
    games: Path
    agent: str | Path | Agent | Questioner = agents.DEFAULT_AGENT
    """A shipped agent's name, a run's folder, or your own, itself or by its import path."""
    track: Track = "arena"
    questions: Questions = 5
    decoding: Literal["greedy", "sampling", "beam"] = "greedy"
    beam_width: int = 20
    noise: float | None = None
    photos: Path | None = None
    detector: str | None = None
    regions: Path | None = None
    oracle: Path | None = None
    guesser: str | Path | Guesser | None = None
    new_object: bool = False
    successful_only: bool = False
    first: int | None = None
    seed: int = 0
    float32: bool = False
    answerer: str | Answerer | None = None
    """Your own, itself or by its import path, in place of the track's."""


class _Played(NamedTuple):
    games: list[Game]
    free_english: bool
    findings: dict[str, Any]
    """The figures that only its track has."""


def _check(request: Request) -> None:
    track = request.track
    if track not in get_args(Track):
        raise InputError(f"The track must be one of {', '.join(get_args(Track))}, not {track!r}.")
    if track == "photo" and request.photos is None:
        raise InputError("The photo track takes --photos DIR.")
    if request.answerer is not None and (request.oracle or request.noise):
        raise InputError("--oracle and --answer-noise are not for an answerer of your own.")
    for flag, given, tracks in [
        ("--answer-noise", request.noise is not None, ("arena", "photo")),
        ("--oracle", request.oracle, ("protocol",)),
        ("--regions", request.regions, ("arena", "protocol")),
        ("--detector", request.detector, ("photo",)),
    ]:
        if given and track not in tracks:
            raise InputError(f"{flag} is for the {' and '.join(tracks)} track, not {track}.")
    if request.decoding != "greedy":
        if not isinstance(request.agent, str | Path) or is_import_path(request.agent):
            raise InputError("An agent of your own chooses its own decoding.")
        if str(request.agent).lower() == "planner":
            raise InputError("The planner does not generate words, so --decoding is not for it.")


def _games(request: Request) -> list[Game]:
    games = read_games(request.games)
    require_targets(games, request.games)
    if request.successful_only:
        games = [game for game in games if game.status == "success"]
        if not games:
            raise InputError(f"{request.games}: the filter --successful-only leaves no games.")
    return new_objects(games, request.seed) if request.new_object else games


def _noise(request: Request) -> float:
    if request.noise is None:
        return ARENA_NOISE if request.track == "arena" else 0.0
    return request.noise


def _decoding(request: Request) -> "Decoding | None":
    if request.decoding == "greedy":
        return None
    from whichone.models.decoding import Decoding

    return Decoding(request.decoding, request.beam_width, seed=request.seed)


def _protocol_home(request: Request) -> Path:
    """Where the Oracle and the Guesser are: beside the agent if it trained with some, else ours."""
    name = request.agent
    is_folder = isinstance(name, str | Path) and str(name).lower() not in agents.SHIPPED
    if is_folder and Path(str(name), agents.ORACLE_FOLDER).is_dir():
        return Path(str(name))
    return agents.SHIPPED_WEIGHTS / "protocol"


def _named(player: object) -> str:
    if not isinstance(player, str | Path):
        return type(player).__name__
    return "shipped" if Path(player).is_relative_to(agents.SHIPPED_WEIGHTS) else str(player)


def _players(request: Request, settings: dict[str, Any]) -> tuple[Agent, Answerer | None]:
    """The agent, and the answerer unless it is the referee. Their names go into `settings`."""
    answerer, guesser = None, request.guesser
    if request.answerer is not None:
        answerer = agents.load_answerer(request.answerer)
        settings["answerer"] = _named(request.answerer)
    agent = agents.load_agent(request.agent, _decoding(request), request.float32)
    settings["agent"] = agent.name
    if getattr(agent.questioner, "bfloat16", False):
        settings["precision"] = "bfloat16"
    if request.track == "protocol":
        home = _protocol_home(request)
        guesser = home / agents.GUESSER_FOLDER if guesser is None else guesser
        if answerer is None:
            oracle = Path(request.oracle or home / agents.ORACLE_FOLDER)
            answerer = agents.load_oracle(oracle)
            settings |= {"answerer": "learned Oracle", "oracle": _named(oracle)}
    if guesser is not None:
        agent, settings["guesser"] = agents.with_guesser(agent, guesser), _named(guesser)
    return agent, answerer


def _viewer(request: Request, games: list[Game], every: list[Game]) -> Viewer | None:
    if request.regions is not None:
        store = RegionStore(Path(request.regions))
        store.require(games)
        return Stored(store)
    return Degraded([game.scene for game in every]) if request.track == "protocol" else None


def _play_photos(
    request: Request, agent: Agent, answerer: Answerer | None, games: list[Game]
) -> _Played:
    assert request.photos is not None
    games, detector = photo.big_targets(games), request.detector or agent.detector
    found = photo.perceive_all(games, Path(request.photos), detector)
    outcomes = photo.play_photos(
        agent, games, found, request.questions, _noise(request), request.seed, detector, answerer
    )
    diagnosis = photo.diagnose(outcomes)
    findings = {
        "detector_losses": diagnosis.detector_losses,
        "calibration": [band._asdict() for band in diagnosis.bands],
    }
    free_english = any(outcome.free_english for outcome in outcomes)
    return _Played([outcome.game for outcome in outcomes], free_english, findings)


def _play_scenes(
    request: Request, agent: Agent, answerer: Answerer | None, games: list[Game], every: list[Game]
) -> _Played:
    """`every` game of the file makes the language and the regions, so `--first` changes neither."""
    reader, photos = Reader.of_games(every), None
    if request.photos is not None:
        photos = by_scene(Album(games, Path(request.photos)).photo_of, 2 * PHOTOS_IN_MEMORY)
    if answerer is None:
        answerer = referee_for(agent, reader, _noise(request), request.seed, photos)
    viewer = _viewer(request, games, every)
    played = play_games(
        agent, answerer, games, request.questions, viewer, photos=photos, explain=True
    )
    return _Played(played, took_free_english(played, reader), {})


def evaluate(request: Request) -> tuple[list[Game], dict[str, Any]]:
    """The games as they were played, and their metrics with all that they depend on."""
    _check(request)
    every = _games(request)
    games = every[: request.first]
    settings: dict[str, Any] = {
        "agent": None,
        "track": request.track,
        "source": str(request.games),
        "setting": "new object" if request.new_object else "new game",
        "successful_only": request.successful_only,
        "decoding": request.decoding + f" {request.beam_width}" * (request.decoding == "beam"),
        "question_limit": request.questions,
        "seed": request.seed,
    }
    for name in ("photos", "detector", "regions"):
        if (given := getattr(request, name)) is not None:
            settings[name] = str(given)
    if hints := sum(bool(game.hint) for game in games):
        settings["hints"] = hints
    agent, answerer = _players(request, settings)
    if request.track == "photo":
        played, free_english, findings = _play_photos(request, agent, answerer, games)
    else:
        played, free_english, findings = _play_scenes(request, agent, answerer, games, every)
    if answerer is None:
        settings["answerer"] = who_answered(agent, played, free_english)
        settings["answer_noise"] = round(100 * _noise(request), 6)
    metrics = msgspec.to_builtins(measure(played))
    return with_settings(played, settings), settings | findings | metrics
