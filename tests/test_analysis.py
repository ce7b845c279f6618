"""`analyze`'s table, the settings of saved games, and the page of lost games."""

import csv
import json
import re
from random import Random

import pytest
import toys
from markdown_it import MarkdownIt
from msgspec.structs import replace
from PIL import Image
from typer.testing import CliRunner

from whichone import Answer, Box, Game, InputError, Object, Scene, Turn, read_games, write_games
from whichone.cli.main import app
from whichone.evaluation.losses import losses_of
from whichone.evaluation.metrics import compare
from whichone.evaluation.photo import play_photos
from whichone.evaluation.tables import Number, Table
from whichone.evaluation.tracks import arena, draw_games, guess_games
from whichone.game import View
from whichone.play.agents import load_agent
from whichone.play.notes import notes_of

GAMES = draw_games([toys.scene(Random(number), id=number) for number in range(20)], 80)


def run(command):
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    write_games(GAMES, folder / "games.jsonl")
    write_games(GAMES[:9], folder / "few.jsonl")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run("eval games.jsonl --save noisy.jsonl")
        run("eval games.jsonl --save again.jsonl.gz")
        run("eval games.jsonl --save clean.jsonl --questions 8 --answer-noise 0")
    return folder


@pytest.fixture(autouse=True)
def in_folder(saved, monkeypatch):
    monkeypatch.chdir(saved)


def test_saved_games_carry_their_settings_beside_the_official_fields(saved):
    record = json.loads((saved / "clean.jsonl").read_text().splitlines()[0])
    assert {"id", "image", "objects", "qas", "status", "object_id"} < record.keys()
    assert record["whichone"]["format"] == 1
    settings = record["whichone"]["settings"]
    assert (settings["question_limit"], settings["answer_noise"]) == (8, 0)
    write_games(read_games("noisy.jsonl"), "copy.jsonl")
    assert (saved / "copy.jsonl").read_bytes() == (saved / "noisy.jsonl").read_bytes()


def test_unlike_settings_are_never_paired_without_comment():
    said = run("analyze noisy.jsonl clean.jsonl").stdout
    assert "question limit: 5 against 8" in said and "answer noise: 10% against 0%" in said
    assert "like for like" not in run("analyze noisy.jsonl again.jsonl.gz").stdout
    assert "no settings were saved with the second" in run("analyze noisy.jsonl games.jsonl").stdout
    planner = load_agent("planner")
    five, noisy = arena(planner, GAMES, 5), read_games("noisy.jsonl")
    assert compare(five, noisy).unlike == ()
    joined = five[:40] + arena(planner, GAMES[40:], 2)
    assert compare(joined, noisy).unlike == ("question limit: 2 and 5 against 5",)
    assert all(game.notes is None for game in guess_games(planner.guesser, noisy))


@pytest.mark.parametrize(("notes", "message"), [(b'{"format":2}', "Upgrade"), (b"[]", "damaged")])
def test_notes_that_cannot_be_read_are_named_and_the_games_still_play(notes, message):
    write_games([replace(GAMES[0], notes=notes)], "odd.jsonl", overwrite=True)
    with pytest.raises(InputError, match=rf"odd.jsonl, game 0.*{message}"):
        run("analyze odd.jsonl")
    run("eval odd.jsonl")


def test_any_number_of_files_give_one_table(saved):
    files = "noisy.jsonl clean.jsonl again.jsonl.gz few.jsonl"
    result = run(f"analyze {files} --format csv")
    noisy, clean, again, few = csv.DictReader(result.stdout.splitlines())
    won = sum(game.status == "success" for game in read_games("noisy.jsonl"))
    assert float(noisy["Success"]) == pytest.approx(100 * won / 80, abs=0.051) and won < 80
    assert float(clean["Lead"]) == pytest.approx(100 - 100 * won / 80, abs=0.051)
    assert (clean["Question limit"], clean["Answer noise"], again["Lead"]) == ("8", "0%", "+0.0")
    assert (few["Games"], few["Lead"], few["Agent"]) == ("9", "", "")
    for said in (result.stderr, run(f"analyze {files}").stdout):
        assert "differ in question limit, answer noise" in said and "those of few.jsonl" in said
    assert len(json.loads(run(f"analyze {files} --json").stdout)) == 4
    run(f"analyze {files} --out table.tex")
    assert (saved / "table.tex").read_text("utf-8").count(r"\\") == 5
    for out, message in [("table.tex", "exists"), ("t.xls", "end in"), ("few.jsonl", "themselves")]:
        with pytest.raises(InputError, match=message):
            run(f"analyze {files} --out {out}")


def test_a_name_stays_text_in_every_format():
    name = r"=a|b *c* _d_ e_f <i>&amp; [g](h) `j` \k{} 5% ~~$^#~~"
    table = Table(["Agent", "Lead"], [[f"{name}\n", Number("-1.5")]])
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(table.markdown())
    cells = [[part.content for part in t.children] for t in tokens if t.type == "inline"]
    assert cells[2:] == [[name], ["-1.5"]]
    assert list(csv.reader(table.csv().splitlines()))[1] == [f"'{name}", "-1.5"]
    row = Table(["A"], [[r"[a]_b & \c{} 5%"]]).latex().splitlines()[-4]
    assert row == r"{[}a]\_b \& \textbackslash{}c\{\} 5\% \\"


LEFT, RIGHT = Object(1, "cup", Box(10, 10, 50, 50)), Object(2, "cup", Box(200, 10, 50, 50))
DOG = Object(3, "<dog>", Box(100, 100, 90, 90))
SCENE = Scene(300, 200, (LEFT, RIGHT, DOG), 7, "seven.png")


def lost(*said):
    turns = tuple(Turn(question, Answer(answer)) for question, answer in said)
    return Game(0, SCENE, LEFT, turns, "failure", RIGHT)


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (lost(("is it a cup?", "yes"), ("is it on the left?", "no")), "answer"),
        (lost(("Is it alive?", "yes")), "answer"),
        (lost(("is it a cup?", "yes"), ("is it red?", "no"), ("blorp?", "n/a")), "questions"),
        (lost(("is it a cup?", "yes"), ("Is your object on the left?", "yes")), "guess"),
        (lost(("is it a cup?", "no"), ("is it on the left?", "yes")), "guess"),
    ],
)
def test_the_cause_of_a_loss(game, cause):
    assert [loss.cause for loss in losses_of([game, replace(game, status="success")])] == [cause]


def test_an_object_that_was_not_detected_is_a_missed_one():
    found = View(Scene(300, 200, (replace(RIGHT, confidence=0.9),)))
    for view in (found, View(Scene(300, 200, ()))):
        (outcome,) = play_photos(load_agent("planner"), [lost()], [(7, view)], 3)
        assert losses_of([outcome.game])[0].cause == "missed"


def test_a_lost_game_keeps_its_guessers_belief(saved):
    games = [game for game in read_games("noisy.jsonl") if game.status == "failure"]
    for game in games:
        suspects = notes_of(game).suspects
        (target,) = (suspect for suspect in suspects if suspect.right)
        assert suspects[0].box == pytest.approx(game.guess.box, abs=0.051)
        assert target.box == pytest.approx(game.target.box, abs=0.051)
    run("losses noisy.jsonl --out noisy.html --most 3")
    page = (saved / "noisy.html").read_text("utf-8")
    assert f"{len(games)} of 80 games were lost" in page and "guesser&#39;s belief" in page
    assert f"3 of {len(games)} shown. An answer was not true" in page


def test_the_page_holds_its_photos_and_shows_text_as_text(saved):
    Image.new("RGB", (300, 200)).save("seven.png")
    game = replace(lost(("<script>alert(1)</script>", "no")), id='"><b>', hint="<i>")
    write_games([game, lost()], "people.jsonl")
    run("losses people.jsonl --out people.html --photos .")
    page = (saved / "people.html").read_text("utf-8")
    assert page.count("data:image/jpeg") == 1 and page.count("<article>") == 2
    assert "&lt;script&gt;" in page and "Belief by the answers alone" in page
    assert not re.search(r'<script|<dog>|<i>|Game "|src=|https?:', page)
    with pytest.raises(InputError, match="no finished games"):
        run("losses games.jsonl --out none.html")
