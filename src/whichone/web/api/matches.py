"""Games in which an agent asks."""

from fastapi import APIRouter, Response

from whichone.play.match import start
from whichone.web.api.common import Server, record_file
from whichone.web.games import LiveMatch
from whichone.web.inside import inside_match, replay
from whichone.web.requests import (
    AnswerMove,
    Move,
    NewMatch,
    NewReplay,
    RevealMove,
    TellMove,
    UpdateMove,
)
from whichone.web.schemas import Inside, MatchState, Replay

router = APIRouter(tags=["matches"])


@router.post("/matches", status_code=201)
def start_match(new: NewMatch, server: Server) -> MatchState:
    """Begin a game in which an agent asks. The reply holds its first question."""
    agent, source = server.agent(new.agent), server.source(new)
    match = start(
        **source.arguments(),
        agent=agent,
        questions=new.questions,
        hint=new.hint,
        sure=new.sure,
        options=new.options,
    )
    if source.photo and server.models.may_see and not source.view.sees:
        match.notices.append(
            "I can't judge clothes, actions or materials yet: that model is not here."
        )
    live = LiveMatch(match, source, server.classroom)
    for event in new.events:
        live.repeat(event)
    return server.matches.add(live).state()


@router.get("/matches/{id}")
def get_match(id: str, server: Server) -> MatchState:
    """The present state, as after a reply that was lost."""
    return server.matches.get(id).state()


@router.post("/matches/{id}/answer")
def answer(id: str, move: AnswerMove, server: Server) -> MatchState:
    """Answer the question: yes, no, n/a, or in words."""
    with (live := server.matches.get(id)).move(move.step):
        live.answer(move.answer)
    return live.state()


@router.post("/matches/{id}/tell")
def tell(id: str, move: TellMove, server: Server) -> MatchState:
    """Name or describe the object, at any time. In a photo, a new name is looked for."""
    with (live := server.matches.get(id)).move(move.step):
        live.tell(move.text)
    return live.state()


@router.post("/matches/{id}/update")
def update(id: str, move: UpdateMove, server: Server) -> MatchState:
    """Go on with a changed scene or a new frame. What was said still counts."""
    with (live := server.matches.get(id)).move(move.step):
        live.update(server.source(move), find_room=server.matches.add)
    return live.state()


@router.post("/matches/{id}/undo")
def undo(id: str, move: Move, server: Server) -> MatchState:
    """Take back the last event."""
    with (live := server.matches.get(id)).move(move.step):
        live.undo()
    return live.state()


@router.post("/matches/{id}/guess")
def guess_now(id: str, move: Move, server: Server) -> MatchState:
    """Have the agent ask no more, and guess."""
    with (live := server.matches.get(id)).move(move.step):
        live.stop()
    return live.state()


@router.post("/matches/{id}/reject")
def reject(id: str, move: Move, server: Server) -> MatchState:
    """Say that the guess is wrong. The agent rules it out and goes on."""
    with (live := server.matches.get(id)).move(move.step):
        live.reject()
    return live.state()


@router.post("/matches/{id}/reveal")
def reveal(id: str, move: RevealMove, server: Server) -> MatchState:
    """Say which object was meant. This ends the game."""
    with (live := server.matches.get(id)).move(move.step):
        live.reveal(move.object, move.gave_up, move.player)
    return live.state()


@router.get("/matches/{id}/inside")
def get_inside(id: str, server: Server) -> Inside:
    """Each question's reason, and the agent's belief before and after it."""
    with (live := server.matches.get(id)).lock:
        return inside_match(live.match, live.result)


@router.get("/matches/{id}/record", response_class=Response)
def get_match_record(id: str, server: Server) -> Response:
    """The finished game, as one line of a GuessWhat?! file."""
    return record_file(server.matches.get(id))


@router.delete("/matches/{id}", status_code=204)
def delete_match(id: str, server: Server) -> None:
    """Forget a match now, and not when it expires."""
    server.matches.remove(id)


@router.post("/replays")
def play_replay(new: NewReplay, server: Server) -> Replay:
    """A whole match, with the program's answers about the given target. Nothing is kept."""
    agent, source = server.agent(new.agent), server.source(new)
    match = start(**source.arguments(), agent=agent, questions=new.questions, sure=new.sure)
    return replay(match, source.view, new.target)
