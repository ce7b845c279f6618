"""Lost games as one HTML page, which needs no other file and runs no script."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from whichone.evaluation.album import Album
from whichone.evaluation.losses import CAUSES, Loss, losses_of, suspects_of
from whichone.evaluation.settings import described
from whichone.game import Game, Id

_PHOTO_SIDE = 560  # In pixels: about 40 kB a photo.


def page_of_losses(
    games: Sequence[Game], name: str, settings: dict[str, Any], most: int, photos: Path | None
) -> str:
    """Counts every lost game by its cause, and shows `most` of each, spread over the file."""
    losses = losses_of(games)
    by_cause = {cause: [loss for loss in losses if loss.cause == cause] for cause in CAUSES}
    shown = {cause: _spread(lost, most) for cause, lost in by_cause.items()}
    shown_games = [loss.game for some in shown.values() for loss in some]
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
    return template.render(
        name=name,
        settings=described(settings),
        games=len(games),
        lost=len(losses),
        causes=CAUSES,
        by_cause=by_cause,
        shown=shown,
        photos={} if photos is None else _embedded(Album(shown_games, photos)),
        suspects_of=suspects_of,
    )


def _spread(losses: list[Loss], most: int) -> list[Loss]:
    count = min(most, len(losses))
    return [losses[place * len(losses) // count] for place in range(count)]


def _embedded(album: Album) -> dict[Id, tuple[int, str]]:
    """Each photo's number on the page, and its JPEG in Base64."""
    photos = {}
    for number, scene in enumerate(album.scenes):
        photo, file = album.photo_of(scene), BytesIO()
        photo.thumbnail((_PHOTO_SIDE, _PHOTO_SIDE))
        photo.save(file, "JPEG", quality=75, comment=b"")
        photos[scene.id] = number, b64encode(file.getvalue()).decode()
    return photos
