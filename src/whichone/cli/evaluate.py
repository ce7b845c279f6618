"""`whichone eval` and `whichone analyze`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from whichone.allocator import tune_for_batches
from whichone.cli.train import Regions
from whichone.errors import InputError
from whichone.files import check_output_file
from whichone.play.agents import DEFAULT_AGENT

Json = Annotated[bool, Option("--json", help="Print JSON. Its rates are percentages.")]


def evaluate(
    games: Annotated[Path, Argument(help="Games whose scenes and targets are played anew.")],
    agent: Annotated[str, Option(help="A shipped agent, or a run's folder.")] = DEFAULT_AGENT,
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
    photos: Annotated[Path | None, Option(help="The folder of the games' photographs.")] = None,
    detector: Annotated[str | None, Option(help="For the photo track: a name or folder.")] = None,
    regions: Regions = None,
    oracle: Annotated[Path | None, Option(help="The protocol track's Oracle.")] = None,
    guesser: Annotated[Path | None, Option(help="A guesser in place of the usual one.")] = None,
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
    games: Annotated[Path, Argument(help="Recorded games, human or model.")],
    other: Annotated[
        Path | None, Argument(help="Another agent's play of the same games, for a paired test.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Give the metrics of recorded games."""
    import msgspec

    from whichone.data.games import read_games
    from whichone.evaluation.metrics import compare, measure

    recorded = read_games(games)
    if not recorded:
        raise InputError(f"{games} holds no games.")
    result = {"source": str(games), **msgspec.to_builtins(measure(recorded))}
    if other is not None:
        paired = msgspec.to_builtins(compare(recorded, read_games(other)))
        result["paired"] = {"second": str(other), **paired}
    _show(result, as_json)


_RATES = {
    "answer_noise", "success", "interval", "repeated", "repeated_meaning", "well_formed",
    "lexical_diversity", "question_diversity", "strategy",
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
            ]
    return [f"{value:.4g}%" if name in _RATES else str(value)]
