"""`train` loses nothing, and reports no work that it did not do."""

import gc
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import toys
from msgspec.structs import replace
from safetensors.torch import save_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from typer.testing import CliRunner

from whichone.cli.main import app
from whichone.data.games import write_games
from whichone.errors import InputError
from whichone.experiments.study import Options, Study
from whichone.experiments.workspace import Workspace
from whichone.game import Turn
from whichone.models.decoder import WordLoss
from whichone.models.guessers import TrackingGuesser
from whichone.play.agents import SHIPPED_WEIGHTS, load_agent, load_guesser
from whichone.training.corpus import Corpus
from whichone.training.job import Job, train
from whichone.training.loop import Trainer
from whichone.training.presets import overridden, recipe_for

CHANGES = ("training.steps=4", "training.checks=2", "training.batch=8", "model.width=8")
TINY = " ".join(f"--set={change}" for change in CHANGES)
GST = f"train gst games.jsonl --out run {TINY}"
VDST = f"train vdst games.jsonl --set=model.hidden=8 {TINY}"
WEIGHTS = Path("run/model.safetensors")
GAMES = toys.games(40)


@pytest.fixture(autouse=True)
def in_a_folder_with_games(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_games(GAMES, "games.jsonl")


def run(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stderr


def at_step(monkeypatch, number, action):
    """Do something once, in the middle of the next run."""
    waiting = [action]

    def step(self, batch, step, original=Trainer.step):
        if step == number and waiting:
            waiting.pop()()
        return original(self, batch, step)

    monkeypatch.setattr(Trainer, "step", step)


def cut_short(line, monkeypatch):
    at_step(monkeypatch, 3, lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run(line)


def contents(folder="run"):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def read(path):
    return json.loads(Path(path).read_text())


@pytest.mark.parametrize("overwrite", ["", "--overwrite"])
@pytest.mark.parametrize("name", ["checkpoint", "model", "guesser/checkpoint", "guesser/model"])
def test_a_users_own_weights_are_refused_before_any_work(name, overwrite):
    Path("run/guesser").mkdir(parents=True)
    save_file({"mine": torch.ones(2)}, f"run/{name}.safetensors")
    before = contents()
    with pytest.raises(InputError, match=f"{name}.safetensors .*not .* of whichone's"):
        run(f"{VDST} --out run --track protocol {overwrite}")
    assert contents() == before


def test_overwriting_removes_the_old_log_and_keeps_the_users_notes():
    run(GST)
    (old,) = Path("run/logs").iterdir()
    for name in ("notes.txt", "events.out.tfevents.1.mine"):
        Path("run/logs", name).write_text("mine")
    run(f"{GST} --seed 1 --overwrite")
    assert not old.exists()
    assert [text for text in contents("run/logs").values() if text == b"mine"] == [b"mine"] * 2


def test_a_refusal_of_the_games_leaves_the_run_that_was_to_be_overwritten():
    run(GST)
    before = contents()
    write_games([replace(game, status="failure") for game in GAMES], "games.jsonl", overwrite=True)
    with pytest.raises(InputError, match="filter for successful games"):
        run(f"{GST} --overwrite")
    assert contents() == before


def test_a_finished_run_says_so_and_trains_again_when_asked_or_when_its_weights_are_gone():
    run(GST)
    weights, said = WEIGHTS.read_bytes(), run(GST)
    assert "has finished" in said and "step" not in said
    assert "step 2 of 4" in run(f"{GST} --overwrite")
    WEIGHTS.unlink()
    assert "step 2 of 4" in run(GST)
    assert WEIGHTS.read_bytes() == weights


def test_an_unfinished_run_resumes_with_overwrite_too_and_keeps_its_partner(monkeypatch):
    command = f"{VDST} --out run --overwrite"
    run(command)
    shutil.move("run/guesser", "guesser")
    shutil.rmtree("run")
    cut_short(f"{command} --guesser guesser", monkeypatch)
    shutil.move("guesser", "run/guesser")
    said = run(command)
    assert "run: resuming at step 2" in said and "guesser" not in said


def test_tensorboard_reads_a_resumed_runs_curve(monkeypatch):
    cut_short(GST, monkeypatch)
    run(GST)
    logged = EventAccumulator("run/logs").Reload().Scalars("valid/loss")
    assert [point.step for point in logged] == [2, 4]
    curve = read("run/run.json")["curve"]
    assert [p.value for p in logged] == pytest.approx([p["valid_loss"] for p in curve])


def test_a_folder_in_use_is_refused(monkeypatch):
    def second_run():
        with pytest.raises(InputError, match="in use by another"):
            run(f"{GST} --seed 1 --overwrite")

    at_step(monkeypatch, 3, second_run)
    run(GST)
    assert read("run/run.json")["recipe"]["training"]["seed"] == 0
    assert not list(Path("run").glob(".*"))


def test_another_runs_checkpoint_is_not_resumed(monkeypatch):
    cut_short(f"{GST} --out other", monkeypatch)
    cut_short(f"{GST} --seed 1", monkeypatch)
    shutil.copy("other/checkpoint.safetensors", "run")
    with pytest.raises(InputError, match=r"checkpoint.safetensors is of another run"):
        run(f"{GST} --seed 1")
    assert "resuming" not in run(f"{GST} --seed 1 --overwrite")


def edit_the_guesser(monkeypatch):
    def forward(self, *inputs, original=TrackingGuesser.forward):
        output = original(self, *inputs)
        return output._replace(by_round=output.by_round**1.01)

    monkeypatch.setattr(TrackingGuesser, "forward", forward)


@pytest.mark.parametrize("finished", [False, True])
def test_a_run_is_neither_resumed_nor_kept_after_an_equation_is_edited(monkeypatch, finished):
    run(GST) if finished else cut_short(GST, monkeypatch)
    edit_the_guesser(monkeypatch)
    with pytest.raises(InputError, match="other equations"):
        run(GST)
    assert "step 2 of 4" in run(f"{GST} --overwrite")


def test_an_edited_word_loss_makes_another_run_but_leaves_the_weights_usable(monkeypatch):
    run(f"{VDST} --out run")

    def squared(self, *inputs, original=WordLoss.forward):
        nll, correct = original(self, *inputs)
        return nll.square(), correct

    monkeypatch.setattr(WordLoss, "forward", squared)
    with pytest.raises(InputError, match="other equations"):
        run(f"{VDST} --out run")
    assert load_agent("run").name == "run"


def test_weights_load_only_into_their_own_equations(monkeypatch):
    with monkeypatch.context() as edited:
        edit_the_guesser(edited)
        run(GST)
        load_guesser(Path("run"))
        with pytest.raises(InputError, match="other equations"):
            load_guesser(SHIPPED_WEIGHTS / "ocvd/guesser")  # Format 1, which holds no probe.
    with pytest.raises(InputError, match="run was trained with other equations"):
        load_guesser(Path("run"))
    monkeypatch.setenv("WHICHONE_ANY_EQUATIONS", "1")
    load_guesser(Path("run"))


def test_weights_load_in_any_precision_that_the_caller_has_set():
    torch.set_float32_matmul_precision("medium")
    try:
        with torch.autocast("cpu", torch.bfloat16):
            assert load_guesser(SHIPPED_WEIGHTS / "ocvd/guesser").model.config.width == 128
    finally:
        torch.set_float32_matmul_precision("highest")


def study(games=GAMES):
    for split in ("train", "valid", "test"):
        write_games(games, f"data/{split}.jsonl", overwrite=True)
    return Study(Workspace(Path("study"), Path("data")), Options(changes=CHANGES))


def test_a_study_trains_again_after_an_edit_and_goes_back_when_it_is_undone(monkeypatch):
    def weights():
        return (study().partner("gst") / "model.safetensors").read_bytes()

    stock = weights()
    with monkeypatch.context() as edited:
        edit_the_guesser(edited)
        assert weights() != stock
    monkeypatch.delattr(Trainer, "step")
    assert weights() == stock


def test_an_edit_that_no_probe_shows_is_named(monkeypatch):
    run(GST)
    study().partner("gst")

    def edited(path, *arguments, original=Path.read_text):
        return original(path, *arguments) + "edited" * (path.name == "rewards.py")

    monkeypatch.setattr(Path, "read_text", edited)
    assert "before changes to training/rewards.py." in run(GST)
    again = study()
    again.partner("gst")
    assert "before changes to training/rewards.py." in again.workspace.caveat


@pytest.mark.parametrize("format", [1, 2])
def test_self_play_inherits_the_preset_and_the_track(format):
    shutil.copytree(SHIPPED_WEIGHTS / "protocol", "p")
    run(f"{VDST} --out sl --preset paper --track protocol --guesser p/guesser --oracle p/oracle")
    if format == 1:
        description = read("sl/model.json") | {"format": 1}
        description["trained_on"] = {"fingerprints": description["trained_on"]["fingerprints"]}
        Path("sl/model.json").write_text(json.dumps(description))
    run(f"{VDST} --out rl --self-play --from sl")
    record = read("rl/run.json")
    settings = record["recipe"]["training"]
    assert (settings["optimizer"], settings["learning_rate"]) == ("sgd", 0.001)
    assert record["inputs"]["regions"] == "protocol" and "oracle" in record["inputs"]


def in_free_english(games):
    asked = "would you eat that?"
    return [replace(g, turns=tuple(Turn(asked, t.answer) for t in g.turns)) for g in games]


def test_self_play_refuses_an_answerer_that_cannot_read_the_questions():
    write_games(in_free_english(GAMES), "games.jsonl", overwrite=True)
    run(f"{VDST} --out sl")
    with pytest.raises(InputError, match=r"cannot read (\d+) of \1 .*would you eat that"):
        run(f"{VDST} --out rl --self-play --from sl")
    assert not Path("rl").exists()
    run(f"{VDST} --out rl --self-play --from sl --track protocol")
    assert read("rl/model.json")["trained_on"]["scripted"] is False


def test_a_study_leaves_the_arena_out_for_questions_that_it_cannot_read():
    assert study().suits_the_arena
    assert not study(in_free_english(GAMES)).suits_the_arena


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and limits")
def test_a_colleague_can_read_every_file(monkeypatch):
    before = os.umask(0o022)
    try:
        run(GST)
        cut_short(f"{GST} --out run/unfinished", monkeypatch)
    finally:
        os.umask(before)
    assert {p.stat().st_mode & 0o777 for p in Path("run").rglob("*") if p.is_file()} == {0o644}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and limits")
def test_a_disk_without_room_gives_one_line_with_the_files_name():
    limited = (
        "import resource; from whichone.cli.main import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)); main()"
    )
    done = subprocess.run(
        [sys.executable, "-B", "-c", limited, *GST.split()], capture_output=True, text=True
    )
    assert done.stderr.splitlines()[-1] == "whichone: run/checkpoint.safetensors: File too large"
    assert "Traceback" not in done.stderr
    assert sorted(path.name for path in Path("run").iterdir()) == ["logs", "run.json"]


def test_training_from_python_leaves_the_collector_and_the_random_numbers_alone():
    gc.unfreeze()
    gc.set_threshold(700)
    random = torch.get_rng_state()
    job = Job(Path("run"), overridden(recipe_for("gst", "small"), None, CHANGES))
    train(job, Corpus.read(Path("games.jsonl")))
    assert (gc.get_threshold()[0], gc.get_freeze_count()) == (700, 0)
    assert torch.equal(torch.get_rng_state(), random)


@pytest.mark.parametrize("images", [1, 2, 3])
def test_a_few_games_on_a_few_images_leave_a_won_game_on_each_side(images):
    for winners in ((0, 1), (0, images), (2, 5)):
        games = [
            replace(GAMES[0], id=i, scene=replace(GAMES[0].scene, id=i % images)) for i in range(6)
        ]
        games = [replace(g, status="success" if g.id in winners else "failure") for g in games]
        write_games(games, "games.jsonl", overwrite=True)
        corpus = Corpus.read(Path("games.jsonl"))
        assert [len(part) for part in corpus.dialogues()] == [1, 1]
        assert sorted(game.id for game in corpus.train + corpus.valid) == list(range(6))
