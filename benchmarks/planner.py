"""The figures of docs/planner.md.

    WHICHONE_DATA=... python benchmarks/planner.py noise|photo

`photo` runs the detector on 149 photographs, which takes minutes.
"""

import os
import sys
from pathlib import Path
from statistics import mean

from whichone.data.coco import playable, read_coco
from whichone.evaluation.photo import big_targets, detect_all, diagnose, play_detected
from whichone.evaluation.tracks import arena, draw_games, every_object
from whichone.language.phrasing import Reader
from whichone.play.agents import load_agent
from whichone.play.roles import Agent
from whichone.players.scripted import ScriptedGuesser, ScriptedQuestioner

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


def photo():
    tuned_on = {scene.id for scene in read_coco(DATA / "scenes" / "train.json.gz")}
    scenes = [s for s in read_coco(DATA / "photos" / "instances.json") if s.id not in tuned_on]
    games = big_targets(every_object(scenes))
    detections = detect_all(PLANNER, games, DATA / "photos")
    print(f"{len(games)} games on {len(detections)} photographs")
    for limit in (5, 8, "auto"):
        outcomes = play_detected(PLANNER, games, detections, limit)
        played, found = [outcome.game for outcome in outcomes], diagnose(outcomes)
        print(f"{limit} questions: {summary(played)}")
        print(f"  {found.detector_losses} of {found.losses} losses are the detector's")
        for band in found.bands:
            print("  {}-{}%: {} games, stated {:.1f}%, won {:.1f}%".format(*band))


if __name__ == "__main__":
    {"noise": noise, "photo": photo}[sys.argv[1]]()
