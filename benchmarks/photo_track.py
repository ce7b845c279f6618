"""The Photo track, for docs/results.md and docs/planner.md.

    WHICHONE_DATA=... python benchmarks/photo_track.py [--tune] [AGENT ...]

It gives what `whichone eval --photos` gives, but perceives each photograph once for all agents and
question limits. `--tune` takes the photographs that settings were tuned on.
"""

import os
import sys
from pathlib import Path

from whichone.data.coco import read_coco
from whichone.evaluation.metrics import measure
from whichone.evaluation.photo import big_targets, diagnose, perceive_all, play_photos
from whichone.evaluation.tracks import every_object
from whichone.experiments.tables import success
from whichone.play.agents import SHIPPED, load_agent


def photo_games(data: Path, tune: bool = False):
    tuned_on = {scene.id for scene in read_coco(data / "scenes/train.json.gz")}
    scenes = [s for s in read_coco(data / "photos/instances.json") if (s.id in tuned_on) == tune]
    return big_targets(every_object(scenes))


def report(data: Path, tune: bool = False, agents=("planner",), limits=(8, "auto")) -> None:
    games = photo_games(data, tune)
    perceived = list(perceive_all(games, data / "photos"))
    print(f"Photo track: {len(games)} games on {len(perceived)} photographs")
    for name in agents:
        for limit in limits:
            outcomes = play_photos(load_agent(name), games, perceived, limit)
            metrics, found = measure([outcome.game for outcome in outcomes]), diagnose(outcomes)
            print(
                f"{name}, {limit}: {success([metrics])} in {metrics.mean_questions:.1f} questions; "
                f"{found.detector_losses} of {found.losses} losses are the detector's",
                flush=True,
            )
            for band in found.bands if name == "planner" else ():
                print("  {}-{}%: {} games, stated {:.1f}%, won {:.1f}%".format(*band))


if __name__ == "__main__":
    names = [word for word in sys.argv[1:] if word != "--tune"] or SHIPPED
    report(Path(os.environ["WHICHONE_DATA"]), "--tune" in sys.argv, names, (5, 8, "auto"))
