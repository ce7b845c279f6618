"""Matrix products in the form that a CPU does fastest."""

import torch
from torch import Tensor, nn

_FEW_ROWS = 128


def product_dtype(device: torch.device) -> torch.dtype:
    """The precision that `hardware.precision` has put in force."""
    return torch.bfloat16 if torch.is_autocast_enabled(device.type) else torch.float32


def product(rows: Tensor, weight: Tensor) -> Tensor:
    """`rows @ weight.T`.

    BLAS rearranges its second operand at every call. For a few rows that takes half as long as the
    product itself, so then the rows go second, and the result lies transposed in memory.
    """
    return (weight @ rows.T).T if len(rows) <= _FEW_ROWS < weight.shape[1] else rows @ weight.T


class RoundLinear(nn.Linear):
    """A layer that is given one row for each game."""

    def forward(self, rows: Tensor) -> Tensor:
        result = product(rows, self.weight).contiguous()
        return result if self.bias is None else result + self.bias
