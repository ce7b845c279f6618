"""All that a run needs to go on, in one safetensors file that is replaced atomically."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from whichone.errors import InputError
from whichone.files import atomic

FORMAT = "1"
CHECKPOINT = "checkpoint.safetensors"


class Check(msgspec.Struct, frozen=True):
    """One point of the learning curve."""

    step: int
    train_loss: float
    valid_loss: float
    valid_accuracy: float


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    curve: list[Check] = field(default_factory=list)
    recent: list[float] = field(default_factory=lambda: [0.0, 0.0])
    """The training loss and its count since the last check."""


def save_checkpoint(
    folder: Path, module: nn.Module, optimizer: Optimizer, best: dict[str, Tensor], at: Progress
) -> None:
    tensors = {f"module/{name}": tensor for name, tensor in module.state_dict().items()}
    tensors |= {f"best/{name}": tensor for name, tensor in best.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{key}": t for key, t in state.items() if t is not None}
    metadata = {"format": FORMAT, "progress": msgspec.json.encode(at).decode()}
    with atomic(folder / CHECKPOINT, overwrite=True) as draft:
        save_file({name: t.detach().cpu().clone() for name, t in tensors.items()}, draft, metadata)


def load_checkpoint(
    folder: Path, module: nn.Module, optimizer: Optimizer
) -> tuple[dict[str, Tensor], Progress]:
    """Restore the module and the optimiser, and give the best weights and the progress so far."""
    path = folder / CHECKPOINT
    if not path.exists():
        return {}, Progress()
    parts: dict[str, dict[str, Tensor]] = {"module": {}, "best": {}, "optimizer": {}}
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != FORMAT:
                raise InputError(f"{path} was not written by this version of whichone. Upgrade it.")
            for key in file.keys():  # noqa: SIM118 (not a dict)
                part, name = key.split("/", 1)
                parts[part][name] = file.get_tensor(key).clone()
    except SafetensorError as error:
        raise InputError(f"{path} is damaged ({error}). Delete it to train afresh.") from None
    module.load_state_dict(parts["module"])
    state: dict[int, dict[str, Tensor]] = {}
    for name, tensor in parts["optimizer"].items():
        index, key = name.split("/")
        state.setdefault(int(index), {})[key] = tensor
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
    return parts["best"], msgspec.json.decode(metadata["progress"], type=Progress)
