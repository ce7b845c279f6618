import gzip
import json
import tracemalloc

import numpy as np
import pytest

import whichone
from whichone.data.objects import read_objects
from whichone.data.regions import write_store
from whichone.game import Box, Object, Scene, View

GAME = {"id": 1, "status": "failure", "qas": [{"question": "a cup?", "answer": "No"}]}
COCO = {
    "images": [{"id": 1, "width": 99, "height": 99}],
    "categories": [{"id": 1, "name": "nut"}],
    "annotations": [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 20, 20]}] * 3,
}
ROW = "5\t640\t480\t1\tAAAAAAAAAAAAAIA/AACAPw==\tAACAPw==\n"  # The box (0, 0, 1, 1), one feature.


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        (json.dumps(GAME), "games without objects: 1"),
        (json.dumps(COCO, indent=1), "3 candidates in 1 categories: 3 nut"),
        (ROW, "region features of 1 images"),
        ("label\tx\ty\tw\th\nnut\t1\t2\t3\t4", "0: nut (x 1, y 2, width 3, height 4)"),
        ('{"objects": [{"id": "a", "label": "nut", "box": [1, 2, 3, 4]}]}', "a: nut"),
    ],
    ids=["games", "coco", "features", "csv", "json"],
)
def test_a_file_is_known_by_its_content(run, tmp_path, text, holds):
    (tmp_path / "file").write_text(text)
    result = run("check", tmp_path / "file")
    assert not result.failed
    assert holds in result.out


def test_a_store_is_described(run, tmp_path):
    write_store(tmp_path / "s", [View(Scene(9, 9, (Object(0, "nut", Box(0, 0, 1, 1)),)))], "detr")
    assert "detector detr" in run("check", tmp_path / "s").out


def test_every_problem_of_every_file_is_listed(run, tmp_path):
    games = [GAME, GAME | {"status": "won"}, GAME | {"status": "success"}, {"id": 2}]
    (tmp_path / "games.jsonl").write_text("\n".join(map(json.dumps, games)))
    (tmp_path / "rows.tsv").write_text(ROW + ROW + ROW[:-4])
    result = run("check", *(tmp_path / name for name in ("gone", "games.jsonl", "rows.tsv")))
    assert result.failed
    for words in (
        "gone: No such file",
        "games.jsonl: 3 problems",
        "line 2: the status",
        "line 4: this is not a game",
        "used twice or more: 1",
        "line 2 (image 5): a duplicate",
        "line 3 (image 5): the base64",
    ):
        assert words in result.out


def test_a_long_list_of_problems_is_cut_unless_all_are_asked_for(run, tmp_path):
    (tmp_path / "games.jsonl").write_text("{}\n" * 30)
    assert "and 10 more" in run("check", tmp_path / "games.jsonl").out
    assert "line 30" in run("check", tmp_path / "games.jsonl", "--all").out


def test_a_data_folder_is_checked_split_by_split(run, tmp_path):
    for split in ("train", "test"):
        (tmp_path / f"{split}.jsonl").write_text(json.dumps(GAME))
    assert "lacks guesswhat.valid" in run("check", tmp_path).out
    (tmp_path / "valid.jsonl").write_text(json.dumps(GAME))
    assert "valid: status: 1 failure" in run("check", tmp_path).out


def test_control_characters_from_a_file_are_shown_as_text(run, tmp_path):
    (tmp_path / "a.json").write_text(
        json.dumps([{"id": "\x1b[2J", "label": "nut", "box": [1] * 4}])
    )
    assert "\\x1b[2J: nut" in run("check", tmp_path / "a.json").out


def test_a_game_downloaded_twice_is_no_problem(run, tmp_path):
    (tmp_path / "games.jsonl").write_text(2 * (json.dumps(GAME) + "\n"))
    result = run("check", tmp_path / "games.jsonl")
    assert not result.failed
    assert "exact copies of an earlier game: 1" in result.out


def test_a_format_that_is_not_read_is_answered_with_those_that_are(run, tmp_path):
    np.savez(tmp_path / "boxes.npz", boxes=np.ones((3, 4)))
    (tmp_path / "voc.xml").write_text("<annotation></annotation>")
    for name in ("boxes.npz", "voc.xml"):
        for command in (["check"], ["features", "import", "--out", tmp_path / "store"]):
            result = run(*command, tmp_path / name)
            assert result.failed
            assert "not supported. The supported formats are" in result.out + result.err


def test_a_gzip_that_would_fill_the_memory_is_refused_early(run, tmp_path):
    path = tmp_path / "instances.json.gz"
    path.write_bytes(gzip.compress(b'{"images": [') + gzip.compress(b"0," * (1 << 22)) * 600)
    tracemalloc.start()
    try:
        result = run("check", path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "more than 100 times its size" in result.out
    assert peak < 200 << 20


@pytest.mark.parametrize(
    ("line", "cause"), [(b"\n", "is blank lines"), (b" \r\n", "is blank lines"), (b"{}\n", "more")]
)
def test_a_gzip_of_endless_empty_lines_is_given_up(run, tmp_path, line, cause):
    (tmp_path / "games.jsonl.gz").write_bytes(gzip.compress(line * (1 << 20)) * 1000)
    result = run("check", tmp_path / "games.jsonl.gz")
    assert result.failed
    assert cause in result.out


def test_a_gzip_of_one_game_without_end_is_refused(run, tmp_path):
    line = json.dumps(GAME | {"note": " " * 100_000}).encode() + b"\n"
    (tmp_path / "games.jsonl.gz").write_bytes(gzip.compress(line * 100) * 3000)
    assert "more than 200 times its size" in run("check", tmp_path / "games.jsonl.gz").out


def test_games_played_on_object_lists_are_told_apart_by_game_and_by_picture(run, tmp_path):
    games = []
    for x in (50, 150):
        (tmp_path / "parts.csv").write_text(
            "id,label,x,y,w,h,attributes,relations\n"
            f"a,mug,{x},9,30,30,size=M,on=c\nb,mug,250,9,30,30,size=L,\nc,tray,9,40,200,30,,"
        )
        scene = read_objects(tmp_path / "parts.csv", (320, 240))
        for meant in scene.objects[:2] * 2:
            match = whichone.start(scene, hint="the mug")
            while not match.done:
                match.answer(whichone.answer(match.question, scene, meant))
            games.append(match.record(meant))
    whichone.write_games(games, tmp_path / "games.jsonl")
    assert whichone.read_games(tmp_path / "games.jsonl") == games
    result = run("check", tmp_path / "games.jsonl")
    assert not result.failed
    assert "games: 8, images: 2" in result.out and "copies" not in result.out
