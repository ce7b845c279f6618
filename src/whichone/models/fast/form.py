"""What a fast form is."""

from typing import Any

from torch import nn


class FastForm(nn.Module):
    """Mixed into a subclass of a part, which computes the same values from the same weights."""

    @staticmethod
    def suits(part: Any) -> bool:
        """Whether the part's layers and this PyTorch are what the form relies on."""
        return True
