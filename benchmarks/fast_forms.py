"""What each fast form gains on `whichone bench`'s work: the CPU time without it, over that with it.

    OMP_NUM_THREADS=1 python benchmarks/fast_forms.py

A hand-written gradient gives way to autograd on the same factored form, so that only it differs.
"""

import os
import time
from contextlib import nullcontext
from statistics import median
from unittest.mock import patch

from msgspec.structs import replace
from torch.nn import functional as F

from whichone.allocator import tune_for_batches
from whichone.evaluation.tracks import BATCH, guess_games
from whichone.experiments.bench import GAMES, Workload
from whichone.models import fast
from whichone.models.build import build
from whichone.models.decoder import LSTMState, WordLoss
from whichone.models.fast import lstm, operators, prefixes, regions, word_loss
from whichone.players.partners import NeuralGuesser
from whichone.training.presets import MODELS
from whichone.training.settings import Settings

REPEATS = 7


def matching_by_autograd(keys, scale, query):
    return (query[:, None] @ (scale[..., None] * keys).sigmoid_().mT)[:, 0]


def lstm_by_autograd(gates, hidden, cell, weight, recurrent, counts):
    states, weight = [LSTMState(hidden, cell)], weight.to(recurrent.weight.dtype)
    for own in gates.split(counts):
        hidden, cell = states[-1].head(len(own))
        i, f, g, o = (own + F.linear(hidden, weight)).chunk(4, 1)
        cell = f.sigmoid() * cell + i.sigmoid() * g.tanh()
        states.append(LSTMState(o.sigmoid() * cell.tanh(), cell))
    return LSTMState.joined(states)


def guessing():
    """The Guesser on one of `eval`'s batches. Random dialogues share less than real ones."""
    guesser = NeuralGuesser(build(MODELS["guesser"], load.vocabulary))
    games = [replace(game, turns=load.dialogue()) for game in load.games * (BATCH // GAMES)]
    games = [replace(g, scene=replace(g.scene, objects=g.scene.objects[:8])) for g in games]
    return lambda: guess_games(guesser, games)


WITHOUT = {
    "nothing": nullcontext(),
    "eq. 6's gradient": patch.object(regions._Logits, "apply", matching_by_autograd),
    "the LSTM's gradient": patch.object(lstm._Steps, "apply", lstm_by_autograd),
    "the fused loss": patch.object(word_loss.FastWordLoss, "forward", WordLoss.forward),
    "int8": patch.object(operators, "has_int8", lambda: False),
    "oneDNN": patch.object(operators, "has_onednn", lambda: False),
    "shared prefixes": patch.object(prefixes, "FEWEST_ROWS", BATCH + 1),
    "any fast form": patch.dict(os.environ, {fast.SWITCH: "1"}),
}


def compare(work, make_task, *forms):
    seconds, tasks = {name: [] for name in ("nothing", *forms)}, {}
    for name in [*seconds] * (1 + REPEATS):
        with WITHOUT[name]:
            if name not in tasks:
                tasks[name] = make_task()
            started = time.process_time()
            tasks[name]()
            seconds[name].append(time.process_time() - started)
    for name in forms:
        ratios = [a / b for a, b in zip(seconds[name], seconds["nothing"], strict=True)]
        print(f"{work} without {name}: {median(ratios[1:]):.2f} times as long", flush=True)


tune_for_batches()
load, float32 = Workload(), Settings(precision="float32")
gradients = "eq. 6's gradient", "the LSTM's gradient", "the fused loss"
compare("train", lambda: load.train("vdst", Settings()), *gradients, "any fast form")
compare("play", lambda: load.play("vdst"), "int8", "any fast form")
compare("train_float32", lambda: load.train("vdst", float32), "oneDNN")
compare("play_float32", lambda: load.play("vdst", bfloat16=False), "oneDNN")
compare("guessing", guessing, "shared prefixes")
