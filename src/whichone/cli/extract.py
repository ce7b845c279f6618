"""`whichone features extract`."""

from pathlib import Path
from typing import Annotated

import typer

from whichone.progress import notice
from whichone.vision.detector import DEFAULT_DETECTOR, FASTER_RCNN, REGIONS


def extract(
    photos: Annotated[Path, typer.Argument(help="A folder of photos, with its subfolders.")],
    out: Annotated[Path, typer.Option(help="The region store to write, a folder.")],
    detector: Annotated[
        str,
        typer.Option(
            help=f"A Hugging Face name or folder, {FASTER_RCNN}, or a .safetensors file for that."
        ),
    ] = DEFAULT_DETECTOR,
    coco: Annotated[
        Path | None,
        typer.Option(
            help="A COCO file or YOLO data.yaml with the photos' ids. Else names give them."
        ),
    ] = None,
    regions: Annotated[int, typer.Option(min=1, max=100, help="The most for a photo.")] = REGIONS,
    batch_size: Annotated[int, typer.Option(min=1, help="Photos in memory at once.")] = 8,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the store.")] = False,
) -> None:
    """Detect regions, with their features, in a folder of photos. Run it again to resume."""
    from whichone.data.regions import RegionStore
    from whichone.vision.extract import extract_features

    problems = extract_features(
        photos,
        out,
        detector=detector,
        coco=coco,
        regions=regions,
        batch_size=batch_size,
        overwrite=overwrite,
    )
    for problem in problems:
        notice(f"Skipped: {problem if problem.isprintable() else ascii(problem)}")
    store = RegionStore(out)
    print(
        f"Wrote {out}: {len(store.image_ids):,} images, {store.region_count:,} regions with "
        f"{store.feature_size:,} features each. Photos left out: {len(problems):,}."
    )
