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
    for name, rate in rates.items():
        plain = rates["train_plain" if name.startswith(("train", "reinforce")) else "play_plain"]
        print(f"{name:14}{rate:9.1f} games/s {rate / plain:6.1f} times plain")
