"""The training command on tiny inputs: resuming, refusing, and several processes."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
import toys
from msgspec import structs
from safetensors.torch import load_file

from whichone.data.games import read_games, write_games
from whichone.data.regions import RegionStore, write_store
from whichone.errors import InputError
from whichone.experiments.workspace import Workspace
from whichone.game import View
from whichone.models.inputs import encode_objects
from whichone.play.viewers import Stored
from whichone.training.agent import train_with_partners
from whichone.training.corpus import Corpus
from whichone.training.job import Job, train
from whichone.training.on_device import OnDevice
from whichone.training.presets import MODELS, overridden, recipe_for
from whichone.training.record import read_record

ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}


def tiny(name, out, *changes, self_play=False, track="arena", preset="small", **roles):
    sizes = ["model.width=16"] + ["model.hidden=16"] * hasattr(MODELS[name], "hidden")
    changes = [*sizes, "training.steps=4", "training.batch=16", "training.checks=2", *changes]
    recipe = overridden(recipe_for(name, preset, self_play, track == "arena"), None, changes)
    return Job(out, recipe, track, self_play=self_play, preset=preset, **roles)


@pytest.fixture(scope="module")
def games_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("games") / "games.jsonl"
    write_games(toys.games(160), path)
    return path


@pytest.fixture(scope="module")
def corpus(games_file):
    return Corpus.read(games_file)


@pytest.fixture(scope="module")
def agent(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("agent")
    train_with_partners(tiny("vdst", folder, track="protocol"), corpus)
    return folder


def command(*arguments):
    return [sys.executable, "-m", "whichone", *map(str, arguments)]


def weights(folder):
    return load_file(folder / "model.safetensors")


def store_of(games, path, features=4, labels=True):
    scenes = {game.scene.id: game.scene for game in games}.values()
    views = (
        View(
            s
            if labels
            else structs.replace(s, objects=tuple(structs.replace(t, label="") for t in s.objects)),
            np.ones((len(s.objects), features), np.float32),
        )
        for s in scenes
    )
    write_store(path, views)
    return path


@pytest.mark.parametrize("name", MODELS)
def test_every_model_learns_its_training_games(name, corpus, tmp_path):
    steps = 120 if name.startswith("g") else 16  # The guessers are slow to start.
    job = tiny(name, tmp_path, f"training.steps={steps}", "training.checks=8", "training.batch=32")
    curve = train(job, replace(corpus, valid=corpus.train)).curve
    assert curve[-1].valid_loss < 0.97 * curve[0].valid_loss
    assert list((tmp_path / "logs").iterdir())


@pytest.mark.parametrize("preset", ["small", "paper"])
@pytest.mark.parametrize("track", ["arena", "protocol"])
def test_reinforcement_starts_from_a_supervised_model(agent, corpus, tmp_path, track, preset):
    job = tiny("vdst", tmp_path, self_play=True, track=track, preset=preset, start=agent)
    train_with_partners(job, corpus)
    before, after = weights(agent), weights(tmp_path)
    assert 0 < max((before[name] - after[name]).abs().max() for name in before) < 1
    assert weights(tmp_path / "guesser").keys() == weights(agent / "guesser").keys()


def test_training_runs_in_bfloat16(corpus, tmp_path):
    losses = [
        train(tiny("ocvd", tmp_path / name, f"training.precision={name}"), corpus)
        .curve[-1]
        .valid_loss
        for name in ("float32", "bfloat16")
    ]
    assert losses[0] != losses[1]
    assert losses[0] == pytest.approx(losses[1], rel=0.02)


@pytest.mark.parametrize("self_play", [False, True])
def test_a_run_resumed_after_sigkill_ends_with_the_same_weights(
    agent, games_file, tmp_path, self_play
):
    options = ["--guesser", agent / "guesser", "--set=training.steps=30", "--set=training.batch=16"]
    options += ["--set=training.checks=10", "--set=model.width=16", "--set=model.hidden=16"]
    options += ["--self-play", "--from", agent] * self_play
    whole, broken = (
        command("train", "vdst", games_file, "--out", tmp_path / name, *options) for name in "ab"
    )
    with subprocess.Popen(whole, env=ONE_THREAD) as unbroken:
        with subprocess.Popen(broken, env=ONE_THREAD) as victim:
            while not (tmp_path / "b/checkpoint.safetensors").exists() and victim.poll() is None:
                time.sleep(0.005)
            victim.kill()
        assert victim.returncode == -signal.SIGKILL
        resumed = subprocess.run(broken, env=ONE_THREAD, capture_output=True, text=True, check=True)
    assert unbroken.returncode == 0
    assert "resuming at step" in resumed.stderr
    torch.testing.assert_close(weights(tmp_path / "a"), weights(tmp_path / "b"), rtol=0, atol=0)
    assert read_record(tmp_path / "a").curve == read_record(tmp_path / "b").curve


def two_processes(launcher, *arguments):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    start = {
        "torchrun": "torch.distributed.run --nproc-per-node=2 "
        "--master-addr=127.0.0.1 --master-port",
        "accelerate": "accelerate.commands.launch --multi_gpu --num_processes=2 "
        "--main_process_ip=127.0.0.1 --main_process_port",
    }[launcher]
    environment = ONE_THREAD | ({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {})
    done = subprocess.run(
        [sys.executable, "-m", *start.split(), str(port), "-m", "whichone", *map(str, arguments)],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done


def interrupt_at(monkeypatch, stop):
    from whichone.training.loop import Trainer

    def step(self, batch, step, original=Trainer.step):
        if step == stop:
            raise KeyboardInterrupt
        return original(self, batch, step)

    monkeypatch.setattr(Trainer, "step", step)


@pytest.mark.parametrize(("launcher", "self_play"), [("torchrun", False), ("accelerate", True)])
def test_two_processes_resume_a_run_and_take_the_same_steps_as_one(
    agent, corpus, games_file, tmp_path, monkeypatch, launcher, self_play
):
    # Plain SGD without clipping, so that equal weights mean equal gradients.
    changes = ["training.optimizer=sgd", "training.clip=1000", "training.batch=15"]
    changes += ["training.learning_rate=0.1", "training.steps=4", "training.checks=2"]
    changes += ["model.width=16", "model.hidden=16", "training.precision=float32"]
    roles = {"start": agent} if self_play else {}
    name, guesser = "vdst" if self_play else "ocvd", agent / "guesser"
    job = tiny(name, tmp_path / "one", *changes, self_play=self_play, guesser=guesser, **roles)
    train(job, corpus)
    interrupt_at(monkeypatch, 2)
    with pytest.raises(KeyboardInterrupt):
        train(replace(job, out=tmp_path / "two"), corpus)
    done = two_processes(
        launcher,
        *("train", name, games_file, "--out", tmp_path / "two", "--guesser", guesser),
        *["--self-play", "--from", agent, "--track=arena"] * self_play,
        *(f"--set={change}" for change in changes),
    )
    assert done.stderr.count("resuming at step 2") == 1
    torch.testing.assert_close(
        weights(tmp_path / "one"), weights(tmp_path / "two"), atol=1e-5, rtol=0
    )
    assert read_record(tmp_path / "two").curve[-1].step == 4
    # One log from the interrupted run, and one from the only process that writes.
    assert len(list((tmp_path / "two/logs").iterdir())) == 2


@pytest.mark.parametrize(
    ("launcher", "decoding"), [("torchrun", "sampling"), ("accelerate", "greedy")]
)
def test_two_processes_play_each_game_once(agent, tmp_path, launcher, decoding):
    from whichone.evaluation.request import Request, evaluate

    write_games(toys.games(1100, seed=1), tmp_path / "games.jsonl")
    options = ["--agent", agent, "--decoding", decoding, "--save", tmp_path / "out.jsonl"]
    done = two_processes(launcher, "eval", tmp_path / "games.jsonl", "--json", *options)
    played, result = evaluate(Request(tmp_path / "games.jsonl", str(agent), decoding=decoding))
    assert json.loads(done.stdout)["success"] == result["success"]
    assert [(g.id, g.turns) for g in read_games(tmp_path / "out.jsonl")] == [
        (g.id, g.turns) for g in played
    ]


def test_features_kept_as_tensors_are_read_as_those_of_the_store(corpus, tmp_path):
    scenes = list({game.scene.id: game.scene for game in corpus.train}.values())[:9]
    random = np.random.default_rng(0)
    write_store(tmp_path / "store", (View(s, random.random((len(s.objects), 4))) for s in scenes))
    store, cpu = RegionStore(tmp_path / "store"), torch.device("cpu")
    on_device = OnDevice(store, cpu)
    stored, kept = (
        encode_objects(list(map(viewer, scenes)), corpus.vocabulary, cpu, 5, features=True)
        for viewer in (Stored(store), on_device)
    )
    torch.testing.assert_close(stored, kept, atol=0, rtol=0)
    assert not stored.present.all() and not stored.features[~stored.present].any()
    assert on_device(scenes[0]).features is on_device(scenes[0]).features


def test_a_workspace_sets_a_replaced_run_aside_and_takes_it_back(corpus, games_file, tmp_path):
    for split in ("train", "valid", "test"):
        (tmp_path / f"{split}.jsonl").symlink_to(games_file)
    workspace = Workspace(tmp_path / "study", tmp_path)
    first, second = (tiny("gst", workspace.model("gst"), f"training.seed={n}") for n in (0, 1))
    written = (workspace.train(first, corpus) / "model.safetensors").stat()
    assert read_record(workspace.train(second, corpus)).recipe.training.seed == 1
    back = (workspace.train(first, corpus) / "model.safetensors").stat()
    assert (back.st_ino, back.st_mtime_ns) == (written.st_ino, written.st_mtime_ns)
    assert read_record(tmp_path / "study/replaced/gst/2").recipe.training.seed == 1


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_checkpoint(
    corpus, tmp_path, monkeypatch
):
    from whichone.training.supervised import QuestionObjective

    def loss(self, games, step, original=QuestionObjective.loss):
        good = original(self, games, step)
        return good._replace(total=good.total * float("nan")) if step == 3 else good

    monkeypatch.setattr(QuestionObjective, "loss", loss)
    with pytest.raises(InputError, match="not finite at step 4"):
        train(tiny("vdst", tmp_path), corpus)
    assert all(t.isfinite().all() for t in load_file(tmp_path / "checkpoint.safetensors").values())


def test_another_run_in_the_folder_is_refused_by_name_and_left_alone(corpus, tmp_path):
    train(tiny("vdst", tmp_path / "run"), corpus)
    before = (tmp_path / "run/model.safetensors").read_bytes()
    with pytest.raises(InputError, match=r"training.seed = 0 \(not 5\)"):
        train(tiny("vdst", tmp_path / "run", "training.seed=5"), corpus)
    write_games(toys.games(60, labels=["nut", "bolt"]), tmp_path / "other.jsonl")
    with pytest.raises(InputError, match="other games"):
        train(tiny("vdst", tmp_path / "run"), Corpus.read(tmp_path / "other.jsonl"))
    assert (tmp_path / "run/model.safetensors").read_bytes() == before


def test_an_agents_own_guesser_is_not_replaced_unasked(agent, corpus, tmp_path):
    train(tiny("gst", tmp_path), corpus)
    before = (agent / "guesser/model.safetensors").read_bytes()
    with pytest.raises(InputError, match="holds another model"):
        train(tiny("vdst", agent, track="protocol", guesser=tmp_path), corpus)
    assert (agent / "guesser/model.safetensors").read_bytes() == before


def test_going_on_with_other_words_or_features_is_refused_by_name(agent, games_file, tmp_path):
    job = tiny("vdst", tmp_path / "run", self_play=True, start=agent)
    write_games(toys.games(60, labels=["nut", "bolt"]), tmp_path / "other.jsonl")
    with pytest.raises(InputError, match=r"another vocabulary.*'bolt'"):
        train_with_partners(job, Corpus.read(tmp_path / "other.jsonl"))
    store = store_of(read_games(games_file), tmp_path / "store")
    with pytest.raises(InputError, match=r"reads 0 features.*have 4"):
        train_with_partners(job, Corpus.read(games_file, store))
    assert not job.out.exists()


def test_ocvd_refuses_features_without_labels_and_vdst_takes_them(games_file, tmp_path):
    store = store_of(read_games(games_file), tmp_path / "store", labels=False)
    corpus = Corpus.read(games_file, store)
    with pytest.raises(InputError, match="needs a label for each region"):
        train_with_partners(tiny("ocvd", tmp_path / "ocvd"), corpus)
    assert train(tiny("vdst", tmp_path / "vdst"), corpus).recipe.model.features == 4


def test_images_without_features_and_empty_filters_are_named(games_file, tmp_path):
    games = read_games(games_file)
    with pytest.raises(InputError, match=str(games[0].scene.id)):
        others = [game for game in games if game.scene.id != games[0].scene.id]
        Corpus.read(games_file, store_of(others, tmp_path / "store"))
    write_games(
        [structs.replace(game, status="failure") for game in games], tmp_path / "lost.jsonl"
    )
    with pytest.raises(InputError, match="filter for successful games"):
        train(tiny("guesser", tmp_path / "run"), Corpus.read(tmp_path / "lost.jsonl"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[training]\nepoch = 3", "unknown field `epoch`"),
        ("epochs = 3", "must come under"),
        ("[training]\nbatch = 0", r"\$.training.batch"),
        ("[training]\nepochs = 1,5", "line 2"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("a." * 100_000 + "a = 1", "limit is 16,000 bytes", id="long"),
    ],
)
def test_a_bad_config_is_explained(tmp_path, text, message):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(InputError, match=f"config.toml.*{message}"):
        overridden(recipe_for("vdst", "small"), tmp_path / "config.toml", [])


def test_a_config_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "config.toml").write_bytes(b"\xef\xbb\xbf[training]\r\n\r\nepochs = 3\r\n")
    recipe = overridden(recipe_for("vdst", "paper"), tmp_path / "config.toml", ["model.width=8"])
    assert (recipe.training.epochs, recipe.model.width, recipe.training.batch) == (3, 8, 64)
