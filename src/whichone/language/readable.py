"""Whether an answerer can read enough of a questioner's words for its answers to mean anything."""

from collections.abc import Callable, Iterable

from whichone.errors import InputError
from whichone.game import Answer, Game

_GAMES_TRIED = 2000

Read = Callable[[str], object]
"""Gives None for a question that it cannot read, as `Reader.read` does."""


def _unread(games: Iterable[Game], read: Read) -> tuple[list[str], int]:
    tried = zip(games, range(_GAMES_TRIED), strict=False)
    questions = [turn.question for game, _ in tried for turn in game.turns]
    return [question for question in questions if read(question) is None], len(questions)


def mostly_readable(games: Iterable[Game], read: Read) -> bool:
    unread, total = _unread(games, read)
    return 2 * len(unread) <= total


def require_readable(games: Iterable[Game], read: Read, source: object) -> None:
    """Refuse games in which most questions would get n/a. `source` is the file or the agent."""
    unread, total = _unread(games, read)
    if 2 * len(unread) > total:
        raise InputError(
            f"The Arena's answerer cannot read {len(unread):,} of {total:,} questions of {source}, "
            f"such as {unread[0][:80]!r}, and would answer them all n/a. Use --track protocol, "
            "with an Oracle that was trained on such questions."
        )


def require_answered(played: Iterable[Game], agent: str) -> None:
    """Refuse to score games in which most questions got n/a, even in free English."""
    turns = [turn for game in played for turn in game.turns]
    unread = [turn.question for turn in turns if turn.answer is Answer.NA]
    if 2 * len(unread) > len(turns):
        raise InputError(
            f"The answerer cannot read or judge {len(unread):,} of {len(turns):,} questions of "
            f"{agent}, such as {unread[0][:80]!r}, so a score would mean nothing. It judges "
            "kinds and places, and with --photos looks. For more, bring an --answerer, or use "
            "--track protocol with an Oracle that was trained on such questions."
        )
