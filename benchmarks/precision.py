"""What bfloat16 does to success: the shipped questioners in both precisions, on the same games.

    WHICHONE_DATA=... python benchmarks/precision.py

A CPU without bfloat16 emulates it, with the same rounding.
"""

import os
from dataclasses import replace
from pathlib import Path

from whichone.data.coco import playable, read_coco
from whichone.evaluation.metrics import compare
from whichone.evaluation.tracks import arena, draw_games
from whichone.play.agents import load_agent
from whichone.players.neural import NeuralQuestioner

scenes = playable(read_coco(Path(os.environ["WHICHONE_DATA"], "scenes/test.json.gz")))
games = draw_games(scenes, 23_785)
for agent in map(load_agent, ("vdst", "ocvd", "ocvd-plus")):
    players = (NeuralQuestioner(agent.questioner.model, bfloat16=on) for on in (True, False))
    lead = compare(*(arena(replace(agent, questioner=player), games, 5) for player in players))
    print(f"{agent.name}: {lead.difference:+.2f} points, 95% interval {lead.interval}", flush=True)
