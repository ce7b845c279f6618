import base64
import tracemalloc

import h5py
import numpy as np
import pytest

from whichone.data.features import visual_genome_names
from whichone.data.regions import RegionStore


def encoded(values, dtype="<f4"):
    return base64.b64encode(np.asarray(values, dtype).tobytes()).decode()


def vectors(count, size=16):
    return np.arange(count * size, dtype=np.float32).reshape(count, size)


def bottom_up(image, count=4, size=16, features=None):
    features = encoded(vectors(count, size)) if features is None else features
    return [image, 640, 480, count, encoded([[10, 20, 110, 70]] * count), features]


def lxmert(image, label_ids=(0, 16, 1599)):
    labels = [encoded(label_ids, "<i8"), encoded([0.5] * 3)] * 2
    return [f"COCO_val2014_{image:012}", 480, 640, *labels, *bottom_up(image, 3)[3:]]


@pytest.fixture
def tsv(tmp_path):
    def tsv(*rows, name="rows.tsv"):
        (tmp_path / name).write_text("".join("\t".join(map(str, row)) + "\r\n" for row in rows))
        return tmp_path / name

    return tsv


@pytest.fixture
def out(tmp_path):
    return tmp_path / "outputs" / "store"


@pytest.fixture
def imported(run, out):
    return lambda *arguments: run("features", "import", *arguments, "--out", out)


def test_bottom_up_rows_with_10_to_100_boxes(imported, tsv, out):
    result = imported(tsv(*(bottom_up(count, count, 2048) for count in (10, 36, 100))))
    assert "no labels (enough for VDST, not for OCVD)" in result.out
    for count in (10, 36, 100):
        view = RegionStore(out).view(count)
        assert (view.scene.width, view.scene.height) == (640, 480)
        assert [thing.box for thing in view.scene.objects] == [(10, 20, 100, 50)] * count
        np.testing.assert_array_equal(view.features, vectors(count, 2048))


def test_lxmert_rows_have_height_first_and_labels_from_zero(imported, tsv, out):
    imported(tsv(lxmert(42, (0, 16, 26))))
    scene = RegionStore(out).view(42).scene
    assert (scene.id, scene.width, scene.height) == (42, 640, 480)
    assert [thing.label for thing in scene.objects] == ["yolk", "stop sign", "refrigerator"]
    assert scene.objects[0].confidence == 0.5


def test_fields_written_as_python_bytes_read(imported, tsv, out):
    imported(tsv(bottom_up(1, features=f"b'{encoded(vectors(4))}'")))
    np.testing.assert_array_equal(RegionStore(out).view(1).features, vectors(4))


def hdf5(path, features, images):
    with h5py.File(path, "w") as file:
        file["features"], file["idx2img"] = features, images
    return path


@pytest.mark.parametrize("images", [[7, 8], [7.0, 8.0], [b"7", b"COCO_val2014_000000000008.jpg"]])
def test_hdf5_spatial_vectors_become_boxes(imported, tmp_path, out, images):
    top_left = [-1, 0.5, 0, 1, -0.5, 0.75, 1, 0.5]  # (0, 0, 50, 25) in 100 x 100
    rows = np.hstack([vectors(36, 2048), [top_left] * 36])
    imported(hdf5(tmp_path / "vdst.h5", [rows, rows], images))
    view = RegionStore(out).view(8)
    np.testing.assert_array_equal(view.features, vectors(36, 2048))
    assert (view.scene.width, view.scene.objects[0].box) == (1, (0, 0, 0.5, 0.25))


def test_hdf5_without_spatial_vectors_keeps_every_value_and_says_so(imported, tmp_path, out):
    assert "not a spatial vector" in imported(hdf5(tmp_path / "a.h5", [vectors(3)], [7])).err
    np.testing.assert_array_equal(RegionStore(out).view(7).features, vectors(3))


def test_bad_hdf5_is_refused(imported, tmp_path):
    path = hdf5(tmp_path / "a.h5", [vectors(3)], [7, 8])
    assert "one id for each image" in imported(path).err
    path.write_bytes(path.read_bytes()[:-100])
    assert "a.h5 is damaged or cut short" in imported(path).err


BAD_ROWS = {
    "base64 of `features` is cut": bottom_up(66, features=encoded(vectors(4))[:-3]),
    "does not fit 4 boxes": bottom_up(66, features=encoded(np.ones(63))),
    "has 192 bytes, and 4 boxes need 256": bottom_up(66, features=encoded(vectors(3))),
    "5 columns": bottom_up(66)[:5],
    "NaN": bottom_up(66, features=encoded(np.full(64, np.nan))),
    "not 1 to 100": bottom_up(66, 101),
    "outside Visual Genome": lxmert(66, (0, 1, 1600)),
}


@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize("cause", BAD_ROWS)
def test_a_bad_row_is_named_or_skipped(imported, tsv, out, cause, place):
    rows = [bottom_up(1), bottom_up(2)]
    rows.insert(place, BAD_ROWS[cause])
    named = f"rows.tsv, line {place + 1} (image {rows[place][0]})"

    refused = imported(tsv(*rows))
    assert refused.failed
    assert all(part in refused.err for part in (named, cause, "--skip-bad-rows"))
    assert not list(out.parent.iterdir())

    skipped = imported(tsv(*rows), "--skip-bad-rows")
    assert not skipped.failed
    assert named in skipped.err
    assert RegionStore(out).image_ids == [1, 2]


def test_two_files_merge_and_a_duplicate_is_reported(imported, tsv, out):
    first = tsv(bottom_up(1), bottom_up(2), name="a.tsv")
    result = imported(first, tsv(bottom_up(2, 9), bottom_up(3), name="b.tsv"))
    assert f"b.tsv, line 1 (image 2): a duplicate of {first}, line 2" in result.err
    assert RegionStore(out).image_ids == [1, 2, 3]
    assert len(RegionStore(out).view(2).features) == 4


@pytest.mark.parametrize("other", [bottom_up(2, size=8), lxmert(2)])
def test_files_of_different_kinds_do_not_merge(imported, tsv, other):
    result = imported(tsv(bottom_up(1), name="a.tsv"), tsv(other, name="b.tsv"), "--skip-bad-rows")
    assert result.failed
    assert "cannot mix" in result.err


def test_a_tsv_streams(imported, tsv, out):
    row = bottom_up(0, 36, 512)
    path = tsv(*([image, *row[1:]] for image in range(500)))
    tracemalloc.start()
    imported(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(RegionStore(out).image_ids) == 500
    assert peak < path.stat().st_size / 5


def test_the_real_rows_import_with_their_known_values(imported, real_data, out):
    imported(real_data / "features/lxmert_obj36.tsv")
    store = RegionStore(out)
    assert [store.view(image).features.shape for image in store.image_ids] == [(36, 2048)] * 10
    scene = store.view(132417).scene
    assert (scene.width, scene.height) == (500, 333)
    assert [thing.label for thing in scene.objects[:5]] == ["sky", "tree", "tree", "tree", "field"]
    assert scene.objects[0].box == pytest.approx((0, 0, 361.85, 216.98), abs=0.01)


def test_the_class_names_match_the_published_list(real_data):
    published = (real_data / "features/objects_vocab.txt").read_text().splitlines()
    assert visual_genome_names() == [line.split(",")[0] for line in published]
