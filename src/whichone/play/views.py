"""What an agent is shown of a perceived photo, in a person's match and on the Photo track alike."""

import dataclasses
from typing import NamedTuple

from msgspec.structs import replace

from whichone.game import View
from whichone.play.roles import Agent
from whichone.players.dialogue import Dialogue

CONFIDENT = 0.3
"""The least chance of a detection that is shown to an agent that takes all at face value."""


class Views(NamedTuple):
    regions: View
    """What the questioner asks about."""
    candidates: View
    """What the guesser chooses among. The same view, unless the questioner reads features."""

    def with_candidates(self, candidates: View) -> "Views":
        return Views(candidates if self.regions is self.candidates else self.regions, candidates)


def views_for(agent: Agent, perceived: View, detector: str | None = None) -> Views:
    """The part of what was found that this agent can use."""
    if agent.weighs_evidence:
        return Views(perceived, perceived)
    scene = perceived.scene
    unknown = agent.unknown_labels(scene)
    sure = [thing for thing in scene.objects if thing.confidence >= CONFIDENT]
    known = [thing for thing in sure if thing.confidence == 1 or thing.label not in unknown]
    candidates = replace(perceived, scene=replace(scene, objects=tuple(known or sure)))
    if not agent.detector or perceived.photo is None:
        return Views(candidates, candidates)
    from whichone.vision.detector import load_detector

    (regions,) = load_detector(detector or agent.detector).regions([perceived.photo])
    return Views(replace(regions, photo=perceived.photo), candidates)


def for_guesser(dialogue: Dialogue, views: Views) -> Dialogue:
    """The questioner's dialogue as its guesser takes it: about the candidates."""
    if dialogue.view is views.candidates:
        return dialogue
    return dataclasses.replace(dialogue, view=views.candidates, memory=None)
