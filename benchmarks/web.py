"""Times a real `whichone serve` over loopback: python benchmarks/web.py [AGENT]

Uses the photographs under WHICHONE_DATA if it is set, and else the sample.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from random import Random
from statistics import median

import httpx
import psutil

from whichone.game import Box, Game, Object, Scene
from whichone.language.phrasing import Reader
from whichone.players.scripted import ScriptedAnswerer
from whichone.vision.photo import load_photo, sample_photo

LABELS = ["person"] * 4 + ["cup", "cup", "chair", "chair", "bottle", "dog", "book", "laptop"]
ANSWERER = ScriptedAnswerer(Reader())


def random_game(seed, most=20):
    """The objects' ids hold the seed, so that a reply from another match would show."""
    random = Random(seed)
    things = tuple(
        Object(
            f"{seed}-{place}",
            random.choice(LABELS),
            Box(*(random.randint(*span) for span in ((0, 500), (0, 340), (20, 140), (20, 140)))),
        )
        for place in range(random.randint(3, most))
    )
    return Game(seed, Scene(640, 480, things), random.choice(things))


def post(client, path, **request):
    return client.post(f"/api/{path}", **request).raise_for_status().json()


def begin(client, game):
    objects = [{"id": o.id, "label": o.label, "box": o.box} for o in game.scene.objects]
    return post(
        client, "matches", json={"scene": {"width": 640, "height": 480, "objects": objects}}
    )


def play(client, game, waits):
    """Answer truly to the end. Returns the dialogue and the guess, and notes each answer's wait."""
    state, said = begin(client, game), []
    while not state["done"]:
        [answer] = ANSWERER.answer([game], [state["question"]])
        said.append({"question": state["question"], "answer": answer})
        began = time.perf_counter()
        move = {"step": state["step"], "answer": answer}
        state = post(client, f"matches/{state['id']}/answer", json=move)
        waits.append(time.perf_counter() - began)
        assert state["turns"] == said, "a crossed answer"
    return said, state["guess"]["id"]


def first_question(client, photo):
    began = time.perf_counter()
    post(client, "matches", json={"photo": post(client, "photos", content=photo)["id"]})
    return time.perf_counter() - began


def photos(size=None):
    folder = os.environ.get("WHICHONE_DATA")
    paths = sorted(Path(folder, "photos").glob("*.jpg"))[:6] if folder else []
    for picture in map(load_photo, paths) if paths else [sample_photo()] * 6:
        file = BytesIO()
        picture.resize(size or picture.size).save(file, "JPEG", quality=92)
        yield file.getvalue()


def measure(client, server):
    def report(what, work):
        before = sum(server.cpu_times()[:2])
        waits = sorted(1000 * wait for wait in work())
        cpu = 1000 * (sum(server.cpu_times()[:2]) - before) / len(waits)
        print(
            f"{what:44} median {median(waits):6.1f} ms, 95% {waits[int(0.95 * len(waits))]:6.1f} ms"
            f", server CPU {cpu:6.1f} ms each ({len(waits)})",
            flush=True,
        )

    small, large = list(photos()), list(photos((4032, 3024)))
    games, alone = [random_game(seed) for seed in range(50)], []

    def one_at_a_time():
        waits = []
        alone.extend(play(client, game, waits) for game in games)
        return waits

    def all_at_once():
        waits = []
        with ThreadPoolExecutor(len(games)) as pool:
            together = list(pool.map(lambda game: play(client, game, waits), games))
        assert together == alone, "a match went differently in company"
        return waits

    def during_detection():
        waits, random = [], Random(0)
        with ThreadPoolExecutor(1) as pool:
            uploads = pool.submit(lambda: [first_question(client, photo) for photo in large[:4]])
            while not uploads.done():
                play(client, random.choice(games), waits)
            uploads.result()
        return waits

    first_question(client, small[0])  # Warms the detector.
    report("Upload to first question, 640 px", lambda: [first_question(client, p) for p in small])
    report("Upload to first question, 12 MP", lambda: [first_question(client, p) for p in large])
    report("Answer", one_at_a_time)
    report("Answer, 50 matches at once, none crossed", all_at_once)
    report("Answer, while photos are being detected", during_detection)
    for seed in range(2001):
        if seed % 500 == 0:
            print(
                f"Memory after {seed:4} abandoned matches: {server.memory_info().rss / 1e6:.0f} MB"
            )
        begin(client, random_game(1000 + seed, most=4))  # Small, to keep the run short.


def main():
    command = [sys.executable, "-m", "whichone", "serve", "--port", "0"]
    command += ["--agent", sys.argv[1]] if sys.argv[1:] else []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().strip()
            with httpx.Client(base_url=link, trust_env=False, timeout=300) as client:
                measure(client, psutil.Process(process.pid))
        finally:
            process.terminate()


if __name__ == "__main__":
    main()
