import json
import pickle

import numpy as np
import pytest

from whichone.data import regions
from whichone.data.regions import RegionStore, write_store
from whichone.errors import InputError
from whichone.game import Box, Game, Object, Scene, View


def view(image, count, size=4, label="cup"):
    objects = [Object(n, label, Box(n, 2, 3.5, 4), confidence=0.5) for n in range(count)]
    features = np.random.default_rng(count).random((count, size), np.float32) if size else None
    return View(Scene(64, 48, tuple(objects), image, f"{image}.jpg"), features)


@pytest.fixture
def path(tmp_path):
    write_store(tmp_path / "store", [view(1, 3), view("b", 0), view(3, 100)], "my/detector")
    return tmp_path / "store"


def test_images_with_any_number_of_regions_read_back(path):
    store = pickle.loads(pickle.dumps(RegionStore(path)))  # As a worker process gets it.
    assert (store.feature_size, store.has_labels, store.detector) == (4, True, "my/detector")
    for given in (view(1, 3), view("b", 0), view(3, 100)):
        assert store.view(given.scene.id).scene == given.scene
        np.testing.assert_array_equal(store.view(given.scene.id).features, given.features)
    assert [image in store for image in (1, "1", 2)] == [True, True, False]
    assert store.view(1).scene is store.view(1).scene
    assert store.is_intact()


def test_features_and_labels_are_optional(tmp_path):
    write_store(tmp_path / "boxes", [view(1, 2, size=0)])
    write_store(tmp_path / "features", [view(1, 2, label="")])
    boxes, features = RegionStore(tmp_path / "boxes"), RegionStore(tmp_path / "features")
    assert (boxes.feature_size, boxes.has_labels, boxes.view(1).features) == (0, True, None)
    assert (features.feature_size, features.has_labels) == (4, False)
    assert boxes.is_intact()


def test_rows_stay_valid_after_their_pages_are_let_go(path, monkeypatch):
    monkeypatch.setattr(regions, "_RESIDENT_BYTES", 0)
    store = RegionStore(path)
    held = store.view(3).features
    held.sum()
    store.view(1)
    np.testing.assert_array_equal(held, view(3, 100).features)


def test_games_whose_images_have_no_regions_are_counted_and_named(path):
    games = [Game(0, Scene(9, 9, (), image), None) for image in [1, 3, "b", 7, *range(7, 17)]]
    RegionStore(path).require(games[:2])
    with pytest.raises(InputError, match=r"11 of the images, which 12 .*: b, 7, 8, 9, 10, \.\.\."):
        RegionStore(path).require(games)


def test_the_fingerprint_follows_the_content(tmp_path):
    changed = view(1, 3)
    changed.features[2, 3] += 1
    for name, content in (("a", view(1, 3)), ("b", view(1, 3)), ("c", changed)):
        write_store(tmp_path / name, [content])
    a, b, c = (RegionStore(tmp_path / name).fingerprint for name in "abc")
    assert a == b != c


@pytest.mark.parametrize(
    ("views", "cause"),
    [
        ([view(1, 2), view("1", 2)], "Image 1 is given twice"),
        ([view(1, 2), view(2, 2, size=5)], r"Image 2 has features of shape \(2, 5\)"),
        ([], "no images"),
    ],
)
def test_a_failed_write_keeps_the_old_store(path, views, cause):
    with pytest.raises(InputError, match=cause):
        write_store(path, views, overwrite=True)
    assert RegionStore(path).image_ids == [1, "b", 3]
    assert list(path.parent.iterdir()) == [path]


def test_overwriting_never_removes_a_folder_that_is_no_store(tmp_path):
    (tmp_path / "photo.jpg").touch()
    with pytest.raises(InputError, match="not a region store"):
        write_store(tmp_path, [view(1, 2)], overwrite=True)
    assert (tmp_path / "photo.jpg").exists()


def test_another_version_is_refused(path):
    (path / "store.json").write_text(json.dumps({"version": 2}))
    with pytest.raises(InputError, match="version 2"):
        RegionStore(path)


def test_damage_is_noticed(path):
    content = (path / "features.bin").read_bytes()
    (path / "features.bin").write_bytes(content[::-1])
    assert not RegionStore(path).is_intact()
    (path / "features.bin").write_bytes(content[:-4])
    with pytest.raises(InputError, match=r"features\.bin has 1,644 bytes, not 1,648"):
        RegionStore(path)
