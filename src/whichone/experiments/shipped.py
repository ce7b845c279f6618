"""The recipe for the weights that ship."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from whichone.data.games import read_games, write_games
from whichone.evaluation.tracks import play_games
from whichone.experiments.workspace import Workspace
from whichone.game import Game
from whichone.language.phrasing import Reader
from whichone.models.folder import copy_model
from whichone.play.agents import GUESSER_FOLDER, ORACLE_FOLDER, load_agent
from whichone.play.roles import Agent
from whichone.players.scripted import ARENA_NOISE, ScriptedAnswerer, ScriptedGuesser
from whichone.players.tutor import Tutor
from whichone.training.corpus import Corpus, file_fingerprint, successful
from whichone.training.job import Job
from whichone.training.presets import overridden, recipe_for

AGENTS = ("vdst", "ocvd", "ocvd-plus")
_TEACHERS_GAMES = {"tutor": 108_000, "planner": 60_000}

_FIRST = ("training.epochs=0.8", "training.learning_rate=0.003")
_SECOND = ("training.epochs=0.4", "training.learning_rate=0.002")
_THIRD = (
    "training.epochs=1", "training.learning_rate=0.001", "training.repeat_cost=2",
    "training.seed=1",
)  # fmt: skip
# OCVD's success peaks long before it stops repeating itself, so it keeps its last weights.
_TO_THE_END = ("training.checks=1", "training.sharpen=1.3")
_REINFORCEMENT: dict[str, dict[str, tuple[str, ...]]] = {
    "vdst": {"rl": (*_FIRST, "training.sharpen=1")},
    "ocvd": {
        "rl": (*_FIRST, *_TO_THE_END),
        "rl-again": (*_SECOND, *_TO_THE_END),
        "rl-last": (*_THIRD, *_TO_THE_END),
    },
    "ocvd-plus": {},
}


class ShippedModels:
    """Each method trains one model if need be, and gives its folder."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._taught: dict[str, Corpus] = {}

    @cached_property
    def crowd(self) -> Corpus:
        return Corpus.read(self.workspace.games["train"].parent)

    def taught_by(self, teacher: str) -> Corpus:
        """The crowd's scenes and targets, with the teacher's dialogues and the Arena's noise."""
        if teacher not in self._taught:
            train = self._dialogues(teacher, "train", self.crowd.train[: _TEACHERS_GAMES[teacher]])
            valid = self._dialogues(teacher, "valid", self.crowd.valid[:3000])
            fingerprint = file_fingerprint(train, valid)
            # A teacher loses only to noise, which the pupil must learn to bear: all games count.
            self._taught[teacher] = Corpus(
                teacher, fingerprint, read_games(train), read_games(valid), with_lost_games=True
            )
        return self._taught[teacher]

    def _dialogues(self, teacher: str, split: str, games: Sequence[Game]) -> Path:
        path = self.workspace.folder / teacher / f"{split}.jsonl.gz"

        def write() -> None:
            reader = Reader.of_games(games)
            answerer = ScriptedAnswerer(reader, ARENA_NOISE, seed=1)
            if teacher == "planner":
                played = play_games(load_agent(teacher), answerer, games, "auto")
            else:
                played = play_games(
                    Agent(teacher, Tutor(), ScriptedGuesser(reader), deterministic=True),
                    answerer,
                    games,
                    8,
                )
            write_games(played, path, overwrite=True)

        return self.workspace.file_stage(
            path, [self.workspace.games[split], len(games), "as played"], write
        )

    def _train(
        self,
        folder: str,
        model: str,
        corpus: Corpus,
        changes: Sequence[str],
        *,
        start: Path | None = None,
        guesser: Path | None = None,
        questioner: Path | None = None,
    ) -> Path:
        self_play = start is not None
        recipe = overridden(recipe_for(model, "small", self_play, scripted=True), None, changes)
        job = Job(self.workspace.model(folder), recipe, "arena", self_play=self_play)
        return self.workspace.train(
            replace(job, start=start, guesser=guesser, questioner=questioner), corpus
        )

    @cached_property
    def base_guesser(self) -> Path:
        """The guesser that every agent's own starts from. It learns from all three questioners."""
        parts = crowd, tutor, planner = (
            self.crowd,
            self.taught_by("tutor"),
            self.taught_by("planner"),
        )
        mixed = Corpus(
            "crowd, tutor and planner",
            "+".join(part.fingerprint for part in parts),
            [
                *successful(crowd.train[:50_000], "training games"),
                *tutor.train[:20_000],
                *planner.train,
            ],
            [
                *successful(crowd.valid[:1000], "validation games"),
                *tutor.valid[:1000],
                *planner.valid[:1000],
            ],
            with_lost_games=True,
        )
        return self._train(
            "listener", "gst-plus", mixed, ["model.width=128", "training.epochs=1.5"]
        )

    def supervised(self, name: str) -> Path:
        teacher = "planner" if name == "ocvd-plus" else "tutor"
        # From the tutor alone, VDST learns to ask well with a belief that hardly tracks.
        changes = ["training.epochs=3", "training.tracking=0.2"]
        return self._train(f"{name}-sl", name, self.taught_by(teacher), changes)

    def questioner(self, name: str) -> Path:
        folder = self.supervised(name)
        for stage, changes in _REINFORCEMENT[name].items():
            roles = {"start": folder, "guesser": self.base_guesser}
            folder = self._train(f"{name}-{stage}", name, self.taught_by("tutor"), changes, **roles)
        return folder

    def guesser(self, name: str) -> Path:
        roles = {"start": self.base_guesser, "questioner": self.questioner(name)}
        changes = ["training.steps=300", "training.checks=1"]
        return self._train(f"{name}-guesser", "gst-plus", self.taught_by("tutor"), changes, **roles)

    def agent(self, name: str) -> Path:
        folder = self.workspace.folder / "weights" / name
        copy_model(self.questioner(name), folder)
        copy_model(self.guesser(name), folder / GUESSER_FOLDER)
        return folder

    def on_crowd(self, folder: str, model: str, *changes: str) -> Path:
        """With the small preset, on the scripted crowd's games."""
        return self._train(folder, model, self.crowd, changes)

    def protocol_partners(self) -> None:
        """The same Oracle and Guesser as `reproduce` trains."""
        for name in (ORACLE_FOLDER, GUESSER_FOLDER):
            copy_model(self.on_crowd(name, name), self.workspace.folder / "weights/protocol" / name)
