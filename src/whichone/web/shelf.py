"""Photos and games in memory, under ids that can't be guessed, and never more than a set number."""

import secrets
import time
from collections import OrderedDict
from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

from whichone.web import limits
from whichone.web.limits import Refusal

Item = TypeVar("Item")


class Shelf(Generic[Item]):
    """When full, it drops the item that has lain unused the longest, but never one in play."""

    def __init__(
        self,
        noun: str,
        room: int,
        in_play: Callable[[Item], bool] = lambda item: False,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._noun, self._room, self._in_play, self._clock = noun, room, in_play, clock
        self._items: OrderedDict[str, tuple[Item, float]] = OrderedDict()  # By their last use.
        self._lock = Lock()

    def add(self, item: Item) -> str:
        key = secrets.token_urlsafe(16)
        with self._lock:
            self._expire()
            if len(self._items) >= self._room:
                del self._items[self._most_spare()]
            self._items[key] = item, self._clock()
        return key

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

    def _most_spare(self) -> str:
        unprotected = self._clock() - limits.PROTECTED_SECONDS
        for key, (item, used) in self._items.items():
            if used < unprotected or not self._in_play(item):
                return key
        raise Refusal(
            429, f"{self._room} games are in play, which is the most. Try again in a few minutes."
        )
