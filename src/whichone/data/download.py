"""The official games. No checksums are published, so a file counts once every game in it reads."""

import time
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from whichone.data.games import SPLITS, iter_games
from whichone.errors import InputError
from whichone.files import atomic
from whichone.progress import notice, track

OFFICIAL = "https://florian-strub.com"
PHOTOGRAPHS = (
    "The photographs are COCO's train2014.zip and val2014.zip, at "
    "http://images.cocodataset.org/zips/. Every split draws on both. "
    "They are needed only to extract region features."
)
TIMEOUT_SECONDS = 30
FIRST_PAUSE_SECONDS = 2
MAX_BYTES = 4 << 30
_CHUNK = 1 << 18


class _FetchError(Exception):
    def __init__(self, cause: object, lasting: bool = False) -> None:
        super().__init__(str(cause).rstrip("."))
        self.lasting = lasting
        """Whether another try would meet the same."""


def download(
    folder: Path, mirror: str = OFFICIAL, retries: int = 3, overwrite: bool = False
) -> Iterator[tuple[Path, int]]:
    """Fetch each split that the folder lacks, and yield every file with its number of games."""
    if not mirror.lower().startswith(("http://", "https://")):
        raise InputError(f"The mirror {mirror!r} must begin with http:// or https://.")
    for split in SPLITS:
        path = folder / f"guesswhat.{split}.jsonl.gz"
        if path.exists() and not overwrite:
            try:
                yield path, _count_games(path)
            except InputError as error:
                raise InputError(f"{error} Delete it first, or pass --overwrite.") from None
        else:
            yield path, _fetch_with_retries(f"{mirror.rstrip('/')}/{path.name}", path, retries)


def _fetch_with_retries(url: str, path: Path, retries: int) -> int:
    failures = 0
    while True:
        try:
            with atomic(path, overwrite=True) as draft:
                return _fetch(url, draft)
        except _FetchError as error:
            failures += 1
            if error.lasting or failures > retries:
                raise InputError(
                    f"Could not get {url}: {error}. The host may be down. Try again later, pass "
                    f"--mirror with another address that has {path.name}, or put a copy in "
                    f"{path.parent}. Without the official games, `whichone simulate` makes "
                    "scripted ones."
                ) from None
            pause = min(FIRST_PAUSE_SECONDS * 2 ** (failures - 1), 60)
            notice(f"{url}: {error}. Trying again in {pause} s.")
            time.sleep(pause)


def _fetch(url: str, draft: Path) -> int:
    notice(f"Downloading {url}")
    with draft.open("wb") as file:
        for chunk in _chunks(url, draft.name):
            file.write(chunk)
            if file.tell() > MAX_BYTES:
                raise _FetchError(f"it is larger than {MAX_BYTES >> 30} GB", lasting=True)
    try:
        return _count_games(draft)
    except InputError as error:
        raise _FetchError(str(error).replace(str(draft), "what arrived")) from None


def _chunks(url: str, name: str) -> Iterator[bytes]:
    """Apart from the writing, so that a full disk is not blamed on the host."""
    try:
        request = Request(url, headers={"User-Agent": "whichone"})
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            total = response.length and -(-response.length // _CHUNK)
            yield from track(iter(lambda: response.read(_CHUNK), b""), name, total)
            if response.length:
                raise _FetchError(f"the connection closed {response.length:,} bytes early")
    except HTTPError as error:
        error.close()
        raise _FetchError(error, error.code < 500 and error.code not in (408, 429)) from None
    except URLError as error:
        raise _FetchError(error.reason) from None
    except (OSError, HTTPException) as error:
        raise _FetchError(error) from None
    except ValueError as error:
        raise _FetchError(error, lasting=True) from None


def _count_games(path: Path) -> int:
    count = 0
    for count, game in enumerate(track(iter_games(path), f"Checking {path.name}"), 1):
        if game.target is None:
            raise InputError(f"{path} is not the official games: game {count} has no objects.")
    return count
