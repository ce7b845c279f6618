"""The figures of docs/planner.md.

WHICHONE_DATA=... python benchmarks/planner.py noise|speed
"""

import os
import sys
import time
from pathlib import Path
from random import Random
from statistics import mean

from whichone import Box, Object, Scene, start
from whichone.data.coco import playable, read_coco
from whichone.evaluation.tracks import arena, draw_games, play_games
from whichone.language.phrasing import Reader
from whichone.play.agents import load_agent
from whichone.play.roles import Agent
from whichone.play.viewers import Degraded
from whichone.players.scripted import ScriptedAnswerer, ScriptedGuesser, ScriptedQuestioner

DATA = Path(os.environ["WHICHONE_DATA"])
PLANNER = load_agent("planner")


def summary(games):
    won = mean(game.status == "success" for game in games)
    return f"{won:.1%} in {mean(len(game.turns) for game in games):.1f}"


def noise():
    games = draw_games(playable(read_coco(DATA / "scenes" / "test.json.gz")), 3000)
    reader = Reader(game.scene for game in games)
    for rate in (0, 0.05, 0.1, 0.2):
        scripted = Agent("scripted", ScriptedQuestioner(reader), ScriptedGuesser(reader), False)
        for agent in (PLANNER, scripted):
            results = [summary(arena(agent, games, limit, rate)) for limit in (5, 8, "auto")]
            print(f"noise {rate:.0%}, {agent.name}:", "; ".join(results), flush=True)


def speed():
    scenes = playable(read_coco(DATA / "scenes" / "test.json.gz"))[:400]
    games = draw_games(scenes, 1000)
    answerer = ScriptedAnswerer(Reader.of_games(games))
    for name, viewer in (("Exact", None), ("Rough", Degraded(scenes))):
        started = time.perf_counter()
        play_games(PLANNER, answerer, games, 5, viewer)
        print(f"{name} boxes: {1000 * (time.perf_counter() - started) / len(games):.1f} ms a game")

    random, words = Random(0), [f"word{number}" for number in range(30)]
    things = [
        Object(i, f"part{i % 20}", Box(*random.sample(range(20, 500), 4)), random.sample(words, 10))
        for i in range(100)
    ]
    started = time.perf_counter()
    start(Scene(1000, 1000, things))
    print(f"100 objects with 10 attributes: {time.perf_counter() - started:.2f} s to start")


if __name__ == "__main__":
    {"noise": noise, "speed": speed}[sys.argv[1]]()
