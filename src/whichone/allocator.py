"""How memory is managed. It holds for the whole process, so only commands ask."""

import ctypes
import gc
import platform


def collect_seldom() -> None:
    """For work that makes many small objects and no garbage cycles: a batch, or large imports."""
    gc.set_threshold(100_000)


def tune_for_batches() -> None:
    """Trade a little memory for time, for the rest of the process."""
    collect_seldom()
    # glibc gives each large tensor back to the system when it is freed. A step at the paper's size
    # would spend a quarter of its time or more on having the same pages mapped again.
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, most_mappings = -1, -4  # From malloc.h.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 1 << 30)
        mallopt(most_mappings, 0)
