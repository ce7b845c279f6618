"""What the server offers, and how far its models are."""

from fastapi import APIRouter

from whichone.game import MAX_OBJECTS
from whichone.vision.photo import MAX_PIXELS
from whichone.web import limits
from whichone.web.api.common import Server
from whichone.web.schemas import ClassStatus, ServerStatus

router = APIRouter(tags=["server"])


@router.get("/status")
async def status(server: Server) -> ServerStatus:
    """The agents on offer, what the models are doing, the class's photo, and the limits."""
    models, classroom = server.models, server.classroom
    shared = classroom.photo.id if classroom and classroom.photo else None
    return ServerStatus(
        agents=list(server.agent_summaries),
        agent_summaries=server.agent_summaries,
        default_agent=server.default_agent,
        detector=models.detector_state,
        vision=models.vision_state(),
        download=models.download(),
        first_download=models.bytes_missing(),
        classroom=ClassStatus(photo=shared) if classroom else None,
        limits={
            "photo_bytes": limits.PHOTO_BYTES,
            "photo_pixels": MAX_PIXELS,
            "json_bytes": limits.JSON_BYTES,
            "objects": MAX_OBJECTS,
            "label_characters": limits.LABEL_CHARACTERS,
            "question_characters": limits.QUESTION_CHARACTERS,
            "live_games": limits.LIVE_GAMES,
        },
    )


@router.post("/detector", status_code=202)
async def prepare_detector(server: Server) -> ServerStatus:
    """Get the detector ready, without waiting for it. It is `idle` again if that fails."""
    if server.models.detector_state != "ready":
        server.uploads.sample()
    return await status(server)
