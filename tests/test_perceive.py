import gc
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest
import torch
from cachetools import LRUCache
from msgspec.structs import replace
from PIL import Image

from whichone import Box, InputError, Object, Scene
from whichone.game import MAX_OBJECTS, View
from whichone.language.labels import COCO_SUPERCATEGORY
from whichone.vision import fast
from whichone.vision import perceive as perceiving
from whichone.vision.candidates import scene_of, with_named
from whichone.vision.detector import DETR, OWL_VIT, load_detector
from whichone.vision.hub import model_folder
from whichone.vision.kinds import KINDS, kind_of
from whichone.vision.owl import EMBEDDINGS, Owl
from whichone.vision.perceive import look_for, perceive
from whichone.vision.photo import load_photo, sample_photo

# Drawn by eye on the sample.
SAUCER, CUP, COFFEE = Box(75, 70, 405, 320), Box(170, 18, 242, 285), Box(203, 92, 168, 98)


@pytest.fixture(scope="module")
def view():
    return perceive(sample_photo())


def called(view, name):
    things = [thing for thing in view.scene.objects if name in (thing.label, *thing.aliases)]
    return max(things, key=lambda thing: thing.confidence)


def test_the_sample_s_saucer_is_found_beside_its_cup(view):
    assert called(view, "saucer").box.iou(SAUCER) > 0.8
    assert called(view, "cup").box.iou(CUP) > 0.8
    assert called(view, "saucer").supercategory == called(view, "cup").supercategory == "kitchen"
    assert all(0 < thing.confidence < 1 for thing in view.scene.objects)
    assert view.sees and view.photo == sample_photo()


def test_a_name_is_looked_for_again(view):
    again = look_for(view, "Coffee")
    assert called(again, "coffee").box.iou(COFFEE) > 0.5
    before = [(thing.id, thing.label, thing.box) for thing in view.scene.objects]
    assert [(t.id, t.label, t.box) for t in again.scene.objects[: len(before)]] == before


@pytest.mark.parametrize("name", ["elephant", "screw driver", "red bicycle", "", "word " * 200])
def test_what_is_absent_is_not_found(view, name):
    assert look_for(view, name) is view


def test_a_new_box_is_in_the_pixels_of_the_scene(view):
    (thing,) = look_for(replace(view, scene=Scene(1200, 800, ())), "saucer").scene.objects
    assert thing.box.iou(Box(*(2 * side for side in SAUCER))) > 0.8


def test_the_caller_s_own_boxes_are_left_alone(view):
    own = Scene(600, 400, (Object("a", "cup", CUP),))
    for other in (View(own), View(own, photo=sample_photo()), replace(view, scene=own)):
        assert look_for(other, "saucer") is other


def test_the_small_download_uses_no_other_model(monkeypatch):
    asked = []
    monkeypatch.setattr(perceiving, "fetch", lambda *models: asked.extend(models))
    small = perceive(sample_photo().resize((300, 200)), DETR.name)
    assert asked == [DETR] and not small.sees
    assert {thing.label for thing in small.scene.objects} <= COCO_SUPERCATEGORY.keys()
    assert look_for(small, "saucer") is small
    with pytest.raises(InputError, match="only its own classes"):
        perceive(small.photo, DETR.name, ["saucer"])


def test_the_caller_s_kinds_become_labels():
    view = perceive(sample_photo(), OWL_VIT.name, ["Tea_Spoon", "giraffe"])
    assert "tea spoon" in [thing.label for thing in view.scene.objects]
    assert "giraffe" not in [thing.label for thing in view.scene.objects]
    assert called(view, "saucer").box.iou(SAUCER) > 0.8


@pytest.mark.parametrize("kinds", ["saucer", [" "], [3], ["cup"] * 101])
def test_bad_kinds_are_refused(kinds):
    with pytest.raises(InputError, match="kinds"):
        perceive(sample_photo(), kinds=kinds)


@pytest.mark.parametrize("size", [(1, 1), (5000, 2)])
def test_a_blank_picture_holds_nothing_likely(size):
    scene = perceive(Image.new("RGB", size, "grey")).scene
    assert (scene.width, scene.height) == size
    assert all(thing.confidence < 0.7 for thing in scene.objects)


def test_a_photo_is_detected_once_and_memory_is_bounded(monkeypatch, tmp_path):
    calls = []

    def detect(photo, *_):
        calls.append(photo.getpixel((0, 0))[0])
        return perceiving._Seen(Scene(*photo.size, ()), None, (torch.zeros(1000),))

    monkeypatch.setattr(perceiving, "_detect", detect)
    monkeypatch.setattr(perceiving, "_recent", LRUCache(10_000, perceiving._Seen.size))
    monkeypatch.setattr(perceiving, "_in_use", {})
    photos = [Image.new("RGB", (8, 8), (shade, 0, 0)) for shade in range(3)]
    photos[0].save(tmp_path / "same.png")
    with ThreadPoolExecutor(30) as pool:
        list(pool.map(perceive, [photos[0], tmp_path / "same.png"] * 15))
    assert calls == [0]
    for shade in (1, 2, 1, 0):  # There is room for two.
        perceive(photos[shade])
    assert calls == [0, 1, 2, 0]
    gc.collect()
    assert perceiving._in_use == {}


def test_importing_loads_no_torch():
    script = "import sys, whichone.vision.perceive; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_shipped_embeddings_are_those_of_the_listed_names():
    from safetensors.torch import load_file

    shipped = load_file(EMBEDDINGS)
    assert shipped.keys() == KINDS.keys(), "Run benchmarks/detector_fit.py."
    assert {k.label for k in KINDS.values() if k.role == "coco"} == COCO_SUPERCATEGORY.keys()
    names = random.Random(0).sample(sorted(KINDS), 4)
    fresh = load_detector(OWL_VIT.name).backend._embed(names)
    assert torch.allclose(fresh, torch.stack([shipped[name] for name in names]).float(), atol=2e-3)


@pytest.mark.parametrize("family", ["OwlViT", "Owlv2"])
def test_an_open_vocabulary_detector_agrees_with_transformers(family, tmp_path, monkeypatch):
    import transformers

    monkeypatch.setattr(fast, "native_bfloat16", lambda device: False)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    sizes |= {"num_hidden_layers": 1}
    vision = sizes | {"image_size": 64, "patch_size": 16}
    config = getattr(transformers, f"{family}Config")(
        text_config=sizes, vision_config=vision, projection_dim=16, initializer_factor=0.3
    )
    model = getattr(transformers, f"{family}ForObjectDetection")(config).eval()
    images = getattr(transformers, f"{family}ImageProcessor")(size={"height": 64, "width": 64})
    tokenizer = transformers.AutoTokenizer.from_pretrained(model_folder(OWL_VIT))
    for part in (model, images, tokenizer):
        part.save_pretrained(tmp_path)

    photo, owl = load_photo(sample_photo()), load_detector(tmp_path).backend
    assert isinstance(owl, Owl)
    with torch.inference_mode():
        inputs = images(images=photo, return_tensors="pt") | tokenizer(["cup"], return_tensors="pt")
        outputs = model(**inputs)
    (theirs,) = images.post_process_object_detection(outputs, -1, [(400, 600)])
    ours, sides = owl.patches(photo), torch.tensor([600, 400] * 2)
    assert torch.allclose(ours.corners, (theirs["boxes"] / sides).clamp(0, 1), atol=1e-4)
    assert torch.allclose(ours.logits(outputs.text_embeds[0]), outputs.logits[0], atol=1e-3)
    assert len(load_detector(tmp_path).regions([photo])[0].features[0]) == 16


class Found:
    """A finding with a given chance."""

    def __init__(self, name, chance, *box):
        self.kind, self.name, self.chance, self.box = kind_of(name), name, chance, Box(*box)


def test_doubles_merge_and_clothes_stay_apart_from_their_wearer():
    scene = scene_of(
        [
            Found("man", 0.9, 0, 0, 0.4, 0.5),
            Found("person", 0.5, 0, 0, 0.4, 0.4),
            Found("coat", 0.8, 0, 0.02, 0.4, 0.48),
            Found("hand", 0.9, 0.1, 0.1, 0.1, 0.1),
            Found("coat", 0.7, 0.5, 0, 0.4, 0.5),
            Found("desk", 0.65, 0, 0.5, 1, 0.5),
            Found("dining table", 0.6, 0, 0.5, 1, 0.49),
            Found("picture", 0.9, 0, 0, 1, 1),
        ],
        200,
        100,
    )
    person, worn, hung, table = scene.objects
    assert [t.label for t in scene.objects] == ["person", "jacket", "jacket", "dining table"]
    assert (person.box, person.aliases, table.confidence) == (Box(0, 0, 80, 50), (), 0.6)
    assert worn.salience < hung.salience < person.salience <= 1
    assert with_named(scene, [Found("doctor", 0.99, 0, 0, 0.4, 0.5)]) == scene


def test_any_findings_give_a_scene_that_can_be_played():
    chooser, names = random.Random(0), sorted(KINDS)

    def some(names, count):
        def side():
            return chooser.uniform(0.01, 0.5)

        return [
            Found(chooser.choice(names), chooser.random(), side(), side(), side(), side())
            for _ in range(count)
        ]

    scene = scene_of(some(names, 300), 640, 480)
    assert len(scene.objects) == 60
    pairs = combinations(scene.objects, 2)
    assert all(a.box.iou(b.box) < 0.6 for a, b in pairs if a.label == b.label)
    for name in chooser.sample(names, 20):
        before, scene = scene.objects, with_named(scene, some([name], 20))
        assert [(t.id, t.box) for t in scene.objects[: len(before)]] == [
            (t.id, t.box) for t in before
        ]
    assert len({thing.id for thing in scene.objects}) == len(scene.objects) == MAX_OBJECTS
