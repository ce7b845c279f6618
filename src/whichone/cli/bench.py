"""`whichone bench`."""

import json
from typing import Annotated

from typer import Option


def bench(
    repeats: Annotated[int, Option(min=1, max=1000, help="Timed batches for each figure.")] = 5,
    as_json: Annotated[bool, Option("--json", help="Print JSON, in games a second.")] = False,
) -> None:
    """Time training and self-play at the paper's size, beside the plainly written equations."""
    from whichone.allocator import tune_for_batches
    from whichone.experiments.bench import bench as run

    tune_for_batches()
    rates = run(repeats)
    if as_json:
        print(json.dumps(rates))
        return
    print(f"{'':14}{'games/s':>9}{'times untuned':>15}{'times plain':>13}")
    for name, rate in rates.items():
        work = "train" if name.startswith(("train", "reinforce")) else "play"
        untuned, plain = (rate / rates[f"{work}_{kind}"] for kind in ("untuned", "plain"))
        print(f"{name:14}{rate:9.1f}{untuned:15.1f}{plain:13.1f}")
    print("untuned: the printed equations in float32, in a fresh process with default settings.")
    print("plain: the same in this process, which reuses freed memory.")
