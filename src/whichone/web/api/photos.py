"""Photos, and the boxes that people draw on them."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from whichone.game import Box
from whichone.web import limits
from whichone.web.api.common import Server, bytes_of
from whichone.web.photos import SAMPLE, sample_jpeg
from whichone.web.requests import Drawn, Word
from whichone.web.schemas import ShownPhoto

router = APIRouter(prefix="/photos", tags=["photos"])


@router.post("", status_code=201, openapi_extra={"requestBody": bytes_of("image/*")})
async def upload_photo(
    request: Request,
    server: Server,
    name: Annotated[str | None, Query(max_length=255, description="For the record only.")] = None,
    kinds: Annotated[
        list[Word] | None, Query(max_length=limits.KINDS, description="More kinds to look for.")
    ] = None,
    detect: Annotated[bool, Query(description="False if you bring your own boxes.")] = True,
) -> ShownPhoto:
    """Find the objects in a photo. The body is the file itself, and not a form."""
    photo = await server.uploads.take(request.body, name, tuple(kinds or ()) if detect else None)
    return await run_in_threadpool(ShownPhoto.of, server.keep(photo))


@router.get("/{id}")
async def get_photo(id: str, server: Server) -> ShownPhoto:
    """A photo's objects. The id `sample` is always there."""
    if id == SAMPLE:  # Here, so that a class that waits for a download takes up no threads.
        await asyncio.shield(asyncio.wrap_future(server.uploads.sample()))
    return await run_in_threadpool(lambda: ShownPhoto.of(server.photo(id)))


@router.get("/{id}/image", response_class=Response, responses={200: bytes_of("image/jpeg")})
def get_image(id: str, server: Server) -> Response:
    """The photo as an upright JPEG."""
    jpeg = sample_jpeg() if id == SAMPLE else server.photo(id).jpeg
    # The page shows it many times over, once for each round.
    headers = {"Cache-Control": f"private, max-age={limits.IDLE_SECONDS}"}
    return Response(jpeg, headers=headers, media_type="image/jpeg")


@router.post("/{id}/objects", status_code=201)
def add_object(id: str, drawn: Drawn, server: Server) -> ShownPhoto:
    """A copy of the photo, under a new id, with an object that the detector missed."""
    return ShownPhoto.of(server.keep(server.photo(id).with_object(drawn.label, Box(*drawn.box))))


@router.put("/{id}/objects/{object}", status_code=201)
def change_object(id: str, object: int, drawn: Drawn, server: Server) -> ShownPhoto:
    """A copy of the photo, under a new id, in which a drawn object has this name and box."""
    changed = server.photo(id).with_changed(object, drawn.label, Box(*drawn.box))
    return ShownPhoto.of(server.keep(changed))


@router.delete("/{id}/objects/{object}", status_code=201)
def remove_object(id: str, object: int, server: Server) -> ShownPhoto:
    """A copy of the photo, under a new id, without a drawn object."""
    return ShownPhoto.of(server.keep(server.photo(id).without(object)))
