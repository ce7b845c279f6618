"""Batched self-play on many games, and the games that the tracks are played on."""

from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from whichone.errors import InputError
from whichone.evaluation.viewers import Candidates, Viewer, shown_candidates, views_of
from whichone.game import MAX_OBJECTS, Game, Scene
from whichone.language.phrasing import Reader
from whichone.play.loop import Questions, self_play
from whichone.play.roles import Agent, Answerer, Guesser
from whichone.players.dialogue import Dialogue
from whichone.players.scripted import ScriptedAnswerer, ScriptedGuesser, ScriptedQuestioner
from whichone.progress import track

ARENA_NOISE = 0.1
CROWD_NOISE = 0.05
"""How often the scripted crowd of `simulate` gives a wrong answer."""
BATCH = 512


def draw_games(scenes: Sequence[Scene], count: int, seed: int = 0) -> list[Game]:
    """Games with scenes and targets drawn uniformly."""
    random = Random(seed)
    drawn = (random.choice(scenes) for _ in range(count))
    return [Game(i, scene, random.choice(scene.objects)) for i, scene in enumerate(drawn)]


def every_object(scenes: Sequence[Scene]) -> list[Game]:
    pairs = ((scene, thing) for scene in scenes for thing in scene.objects)
    return [Game(i, scene, thing) for i, (scene, thing) in enumerate(pairs)]


def new_objects(games: Sequence[Game], seed: int = 0) -> list[Game]:
    """The papers' New Object setting: one random target on each image of the training games."""
    random = Random(seed)
    scenes = {game.scene.id: game.scene for game in games}.values()
    return [Game(i, scene, random.choice(scene.objects)) for i, scene in enumerate(scenes)]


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


def reader_for(games: Sequence[Game]) -> Reader:
    return Reader({id(game.scene): game.scene for game in games}.values())


def _batches(games: Sequence[Game], size: int) -> Iterator[list[int]]:
    """Scenes of one size go together to save padding, and games on one image to share work."""
    order = sorted(
        range(len(games)), key=lambda i: (len(games[i].scene.objects), str(games[i].scene.id))
    )
    return (order[start : start + size] for start in range(0, len(order), size))


def _judged(games: Sequence[Game], dialogues: Sequence[Dialogue], guesser: Guesser) -> list[Game]:
    distinct = list(dict.fromkeys(dialogues))
    beliefs = dict(zip(distinct, guesser.believe(distinct), strict=True))
    played = []
    for game, dialogue in zip(games, dialogues, strict=True):
        belief = beliefs[dialogue]
        guess = dialogue.view.scene.objects[max(range(len(belief)), key=belief.__getitem__)]
        status = "success" if guess == game.target else "failure"
        played.append(replace(game, turns=dialogue.turns, guess=guess, status=status))
    return played


def guess_games(guesser: Guesser, games: Sequence[Game]) -> list[Game]:
    """The games with their dialogues as they stand, and this guesser's guess."""
    guessed, candidates = list(games), Candidates()
    for batch in _batches(games, BATCH):
        own = [games[index] for index in batch]
        dialogues = [Dialogue(candidates(g.scene), len(g.turns), turns=g.turns) for g in own]
        for index, game in zip(batch, _judged(own, dialogues, guesser), strict=True):
            guessed[index] = game
    return guessed


def play_games(
    agent: Agent,
    answerer: Answerer,
    games: Sequence[Game],
    questions: Questions,
    viewer: Viewer | None = None,
    batch_size: int = BATCH,
) -> list[Game]:
    """The questioner sees what `viewer` shows; the guesser always chooses among the candidates."""
    played, candidates = list(games), Candidates()
    for batch in track(list(_batches(games, batch_size)), "Playing"):
        own = [games[index] for index in batch]
        views = views_of(own, viewer or candidates)
        dialogues = self_play(
            agent.questioner, answerer, own, views, questions, agent.deterministic
        )
        if viewer is not None:
            dialogues = shown_candidates(own, dialogues, candidates)
        for index, game in zip(batch, _judged(own, dialogues, agent.guesser), strict=True):
            played[index] = game
    return played


def arena(
    agent: Agent, games: Sequence[Game], questions: Questions, noise: float = ARENA_NOISE
) -> list[Game]:
    return play_games(agent, ScriptedAnswerer(reader_for(games), noise), games, questions)


def simulate(games: Sequence[Game], seed: int = 0, noise: float = CROWD_NOISE) -> list[Game]:
    """The games with dialogues by scripted people, recorded as the official ones are."""
    reader = reader_for(games)
    crowd = Agent("crowd", ScriptedQuestioner(reader, seed), ScriptedGuesser(reader), False)
    played = play_games(crowd, ScriptedAnswerer(reader, noise, seed), games, "auto")
    return [replace(game, guess=None) for game in played]
