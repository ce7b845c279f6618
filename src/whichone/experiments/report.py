"""The report of a study: its tables, learning curves, figures and example dialogues."""

from pathlib import Path
from statistics import mean

from whichone.data.photo_files import find_photos
from whichone.evaluation.metrics import Metrics, percent
from whichone.evaluation.question_types import TYPES
from whichone.experiments import figures, published
from whichone.experiments.study import (
    ABLATION_CELLS,
    GUESSERS,
    LIMITS,
    MAIN,
    METHODS,
    SETTINGS,
    Run,
    Study,
)
from whichone.experiments.tables import ResultTable, spread, success, write_text
from whichone.models.decoding import Method

_STAGES = ("SL", "RL")
_INTERVALS = "± is half the 95% interval of one run, and sd the spread over seeds."
_LEADS = (
    "A difference is the mean over seeds, with its range. For a single seed it has a paired test, "
    "which ignores that another seed would differ."
)
_EXAMPLES = 3


def _main_rows(study: Study) -> dict[str, list[Run]]:
    models = [model for model in MAIN if model in study.models]
    return {f"{model} {stage}": study.runs(model, stage) for model in models for stage in _STAGES}


def _success_table(study: Study, setting: str) -> ResultTable:
    def cell(runs: list[Run], method: Method, index: int) -> str:
        measured = (run for run in runs if (setting, method) in study.cells(run))
        return success([study.scores(run, setting, method).metrics[index] for run in measured])

    rows = [
        [name, str(limit), *(cell(runs, method, index) for method in METHODS)]
        for name, runs in _main_rows(study).items()
        for index, limit in enumerate(LIMITS)
    ]
    counts = (f"{method} on {len(study.games(setting, method)):,}" for method in METHODS)
    return ResultTable(
        setting.lower().replace(" ", "-"),
        f"Protocol track: {setting}",
        f"Success: {', '.join(counts)} games. Beam search, of width 20, is for "
        f"the first seed. {_INTERVALS}",
        ["Model", "Questions", "Sampling", "Greedy", "Beam"],
        rows,
    )


def _dialogues(study: Study) -> dict[str, list[Metrics]]:
    """Each seed's greedy games of 8 questions, and last the games as they were recorded."""
    rows = _main_rows(study).items()
    played = {name: [study.scores(run).metrics[-1] for run in runs] for name, runs in rows}
    return played | {"recorded": [study.as_recorded()]}


def _dialogue_table(study: Study) -> ResultTable:
    digits = {"repeated": 1, "repeated_meaning": 1, "well_formed": 1, "lexical_diversity": 4}
    digits |= {"tokens": 0, "question_diversity": 2, "strategy": 1}
    rows = [
        [name]
        + [spread([getattr(m, field) for m in seeds], places) for field, places in digits.items()]
        for name, seeds in _dialogues(study).items()
    ]
    header = ["Model", *(field.replace("_", " ").capitalize() for field in digits)]
    note = (
        "New Game, greedy, 8 questions. The recorded dialogues are those of the same test games, "
        f"with {study.as_recorded().mean_questions:.1f} questions on average: on the official "
        "data, the papers' human row."
    )
    return ResultTable("dialogues", "The dialogues", note, header, rows)


def _types_table(study: Study) -> ResultTable:
    played = _dialogues(study)
    used = [t for t in TYPES if any(m.question_types[t] for own in played.values() for m in own)]
    rows = [
        [name, *(spread([metrics.question_types[kind] for metrics in seeds]) for kind in used)]
        for name, seeds in played.items()
    ]
    note = "The share of questions. New Game, greedy, 8 questions."
    return ResultTable("question-types", "Question types", note, ["Model", *used], rows)


def _lead(study: Study, firsts: list[Run], seconds: list[Run]) -> str:
    """Seeds differ by more than games do, so a test over games would claim too much of them."""
    if firsts == seconds:
        return ""
    tests = list(map(study.paired, firsts, seconds))
    if len(tests) > 1:
        leads = [test.difference for test in tests]
        return f"{mean(leads):+.1f} (seeds {min(leads):+.1f} to {max(leads):+.1f})"
    (test,) = tests
    low, high = test.interval
    chance = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.3f}"
    return f"{test.difference:+.1f} ({low:+.1f} to {high:+.1f}; {chance})"


def _ablation_table(study: Study) -> ResultTable:
    def cell(model: str, stage: str, setting: str, method: Method) -> str:
        runs = study.runs(model, stage)
        return success([study.scores(run, setting, method).metrics[0] for run in runs])

    rows = []
    for model in sorted(study.models[1:], key=lambda name: name.startswith("ocvd")):
        learned, full = study.runs(model, "RL"), study.runs(model.split("-")[0], "RL")
        rates = [cell(model, "RL", *columns) for columns in ABLATION_CELLS]
        lead = _lead(study, learned, full)
        seeds = [study.scores(run).metrics for run in learned]
        repeated = (spread([m.repeated for m in by_seed]) for by_seed in zip(*seeds, strict=True))
        rows.append([model, *rates, cell(model, "SL", "New Game", "greedy"), lead, *repeated])
    header = ["Model", *map(" ".join, ABLATION_CELLS), "Before RL", "Against the full model"]
    header += [f"Repeated at {limit}" for limit in LIMITS]
    note = f"After RL, 5 questions. The last four columns are for New Game greedy. {_LEADS}"
    if not (study.corpus.store and study.corpus.store.feature_size):
        note += (
            " These regions have no visual features, so a label embedding stands in. Every model "
            "therefore sees the categories, which weakens OCVD's category ablations."
        )
    return ResultTable("ablations", "Ablations", note, header, rows)


def _transfer_table(study: Study) -> ResultTable:
    header, note = (
        ["Model", "Protocol gain over SL"],
        ("The Arena is left out: its answerer cannot read most of these games' questions."),
    )
    rows = []
    for name, runs in _main_rows(study).items():
        rows.append([name, _lead(study, runs, study.runs(runs[0].model, "SL"))])
    if study.suits_the_arena:
        for row, runs in zip(rows, _main_rows(study).values(), strict=True):
            arena = [study.in_the_arena(run) for run in runs]
            row += [success(arena), spread([metrics.well_formed for metrics in arena])]
        header += ["Arena success", "Well-formed"]
        note = (
            f"In the Arena, on {arena[0].games:,} games, the scripted answerer replaces the "
            "Oracle; the Guesser stays."
        )
    note = f"New Game, greedy, 5 questions. {_LEADS} {note}"
    return ResultTable(
        "change-of-partner", "RL's gain, and a change of partner", note, header, rows
    )


def _tracking_table(study: Study) -> ResultTable:
    rows = []
    for name, runs in _main_rows(study).items():
        seen = [tracking for run in runs if (tracking := study.scores(run).tracking)]
        if runs[0].model != "baseline":
            ratios = [t.end / t.start for t in seen], [t.shuffled / t.start for t in seen]
            rows.append([name, *(spread(ratio, 2) for ratio in ratios)])
    return ResultTable(
        "tracking",
        "Does the belief track the target?",
        "The mean belief in the target's regions after 5 questions, over that at the start, on up "
        "to 3,000 test games.",
        ["Model", "True answers", "Shuffled answers"],
        rows,
    )


def _partner_tables(study: Study) -> list[ResultTable]:
    accuracy = study.oracle_accuracy().items()
    oracle = [
        [kind, f"{count:,}", f"{percent(right, count):.1f}"] for kind, (right, count) in accuracy
    ]
    guessers = [["recorded", "", *(success([study.guesser_accuracy(name)]) for name in GUESSERS)]]
    for name, runs in _main_rows(study).items():
        for index, limit in enumerate(LIMITS if name.endswith("RL") else ()):
            scores = [study.scores(run).by_guesser for run in runs]
            guessers.append(
                [name, str(limit), *(success([s[g][index] for s in scores]) for g in GUESSERS)]
            )
    return [
        ResultTable(
            "oracle",
            "The Oracle",
            "Agreement with the recorded answers of the test games that were won.",
            ["Question type", "Questions", "Accuracy"],
            oracle,
        ),
        ResultTable(
            "guessers",
            "The guessers",
            "Success on the recorded dialogues of the test games that were won, and on greedy New "
            "Game dialogues. GST's self-play was with the first seed of vdst RL.",
            ["Dialogues", "Questions", "Guesser", "GST", "GST after self-play"],
            guessers,
        ),
    ]


def _examples(study: Study, photos: Path | None) -> list[str]:
    """Dialogues, and the papers' two figures, for the first test games that have a photograph."""
    files = find_photos([game.scene for game in study.test], photos) if photos else {}
    games = sorted(study.test, key=lambda game: game.scene.id not in files)
    games = [game for game in games if 4 <= len(game.scene.objects) <= 8][:_EXAMPLES] or games[:1]
    lines = ["## Examples\n"]
    for model in (model for model in MAIN[1:] if model in study.models):
        run = Run(model, 0, "RL")
        for number, game in enumerate(study.play(run, games, LIMITS[0]), 1):
            assert game.target and game.guess
            name = f"figures/{model}-{number}.png"
            view, photo = study.viewer(game.scene), files.get(game.scene.id)
            figures.draw_game(
                study.workspace.folder / name, study.questioner(run), view, game, photo
            )
            said = [f"{model} RL, image {game.scene.id}, target: {game.target.label}"]
            said += [f"{turn.question} {turn.answer}" for turn in game.turns]
            said.append(f"guess: {game.guess.label} ({game.status})")
            # Indented, so that no label or question can be read as Markdown.
            lines += [*(f"    {' '.join(line.split())}" for line in said), f"\n![]({name})\n"]
    return lines


def write_report(study: Study, photos: Path | None) -> Path:
    folder, options = study.workspace.folder, study.options
    tables = [_success_table(study, setting) for setting in reversed(SETTINGS)]
    tables += [_ablation_table(study), _transfer_table(study), _dialogue_table(study)]
    tables += [_types_table(study), _tracking_table(study), *_partner_tables(study)]
    tables += [published.SUCCESS, published.ABLATIONS, published.DIALOGUES]
    for table in tables:
        table.save(folder / "tables")
    curves = {name: study.trained(runs[0]) for name, runs in _main_rows(study).items()}
    figures.draw_curves(folder / "figures/learning-curves.png", curves)

    origin = (
        "**These games are scripted, so no figure below is one on the official data.**"
        if study.workspace.scenes
        else "Measured on the games that were given. The figures compare with the published ones "
        "only if those are the official games, with a detector's features."
    )
    regions = "a detector's" if options.regions else "the annotated boxes, with a detector's faults"
    about = (
        f"Preset: {options.preset}. Regions: {regions}. {len(study.corpus.train):,} training games."
    )
    if options.successful_only:
        about += " Only test games that were recorded as won are played, as in OCVD's paper."
    if options.changes:
        about += f" Changed settings: `{' '.join(options.changes)}`."
    if study.workspace.caveat:
        about += f" {study.workspace.caveat}"
    parts = [f"# The papers' tables\n\n{origin} {about} All rates are percentages.\n"]
    parts += [table.markdown() for table in tables]
    parts += ["## Learning curves\n\n![](figures/learning-curves.png)\n", *_examples(study, photos)]
    write_text(folder / "report.md", "\n".join(parts))
    return folder / "report.md"
