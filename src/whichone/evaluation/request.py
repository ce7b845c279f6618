"""One evaluation: an agent on a track, from the names of files to a result that explains itself."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from whichone.data.games import read_games
from whichone.data.regions import RegionStore
from whichone.errors import InputError
from whichone.evaluation import photo
from whichone.evaluation.metrics import measure
from whichone.evaluation.tracks import new_objects, play_games
from whichone.game import Game
from whichone.language.phrasing import Reader
from whichone.language.readable import require_readable
from whichone.play import agents
from whichone.play.batch import require_targets
from whichone.play.loop import Questions
from whichone.play.roles import Agent, Answerer
from whichone.play.viewers import Degraded, Stored, Viewer
from whichone.players.scripted import ARENA_NOISE, ScriptedAnswerer

if TYPE_CHECKING:
    from whichone.models.decoding import Decoding

Track = Literal["arena", "protocol", "photo"]


@dataclass(frozen=True)
class Request:
    games: Path
    agent: str | Agent = agents.DEFAULT_AGENT
    """A shipped agent's name, a run's folder, or an agent of your own."""
    track: Track = "arena"
    questions: Questions = 5
    decoding: Literal["greedy", "sampling", "beam"] = "greedy"
    beam_width: int = 20
    noise: float | None = None
    photos: Path | None = None
    detector: str | None = None
    regions: Path | None = None
    oracle: Path | None = None
    guesser: Path | None = None
    new_object: bool = False
    successful_only: bool = False
    first: int | None = None
    seed: int = 0
    float32: bool = False


def _check(request: Request) -> None:
    track = request.track
    if (track == "photo") != (request.photos is not None):
        raise InputError("The photo track, and no other, takes --photos DIR.")
    for flag, given, tracks in [
        ("--answer-noise", request.noise is not None, ("arena", "photo")),
        ("--oracle", request.oracle, ("protocol",)),
        ("--regions", request.regions, ("arena", "protocol")),
        ("--detector", request.detector, ("photo",)),
    ]:
        if given and track not in tracks:
            raise InputError(f"{flag} is for the {' and '.join(tracks)} track, not {track}.")
    if request.decoding != "greedy":
        if isinstance(request.agent, Agent):
            raise InputError("An agent of your own chooses its own decoding.")
        if request.agent.lower() == "planner":
            raise InputError("The planner does not generate words, so --decoding is not for it.")


def _games(request: Request) -> list[Game]:
    games = read_games(request.games)
    require_targets(games, request.games)
    if request.successful_only:
        games = [game for game in games if game.status == "success"]
        if not games:
            raise InputError(f"{request.games}: the filter --successful-only leaves no games.")
    return new_objects(games, request.seed) if request.new_object else games


def _decoding(request: Request) -> "Decoding | None":
    if request.decoding == "greedy":
        return None
    from whichone.models.decoding import Decoding

    return Decoding(request.decoding, request.beam_width, seed=request.seed)


def _protocol_partners(request: Request) -> tuple[Path, Path]:
    """Those that are named; else those that the agent trained beside; else those that ship."""
    home, name = agents.SHIPPED_WEIGHTS / "protocol", request.agent
    is_folder = not isinstance(name, Agent) and name.lower() not in agents.SHIPPED
    if is_folder and Path(str(name), agents.ORACLE_FOLDER).is_dir():
        home = Path(str(name))
    return (
        request.oracle or home / agents.ORACLE_FOLDER,
        request.guesser or home / agents.GUESSER_FOLDER,
    )


def _learned_the_script(agent: str | Agent) -> bool:
    """Such an agent talks nonsense by its own fault, if it does, and is scored all the same."""
    if isinstance(agent, Agent):
        return False
    if agent.lower() in agents.SHIPPED:
        return True
    from whichone.models.folder import describe_model

    return describe_model(Path(agent)).trained_on.get("scripted") is True


def _named(folder: Path) -> str:
    return "shipped" if folder.is_relative_to(agents.SHIPPED_WEIGHTS) else str(folder)


def _play_photos(
    request: Request, agent: Agent, games: list[Game], result: dict[str, Any]
) -> list[Game]:
    assert request.photos is not None
    games, noise = photo.big_targets(games), request.noise or 0.0
    detector = request.detector or agent.detector
    found = photo.perceive_all(games, request.photos, detector)
    outcomes = photo.play_photos(
        agent, games, found, request.questions, noise, request.seed, detector
    )
    diagnosis = photo.diagnose(outcomes)
    result |= {"answer_noise": 100 * noise, "detector_losses": diagnosis.detector_losses}
    result["calibration"] = [band._asdict() for band in diagnosis.bands]
    return [outcome.game for outcome in outcomes]


def evaluate(request: Request) -> tuple[list[Game], dict[str, Any]]:
    """The games as they were played, and their metrics with all that they depend on."""
    _check(request)
    every = _games(request)
    games = every[: request.first]
    agent = request.agent
    if not isinstance(agent, Agent):
        agent = agents.load_agent(agent, _decoding(request), request.float32)
    guesser = request.guesser
    result: dict[str, Any] = {
        "agent": agent.name,
        "track": request.track,
        "source": str(request.games),
        "setting": "new object" if request.new_object else "new game",
        "successful_only": request.successful_only,
        "decoding": request.decoding + f" {request.beam_width}" * (request.decoding == "beam"),
        "question_limit": request.questions,
    }
    if getattr(agent.questioner, "bfloat16", False):
        result["precision"] = "bfloat16"
    viewer: Viewer | None = None
    answerer: Answerer
    if request.track == "protocol":
        oracle, guesser = _protocol_partners(request)
        answerer, viewer = agents.load_oracle(oracle), Degraded([game.scene for game in every])
        result["oracle"] = _named(oracle)
    elif request.track == "arena":
        noise = ARENA_NOISE if request.noise is None else request.noise
        answerer = ScriptedAnswerer(Reader.of_games(every), noise, request.seed)
        result["answer_noise"] = round(100 * noise, 6)
    if request.regions is not None:
        store = RegionStore(request.regions)
        store.require(games)
        viewer, result["regions"] = Stored(store), str(request.regions)
    if guesser is not None:
        agent, result["guesser"] = (
            replace(agent, guesser=agents.load_guesser(guesser)),
            _named(guesser),
        )

    if request.track == "photo":
        played = _play_photos(request, agent, games, result)
    else:
        played = play_games(agent, answerer, games, request.questions, viewer)
    if request.track != "protocol" and not _learned_the_script(request.agent):
        require_readable(played, Reader.of_games(every).read, agent.name)
    return played, result | msgspec.to_builtins(measure(played))
