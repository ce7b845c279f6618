import gzip
import json

import pytest

from whichone.data.coco import playable, read_coco
from whichone.data.games import read_games, write_games
from whichone.errors import InputError
from whichone.game import Box, Game, Object, Scene

MASK = [[0, 0, 9, 0, 9, 9]]


def annotation(identity, **fields):
    return {"id": identity, "image_id": 2, "category_id": 1, "bbox": [5, 6, 20, 30]} | fields


@pytest.fixture
def coco(tmp_path):
    def coco(*annotations, **sections):
        document = {
            "images": [{"id": n, "width": 100, "height": 50, "file_name": "a.jpg"} for n in (2, 1)],
            "categories": [
                {"id": 1, "name": "hex bolt"},
                {"id": 2, "name": "wrench", "supercategory": "tool"},
                {"id": 3, "name": "dog", "supercategory": "animal"},
            ],
            "annotations": annotations,
        }
        path = tmp_path / "instances.json.gz"
        path.write_bytes(gzip.compress(json.dumps(document | sections, indent=2).encode()))
        return path

    return coco


def test_every_image_is_a_scene_in_order_of_id(coco):
    bolt = Object(7, "hex bolt", Box(5, 6, 20, 30), category_id=1)
    assert read_coco(coco(annotation(7))) == [
        Scene(100, 50, (), 1, "a.jpg"),
        Scene(100, 50, (bolt,), 2, "a.jpg"),
    ]


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({"iscrowd": 1}, False),
        ({"iscrowd": False}, True),
        ({"segmentation": MASK, "area": 50}, False),
        ({"segmentation": MASK, "area": 51, "bbox": [0, 0, 8, 8]}, True),
        ({"segmentation": [], "area": 80, "bbox": [0, 0, 8, 10]}, False),
        ({"bbox": [0, 0, 9, 9]}, True),
        ({"image_id": "2", "category_id": "1", "bbox": ["5", "6", "20", "30.5"]}, True),
    ],
)
def test_candidates_follow_the_crowd_and_area_rules(coco, fields, kept):
    assert bool(read_coco(coco(annotation(7, **fields)))[1].objects) is kept


def test_another_domain_survives_a_trip_through_a_game_file(coco, tmp_path):
    cvat = {"colour": "red", "rusty": True, "occluded": False, "rotation": 0.0}
    path = coco(
        annotation(7, attributes=cvat, segmentation=MASK, area=99),
        annotation(8, category_id=2, attributes=["open"]),
        annotation(9, category_id=3),
    )
    scene = read_coco(path)[1]
    game = Game(0, scene, scene.objects[0])
    write_games([game], tmp_path / "games.jsonl")
    assert read_games(tmp_path / "games.jsonl") == [game]
    written = json.loads((tmp_path / "games.jsonl").read_text())["objects"]
    assert [thing.get("attributes") for thing in written] == [["red", "rusty"], ["open"], None]
    assert [thing.get("supercategory") for thing in written] == [None, "tool", None]
    assert written[0]["segment"] == MASK


@pytest.mark.parametrize(
    ("annotations", "sections", "cause"),
    [
        ([annotation(7, category_id=9)], {}, r"annotations\[0\]: category 9 is not in"),
        ([annotation(7, image_id=9)], {}, r"annotations\[0\]: image 9 is not in"),
        ([annotation(7), annotation(7)], {}, "image 2: two objects have the id 7"),
        ([annotation(7, bbox=[9, 9, -5, 20])], {}, "image 2: object 7 has the box"),
        ([annotation(7, bbox=[9, 9, "nan", 20])], {}, "image 2: object 7 has the box"),
        ([annotation(7, bbox=[1, 2])], {}, r"annotations\[0\]: its `bbox` has 2"),
        ([annotation(7, bbox=[200, 9, 30, 30])], {}, "image 2: object 7 lies outside"),
        ([annotation(7, bbox=[90, 9, 60, 30])], {}, "image 2: object 7 reaches far outside"),
        ([annotation(7, bbox=[30, 9, 80, 30])], {}, "look like corners"),
        ([annotation(7, bbox=[0.1, 0.1, 0.3, 0.3])], {}, "image 2: .*fractions"),
        ([annotation(7)], {"images": [{"id": 2, "width": None, "height": None}]}, "but no size"),
        ([annotation(7)], {"images": [{"id": 2, "width": 0, "height": 0}]}, "size is 0 x 0"),
        ([], {"categories": [{"id": 1, "name": n} for n in "ab"]}, "2 categories have the id 1"),
        ([], {"categories": [{"id": 1, "name": " "}]}, r"label is missing.*categories\[0\]"),
    ],
)
def test_faults_are_refused_by_place(coco, annotations, sections, cause):
    with pytest.raises(InputError, match=rf"instances\.json\.gz.*{cause}"):
        read_coco(coco(*annotations, **sections))


def test_playable_scenes_have_3_to_20_objects_and_the_rest_are_counted(capsys):
    scenes = [Scene(9, 9, (Object(0, "cup", Box(0, 0, 1, 1)),) * n, n) for n in (2, 3, 20, 21)]
    assert [scene.id for scene in playable(scenes)] == [3, 20]
    assert "Skipped 2 of 4 images" in capsys.readouterr().err


def test_the_real_test_scenes_read(real_data):
    scenes = read_coco(real_data / "scenes/test.json.gz")
    assert len(scenes) == 9899
    assert len({thing.label for scene in scenes for thing in scene.objects}) == 80


def test_cvats_bookkeeping_is_no_attribute_and_its_rotation_turns_the_box(coco):
    cvat = {"rotation": 90.0, "track_id": 0, "keyframe": True, "colour": "red", "bent": "Yes"}
    cvat |= {"damaged": "false", "rusty": "no", "size": "__undefined__"}
    [pen] = read_coco(coco(annotation(7, bbox=[30, 22, 40, 6], attributes=cvat)))[1].objects
    assert (pen.box, pen.attributes) == ((47, 5, 6, 40), ("red", "bent"))


def test_an_image_without_size_or_annotations_is_skipped(coco):
    images = [{"id": 1, "width": None, "height": None}, {"id": 2, "width": 100, "height": 50}]
    assert [scene.id for scene in read_coco(coco(annotation(7), images=images))] == [2]


def test_a_check_goes_on_past_an_empty_box(coco):
    problems = []
    scenes = read_coco(coco(annotation(7, bbox=[]), annotation(8)), problems)
    assert [thing.id for thing in scenes[1].objects] == [8]
    assert len(problems) == 1 and "annotations[0]" in problems[0]
