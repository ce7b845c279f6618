"""Whole jobs through the command line, on small inputs."""

import csv
import json
import subprocess
import sys
from importlib.metadata import version
from random import Random

import pytest
import toys
from msgspec.structs import replace
from typer.testing import CliRunner

import whichone
from whichone.cli.main import app
from whichone.data.regions import RegionStore
from whichone.errors import InputError
from whichone.evaluation.metrics import measure
from whichone.evaluation.tracks import draw_games, simulate

BRIEF = ["--set=training.steps=3", "--set=training.checks=1", "--set=training.batch=16"]


def run(*arguments, typed=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), typed, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def measured(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("scenes"), Random(0)
    for number, split in enumerate(["train", "valid", "test"]):
        own = [toys.scene(random, id=100 * number + i) for i in range(40)]
        toys.coco_file(folder / f"{split}.json", own)
    return folder


@pytest.fixture(scope="module")
def games(scenes, tmp_path_factory):
    path = tmp_path_factory.mktemp("games") / "games.jsonl.gz"
    run("simulate", scenes / "test.json", "--out", path, "--games", 300)
    return path


def test_simulate_is_seeded_and_does_not_overwrite(scenes, games, tmp_path):
    run("simulate", scenes / "test.json", "--out", tmp_path / games.name, "--games", 300)
    assert (tmp_path / games.name).read_bytes() == games.read_bytes()
    with pytest.raises(InputError, match="already exists"):
        run("simulate", scenes / "test.json", "--out", games, "--every-object")


@pytest.mark.parametrize("agent", ["planner", "vdst", "ocvd", "ocvd-plus"])
def test_shipped_agents_play_well_and_their_saved_games_read_back(games, tmp_path, agent):
    result = measured("eval", games, "--agent", agent, "--save", tmp_path / "out.jsonl")
    assert result["success"] > 55 and result["well_formed"] > 97
    assert (result["games"], result["decoding"], result["question_limit"]) == (300, "greedy", 5)
    again = measured("analyze", tmp_path / "out.jsonl")
    assert all(again[name] == result[name] for name in again if name not in ("source", "settings"))
    saved = whichone.read_games(tmp_path / "out.jsonl")
    assert [game.id for game in saved] == [game.id for game in whichone.read_games(games)]
    assert all((game.guess == game.target) == (game.status == "success") for game in saved)


def test_the_protocol_track_every_decoding_and_a_paired_test(games, tmp_path):
    for decoding in ("greedy", "sampling", "beam"):
        options = ["--agent=ocvd", "--track=protocol", f"--decoding={decoding}", "--first=60"]
        result = measured("eval", games, *options, "--save", tmp_path / f"{decoding}.jsonl")
        assert result["success"] > 30 and result["oracle"] == "shipped"
    both = [tmp_path / "greedy.jsonl", tmp_path / "sampling.jsonl"]
    rates = [measured("analyze", path)["success"] for path in both]
    assert measured("analyze", *both)["paired"]["difference"] == pytest.approx(
        rates[0] - rates[1], abs=0.01
    )
    assert "won only here" in run("analyze", *both).stdout


def test_a_wide_model_names_its_lower_precision_and_can_be_kept_from_it(
    games, tmp_path, monkeypatch
):
    run("train", "vdst", games, "--out", tmp_path / "run", "--set=model.width=256", *BRIEF)
    monkeypatch.setattr("whichone.hardware.native_bfloat16", lambda device: True)
    command = ["eval", games, "--agent", tmp_path / "run", "--first=4"]
    assert measured(*command)["precision"] == "bfloat16"
    assert "precision" not in measured(*command, "--float32")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--agent=nobody"], "no agent 'nobody'"),
        (["--track=photo"], "takes --photos"),
        (["--track=protocol", "--answer-noise=0.2"], "--answer-noise is for"),
        (["--questions=0"], "auto or 1 to"),
    ],
)
def test_eval_explains_bad_options(games, options, message):
    with pytest.raises(InputError, match=message):
        run("eval", games, *options)


@pytest.mark.parametrize(
    ("name", "message"), [("file/out.jsonl", "file is not a folder"), (".", "is a folder")]
)
def test_eval_finds_a_bad_path_before_it_plays(games, tmp_path, monkeypatch, name, message):
    (tmp_path / "file").touch()
    monkeypatch.setattr("whichone.evaluation.request.evaluate", lambda _: pytest.fail("played"))
    with pytest.raises(InputError, match=message):
        run("eval", games, "--save", tmp_path / name, "--overwrite")


def test_a_users_file_is_imported_before_the_command(games, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in ("my_own_parts.py", "json.py", "my-parts.py"):
        (tmp_path / name).write_text("print('imported')")
        assert run("--import", tmp_path / name, "analyze", games).stdout[:8] == "imported"
    assert sys.modules["json"] is json
    for name, message in [("absent.py", "no such file"), ("absent", "No module named")]:
        with pytest.raises(InputError, match=message):
            run("--import", name, "analyze", games)


def test_a_domain_of_ones_own_goes_from_coco_to_a_game(tmp_path):
    random, labels = Random(1), ["Hex_Bolt", "washer", "wing nut"]
    coco = toys.coco_file(
        tmp_path / "parts.json", [toys.scene(random, None, labels, i) for i in range(30)]
    )
    run("simulate", coco, "--out", tmp_path / "games.jsonl", "--games", 400)
    run(
        "train",
        "ocvd",
        tmp_path / "games.jsonl",
        "--out",
        tmp_path / "agent",
        "--set=training.steps=40",
    )
    (tmp_path / "bench.csv").write_text(
        "id,label,x,y,width,height\n"
        "A,washer,10,10,20,20\nB,washer,90,10,20,20\nC,wing nut,50,60,30,30\n"
    )
    options = ["--objects", tmp_path / "bench.csv", "--agent", tmp_path / "agent", "--questions=2"]
    assert "washer?" in run("play", *options, typed="yes\nno\n").stdout


@pytest.mark.parametrize("model", ["vdst", "ocvd-plus"])
def test_human_games_in_either_schema_train_the_same_model(real_data, tmp_path, model):
    for name in ("original", "original_keyed"):
        run("train", model, real_data / f"human/{name}.jsonl", "--out", tmp_path / name, *BRIEF)
    first, second = (tmp_path / n / "model.safetensors" for n in ("original", "original_keyed"))
    assert first.read_bytes() == second.read_bytes()
    command = ["eval", real_data / "human/rebuilt.jsonl", "--agent", tmp_path / "original"]
    assert measured(*command, "--track=protocol")["games"] == 34
    with pytest.raises(InputError, match="cannot read"):  # After three steps it only babbles.
        run(*command)


@pytest.mark.parametrize("model", ["vdst", "ocvd"])
def test_the_papers_path_on_real_features(real_data, tmp_path, model):
    run("features", "import", real_data / "features/lxmert_obj36.tsv", "--out", tmp_path / "store")
    store = RegionStore(tmp_path / "store")
    seen = [store.view(image).scene for image in store.image_ids]
    scenes = [replace(scene, objects=scene.objects[:6]) for scene in seen]
    whichone.write_games(simulate(draw_games(scenes, 100)), tmp_path / "games.jsonl")
    common = [tmp_path / "games.jsonl", "--regions", tmp_path / "store"]
    run("train", model, *common, "--out", tmp_path / "sl", *BRIEF)
    run(
        "train",
        model,
        *common,
        "--out",
        tmp_path / "rl",
        "--self-play",
        "--from",
        tmp_path / "sl",
        *BRIEF,
    )
    result = measured("eval", *common, "--agent", tmp_path / "rl")
    assert (result["track"], result["games"], result["mean_questions"]) == ("protocol", 100, 5)
    with pytest.raises(InputError, match="reads 2048 detector features"):
        run("eval", tmp_path / "games.jsonl", "--agent", tmp_path / "rl")


def test_reproduce_writes_a_report_and_redoes_only_what_changed(scenes, tmp_path):
    arguments = ["reproduce", scenes, "--out", tmp_path, "--quick", *BRIEF, "--set=model.width=8"]
    first = run(*arguments)
    report = (tmp_path / "report.md").read_text("utf-8")
    assert "These games are scripted" in report and "not measured here" in report
    assert "Expect about" in first.stderr
    assert len((tmp_path / "tables/new-game.csv").read_text("utf-8").splitlines()) == 13
    ablations, dialogues = (
        list(csv.DictReader((tmp_path / f"tables/{name}.csv").read_text("utf-8-sig").splitlines()))
        for name in ("ablations", "dialogues")
    )
    assert len(ablations) == 7 and all("±" in row["New Object sampling"] for row in ablations)
    by_model = {row["Model"]: row["Repeated"] for row in dialogues}
    assert ablations[0]["Repeated at 8"] == by_model["vdst RL"]
    recorded = measure(whichone.read_games(tmp_path / "games/test.jsonl.gz")[:200])
    assert (dialogues[-1]["Model"], dialogues[-1]["Tokens"]) == ("recorded", str(recorded.tokens))
    assert (tmp_path / "tables/ablations.tex").exists() and (
        tmp_path / "figures/ocvd-1.png"
    ).exists()

    assert "step" not in run(*arguments).stderr
    assert (tmp_path / "report.md").read_text("utf-8") == report
    changed = run(*arguments, "--only=vdst-no-osda", "--set=training.learning_rate=0.001").stderr
    assert "vdst-no-osda-rl-0: step" in changed and "vdst-no-osda-rl-0-new-game" in changed
    assert "games-train" not in changed


def test_rebuild_makes_agents_and_records_the_teachers_games_as_they_ended(
    scenes, tmp_path, monkeypatch
):
    from whichone.experiments import shipped

    def brief(recipe, file, changes, original=shipped.overridden):
        tiny = ["model.width=8", "training.steps=2", "training.checks=1", "training.batch=8"]
        return original(recipe, file, [*changes, *tiny])

    monkeypatch.setattr(shipped, "overridden", brief)
    for split, count in [("train", 60), ("valid", 8), ("test", 8)]:
        run(
            "simulate",
            scenes / f"{split}.json",
            "--out",
            tmp_path / f"{split}.jsonl",
            "--games",
            count,
        )
    out = tmp_path / "out"
    run("rebuild", tmp_path, "--out", out)
    report = (out / "report.md").read_text("utf-8")
    assert "Success on 8 test games" in report and "| The guesser's self-play |" in report
    for agent in ("vdst", "ocvd", "ocvd-plus"):
        options = ["--agent", out / "weights" / agent, "--oracle", out / "weights/protocol/oracle"]
        assert measured("eval", tmp_path / "test.jsonl", "--track=protocol", *options)["games"] == 8
    for teacher in ("tutor", "planner"):
        taught = whichone.read_games(out / teacher / "train.jsonl.gz")
        won = [game.status == "success" for game in taught]
        assert won == [game.guess == game.target for game in taught] and 30 < sum(won) < 60
    models = shipped.ShippedModels(shipped.Workspace(out, tmp_path))
    assert len(models.taught_by("tutor").dialogues()[0]) == 60


def test_a_yolo_set_is_simulated_by_split_and_again_when_a_label_changes(tmp_path):
    from PIL import Image

    from whichone.experiments.workspace import Workspace

    def label(split, kind):
        rows = "".join(f"{kind} 0.{x} 0.5 0.2 0.4\n" for x in (2, 5, 8))
        (tmp_path / f"set/labels/{split}/a.txt").write_text(rows)

    def labels(path):
        return {game.target.label for game in whichone.read_games(path)}

    for kind, split in enumerate(["train", "val", "test"]):
        for part in ("images", "labels"):
            (tmp_path / "set" / part / split).mkdir(parents=True)
        Image.new("RGB", (200, 200)).save(tmp_path / f"set/images/{split}/a.png")
        label(split, kind)
    splits = "train: images/train\nval: images/val\ntest: images/test\n"
    (tmp_path / "set/data.yaml").write_text(f"{splits}names: [nut, bolt, washer]\n")
    run("simulate", tmp_path / "set", "--split=val", "--games=3", "--out", tmp_path / "val.jsonl")
    assert labels(tmp_path / "val.jsonl") == {"bolt"}
    sizes = dict.fromkeys(["train", "valid", "test"], 3)
    for kind, name in [(0, "nut"), (2, "washer")]:
        label("train", kind)
        games = Workspace(tmp_path / "out", tmp_path / "set", sizes).games
        assert (labels(games["train"]), labels(games["valid"])) == ({name}, {"bolt"})


def test_reproduce_leaves_a_folder_of_other_work_alone(scenes, tmp_path):
    (tmp_path / "report.md").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        run("reproduce", scenes, "--out", tmp_path)


def test_help_and_analyze_do_without_torch(games):
    program = (
        "import sys; from whichone.cli.main import app;"
        f"app(['--help'], standalone_mode=False);"
        f"app(['analyze', {str(games)!r}], standalone_mode=False);"
        "sys.exit('torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0 and "success" in done.stdout


def test_the_photo_track_saves_detections_as_guesses(real_data, tmp_path):
    photos = real_data / "photos"
    run("simulate", photos / "instances.json", "--out", tmp_path / "games.jsonl", "--every-object")
    options = ["--photos", photos, "--first=6", "--questions=8", "--save", tmp_path / "out.jsonl"]
    result = measured("eval", tmp_path / "games.jsonl", "--agent=ocvd-plus", *options)
    saved = whichone.read_games(tmp_path / "out.jsonl")
    assert result["track"] == "photo"
    assert result["won"] == sum(game.guess.box.iou(game.target.box) >= 0.5 for game in saved) > 0


@pytest.mark.parametrize("agent", ["vdst", "ocvd", "ocvd-plus"])
def test_a_shipped_agents_belief_follows_an_answer_and_survives_an_undo(agent):
    things = [("cup", 10), ("cup", 70), ("cup", 130), ("dog", 190)]
    objects = (whichone.Object(x, label, whichone.Box(x, 40, 50, 50)) for label, x in things)
    scene = whichone.Scene(250, 150, tuple(objects))
    match, dog = whichone.start(scene, agent=agent, questions=4), scene.objects[3]
    while not match.done:
        match.answer(whichone.answer(match.question, scene, dog))
    turns = match.turns
    states = match.agent.questioner.inspect(match.dialogue)
    assert match.guess == dog and len(states) == 5 and states[-1].belief[3] > 0.5
    assert states[0].category == ("cup" if agent == "ocvd" else None)
    match.undo()
    match.undo()
    while not match.done:
        match.answer(whichone.answer(match.question, scene, dog))
    assert match.turns == turns


def test_reproduce_takes_official_files_and_real_features(real_data, tmp_path):
    run("features", "import", real_data / "features/lxmert_obj36.tsv", "--out", tmp_path / "store")
    images = RegionStore(tmp_path / "store").image_ids
    # The human games are on other images, so each borrows the regions of one that we have.
    human = whichone.read_games(real_data / "human/original.jsonl")
    games = [replace(g, scene=replace(g.scene, id=images[i % 10])) for i, g in enumerate(human)]
    for split in ("train", "valid", "test"):
        whichone.write_games(games, tmp_path / f"data/guesswhat.{split}.jsonl.gz")
    options = ["--regions", tmp_path / "store", "--quick", "--successful-only", *BRIEF]
    run("reproduce", tmp_path / "data", "--out", tmp_path / "out", *options, "--set=model.width=8")
    report = (tmp_path / "out/report.md").read_text("utf-8")
    assert "Regions: a detector's" in report and "| ocvd RL | 8 |" in report
    assert "These games are scripted" not in report


def test_bench_reports_every_rate(monkeypatch):
    from whichone.experiments import bench

    for name, size in [("GAMES", 2), ("FEATURES", 4), ("WORDS", 40)]:
        monkeypatch.setattr(bench, name, size)
    rates = measured("bench", "--repeats", 1)
    assert {"train", "play", "train_float32", "play_float32", "reinforce", "beam"} < rates.keys()
    assert all(rate > 0 for rate in rates.values())
    work = bench.Workload()
    for method in ("greedy", "beam"):
        for played in work.play("vdst", bench.Decoding(method, 20, bench.TOKENS))():
            assert [len(work.vocabulary.encode(t.question)) for t in played.turns] == [7] * 5


def test_the_version_is_the_packages():
    assert run("--version").stdout.split() == ["whichone", version("whichone")]
