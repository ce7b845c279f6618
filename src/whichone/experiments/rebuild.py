"""Trains the shipped agents, and measures them and each step from OCVD to `ocvd-plus`."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from whichone.data.games import read_games
from whichone.errors import InputError
from whichone.evaluation.metrics import Metrics, measure
from whichone.evaluation.tracking import Tracking, measure_tracking
from whichone.evaluation.tracks import arena, play_games
from whichone.experiments.shipped import AGENTS, ShippedModels
from whichone.experiments.tables import ResultTable, success, write_text
from whichone.experiments.workspace import Workspace
from whichone.game import Game
from whichone.language.phrasing import Reader
from whichone.models.folder import load_model
from whichone.models.questioner import QuestionGenerator
from whichone.play.agents import load_agent, load_guesser
from whichone.play.loop import Questions
from whichone.play.roles import Agent
from whichone.play.viewers import Candidates
from whichone.players.neural import NeuralQuestioner
from whichone.players.scripted import ARENA_NOISE, ScriptedAnswerer

_LIMITS: tuple[Questions, ...] = (5, 8, "auto")
_SIDE_GAMES = 3000  # Games, for the measurements beside the main table.


class _Measurements:
    def __init__(self, models: ShippedModels) -> None:
        self._models, self._workspace = models, models.workspace

    @cached_property
    def _test(self) -> list[Game]:
        return read_games(self._workspace.games["test"])

    def _play(self, questioner: Path, guesser: Path, limit: Questions, count: int) -> list[Game]:
        player = NeuralQuestioner(load_model(questioner, QuestionGenerator))
        agent, games = Agent("", player, load_guesser(guesser), True), self._test[:count]
        # Not `arena`, which refuses a model that babbles: its row belongs in the report too.
        answerer = ScriptedAnswerer(Reader.of_games(games), ARENA_NOISE)
        return play_games(agent, answerer, games, limit)

    def _metrics(self, questioner: Path, guesser: Path, limit: Questions, count: int) -> Metrics:
        return self._workspace.stage(
            f"{questioner.name}-with-{guesser.name}-{limit}-{count}",
            [questioner, guesser, self._workspace.games["test"]],
            Metrics,
            lambda: measure(self._play(questioner, guesser, limit, count)),
        )

    def _tracking(self, questioner: Path, guesser: Path) -> Tracking:
        def work() -> Tracking:
            played = self._play(questioner, guesser, 5, _SIDE_GAMES)
            return measure_tracking(load_model(questioner, QuestionGenerator), played, Candidates())

        depends_on = [questioner, self._workspace.games["test"]]
        return self._workspace.stage(f"{questioner.name}-tracking", depends_on, Tracking, work)

    def agents(self) -> ResultTable:
        results = {
            "planner": [measure(arena(load_agent("planner"), self._test, n)) for n in _LIMITS]
        }
        for name in reversed(AGENTS):
            pair = self._models.questioner(name), self._models.guesser(name)
            results[name] = [self._metrics(*pair, n, len(self._test)) for n in _LIMITS]
        rows = [
            [name, *(success([metrics]) for metrics in (five, eight, own))]
            + [f"{n:.2f}" for n in (own.mean_questions, eight.repeated_meaning, eight.well_formed)]
            for name, (five, eight, own) in results.items()
        ]
        header = ["Agent", "5 questions", "8 questions", "Own stop", "Its questions"]
        note = (
            f"Success on {len(self._test):,} test games, with half the 95% interval. Repeats, in "
            "any words, and well-formed questions are counted at 8 questions."
        )
        return ResultTable("arena", "Arena", note, [*header, "Repeated", "Well-formed"], rows)

    def tracking(self) -> ResultTable:
        rows = []
        for name in AGENTS:
            seen = self._tracking(self._models.questioner(name), self._models.guesser(name))
            values = seen.start, seen.end, seen.shuffled, seen.end / seen.start
            rows.append([name, *(f"{value:.2f}" for value in values)])
        games = f"{len(self._test[:_SIDE_GAMES]):,} test games"
        note = f"The questioner's mean belief in the target, on {games} in the Arena."
        header = ["Agent", "At the start", "After 5 questions", "With shuffled answers", "Ratio"]
        return ResultTable("tracking", "Belief", note, header, rows)

    def steps_to_ocvd_plus(self) -> ResultTable:
        models = self._models
        ocvd = models.on_crowd("ocvd-crowd", "ocvd")
        tracked = models.on_crowd("tracked-crowd", "ocvd-plus", "model.guide=pointer")
        guided, taught = (
            models.on_crowd("guided-crowd", "ocvd-plus"),
            models.questioner("ocvd-plus"),
        )
        steps = {
            "OCVD and the Guesser, on the crowd's games": (
                ocvd,
                models.on_crowd("guesser", "guesser"),
            ),
            "GST as the guesser": (ocvd, models.on_crowd("gst", "gst")),
            "`gst-plus` as the guesser": (ocvd, models.base_guesser),
            "A belief trained to track": (tracked, models.base_guesser),
            "Attribute guidance": (guided, models.base_guesser),
            "The planner as teacher, for twice the steps": (taught, models.base_guesser),
            "The guesser's self-play": (taught, models.guesser("ocvd-plus")),
        }
        rows = []
        for change, pair in steps.items():
            five, eight = (self._metrics(*pair, limit, _SIDE_GAMES) for limit in (5, 8))
            rows.append(
                [change, success([five]), success([eight]), f"{eight.repeated_meaning:.1f}"]
            )
        games = f"{len(self._test[:_SIDE_GAMES]):,} test games"
        note = f"Each row adds one change to the row above. Arena, {games}, one seed."
        header = ["Change", "5 questions", "8 questions", "Repeated at 8"]
        return ResultTable("ocvd-plus", "From OCVD to ocvd-plus", note, header, rows)


def rebuild(scenes: Path, out: Path, only: Sequence[str] = ()) -> Path:
    """Gives the folder of weights. Without `only`, `report.md` beside it holds their figures."""
    for name in only:
        if name not in AGENTS:
            raise InputError(f"--only {name}: the agents with weights are {', '.join(AGENTS)}.")
    workspace = Workspace(out, scenes)
    models = ShippedModels(workspace)
    with workspace.held(shared=bool(only)):
        for name in only or AGENTS:
            models.agent(name)
        if not only:
            models.protocol_partners()
            measured = _Measurements(models)
            tables = measured.agents(), measured.tracking(), measured.steps_to_ocvd_plus()
            parts = [*(table.markdown() for table in tables), workspace.caveat]
            write_text(out / "report.md", "\n".join(filter(None, parts)))
    return out / "weights"
