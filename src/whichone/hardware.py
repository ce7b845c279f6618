"""The device and the precision that suit this machine."""

import ctypes
import os
import platform
from typing import TYPE_CHECKING

import torch

if TYPE_CHECKING:
    from accelerate import PartialState


def best_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))


def native_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def prefers_bfloat16(device: torch.device, width: int) -> bool:
    """Narrow models, the shipped ones among them, spend too little time multiplying to gain.

    In float32 their results are the same on any hardware.
    """
    return width >= 256 and native_bfloat16(device)


def precision(device: torch.device, bfloat16: bool) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=bfloat16)


def processes() -> "PartialState":
    """This process among those that a launcher started; they join up at the first call."""
    from accelerate import PartialState

    return PartialState(cpu=not torch.cuda.is_available())


def reuse_freed_memory() -> None:
    """Have glibc keep freed memory for the rest of the process.

    Otherwise it gives each large tensor back to the system, and a training step at the paper's
    size spends a quarter of its time having the same pages mapped again.
    """
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, most_mappings = -1, -4  # From malloc.h.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 1 << 30)
        mallopt(most_mappings, 0)
