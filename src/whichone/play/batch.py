"""A batch of recorded games, played anew and judged. Training and evaluation share it."""

import dataclasses
from collections.abc import Sequence

from msgspec.structs import replace

from whichone.belief import Belief
from whichone.errors import InputError
from whichone.game import MAX_OBJECTS, Game, Scene, View
from whichone.language.question import as_text
from whichone.play.checks import checked_beliefs
from whichone.play.guessing import chances_of
from whichone.play.loop import Questions, hinted, self_play
from whichone.play.notes import likeliest, with_suspects
from whichone.play.roles import Agent, Answerer
from whichone.play.viewers import Candidates, Viewer, target_regions, views_of
from whichone.players.dialogue import Dialogue
from whichone.players.referee import Photos


def require_targets(games: Sequence[Game], source: object) -> None:
    """Refuse games that cannot be played or trained on."""
    if not games:
        raise InputError(f"{source} holds no games.")
    for game in games:
        if game.target is None:
            raise InputError(
                f"{source}: game {game.id} has no objects. Such a log can be analysed, but not "
                "played, shown or trained on."
            )
        if len(game.scene.objects) > MAX_OBJECTS:
            raise InputError(f"{source}: game {game.id} has more than {MAX_OBJECTS} objects.")


def beliefs_of(agent: Agent, dialogues: Sequence[Dialogue]) -> list[list[float]]:
    """As in a match, a hint counts even if the guesser cannot read one."""
    distinct = list(dict.fromkeys(dialogues))
    plain = [said for said in distinct if agent.weighs_evidence or not said.evidence]
    given = agent.guesser.believe(plain) if plain else []
    beliefs = dict(zip(plain, checked_beliefs(given, plain), strict=True))
    for said in distinct:
        if said not in beliefs:
            beliefs[said] = chances_of(agent, said, Belief(said.view))
    return [beliefs[said] for said in dialogues]


def judged(
    games: Sequence[Game], dialogues: Sequence[Dialogue], beliefs: Sequence[Sequence[float]]
) -> list[Game]:
    played = []
    for game, dialogue, belief in zip(games, dialogues, beliefs, strict=True):
        guess = dialogue.view.scene.objects[max(range(len(belief)), key=belief.__getitem__)]
        status = "success" if guess == game.target else "failure"
        turns = as_text(dialogue.turns)
        played.append(replace(game, turns=turns, guess=guess, status=status, notes=None))
    return played


def play_batch(
    agent: Agent,
    answerer: Answerer,
    games: Sequence[Game],
    questions: Questions,
    viewer: Viewer | None,
    photos: Photos | None = None,
    explain: bool = False,
) -> list[Game]:
    """The questioner sees what `viewer` shows; the guesser always chooses among the candidates.

    With `explain`, a lost game keeps the guesser's belief in its notes.
    """
    candidates = _with_photos(Candidates(), photos)
    views = views_of(games, _with_photos(viewer, photos) if viewer else candidates)
    asked = self_play(agent.questioner, answerer, games, views, questions, agent.deterministic)
    heard = asked
    if viewer is not None:
        heard = [
            hinted(dataclasses.replace(said, view=view, memory=None), said.hint)
            for said, view in zip(asked, views_of(games, candidates), strict=True)
        ]
    beliefs = beliefs_of(agent, heard)
    played = judged(games, heard, beliefs)
    return list(map(_explained, played, asked, heard, beliefs)) if explain else played


def _explained(game: Game, asked: Dialogue, heard: Dialogue, belief: list[float]) -> Game:
    if game.status == "success":
        return game
    things = heard.view.scene.objects
    (shown,) = target_regions([game], [asked], len(asked.view.scene.objects))
    right = [thing == game.target for thing in things]
    return with_suspects(game, likeliest(things, belief, right), missed=not any(shown))


def _with_photos(viewer: Viewer, photos: Photos | None) -> Viewer:
    if photos is None:
        return viewer

    def view(scene: Scene) -> View:
        return replace(viewer(scene), photo=photos(scene))

    return view
