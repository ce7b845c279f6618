from types import SimpleNamespace

import toys
from msgspec.structs import replace

from whichone.evaluation.metrics import compare
from whichone.experiments.report import _lead
from whichone.experiments.study import Run


def test_a_difference_between_models_counts_every_seed():
    games, wins = toys.games(100), {"ablated": [40, 55, 58], "full": [50, 50, 50]}

    def played(run):
        won = wins[run.model][run.seed]
        return [replace(g, status="success" if g.id < won else "failure") for g in games]

    study = SimpleNamespace(paired=lambda first, second: compare(played(first), played(second)))
    ablated, full = ([Run(model, seed, "RL") for seed in range(3)] for model in wins)
    assert _lead(study, ablated, full) == "+1.0 (seeds -10.0 to +8.0)"
    # Ten games won by one side alone: 2 / 2**10 by McNemar's exact test.
    alone = _lead(study, ablated[:1], full[:1])
    assert alone.startswith("-10.0 (") and alone.endswith("p = 0.002)")
    assert _lead(study, full, full) == ""
