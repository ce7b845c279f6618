"""Where a class keeps its files: in memory, or in a folder that outlives the server."""

import os
from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout

from whichone.errors import InputError
from whichone.files import atomic
from whichone.web import limits

SETTINGS = "class.json"


class ClassFiles(Protocol):
    """Names are paths with forward slashes."""

    is_saved: bool
    room: int
    """The most bytes that it may hold."""

    def sizes(self) -> dict[str, int]: ...

    def read(self, name: str) -> bytes: ...

    def write(self, name: str, content: bytes) -> None: ...

    def place(self, name: str) -> str:
        """How a message names the file."""


class InMemory:
    is_saved = False

    def __init__(self) -> None:
        self.room = limits.CLASS_BYTES_IN_MEMORY
        self._files: dict[str, bytes] = {}

    def sizes(self) -> dict[str, int]:
        return {name: len(content) for name, content in self._files.items()}

    def read(self, name: str) -> bytes:
        return self._files[name]

    def write(self, name: str, content: bytes) -> None:
        self._files[name] = content

    def place(self, name: str) -> str:
        return name


class InFolder:
    """One server at a time may use it. The lock goes with the process, however that ends."""

    is_saved = True

    def __init__(self, folder: Path) -> None:
        self._folder, self.room = folder, limits.CLASS_BYTES_ON_DISK
        if folder.is_file():
            raise InputError(f"{folder} is a file. A class needs a folder.")
        if not (folder / SETTINGS).exists() and any(folder.glob("[!.]*")):
            raise InputError(f"{folder} holds other files and no class. Name a new folder.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = FileLock(folder / ".lock", thread_local=False)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise InputError(f"Another server has the class in {folder}. Stop it first.") from None

    def close(self) -> None:
        self._lock.release()

    def sizes(self) -> dict[str, int]:
        patterns = (SETTINGS, "games/[!.]*.json", "photos/[!.]*.jpg")
        paths = (path for pattern in patterns for path in self._folder.glob(pattern))
        return {path.relative_to(self._folder).as_posix(): path.stat().st_size for path in paths}

    def read(self, name: str) -> bytes:
        return (self._folder / name).read_bytes()

    def write(self, name: str, content: bytes) -> None:
        with atomic(self._folder / name, overwrite=True) as draft:
            draft.touch(mode=0o600)  # Keys, and pupils' names and photos.
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())

    def place(self, name: str) -> str:
        return str(self._folder / name)
