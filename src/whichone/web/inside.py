"""Games laid open round by round: a person's own, or one that the program answers."""

from whichone.belief import Rejected, Told
from whichone.game import Game, Id, Object, Turn, View
from whichone.grounding import firm_answer
from whichone.language.question import Question
from whichone.play.match import Match, Step
from whichone.play.riddle import Riddle
from whichone.web.games import object_of
from whichone.web.requests import Event
from whichone.web.schemas import (
    Aside,
    Inside,
    Instead,
    Replay,
    Round,
    ShownReason,
    ShownScene,
    ShownTurn,
)


def inside_match(match: Match, result: Game | None) -> Inside:
    """A neural questioner's own belief, as in figure 4 of the VDST paper; else the guesser's."""
    regions = ShownScene.of(match.scene)
    rounds = _rounds(match.steps, regions)
    inspect = getattr(match.agent.questioner, "inspect", None)
    if inspect and match.scene.objects:
        for each, own in zip(rounds, inspect(match.dialogue), strict=True):
            each.belief, each.category = list(own.belief), own.category
    guess: Object | None = match.guess if match.done else None
    return Inside(
        agent=match.agent.name,
        source="questioner" if inspect else "guesser",
        regions=regions,
        rounds=rounds,
        guess=regions.find(result.guess if result else guess),
        target=regions.find(result.target if result else None),
    )


def inside_riddle(riddle: Riddle, result: Game | None) -> Inside:
    """Until the game is over, it holds nothing that the answers do not tell."""
    regions = ShownScene.of(riddle.scene)
    rounds = _rounds(riddle.steps, regions)
    for asked, each in enumerate(rounds[1:]):
        question = riddle.suggestion(asked)
        each.instead = Instead(question=question, reason=ShownReason.of(question))
    return Inside(
        agent="planner",
        source="guesser",
        regions=regions,
        rounds=rounds,
        guess=regions.find(result.guess if result else None),
        target=regions.find(result.target if result else None),
    )


def replay(match: Match, view: View, meant: Id) -> Replay:
    """Play a new match to its end, with the answers of "You guess"."""
    target = object_of(view.scene, meant)
    while match.question is not None:
        match.answer(firm_answer(match.question, view, view.scene.objects.index(target)))
    inside = inside_match(match, None)
    inside.target = ShownScene.of(view.scene).find(target)  # A network may not have been shown it.
    won = match.guess is not None and match.guess.id == target.id
    return Replay(inside=inside, guess=inside.guess, status="success" if won else "failure")


def _rounds(steps: list[Step], regions: ShownScene) -> list[Round]:
    rounds: list[Round] = []
    for event, belief in steps:
        if event is None or isinstance(event, Turn):
            rounds.append(_round(event, belief))
        elif isinstance(event, Told | Rejected):
            rounds[-1].then.append(Aside(event=_said(event, regions), belief=[*belief.values()]))
    return rounds


def _round(turn: Turn | None, belief: dict[Id, float]) -> Round:
    if turn is None:
        return Round(turn=None, belief=[*belief.values()])
    return Round(
        turn=ShownTurn.of(turn),
        belief=[*belief.values()],
        reason=ShownReason.of(turn.question),
        options=list(turn.question.options) if isinstance(turn.question, Question) else [],
    )


def _said(event: Told | Rejected, scene: ShownScene) -> Event:
    if isinstance(event, Told):
        return Event.model_construct(kind="description", text=event.words)
    words = next((thing.description for thing in scene.objects if thing.id == event.id), None)
    return Event.model_construct(kind="rejection", object=event.id, text=words)
