"""Reading speed and memory at the real sizes.

    python benchmarks/data.py [games] [features] [coco]

Inputs are made in a temporary folder, which needs 4 GB. Each figure comes from a new process.
The games take their polygons from the real ones under WHICHONE_DATA, and are skipped without it.
"""

import base64
import gzip
import json
import os
import random
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import WHICHONE, measure


def games(folder: Path) -> None:
    """155,000 games on 66,537 images, as in the official set, in shuffled order."""
    if not os.environ.get("WHICHONE_DATA"):
        print("games: skipped, as WHICHONE_DATA is not set")
        return
    with Path(os.environ["WHICHONE_DATA"], "human/original.jsonl").open() as file:
        real = [json.loads(line) for line in file]
    forms = [json.dumps(game | {"id": "@", "image": game["image"] | {"id": "@"}}) for game in real]
    forms = [form.replace("%", "%%").replace('"@"', "%d").encode() + b"\n" for form in forms]
    # The two ids come in the order of each real game's own fields.
    orders = [1 if list(game).index("id") < list(game).index("image") else -1 for game in real]
    images = [number % 66_537 for number in range(155_000)]
    random.Random(0).shuffle(images)
    plain, packed = folder / "games.jsonl", folder / "games.jsonl.gz"
    with plain.open("wb") as file, gzip.open(packed, "wb", compresslevel=1) as packed_file:
        for number, image in enumerate(images):
            line = forms[image % len(real)] % (number, image)[:: orders[image % len(real)]]
            file.write(line)
            packed_file.write(line)
    code = "import sys, whichone.data.games as g; assert len(g.read_games(sys.argv[1])) == 155_000"
    for path in (plain, packed):
        measure(f"155,000 games, {path.name}, {path.stat().st_size / 1e6:.0f} MB", "-c", code, path)


def features(folder: Path) -> None:
    """A 2 GB LXMERT file of 36 x 2048 features, and one pass over the store made from it."""
    rng = np.random.default_rng(0)
    corners = np.sort(rng.uniform(0, 480, (36, 2, 2)), axis=1).astype("<f4")
    labels = [rng.integers(0, 1600, 36, "<i8"), rng.random(36, "<f4")] * 2
    fields = [base64.b64encode(array) for array in (*labels, corners, rng.random(36 * 2048, "<f4"))]
    rest = b"\t".join([b"480", b"640", *fields[:4], b"36", *fields[4:]]) + b"\r\n"
    path, store = folder / "features.tsv", folder / "store"
    with path.open("wb") as file:
        for image in range(2 * 10**9 // len(rest) + 1):
            file.write(b"COCO_train2014_%012d\t" % image + rest)
    seconds = measure("2 GB TSV", *WHICHONE, "features", "import", path, "--out", store)
    print(f"  {path.stat().st_size / 1e6 / seconds:.0f} MB/s", flush=True)
    code = """
import random, sys, time
from whichone.data.regions import RegionStore
store = RegionStore(sys.argv[1])
images = random.Random(0).sample(store.image_ids, len(store.image_ids))
start = time.process_time()
for image in images:
    store.view(image)
print(f"  {(time.process_time() - start) / len(images) * 1e6:.0f} microseconds for a first view")
for image in images:
    store.view(image).features.copy()
"""
    measure("Reading the whole store", "-c", code, store)


def coco(folder: Path) -> None:
    """120,000 images and 900,000 annotations, each with a polygon of 30 points."""
    rng = random.Random(0)
    images = [
        {"id": n, "width": 640, "height": 480, "file_name": f"{n:012}.jpg"} for n in range(120_000)
    ]
    categories = [{"id": n, "name": f"part {n}", "supercategory": "tool"} for n in range(80)]
    polygons = [[[round(rng.uniform(0, 480), 2) for _ in range(60)]] for _ in range(1000)]
    masks = [json.dumps(polygon) for polygon in polygons]
    path = folder / "instances.json"
    with path.open("w") as file:
        file.write(json.dumps({"images": images, "categories": categories})[:-1])
        for n in range(900_000):
            box = [rng.randrange(low, 240) for low in (0, 0, 10, 10)]
            file.write(
                ("," if n else ', "annotations": [')
                + f'{{"id": {n}, "image_id": {rng.randrange(120_000)}, "iscrowd": 0, '
                f'"category_id": {rng.randrange(80)}, "bbox": {box}, '
                f'"area": {box[2] * box[3] * 0.6}, "segmentation": {masks[n % 1000]}}}'
            )
        file.write("]}")
    what = f"simulate on {path.stat().st_size / 1e6:.0f} MB of COCO"
    measure(what, *WHICHONE, "simulate", path, "--out", folder / "out.jsonl.gz", "--games", 2000)


if __name__ == "__main__":
    benchmarks = {benchmark.__name__: benchmark for benchmark in (games, features, coco)}
    for name in sys.argv[1:] or benchmarks:
        with tempfile.TemporaryDirectory() as temporary:
            benchmarks[name](Path(temporary))
