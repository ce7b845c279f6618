"""`whichone reproduce` and `whichone rebuild`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from whichone.allocator import tune_for_batches
from whichone.cli.train import Regions, Settings

Out = Annotated[Path, Option(help="Where everything goes. The same command resumes it.")]


def reproduce(
    data: Annotated[
        Path,
        Argument(help="A folder with train, valid and test: as games, COCO files or a YOLO set."),
    ],
    out: Out,
    preset: Literal["small", "paper"] = "small",
    quick: Annotated[
        bool, Option("--quick", help="A first try in a few minutes. Its figures mean little.")
    ] = False,
    regions: Regions = None,
    photos: Annotated[Path | None, Option(help="Photographs for the figures.")] = None,
    seeds: Annotated[int, Option(min=1, max=20, help="For every questioner.")] = 3,
    side_games: Annotated[
        int | None, Option(min=1, help="The most games for cells other than greedy New Game.")
    ] = None,
    successful_only: Annotated[
        bool, Option("--successful-only", help="Only test games recorded as won, as in OCVD.")
    ] = False,
    only: Annotated[
        list[str] | None,
        Option(metavar="MODEL[:SEED]", help="Do just this model's stages, and write no report."),
    ] = None,
    settings: Settings = None,
) -> None:
    """Train and measure every model of the papers' tables, and write the report."""
    from whichone.experiments.reproduce import reproduce as run
    from whichone.experiments.study import Options

    tune_for_batches()
    beam_games = 2000 if preset == "small" else None
    options = Options(
        preset, seeds, regions, successful_only, None, side_games, beam_games, (*(settings or ()),)
    )
    if report := run(data, out, options, quick, photos, only or ()):
        print(report)


def rebuild(
    scenes: Annotated[Path, Argument(help="A folder with train, valid and test as COCO scenes.")],
    out: Out,
    only: Annotated[
        list[str] | None, Option(metavar="AGENT", help="Train just this one, and measure nothing.")
    ] = None,
) -> None:
    """Train the agents that ship with whichone, and measure them in the Arena."""
    from whichone.experiments.rebuild import rebuild as run

    tune_for_batches()
    print(run(scenes, out, only or ()))
