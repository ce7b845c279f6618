"""Whole commands at the paper's size, against the rates of `whichone bench` in the same run.

    python benchmarks/paper_size.py

It takes about five minutes, and 8 GB in the temporary folder. Linux only: it drops the stores from
the system's file cache, so that the commands read them from the disk.
"""

import os
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from timing import WHICHONE, measure

from whichone import read_games, write_games
from whichone.allocator import tune_for_batches
from whichone.data.regions import write_store
from whichone.evaluation.tracks import BATCH, guess_games
from whichone.experiments.bench import FEATURES, GAMES, REGIONS, ROUNDS, Workload, games_per_second
from whichone.game import View
from whichone.models.build import build
from whichone.models.decoding import Decoding
from whichone.models.folder import Description, save_model
from whichone.play.agents import load_guesser, load_oracle
from whichone.training.presets import MODELS
from whichone.training.settings import Settings

IMAGES, CANDIDATES = 23_785, 8  # As many as the official test games.
tune_for_batches()  # As the commands do.
work = Workload()


def make_data(folder, images):
    """`IMAGES` games in all. They go round the images, which each have their own features."""
    scenes = [replace(work.games[n % GAMES].scene, id=n) for n in range(images)]
    random = np.random.default_rng(0)
    views = (View(scene, random.random((REGIONS, FEATURES), np.float32)) for scene in scenes)
    write_store(folder / "store", views)
    scenes = [replace(scene, objects=scene.objects[:CANDIDATES]) for scene in scenes]
    games = [
        replace(work.games[0], id=n, scene=scene, target=scene.objects[0], status="success")
        for n, scene in enumerate(islice(cycle(scenes), IMAGES))
    ]
    games = [replace(game, turns=work.dialogue()) for game in games]
    for split, part in [("train", games), ("valid", games[:256]), ("test", games)]:
        write_games(part, folder / f"guesswhat.{split}.jsonl")


def save(model, folder):
    save_model(folder, Description.of(model, {}, None), model.state_dict())


def uncached(store):
    with (store / "features.bin").open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return store


def against_bench(task, command):
    """`command` gives games and seconds. The benchmark's task runs before it and after it."""
    before = games_per_second({"": task}, 5)[""]
    games, seconds = command()
    rate = (before + games_per_second({"": task}, 5)[""]) / 2
    print(f"  {games / seconds:.0f} games/s, {games / seconds / rate:.0%} of bench's {rate:.0f}")


def train(folder, agent, images, steps):
    options = ["--preset=paper", f"--set=training.steps={steps}", "--set=training.checks=1"]
    options += ["--oracle", agent / "oracle", "--guesser", agent / "guesser"]
    options += ["--regions", uncached(folder / "store"), "--out", folder / "run"]
    what = f"train, {steps} steps, a store of {images:,} images"
    return steps * GAMES, measure(what, *WHICHONE, "train", "vdst", folder, *options, quiet=True)


def evaluate(folder, agent):
    options = ["--agent", agent, "--regions", uncached(folder / "store")]
    options += [folder / "guesswhat.test.jsonl", "--save", folder / "played.jsonl"]
    seconds = measure(f"eval, {IMAGES:,} games", *WHICHONE, "eval", *options, quiet=True)
    played = read_games(folder / "played.jsonl")
    oracle, guesser = load_oracle(agent / "oracle"), load_guesser(agent / "guesser")
    started = time.perf_counter()
    for first in range(0, len(played), BATCH):
        batch = played[first : first + BATCH]
        for index in range(ROUNDS):
            oracle.answer(batch, [game.turns[index].question for game in batch])
    guess_games(guesser, played)
    partners = time.perf_counter() - started
    print(f"  less the Oracle's and the Guesser's own {partners:.1f} s")
    return IMAGES, seconds - partners


with tempfile.TemporaryDirectory() as temporary:
    agent, small, large = (Path(temporary, name) for name in ("agent", "small", "large"))
    save(work.model("vdst"), agent)
    for name in ("oracle", "guesser"):
        save(build(MODELS[name], work.vocabulary), agent / name)
    make_data(small, IMAGES // 10)
    make_data(large, IMAGES)
    epoch = IMAGES // GAMES
    train(small, agent, IMAGES // 10, epoch)
    against_bench(work.train("vdst", Settings()), lambda: train(large, agent, IMAGES, epoch))
    # This untrained agent never ends a question, and `eval` lets it run to 12 tokens.
    against_bench(work.play("vdst", Decoding()), lambda: evaluate(large, agent))
