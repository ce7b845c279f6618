"""What lower precision does to success: agents in both precisions, on the same games.

    WHICHONE_DATA=... python benchmarks/precision.py AGENT...

Only a model that is at least 256 wide plays in lower precision by default, and only it uses int8.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

from whichone.data.coco import playable, read_coco
from whichone.evaluation.metrics import compare, measure
from whichone.evaluation.tracks import arena, draw_games
from whichone.play.agents import load_agent
from whichone.players.neural import NeuralQuestioner

scenes = playable(read_coco(Path(os.environ["WHICHONE_DATA"], "scenes/test.json.gz")))
games = draw_games(scenes, 23_785)
for agent in map(load_agent, sys.argv[1:]):
    players = (NeuralQuestioner(agent.questioner.model, bfloat16=on) for on in (True, False))
    low, full = (arena(replace(agent, questioner=player), games, 5) for player in players)
    won = measure(full).success
    print(f"{agent.name}: {won:.1f}% in float32; lower precision {compare(low, full)}", flush=True)
