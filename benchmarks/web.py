"""Times a real `whichone serve` over loopback: python benchmarks/web.py [--class-only]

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
ASKED = (
    "a person, an animal, food, furniture, on the left, big, in the front, red, white, black, "
    "made of metal, made of wood, round, standing, sitting, wearing a hat, striped, alive, "
    "something you can hold, next to a person"
)
QUESTIONS = [f"is it {words}?" for words in ASKED.split(", ")]
PUPILS = 30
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


def largest_scene(seed):
    random = Random(seed)
    objects = [
        {
            "label": f"part {place}",
            "box": [random.randint(0, 580), random.randint(0, 420), 50, 50],
            "attributes": [f"mark {random.randrange(5000)}" for _ in range(10)],
        }
        for place in range(100)
    ]
    return {"width": 640, "height": 480, "objects": objects}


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


def photos(size=None, count=6, first=0):
    """No photo is used twice, since the server remembers what it found."""
    folder = os.environ.get("WHICHONE_DATA")
    paths = sorted(Path(folder, "photos").glob("*.jpg"))[first : first + count] if folder else []
    samples = (sample_photo().rotate(degrees) for degrees in range(first, first + count))
    for picture in map(load_photo, paths) if paths else samples:
        file = BytesIO()
        picture.resize(size or picture.size).save(file, "JPEG", quality=92)
        yield file.getvalue()


def pupil(client, photo, seed, waits):
    """Two games in each mode on the class's photo, with a few seconds' thought before each move.

    As on the page, "You guess" does without the belief.
    """
    random = Random(seed)

    def move(route, state, action, **body):
        time.sleep(random.uniform(1, 4))
        began = time.perf_counter()
        state = post(
            client,
            f"{route}/{state['id']}/{action}?belief=false",
            json={"step": state["step"], **body},
        )
        waits[route].append(time.perf_counter() - began)
        return state

    for route in random.sample(["matches", "riddles"] * 2, 4):
        state = post(client, route, json={"photo": photo})
        if route == "riddles":
            for question in random.sample(QUESTIONS, 4):
                state = move(route, state, "ask", question=question)
            continue
        meant = random.choice([thing for thing in state["scene"]["objects"] if thing["clear"]])
        while not state["done"]:
            answer = "yes" if meant["id"] in state["reason"]["yes"] else "no"
            state = move(route, state, "answer", answer=answer)


def spread(waits):
    waits = sorted(1000 * wait for wait in waits)
    slow = waits[int(0.95 * len(waits))]
    return f"median {median(waits):6.1f} ms, 95% {slow:6.1f} ms, of {len(waits):3}"


def measure(client, server):
    def report(what, work):
        before = sum(server.cpu_times()[:2])
        waits = work()
        cpu = 1000 * (sum(server.cpu_times()[:2]) - before) / len(waits)
        print(f"{what:44} {spread(waits)}, server CPU {cpu:6.1f} ms each", flush=True)

    small, large = list(photos()), list(photos((4032, 3024), count=10, first=20))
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
            uploads = pool.submit(lambda: [first_question(client, photo) for photo in large[6:]])
            while not uploads.done():
                play(client, random.choice(games), waits)
            uploads.result()
        return waits

    def a_class():
        photo = post(client, "photos", content=next(photos(count=1, first=12)))["id"]
        with ThreadPoolExecutor(PUPILS) as pool:
            list(pool.map(lambda seed: pupil(client, photo, seed, class_waits), range(PUPILS)))
        return class_waits["matches"] + class_waits["riddles"]

    class_waits = {"matches": [], "riddles": []}
    first_question(client, next(photos(count=1, first=13)))  # Warms the models.
    report(f"Any move, {PUPILS} players on one photo", a_class)
    print(f"{'  of which answers to the agent':44} {spread(class_waits['matches'])}")
    print(f"{'  and questions to the server':44} {spread(class_waits['riddles'])}")
    if "--class-only" in sys.argv:
        return
    report("Upload to first question, 640 px", lambda: [first_question(client, p) for p in small])
    report(
        "Upload to first question, 12 MP", lambda: [first_question(client, p) for p in large[:6]]
    )
    report("Answer", one_at_a_time)
    report("Answer, 50 matches at once, none crossed", all_at_once)
    report("Answer, while photos are being detected", during_detection)
    for count in range(121):
        if count % 40 == 0:
            memory = server.memory_info().rss / 1e6
            print(f"Memory after {count:3} of the largest matches: {memory:.0f} MB", flush=True)
        post(client, "matches", json={"scene": largest_scene(count)})


def main():
    command = [sys.executable, "-m", "whichone", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().strip()
            with httpx.Client(base_url=link, trust_env=False, timeout=300) as client:
                measure(client, psutil.Process(process.pid))
        finally:
            process.terminate()


if __name__ == "__main__":
    main()
