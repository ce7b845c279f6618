"""Trains a model together with whichever partners it needs and was not given."""

from dataclasses import replace
from pathlib import Path

from msgspec import structs

from whichone import hardware
from whichone.data.reading import a_few
from whichone.errors import InputError
from whichone.models.config import QuestionerConfig
from whichone.models.folder import DESCRIPTION, check_equations, describe_model
from whichone.play.agents import GUESSER_FOLDER, ORACLE_FOLDER
from whichone.progress import notice
from whichone.training.checkpoint import CHECKPOINT
from whichone.training.corpus import Corpus
from whichone.training.job import (
    Job,
    Track,
    check_folder,
    holding,
    plan,
    train,
    train_while_holding,
)
from whichone.training.presets import recipe_for
from whichone.training.record import Record, edited_since, read_record


def preset_and_track(model: Path | None) -> tuple[str | None, Track | None]:
    """What a model was trained with, as far as its folder tells."""
    if model is None:
        return None, None
    description = describe_model(model)
    trained_on = description.trained_on
    if "preset" in trained_on:
        return trained_on["preset"], trained_on.get("track")
    # Format 1 names neither. Only the small preset decays, and it makes no model 512 wide.
    record = read_record(model)
    small = record.recipe.training.decay if record else description.config.width != 512
    regions = trained_on.get("fingerprints", {}).get("regions")
    track: Track = "arena" if regions == "arena" else "protocol"
    return "small" if small else "paper", track if regions else None


def _check_roles(job: Job) -> None:
    asks = isinstance(job.recipe.model, QuestionerConfig)
    if job.self_play and job.start is None:
        raise InputError("Self-play starts from a supervised model: name its folder with --from.")
    if job.self_play and not asks and job.questioner is None:
        raise InputError("A guesser's self-play needs a questioner: name it with --questioner.")
    for folder in filter(None, (job.start, job.guesser, job.oracle, job.questioner)):
        if folder.resolve() == job.out.resolve():
            raise InputError(f"--out would replace {folder}, a model that the run needs.")
        check_equations(folder)


def _with_partners(job: Job) -> tuple[Job, list[Job]]:
    """The job with every partner named, and the jobs of those that have yet to be trained."""
    asks, needed = isinstance(job.recipe.model, QuestionerConfig), []

    def partner(name: str, subfolder: str) -> Path:
        """The one that came with the model that this run builds on, or else a new one."""
        for earlier in filter(None, (job.start, job.questioner)):
            if (earlier / subfolder / DESCRIPTION).exists():
                check_equations(earlier / subfolder)
                return earlier / subfolder
        recipe, own = recipe_for(name, job.preset), job.recipe.training
        settings = structs.replace(recipe.training, seed=own.seed, steps=own.steps)
        recipe = structs.replace(recipe, training=settings)
        needed.append(Job(job.out / subfolder, recipe, job.track, preset=job.preset))
        return job.out / subfolder

    if asks and job.guesser is None:
        name = "guesser" if job.track == "protocol" else "gst-plus"
        job = replace(job, guesser=partner(name, GUESSER_FOLDER))
    if job.track == "protocol" and job.oracle is None and (asks or job.self_play):
        job = replace(job, oracle=partner("oracle", ORACLE_FOLDER))
    return job, needed


def train_with_partners(job: Job, corpus: Corpus, overwrite: bool = False) -> None:
    """`overwrite` replaces another run or a finished one. An unfinished run resumes regardless."""
    _check_roles(job)
    job, partners = _with_partners(job)
    with holding(job.out):
        # Refuse now what would be refused after some of the training.
        wanted = plan(job, corpus)
        found = check_folder(job, wanted, overwrite)
        retrain = overwrite and found is not None and found.finished
        check_folder(job, wanted, overwrite, retrain)
        for partner in partners:
            check_folder(partner, plan(partner, corpus), overwrite, retrain)

        if found and not retrain and hardware.processes().is_main_process:
            _say_what_stands(job.out, found)
        for partner in partners:
            train(partner, corpus, overwrite, retrain)
        train_while_holding(job, corpus, overwrite, retrain)


def _say_what_stands(folder: Path, record: Record) -> None:
    if edited := edited_since(record):
        advice = "" if record.finished else f" To start afresh, delete its {CHECKPOINT}."
        notice(f"{folder}: this run began before changes to {a_few(edited)}.{advice}")
    if record.finished:
        notice(f"{folder}: this run has finished. Pass --overwrite to train it again.")
