"""One training run, from its inputs to a finished model folder."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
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
from whichone.files import locked
from whichone.game import Game
from whichone.language.readable import mostly_readable, require_readable
from whichone.models.build import Model, build
from whichone.models.config import OracleConfig, QuestionerConfig
from whichone.models.equations import current_probe
from whichone.models.folder import (
    DESCRIPTION,
    WEIGHTS,
    Description,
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
from whichone.play.viewers import shown_candidates, views_of
from whichone.players.dialogue import Dialogue
from whichone.players.neural import NeuralQuestioner
from whichone.players.partners import NeuralAnswerer
from whichone.players.scripted import ARENA_NOISE, ScriptedAnswerer
from whichone.training.checkpoint import CHECKPOINT
from whichone.training.corpus import Corpus, file_fingerprint
from whichone.training.loop import Trainer
from whichone.training.objective import Objective
from whichone.training.optimizers import boost_weights, boosts_for
from whichone.training.record import (
    Record,
    code_fingerprints,
    find_run,
    refuse_foreign_files,
    remove_run,
    write_record,
)
from whichone.training.reinforce import Environment, ReinforceObjective
from whichone.training.rewards import GainReward, Partners, Reward, SuccessReward
from whichone.training.settings import Recipe
from whichone.training.supervised import (
    GuesserObjective,
    OracleObjective,
    QuestionObjective,
    recorded,
)

Track = Literal["arena", "protocol"]


@dataclass(frozen=True)
class Job:
    out: Path
    recipe: Recipe
    track: Track = "arena"
    """What a questioner sees, and who answers in self-play."""
    start: Path | None = None
    """A trained model to go on from."""
    self_play: bool = False
    oracle: Path | None = None
    guesser: Path | None = None
    """A questioner's own guesser, which is copied into its folder."""
    questioner: Path | None = None
    """Whose games a guesser learns from in self-play."""
    preset: str = "small"
    """The one that the recipe began as. Partners and later runs take it too."""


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
    if job.self_play and job.track == "arena":
        _require_scripted_language(job.start if asks else job.questioner, corpus)
    sees_regions = asks or job.self_play
    models = {"start": job.start, "questioner": job.questioner}
    if job.self_play:
        models |= {"oracle": job.oracle, "guesser": job.guesser}
    inputs = {role: _fingerprint(path) for role, path in models.items() if path}
    inputs["games"] = corpus.fingerprint
    if sees_regions:
        inputs["regions"] = store.fingerprint if store else job.track
    recipe, probe = Recipe(config, job.recipe.training), current_probe(config, with_loss=True)
    return Record(recipe, job.self_play, inputs, probe=probe, code=code_fingerprints())


def _fingerprint(model: Path) -> str:
    return file_fingerprint(model / WEIGHTS) if (model / WEIGHTS).exists() else "not yet trained"


def _require_scripted_language(questioner: Path | None, corpus: Corpus) -> None:
    require_readable(corpus.train, corpus.reader.read, corpus.name)
    if questioner and describe_model(questioner).trained_on.get("scripted") is False:
        raise InputError(
            f"{questioner} learned from questions that the Arena's answerer mostly cannot read. "
            "Use --track protocol."
        )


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
    return ScriptedAnswerer(corpus.reader, ARENA_NOISE, job.recipe.training.seed + 1)


def _objective(job: Job, corpus: Corpus, model: Model) -> Objective:
    settings, reader = job.recipe.training, corpus.reader
    train, valid = (corpus.train, corpus.valid) if job.self_play else corpus.dialogues()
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
        environment = Environment(viewer, answerer, guesser, reward)
        return ReinforceObjective(model, train, valid, environment, settings)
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


def holding(folder: Path, part: str = "", wait: bool = False) -> AbstractContextManager[None]:
    """A lock on the folder, which the first of a launcher's processes holds for them all."""
    return locked(folder, part, wait) if hardware.processes().is_main_process else nullcontext()


def _partners_to_copy(job: Job) -> dict[Path, Path]:
    """From each place in a questioner's folder, to the model that it has yet to hold."""
    if not isinstance(job.recipe.model, QuestionerConfig):
        return {}
    given = {job.out / GUESSER_FOLDER: job.guesser, job.out / ORACLE_FOLDER: job.oracle}
    return {
        home: source
        for home, source in given.items()
        if source and home.resolve() != source.resolve() and not _is_copy(home, source)
    }


def _is_copy(home: Path, source: Path) -> bool:
    names = (WEIGHTS, DESCRIPTION)
    return all((home / n).exists() and cmp(home / n, source / n, shallow=False) for n in names)


def check_folder(job: Job, wanted: Record, overwrite: bool, retrain: bool = False) -> Record | None:
    """`find_run`, which also minds the partners that the folder holds."""
    for home, source in _partners_to_copy(job).items():
        held = home / WEIGHTS
        if held.exists() and cmp(held, source / WEIGHTS, shallow=False):
            continue  # A copy that was cut short.
        refuse_foreign_files(home)
        if not overwrite and any((home / name).exists() for name in (WEIGHTS, CHECKPOINT)):
            raise InputError(
                f"{home} holds another model than {source}. Pass --overwrite to replace it."
            )
    return find_run(job.out, wanted, overwrite, retrain)


def train(job: Job, corpus: Corpus, overwrite: bool = False, retrain: bool = False) -> Record:
    """Run the job or resume it. `overwrite` replaces another run, and `retrain` this one."""
    with holding(job.out):
        return train_while_holding(job, corpus, overwrite, retrain)


def train_while_holding(job: Job, corpus: Corpus, overwrite: bool, retrain: bool) -> Record:
    processes, wanted = hardware.processes(), plan(job, corpus)
    record = check_folder(job, wanted, overwrite, retrain)
    if record is None or not record.finished:
        trainer = _trainer(job, corpus, wanted.recipe)  # It may refuse, so nothing goes before it.
        processes.wait_for_everyone()
        if record is None and processes.is_main_process:
            remove_run(job.out)
            write_record(job.out, wanted)
        processes.wait_for_everyone()
        record = _fit(job, corpus, trainer, record or wanted)
    processes.wait_for_everyone()
    if processes.is_main_process:
        for home, source in _partners_to_copy(job).items():
            if _fingerprint(home) != _fingerprint(source):
                remove_run(home)  # Or its record would vouch for another's weights.
            copy_model(source, home)
    processes.wait_for_everyone()
    return record


@torch.random.fork_rng(devices=[])
def _trainer(job: Job, corpus: Corpus, recipe: Recipe) -> Trainer:
    torch.default_generator.manual_seed(recipe.training.seed)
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


def _fit(job: Job, corpus: Corpus, trainer: Trainer, record: Record) -> Record:
    config, run = record.recipe.model, msgspec.json.encode(record).decode()
    best, progress = trainer.fit(job.out, run, corpus.store if "regions" in record.inputs else None)
    record = replace(record, finished=True, seconds=round(progress.seconds), curve=progress.curve)
    if trainer.processes.is_main_process:
        trained_on: dict[str, Any] = {"games": corpus.name, "fingerprints": record.inputs}
        trained_on |= {"self_play": job.self_play, "steps": trainer.steps}
        trained_on |= {"preset": job.preset, "track": job.track, "scripted": _scripted(job, corpus)}
        reads_features = isinstance(config, QuestionerConfig) and config.features
        detector = corpus.store.detector if corpus.store and reads_features else None
        save_model(job.out, Description.of(trainer.objective.model, trained_on, detector), best)
        write_record(job.out, record)
        (job.out / CHECKPOINT).unlink()
    return record


def _scripted(job: Job, corpus: Corpus) -> bool:
    """Whether most of the questions that the model learned from were in the scripted language."""
    earlier = describe_model(job.start).trained_on if job.self_play and job.start else {}
    return earlier.get("scripted", mostly_readable(corpus.train, corpus.reader.read))
