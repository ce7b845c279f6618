"""A run's own account of itself, which decides what may be resumed, and what may be removed."""

import hashlib
from pathlib import Path

import msgspec
from msgspec.structs import replace

from whichone.errors import InputError
from whichone.files import atomic
from whichone.models.equations import Probe, released_probe, same_equations
from whichone.models.folder import DESCRIPTION, WEIGHTS, describe_model
from whichone.training.checkpoint import CHECKPOINT, CurvePoint, checkpoint_run
from whichone.training.logs import LOGS, remove_logs
from whichone.training.settings import Recipe

FORMAT = 2
RECORD = "run.json"

_INPUT_NAMES = {
    "games": "other games, and so perhaps another vocabulary or category list",
    "regions": "other regions",
}
_TRAINING_CODE = ("models/**/*.py", "training/**/*.py", "players/guidance.py")


class Record(msgspec.Struct, frozen=True):
    recipe: Recipe
    self_play: bool
    inputs: dict[str, str]
    """Fingerprints of the games, the regions and the other models."""
    format: int = FORMAT
    finished: bool = False
    seconds: int = 0
    curve: list[CurvePoint] = []
    probe: Probe | None = None
    """Of the model's equations."""
    code: dict[str, str] = {}
    """Fingerprints of the source files. They show what a probe cannot, such as an edited loss."""


def code_fingerprints() -> dict[str, str]:
    root = Path(__file__).parent.parent
    paths = sorted(path for pattern in _TRAINING_CODE for path in root.glob(pattern))
    texts = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in paths}
    return {name: hashlib.sha256(text.encode()).hexdigest()[:8] for name, text in texts.items()}


def edited_since(record: Record) -> list[str]:
    """The source files that have changed since the run began."""
    now = code_fingerprints()
    return [name for name, fingerprint in record.code.items() if now.get(name) != fingerprint]


def _decode(text: str | bytes, path: Path) -> Record:
    try:
        record = msgspec.json.decode(text, type=Record)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not whichone's: {error}") from None
    if record.format not in (1, FORMAT):
        raise InputError(f"{path} was not written by this version of whichone. Upgrade it.")
    return replace(record, probe=record.probe or released_probe(record.recipe.model))


def read_record(folder: Path) -> Record | None:
    path = folder / RECORD
    return _decode(path.read_bytes(), path) if path.exists() else None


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
    if old.recipe.model == new.recipe.model and not same_equations(old.probe, new.probe):
        found.append("other equations than the code now has")
    return found


def find_run(folder: Path, wanted: Record, overwrite: bool, retrain: bool = False) -> Record | None:
    """The folder's record if this very run has finished there or can resume, and otherwise None.

    It writes nothing. It refuses a folder where starting afresh would remove what whichone did
    not write, or, without `overwrite`, another run.
    """
    old = read_record(folder)
    changed = differences(old, wanted) if old else []
    if changed and not overwrite:
        raise InputError(
            f"{folder} holds a run with {'; '.join(changed)}. Choose another folder, or pass "
            "--overwrite to replace that run."
        )
    same = None if changed else old
    has_model = all((folder / name).exists() for name in (DESCRIPTION, WEIGHTS))
    if same and same.finished and has_model and not retrain:
        return same

    refuse_foreign_files(folder)
    checkpoint = folder / CHECKPOINT
    if same and not same.finished and (not checkpoint.exists() or _is_of(checkpoint, same)):
        return same
    for path in [checkpoint] if old else [checkpoint, folder / WEIGHTS, folder / DESCRIPTION]:
        if path.exists() and not overwrite:
            raise InputError(
                f"{path} is of another run. Choose another folder, or pass --overwrite to replace "
                "it."
            )
    return None


def _is_of(checkpoint: Path, record: Record) -> bool:
    run = checkpoint_run(checkpoint)
    if run is None:  # A checkpoint of format 1 does not say.
        return record.format == 1
    return not differences(_decode(run, checkpoint), record)


def refuse_foreign_files(folder: Path) -> None:
    """Refuse a folder in which another program's file has one of a run's names."""
    if (folder / CHECKPOINT).exists():
        checkpoint_run(folder / CHECKPOINT)
    if (folder / LOGS).exists() and not (folder / LOGS).is_dir():
        raise InputError(f"{folder / LOGS} is not a folder. Move it, or choose another folder.")
    taken = [folder / name for name in (WEIGHTS, DESCRIPTION) if (folder / name).exists()]
    if read_record(folder) is None and taken:
        try:
            describe_model(folder)
        except InputError:
            raise InputError(
                f"{taken[0]} is not a model of whichone's, so it will not be replaced. Move it, "
                "or choose another folder."
            ) from None


def remove_run(folder: Path) -> None:
    """The record goes last: while it stands, the other files are known to be whichone's."""
    remove_logs(folder)
    for name in (CHECKPOINT, WEIGHTS, DESCRIPTION, RECORD):
        (folder / name).unlink(missing_ok=True)


def write_record(folder: Path, record: Record) -> None:
    with atomic(folder / RECORD, overwrite=True) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(record)) + b"\n")
