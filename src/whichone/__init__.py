"""Finds out which object in a picture a person means, by asking yes/no questions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from whichone.errors import InputError
from whichone.game import Answer, Box, Game, Object, Scene, Turn

if TYPE_CHECKING:
    from whichone.data.games import read_games, write_games
    from whichone.play.match import Match, start
    from whichone.players.english import answer

__all__ = [
    "Answer",
    "Box",
    "Game",
    "InputError",
    "Match",
    "Object",
    "Scene",
    "Turn",
    "answer",
    "read_games",
    "start",
    "write_games",
]

# Imported on first use, so that importing the package stays instant.
_HOMES = {
    "Match": "play.match",
    "answer": "players.english",
    "read_games": "data.games",
    "start": "play.match",
    "write_games": "data.games",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'whichone' has no attribute {name!r}")
    return getattr(import_module(f"whichone.{_HOMES[name]}"), name)
