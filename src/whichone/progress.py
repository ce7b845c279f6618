"""Progress and notices, on standard error so that standard output holds only results."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def notice(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track(items: Iterable[Item], what: str, total: float | None = None) -> Iterator[Item]:
    """Yield the items, with a progress bar if someone is watching."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich import console, markup, progress

    stderr = console.Console(stderr=True)
    yield from progress.track(items, markup.escape(what), total, console=stderr, transient=True)
