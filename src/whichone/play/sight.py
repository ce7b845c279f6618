"""What an agent gets to see of a photograph, in a person's match and on the Photo track alike."""

import dataclasses
from math import exp
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from whichone.game import MAX_OBJECTS, Object, Scene, View
from whichone.play.roles import Agent
from whichone.players.dialogue import Dialogue
from whichone.players.planner import Planner
from whichone.vision.detector import DEFAULT_DETECTOR, load_detector

if TYPE_CHECKING:
    from PIL.Image import Image

CONFIDENT = 0.7
"""The least score of a detection that is shown to an agent that takes all at face value."""
DOUBTFUL = 0.2
"""The least for the planner, which weighs each detection by its confidence."""
_LEAST_CHANCE = 0.05

# DETR's scores run high: half of its detections at 0.9 match no annotated object, and tiny ones
# fewer still. These map the log-odds of its score to those of a match (see docs/planner.md).
_SLOPE, _OFFSET, _TINY_OFFSET = 0.85, -1.6, -1.2
_TINY = 0.003  # As a share of the picture.


class Sight(NamedTuple):
    regions: View
    """What the questioner asks about."""
    candidates: View
    """What the guesser chooses among. The same view, unless the questioner reads features."""


def detect(agent: Agent, photo: "Image", detector: str | None = None) -> View:
    """All that a detector makes of the photo, with features if the agent was trained on them."""
    if agent.detector:
        return load_detector(detector or agent.detector).regions([photo])[0]
    return View(load_detector(detector or DEFAULT_DETECTOR).detect(photo, threshold=DOUBTFUL))


def sight_of(agent: Agent, detected: View, detector: str | None = None) -> Sight:
    """The part of a detector's findings that this agent can use."""
    scene = detected.scene
    if isinstance(agent.guesser, Planner):
        scene = _at_least(calibrated(_at_least(scene, DOUBTFUL), detector), _LEAST_CHANCE)
    else:
        scene = _at_least(scene, CONFIDENT)
    candidates = View(scene)
    return Sight(detected if agent.detector else candidates, candidates)


def _at_least(scene: Scene, confidence: float) -> Scene:
    kept = [thing for thing in scene.objects if thing.confidence >= confidence]
    return replace(scene, objects=tuple(kept[:MAX_OBJECTS]))


def calibrated(scene: Scene, detector: str | None = None) -> Scene:
    """Detections whose confidence is the chance of being real, if the detector is the default."""
    if detector not in (None, DEFAULT_DETECTOR):
        return scene
    things = (replace(thing, confidence=_chance(thing, scene)) for thing in scene.objects)
    return replace(scene, objects=tuple(things))


def _chance(thing: Object, scene: Scene) -> float:
    if thing.confidence >= 1:
        return 1.0
    tiny = 1 / (1 + (thing.box.area / (_TINY * scene.width * scene.height)) ** 2)
    odds = (thing.confidence / (1 - thing.confidence)) ** _SLOPE
    odds *= exp(_OFFSET + _TINY_OFFSET * tiny)
    return odds / (1 + odds)


def for_guesser(dialogue: Dialogue, sight: Sight) -> Dialogue:
    """The questioner's dialogue as its guesser takes it: about the candidates, with no prior."""
    memory = dialogue.memory if dialogue.view is sight.candidates else None
    return dataclasses.replace(dialogue, view=sight.candidates, prior=None, memory=memory)
