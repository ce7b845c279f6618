import json

import pytest
import torch
from PIL import Image
from typer.testing import CliRunner

from whichone import InputError
from whichone.cli.main import app
from whichone.data.regions import RegionStore
from whichone.vision import extract
from whichone.vision.backend import Proposals
from whichone.vision.detector import Detector
from whichone.vision.extract import extract_features


class Eye:
    """A back end whose one feature is a photo's shade. It can be interrupted."""

    def __init__(self):
        self.seen, self.patience = [], 100

    def __call__(self, photos):
        if len(self.seen) >= self.patience:
            raise KeyboardInterrupt
        shades = [photo.getpixel((0, 0))[0] for photo in photos]
        self.seen += shades
        box, score = torch.tensor([[0, 0, 0.5, 0.5]]), torch.tensor([0.9])
        return [Proposals(box, score, ["cup"], torch.tensor([[shade]])) for shade in shades]


@pytest.fixture
def eye(monkeypatch):
    backend = Eye()
    monkeypatch.setattr(extract, "load_detector", lambda name: Detector(name, backend))
    return backend


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "photos"
    (folder / "val2014").mkdir(parents=True)
    names = ["000000000007.png", "desk.PNG", "val2014/COCO_val2014_000000000042.png", "z.bmp"]
    for shade, name in enumerate(names, 1):
        Image.new("L", (40, 20), shade).save(folder / name)
    (folder / "notes.txt").write_text("no photo")
    (folder / "._desk.png").write_text("macOS leaves these")
    return folder


def shades(path):
    store = RegionStore(path)
    return {image: store.view(image).features.item() for image in store.image_ids}


def test_the_command_goes_past_a_broken_photo_and_lists_it(eye, photos, tmp_path):
    (photos / "broken.jpg").write_text("<html>")
    out = tmp_path / "store"
    command = ["features", "extract", str(photos), "--out", str(out), "--detector", "my/model"]
    result = CliRunner().invoke(app, [*command, "--batch-size", "1"])
    assert "4 images" in result.stdout and "left out: 1" in result.stdout
    assert "broken.jpg is not a JPEG" in result.stderr
    assert shades(out) == {7: 1, "desk": 2, 42: 3, "z": 4}
    assert RegionStore(out).detector == "my/model"
    assert RegionStore(out).view(42).scene.objects[0].box == (0, 0, 20, 10)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["photos", "store"]
    with pytest.raises(InputError, match="already exists"):
        extract_features(photos, out)


def test_an_interrupted_run_resumes_to_the_same_store(eye, photos, tmp_path):
    eye.patience = 2
    with pytest.raises(KeyboardInterrupt):
        extract_features(photos, tmp_path / "resumed", batch_size=2)
    assert not (tmp_path / "resumed").exists()
    eye.patience = 100
    with pytest.raises(InputError, match="another detector"):
        extract_features(photos, tmp_path / "resumed", detector="other/model")
    extract_features(photos, tmp_path / "resumed")
    assert eye.seen == [1, 2, 3, 4]
    extract_features(photos, tmp_path / "whole")
    resumed, whole = RegionStore(tmp_path / "resumed"), RegionStore(tmp_path / "whole")
    assert resumed.fingerprint == whole.fingerprint


def test_a_coco_file_chooses_the_photos_and_their_ids(eye, photos, tmp_path):
    listed = [(5, "desk.PNG", 80, 40), (6, "gone.jpg", 40, 20), (8, "z.bmp", 20, 40)]
    images = [dict(zip(("id", "file_name", "width", "height"), row, strict=True)) for row in listed]
    coco = tmp_path / "coco.json"
    coco.write_text(json.dumps({"images": images, "annotations": [], "categories": []}))
    missing, turned = extract_features(photos, tmp_path / "store", coco=coco)
    assert shades(tmp_path / "store") == {5: 2}
    assert "gone.jpg" in missing and "annotated as 20 x 40" in turned


def test_mistakes_are_reported_before_any_work(eye, photos, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="has no photos"):
        extract_features(tmp_path / "empty", tmp_path / "store")
    with pytest.raises(InputError, match="not a region store"):
        extract_features(photos, photos, overwrite=True)
    Image.new("L", (4, 4)).save(photos / "7.jpg")
    with pytest.raises(InputError, match="would both be image 7"):
        extract_features(photos, tmp_path / "store")
    assert not eye.seen


def test_lvis_names_its_photos_by_their_address(eye, photos, tmp_path):
    address = "http://images.cocodataset.org/val2017/000000000042.jpg"
    images = [{"id": 9, "width": 40, "height": 20, "coco_url": address}]
    coco = tmp_path / "lvis.json"
    coco.write_text(json.dumps({"images": images, "annotations": [], "categories": []}))
    assert extract_features(photos, tmp_path / "store", coco=coco) == []
    assert shades(tmp_path / "store") == {9: 3}


def test_a_yolo_set_chooses_the_photos(eye, photos, tmp_path):
    (photos / "data.yaml").write_text("names: [cup]\ntrain: val2014")
    (photos / "val2014/COCO_val2014_000000000042.txt").write_text("0 .5 .5 .5 .5")
    assert extract_features(photos, tmp_path / "store", coco=photos / "data.yaml") == []
    assert shades(tmp_path / "store") == {42: 3}
