import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from whichone import grounding
from whichone.cli.play import play as play_command
from whichone.vision import hub

HEADER = "id,label,x,y,width,height,image_width,image_height\n"
CUP, DOG = "mug,cup,20,200,60,60,600,400\n", "rex,dog,400,20,150,100,600,400\n"
MUGS = {"red": 20, "green": 250, "blue": 480}
COMMAND = [sys.executable, "-m", "whichone", "play", "--agent", "planner"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "two.csv").write_text(HEADER + CUP + DOG)
    (tmp_path / "one.csv").write_text(HEADER + CUP)
    return tmp_path


def play(typed, *options, objects="two.csv"):
    command = [*COMMAND, *(["--objects", objects] if objects else []), *options]
    result = subprocess.run(command, input=typed, capture_output=True, encoding="utf-8")
    assert "Traceback" not in result.stderr
    return result.returncode, result.stdout.splitlines(), result.stderr


def test_piped_answers_end_in_a_guess():
    code, lines, messages = play("\ufeffYes\r\n\r\nspare\r\n")
    assert (code, lines[0]) == (0, "is it a cup?")
    assert lines[1].startswith("My guess: the cup, id mug (") and len(lines) == 2
    assert messages.startswith("I found a cup and a dog.")


def test_an_odd_answer_and_undo_ask_again():
    _, lines, messages = play("what\nundo\nyes\nundo\nthe dog\n", "--confirm")
    assert [line[:17] for line in lines] == [
        *["is it a cup?"] * 3,
        "My guess: the cup",
        "is it a cup?",
        "My guess: the dog",
    ]
    assert "'what' is not an answer" in messages and "no answer to undo" in messages


def test_the_end_of_input_brings_a_guess():
    code, lines, messages = play("")
    assert code == 0 and lines[-1].startswith("My guess") and "input ended" in messages


def test_endless_odd_input_is_refused():
    code, _, messages = play("what\n" * 50)
    assert code == 1 and "20 lines in a row" in messages


def test_wrong_guesses_until_none_is_left():
    _, lines, _ = play("yes\nno\nno\n", "--confirm")
    assert [line[:17] for line in lines[1:]] == [
        "My guess: the cup",
        "My guess: the dog",
        "I have no guess l",
    ]


def test_one_object_needs_no_question():
    _, lines, messages = play("", objects="one.csv")
    assert len(lines) == 1 and "the cup" in lines[0] and "only one object" in messages


def test_a_hint():
    assert "the dog" in play("", "--hint", "my puppy")[1][-1]


def test_replies_in_words(folder):
    mugs = [f"{colour},mug,{x},200,60,60,600,400,{colour}\n" for colour, x in MUGS.items()]
    (folder / "mugs.csv").write_text(HEADER.replace("\n", ",attributes\n") + "".join(mugs))
    assert "the green mug, id green" in play("Hmm, the green one\n", objects="mugs.csv")[1][1]
    _, lines, _ = play("red\nguess\nno, the blue one\n", "--confirm", objects="mugs.csv")
    first, second = (line for line in lines if line.startswith("My guess"))
    assert "id red" in first and "id blue" in second
    _, lines, _ = play("", "--options", objects="mugs.csv")
    assert all(colour in lines[0] for colour in MUGS)


def test_an_absent_object_is_not_guessed_and_a_name_is_invited():
    _, lines, messages = play("no\nno\nundo\nyes\nyes\n", "--confirm")
    assert lines[2] == "My guess: something that I did not find."
    assert "What is it?" in messages and "the dog, id rex" in lines[-1]


def test_being_surer_takes_more_questions():
    asked = [len(play("yes\n" * 9, "--sure", sure)[1]) for sure in ("0.6", "0.9999")]
    assert asked[0] < asked[1]


def test_pictures_never_overwrite(folder):
    Image.new("RGB", (600, 400), "white").save("photo.png")
    (folder / "guess-1.png").write_text("mine")
    play("yes\nshow\nyes\n", "photo.png", "--confirm")
    assert "already exists" in play("yes\n", "--picture", "guess-1.png")[2]
    assert (folder / "guess-1.png").read_text() == "mine"
    picture = Image.open("guess-2.png").resize((600, 400)).convert("L")
    assert picture.getpixel((50, 230)) == 255 > 150 > picture.getpixel((470, 70))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["two.csv"], "is not a JPEG"),
        (["absent.jpg"], "absent.jpg"),
        (["--questions", "many"], "auto or 1 to 100"),
        (["--picture", "guess.txt"], "must end in .png"),
    ],
)
def test_bad_input(options, message):
    code, lines, messages = play("", *options, objects=None)
    assert (code, lines) == (1, []) and message in messages


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send SIGINT to one process")
def test_ctrl_c():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [*COMMAND, "--objects", "two.csv"],
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell may ignore it.
        **pipes,
    ) as game:
        game.stdout.readline()
        game.send_signal(signal.SIGINT)
        assert game.wait() == 130
        assert game.stderr.read().endswith("Stopped.\n")


def test_a_person_need_not_wait_for_the_last_download(monkeypatch, capsys):
    class Keyboard(io.TextIOWrapper):
        def isatty(self):
            return True

    news = iter([hub.Progress("eyes", 5e8, 15e8, None), hub.Progress("eyes", 0, 0, "No network.")])
    monkeypatch.setattr(grounding, "MODELS", (hub.Model("eyes", size=15e8),))
    monkeypatch.setattr(hub, "is_here", lambda *models: False)
    monkeypatch.setattr(hub, "fetch", lambda *models: None)
    monkeypatch.setattr(hub, "downloads", lambda: [next(news)])
    monkeypatch.setattr(hub, "model_folder", lambda model: pytest.fail("It waited for a model."))
    monkeypatch.setattr(sys, "stdin", Keyboard(io.BytesIO(b"yes\nyes\n")))
    Image.new("RGB", (600, 400), "white").save("photo.png")
    play_command(Path("photo.png"), objects=Path("two.csv"))
    guess, messages = capsys.readouterr()
    assert "the cup" in guess
    for said in ("1.5 GB more", "500 of 1,500 MB", "No network. I play on without it."):
        assert said in messages


def test_the_sample_and_a_blank_photo():
    _, lines, messages = play("", "--hint", "the saucer", objects=None)
    assert "a cup" in messages and "My guess: the saucer" in lines[-1]
    Image.new("RGB", (64, 64), "white").save("blank.png")
    code, _, messages = play("", "blank.png", objects=None)
    assert code == 1 and "no objects" in messages
