"""Sharing self-play between the processes that `accelerate launch` or torchrun started.

A lone process never imports Accelerate, so the planner is measured without PyTorch.
"""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

Work = TypeVar("Work")
Result = TypeVar("Result")


def is_main_process() -> bool:
    return int(os.environ.get("RANK", 0)) == 0


def shared_map(
    work: Callable[[Sequence[Work]], list[Result]], items: Sequence[Work]
) -> list[Result]:
    """`work(items)`, with each item done by one process. Every process gets all the results."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return work(items)
    from accelerate.utils import gather_object

    from whichone.hardware import processes

    count = processes().num_processes
    shares = gather_object([work(items[processes().process_index :: count])])
    return [shares[index % count][index // count] for index in range(len(items))]
