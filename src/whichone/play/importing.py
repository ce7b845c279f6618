"""A user's own code, by its import path: `mine.py:Halver` or `package.module:Halver`."""

import inspect
import os
import re
import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from whichone.errors import InputError


def is_import_path(name: object) -> bool:
    if not isinstance(name, str | Path) or os.path.isdir(name):  # noqa: PTH112 (never raises)
        return False
    return bool(re.fullmatch(r"(.+\.py|[\w.]+):[\w.]+|.+\.py", str(name)))


def home_of(name: str) -> str:
    """The folder in which a file, module or import path finds what it imports itself."""
    source = name if name.endswith(".py") else name.rpartition(":")[0]
    return str(Path(source).resolve().parent if source.endswith(".py") else Path.cwd())


def import_code(source: str) -> ModuleType:
    """A .py file or a module's name. As for a script, what lies beside it can be imported too."""
    sys.path.append(home := home_of(source))
    try:
        if source.endswith(".py"):
            return _import_file(Path(source))
        if not all(part.isidentifier() for part in source.split(".")):
            raise InputError(f"{source!r} is neither a .py file nor the name of a module.")
        return import_module(source)
    except ModuleNotFoundError as error:
        raise InputError(f"Cannot import {source}: {error}.") from None
    finally:
        del sys.path[len(sys.path) - 1 - sys.path[::-1].index(home)]


def _import_file(file: Path) -> ModuleType:
    if not file.is_file():
        raise InputError(f"Cannot import {file}: there is no such file.")
    path = file.resolve()
    known = find_spec(file.stem) if file.stem.isidentifier() and file.stem != "__main__" else None
    if known and known.origin and Path(known.origin).resolve() == path:
        return import_module(file.stem)
    # Its name is taken, or is none that Python can import, so it goes by its path.
    name = re.sub(r"\W", "_", str(path))
    if name not in sys.modules:
        spec = spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def import_player(path: str) -> Any:
    """The object that the path names. A class or a function is called to make it."""
    if path.endswith(".py"):
        raise InputError(f"Say what to take from {path}, as in {path}:MyPlayer.")
    source, _, name = path.rpartition(":")
    found: Any = import_code(source)
    for part in name.split("."):
        if not hasattr(found, part):
            raise InputError(f"{source} has no {name!r}.")
        found = getattr(found, part)
    if not (inspect.isclass(found) or inspect.isroutine(found)):
        return found
    try:
        inspect.signature(found).bind()
    except TypeError as error:
        raise InputError(
            f"{path} cannot be made without arguments ({error}). Name a player that is ready, or "
            "a function that takes none and returns one."
        ) from None
    return found()
