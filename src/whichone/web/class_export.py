"""A class's games and photos as one zip file, made while it is being sent."""

import csv
from collections.abc import Iterator
from io import BytesIO, StringIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from whichone.web.classroom import Classroom, Finished, photo_name

_COLUMNS = ("game_id", "time", "player", "mode", "image_id", "target", "questions", "status")


class _Pipe(BytesIO):
    """Not seekable, so that ZipFile never goes back to what has been sent."""

    def seek(self, *arguments: Any) -> int:
        raise OSError

    def tell(self) -> int:
        raise OSError

    def drain(self) -> bytes:
        written = self.getvalue()
        super().seek(0)
        self.truncate()
        return written


def zipped(classroom: Classroom) -> Iterator[bytes]:
    """Names are only in players.csv, so that the games can be passed on without them."""
    pipe, games = _Pipe(), []
    with ZipFile(pipe, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("games.jsonl", "w", force_zip64=True) as lines:
            for summary, line in classroom.records():
                games.append(summary)
                lines.write(line + b"\n")
                yield pipe.drain()
        archive.writestr("players.csv", _table(games))
        for name in dict.fromkeys(photo_name(game.image) for game in games):
            if classroom.has(name):
                archive.writestr(name, classroom.files.read(name))
                yield pipe.drain()
    yield pipe.drain()


def _table(games: list[Finished]) -> bytes:
    text = StringIO()
    table = csv.writer(text)
    table.writerow(_COLUMNS)
    for game in games:
        time, player = game.time.isoformat(timespec="seconds"), _as_text(game.player or "")
        target = _as_text(game.target)
        table.writerow(
            (game.id, time, player, game.mode, game.image, target, game.questions, game.status)
        )
    return text.getvalue().encode("utf-8-sig")  # By the mark, spreadsheets know it for UTF-8.


def _as_text(cell: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
