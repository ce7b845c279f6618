"""`whichone train`."""

import gc
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from whichone.allocator import tune_for_batches

Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change one setting, such as training.epochs=3."),
]
Regions = Annotated[Path | None, Option(help="A store made by `whichone features`.")]


def train(
    model: Annotated[
        str,
        Argument(help="vdst, ocvd, ocvd-plus, baseline, oracle, guesser, gst, or an ablation."),
    ],
    games: Annotated[Path, Argument(help="A folder with the three splits, or one file of games.")],
    out: Annotated[Path, Option(help="The run's folder. The same command resumes it.")],
    preset: Annotated[
        Literal["small", "paper"] | None, Option(help="By default that of --from, or small.")
    ] = None,
    track: Annotated[
        Literal["arena", "protocol"] | None,
        Option(
            help="What it sees and who answers. By default that of --from; else arena, or "
            "protocol with --regions."
        ),
    ] = None,
    regions: Regions = None,
    start: Annotated[Path | None, Option("--from", help="A trained model to go on from.")] = None,
    self_play: Annotated[
        bool, Option("--self-play", help="Learn by playing: REINFORCE, for a questioner.")
    ] = False,
    guesser: Annotated[
        Path | None, Option(help="A questioner's guesser. By default one is trained first.")
    ] = None,
    oracle: Annotated[
        Path | None, Option(help="The protocol track's Oracle. By default one is trained first.")
    ] = None,
    questioner: Annotated[
        Path | None, Option(help="Whose games a guesser learns from in self-play.")
    ] = None,
    config: Annotated[Path | None, Option(help="A TOML file of settings.")] = None,
    settings: Settings = None,
    seed: Annotated[int | None, Option(help="Short for --set training.seed=N.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace another run in the folder, or a finished one.")
    ] = False,
) -> None:
    """Train one model, supervised or by self-play. A questioner's folder is then an agent."""
    from whichone.training.agent import preset_and_track, train_with_partners
    from whichone.training.corpus import Corpus
    from whichone.training.job import Job
    from whichone.training.presets import overridden, recipe_for

    tune_for_batches()
    earlier_preset, earlier_track = preset_and_track(start)
    preset_name = preset or earlier_preset or "small"
    track = track or preset_and_track(questioner)[1] or earlier_track
    track = track or ("protocol" if regions else "arena")
    changes = [*(settings or []), *([] if seed is None else [f"training.seed={seed}"])]
    recipe = recipe_for(model.lower(), preset_name, self_play, scripted=track == "arena")
    recipe = overridden(recipe, config, changes)
    job = Job(out, recipe, track, start, self_play, oracle, guesser, questioner, preset_name)
    corpus = Corpus.read(games, regions)
    gc.freeze()  # Or the collector would walk through all these games again and again.
    train_with_partners(job, corpus, overwrite)
