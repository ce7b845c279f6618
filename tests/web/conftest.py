import shutil
import threading
from io import BytesIO
from types import SimpleNamespace

import pytest
from browsing import Site, tab
from fastapi.testclient import TestClient
from PIL import Image
from playwright.sync_api import sync_playwright

from whichone import Box, Game, InputError, Object, Scene
from whichone.game import View
from whichone.language.phrasing import Reader
from whichone.play.agents import load_agent
from whichone.play.roles import Agent
from whichone.players.scripted import ScriptedAnswerer
from whichone.vision.detector import DETR
from whichone.web.app import create_app

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
# Labels, and boxes as shares of the picture.
THINGS = [
    ("dog", (0.05, 0.5, 0.25, 0.4)),
    ("dog", (0.7, 0.5, 0.25, 0.4)),
    ("cup", (0.3, 0.1, 0.1, 0.2)),
    ("chair", (0.55, 0.1, 0.2, 0.3)),
]


def scene_of(width, height, things=THINGS):
    objects = (
        Object(place, label, Box(x * width, y * height, w * width, h * height), confidence=0.99)
        for place, (label, (x, y, w, h)) in enumerate(things)
    )
    return Scene(width, height, tuple(objects))


class FakeDetector:
    """Stands in for perceiving, and finds `things` in any photo. Clear `go` to hold it up."""

    def __init__(self):
        self.things, self.failure, self.calls = THINGS, None, []
        self.reached, self.go = threading.Event(), threading.Event()
        self.go.set()

    def perceive(self, photo, detector, kinds):
        self.reached.set()
        assert self.go.wait(30)
        if self.failure:
            raise InputError(self.failure)
        self.calls.append((photo.size, tuple(kinds)))
        return View(scene_of(*photo.size, self.things), photo=photo, sees=detector is None)


class FakeNetwork:
    """Asks two fixed questions. Its own belief is all on object n after n turns."""

    def ask(self, dialogues):
        return [("is it a dog?", "is it on the left?", None)[len(d.turns)] for d in dialogues]

    def inspect(self, dialogue):
        count = len(dialogue.view.scene.objects)
        return [
            SimpleNamespace(belief=[float(i == n) for i in range(count)], category=f"kind {n}")
            for n in range(len(dialogue.turns) + 1)
        ]


@pytest.fixture
def detector(monkeypatch):
    fake = FakeDetector()
    monkeypatch.setattr("whichone.web.models.perceive", fake.perceive)
    monkeypatch.setattr("whichone.web.models.Models.has_detector", lambda self: False)
    yield fake
    fake.go.set()


@pytest.fixture
def make_app(detector, monkeypatch):
    """Offers the planner and a fake network, and uses no vision model. Other agents fail."""

    def missing(name):
        raise InputError("Its weights are missing.")

    planner = load_agent("planner")
    monkeypatch.setattr("whichone.web.state.load_agent", missing)
    agents = {"planner": planner, "fake": Agent("fake", FakeNetwork(), planner.guesser)}
    return lambda classroom=None: create_app("127.0.0.1", classroom, DETR.name, agents)


@pytest.fixture
def app(make_app):
    return make_app()


@pytest.fixture
def client(app):
    with TestClient(app, base_url="http://localhost") as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not path:
        pytest.skip("The page's tests need a browser, and there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def site():
    site = Site()
    yield site
    site.stop()


@pytest.fixture
def device():
    """A desktop, unless a test's parameter of this name says otherwise."""
    return {}


@pytest.fixture
def page(browser, site, app, device):
    site.start(app)
    with tab(browser, site, **device) as page:
        page.goto(site.address)
        page.wait_for_selector("#agent option", state="attached")
        yield page


@pytest.fixture
def jpeg():
    def make(size=(400, 300), **options):
        """Grey, with a red top left quarter."""
        picture, file = Image.new("RGB", size, "grey"), BytesIO()
        picture.paste("red", (0, 0, size[0] // 2, size[1] // 2))
        picture.save(file, "JPEG", **options)
        return file.getvalue()

    return make


@pytest.fixture
def own_scene():
    objects = [
        {"id": f"#{thing.id}", "label": thing.label, "box": list(thing.box)}
        for thing in scene_of(400, 300).objects
    ]
    return {"width": 400, "height": 300, "objects": objects}


@pytest.fixture
def truth():
    """The true answer to a question about the object at a place in THINGS."""
    scene = scene_of(400, 300)
    answerer = ScriptedAnswerer(Reader([scene]))

    def answer(question, place):
        return answerer.answer([Game(0, scene, scene.objects[place])], [question])[0].value

    return answer
