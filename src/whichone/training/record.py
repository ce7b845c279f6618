"""A run's own account of itself, which decides whether a folder may be resumed."""

import shutil
from pathlib import Path

import msgspec

from whichone.errors import InputError
from whichone.files import atomic
from whichone.models.folder import DESCRIPTION, WEIGHTS
from whichone.training.checkpoint import CHECKPOINT, Check
from whichone.training.settings import Recipe

FORMAT = 1
RECORD = "run.json"

_INPUT_NAMES = {
    "games": "other games, and so perhaps another vocabulary or category list",
    "regions": "other regions",
}


class Record(msgspec.Struct, frozen=True):
    recipe: Recipe
    self_play: bool
    inputs: dict[str, str]
    """Fingerprints of the games, the regions and the other models."""
    format: int = FORMAT
    finished: bool = False
    seconds: int = 0
    curve: list[Check] = []


def read_record(folder: Path) -> Record | None:
    path = folder / RECORD
    if not path.exists():
        return None
    try:
        record = msgspec.json.decode(path.read_bytes(), type=Record)
    except msgspec.MsgspecError as error:
        raise InputError(f"{path} is damaged: {error}") from None
    if record.format != FORMAT:
        raise InputError(f"{path} was not written by this version of whichone. Upgrade it.")
    return record


def differences(old: Record, new: Record) -> list[str]:
    """How the run that is there differs from the one that is asked for, in words."""
    found = ["another kind of training"] if old.self_play != new.self_play else []
    for role in sorted(old.inputs | new.inputs):
        if old.inputs.get(role) != new.inputs.get(role):
            found.append(_INPUT_NAMES.get(role, f"another {role} model"))
    before, after = msgspec.to_builtins(old.recipe), msgspec.to_builtins(new.recipe)
    for section, values in before.items():
        changed = {k: v for k, v in values.items() if after[section].get(k) != v}
        found += [f"{section}.{k} = {v} (not {after[section].get(k)})" for k, v in changed.items()]
    return found


def finish_record(folder: Path, record: Record) -> None:
    _write(folder, record)
    (folder / CHECKPOINT).unlink(missing_ok=True)


def _write(folder: Path, record: Record) -> None:
    with atomic(folder / RECORD, overwrite=True) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(record)) + b"\n")


def open_record(folder: Path, wanted: Record, overwrite: bool) -> Record:
    """The folder's record if it is of this very run; otherwise start one, if nothing is lost."""
    old = read_record(folder)
    if old is not None and not differences(old, wanted):
        return old
    if not overwrite and old is not None:
        raise InputError(
            f"{folder} holds a run with {'; '.join(differences(old, wanted))}. Choose another "
            "folder, or pass --overwrite to replace that run."
        )
    if not overwrite and any((folder / name).exists() for name in (DESCRIPTION, WEIGHTS, "logs")):
        raise InputError(f"{folder} is in use. Choose another folder, or pass --overwrite.")
    for name in (CHECKPOINT, DESCRIPTION, WEIGHTS):
        (folder / name).unlink(missing_ok=True)
    shutil.rmtree(folder / "logs", ignore_errors=True)
    _write(folder, wanted)
    return wanted
