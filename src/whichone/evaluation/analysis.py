"""`analyze`: the figures of files of games, each paired with the first, and one table of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from whichone.data.games import read_games
from whichone.errors import InputError
from whichone.evaluation.metrics import compare, measure
from whichone.evaluation.settings import described, settings_of, shown, unlike_names
from whichone.evaluation.tables import Number, Table
from whichone.game import Game

Result = dict[str, Any]

_FIGURES = {
    "Questions": "mean_questions",
    "Repeated": "repeated",
    "Repeated meaning": "repeated_meaning",
    "Unanswered": "unanswered",
}


def read_with_settings(path: Path) -> tuple[list[Game], dict[str, Any]]:
    games = read_games(path)
    try:
        return games, settings_of(games)
    except InputError as error:
        raise InputError(f"{path}, {error}") from None


def _result_of(path: Path, games: Sequence[Game], settings: dict[str, Any]) -> Result:
    result = {"source": str(path), **({"settings": settings} if settings else {})}
    return result | msgspec.to_builtins(measure(games))


def analyze_one(path: Path, other: Path | None = None) -> Result:
    """With another agent's play of the same games, it has `paired`: its own lead over that."""
    games, settings = read_with_settings(path)
    result = _result_of(path, games, settings)
    if other is not None:
        paired = msgspec.to_builtins(compare(games, read_with_settings(other)[0]))
        result["paired"] = {"second": str(other), **paired}
    return result


def analyze_files(paths: Sequence[Path]) -> list[Result]:
    """A later file that holds the first's games has `paired`: its own success less the first's."""
    first, settings = read_with_settings(paths[0])
    results = [_result_of(paths[0], first, settings)]
    for path in paths[1:]:
        games, settings = read_with_settings(path)
        results.append(_result_of(path, games, settings))
        try:
            paired = msgspec.to_builtins(compare(games, first))
        except InputError:  # Other games, as the table will say.
            continue
        results[-1]["paired"] = {"second": str(paths[0]), **paired}
    return results


def table_of(results: Sequence[Result]) -> Table:
    """A row for each file, and a column for each setting in which the files differ."""
    runs = [result.get("settings", {}) for result in results]
    unlike, is_paired = unlike_names(runs), any("paired" in result for result in results)
    header = ["File", "Agent", *(name.replace("_", " ").capitalize() for name in unlike)]
    header += ["Games", "Success", "From", "To", *_FIGURES]
    header += ["Lead", "Lead from", "Lead to", "p"] * is_paired
    rows = []
    for result, run in zip(results, runs, strict=True):
        row = [result["source"], str(run.get("agent", ""))]
        row += [shown(name, run[name]) if run else "" for name in unlike]
        rates = result["success"], *result["interval"], *(result[key] for key in _FIGURES.values())
        row += [Number(result["games"]), *(Number(f"{rate:.1f}") for rate in rates)]
        if paired := result.get("paired"):
            row += [Number(f"{lead:+.1f}") for lead in (paired["difference"], *paired["interval"])]
            row.append(Number(f"{paired['p_value']:.2g}"))
        rows.append(row + [""] * (len(header) - len(row)))

    legend = "Rates are percentages, with 95% intervals."
    if is_paired:
        legend += " The lead is over the first row on the same games, and p is McNemar's."
    if all(runs):
        alike = {name: value for name, value in runs[0].items() if name not in (*unlike, "agent")}
        legend += f" For all rows: {said}." if (said := described(alike)) else ""
    return Table(header, rows, [legend, *cautions(results)])


def cautions(results: Sequence[Result]) -> list[str]:
    """Why the rows may not be compared as they stand."""
    if len(results) < 2:
        return []
    unlike = unlike_names([result.get("settings", {}) for result in results])
    found = {
        "Not like for like: the rows differ in": [name.replace("_", " ") for name in unlike],
        "Settings may differ: none were saved in": [
            result["source"] for result in results if "settings" not in result
        ],
        "Not paired with the first row, whose games differ from those of": [
            result["source"] for result in results[1:] if "paired" not in result
        ],
    }
    return [f"{caution} {', '.join(names)}." for caution, names in found.items() if names]
