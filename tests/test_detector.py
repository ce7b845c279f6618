import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from whichone import Box, InputError
from whichone.vision.backend import Proposals
from whichone.vision.detector import (
    DETR,
    FASTER_RCNN,
    is_downloaded,
    load_detector,
    merged,
)
from whichone.vision.hub import local_folder
from whichone.vision.photo import sample_photo


@pytest.fixture(scope="module")
def detr():
    try:
        return load_detector()
    except InputError as error:
        pytest.skip(str(error))


def test_duplicates_merge_into_the_surer_box():
    rows = [
        ("cup", 0.6, (0, 0, 0.5, 0.4)),  # IoU 0.8 with the surer cup.
        ("cup", 1.0, (0, 0, 0.5, 0.5)),
        ("bowl", 0.5, (0, 0, 0.5, 0.49)),  # The same box under another label.
        ("spoon", 0.4, (0, 0, 0.5, 0.4)),
        ("cup", 0.9, (0.5, 0.5, 1.25, 1)),
        ("N/A", 0.8, (0.6, 0, 0.9, 0.3)),
    ]
    labels, scores, corners = zip(*rows, strict=True)
    found = Proposals(torch.tensor(corners), torch.tensor(scores), labels, torch.arange(6)[:, None])
    view = merged(found, (200, 100))
    assert [(t.id, t.label) for t in view.scene.objects] == [(0, "cup"), (1, "cup"), (2, "spoon")]
    assert view.features.ravel().tolist() == [1, 4, 3]
    assert view.scene.objects[1].box == Box(100, 50, 100, 50)
    assert view.scene.objects[0].confidence < 1
    assert merged(found, (200, 100), threshold=0.45).scene.objects == view.scene.objects[:2]
    assert merged(found, (200, 100), count=1).scene.objects == view.scene.objects[:1]


def test_the_sample_is_detected_silently(detr):
    script = """
from whichone.vision.detector import load_detector
from whichone.vision.photo import sample_photo
found = load_detector().detect(sample_photo()).objects
print(sorted(thing.label for thing in found))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("['cup', 'dining table', 'spoon']\n", "")


@pytest.mark.parametrize("private_operators", [True, False])
def test_the_fast_detr_equals_the_plain_one(detr, capfd, monkeypatch, private_operators):
    from whichone.vision import fast
    from whichone.vision.hugging_face import HuggingFaceDetector

    monkeypatch.setattr(fast, "native_bfloat16", lambda device: False)
    if not private_operators:
        monkeypatch.setattr(torch.ops, "mkldnn", object())
    folder, photo = local_folder(DETR), sample_photo()
    quick = HuggingFaceDetector(folder, "fast", fast=True)([photo])[0]
    assert_same(merged(quick, photo.size, count=20), load_detector(folder).regions([photo], 20)[0])
    assert capfd.readouterr() == ("", "")


def assert_same(first, second):
    ours, theirs = first.scene.objects, second.scene.objects
    assert ours and [t.label for t in ours] == [t.label for t in theirs]
    np.testing.assert_allclose([t.box for t in ours], [t.box for t in theirs], atol=0.05)
    np.testing.assert_allclose(first.features, second.features, atol=2e-3)


@pytest.fixture(scope="module")
def yolos(tmp_path_factory):
    """A tiny detector of another architecture, with random weights."""
    from transformers import YolosConfig, YolosForObjectDetection, YolosImageProcessor

    folder = tmp_path_factory.mktemp("yolos")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = YolosConfig(
        **sizes, num_hidden_layers=1, initializer_range=0.3, id2label={0: "nut", 1: "bolt"}
    )
    YolosForObjectDetection(config).save_pretrained(folder)
    YolosImageProcessor(size={"shortest_edge": 64, "longest_edge": 96}).save_pretrained(folder)
    return folder


def test_a_result_does_not_depend_on_its_batch(yolos):
    detector = load_detector(yolos)
    photos = [sample_photo(), sample_photo().rotate(90, expand=True), sample_photo().rotate(180)]
    for photo, together in zip(photos, detector.regions(photos, 5), strict=True):
        assert_same(together, detector.regions([photo], 5)[0])
        assert together.features.shape == (len(together.scene.objects), 16)
        assert {thing.label for thing in together.scene.objects} <= {"nut", "bolt"}


@pytest.mark.parametrize(
    "size",
    [{"max_height": 800, "max_width": 800}, {"shortest_edge": 800, "longest_edge": 800}],
)
def test_the_boxes_of_a_detector_that_pads_fit_the_photo(tmp_path, size):
    from transformers import DetrConfig, DetrForObjectDetection, DetrImageProcessor, ResNetConfig

    backbone = ResNetConfig(embedding_size=2, hidden_sizes=[4] * 4, depths=[1] * 4)
    layers = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    model = DetrForObjectDetection(DetrConfig(backbone_config=backbone, d_model=16, **layers))
    # It always gives the box that transformers would have trained it to give.
    processor = DetrImageProcessor(size=size, do_pad=True, pad_size={"height": 800, "width": 800})
    photo, box = Image.new("RGB", (400, 200)), [200, 100, 80, 40]
    notes = {"image_id": 0, "annotations": [{"bbox": box, "category_id": 0, "area": 3200}]}
    (target,) = processor(images=photo, annotations=notes, return_tensors="pt")["labels"]
    last = model.bbox_predictor.layers[-1]
    last.weight.data.zero_()
    last.bias.data = target["boxes"][0].logit()
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    assert load_detector(tmp_path).detect(photo, 0).objects[0].box == pytest.approx(box, abs=0.1)


def test_a_folder_s_name_leads_back_to_it(yolos, monkeypatch):
    monkeypatch.chdir(yolos.parent)
    detector = load_detector(yolos.name)
    monkeypatch.chdir(yolos)
    assert is_downloaded(detector.name)
    assert load_detector(detector.name) is detector


def test_a_thin_strip_is_a_picture_too(detr):
    assert detr.detect(Image.new("RGB", (5000, 1))).width == 5000


def test_what_is_no_detector_is_refused(tmp_path, yolos):
    (tmp_path / "config.json").write_bytes((yolos / "config.json").read_bytes())
    (tmp_path / "pytorch_model.bin").write_bytes(b"never opened")
    for path in (tmp_path, tmp_path / "pytorch_model.bin"):
        with pytest.raises(InputError, match="pickles"):
            load_detector(path)
    with pytest.raises(InputError, match="no file or folder"):
        load_detector(tmp_path / "missing")
    assert not is_downloaded(tmp_path / "missing")

    processor = "preprocessor_config.json"
    (tmp_path / processor).write_bytes((yolos / processor).read_bytes())
    save_file({"other": torch.zeros(1)}, tmp_path / "model.safetensors")
    with pytest.raises(InputError, match="not a whole object detector"):
        load_detector(tmp_path)
    with pytest.raises(InputError, match="does not hold the weights"):
        load_detector(tmp_path / "model.safetensors")


@pytest.fixture(scope="module")
def rcnn():
    from torchvision.models.detection import fasterrcnn_resnet50_fpn

    torch.manual_seed(0)
    model = fasterrcnn_resnet50_fpn(weights=None, weights_backbone=None, box_score_thresh=0.0)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.running_var.fill_(1e-4)  # So small that the epsilon matters.
            module.weight.data.fill_(0.005)  # Untrained, the activations would grow out of range.
    return model.eval()


def strip():
    return sample_photo().resize((1333, 64))  # Few pixels at the size that the model scales to.


def test_faster_rcnn_from_a_file_agrees_with_torchvision(rcnn, tmp_path):
    from torchvision.transforms.functional import to_tensor

    names = [f"part {number}" for number in range(91)]
    save_file(rcnn.state_dict(), tmp_path / "own.safetensors", {"labels": json.dumps(names)})
    view = load_detector(tmp_path / "own.safetensors").regions([strip()])[0]
    with torch.inference_mode():
        (theirs,) = rcnn([to_tensor(strip())])
    surest, (left, top, right, bottom) = view.scene.objects[0], theirs["boxes"][0].tolist()
    assert surest.label == names[theirs["labels"][0]]
    assert surest.confidence == pytest.approx(theirs["scores"][0].item(), rel=1e-4)
    assert surest.box == pytest.approx((left, top, right - left, bottom - top), abs=0.05)
    assert view.features.shape == (36, 1024)


def test_faster_rcnn_by_name_reads_torchvision_s_cache(rcnn, tmp_path, monkeypatch):
    from whichone.vision.faster_rcnn import published_weights_file

    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    assert not is_downloaded(FASTER_RCNN)
    published_weights_file().parent.mkdir(parents=True)
    torch.save(rcnn.state_dict(), published_weights_file())
    assert is_downloaded(FASTER_RCNN)
    assert load_detector(FASTER_RCNN).regions([strip()], 5)[0].features.shape == (5, 1024)
