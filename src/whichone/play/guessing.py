"""An agent's guess in a match, where more is known than its guesser may be able to read."""

import dataclasses

import numpy as np

from whichone.belief import Belief
from whichone.play.roles import Agent
from whichone.players.dialogue import Dialogue

_LEAST = 0.02  # However sure a network is, the person's words must be able to change its mind.


def chances_of(agent: Agent, dialogue: Dialogue, start: Belief) -> list[float]:
    """Each candidate's chance of being the right guess. `start` is the belief before any event."""
    if not dialogue.view.scene.objects:
        return []
    if agent.weighs_evidence:
        return list(agent.guesser.believe([dialogue])[0])
    # It would take a question from an earlier scene for one about this, so we weigh those too.
    pinned = [turn for turn in dialogue.turns if getattr(turn.question, "chances", None)]
    turns = tuple(turn for turn in dialogue.turns if turn not in pinned)
    (own,) = agent.guesser.believe([dataclasses.replace(dialogue, turns=turns, evidence=())])
    evidence = (*pinned, *dialogue.evidence)
    belief = start.afresh(np.maximum(own, _LEAST if evidence else 0)).after(evidence)
    # A learned guesser must choose an object, and never suspects that the one meant is missing.
    in_view = start.after((*dialogue.turns, *dialogue.evidence)).chances[:-1].sum()
    return (belief.chances[:-1] * min(sum(own), in_view)).tolist()
