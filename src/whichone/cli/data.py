"""The commands `download`, `check` and `features import`."""

from pathlib import Path
from typing import Annotated

import typer

from whichone.progress import notice

_PROBLEMS_SHOWN = 20


def download(
    out: Annotated[Path, typer.Option(help="The folder for the three files.")] = Path("data"),
    mirror: Annotated[
        str | None,
        typer.Option(help="Another address that holds guesswhat.{train,valid,test}.jsonl.gz."),
    ] = None,
    retries: Annotated[int, typer.Option(min=0, help="Further tries for each file.")] = 3,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Fetch files that are already there, too.")
    ] = False,
) -> None:
    """Download the official GuessWhat?! games."""
    from whichone.data import download as games

    source = games.OFFICIAL if mirror is None else mirror
    for path, count in games.download(out, source, retries, overwrite):
        print(f"{path}: {count:,} games", flush=True)
    notice(games.PHOTOGRAPHS)


def check(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="Games, data folders, COCO or YOLO sets, features, object lists, stores."
        ),
    ],
    every: Annotated[
        bool, typer.Option("--all", help=f"List every problem, not {_PROBLEMS_SHOWN} a file.")
    ] = False,
) -> None:
    """Say what each file holds, and list what is wrong with it."""
    from whichone.data import check as checker

    sound = True
    for path in files:
        report = checker.check(path)
        count = len(report.problems)
        shown = report.problems if every else report.problems[:_PROBLEMS_SHOWN]
        lines = report.holds + [f"problem: {problem}" for problem in shown]
        if len(shown) < count:
            lines.append(f"and {count - len(shown):,} more, which --all lists")
        _show(f"{path}: " + (f"{count:,} problem{'s' * (count > 1)}" if count else "ok"), lines)
        sound &= not count
    if not sound:
        raise typer.Exit(1)


def import_features(
    files: Annotated[list[Path], typer.Argument(help="Bottom-up TSV, LXMERT TSV, or VDST's HDF5.")],
    out: Annotated[Path, typer.Option(help="The region store to write, a folder.")],
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="Leave out damaged rows, and list them.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the store.")] = False,
) -> None:
    """Merge feature files of other tools into one region store."""
    from whichone.data.check import describe_store
    from whichone.data.features import read_features
    from whichone.data.regions import RegionStore, write_store

    skipped: list[str] = []
    duplicates: list[str] = []
    views = read_features(files, skipped if skip_bad_rows else None, duplicates)
    try:
        write_store(out, views, overwrite=overwrite)
    finally:
        for problem in skipped + duplicates:
            notice(f"Skipped {problem}")
    lines = describe_store(RegionStore(out))
    if skipped or duplicates:
        lines.append(f"rows left out: {len(skipped):,} bad, {len(duplicates):,} duplicate")
    _show(f"Wrote {out}", lines)


def _show(title: str, lines: list[str]) -> None:
    for line in [title, *(f"  {line}" for line in lines)]:
        # These lines quote the files, whose text must not steer the terminal.
        print("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line), flush=True)
