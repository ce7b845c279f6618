"""From data to the papers' tables, in one resumable command."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from whichone.errors import InputError
from whichone.experiments.report import write_report
from whichone.experiments.study import Options, Run, Study
from whichone.experiments.workspace import OFFICIAL_SIZES, Workspace
from whichone.progress import notice
from whichone.training.job import trial_trainer
from whichone.training.loop import total_steps
from whichone.training.record import read_record

_QUICK_SIZES = {"train": 3000, "valid": 300, "test": 300}
_QUICK_CHANGES = ("training.steps=20", "training.checks=2", "training.validation_games=100")

# The time that one game takes, relative to a game of VDST's supervised training.
_COSTS = {"SL": 1.0, "RL": 2.0, "partners": 3.0, "play": 1.0, "beam": 5.0}


def reproduce(
    data: Path,
    out: Path,
    options: Options,
    quick: bool = False,
    photos: Path | None = None,
    only: Sequence[str] = (),
) -> Path | None:
    """Gives the report's path, unless `only` limits the work to some models."""
    if photos is not None and not photos.is_dir():
        raise InputError(f"{photos} is not a folder of photographs.")
    if quick:
        changes = (*_QUICK_CHANGES, *options.changes)
        options = replace(options, seeds=1, games=200, beam_games=20, changes=changes)
    workspace = Workspace(out, data, _QUICK_SIZES if quick else OFFICIAL_SIZES)
    if workspace.scenes:
        notice("These are scenes without dialogues, so the games are scripted, not the official.")
    with workspace.held(shared=bool(only)):
        study = Study(workspace, options)
        _complete(study, only)
        return None if only else write_report(study, photos)


def _complete(study: Study, only: Sequence[str]) -> None:
    if "ocvd" not in study.models:
        notice("OCVD is left out: it needs labels, which LXMERT's TSV and `features extract` give.")
    runs = [
        run for model in study.models for stage in ("SL", "RL") for run in study.runs(model, stage)
    ]
    runs.sort(key=lambda run: (run.seed, study.models.index(run.model)))
    for name in only:
        if not any(_is_named(run, name) for run in runs):
            raise InputError(f"--only {name}: the models are {', '.join(study.models)}.")
    runs = [run for run in runs if not only or any(_is_named(run, name) for name in only)]
    notice(f"Expect about {_in_words(_expected_seconds(study, runs))} on this machine.")
    for run in runs:
        study.complete(run)


def _is_named(run: Run, name: str) -> bool:
    return name.lower() in (run.model, f"{run.model}:{run.seed}")


def _expected_seconds(study: Study, runs: Sequence[Run]) -> float:
    """Scaled from a few timed steps. Runs that have finished are taken to stand."""
    trainer = trial_trainer(study.job("trial", "vdst"), study.corpus)
    batches = [batch for batch, _ in zip(trainer.batches(0), range(6), strict=False)]
    trainer.step(batches[0], 0)
    started = time.perf_counter()
    for batch in batches[1:]:
        trainer.step(batch, 0)
    seconds_a_game = (time.perf_counter() - started) / sum(map(len, batches[1:]))

    def training(folder: str, model: str, self_play: bool) -> int:
        record = read_record(study.workspace.model(folder))
        settings = study.job(folder, model, self_play=self_play).recipe.training
        steps = total_steps(settings, len(study.corpus.train))
        return 0 if record and record.finished else steps * settings.batch

    games = _COSTS["partners"] * training("guesser", "guesser", False)
    for run in runs:
        if trained := training(str(run), run.model, run.stage == "RL"):
            games += _COSTS[run.stage] * trained
            for setting, method in study.cells(run):
                cost = _COSTS["beam" if method == "beam" else "play"]
                games += cost * len(study.games(setting, method))
    return games * seconds_a_game


def _in_words(seconds: float) -> str:
    minutes = max(1, round(seconds / 60))
    return f"{minutes} min" if minutes < 120 else f"{minutes / 60:.0f} hours"
