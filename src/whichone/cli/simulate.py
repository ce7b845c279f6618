"""`whichone simulate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from whichone.allocator import tune_for_batches
from whichone.errors import InputError
from whichone.files import check_output_file
from whichone.progress import notice

GAMES_PER_IMAGE = 155_280 / 66_537  # As in the official data.


def simulate(
    instances: Annotated[Path, Argument(help="A COCO file, or a YOLO data.yaml or its folder.")],
    out: Annotated[Path, Option(help="The games, as JSON Lines; gzipped if the name ends in .gz.")],
    games: Annotated[
        int | None,
        Option(min=1, max=10_000_000, help="How many. By default 2.3 an image, at least 5,000."),
    ] = None,
    every_object: Annotated[
        bool, Option("--every-object", help="One game for each object, in place of --games.")
    ] = False,
    split: Annotated[
        str | None, Option(help="Of a YOLO set: train, val or test. By default all.")
    ] = None,
    seed: int = 0,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing file.")] = False,
) -> None:
    """Write games with scripted dialogues, in the official format."""
    from whichone.data.coco import playable
    from whichone.data.datasets import read_scenes
    from whichone.data.games import write_games
    from whichone.evaluation import tracks

    if games and every_object:
        raise InputError("Give --games or --every-object, not both.")
    check_output_file(out, overwrite)
    tune_for_batches()
    scenes = playable(read_scenes(instances, split=split))
    if not scenes:
        raise InputError(f"{instances}: the filter for 3 to 20 objects leaves no image.")
    count = games or max(5000, round(GAMES_PER_IMAGE * len(scenes)))
    blank = tracks.every_object(scenes) if every_object else tracks.draw_games(scenes, count, seed)
    write_games(tracks.simulate(blank, seed), out, overwrite)
    notice(f"Wrote {len(blank):,} scripted games on {len(scenes):,} images to {out}.")
