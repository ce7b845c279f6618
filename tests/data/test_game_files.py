import gzip
import json
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whichone.data.games import find_splits, read_games, write_games
from whichone.data.vocabulary import tokenize
from whichone.errors import InputError
from whichone.game import Answer, Box, Game, Object, Scene, Turn

DOG = Object(11, "dog", Box(1, 2, 30, 40), category_id=18)
CUP = Object(12, "cup", Box(50, 60, 7, 8), category_id=47)
SCENE = Scene(640, 480, (DOG, CUP), 9, "a.jpg")
TURNS = (Turn("Is it a dog?", Answer.NO), Turn("red? or blue", Answer.NA))
GAME = Game(5, SCENE, CUP, TURNS, "success")

PICTURE = {"width": 640, "height": 480, "file_name": "a.jpg"}
DOG_JSON = {"category": "dog", "category_id": 18, "bbox": [1, 2, 30, 40]}
CUP_JSON = {"category": "cup", "category_id": 47, "bbox": [50, 60, 7, 8]}
LISTED = {
    "id": 5,
    "image": {"id": 9, **PICTURE},
    "objects": [{"id": 11, **DOG_JSON}, {"id": 12, **CUP_JSON}],
    "qas": [
        {"id": 0, "question": "Is it a dog?", "answer": "No"},
        {"id": 1, "question": "red? or blue", "answer": "N/A"},
    ],
    "object_id": 12,
    "status": "success",
}
KEYED = {
    "dialogue_id": 5,
    "picture_id": 9,
    "picture": PICTURE,
    "objects": {"11": DOG_JSON, "12": CUP_JSON},
    "qas": [{"id": 0, "q": "Is it a dog?", "a": "No"}, {"id": 1, "q": "red? or blue", "a": "N/A"}],
    "object_id": 12,
    "status": "success",
}
COLUMNS = {
    "id": 5,
    "image": {"id": 9, **PICTURE},
    "objects": {"id": [11, 12]} | {key: [DOG_JSON[key], CUP_JSON[key]] for key in DOG_JSON},
    "qas": {"question": ["Is it a dog?", "red? or blue"], "answer": ["no", "n/a"]},
    "target_id": 12,
    "status": "success",
}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@pytest.fixture
def read(tmp_path):
    def read(content, name="games.jsonl"):
        (tmp_path / name).write_bytes(content)
        return read_games(tmp_path / name)

    return read


@pytest.mark.parametrize("record", [LISTED, KEYED, COLUMNS])
def test_every_schema_reads_as_the_same_game(read, record):
    [game] = read(lines(record))
    assert game == GAME
    assert game.target is game.scene.objects[1]
    assert read(gzip.compress(lines(record)), "games.jsonl.gz") == [GAME]


def test_byte_order_mark_line_ends_and_blank_lines_change_nothing(read):
    assert read(b"\xef\xbb\xbf" + lines(LISTED, KEYED).replace(b"\n", b"\r\n \r\n")) == [GAME] * 2


def test_numbers_as_a_data_frame_exports_them_read(read):
    image = LISTED["image"] | {"width": "640"}
    assert read(lines(LISTED | {"id": 5.0, "object_id": "12", "image": image})) == [GAME]


def test_a_label_reads_alike_in_any_spacing_and_unicode_form(read):
    cup = {"id": 12, **CUP_JSON, "category": " cafe\u0301\u00a0cup"}
    assert read(lines(LISTED | {"objects": [cup]}))[0].target.label == "caf\u00e9 cup"


def test_zero_shot_rows_have_string_ids_and_no_turns(read):
    objects = {"id": ["a_1"], "category": ["kite"], "bbox": [[1, 1, 5, 5]], "category_id": [3]}
    image = {"id": "00ff", **PICTURE}
    [game] = read(lines({"id": 1, "image": image, "objects": objects, "target_id": "a_1"}))
    assert (game.scene.id, game.target.id, game.turns) == ("00ff", "a_1", ())


def test_a_log_without_objects_reads(read):
    [game] = read(lines({"id": 0, "image": {"id": 3}, "qas": LISTED["qas"], "status": "failure"}))
    assert game == Game(0, Scene(0, 0, (), 3), None, TURNS, "failure")


def test_games_share_a_scene_only_where_their_objects_are_equal(read):
    fewer = LISTED | {"objects": LISTED["objects"][1:]}
    first, again, other, keyed = read(lines(LISTED, LISTED | {"object_id": 11}, fewer, KEYED))
    assert first.scene is again.scene is keyed.scene
    assert again.target is first.scene.objects[0]
    assert other.scene.objects == (CUP,)


def with_box(box):
    return {"objects": [{"id": 12, "category": "cup", "bbox": box}]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"image": {"id": 9, "width": 0, "height": 480}}, "size is 0 x 480"),
        ({"image": {"id": 9, "width": 640, "height": -1}}, "size is 640 x -1"),
        (with_box([1, 2, float("nan"), 4]), "malformed.*near .*NaN"),
        (with_box([1e308, 1e308, 1e308, 1e308]), "finite"),
        (with_box([1, 2, -3, 4]), "not negative"),
        (with_box([1, 2, 3]), r"length 4.*objects\[0\]\.bbox"),
        ({"objects": LISTED["objects"] * 2}, "two objects have the id 11"),
        ({"object_id": 13}, "target 13 is not among"),
        ({"object_id": None}, "no target"),
        ({"guess_object_id": 13}, "guess 13 is not among"),
        ({"status": "won"}, "status 'won'"),
        ({"qas": [{"question": "a dog?", "answer": "maybe"}]}, "'maybe' in turn 1"),
        ({"qas": [{"question": "a dog?"}]}, "turn 1 needs"),
        ({"qas": {"question": ["a dog?"], "answer": []}}, "`qas` differ in length"),
        ({"target_id": 12, "objects": COLUMNS["objects"] | {"id": [12]}}, "differ in length"),
        ({"id": None}, "not a game"),
    ],
)
def test_a_bad_game_is_refused_by_file_line_and_cause(read, change, cause):
    with pytest.raises(InputError, match=rf"games\.jsonl, line 2: .*{cause}"):
        read(lines(LISTED, LISTED | change))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (json.dumps(LISTED, indent=2).encode(), "one whole game"),
        (lines(LISTED).decode().encode("utf-16"), "not UTF-8"),
        (b'{"id": 1, "extra": ' + b"[" * 100_000, "line 1"),
    ],
    ids=["empty", "indented", "utf-16", "nested"],
)
def test_a_file_of_another_shape_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("page", [b"<!DOCTYPE html><h1>502 Bad Gateway</h1>", b"Not Found", b""])
def test_an_error_page_is_not_what_its_name_claims(read, page):
    with pytest.raises(InputError, match=r"a\.jsonl\.gz is not what its name.*Download it again"):
        read(page, "a.jsonl.gz")


@pytest.mark.parametrize("lost", [1, 8, 500])
def test_a_gzip_cut_short_gives_no_games_and_says_where_it_ends(read, lost):
    cut = gzip.compress(lines(*(LISTED | {"id": n} for n in range(300))))[:-lost]
    with pytest.raises(InputError, match=rf"a\.jsonl\.gz is cut short.* byte {len(cut):,}"):
        read(cut, "a.jsonl.gz")


def test_a_gzip_with_a_wrong_checksum_is_refused(read):
    with pytest.raises(InputError, match="damaged"):
        read(gzip.compress(lines(LISTED))[:-8] + bytes(8), "a.jsonl.gz")


def test_a_missing_split_is_named(tmp_path):
    for name in ("guesswhat.train.jsonl.gz", "test.jsonl"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=r"lacks guesswhat\.valid\.jsonl\.gz \("):
        find_splits(tmp_path)
    (tmp_path / "valid.jsonl.gz").touch()
    assert {split: path.name for split, path in find_splits(tmp_path).items()} == {
        "train": "guesswhat.train.jsonl.gz",
        "valid": "valid.jsonl.gz",
        "test": "test.jsonl",
    }
    (tmp_path / "train.jsonl").touch()
    with pytest.raises(InputError, match="Keep only one"):
        find_splits(tmp_path)


def test_compguesswhats_files_make_a_data_folder(tmp_path):
    names = [f"compguesswhat.{split}.jsonl.gz" for split in ("train", "valid", "test")]
    for name in names:
        (tmp_path / name).touch()
    assert [path.name for path in find_splits(tmp_path).values()] == names


@pytest.mark.parametrize(("schema", "record"), [("list", LISTED), ("keyed", KEYED)])
def test_the_writer_gives_the_official_format(tmp_path, schema, record):
    write_games([GAME], tmp_path / "out.jsonl", schema=schema)
    assert json.loads((tmp_path / "out.jsonl").read_text()) == record


@pytest.mark.parametrize("guess", [DOG, Object(12, "mug", Box(5, 6, 7, 9), ("red",), 0.5)])
def test_a_saved_game_keeps_its_ids_and_its_wrong_guess(tmp_path, guess):
    game = Game("run-7", SCENE, CUP, TURNS, "failure", guess)
    write_games([game], tmp_path / "out.jsonl")
    record = json.loads((tmp_path / "out.jsonl").read_text())
    assert (record["guess_object_id"], record["guess_bbox"]) == (guess.id, list(guess.box))
    assert read_games(tmp_path / "out.jsonl") == [game]


def test_a_guess_made_of_numpy_numbers_is_saved(tmp_path):
    guess = Object(np.int64(0), "mug", Box(*np.float32([1, 2, 3, 4])))
    write_games([Game(1, SCENE, CUP, guess=guess)], tmp_path / "out.jsonl")
    assert read_games(tmp_path / "out.jsonl")[0].guess == Object(0, "mug", Box(1, 2, 3, 4))


def test_gzip_bytes_depend_on_neither_name_nor_time(tmp_path, monkeypatch):
    write_games([GAME], tmp_path / "a.jsonl.gz")
    monkeypatch.setattr(time, "time", lambda: 1e9)
    write_games([GAME], tmp_path / "b.jsonl.gz")
    first = (tmp_path / "a.jsonl.gz").read_bytes()
    assert first == (tmp_path / "b.jsonl.gz").read_bytes()
    assert json.loads(gzip.decompress(first)) == LISTED


def test_the_writer_does_not_overwrite_unasked(tmp_path):
    (tmp_path / "out.jsonl").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        write_games([GAME], tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == "mine"


ids = st.integers(-9, 10**12) | st.text(max_size=4) | st.sampled_from(["7", "007", "bbox"])
lengths = st.floats(0.5, 2000)
things = st.builds(
    Object,
    ids,
    st.sampled_from(["", "dog", "Hex_Bolt", 'caf\u00e9 "table"']),
    st.builds(Box, lengths, lengths, lengths, lengths),
    st.lists(st.text(max_size=4), max_size=2).map(tuple),
    st.floats(0, 1),
    st.sampled_from([None, "tool"]),
    st.none() | st.integers(0, 99),
    st.none() | lengths,
    st.none(),
)


@st.composite
def games(draw):
    objects = draw(st.lists(things, min_size=1, max_size=4, unique_by=lambda t: str(t.id)))
    scene = Scene(draw(lengths), draw(lengths), tuple(objects), draw(ids))
    turns = draw(st.lists(st.builds(Turn, st.text(), st.sampled_from(Answer)), max_size=3))
    listed = st.sampled_from(objects)
    guess = draw(st.none() | listed | things)
    return Game(draw(ids), scene, draw(listed), tuple(turns), "failure", guess)


@given(st.lists(games(), min_size=1, max_size=3), st.sampled_from(["list", "keyed"]))
def test_any_games_read_back_whole(tmp_path_factory, games, schema):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    write_games(games, path, overwrite=True, schema=schema)
    assert read_games(path) == games


def test_the_real_games_read_alike_in_both_schemas_and_keep_their_masks(real_data, tmp_path):
    original = real_data / "human/original.jsonl"
    games = read_games(original)
    assert len(games) == 23
    assert games == read_games(real_data / "human/original_keyed.jsonl")
    write_games(games, tmp_path / "out.jsonl")
    with original.open() as before, (tmp_path / "out.jsonl").open() as after:
        for old, new in zip(map(json.loads, before), map(json.loads, after), strict=True):
            assert (new["objects"], new["object_id"]) == (old["objects"], old["object_id"])


@pytest.mark.parametrize(
    ("name", "count", "won"),
    [
        ("human/rebuilt", 34, 34),
        ("peers/vdst_dialogues", 602, 355),
        ("peers/baseline_games", 100, 60),
    ],
)
def test_other_real_logs_read(real_data, name, count, won):
    games = read_games(real_data / f"{name}.jsonl")
    assert (len(games), sum(game.status == "success" for game in games)) == (count, won)


def test_every_messy_question_reads_as_one_turn_and_tokenises(real_data, read):
    questions = (real_data / "human/messy_questions.txt").read_text("utf-8").splitlines()
    [game] = read(lines(LISTED | {"qas": [{"question": q, "answer": "No"} for q in questions]}))
    assert [turn.question for turn in game.turns] == questions
    assert len(questions) == 2000
    assert all(tokenize(question) for question in questions)
