"""The routes of the JSON API. Each docstring is its description in the OpenAPI document."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Depends, Query, Request, Response

from whichone.data.games import game_record
from whichone.game import MAX_OBJECTS, Box
from whichone.play.match import start
from whichone.vision.photo import MAX_PIXELS
from whichone.web import limits, schemas
from whichone.web.games import Live, LiveMatch, Riddle, object_of
from whichone.web.inside import look_inside, replay
from whichone.web.limits import Refusal
from whichone.web.lobby import SAMPLE, Lobby
from whichone.web.photos import Photo, sample_jpeg
from whichone.web.schemas import GameState, MatchState, ShownPhoto

_PROBLEM = {"model": schemas.Problem, "description": "Refused. `detail` says why."}
router = APIRouter(prefix="/api", responses={"4XX": _PROBLEM, 503: _PROBLEM})


async def _lobby(request: Request) -> Lobby:
    return request.app.state.lobby


Here = Annotated[Lobby, Depends(_lobby)]


def _bytes_of(media_type: str) -> dict[str, Any]:
    return {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}


def _shown(key: str, photo: Photo) -> ShownPhoto:
    scene = schemas.ShownScene.of(photo.scene)
    return ShownPhoto(id=key, image=f"/api/photos/{key}/image", scene=scene)


def _download(live: Live) -> Response:
    if not (game := live.result):
        raise Refusal(409, "The game is not over yet.")
    headers = {"Content-Disposition": f'attachment; filename="game-{game.id}.jsonl"'}
    line = msgspec.json.encode(game_record(game)) + b"\n"
    return Response(line, headers=headers, media_type="application/jsonl")


@router.get("/status", tags=["server"])
async def status(lobby: Here) -> schemas.ServerStatus:
    """The agents on offer, what the detector is doing, and the limits."""
    return schemas.ServerStatus(
        agents=lobby.agent_names,
        default_agent=lobby.default_agent,
        detector=lobby.darkroom.state,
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


@router.post(
    "/photos", tags=["photos"], status_code=201, openapi_extra={"requestBody": _bytes_of("image/*")}
)
async def upload_photo(
    request: Request,
    lobby: Here,
    name: Annotated[str | None, Query(max_length=255, description="For the record only.")] = None,
) -> ShownPhoto:
    """Find the objects in a photo. The body is the file itself, and not a form."""
    photo = await lobby.darkroom.develop(request.body, name)
    return _shown(lobby.photos.add(photo), photo)


@router.get("/photos/{id}", tags=["photos"])
def get_photo(id: str, lobby: Here) -> ShownPhoto:
    """A photo's objects. The id `sample` is always there."""
    return _shown(id, lobby.photo(id))


@router.get(
    "/photos/{id}/image",
    tags=["photos"],
    response_class=Response,
    responses={200: _bytes_of("image/jpeg")},
)
def get_image(id: str, lobby: Here) -> Response:
    """The photo as an upright JPEG."""
    jpeg = sample_jpeg() if id == SAMPLE else lobby.photos.get(id).jpeg
    # The page shows it many times over, once for each round.
    headers = {"Cache-Control": f"private, max-age={limits.IDLE_SECONDS}"}
    return Response(jpeg, headers=headers, media_type="image/jpeg")


@router.post("/photos/{id}/objects", tags=["photos"], status_code=201)
def add_object(id: str, drawn: schemas.Drawn, lobby: Here) -> ShownPhoto:
    """A copy of the photo, under a new id, with an object that the detector missed."""
    photo = lobby.photo(id).with_object(drawn.label, Box(*drawn.box))
    return _shown(lobby.photos.add(photo), photo)


@router.post("/matches", tags=["matches"], status_code=201)
def start_match(new: schemas.NewMatch, lobby: Here) -> MatchState:
    """Begin a game in which an agent asks. The reply holds its first question."""
    agent = lobby.agent(new.agent)
    match = start(lobby.scene(new), agent=agent, questions=new.questions, hint=new.hint)
    live = LiveMatch(match, new.photo)
    return live.state(lobby.matches.add(live))


@router.get("/matches/{id}", tags=["matches"])
def get_match(id: str, lobby: Here) -> MatchState:
    """The present state, as after a reply that was lost."""
    with (live := lobby.matches.get(id)).lock:
        return live.state(id)


@router.post("/matches/{id}/answer", tags=["matches"])
def answer(id: str, move: schemas.AnswerMove, lobby: Here) -> MatchState:
    """Answer the question."""
    with (live := lobby.matches.get(id)).move(move.step):
        live.match.answer(move.answer)
    return get_match(id, lobby)


@router.post("/matches/{id}/undo", tags=["matches"])
def undo(id: str, move: schemas.Move, lobby: Here) -> MatchState:
    """Take back the last answer."""
    with (live := lobby.matches.get(id)).move(move.step):
        live.match.undo()
    return get_match(id, lobby)


@router.post("/matches/{id}/guess", tags=["matches"])
def guess_now(id: str, move: schemas.Move, lobby: Here) -> MatchState:
    """Have the agent ask no more, and guess."""
    with (live := lobby.matches.get(id)).move(move.step):
        live.match.stop()
    return get_match(id, lobby)


@router.post("/matches/{id}/reject", tags=["matches"])
def reject(id: str, move: schemas.Move, lobby: Here) -> MatchState:
    """Say that the guess is wrong. The agent rules it out and goes on."""
    with (live := lobby.matches.get(id)).move(move.step):
        live.reject()
    return get_match(id, lobby)


@router.post("/matches/{id}/reveal", tags=["matches"])
def reveal(id: str, move: schemas.ObjectMove, lobby: Here) -> MatchState:
    """Say which object was meant. This ends the game."""
    with (live := lobby.matches.get(id)).move(move.step):
        live.reveal(move.object)
    return get_match(id, lobby)


@router.get("/matches/{id}/inside", tags=["matches"])
def get_inside(id: str, lobby: Here) -> schemas.Inside:
    """The agent's belief before any question, and after each answer."""
    with (live := lobby.matches.get(id)).lock:
        return look_inside(live.match)


@router.get("/matches/{id}/record", tags=["matches"], response_class=Response)
def get_match_record(id: str, lobby: Here) -> Response:
    """The finished game, as one line of a GuessWhat?! file."""
    return _download(lobby.matches.get(id))


@router.delete("/matches/{id}", tags=["matches"], status_code=204)
def delete_match(id: str, lobby: Here) -> None:
    """Forget a match now, and not when it expires."""
    lobby.matches.remove(id)


@router.post("/replays", tags=["matches"])
def play_replay(new: schemas.NewReplay, lobby: Here) -> schemas.Replay:
    """A whole match, with true scripted answers about the given target. Nothing is kept."""
    match = start(lobby.scene(new), agent=lobby.agent(new.agent), questions=new.questions)
    return replay(match, object_of(match.scene, new.target))


@router.post("/riddles", tags=["riddles"], status_code=201)
def start_riddle(new: schemas.Source, lobby: Here) -> GameState:
    """Begin a game in which you ask. The server picks a target, and keeps it secret."""
    jpeg = lobby.photo(new.photo).jpeg if new.photo else None  # For questions about colour.
    riddle = Riddle(lobby.scene(new), new.photo, jpeg)
    return riddle.state(lobby.riddles.add(riddle))


@router.get("/riddles/{id}", tags=["riddles"])
def get_riddle(id: str, lobby: Here) -> GameState:
    """The present state. Its belief follows from the answers so far, and from nothing else."""
    with (riddle := lobby.riddles.get(id)).lock:
        return riddle.state(id)


@router.post("/riddles/{id}/ask", tags=["riddles"])
def ask(id: str, move: schemas.QuestionMove, lobby: Here) -> GameState:
    """Ask a yes/no question in English. The last turn holds the answer."""
    with (riddle := lobby.riddles.get(id)).move(move.step):
        riddle.ask(move.question)
    return get_riddle(id, lobby)


@router.post("/riddles/{id}/guess", tags=["riddles"])
def guess(id: str, move: schemas.ObjectMove, lobby: Here) -> GameState:
    """Make your one guess. This ends the game and shows the target."""
    with (riddle := lobby.riddles.get(id)).move(move.step):
        riddle.guess(move.object)
    return get_riddle(id, lobby)


@router.get("/riddles/{id}/record", tags=["riddles"], response_class=Response)
def get_riddle_record(id: str, lobby: Here) -> Response:
    """The finished game, as one line of a GuessWhat?! file."""
    return _download(lobby.riddles.get(id))
