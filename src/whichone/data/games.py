"""Files of games: JSON Lines, plain or gzipped."""

import gzip
import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

import msgspec

from whichone.data.reading import BAD_CONTENT, explained, numbered_lines, refuse
from whichone.data.schemas import GameDecoder, Schema, game_record
from whichone.errors import InputError
from whichone.files import atomic
from whichone.game import Game

__all__ = ["SPLITS", "find_splits", "game_record", "iter_games", "read_games", "write_games"]

SPLITS = ("train", "valid", "test")
MAX_BAD_LINES = 100_000
_PREFIXES = ("guesswhat.", "compguesswhat.", "")


def read_games(path: str | Path) -> list[Game]:
    """Every game of a file in any of the three schemas. Any fault raises InputError."""
    return list(iter_games(Path(path)))


def iter_games(path: Path, problems: list[str] | None = None) -> Iterator[Game]:
    """Games one by one. Given a list of problems, add each bad line to it and go on."""
    if path.is_dir():
        raise InputError(
            f"{path} is a folder. Name one file of games in it, such as the test split."
        )
    decode = GameDecoder()
    number = bad = 0
    for number, line in numbered_lines(path):
        try:
            yield decode(line)
        except BAD_CONTENT as error:
            one_record = re.fullmatch(rb"\s*\{[^\r]*\}\s*", line)
            hint = (
                "" if one_record else ". Each line must hold one whole game, and end in LF or CRLF"
            )
            refuse(f"{path}, line {number}: {explained(error, line)}{hint}.", problems)
            bad += 1
            if bad == MAX_BAD_LINES:
                raise InputError(f"{path}: stopped after {bad:,} bad lines.") from None
    if not number:
        raise InputError(f"{path} is empty.")


def write_games(
    games: Iterable[Game], path: str | Path, overwrite: bool = False, schema: Schema = "list"
) -> None:
    """Write the official format, gzipped if the name ends in .gz. Equal games give equal bytes."""
    path = Path(path)
    encode = msgspec.json.Encoder(enc_hook=lambda number: number.item()).encode  # NumPy's
    with atomic(path, overwrite) as draft, draft.open("wb") as file:
        # No name and no time in the header. Level 1 is several times as quick as the default.
        gzipped = path.suffix.lower() == ".gz"
        with gzip.GzipFile("", "wb", 1, file, mtime=0) if gzipped else nullcontext(file) as out:
            for game in games:
                out.write(encode(game_record(game, schema)) + b"\n")


def find_splits(folder: str | Path) -> dict[str, Path]:
    """The train, valid and test files of a data folder. Names every one that is missing."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    found = {}
    for split in SPLITS:
        names = [f"{prefix}{split}.jsonl{gz}" for prefix in _PREFIXES for gz in (".gz", "")]
        present = [name for name in names if (folder / name).is_file()]
        if len(present) > 1:
            raise InputError(f"{folder} holds {' and '.join(present)}. Keep only one of them.")
        if present:
            found[split] = folder / present[0]
    if missing := [f"guesswhat.{split}.jsonl.gz" for split in SPLITS if split not in found]:
        raise InputError(
            f"{folder} lacks {' and '.join(missing)} (the `guesswhat.` and the `.gz` are "
            "optional). `whichone download` and `whichone simulate` make such files."
        )
    return found
