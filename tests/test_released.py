"""What whichone 0.1.0 saved still opens, and means the same. See released/README.md."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from msgspec.structs import replace
from safetensors.torch import load_file
from typer.testing import CliRunner

from whichone.cli.main import app
from whichone.data.games import read_games
from whichone.data.regions import RegionStore
from whichone.data.vocabulary import Vocabulary
from whichone.evaluation.tracks import arena
from whichone.experiments.study import Options, Study
from whichone.experiments.workspace import Workspace
from whichone.game import Box, Object, Scene
from whichone.models.config import QuestionerConfig
from whichone.models.equations import current_probe, released_probe
from whichone.play.agents import load_agent
from whichone.training.presets import MODELS
from whichone.training.record import read_record

TRAIN = "train ocvd games --guesser guesser --config tiny.toml --out"
NAMES = [
    "oracle", "guesser", "gst", "gst-plus", "baseline", "vdst", "vdst-no-state", "vdst-no-osda",
    "ocvd", "ocvd-no-similarity", "ocvd-random-category", "ocvd-no-category", "ocvd-plus",
]  # fmt: skip


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "released", tmp_path / "released"))


def run(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.mark.parametrize("name", NAMES)
def test_the_equations_are_those_of_the_release(name):
    configs = [MODELS[name]]
    if isinstance(MODELS[name], QuestionerConfig):
        configs.append(replace(MODELS[name], features=2048))
    for config in configs:
        assert current_probe(config) == pytest.approx(released_probe(config), abs=5e-5)


def test_a_model_opens_with_the_same_first_questions():
    then = read_games("played.jsonl.gz")
    now = arena(load_agent("supervised"), then, questions=1)
    assert [game.turns[0].question for game in now] == [game.turns[0].question for game in then]


def test_a_finished_run_stands():
    before = Path("supervised/model.safetensors").stat().st_mtime_ns
    run(f"{TRAIN} supervised")
    assert Path("supervised/model.safetensors").stat().st_mtime_ns == before


def test_a_checkpoint_resumes_to_the_weights_of_the_unbroken_run():
    assert "resuming at step 4" in run(f"{TRAIN} supervised-killed").stderr
    resumed, unbroken = (load_file(f"supervised{end}/model.safetensors") for end in ("-killed", ""))
    torch.testing.assert_close(resumed, unbroken, atol=2e-4, rtol=0)


def test_a_checkpoint_of_self_play_resumes():
    done = run(f"{TRAIN} self-play-killed --self-play --from supervised")
    assert "resuming at step 4" in done.stderr
    assert [check.step for check in read_record(Path("self-play-killed")).curve] == [2, 4, 6]


def test_the_same_games_give_the_same_labels_since_a_checkpoint_holds_none():
    games = read_games("games/train.jsonl.gz")
    tools = (Object(0, "hammer", Box(0, 0, 9, 9)), Object(1, "Tape_Measure", Box(9, 9, 9, 9)))
    labels = Vocabulary.build(games, [games[0].scene, Scene(20, 20, tools)]).labels
    assert {"hammer", "tape measure"} < set(labels) and "tool" not in labels


def test_games_read_back():
    result = json.loads(run("analyze played.jsonl.gz --json").stdout)
    assert (result["games"], result["won"], result["tokens"]) == (12, 3, 541)
    first = read_games("played.jsonl.gz")[0]
    assert (first.scene.id, first.target.id, first.guess.id) == (206, 20603, 20602)


def test_a_region_store_reads_back():
    store, scene = RegionStore("store"), read_games("games/test.jsonl.gz")[0].scene
    view = store.view(scene.id)
    assert store.is_intact()
    assert [t.label for t in view.scene.objects] == [t.label for t in scene.objects]
    assert view.scene.objects[0].box == pytest.approx(scene.objects[0].box)
    assert (256 * view.features).tolist() == [[scene.id, t.id, 0.5] for t in scene.objects]


def test_a_workspace_gives_its_results_without_redoing_them():
    def written():
        return {p: p.stat().st_mtime_ns for p in Path("workspace").glob("*/**/*.*")}

    before = written()
    changes = ("training.steps=3", "training.checks=1", "model.width=8")
    study = Study(Workspace(Path("workspace"), Path("games")), Options(changes=changes))
    stored = json.loads(Path("workspace/stages/guesser-accuracy.json").read_text())["result"]
    assert study.guesser_accuracy("guesser").won == stored["won"]
    assert study.oracle_accuracy()["all"][0] > 0
    assert written() == before
