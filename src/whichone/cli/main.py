"""The `whichone` command."""

import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from whichone.cli import bench, data, evaluate, extract, play, reproduce, serve, simulate, train
from whichone.errors import InputError

app = typer.Typer(
    help="Finds out which object in a picture you mean, by asking yes/no questions.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"whichone {version('whichone')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


app.command()(play.play)
app.command()(serve.serve)
features = typer.Typer(help="Make a store of region features.", no_args_is_help=True)
app.add_typer(features, name="features")
features.command("import")(data.import_features)
features.command()(extract.extract)
app.command()(simulate.simulate)
app.command()(train.train)
app.command("eval")(evaluate.evaluate)
app.command()(evaluate.analyze)
app.command()(bench.bench)
app.command()(reproduce.reproduce)
app.command()(reproduce.rebuild)
app.command()(data.download)
app.command()(data.check)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # Labels may hold what the terminal cannot show.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except InputError as error:
        sys.exit(f"whichone: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"whichone: {place}{error.strerror or error}")
