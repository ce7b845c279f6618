"""The settings that saved games were played with, and how those of two files differ."""

from collections.abc import Mapping, Sequence
from typing import Any

from whichone.game import Game
from whichone.play.notes import notes_of

# What a setting is where the games do not name it. The agent and the file's name are no settings.
_USUAL = {
    "track": "unknown",
    "question_limit": "unknown",
    "answerer": "unknown",
    "answer_noise": "none",
    "oracle": "none",
    "guesser": "the agent's",
    "decoding": "greedy",
    "seed": 0,
    "photos": "none",
    "detector": "default",
    "regions": "none",
    "hints": 0,
    "precision": "float32",
}


def settings_of(games: Sequence[Game]) -> dict[str, Any]:
    """Empty if no game has any. Where games of several runs were joined, a setting lists them."""
    noted = [notes_of(game).settings for game in {game.notes: game for game in games}.values()]
    runs = list({repr(settings): settings for settings in noted}.values())
    if not any(runs):
        return {}
    merged = {}
    for name, usual in {"agent": "unknown", **_USUAL}.items():
        values = list(dict.fromkeys(run.get(name, usual) for run in runs))
        merged[name] = values[0] if len(values) == 1 else " and ".join(sorted(map(str, values)))
    return merged


def unlike_names(runs: Sequence[Mapping[str, Any]]) -> list[str]:
    """The settings that differ among the runs that have any."""
    return [name for name in _USUAL if len({run[name] for run in runs if run}) > 1]


def differences(first: Mapping[str, Any], second: Mapping[str, Any]) -> tuple[str, ...]:
    if not (first and second):
        side = "the first" if second else "the second" if first else "either"
        return (f"no settings were saved with {side}, so they may differ",)
    return tuple(
        f"{name.replace('_', ' ')}: {shown(name, first[name])} against {shown(name, second[name])}"
        for name in unlike_names([first, second])
    )


def described(settings: Mapping[str, Any]) -> str:
    """Those that are not as usual, in a line."""
    unusual = (name for name, value in settings.items() if value != _USUAL.get(name))
    return ", ".join(f"{name.replace('_', ' ')} {shown(name, settings[name])}" for name in unusual)


def shown(name: str, value: object) -> str:
    is_rate = name == "answer_noise" and isinstance(value, int | float)
    return f"{value:g}%" if is_rate else str(value)
