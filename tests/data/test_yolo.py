import pytest
from PIL import ExifTags, Image

from whichone.data.datasets import read_scenes, scene_splits
from whichone.data.photo_files import find_photos
from whichone.errors import InputError
from whichone.game import Box, Object, Scene

ROW = "1 0.25 0.5 0.1 0.4\n"
NUT = Object(1, "nut", Box(40, 30, 20, 40), category_id=1)
YAML = "train: images\nnames: [bolt, nut]"


@pytest.fixture
def make(tmp_path):
    def make(files):
        for name, text in files.items():
            path = tmp_path / "set" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                Image.new("L", (200, 100)).save(path)
            else:
                path.write_bytes(text.encode())
        return tmp_path / "set"

    return make


@pytest.mark.parametrize(
    ("photo", "labels", "description"),
    [
        (
            "images/train/a.jpg",
            "labels/train/a.txt",
            {"data.yaml": "path: ../x\ntrain: images/train\ntest:\nnames: {0: no, 1: nut}"},
        ),
        (
            "train/images/a.jpg",
            "train/labels/a.txt",
            {"data.yaml": "train: ../train/images\ntest: ../test/images\nnames: ['bolt', 'nut']"},
        ),
        (
            "train/images/a.PNG",
            "train/labels/a.txt",
            {"data.yaml": "\ufeffval: [C:\\me\\train\\images]\r\nnames:\r\n- bolt\r\n- nut\r\n"},
        ),
        (
            "images/a.jpg",
            "labels/a.txt",
            {"data.yaml": "train: list.txt\nnames: [bolt, nut]", "list.txt": "./images/a.jpg\n\n"},
        ),
        ("a.jpg", "a.txt", {"classes.txt": "bolt\nnut\n"}),
    ],
    ids=["ultralytics", "roboflow", "windows", "list", "labelimg"],
)
def test_every_layout_gives_the_same_scene(make, photo, labels, description):
    folder = make({photo: None, labels: ROW} | description)
    scenes = read_scenes(folder)
    assert scenes == read_scenes(folder / next(iter(description)))
    assert scenes == [Scene(200, 100, (NUT,), "a", photo)]
    assert find_photos(scenes, folder) == {"a": folder / photo}


@pytest.mark.parametrize(
    ("row", "more"),
    [
        ("\ufeff1.0\t.25 .5 .1 .4 0.93\r\n\r\n", ""),
        (ROW.replace("\n", "\r") * 2 + "0 .5 .5 .01 .01", ""),
        ("1 .2 .3 .3 .5 .25 .7", ""),
        ("1 .25 .5 .1 .4 .9 .9 2", "\nkpt_shape: [1, 3]"),
    ],
    ids=["confidence", "repeated and tiny", "polygon", "key points"],
)
def test_every_kind_of_row_gives_its_box(make, row, more):
    folder = make({"images/a.jpg": None, "labels/a.txt": row, "data.yaml": YAML + more})
    assert read_scenes(folder)[0].objects == (NUT,)


def test_labels_are_of_the_upright_photo(make):
    folder = make({"images/a.jpg": None, "labels/a.txt": ROW, "data.yaml": YAML})
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("L", (100, 200)).save(folder / "images/a.jpg", exif=exif)
    assert read_scenes(folder) == [Scene(200, 100, (NUT,), "a", "images/a.jpg")]


def test_splits_stay_apart_even_where_their_photos_share_names(make):
    photos = dict.fromkeys(["images/train/1.jpg", "images/val/1.jpg", "images/val/2.jpg"])
    text = "train: images/train\nval: images/val\nnames: [bolt, nut]"
    folder = make(photos | {"labels/val/1.txt": ROW, "data.yaml": text})
    assert [scene.id for scene in read_scenes(folder)] == [*list(photos)[:2], 2]
    valid = read_scenes(folder, split="valid")
    assert [(scene.id, scene.objects) for scene in valid] == [("images/val/1.jpg", (NUT,)), (2, ())]
    with pytest.raises(InputError, match="no test images"):
        scene_splits(folder)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"labels/a.txt": ROW + "2 .5 .5 .1 .1"}, r"a\.txt, line 2: class 2 .* count from 0"),
        ({"labels/a.txt": "1 50 50 20 40"}, r"a\.txt, line 1: .*fractions"),
        ({"labels/a.txt": "1 nan .5 .1 .1"}, r"a\.txt, line 1: .*fractions"),
        ({"labels/a.txt": "nut .5 .5 .1 .1"}, r"a\.txt, line 1: expected a class id"),
        ({"images/b.jpg": "<html>"}, r"b\.jpg is not a JPEG"),
        ({"data.yaml": "train: images"}, r"data\.yaml.*`names`"),
        ({"data.yaml": "names: [a\ntrain: b: c"}, r"data\.yaml.*line 2"),
        ({"data.yaml": "names: " + "[" * 2000}, r"data\.yaml.*recursion"),
        ({"data.yaml": "names: [a]\nval: gone"}, "`val` is gone, which is not in"),
        ({"data.yaml": "names: [a]\nval: b", "b/b.jpg": None}, "no image has labels"),
    ],
)
def test_faults_are_refused_by_place(make, change, cause):
    with pytest.raises(InputError, match=cause):
        read_scenes(make({"images/a.jpg": None, "labels/a.txt": ROW, "data.yaml": YAML} | change))


def test_check_goes_on_past_a_bad_row(make, run):
    rows = "0 .5 .5 .2 .2\n0 .7 .5 .2 .2\n5 .5 .5 .2 .2\n" + ROW
    out = run("check", make({"images/a.jpg": None, "labels/a.txt": rows, "data.yaml": YAML})).out
    assert "3 candidates in 2 categories: 2 bolt, 1 nut" in out
    assert "1 problem\n" in out and "line 3: class 5" in out
