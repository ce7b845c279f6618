"""The teacher's routes. The guard lets only the teacher's key through to them."""

from io import BytesIO
from typing import Annotated

import segno
from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import StreamingResponse
from msgspec.structs import asdict

from whichone.errors import InputError
from whichone.web.api.common import Server, attachment, bytes_of
from whichone.web.class_export import zipped
from whichone.web.classroom import Classroom
from whichone.web.requests import ClassPhoto
from whichone.web.schemas import FinishedGame, ShownClass, ShownPhoto

router = APIRouter(prefix="/class", tags=["class"])


async def _classroom(server: Server) -> Classroom:
    assert server.classroom is not None  # Or the guard would have refused.
    return server.classroom


Class = Annotated[Classroom, Depends(_classroom)]


@router.get("")
def get_class(
    classroom: Class, after: Annotated[int, Query(ge=0, description="Games to skip.")] = 0
) -> ShownClass:
    """The links to join by, the photo for everyone, and the games in the order of finishing."""
    return ShownClass(
        links=classroom.links,
        photo=ShownPhoto.of(classroom.photo) if classroom.photo else None,
        games=[FinishedGame(**asdict(game)) for game in classroom.finished()[after:]],
        saved=classroom.files.is_saved,
        full=classroom.is_full,
    )


@router.put("/photo")
def set_class_photo(chosen: ClassPhoto, classroom: Class, server: Server) -> ClassPhoto:
    """Give everyone one photo."""
    classroom.set_photo(server.photo(chosen.photo) if chosen.photo else None)
    return chosen


@router.get("/qr", response_class=Response, responses={200: bytes_of("image/svg+xml")})
def get_qr_code(classroom: Class, link: Annotated[int, Query(ge=0)] = 0) -> Response:
    """The QR code of one of the links, by its place from 0."""
    if link >= len(classroom.links):
        raise InputError(f"The class has {len(classroom.links)} links, counted from 0.")
    drawing = BytesIO()
    segno.make(classroom.links[link]).save(drawing, "svg", light="white", omitsize=True)
    return Response(drawing.getvalue(), media_type="image/svg+xml")


@router.get("/games.zip", response_class=Response, responses={200: bytes_of("application/zip")})
def get_class_games(classroom: Class) -> Response:
    """games.jsonl, the photos, and players.csv, which says who played which game."""
    return StreamingResponse(zipped(classroom), 200, attachment("class.zip"), "application/zip")
