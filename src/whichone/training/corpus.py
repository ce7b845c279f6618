"""The games that a model learns from, and the regions that go with them."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import TypeVar

from whichone.data.games import find_splits, read_games
from whichone.data.regions import RegionStore
from whichone.data.vocabulary import Vocabulary
from whichone.errors import InputError
from whichone.game import Game
from whichone.hardware import best_device
from whichone.language.phrasing import Reader
from whichone.play.batch import require_targets
from whichone.play.viewers import Candidates, Degraded, Stored, Viewer
from whichone.progress import notice
from whichone.training.on_device import OnDevice, fits_on_device

_VALIDATION_SHARE = 0.1

Item = TypeVar("Item")


def file_fingerprint(*paths: Path) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


@dataclass
class Corpus:
    name: str
    fingerprint: str
    train: list[Game]
    valid: list[Game]
    store: RegionStore | None = None
    with_lost_games: bool = False
    """Whether supervised training uses those too."""

    @classmethod
    def read(cls, source: Path, regions: Path | None = None) -> "Corpus":
        """A folder with the three splits, or one file, a tenth of whose images then validate."""
        store = RegionStore(regions) if regions else None
        if source.is_dir():
            splits = find_splits(source)
            files = [splits["train"], splits["valid"]]
            train, valid = map(_read_playable, files)
        else:
            files = [source]
            train, valid = _hold_out(_read_playable(source), source)
        if store is not None:
            store.require(train + valid)
        return cls(source.resolve().name, file_fingerprint(*files), train, valid, store)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        scenes = list({id(game.scene): game.scene for game in self.train}.values())
        return Vocabulary.build(self.train, scenes, self.store.labels if self.store else ())

    @cached_property
    def reader(self) -> Reader:
        return Reader.of_games(self.train)

    def dialogues(self) -> tuple[list[Game], list[Game]]:
        """The games of supervised training, and of its validation."""
        if self.with_lost_games:
            return [g for g in self.train if g.turns], [g for g in self.valid if g.turns]
        return successful(self.train, "training games"), successful(self.valid, "validation games")

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates()

    @cached_property
    def _degraded(self) -> Degraded:
        return Degraded([game.scene for game in self.train])

    @cached_property
    def _stored(self) -> Viewer:
        assert self.store is not None
        device = best_device()
        return (
            OnDevice(self.store, device)
            if fits_on_device(self.store, device)
            else Stored(self.store)
        )

    def viewer(self, track: str) -> Viewer:
        """What the questioner sees. Real regions, where there are any, serve both tracks."""
        if self.store is not None:
            return self._stored
        return self._degraded if track == "protocol" else self.candidates


def _read_playable(path: Path) -> list[Game]:
    games = read_games(path)
    require_targets(games, path)
    return games


def _is_won(game: Game) -> bool:
    return game.status == "success" and bool(game.turns)


def _a_tenth(items: list[Item]) -> set[Item]:
    """At least one, unless that would be all."""
    count = max(1, round(_VALIDATION_SHARE * len(items))) if len(items) > 1 else 0
    return set(Random(0).sample(items, count))


def _hold_out(games: list[Game], source: Path) -> tuple[list[Game], list[Game]]:
    """Whole images; or single games, where a part would otherwise have nothing to learn from."""
    won = [place for place, game in enumerate(games) if _is_won(game)]
    usable = won or list(range(len(games)))
    if len(usable) < 2:
        raise InputError(f"{source} has only one game to learn from, so none is left to validate.")
    images = _a_tenth(list(dict.fromkeys(game.scene.id for game in games)))
    held = {place for place, game in enumerate(games) if game.scene.id in images}
    if held.isdisjoint(usable) or held.issuperset(usable):
        notice(f"{source} has too few images to hold some out, so a tenth of its games validate.")
        held = _a_tenth(usable)
    train = [game for place, game in enumerate(games) if place not in held]
    return train, [games[place] for place in sorted(held)]


def successful(games: list[Game], what: str) -> list[Game]:
    """Supervised training uses only the games that were won, as the papers do."""
    won = list(filter(_is_won, games))
    if not won:
        raise InputError(
            f"The filter for successful games with a dialogue leaves none of the {len(games):,} "
            f"{what}."
        )
    return won
