"""What an agent gets to see of a photograph, in a person's match and on the Photo track alike."""

import dataclasses
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from whichone.game import MAX_OBJECTS, View
from whichone.play.roles import Agent
from whichone.players.dialogue import Dialogue
from whichone.players.planner import Planner

if TYPE_CHECKING:
    from PIL.Image import Image

CONFIDENT = 0.7
"""The least confidence of a detection that is shown to an agent that takes all at face value."""
DOUBTFUL = 0.2
"""The least for the planner, which weighs each detection by its confidence."""


class Sight(NamedTuple):
    regions: View
    """What the questioner asks about."""
    candidates: View
    """What the guesser chooses among. The same view, unless the questioner reads features."""


def detect(agent: Agent, photo: "Image", detector: str | None = None) -> View:
    """All that a detector makes of the photo, with features if the agent was trained on them."""
    from whichone.vision.detector import DEFAULT_DETECTOR, load_detector

    if agent.detector:
        return load_detector(detector or agent.detector).regions([photo])[0]
    return View(load_detector(detector or DEFAULT_DETECTOR).detect(photo, threshold=DOUBTFUL))


def sight_of(agent: Agent, detected: View) -> Sight:
    """The part of a detector's findings that this agent can use."""
    least = DOUBTFUL if isinstance(agent.guesser, Planner) else CONFIDENT
    kept = [thing for thing in detected.scene.objects if thing.confidence >= least]
    candidates = View(replace(detected.scene, objects=tuple(kept[:MAX_OBJECTS])))
    return Sight(candidates if detected.features is None else detected, candidates)


def for_guesser(dialogue: Dialogue, sight: Sight) -> Dialogue:
    """The questioner's dialogue as its guesser takes it: about the candidates, with no prior."""
    memory = dialogue.memory if dialogue.view is sight.candidates else None
    return dataclasses.replace(dialogue, view=sight.candidates, prior=None, memory=memory)
