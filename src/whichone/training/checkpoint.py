"""All that a run needs to go on, in one safetensors file that is replaced atomically."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.optim import Optimizer

from whichone.errors import InputError
from whichone.files import atomic

FORMAT = "2"
CHECKPOINT = "checkpoint.safetensors"


class CurvePoint(msgspec.Struct, frozen=True):
    """One point of the learning curve."""

    step: int
    train_loss: float
    valid_loss: float
    valid_accuracy: float


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    curve: list[CurvePoint] = field(default_factory=list)
    recent: list[float] = field(default_factory=lambda: [0.0, 0.0])
    """The training loss and its count since the last check."""


def save_checkpoint(
    folder: Path,
    run: str,
    module: nn.Module,
    optimizer: Optimizer,
    best: dict[str, Tensor],
    at: Progress,
) -> None:
    """`run` is the run's record, which ties the checkpoint to it."""
    tensors = {f"module/{name}": tensor for name, tensor in module.state_dict().items()}
    tensors |= {f"best/{name}": tensor for name, tensor in best.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{key}": t for key, t in state.items() if t is not None}
    metadata = {"format": FORMAT, "run": run, "progress": msgspec.json.encode(at).decode()}
    with atomic(folder / CHECKPOINT, overwrite=True) as draft:
        draft.write_bytes(save({name: t.cpu().clone() for name, t in tensors.items()}, metadata))


def _metadata(path: Path) -> dict[str, str]:
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
    except (SafetensorError, OSError):
        metadata = {}
    if "progress" not in metadata:
        raise InputError(
            f"{path} is damaged, or is not a checkpoint of whichone's, so it will not be replaced. "
            "Move it, or choose another folder."
        )
    if metadata.get("format") not in ("1", FORMAT):
        raise InputError(f"{path} was not written by this version of whichone. Upgrade it.")
    return metadata


def checkpoint_run(path: Path) -> str | None:
    """The record that it was saved with. Any other program's file is refused."""
    return _metadata(path).get("run")


def load_checkpoint(
    folder: Path, module: nn.Module, optimizer: Optimizer
) -> tuple[dict[str, Tensor], Progress]:
    """Restore the module and the optimiser, and give the best weights and the progress so far."""
    path = folder / CHECKPOINT
    if not path.exists():
        return {}, Progress()
    parts: dict[str, dict[str, Tensor]] = {"module": {}, "best": {}, "optimizer": {}}
    for key, tensor in load_file(path).items():
        part, name = key.split("/", 1)
        parts[part][name] = tensor.clone()
    try:
        module.load_state_dict(parts["module"])
    except RuntimeError as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(
            f"{path} does not fit the model. Delete it to train afresh. {cause}"
        ) from None
    state: dict[int, dict[str, Tensor]] = {}
    for name, tensor in parts["optimizer"].items():
        index, key = name.split("/")
        state.setdefault(int(index), {})[key] = tensor
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
    return parts["best"], msgspec.json.decode(_metadata(path)["progress"], type=Progress)
