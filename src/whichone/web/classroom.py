"""A class: its keys, the photo that everyone is given, and the games that they finished.

Version 1 of its files:

    class.json      `_Settings`
    games/N.json    `_GameFile`, numbered in the order of finishing
    photos/ID.jpg   each photo as the server keeps it, named by its image id
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from threading import Lock
from typing import Any, Literal

from msgspec import MsgspecError, Raw, Struct, field, json
from msgspec.structs import replace

from whichone.data.schemas import GameDecoder, game_record
from whichone.errors import InputError
from whichone.game import Game, Id, Status, View
from whichone.progress import notice
from whichone.vision.photo import load_photo
from whichone.web.class_files import SETTINGS, ClassFiles, InMemory
from whichone.web.limits import Refusal
from whichone.web.photos import Photo, resized
from whichone.web.store import new_id

VERSION = 1
Mode = Literal["match", "riddle"]


class _Version(Struct):
    version: int


class _SharedPhoto(Struct):
    id: str
    scene: Raw
    """As a game with no turns, so that its objects have the format of every game file."""


class _Settings(_Version):
    key: str = field(default_factory=new_id)
    teacher_key: str = field(default_factory=new_id)
    port: int | None = None
    photo: _SharedPhoto | None = None


class Finished(Struct):
    """What the teacher is told of a game."""

    id: Id
    time: datetime
    player: str | None
    mode: Mode
    image: Id
    target: str
    questions: int
    status: Status


class _GameFile(Struct):
    summary: Finished
    game: Raw
    """A line of a GuessWhat?! file, in the pixels of the photo as it is kept."""


def photo_name(image: Id) -> str:
    return f"photos/{image}.jpg"


class Classroom:
    def __init__(self, files: ClassFiles | None = None) -> None:
        self.files = files or InMemory()
        self.links: list[str] = []
        self.is_full = False
        self._sizes = self.files.sizes()
        self._lock = Lock()
        if SETTINGS in self._sizes:
            self._settings = self._read_settings()
        else:
            self._save_settings(_Settings(VERSION))
        self.key, self.teacher_key = self._settings.key, self._settings.teacher_key
        self.photo = self._read_photo()
        self._games = dict(self._read_games())

    @property
    def port(self) -> int | None:
        """The one that its link had last time."""
        return self._settings.port

    def open_on(self, port: int, links: list[str]) -> None:
        self.links = links
        self._save_settings(replace(self._settings, port=port))

    def set_photo(self, photo: Photo | None) -> None:
        with self._lock:
            shared = None
            if photo:
                scene = photo.view.scene
                if not scene.objects:
                    raise InputError("I found no objects in that photo. Choose another.")
                if not self._keep(self._photo_file(photo)):
                    raise InputError("The class is full. Download its games, and start a new one.")
                record = game_record(Game(0, scene, scene.objects[0]))
                shared = _SharedPhoto(photo.id, Raw(json.encode(record)))
            self._save_settings(replace(self._settings, photo=shared))
            self.photo = photo

    def renew_photo(self, photo: Photo) -> None:
        """Hold this form of the photo, unless the teacher has set another since."""
        with self._lock:
            if self.photo and self.photo.id == photo.id:
                self.photo = photo

    def collect(
        self, game: Game, about: dict[str, Any], photo: Photo, mode: Mode, player: str | None
    ) -> None:
        """Keep a finished game. Once this returns, no kill can lose it."""
        assert game.target is not None
        image, turns = game.scene.id, len(game.turns)
        summary = Finished(
            game.id, datetime.now(UTC), player, mode, image, game.target.label, turns, game.status
        )
        line = json.encode(game_record(_on_kept_photo(game, photo)) | about)
        with self._lock:
            number = len(self._games) + 1
            while (name := f"games/{number:06}.json") in self._sizes:
                number += 1
            content = json.encode(_GameFile(summary, Raw(line)))
            if self._keep({**self._photo_file(photo), name: content}):
                self._games[name] = summary

    def finished(self) -> list[Finished]:
        with self._lock:
            return list(self._games.values())

    def records(self) -> Iterator[tuple[Finished, bytes]]:
        """Each game so far, with its line."""
        with self._lock:
            games = dict(self._games)
        for name, summary in games.items():
            yield summary, bytes(json.decode(self.files.read(name), type=_GameFile).game)

    def _photo_file(self, photo: Photo) -> dict[str, bytes]:
        name = photo_name(photo.view.scene.id)
        return {} if name in self._sizes else {name: photo.jpeg}

    def _keep(self, files: dict[str, bytes]) -> bool:
        """Write them in their order, if there is room for all."""
        if sum(self._sizes.values()) + sum(map(len, files.values())) > self.files.room:
            if not self.is_full:
                notice("The class is full, so new games are not kept. Download those that are.")
            self.is_full = True
            return False
        for name, content in files.items():
            self._write(name, content)
        return True

    def _write(self, name: str, content: bytes) -> None:
        try:
            self.files.write(name, content)
        except (OSError, InputError) as error:  # Its path is for the terminal, not for a pupil.
            raise Refusal(503, "The class's folder cannot be written to.") from error
        self._sizes[name] = len(content)

    def _save_settings(self, settings: _Settings) -> None:
        self.files.write(SETTINGS, json.encode(settings))
        self._settings = settings

    def _read_settings(self) -> _Settings:
        text, place = self.files.read(SETTINGS), self.files.place(SETTINGS)
        try:
            if (version := json.decode(text, type=_Version).version) != VERSION:
                raise InputError(
                    f"{place} is of version {version}, and this whichone reads {VERSION}. Upgrade."
                )
            return json.decode(text, type=_Settings)
        except MsgspecError as error:
            raise InputError(
                f'{place} is damaged: {error}. Put {{"version": {VERSION}}} in it to keep the '
                "games under a new link."
            ) from None

    def _read_photo(self) -> Photo | None:
        """With the objects that it had, so that games in progress can go on."""
        if not (shared := self._settings.photo):
            return None
        try:
            scene = GameDecoder()(bytes(shared.scene)).scene
            jpeg = self.files.read(photo_name(scene.id))
            return Photo(jpeg, View(scene, photo=load_photo(jpeg)), shared.id)
        except (OSError, ValueError, MsgspecError) as error:
            notice(f"The class's photo cannot be read, so set it again. ({error})")
            return None

    def _read_games(self) -> Iterator[tuple[str, Finished]]:
        for name in sorted(name for name in self._sizes if name.startswith("games/")):
            try:
                yield name, json.decode(self.files.read(name), type=_GameFile).summary
            except (OSError, MsgspecError) as error:
                notice(f"{self.files.place(name)} is left out, since it cannot be read: {error}")

    def has(self, name: str) -> bool:
        return name in self._sizes


def _on_kept_photo(game: Game, photo: Photo) -> Game:
    """Boxes that fit the file in the download, which may be smaller than what was uploaded."""
    file_name = photo_name(game.scene.id).removeprefix("photos/")
    scene = replace(resized(game.scene, *photo.picture.size), file_name=file_name)
    things = {thing.id: thing for thing in scene.objects}
    target, guess = (things.get(t.id) if t else None for t in (game.target, game.guess))
    return replace(game, scene=scene, target=target, guess=guess)
