"""What repeated questions depend on: controlled runs that change one thing at a time.

python benchmarks/repeats.py SCENES OUT    The same command resumes. See docs/protocol.md.
"""

import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from whichone.allocator import tune_for_batches
from whichone.data.games import read_games, write_games
from whichone.evaluation.tracks import CROWD_NOISE, guess_games, play_games
from whichone.experiments.tables import ResultTable, spread
from whichone.experiments.workspace import Workspace
from whichone.game import Game
from whichone.language.phrasing import Reader
from whichone.models.decoding import Decoding, Method
from whichone.play.agents import SHIPPED_WEIGHTS, load_agent, load_oracle
from whichone.play.roles import Agent
from whichone.players.scripted import ScriptedAnswerer, ScriptedGuesser, ScriptedQuestioner
from whichone.players.tutor import Tutor
from whichone.training.corpus import Corpus
from whichone.training.job import Job
from whichone.training.presets import overridden, recipe_for

SIZES = {"train": 40_000, "valid": 2_000, "test": 3_000}
WIDTH, LONGEST, SEEDS = 64, 8, 3
ORACLE, GUESSER = SHIPPED_WEIGHTS / "protocol/oracle", SHIPPED_WEIGHTS / "protocol/guesser"


class Arm(NamedTuple):
    """A way to train: the small preset, with these `training` settings."""

    title: str
    models: str
    settings: str
    after: str | None = None
    """The arm that it goes on from, by RL."""
    teacher: str | None = None
    """Who asks eight questions in each training game, in place of the recorded ones."""


_PAIR = "baseline vdst"
_FULL_SL = "steps=3200 checks=16"
# The papers' reward and sampling. At the preset's learning rate, so noisy a reward teaches little.
_WIN = "reward=success discount=1 sharpen=1 learning_rate=0.0003 questions=[8] steps=900 checks=6"
ARMS = {
    "full-sl": Arm("SL", f"{_PAIR} ocvd", _FULL_SL),
    "full-win": Arm("RL, 0/1", f"{_PAIR} ocvd", f"{_WIN} validation_games=2000", "full-sl"),
    "full-gain": Arm("RL, fined", f"{_PAIR} ocvd", "steps=300 questions=[8]", "full-sl"),
    "long-sl": Arm("SL, crowd asks 8", "vdst", _FULL_SL, teacher="crowd"),
    "tutor-sl": Arm("SL, tutor", _PAIR, _FULL_SL, teacher="tutor"),
    "tutor-win": Arm("RL, 0/1, tutor", _PAIR, f"{_WIN} steps=300", "tutor-sl", "tutor"),
    "sl": Arm("Short SL", "", "steps=800"),  # Only the start of the next.
    "gain-8": Arm("Both short, fined", f"{_PAIR} vdst-narrow", "steps=150 questions=[8]", "sl"),
}


class Result(Struct):
    repeated: list[float]
    """The games that have repeated by the first question, the second, and so on."""
    success: list[float]
    """At 5 and at 8 questions."""
    by_bayes: list[float]
    """The same dialogues, with Bayes' rule as the guesser."""


class Experiment:
    def __init__(self, scenes: Path, out: Path) -> None:
        self.workspace = Workspace(out, scenes, SIZES)
        self.corpus = Corpus.read(self.workspace.games["train"].parent)
        self.test = read_games(self.workspace.games["test"])
        self.trained, self.taught_by = cache(self._trained), cache(self._taught_by)

    def _taught_by(self, teacher: str | None) -> Corpus:
        """The same scenes and targets, with a teacher who goes on to the eighth question."""
        if teacher is None:
            return self.corpus
        folder = self.workspace.folder / teacher
        for split, source in self.workspace.games.items():
            path = folder / source.name

            def write(source: Path = source, path: Path = path) -> None:
                games = read_games(source)
                reader = Reader.of_games(games)
                questioner = Tutor() if teacher == "tutor" else ScriptedQuestioner(reader)
                agent = Agent(teacher, questioner, ScriptedGuesser(reader), teacher == "tutor")
                played = play_games(agent, ScriptedAnswerer(reader, CROWD_NOISE), games, LONGEST)
                write_games(played, path, overwrite=True)

            self.workspace.file_stage(path, [source, split], write)
        return Corpus.read(folder)

    def _trained(self, name: str, model: str, seed: int) -> Path:
        arm = ARMS[name]
        hidden = _lstm_size(model)
        settings = f"checks=4 validation_games=1000 seed={seed} {arm.settings}".split()
        changes = [f"model.width={WIDTH}", f"model.hidden={hidden}"]
        changes += [f"training.{setting}" for setting in settings]
        preset = recipe_for(model.removesuffix("-narrow"), "small", bool(arm.after))
        recipe = overridden(preset, None, changes)
        start = self.trained(arm.after, model, seed) if arm.after else None
        out = self.workspace.model(f"{name}-{model}-{seed}")
        job = Job(out, recipe, "protocol", start, bool(arm.after), ORACLE, GUESSER)
        self.workspace.train(job, self.taught_by(arm.teacher))
        return out

    def result(self, name: str, model: str, seed: int, method: Method = "greedy") -> Result:
        folder = self.trained(name, model, seed)
        stage = folder.name if method == "greedy" else f"{folder.name}-{method}"

        def work() -> Result:
            agent = load_agent(folder, Decoding(method, seed=seed))
            viewer = self.corpus.viewer("protocol")
            played = play_games(agent, load_oracle(ORACLE), self.test, LONGEST, viewer)
            dialogues = self.workspace.folder / "played" / f"{stage}.jsonl.gz"
            write_games(played, dialogues, overwrite=True)
            cuts = [[replace(g, turns=g.turns[:limit]) for g in played] for limit in (5, LONGEST)]
            bayes = ScriptedGuesser(self.corpus.reader)
            return Result(
                [_repeated(played, limit) for limit in range(1, LONGEST + 1)],
                [_success(guess_games(agent.guesser, cuts[0])), _success(played)],
                [_success(guess_games(bayes, cut)) for cut in cuts],
            )

        return self.workspace.stage(stage, [folder, self.workspace.games["test"]], Result, work)


def _lstm_size(model: str) -> int:
    """All have the baseline's, but for `vdst-narrow`: half of it, as in the papers."""
    return WIDTH if model.endswith("-narrow") else 2 * WIDTH


def _success(games: list[Game]) -> float:
    return 100 * sum(game.status == "success" for game in games) / len(games)


def _repeated(games: list[Game], limit: int) -> float:
    asked = ([turn.question for turn in game.turns[:limit]] for game in games)
    return 100 * sum(len(set(questions)) < len(questions) for questions in asked) / len(games)


def _row(experiment: Experiment, name: str, model: str) -> list[str]:
    seeds = [experiment.result(name, model, seed) for seed in range(SEEDS)]
    sampled = [experiment.result(name, model, seed, "sampling") for seed in range(SEEDS)]
    return [
        ARMS[name].title,
        model,
        *(spread([seed.repeated[limit - 1] for seed in seeds], 0) for limit in (5, LONGEST)),
        spread([seed.repeated[-1] for seed in sampled], 0),
        *(spread([seed.success[index] for seed in seeds]) for index in (0, 1)),
        spread([seed.by_bayes[1] - seed.by_bayes[0] for seed in seeds]),
    ]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    tune_for_batches()
    experiment = Experiment(*map(Path, sys.argv[1:]))
    rows = [_row(experiment, name, m) for name, arm in ARMS.items() for m in arm.models.split()]
    header = ["Training", "Model", "Repeated by 5", "by 8", "Sampled, by 8", "Success at 5", "at 8"]
    note = f"New Game, {SIZES['test']:,} games: the mean of {SEEDS} seeds, and their sd."
    print(ResultTable("repeats", "Repeats", note, [*header, "Bayes' gain"], rows).markdown())
