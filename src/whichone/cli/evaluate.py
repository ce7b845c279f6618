"""`whichone eval`, `analyze` and `losses`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from whichone.allocator import tune_for_batches
from whichone.cli.train import Regions
from whichone.errors import InputError
from whichone.evaluation.tables import SUFFIXES, Format
from whichone.files import atomic, check_output_file
from whichone.play.agents import DEFAULT_AGENT
from whichone.play.importing import home_of, is_import_path
from whichone.progress import notice

Json = Annotated[bool, Option("--json", help="Print JSON. Its rates are percentages.")]


def evaluate(
    games: Annotated[Path, Argument(help="Games whose scenes and targets are played anew.")],
    agent: Annotated[
        str, Option(help="A shipped agent, a run's folder, or yours as FILE.py:NAME.")
    ] = DEFAULT_AGENT,
    track: Annotated[
        Literal["arena", "protocol", "photo"] | None,
        Option(help="By default arena; photo with --photos; protocol with --regions."),
    ] = None,
    questions: Annotated[str, Option(help="How many to ask, or auto.")] = "5",
    decoding: Literal["greedy", "sampling", "beam"] = "greedy",
    beam_width: Annotated[int, Option(min=1, max=200)] = 20,
    answer_noise: Annotated[
        float | None,
        Option(min=0, max=1, help="The share of wrong answers. By default 0.1 in the arena."),
    ] = None,
    photos: Annotated[Path | None, Option(help="The games' photographs, on any track.")] = None,
    detector: Annotated[str | None, Option(help="For the photo track: a name or folder.")] = None,
    regions: Regions = None,
    oracle: Annotated[Path | None, Option(help="The protocol track's Oracle.")] = None,
    answerer: Annotated[str | None, Option(help="An answerer of yours, as FILE.py:NAME.")] = None,
    guesser: Annotated[
        str | None, Option(help="Another guesser: a shipped agent's, a folder, or FILE.py:NAME.")
    ] = None,
    new_object: Annotated[
        bool, Option("--new-object", help="One new random target on each image.")
    ] = False,
    successful_only: Annotated[
        bool, Option("--successful-only", help="Only games recorded as won, as in OCVD's paper.")
    ] = False,
    first: Annotated[int | None, Option(min=1, help="Play only the first N games.")] = None,
    seed: int = 0,
    float32: Annotated[
        bool, Option("--float32", help="Play a wide model in full precision on any hardware.")
    ] = False,
    save: Annotated[Path | None, Option(help="Write the played games here.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the --save file.")] = False,
    as_json: Json = False,
) -> None:
    """Measure an agent by self-play."""
    from whichone.data.games import write_games
    from whichone.evaluation.processes import is_main_process
    from whichone.evaluation.request import Request
    from whichone.evaluation.request import evaluate as run
    from whichone.play.match import read_questions

    if save:
        check_output_file(save, overwrite)
    sys.path += [home_of(str(name)) for name in (agent, answerer, guesser) if is_import_path(name)]
    tune_for_batches()
    request = Request(
        games=games,
        agent=agent,
        track=track or ("photo" if photos else "protocol" if regions else "arena"),
        questions=read_questions(questions),
        decoding=decoding,
        beam_width=beam_width,
        noise=answer_noise,
        photos=photos,
        detector=detector,
        regions=regions,
        oracle=oracle,
        guesser=guesser,
        answerer=answerer,
        new_object=new_object,
        successful_only=successful_only,
        first=first,
        seed=seed,
        float32=float32,
    )
    played, result = run(request)
    if is_main_process():
        _show(result, as_json)
        if save:
            write_games(played, save, overwrite)


def analyze(
    games: Annotated[list[Path], Argument(help="Files of recorded games, human or model.")],
    form: Annotated[
        Format | None,
        Option("--format", help="Give one table. Three or more files give Markdown unasked."),
    ] = None,
    out: Annotated[Path | None, Option(help="Write the table to a .md, .csv or .tex file.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the --out file.")] = False,
    as_json: Json = False,
) -> None:
    """Give the metrics of recorded games, and compare files of the same games."""
    from whichone.evaluation.analysis import analyze_files, analyze_one, cautions, table_of

    if as_json and (form or out):
        raise InputError("--json gives no table, so it goes with neither --format nor --out.")
    if out:
        _check_output(out, overwrite, games)
        if not (form := form or SUFFIXES.get(out.suffix.lower())):
            raise InputError(f"{out} must end in .md, .csv or .tex, unless --format is given.")
    if len(games) <= 2 and not form:
        _show(analyze_one(*games), as_json)
        return
    results = analyze_files(games)
    text = (
        json.dumps(results) + "\n" if as_json else table_of(results).written_as(form or "markdown")
    )
    if out:
        # By a byte-order mark, spreadsheets know a CSV file for UTF-8.
        _write(out, "\ufeff" * (form == "csv") + text, overwrite)
    else:
        print(text, end="")
    if out or form == "csv":
        for caution in cautions(results):
            notice(caution)


def losses(
    games: Annotated[Path, Argument(help="Played games, as `eval --save` writes them.")],
    out: Annotated[Path, Option(help="The HTML page to write.")],
    photos: Annotated[
        Path | None, Option(help="The games' photographs. Without them, the boxes are drawn.")
    ] = None,
    most: Annotated[int, Option(min=1, max=1000, help="How many to show of each cause.")] = 25,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the page.")] = False,
) -> None:
    """Write a page of the lost games, each with its cause."""
    from whichone.evaluation.analysis import read_with_settings
    from whichone.evaluation.page import page_of_losses
    from whichone.play.batch import require_targets

    _check_output(out, overwrite, [games])
    played, settings = read_with_settings(games)
    require_targets(played, games)
    if all(game.status == "incomplete" for game in played):
        raise InputError(f"{games} holds no finished games. Play them with `whichone eval --save`.")
    if photos is None and settings.get("photos", "none") != "none":
        notice(f"Add --photos {settings['photos']!r} to see the photographs.")
    _write(out, page_of_losses(played, games.name, settings, most, photos), overwrite)
    print(out)


def _check_output(out: Path, overwrite: bool, inputs: list[Path]) -> None:
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} holds the games themselves. Choose another name.")
    check_output_file(out, overwrite)


def _write(out: Path, text: str, overwrite: bool) -> None:
    with atomic(out, overwrite) as draft:
        draft.write_text(text, "utf-8", errors="replace")


_RATES = {
    "answer_noise", "success", "interval", "repeated", "repeated_meaning", "well_formed",
    "lexical_diversity", "question_diversity", "strategy", "unanswered",
}  # fmt: skip


def _show(result: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(result))
        return
    for name, value in result.items():
        lines = _lines(name, value)
        for label, line in zip([name.replace("_", " "), *[""] * len(lines)], lines, strict=False):
            print(f"{label:20}{line}")


def _lines(name: str, value: Any) -> list[str]:
    match name:
        case "settings":
            from whichone.evaluation.settings import described

            return [described(value)]
        case "interval":
            return [f"{value[0]:.1f}% to {value[1]:.1f}% (95%)"]
        case "question_types":
            return [f"{share:5.1f}%  {kind}" for kind, share in value.items() if share]
        case "success_by_objects":
            return [
                f"{rate:5.1f}%  {size} objects, {n:,} games" for size, (n, rate) in value.items()
            ]
        case "calibration":
            return [
                "{success:5.1f}%  stated {stated:.1f}%, {games} games".format(**b) for b in value
            ]
        case "paired":
            return [
                "{difference:+.2f} points against {second}".format(**value),
                "{interval[0]:+.2f} to {interval[1]:+.2f} (95%), p = {p_value:.2g}".format(**value),
                "{only_first:,} won only here, {only_second:,} only there".format(**value),
                *(f"Not like for like: {difference}" for difference in value["unlike"]),
            ]
    return [f"{value:.4g}%" if name in _RATES else str(value)]
