"""The `whichone` command."""

import atexit
import gc
import signal
import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from whichone.cli import bench, data, evaluate, extract, play, reproduce, serve, simulate, train
from whichone.errors import InputError
from whichone.play.importing import home_of, import_code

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
    modules: Annotated[
        list[str] | None,
        typer.Option("--import", metavar="FILE|MODULE", help="Import Python code of yours first."),
    ] = None,
) -> None:
    for name in modules or ():
        sys.path.append(home_of(name))  # For what it imports later on.
        import_code(name)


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
app.command()(evaluate.losses)
app.command()(bench.bench)
app.command()(reproduce.reproduce)
app.command()(reproduce.rebuild)
app.command()(data.download)
app.command()(data.check)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # Labels may hold what the terminal cannot show.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Unwind as for Ctrl-C, so that a plain `kill` leaves no draft and no lock.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    atexit.register(gc.freeze)  # Or Python would search all of PyTorch's objects as it exits.
    try:
        app()
    except InputError as error:
        sys.exit(f"whichone: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"whichone: {place}{error.strerror or error}")
