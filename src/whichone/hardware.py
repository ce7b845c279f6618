"""The device and the precision that suit this machine."""

import os
from typing import TYPE_CHECKING

import torch

if TYPE_CHECKING:
    from accelerate import PartialState

WIDE = 256
"""Narrower models and layers spend too little time multiplying to gain from a faster way."""


def best_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    # As Accelerate chooses: a scheduler may show each process only its own card.
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())


def native_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    try:
        has_it = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
        # A user's ONEDNN_MAX_CPU_ISA can put it out of reach.
        return has_it and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    except (AttributeError, RuntimeError):  # These are private, so a later PyTorch may lack them.
        return False


def prefers_bfloat16(device: torch.device, width: int) -> bool:
    return width >= WIDE and native_bfloat16(device)


def precision(device: torch.device, bfloat16: bool) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=bfloat16)


def run_lstm(lstm: torch.nn.LSTM, inputs: torch.Tensor) -> torch.Tensor:
    """The LSTM's outputs. On a GPU they are worked out in float32.

    Under any autocast PyTorch runs cuDNN's LSTM in float16, where small gradients vanish.
    """
    with torch.autocast("cuda", enabled=False):
        return lstm(inputs)[0]


def processes() -> "PartialState":
    """This process among those that a launcher started; they join up at the first call."""
    from accelerate import PartialState

    return PartialState(cpu=not torch.cuda.is_available())
