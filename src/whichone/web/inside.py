"""What an agent believed round by round, in a person's match or in one that a script answers."""

from whichone.game import Game, Object
from whichone.language.phrasing import Reader
from whichone.play.match import Match
from whichone.players.scripted import ScriptedAnswerer
from whichone.web.schemas import Inside, Replay, Round, ShownScene, ShownTurn


def look_inside(match: Match) -> Inside:
    """A neural questioner's own belief, as in figure 4 of the VDST paper; else the guesser's."""
    inspect = getattr(match.agent.questioner, "inspect", None)
    if inspect and match.scene.objects:
        regions = match.dialogue.view.scene
        seen = [(glimpse.belief, glimpse.category) for glimpse in inspect(match.dialogue)]
    else:
        regions = match.scene
        seen = [(list(belief.values()), None) for belief in match.history]
    turns = [None, *map(ShownTurn.of, match.turns)]
    return Inside(
        agent=match.agent.name,
        source="questioner" if inspect else "guesser",
        regions=ShownScene.of(regions),
        rounds=[
            Round(turn=turn, belief=belief, category=category)
            for turn, (belief, category) in zip(turns, seen, strict=True)
        ],
    )


def replay(match: Match, target: Object) -> Replay:
    """Play a new match to its end, with true answers about the target."""
    answerer = ScriptedAnswerer(Reader([match.scene]))
    game = Game(0, match.scene, target)
    while match.question is not None:
        match.answer(answerer.answer([game], [match.question])[0])
    return Replay(
        inside=look_inside(match),
        guess=ShownScene.of(match.scene).find(match.guess),
        status=match.record(target).status,
    )
