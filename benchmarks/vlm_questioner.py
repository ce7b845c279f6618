"""examples/smolvlm.py beside the planner on the Photo track, for docs/evaluating.md.

    WHICHONE_DATA=... python benchmarks/vlm_questioner.py FOLDER [PHOTOGRAPHS] [--tune]

It plays every game of the first photographs, 30 by default, and saves the games in FOLDER.
"""

import os
import sys
from pathlib import Path

from photo_track import photo_games

from whichone import write_games
from whichone.evaluation.analysis import analyze_files, table_of
from whichone.evaluation.request import Request, evaluate

EXAMPLE = Path(__file__).parent.parent / "examples" / "smolvlm.py"


def report(data: Path, folder: Path, photographs: int, tune: bool) -> None:
    games = photo_games(data, tune)
    images = list(dict.fromkeys(game.scene.id for game in games))[:photographs]
    write_games((game for game in games if game.scene.id in images), folder / "games.jsonl")
    saved = {folder / "planner.jsonl": "planner", folder / "smolvlm.jsonl": f"{EXAMPLE}:agent"}
    for path, agent in saved.items():
        request = Request(folder / "games.jsonl", agent, "photo", photos=data / "photos")
        write_games(evaluate(request)[0], path)
    print(table_of(analyze_files(list(saved))).markdown())


if __name__ == "__main__":
    folder, *count = (word for word in sys.argv[1:] if word != "--tune")
    data = Path(os.environ["WHICHONE_DATA"])
    report(data, Path(folder), int(count[0]) if count else 30, "--tune" in sys.argv)
