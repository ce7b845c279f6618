"""One training run, from its inputs to a finished model folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from filecmp import cmp
from pathlib import Path
from statistics import mean
from typing import Any, Literal

import msgspec
import torch
from msgspec.structs import replace

from whichone import hardware
from whichone.errors import InputError
from whichone.evaluation.tracks import ARENA_NOISE
from whichone.evaluation.viewers import shown_candidates, views_of
from whichone.game import Game
from whichone.language.phrasing import Reader
from whichone.models.config import OracleConfig, QuestionerConfig
from whichone.models.folder import (
    WEIGHTS,
    Description,
    Model,
    build,
    copy_model,
    describe_model,
    load_model,
    save_model,
)
from whichone.models.guessers import Guesser, TrackingGuesser
from whichone.models.oracle import Oracle
from whichone.models.questioner import QuestionGenerator
from whichone.play.agents import GUESSER_FOLDER, ORACLE_FOLDER, load_guesser, load_oracle
from whichone.play.loop import self_play
from whichone.play.roles import Answerer
from whichone.players.dialogue import Dialogue
from whichone.players.neural import NeuralQuestioner
from whichone.players.partners import NeuralAnswerer
from whichone.players.scripted import ScriptedAnswerer
from whichone.training.corpus import Corpus, file_fingerprint, successful
from whichone.training.loop import Trainer
from whichone.training.objective import Objective
from whichone.training.optimizers import boost_weights, boosts_for
from whichone.training.record import Record, finish_record, open_record
from whichone.training.reinforce import Environment, ReinforceObjective
from whichone.training.rewards import GainReward, Partners, Reward, SuccessReward
from whichone.training.settings import Recipe
from whichone.training.supervised import (
    GuesserObjective,
    OracleObjective,
    QuestionObjective,
    recorded,
)


@dataclass(frozen=True)
class Job:
    out: Path
    recipe: Recipe
    track: Literal["arena", "protocol"] = "arena"
    """What a questioner sees, and who answers in self-play."""
    start: Path | None = None
    """A trained model to go on from."""
    self_play: bool = False
    oracle: Path | None = None
    guesser: Path | None = None
    """A questioner's own guesser, which is copied into its folder."""
    questioner: Path | None = None
    """Whose games a guesser learns from in self-play."""


def plan(job: Job, corpus: Corpus) -> Record:
    """Everything that decides the run's result, after checking that its inputs fit together."""
    config, store = job.recipe.model, corpus.store
    asks = isinstance(config, QuestionerConfig)
    if job.start is not None:
        config = _continued(job.start, job.recipe, corpus).config
    elif isinstance(config, QuestionerConfig):
        config = replace(config, features=store.feature_size if store else 0)
    if (
        isinstance(config, QuestionerConfig)
        and config.needs_labels
        and store
        and not store.has_labels
    ):
        raise InputError(
            "This model needs a label for each region, and the feature store has none. Import "
            "LXMERT's TSV files, which have labels, or run `whichone features extract`."
        )
    if job.self_play and isinstance(config, OracleConfig):
        raise InputError("The Oracle learns from recorded games only, not by self-play.")
    sees_regions = asks or job.self_play
    models = {"start": job.start, "questioner": job.questioner}
    if job.self_play:
        models |= {"oracle": job.oracle, "guesser": job.guesser}
    inputs = {role: file_fingerprint(path / WEIGHTS) for role, path in models.items() if path}
    inputs["games"] = corpus.fingerprint
    if sees_regions:
        inputs["regions"] = store.fingerprint if store else job.track
    return Record(Recipe(config, job.recipe.training), job.self_play, inputs)


def _continued(start: Path, recipe: Recipe, corpus: Corpus) -> Description:
    """The description of the model to go on from, if it suits this recipe and these data."""
    old, new = describe_model(start), corpus.vocabulary
    sizes = ("width", "hidden", "words", "labels", "features")
    ours, theirs = msgspec.to_builtins(recipe.model), msgspec.to_builtins(old.config)
    for name, value in ours.items():
        if name not in sizes and theirs.get(name) != value:
            raise InputError(
                f"{start} is another model: its {name} is {theirs.get(name)!r}, not {value!r}."
            )
    if isinstance(old.config, QuestionerConfig):
        features = corpus.store.feature_size if corpus.store else 0
        if old.config.features != features:
            raise InputError(
                f"{start} reads {old.config.features} features for each region, but these regions "
                f"have {features}."
            )
    for what, known, wanted in [
        ("vocabulary", old.words, new.ordinary_words),
        ("category list", old.labels, new.labels[1:]),
    ]:
        if missing := sorted(set(wanted) - set(known)):
            raise InputError(
                f"{start} was trained with another {what}: it lacks {len(missing):,} of these "
                f"data's, such as {', '.join(map(repr, missing[:5]))}. Train a new model on them."
            )
    return old


def _answerer(job: Job, corpus: Corpus) -> Answerer:
    if job.track == "protocol":
        assert job.oracle is not None
        return load_oracle(job.oracle)
    # Another seed than the Arena's, so that training cannot meet the Arena's own mistakes.
    return ScriptedAnswerer(
        Reader.of_games(corpus.train), ARENA_NOISE, job.recipe.training.seed + 1
    )


def _objective(job: Job, corpus: Corpus, model: Model) -> Objective:
    settings, reader = job.recipe.training, Reader.of_games(corpus.train)
    train, valid = corpus.train, corpus.valid
    if not job.self_play:
        train, valid = successful(train, "training games"), successful(valid, "validation games")
    if isinstance(model, Oracle):
        return OracleObjective(model, train, valid)
    viewer = corpus.viewer(job.track)
    if isinstance(model, QuestionGenerator):
        if not job.self_play:
            return QuestionObjective(model, train, valid, viewer, settings, reader)
        assert job.guesser is not None
        guesser, answerer = load_guesser(job.guesser), _answerer(job, corpus)
        reward: Reward = SuccessReward(guesser, corpus.candidates)
        if settings.reward == "gain":
            partners = None
            if isinstance(answerer, NeuralAnswerer):
                words, asked = model.vocabulary, {t.question for g in train for t in g.turns}
                partners = Partners(
                    answerer, guesser, {words.decode(words.encode(q)) for q in asked}
                )
            reward = GainReward(reader, settings.repeat_cost, partners)
        world = Environment(viewer, answerer, guesser, reward)
        return ReinforceObjective(model, train, valid, world, settings)
    if not job.self_play:
        return GuesserObjective(model, train, valid, recorded(corpus.candidates), settings, reader)

    assert job.questioner is not None
    answerer, device = _answerer(job, corpus), hardware.best_device()
    partner = NeuralQuestioner(load_model(job.questioner, QuestionGenerator).to(device))

    def played(games: Sequence[Game], step: int) -> list[Dialogue]:
        limit = settings.questions[step % len(settings.questions)]
        dialogues = self_play(partner, answerer, games, views_of(games, viewer), limit, share=True)
        return shown_candidates(games, dialogues, corpus.candidates)

    return GuesserObjective(model, train, valid, played, settings, reader)


def train(job: Job, corpus: Corpus, overwrite: bool = False) -> Record:
    """Run the job, or resume it, or do nothing if it has finished."""
    processes, wanted = hardware.processes(), plan(job, corpus)
    given = {job.out / GUESSER_FOLDER: job.guesser, job.out / ORACLE_FOLDER: job.oracle}
    asks = isinstance(wanted.recipe.model, QuestionerConfig)
    partners = {home: source for home, source in given.items() if source and asks}
    for home, source in partners.items():
        held = home / WEIGHTS
        if not overwrite and held.exists() and not cmp(held, source / WEIGHTS, shallow=False):
            raise InputError(
                f"{home} holds another model than {source}. Pass --overwrite to replace it."
            )
    with processes.main_process_first():
        record = open_record(job.out, wanted, overwrite and processes.is_main_process)
    if not record.finished:
        record = _fit(job, corpus, record)
    if processes.is_main_process:
        for home, source in partners.items():
            copy_model(source, home)
    processes.wait_for_everyone()
    return record


def _trainer(job: Job, corpus: Corpus, recipe: Recipe) -> Trainer:
    torch.manual_seed(recipe.training.seed)
    if job.start is None:
        model = build(recipe.model, corpus.vocabulary)
    else:
        model = load_model(job.start, Oracle, Guesser, TrackingGuesser, QuestionGenerator)
    boosts = {}
    if recipe.training.boost:
        views = views_of(corpus.train[:200], corpus.viewer(job.track))
        boosts = boosts_for(recipe.model, mean(len(view.scene.objects) for view in views))
        if job.start is None:
            boost_weights(model, boosts)
    if job.self_play and isinstance(model, QuestionGenerator):
        boost_weights(model, {"decoder.logits": recipe.training.sharpen})
    return Trainer(_objective(job, corpus, model.train()), recipe.training, boosts)


def trial_trainer(job: Job, corpus: Corpus) -> Trainer:
    """The job's trainer, to time its steps without writing anything."""
    return _trainer(job, corpus, plan(job, corpus).recipe)


def _fit(job: Job, corpus: Corpus, record: Record) -> Record:
    trainer, config = _trainer(job, corpus, record.recipe), record.recipe.model
    model = trainer.objective.model
    best, progress = trainer.fit(job.out, corpus.store if "regions" in record.inputs else None)
    record = replace(record, finished=True, seconds=round(progress.seconds), curve=progress.curve)
    if trainer.processes.is_main_process:
        trained_on: dict[str, Any] = {"games": corpus.name, "fingerprints": record.inputs}
        trained_on |= {"self_play": job.self_play, "steps": trainer.steps}
        reads_features = isinstance(config, QuestionerConfig) and config.features
        detector = corpus.store.detector if corpus.store and reads_features else None
        save_model(job.out, Description.of(model, trained_on, detector), best)
        finish_record(job.out, record)
    return record
