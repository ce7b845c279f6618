"""Games in which a person asks."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from whichone.web.api.common import Server, record_file
from whichone.web.games import LiveRiddle
from whichone.web.inside import inside_riddle
from whichone.web.requests import GuessMove, LastMove, QuestionMove, Source
from whichone.web.schemas import Inside, RiddleState

router = APIRouter(prefix="/riddles", tags=["riddles"])
Wanted = Annotated[bool, Query(description="False leaves `belief` empty, which is much quicker.")]


@router.post("", status_code=201)
def start_riddle(new: Source, server: Server, belief: Wanted = True) -> RiddleState:
    """Begin a game in which you ask. The server picks a target, and keeps it secret."""
    return server.riddles.add(LiveRiddle(server.source(new), server.classroom)).state(belief)


@router.get("/{id}")
def get_riddle(id: str, server: Server, belief: Wanted = True) -> RiddleState:
    """The present state. Its belief follows from the answers so far, and from nothing else."""
    return server.riddles.get(id).state(belief)


@router.post("/{id}/ask")
def ask(id: str, move: QuestionMove, server: Server, belief: Wanted = True) -> RiddleState:
    """Ask a yes/no question in English. The last turn holds the answer."""
    with (live := server.riddles.get(id)).move(move.step):
        live.riddle.ask(move.question)
    return live.state(belief)


@router.post("/{id}/guess")
def guess(id: str, move: GuessMove, server: Server, belief: Wanted = True) -> RiddleState:
    """Make your one guess. This ends the game and shows the target."""
    with (live := server.riddles.get(id)).move(move.step):
        live.guess(move.object, move.player)
    return live.state(belief)


@router.post("/{id}/give-up")
def give_up(id: str, move: LastMove, server: Server, belief: Wanted = True) -> RiddleState:
    """End the game with no guess, and see the target."""
    with (live := server.riddles.get(id)).move(move.step):
        live.guess(None, move.player)
    return live.state(belief)


@router.get("/{id}/inside")
def get_riddle_inside(id: str, server: Server) -> Inside:
    """What each question split, beside what the planner would have asked."""
    with (live := server.riddles.get(id)).lock:
        return inside_riddle(live.riddle, live.result)


@router.get("/{id}/record", response_class=Response)
def get_riddle_record(id: str, server: Server) -> Response:
    """The finished game, as one line of a GuessWhat?! file."""
    return record_file(server.riddles.get(id))


@router.delete("/{id}", status_code=204)
def delete_riddle(id: str, server: Server) -> None:
    """Forget a riddle now, and not when it expires."""
    server.riddles.remove(id)
