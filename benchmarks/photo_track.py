"""Every shipped agent on the Photo track, for docs/results.md.

    WHICHONE_DATA=... python benchmarks/photo_track.py

It gives what `whichone eval --photos` gives, but detects each photograph once for all agents.
"""

import os
from pathlib import Path

from whichone.data.coco import read_coco
from whichone.evaluation.metrics import measure
from whichone.evaluation.photo import big_targets, detect_all, diagnose, play_detected
from whichone.evaluation.tracks import every_object
from whichone.experiments.tables import success
from whichone.play.agents import SHIPPED, load_agent

data = Path(os.environ["WHICHONE_DATA"])
tuned_on = {scene.id for scene in read_coco(data / "scenes/train.json.gz")}
scenes = [scene for scene in read_coco(data / "photos/instances.json") if scene.id not in tuned_on]
games = big_targets(every_object(scenes))
detections = detect_all(load_agent("planner"), games, data / "photos")
for name in SHIPPED:
    for limit in (5, 8, "auto"):
        outcomes = play_detected(load_agent(name), games, detections, limit)
        metrics, found = measure([outcome.game for outcome in outcomes]), diagnose(outcomes)
        print(
            f"{name}, {limit}: {success([metrics])} in {metrics.mean_questions:.1f} questions; "
            f"{found.detector_losses} of {found.losses} losses are the detector's"
        )
