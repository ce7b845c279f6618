"""Outputs that appear whole or not at all, and folders that one process writes at a time."""

import errno
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from whichone.errors import InputError

HIDDEN = ".whichone"
"""How the names of drafts and locks begin."""
_DRAFT = f"{HIDDEN}-draft-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def refuse_existing(path: Path, overwrite: bool = False) -> None:
    """Refuse an output that is taken or cannot be written. Call it before any long work."""
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or pass --overwrite.")
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is not an ordinary file. Choose another name.")
    _require_writable(path.parent, path)


def check_output_file(path: Path, overwrite: bool = False) -> None:
    """`refuse_existing`, for an output that is one file."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    refuse_existing(path, overwrite)


def _require_writable(folder: Path, output: Path) -> None:
    nearest = next(p for p in (folder, *folder.parents) if p.exists() or p.is_symlink())
    if not nearest.is_dir():
        raise InputError(f"Cannot write {output}: {nearest} is not a folder.")
    try:
        tempfile.TemporaryFile(prefix=HIDDEN, dir=nearest).close()
    except OSError as error:
        raise InputError(f"Cannot write {output} in {nearest}: {error.strerror}.") from None


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Have a failed write name `path`. The system names no file for it, or only the draft."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM or _DRAFT in str(error.filename):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


@contextmanager
def atomic(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield a draft path for a file or a folder, which becomes `path` if the block succeeds."""
    refuse_existing(path, overwrite)
    with naming(path), _drafts_in(path.parent) as drafts:
        draft = drafts / "new" / path.name
        draft.parent.mkdir()
        yield draft
        refuse_existing(path, overwrite)  # It may have appeared since.
        if draft.is_dir() and path.is_dir():
            path.rename(drafts / "old")  # A rename cannot replace a full folder.
        draft.replace(path)


@contextmanager
def _drafts_in(folder: Path) -> Iterator[Path]:
    """A hidden folder that is locked while in use. So a free one was left by a killed process."""
    folder.mkdir(parents=True, exist_ok=True)
    for left in folder.glob(f"{_DRAFT}*/new"):  # `new` is made only once the lock is held.
        with suppress(InputError, OSError), locked(left.parent):
            shutil.rmtree(left.parent)
    drafts = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=folder))
    try:
        with locked(drafts):
            yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


@contextmanager
def locked(folder: Path, part: str = "", wait: bool = False) -> Iterator[None]:
    """Keep other processes from the folder, or from one named part of it.

    The system lets go of the lock when its holder dies. Nothing is left behind otherwise.
    """
    from filelock import FileLock, Timeout  # Slow to import, and reading does without it.

    _require_writable(folder, folder)
    path, is_new = folder / f"{HIDDEN}-{part}lock", not folder.exists()
    lock = FileLock(path, timeout=-1 if wait else 0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{folder} is in use by another whichone process. Wait for it to end, or choose "
            "another folder."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows cannot remove an open file; there `release` does.
            path.unlink()
            if is_new:
                folder.rmdir()  # Only if nothing was written.
        lock.release()
