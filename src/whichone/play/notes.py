"""What `eval` notes down with a game: its settings and, if it was lost, the guesser's belief."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import isfinite

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from whichone.errors import InputError
from whichone.game import Box, Game, Object

FORMAT = 1
_SUSPECTS = 4
_IN_PLAY = 0.05  # Beside the likeliest one's chance.

Settings = Mapping[str, str | int | float | bool]


class Suspect(Struct, frozen=True):
    """One of the objects that the guesser chose among."""

    label: str
    box: Box
    chance: float
    right: bool
    """Whether guessing it would have won."""


class Notes(Struct, frozen=True, omit_defaults=True):
    format: int
    settings: Settings = {}
    suspects: tuple[Suspect, ...] = ()
    """The likeliest few, and the one that shows the target if any does."""
    missed: bool = False
    """Whether nothing that the questioner was shown is the target."""


class _Versioned(Struct):
    format: int


def notes_of(game: Game) -> Notes:
    try:
        return _decoded(game.notes)
    except ValueError as error:
        raise InputError(f"game {game.id}: its `whichone` field {error}.") from None


def with_settings(games: Sequence[Game], settings: Settings) -> list[Game]:
    encoded = {
        notes: msgspec.json.encode(replace(_decoded(notes), settings=settings))
        for notes in {game.notes for game in games}
    }
    return [replace(game, notes=encoded[game.notes]) for game in games]


def with_suspects(game: Game, suspects: tuple[Suspect, ...], missed: bool) -> Game:
    return replace(game, notes=msgspec.json.encode(Notes(FORMAT, {}, suspects, missed)))


def likeliest(
    things: Sequence[Object], belief: Sequence[float], right: Sequence[bool]
) -> tuple[Suspect, ...]:
    """The few that were still in play, and the likeliest of those that are `right`."""
    ranked = sorted(range(len(things)), key=lambda index: -belief[index])
    in_play = [i for i in ranked[1:_SUSPECTS] if belief[i] >= _IN_PLAY * belief[ranked[0]]]
    return tuple(
        Suspect(things[i].label, _rounded(things[i].box), round(float(belief[i]), 4), right[i])
        for i in dict.fromkeys(ranked[:1] + in_play + [i for i in ranked if right[i]][:1])
        if isfinite(belief[i])
    )


def _rounded(box: Box) -> Box:
    return Box(*(round(float(side), 1) for side in box))


@lru_cache(maxsize=64)
def _decoded(notes: bytes | None) -> Notes:
    if notes is None:
        return Notes(FORMAT)
    try:
        if (version := msgspec.json.decode(notes, type=_Versioned).format) == FORMAT:
            return msgspec.json.decode(notes, type=Notes)
    except msgspec.MsgspecError as error:
        raise ValueError(f"is damaged: {error}") from None
    raise ValueError(f"has format {version}, and this version reads {FORMAT}. Upgrade whichone")
