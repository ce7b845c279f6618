"""Trains a model together with whichever partners it needs and was not given."""

from dataclasses import replace
from pathlib import Path

from msgspec import structs

from whichone.errors import InputError
from whichone.models.config import QuestionerConfig
from whichone.models.folder import DESCRIPTION, describe_model
from whichone.play.agents import GUESSER_FOLDER, ORACLE_FOLDER
from whichone.training.corpus import Corpus
from whichone.training.job import Job, plan, train
from whichone.training.presets import recipe_for


def train_with_partners(job: Job, corpus: Corpus, preset: str, overwrite: bool = False) -> None:
    asks = isinstance(job.recipe.model, QuestionerConfig)
    if job.self_play and job.start is None:
        raise InputError("Self-play starts from a supervised model: name its folder with --from.")
    if job.self_play and not asks and job.questioner is None:
        raise InputError("A guesser's self-play needs a questioner: name it with --questioner.")
    if job.start is not None and job.start.resolve() == job.out.resolve():
        raise InputError(f"--out would replace {job.start}, the model that the run starts from.")
    for folder in filter(None, (job.start, job.guesser, job.oracle, job.questioner)):
        describe_model(folder)
    plan(job, corpus)  # Refuse now what would be refused after the partners' training.

    def partner(name: str, subfolder: str) -> Path:
        """The one that came with the model that this run builds on, or else a new one."""
        for earlier in filter(None, (job.start, job.questioner)):
            if (earlier / subfolder / DESCRIPTION).exists():
                return earlier / subfolder
        recipe, own = recipe_for(name, preset), job.recipe.training
        settings = structs.replace(recipe.training, seed=own.seed, steps=own.steps)
        folder = job.out / subfolder
        train(Job(folder, structs.replace(recipe, training=settings)), corpus, overwrite)
        return folder

    if asks and job.guesser is None:
        name = "guesser" if job.track == "protocol" else "gst-plus"
        job = replace(job, guesser=partner(name, GUESSER_FOLDER))
    if job.track == "protocol" and job.oracle is None and (asks or job.self_play):
        job = replace(job, oracle=partner("oracle", ORACLE_FOLDER))
    train(job, corpus, overwrite)
