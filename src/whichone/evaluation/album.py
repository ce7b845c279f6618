"""The photographs of some games, read when they are wanted."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from whichone.data.photo_files import find_photos
from whichone.data.reading import a_few
from whichone.errors import InputError
from whichone.game import Game, Scene

if TYPE_CHECKING:
    from PIL.Image import Image


class Album:
    def __init__(self, games: Iterable[Game], folder: Path) -> None:
        self.scenes = list({game.scene.id: game.scene for game in games}.values())
        self._paths = find_photos(self.scenes, folder)
        missing = [
            scene.file_name or f"image {scene.id} (no file name)"
            for scene in self.scenes
            if scene.id not in self._paths
        ]
        if missing:
            raise InputError(
                f"{folder} lacks {len(missing):,} of the {len(self.scenes):,} photographs: "
                f"{a_few(missing)}."
            )

    def photo_of(self, scene: Scene) -> "Image":
        from whichone.vision.photo import load_photo

        photo = load_photo(path := self._paths[scene.id])
        if photo.size != (scene.width, scene.height):
            raise InputError(
                f"{path} is {photo.width} x {photo.height} when upright, "
                f"but its annotations are for {scene.width:g} x {scene.height:g}."
            )
        return photo
