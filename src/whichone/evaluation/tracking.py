"""Whether a questioner's belief really follows the answers."""

from collections.abc import Sequence
from random import Random

import torch
from msgspec import Struct

from whichone.game import Game, Turn
from whichone.models.questioner import QuestionGenerator
from whichone.play.viewers import Viewer, target_regions
from whichone.players.dialogue import Dialogue
from whichone.players.neural import TeacherForcing

_BATCH = 512


class Tracking(Struct, frozen=True):
    """The mean belief in the regions that show the target, over the games that have any."""

    start: float
    end: float
    shuffled: float
    """At the end, if each round's answers are dealt out among the games at random."""


def measure_tracking(model: QuestionGenerator, played: Sequence[Game], viewer: Viewer) -> Tracking:
    """From games that the model played, all with the same number of questions."""
    random = Random(0)
    rounds = [
        [game.turns[index].answer for game in played] for index in range(len(played[0].turns))
    ]
    dealt = zip(*(random.sample(answers, len(answers)) for answers in rounds), strict=True)
    shuffled = [
        tuple(Turn(turn.question, answer) for turn, answer in zip(game.turns, answers, strict=True))
        for game, answers in zip(played, dealt, strict=True)
    ]
    true = _belief_in_target(model, played, [game.turns for game in played], viewer)
    return Tracking(true[0], true[-1], _belief_in_target(model, played, shuffled, viewer)[-1])


@torch.inference_mode()
def _belief_in_target(
    model: QuestionGenerator,
    games: Sequence[Game],
    turns: Sequence[tuple[Turn, ...]],
    viewer: Viewer,
) -> list[float]:
    chances = []
    for first in range(0, len(games), _BATCH):
        batch = list(zip(games[first : first + _BATCH], turns[first : first + _BATCH], strict=True))
        dialogues = [Dialogue(viewer(game.scene), len(said), turns=said) for game, said in batch]
        beliefs = TeacherForcing(model).read(dialogues).beliefs.cpu()
        shows = torch.tensor(
            target_regions([game for game, _ in batch], dialogues, beliefs.shape[2])
        )
        chances.append((beliefs * shows[:, None]).sum(2)[shows.any(1)])
    return torch.cat(chances).mean(0).tolist()
