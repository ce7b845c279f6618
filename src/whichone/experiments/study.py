"""The papers' experiments: which models are trained, and what is measured of each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, structs

from whichone.data.games import read_games
from whichone.evaluation.metrics import Comparison, Metrics, compare, measure
from whichone.evaluation.question_types import question_type
from whichone.evaluation.tracking import Tracking, measure_tracking
from whichone.evaluation.tracks import (
    BATCH,
    guess_games,
    new_objects,
    play_games,
)
from whichone.experiments.workspace import Workspace
from whichone.game import Game
from whichone.language.phrasing import Reader
from whichone.language.readable import mostly_readable
from whichone.models.decoding import Decoding, Method
from whichone.play.agents import load_agent, load_guesser, load_oracle
from whichone.play.batch import require_targets
from whichone.play.roles import Agent
from whichone.players.neural import NeuralQuestioner
from whichone.players.scripted import ARENA_NOISE, ScriptedAnswerer
from whichone.training.corpus import Corpus, successful
from whichone.training.job import Job
from whichone.training.presets import overridden, recipe_for

MAIN = ("baseline", "vdst", "ocvd")
ABLATIONS = (
    "vdst-no-state", "vdst-no-osda", "ocvd-no-similarity", "ocvd-random-category",
    "ocvd-no-category",
)  # fmt: skip
METHODS: tuple[Method, ...] = ("sampling", "greedy", "beam")
SETTINGS = ("New Object", "New Game")
ABLATION_CELLS = tuple((setting, method) for setting in SETTINGS for method in METHODS[:2])
"""The columns of VDST's Table 3."""
LIMITS = (5, 8)
GUESSERS = ("guesser", "gst", "gst-self-play")


@dataclass(frozen=True)
class Options:
    preset: str = "small"
    seeds: int = 3
    regions: Path | None = None
    successful_only: bool = False
    games: int | None = None
    """The most games to measure on."""
    side_games: int | None = None
    """The most for every cell but New Game with greedy decoding, which most tables use."""
    beam_games: int | None = 2000
    changes: tuple[str, ...] = ()
    """Assignments such as `training.epochs=3`, for every model."""


class Run(NamedTuple):
    """One questioner, before or after reinforcement learning."""

    model: str
    seed: int
    stage: str

    def __str__(self) -> str:
        return f"{self.model}-{self.stage.lower()}-{self.seed}"


class Scores(Struct):
    """Of one run, decoding and setting; each list has an entry for each of `LIMITS`."""

    by_guesser: dict[str, list[Metrics]]
    outcomes: str = ""
    """1 or 0 for each game at 5 questions, for paired tests."""
    tracking: Tracking | None = None

    @property
    def metrics(self) -> list[Metrics]:
        return self.by_guesser["guesser"]


class Study:
    def __init__(self, workspace: Workspace, options: Options) -> None:
        self.workspace, self.options = workspace, options
        self.corpus = Corpus.read(workspace.games["train"].parent, options.regions)
        self.test = read_games(workspace.games["test"])
        require_targets(self.test, workspace.games["test"])
        if options.successful_only:
            self.test = successful(self.test, "test games")
        if self.corpus.store:
            self.corpus.store.require(self.test)
        self.viewer = self.corpus.viewer("protocol")
        self._trained: dict[str, Path] = {}

    def runs(self, model: str, stage: str) -> list[Run]:
        return [Run(model, seed, stage) for seed in range(self.options.seeds)]

    @cached_property
    def models(self) -> list[str]:
        """OCVD is left out where the regions have no labels."""
        labelled = self.corpus.store is None or self.corpus.store.has_labels
        return [name for name in (*MAIN, *ABLATIONS) if labelled or not name.startswith("ocvd")]

    def job(self, folder: str, model: str, seed: int = 0, self_play: bool = False) -> Job:
        recipe = recipe_for(model, self.options.preset, self_play)
        recipe = overridden(recipe, None, [*self.options.changes, f"training.seed={seed}"])
        out, preset = self.workspace.model(folder), self.options.preset
        return Job(out, recipe, "protocol", self_play=self_play, preset=preset)

    def _train(self, job: Job) -> Path:
        if job.out.name not in self._trained:
            self._trained[job.out.name] = self.workspace.train(job, self.corpus)
        return job.out

    def partner(self, name: str) -> Path:
        """The trained Oracle, or one of `GUESSERS`."""
        if name != "gst-self-play":
            return self._train(self.job(name, name))
        job, questioner = self.job(name, "gst", self_play=True), self.trained(Run("vdst", 0, "RL"))
        return self._train(
            replace(
                job, start=self.partner("gst"), oracle=self.partner("oracle"), questioner=questioner
            )
        )

    def trained(self, run: Run) -> Path:
        job = self.job(str(run), run.model, run.seed, self_play=run.stage == "RL")
        start = self.trained(run._replace(stage="SL")) if run.stage == "RL" else None
        partners = {name: self.partner(name) for name in ("oracle", "guesser")}
        return self._train(
            replace(job, start=start, oracle=partners["oracle"], guesser=partners["guesser"])
        )

    def games(self, setting: str, method: Method = "greedy") -> list[Game]:
        games = self.test if setting == "New Game" else self._new_objects
        if (setting, method) != ("New Game", "greedy"):
            games = games[: self.options.side_games]
        return games[: self.options.games][: self.options.beam_games if method == "beam" else None]

    @cached_property
    def _new_objects(self) -> list[Game]:
        return new_objects(self.corpus.train)

    def _data(self, games: Sequence[Game]) -> list[Any]:
        store = self.corpus.store
        files = list(self.workspace.games.values())
        return [files, store and store.fingerprint, self.options.successful_only, len(games)]

    def play(
        self, run: Run, games: Sequence[Game], limit: int, method: Method = "greedy"
    ) -> list[Game]:
        agent = load_agent(self.trained(run), Decoding(method, seed=run.seed))
        return play_games(agent, load_oracle(self.partner("oracle")), games, limit, self.viewer)

    def questioner(self, run: Run) -> NeuralQuestioner:
        player = load_agent(self.trained(run)).questioner
        assert isinstance(player, NeuralQuestioner)
        return player

    def scores(self, run: Run, setting: str = "New Game", method: Method = "greedy") -> Scores:
        """On the Protocol track. A network is not told its limit, so one play serves both."""
        games, headline = self.games(setting, method), (setting, method) == ("New Game", "greedy")
        both_guessers = headline and run.model in MAIN and run.stage == "RL"
        guessers = {name: self.partner(name) for name in GUESSERS[: 3 if both_guessers else 1]}

        def work() -> Scores:
            longest = self.play(run, games, LIMITS[-1], method)
            scores = Scores({name: [] for name in guessers})
            for limit in LIMITS:
                cut = [structs.replace(game, turns=game.turns[:limit]) for game in longest]
                for name, folder in guessers.items():
                    as_played = (name, limit) == ("guesser", LIMITS[-1])
                    guessed = cut if as_played else guess_games(load_guesser(folder), cut)
                    scores.by_guesser[name].append(measure(guessed))
                    if headline and (name, limit) == ("guesser", LIMITS[0]):
                        scores.outcomes = "".join(str(int(g.status == "success")) for g in guessed)
                        model = self.questioner(run).model
                        scores.tracking = measure_tracking(model, cut[:3000], self.viewer)
            return scores

        depends_on = [self.trained(run), self.partner("oracle"), guessers, self._data(games)]
        name = f"{run}-{setting}-{method}".lower().replace(" ", "-")
        return self.workspace.stage(name, depends_on, Scores, work)

    def paired(self, first: Run, second: Run) -> Comparison:
        """New Game, greedy, 5 questions."""
        sides = [
            [
                structs.replace(game, status="success" if won == "1" else "failure")
                for game, won in zip(self.games("New Game"), self.scores(run).outcomes, strict=True)
            ]
            for run in (first, second)
        ]
        return compare(*sides)

    @cached_property
    def suits_the_arena(self) -> bool:
        """Whether the scripted answerer can read the questions that the models learn from."""
        return mostly_readable(self.corpus.train, self.corpus.reader.read)

    def in_the_arena(self, run: Run) -> Metrics:
        """With a partner that it never trained with: the scripted answerer."""
        games = self.games("New Game")[: self.options.side_games]

        def work() -> Metrics:
            agent: Agent = load_agent(self.trained(run))
            answerer = ScriptedAnswerer(Reader.of_games(games), ARENA_NOISE)
            viewer = self.viewer if self.corpus.store else None
            return measure(play_games(agent, answerer, games, LIMITS[0], viewer))

        depends_on = [self.trained(run), self.partner("guesser"), self._data(games)]
        return self.workspace.stage(f"{run}-arena", depends_on, Metrics, work)

    def oracle_accuracy(self) -> dict[str, tuple[int, int]]:
        """The recorded test answers that it matches, and their number, by type of question."""
        games = successful(self.games("New Game"), "test games")

        def work() -> dict[str, tuple[int, int]]:
            oracle, reader = load_oracle(self.partner("oracle")), Reader.of_games(games)
            right, total = Counter[str](), Counter[str]()
            for first in range(0, len(games), BATCH):
                asked = [
                    (game, turn) for game in games[first : first + BATCH] for turn in game.turns
                ]
                answers = oracle.answer([g for g, _ in asked], [t.question for _, t in asked])
                for (_, turn), answer in zip(asked, answers, strict=True):
                    for kind in (question_type(turn.question, reader), "all"):
                        total[kind] += 1
                        right[kind] += answer is turn.answer
            return {kind: (right[kind], count) for kind, count in total.most_common()}

        depends_on = [self.partner("oracle"), self._data(games)]
        return self.workspace.stage("oracle-accuracy", depends_on, dict[str, tuple[int, int]], work)

    def guesser_accuracy(self, name: str) -> Metrics:
        """On the recorded dialogues of the test games that were won."""
        games, folder = successful(self.games("New Game"), "test games"), self.partner(name)
        return self.workspace.stage(
            f"{name}-accuracy",
            [folder, self._data(games)],
            Metrics,
            lambda: measure(guess_games(load_guesser(folder), games)),
        )

    def as_recorded(self) -> Metrics:
        """The test games' own dialogues: on the official data, the papers' human figures."""
        games = self.games("New Game")
        return self.workspace.stage("recorded", self._data(games), Metrics, lambda: measure(games))

    def cells(self, run: Run) -> list[tuple[str, Method]]:
        """The settings and decodings that a run is measured in. Beam search is slow: one seed."""
        if run.model not in MAIN:
            return list(ABLATION_CELLS) if run.stage == "RL" else [("New Game", "greedy")]
        return [(s, m) for s in SETTINGS for m in METHODS if m != "beam" or run.seed == 0]

    def complete(self, run: Run) -> None:
        """Train the run, and take every measurement that the report needs of it."""
        if run.model in MAIN and self.suits_the_arena:
            self.in_the_arena(run)
        for setting, method in self.cells(run):
            self.scores(run, setting, method)
