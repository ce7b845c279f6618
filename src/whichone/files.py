"""Outputs that appear whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from whichone.errors import InputError


def refuse_existing(path: Path, overwrite: bool = False) -> None:
    """Call before long work, so that a clash is reported before the wait and not after it."""
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or pass --overwrite.")


@contextmanager
def atomic(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield a draft path for a file or a folder, which becomes `path` if the block succeeds."""
    refuse_existing(path, overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    drafts = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    try:
        draft = drafts / path.name
        yield draft
        if draft.is_dir() and path.is_dir():
            path.rename(drafts / f"{path.name}.old")  # A rename cannot replace a full folder.
        draft.replace(path)
    finally:
        shutil.rmtree(drafts)
