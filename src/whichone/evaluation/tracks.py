"""Batched self-play on many games, and the games that the tracks are played on."""

from collections.abc import Callable, Sequence
from itertools import chain
from random import Random

from msgspec.structs import replace

from whichone.evaluation.processes import shared_map
from whichone.game import Answer, Game, Scene
from whichone.language.phrasing import Reader
from whichone.language.readable import require_answered
from whichone.language.rewording import in_script
from whichone.play.batch import judged, play_batch
from whichone.play.checks import checked_beliefs
from whichone.play.loop import Questions
from whichone.play.notes import Settings, with_settings
from whichone.play.roles import Agent, Answerer, Guesser
from whichone.play.viewers import Candidates, Stored, Viewer, views_of
from whichone.players.dialogue import Dialogue
from whichone.players.referee import Photos, Referee
from whichone.players.scripted import (
    ARENA_NOISE,
    ScriptedAnswerer,
    ScriptedGuesser,
    ScriptedQuestioner,
)
from whichone.progress import track

CROWD_NOISE = 0.05
"""How often the scripted crowd of `simulate` gives a wrong answer."""
BATCH = 512
PHOTOS_IN_MEMORY = 32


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


def _in_batches(
    work: Callable[[list[Game]], list[Game]],
    games: Sequence[Game],
    size: int,
    viewer: Viewer | None = None,
) -> list[Game]:
    """Scenes of one size go together to save padding, and games on one image to share work."""
    order = sorted(
        range(len(games)), key=lambda i: (len(games[i].scene.objects), str(games[i].scene.id))
    )
    batches = [[games[i] for i in order[at : at + size]] for at in range(0, len(order), size)]

    def in_turn(share: Sequence[list[Game]]) -> list[list[Game]]:
        results = []
        for coming, batch in enumerate(track(share, "Playing"), 1):
            if isinstance(viewer, Stored) and coming < len(share):
                viewer.store.prefetch(share[coming])
            results.append(work(batch))
        return results

    done = shared_map(in_turn, batches)
    by_place = dict(zip(order, chain.from_iterable(done), strict=True))
    return [by_place[place] for place in range(len(games))]


def play_games(
    agent: Agent,
    answerer: Answerer,
    games: Sequence[Game],
    questions: Questions,
    viewer: Viewer | None = None,
    batch_size: int = BATCH,
    photos: Photos | None = None,
    explain: bool = False,
) -> list[Game]:
    """The games played anew, in their order."""
    return _in_batches(
        lambda batch: play_batch(agent, answerer, batch, questions, viewer, photos, explain),
        games,
        min(batch_size, PHOTOS_IN_MEMORY) if photos else batch_size,
        viewer,
    )


def guess_games(guesser: Guesser, games: Sequence[Game]) -> list[Game]:
    """The games with their dialogues as they stand, and this guesser's guess."""

    def guess(batch: list[Game]) -> list[Game]:
        shown = zip(batch, views_of(batch, Candidates()), strict=True)
        dialogues = [Dialogue(view, len(game.turns), turns=game.turns) for game, view in shown]
        return judged(batch, dialogues, checked_beliefs(guesser.believe(dialogues), dialogues))

    return _in_batches(guess, games, BATCH)


def referee_for(
    agent: Agent, reader: Reader, noise: float, seed: int = 0, photos: Photos | None = None
) -> Answerer:
    if agent.scripted:
        return ScriptedAnswerer(reader, noise, seed)
    return Referee(reader, noise, seed, photos)


def took_free_english(played: Sequence[Game], reader: Reader) -> bool:
    """Whether any yes or no was to a question that the script cannot read in any wording."""
    asked = {t.question for game in played for t in game.turns if t.answer is not Answer.NA}
    return not all(in_script(question, reader) for question in asked)


def who_answered(agent: Agent, played: Sequence[Game], free_english: bool) -> str:
    """The referee's name in a result. Games that it mostly left unanswered are refused."""
    if not agent.scripted:
        require_answered(played, agent.name)
    return "scripted and free English" if free_english else "scripted"


def arena(
    agent: Agent, games: Sequence[Game], questions: Questions, noise: float = ARENA_NOISE
) -> list[Game]:
    reader = Reader.of_games(games)
    played = play_games(agent, referee_for(agent, reader, noise), games, questions, explain=True)
    settings: Settings = {
        "agent": agent.name,
        "track": "arena",
        "question_limit": questions,
        "answerer": who_answered(agent, played, took_free_english(played, reader)),
        "answer_noise": round(100 * noise, 6),
        "seed": 0,
    }
    return with_settings(played, settings)


def simulate(games: Sequence[Game], seed: int = 0, noise: float = CROWD_NOISE) -> list[Game]:
    """The games with dialogues by scripted people, recorded as the official ones are."""
    reader = Reader.of_games(games)
    crowd = Agent("crowd", ScriptedQuestioner(reader, seed), ScriptedGuesser(reader), False)
    played = play_games(crowd, ScriptedAnswerer(reader, noise, seed), games, "auto")
    return [replace(game, guess=None) for game in played]
