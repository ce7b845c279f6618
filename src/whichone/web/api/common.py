"""What the routes share."""

from typing import Annotated, Any

from fastapi import Depends, Request, Response

from whichone.web.games import LiveGame
from whichone.web.state import ServerState


async def _server(request: Request) -> ServerState:
    return request.app.state.server


Server = Annotated[ServerState, Depends(_server)]


def bytes_of(media_type: str) -> dict[str, Any]:
    return {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def record_file(live: LiveGame) -> Response:
    game_id, line = live.record()
    return Response(line, 200, attachment(f"game-{game_id}.jsonl"), "application/jsonl")
