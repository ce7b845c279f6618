"""Every command and library call, on a usual input and on one ten times its size.

    WHICHONE_DATA=... python benchmarks/commands.py [start] [agents] [sizes] [calls]

Each command is a new process, start-up included. The detector must be downloaded already.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median

from timing import WHICHONE, measure

import whichone
from whichone import Box, Object, Scene
from whichone.play.agents import SHIPPED, load_agent
from whichone.vision.photo import load_photo

DATA = Path(os.environ["WHICHONE_DATA"]).resolve()
PHOTOS = sorted((DATA / "photos").glob("*.jpg"))[-80:]


def run(what, *arguments, typed=""):
    measure(what, *WHICHONE, *arguments, typed=typed, quiet=True)


def first_line(*arguments):
    """The median of three waits for a new process's first line of output."""
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([sys.executable, *map(str, arguments)], **pipes) as process:
            assert process.stdout.readline()
            seconds.append(time.perf_counter() - started)
            process.kill()
    return f"{median(seconds):.2f} s"


def scene(count):
    random = Random(count)
    boxes = [Box(*(random.uniform(20, top) for top in (900, 900, 100, 100))) for _ in range(count)]
    labels = random.choices(["cup", "bottle", "chair", "book"], k=count)
    return Scene(1000, 1000, tuple(map(Object, range(count), labels, boxes)))


def start():
    print("import whichone:", first_line("-c", "import whichone; print(1)"))
    print("--help:", first_line(*WHICHONE, "--help"))
    print("serve, to its address:", first_line(*WHICHONE, "serve", "--port", 0))
    load_photo(PHOTOS[0]).resize((4032, 3024)).save("phone.jpg")
    for agent in ("planner", "ocvd-plus"):
        for name, photo in [("640 px", PHOTOS[0]), ("12 MP", "phone.jpg")]:
            waited = first_line(*WHICHONE, "play", photo, "--agent", agent)
            print(f"play, {agent}, {name}, to the first question:", waited)
    for count in (10, 100):
        rows = [{"label": thing.label, "box": thing.box} for thing in scene(count).objects]
        Path("objects.json").write_text(json.dumps(rows))
        waited = first_line(*WHICHONE, "play", "--objects", "objects.json")
        print(f"play, {count} objects, to the first question:", waited)


def simulate(count):
    games = f"{count}.jsonl.gz"
    options = ["--games", count, "--out", games, "--overwrite"]
    run(f"simulate, {count:,} games", "simulate", DATA / "scenes/test.json.gz", *options)
    return games


def agents():
    games = simulate(23_785)
    for agent in SHIPPED:
        for questions in (5, 8, "auto"):
            options = ["--agent", agent, "--questions", questions]
            run(f"eval, {agent}, {questions} questions", "eval", games, *options)
    run("eval, ocvd, Protocol track", "eval", games, "--agent", "ocvd", "--track", "protocol")


def sizes():
    for times in (1, 10):
        count = 5000 * times
        games = simulate(count)
        for command in ("check", "analyze", "eval"):
            run(f"{command}, {count:,} games", command, games)
        # `train` also trains a guesser, for as many steps.
        options = ["--out", f"run-{count}", f"--set=training.steps={count // 128}"]
        run(f"train, one epoch of {count:,} games", "train", "ocvd", games, *options)
        photos = Path(f"photos-{times}")
        photos.mkdir()
        for photo in PHOTOS[: 8 * times]:
            shutil.copy(photo, photos)
        options = [photos, "--out", f"store-{times}"]
        run(f"features extract, {8 * times} photos", "features", "extract", *options)


def calls():
    def milliseconds(call, *arguments, **options):
        started = time.perf_counter()
        result = call(*arguments, **options)
        return 1000 * (time.perf_counter() - started), result

    for count in (10, 100):
        own = scene(count)
        for agent in map(load_agent, SHIPPED):
            starts, answers = [], []
            for target in own.objects[:7]:
                waited, match = milliseconds(whichone.start, own, agent=agent, questions=8)
                starts.append(waited)
                while not match.done:
                    said = whichone.answer(match.question, own, target)
                    answers.append(milliseconds(match.answer, said)[0])
            print(
                f"{agent.name}, {count} objects: start {median(starts):.0f} ms, "
                f"Match.answer {median(answers):.1f} ms"
            )
        asked = "is it the second cup from the left, next to a book?"
        waits = [milliseconds(whichone.answer, asked, own, target)[0] for target in own.objects]
        print(f"whichone.answer, {count} objects: {median(waits):.1f} ms")


if __name__ == "__main__":
    benchmarks = {benchmark.__name__: benchmark for benchmark in (start, agents, sizes, calls)}
    for name in sys.argv[1:] or benchmarks:
        with tempfile.TemporaryDirectory() as temporary:
            os.chdir(temporary)
            benchmarks[name]()
            os.chdir(DATA)
