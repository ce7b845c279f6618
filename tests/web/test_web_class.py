"""A class: who may see what, its download, and its folder."""

import csv
import json
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import httpx
import pytest
from calling import begin, move, play, send
from fastapi.testclient import TestClient
from PIL import Image

import whichone
from whichone import InputError
from whichone.data.check import check
from whichone.data.features import image_id
from whichone.training.corpus import Corpus
from whichone.web import limits
from whichone.web.class_files import InFolder
from whichone.web.classroom import Classroom

VERSION_1 = Path(__file__).parent / "class-1"


@pytest.fixture
def open_class(make_app):
    """Gives a teacher's client and a pupil's."""

    @contextmanager
    def opened(folder=None):
        classroom = Classroom(folder and InFolder(folder))
        classroom.open_on(8000, [f"http://localhost:8000/?key={classroom.key}"])
        app = make_app(classroom)
        yield [
            TestClient(app, base_url="http://localhost", headers={"Authorization": f"Bearer {key}"})
            for key in (classroom.teacher_key, classroom.key)
        ]
        if folder:
            classroom.files.close()

    return opened


def set_photo(teacher, file):
    photo = teacher.post("/api/photos?name=private.jpg", content=file).json()["id"]
    assert teacher.put("/api/class/photo", json={"photo": photo}).status_code == 200
    return photo


def give_up_a_riddle(pupil, photo, **body):
    return move(pupil, begin(pupil, "riddles", photo=photo), "give-up", **body)


def unzipped(teacher, folder):
    zipfile.ZipFile(BytesIO(teacher.get("/api/class/games.zip").content)).extractall(folder)
    return whichone.read_games(folder / "games.jsonl")


def test_a_pupil_gets_none_of_the_teachers_routes(open_class):
    with open_class() as (teacher, pupil):
        for path in ("/teacher", "/api/class", "/api/class/qr", "/api/class/games.zip"):
            assert (teacher.get(path).status_code, pupil.get(path).status_code) == (200, 403)
        assert pupil.put("/api/class/photo", json={"photo": "sample"}).status_code == 403
        assert pupil.get("/api/status").json()["classroom"] == {"photo": None}


def test_without_a_class_the_teachers_page_says_how_to_start_one(client):
    response = client.get("/teacher", headers={"Accept": "text/html"})
    assert response.status_code == 404 and "--host 0.0.0.0" in response.text


def test_the_download_is_ready_to_check_extract_and_train(open_class, jpeg, truth, tmp_path):
    names = ["Zoë", '=HYPERLINK("x")', None]
    with open_class() as (teacher, pupil):
        photo = set_photo(teacher, jpeg((3200, 2400)))
        assert pupil.get("/api/status").json()["classroom"] == {"photo": photo}
        for place, name in enumerate(names):
            state = play(pupil, begin(pupil, photo=photo), truth, place)
            move(pupil, state, "reveal", object=place, player=name)
        give_up_a_riddle(pupil, photo)
        begin(pupil, photo=photo)
        listed = teacher.get("/api/class?after=1").json()["games"]
        assert [game["player"] for game in listed] == [*names[1:], None]
        games = unzipped(teacher, tmp_path)
    assert [game.status for game in games] == ["success"] * 3 + ["failure"]
    assert not check(tmp_path / "games.jsonl").problems
    [file] = (tmp_path / "photos").iterdir()
    scene = games[0].scene
    assert (image_id(file.stem), file.name) == (scene.id, scene.file_name)
    assert Image.open(file).size == (scene.width, scene.height) == (1600, 1200)
    assert games[0].target.box == games[0].guess.box == pytest.approx((80, 600, 400, 480))
    corpus = Corpus.read(tmp_path / "games.jsonl")
    assert corpus.train and corpus.valid
    lines = (tmp_path / "games.jsonl").read_text("utf-8")
    assert "Zoë" not in lines and "private" not in lines
    askers = [json.loads(line)["questioner"] for line in lines.splitlines()]
    assert askers == ["planner"] * 3 + ["person"]
    with (tmp_path / "players.csv").open(encoding="utf-8-sig", newline="") as table:
        players = {int(row["game_id"]): row["player"] for row in csv.DictReader(table)}
    assert [players[game.id] for game in games] == ["Zoë", '\'=HYPERLINK("x")', "", ""]


def test_without_a_folder_nothing_is_written(open_class, jpeg, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with open_class() as (teacher, pupil):
        give_up_a_riddle(pupil, set_photo(teacher, jpeg()))
        assert zipfile.is_zipfile(BytesIO(teacher.get("/api/class/games.zip").content))
    assert not list(tmp_path.iterdir())


def test_a_full_class_tells_the_teacher_and_lets_pupils_play_on(open_class, jpeg, monkeypatch):
    monkeypatch.setattr(limits, "CLASS_BYTES_IN_MEMORY", 10_000)
    with open_class() as (teacher, pupil):
        photo = set_photo(teacher, jpeg())
        for _ in range(12):
            give_up_a_riddle(pupil, photo)
        shown = teacher.get("/api/class").json()
    assert shown["full"] and 0 < len(shown["games"]) < 12


def test_a_game_that_cannot_be_saved_is_not_over(open_class, jpeg, tmp_path, capsys):
    with open_class(tmp_path) as (teacher, pupil):
        state = begin(pupil, photo=set_photo(teacher, jpeg()))
        (tmp_path / "games").write_text("in the way")
        refused = send(pupil, state, "reveal", object=0)
        assert refused.status_code == 503 and str(tmp_path) not in refused.text
        assert str(tmp_path / "games") in capsys.readouterr().err
        assert pupil.get(f"/api/matches/{state['id']}").json() == state
        (tmp_path / "games").unlink()
        move(pupil, state, "reveal", object=0)
        assert len(teacher.get("/api/class").json()["games"]) == 1


def test_a_folder_of_version_1_opens_and_a_damaged_game_costs_no_other(
    open_class, detector, tmp_path, capsys
):
    folder = shutil.copytree(VERSION_1, tmp_path / "class")
    (folder / "games/000002.json").write_text('{"summ')
    with open_class(folder) as (teacher, pupil):
        assert "000002.json is left out" in capsys.readouterr().err
        photo = pupil.get("/api/status").json()["classroom"]["photo"]
        give_up_a_riddle(pupil, photo, player="second")
        assert [g["player"] for g in teacher.get("/api/class").json()["games"]] == [
            "first",
            "second",
        ]
        old, new = unzipped(teacher, tmp_path / "out")
    assert old.scene == new.scene and not detector.calls
    assert (folder / "games/000002.json").read_text() == '{"summ'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.txt", "mine", "holds other files"),
        ("class.json", '{"version": 2}', "version 2"),
        ("class.json", '{"version": 1, "key"', "class.json is damaged"),
    ],
)
def test_a_folder_that_is_no_class_of_ours_is_left_alone(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        Classroom(InFolder(tmp_path))
    assert (tmp_path / name).read_text() == content


@contextmanager
def killed_afterwards(folder):
    """Runs the command, and gives the link and the teacher's link that it printed."""
    command = [sys.executable, "-m", "whichone", "serve", "--port", "0", "--class", folder]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--detector", "facebook/detr-resnet-50"], **pipes) as process:
        try:
            own = next(line for line in process.stderr if "teacher" in line).split()[-1]
            yield process.stdout.readline().strip(), own
        finally:
            process.kill()


def test_the_link_photo_and_games_survive_a_kill(tmp_path, jpeg, own_scene, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no models"))  # So that none is loaded.
    options = {"trust_env": False, "follow_redirects": True, "timeout": 60}
    with httpx.Client(**options) as teacher, httpx.Client(**options) as pupil:
        with killed_afterwards(tmp_path / "class") as links:
            teacher.base_url = pupil.base_url = links[0].partition("?")[0]
            assert pupil.get(links[0]).is_success and teacher.get(links[1]).is_success
            photo = teacher.post("/api/photos?detect=false", content=jpeg()).json()["id"]
            drawn = teacher.post(
                f"/api/photos/{photo}/objects", json={"label": "cup", "box": [9] * 4}
            )
            photo = drawn.json()["id"]
            teacher.put("/api/class/photo", json={"photo": photo})
            with pytest.raises(InputError, match="Another server"):
                InFolder(tmp_path / "class")
            give_up_a_riddle(pupil, photo, player="before")
        with killed_afterwards(tmp_path / "class") as again:
            assert again == links
            give_up_a_riddle(pupil, photo, player="after")
            games = teacher.get("/api/class").json()["games"]
    assert [game["player"] for game in games] == ["before", "after"]
