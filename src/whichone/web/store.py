"""Photos and games in memory, under ids that can't be guessed, within a count and a size."""

import secrets
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable
from threading import Lock
from typing import Generic, Protocol, TypeVar

from whichone.web import limits
from whichone.web.limits import Refusal


def new_id() -> str:
    return secrets.token_urlsafe(16)


class Stored(Protocol):
    @property
    def id(self) -> str: ...

    def memory(self) -> dict[int, int]:
        """The bytes of each thing that it holds, by address, so that shared ones count once."""

    def in_play(self) -> bool: ...


Item = TypeVar("Item", bound=Stored)


class Store(Generic[Item]):
    """When full, it drops the item that has lain unused the longest, but never one in play."""

    def __init__(self, noun: str, room: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._noun, self._room, self._clock = noun, room, clock
        self._items: OrderedDict[str, tuple[Item, float]] = OrderedDict()  # By their last use.
        self._lock = Lock()

    def add(self, item: Item) -> Item:
        """Also for an item that is here already and has grown."""
        with self._lock:
            self._expire()
            others = {key: entry for key, entry in self._items.items() if key != item.id}
            while len(others) >= self._room or _is_too_big(
                [item, *(o for o, _ in others.values())]
            ):
                spare = self._most_spare(others)
                del others[spare], self._items[spare]
            self._items[item.id] = item, self._clock()
            self._items.move_to_end(item.id)
        return item

    def get(self, key: str) -> Item:
        with self._lock:
            item = self._take(key)
            self._items[key] = item, self._clock()
        return item

    def remove(self, key: str) -> None:
        with self._lock:
            self._take(key)

    def _take(self, key: str) -> Item:
        self._expire()
        if key not in self._items:
            raise Refusal(
                404,
                f"There is no such {self._noun}. It may have lain unused for too long, or the "
                "server may have restarted. Start again.",
            )
        return self._items.pop(key)[0]

    def _expire(self) -> None:
        too_old = self._clock() - limits.IDLE_SECONDS
        while self._items and next(iter(self._items.values()))[1] < too_old:
            self._items.popitem(last=False)

    def _most_spare(self, entries: dict[str, tuple[Item, float]]) -> str:
        unprotected = self._clock() - limits.PROTECTED_SECONDS
        for key, (item, used) in entries.items():
            if used < unprotected or not item.in_play():
                return key
        raise Refusal(429, "The server is full of games in play. Try again in a few minutes.")


def _is_too_big(items: Iterable[Stored]) -> bool:
    parts: dict[int, int] = {}
    for item in items:
        parts |= item.memory()
    return sum(parts.values()) > limits.STORE_BYTES
