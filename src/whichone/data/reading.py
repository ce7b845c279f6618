"""What every reader shares: opening a file, and tidying its names."""

import codecs
import io
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO

import msgspec
from isal import igzip, isal_zlib

from whichone.errors import InputError

MAX_LINE = 64 << 20
"""In bytes. A row of 100 regions with 2,048 features takes 1.1 MB."""
MAX_DOCUMENT = 4 << 30
"""In bytes, for a file that is read whole. COCO's train2017 instances take under 500 MB."""
MAX_PACKING = 100
"""How many times its own size a gzip that is read whole may hold. COCO's files hold 3 to 15."""
MAX_LINES_PACKING = 200
"""The same for a file of lines, where many games may repeat one scene."""
MAX_LABEL = 100
_BUFFER = 1 << 20
_SUPPORTED = (
    "The supported formats are UTF-8 text, plain or gzipped (games as JSON Lines, COCO's JSON, "
    "YOLO's data.yaml, object lists as JSON or CSV, features as TSV), and features as HDF5."
)

BAD_CONTENT = (ValueError, msgspec.MsgspecError, RecursionError)
"""What decoding and checking raise for a fault in the file, rather than in the program."""


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, plain or gzipped. Damage met while reading becomes an InputError."""
    with io.BufferedReader(io.FileIO(path), _BUFFER) as file:
        start = file.peek(2)
        gzipped = start.startswith(b"\x1f\x8b")
        if path.suffix.lower() == ".xml":
            raise InputError(f"{path} is XML, which is not supported. {_SUPPORTED}")
        if start.lstrip().startswith(b"<") or (path.suffix.lower() == ".gz" and not gzipped):
            raise InputError(
                f"{path} is not what its name claims: it begins {start[:30]!r}. "
                "It may be a server's error page. Download it again."
            )
        try:
            # ISA-L unpacks twice as fast as zlib, which would take a third of a game file's time.
            text = io.BufferedReader(igzip.open(file), _BUFFER) if gzipped else file
            start = text.peek(2)[:100]
            is_utf16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            if start.count(b"\0") > 1 and not is_utf16:
                raise InputError(f"{path} is in a format that is not supported. {_SUPPORTED}")
            yield text
        except EOFError:
            raise InputError(
                f"{path} is cut short: it ends at byte {path.stat().st_size:,}, in the middle of "
                "its compressed data. Download or copy it again."
            ) from None
        except (igzip.BadGzipFile, isal_zlib.error) as error:  # type: ignore[misc]
            raise InputError(f"{path} is damaged ({error}). Download or copy it again.") from None
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_text(path: Path, limit: int = MAX_DOCUMENT) -> str:
    """A whole file of at most `limit` bytes, once unpacked."""
    with _opened(path) as file:
        content = bytearray()
        while chunk := file.read(_BUFFER):
            content += chunk
            if len(content) > limit:
                raise InputError(f"{path} is larger than the limit of {limit >> 20:,} MB.")
            _check_packing(path, file, len(content), MAX_PACKING)
        return content.decode("utf-8-sig")


def _check_packing(path: Path, file: IO[bytes], unpacked: int, most: int) -> None:
    """Judged by the part read so far, so that a small gzip cannot fill the memory first."""
    can_tell = unpacked > MAX_LINE and path.is_file()  # A pipe does not say how far it is read.
    if can_tell and unpacked > most * os.lseek(file.fileno(), 0, os.SEEK_CUR):
        raise InputError(
            f"{path} unpacks to more than {most} times its size, which is the limit. "
            "If it is sound, unpack it first."
        )


def read_start(path: Path) -> bytes:
    """Enough of a file to tell its kind."""
    with _opened(path) as file:
        return file.read(_BUFFER).removeprefix(codecs.BOM_UTF8)


def numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, counted from 1. As bytes, which are far quicker to read."""
    size = blank = checked = 0
    with _opened(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), b""), 1):
            if len(line) == MAX_LINE:
                raise InputError(f"{path}, line {number}: longer than {MAX_LINE >> 20} MB.")
            size += len(line)
            if size > checked + _BUFFER:
                _check_packing(path, file, checked := size, MAX_LINES_PACKING)
            if number == 1:
                line = line.decode("utf-8-sig").encode()
            if line and not line.isspace():
                yield number, line
            elif (blank := blank + len(line)) > _BUFFER + size // 16:
                raise InputError(f"{path}, line {number}: over 1 MB of the file is blank lines.")


def refuse(problem: str, problems: list[str] | None) -> None:
    """Stop at a problem, unless the caller gave a list to collect them in."""
    if problems is None:
        raise InputError(problem) from None
    problems.append(problem)


def explained(error: Exception, text: str | bytes) -> str:
    """The error's message, quoting the text where it gives only a byte offset."""
    offset = re.search(r"\(byte (\d+)\)$", str(error))
    if offset is None:
        return str(error)
    content = text.encode() if isinstance(text, str) else text
    start = max(int(offset[1]) - 15, 0)
    return f"{error}, near {content[start : start + 30].decode(errors='replace')!r}"


@lru_cache(maxsize=8192)
def tidy(name: str) -> str:
    """One spelling for names that differ only in their spaces or in their Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).split())


def clean_label(text: str, what: str = "label") -> str:
    """A label as questions will hold it: on one line, and with nothing that steers a terminal."""
    label = tidy(text)
    if not label:
        raise ValueError(f"the {what} is missing")
    if len(label) > MAX_LABEL:
        raise ValueError(f"the {what} {label[:20]!r}... is longer than {MAX_LABEL} characters")
    if any(unicodedata.category(character) == "Cc" for character in label):
        raise ValueError(f"the {what} {label!r} holds a control character")
    return label


def a_few(items: Iterable[object], count: int = 5) -> str:
    """Name the first few, for a message."""
    names = [str(item) for item in items]
    return ", ".join(names[:count]) + (", ..." if len(names) > count else "")
