"""A batch of recorded games, played anew and judged. Training and evaluation share it."""

from collections.abc import Sequence

from msgspec.structs import replace

from whichone.errors import InputError
from whichone.game import MAX_OBJECTS, Game
from whichone.language.question import as_text
from whichone.play.loop import Questions, self_play
from whichone.play.roles import Agent, Answerer, Guesser
from whichone.play.viewers import Candidates, Viewer, shown_candidates, views_of
from whichone.players.dialogue import Dialogue


def require_targets(games: Sequence[Game], source: object) -> None:
    """Refuse games that cannot be played or trained on."""
    if not games:
        raise InputError(f"{source} holds no games.")
    for game in games:
        if game.target is None:
            raise InputError(
                f"{source}: game {game.id} has no objects. Such a log can be analysed, but not "
                "played or trained on."
            )
        if len(game.scene.objects) > MAX_OBJECTS:
            raise InputError(f"{source}: game {game.id} has more than {MAX_OBJECTS} objects.")


def judged(games: Sequence[Game], dialogues: Sequence[Dialogue], guesser: Guesser) -> list[Game]:
    distinct = list(dict.fromkeys(dialogues))
    beliefs = dict(zip(distinct, guesser.believe(distinct), strict=True))
    played = []
    for game, dialogue in zip(games, dialogues, strict=True):
        belief = beliefs[dialogue]
        guess = dialogue.view.scene.objects[max(range(len(belief)), key=belief.__getitem__)]
        status = "success" if guess == game.target else "failure"
        played.append(replace(game, turns=as_text(dialogue.turns), guess=guess, status=status))
    return played


def play_batch(
    agent: Agent,
    answerer: Answerer,
    games: Sequence[Game],
    questions: Questions,
    viewer: Viewer | None,
) -> list[Game]:
    """The questioner sees what `viewer` shows; the guesser always chooses among the candidates."""
    candidates = Candidates()
    views = views_of(games, viewer or candidates)
    dialogues = self_play(agent.questioner, answerer, games, views, questions, agent.deterministic)
    if viewer is not None:
        dialogues = shown_candidates(games, dialogues, candidates)
    return judged(games, dialogues, agent.guesser)
