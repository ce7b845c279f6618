import pytest

from whichone.data.photo_files import find_photos, photos_in
from whichone.game import Scene


@pytest.fixture
def find(tmp_path):
    def find(files, *names):
        for file in files:
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).touch()
        scenes = [Scene(9, 9, (), number, name) for number, name in enumerate(names, 1)]
        found = find_photos(scenes, tmp_path)
        return {image: path.relative_to(tmp_path).as_posix() for image, path in found.items()}

    return find


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("a.jpg", "a.jpg"),
        ("COCO_val2014_000000000042.jpg", "val2014/COCO_val2014_000000000042.jpg"),
        ("COCO_val2014_000000000042.jpg", "train2017/000000000042.jpg"),
        ("images\\1.jpg", "images/1.jpg"),
        ("C:\\Users\\me\\export\\Desk.JPG", "desk.jpg"),
        ("/data/upload/7/desk.png", "images/desk.png"),
        (None, "val2014/COCO_val2014_000000000001.jpg"),
    ],
)
def test_a_photo_is_found_where_tools_put_it(find, name, file):
    assert find([file, "other.jpg"], name) == {1: file}


def test_another_scenes_photo_is_never_taken(find, capsys):
    files = ["rig/left/0.jpg", "1.jpg", "a/twin.jpg", "b/twin.jpg"]
    assert find(files, "gone.jpg", "left/0.jpg", "right/0.jpg", "twin.jpg") == {2: files[0]}
    assert "Image 4 could be" in capsys.readouterr().err


def test_linked_folders_are_searched_once(tmp_path):
    for folder in ("disk", "photos"):
        (tmp_path / folder).mkdir()
    (tmp_path / "disk/a.jpg").touch()
    (tmp_path / "photos/train2014").symlink_to(tmp_path / "disk")
    (tmp_path / "photos/loop").symlink_to(tmp_path / "photos")
    assert photos_in(tmp_path / "photos") == [tmp_path / "photos/train2014/a.jpg"]
