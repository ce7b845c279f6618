"""The same frozen networks, in the forms that the hardware runs fastest."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from whichone.hardware import native_bfloat16

_USUAL_ROWS = 512  # Weights are laid out for so many, though any number will work.


def fast_dtype(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if native_bfloat16(device) else torch.float32


class _PackedLinear(nn.Module):
    """Lays its weights out for oneDNN once, which `nn.Linear` does at every call."""

    def __init__(self, plain: nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(plain.weight.detach(), _USUAL_ROWS)
        self._bias = None if plain.bias is None else plain.bias.detach()

    def forward(self, rows: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, "none", [], "")


def pack_linears(network: nn.Module) -> None:
    """For an x86 CPU. The operators are private: where they fail, the plain layers stay."""
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return
    for parent in list(network.modules()):
        for name, plain in parent.named_children():
            if type(plain) is nn.Linear and plain.weight.is_cpu:
                try:
                    packed = _PackedLinear(plain)
                    packed(plain.weight.new_zeros(1, plain.in_features))
                except (AttributeError, RuntimeError):
                    return
                setattr(parent, name, packed)


def quicken_resnet(resnet: nn.Module) -> None:
    """Fold each frozen batch norm into the convolution before it. Takes and gives float32."""
    for parent in list(resnet.modules()):
        for (_, convolution), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(convolution, nn.Conv2d) and hasattr(norm, "running_var"):
                _fold(convolution, norm)
                setattr(parent, name, nn.Identity())
    dtype = fast_dtype(next(resnet.parameters()).device)
    layout: dict[str, Any] = {"dtype": dtype, "memory_format": torch.channels_last}
    resnet.to(**layout)
    resnet.register_forward_pre_hook(lambda _, inputs: inputs[0].to(**layout))
    # DETR reads only the last of the feature maps.
    resnet.register_forward_hook(lambda _, inputs, maps: [maps[-1].float()])


@torch.no_grad()
def _fold(convolution: nn.Conv2d, norm: Any) -> None:
    scale = norm.weight / (norm.running_var + 1e-5).sqrt()
    convolution.weight = nn.Parameter(convolution.weight * scale[:, None, None, None])
    convolution.bias = nn.Parameter(norm.bias - norm.running_mean * scale)
