import struct
import subprocess
import sys
import zlib
from io import BytesIO

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import ExifTags, Image

from whichone import InputError
from whichone.data.images import upright_size
from whichone.vision.photo import load_photo, sample_photo


def saved(image, format, **options):
    file = BytesIO()
    if format == "HEIF":
        pillow_heif.from_pillow(image).save(file, **options)
    else:
        image.save(file, format, **options)
    return file.getvalue()


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF"])
def test_exif_rotation_is_applied_once(format, tmp_path):
    stored = Image.new("RGB", (128, 64), "blue")
    stored.paste("red", (0, 0, 64, 64))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # Shown turned clockwise, so the left goes to the top.
    (tmp_path / "photo").write_bytes(saved(stored, format, exif=exif.tobytes()))
    photo = load_photo(load_photo(tmp_path / "photo"))
    assert photo.size == upright_size(tmp_path / "photo") == (64, 128)
    assert photo.getpixel((32, 20)) == pytest.approx((255, 0, 0), abs=12)
    assert photo.getpixel((32, 100)) == pytest.approx((0, 0, 255), abs=12)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (saved(Image.new("L", (4, 3), 100), "PNG"), (100, 100, 100)),
        (saved(Image.new("I;16", (4, 3), 100 * 257), "PNG"), (100, 100, 100)),
        (saved(Image.new("RGBA", (4, 3), (9, 9, 9, 0)), "PNG"), (255, 255, 255)),
        (saved(Image.new("LA", (4, 3), (0, 51)), "PNG"), (204, 204, 204)),
        (saved(Image.new("P", (4, 3)), "GIF", transparency=0), (255, 255, 255)),
        (saved(Image.new("CMYK", (4, 3), (0, 255, 255, 0)), "TIFF"), (255, 0, 0)),
        (np.full((3, 4, 3), 0.2), (51, 51, 51)),
        (np.full((3, 4, 3), 200), (200, 200, 200)),
        (np.full((3, 4, 1), 7, np.uint8), (7, 7, 7)),
    ],
    ids=range(9),
)
def test_any_mode_becomes_rgb(source, expected):
    photo = load_photo(source)
    assert (photo.mode, photo.size, photo.getpixel((1, 1))) == ("RGB", (4, 3), expected)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "is not a JPEG"),
        (b"<html>Not found</html>", "is not a JPEG"),
        (saved(sample_photo(), "JPEG")[:3000], "truncated"),
        (png_header(20_000, 11_000), "more than 210,000,000 pixels"),
        (png_header(100_000, 100_000), "more than 210,000,000 pixels"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "my.jpg").write_bytes(content)
    with pytest.raises(InputError, match=rf"my\.jpg.*{cause}"):
        load_photo(tmp_path / "my.jpg")


def test_a_phone_camera_s_200_megapixels_are_within_the_limit():
    with pytest.raises(InputError, match="truncated"):  # It got as far as decoding.
        load_photo(png_header(16_320, 12_240))


@pytest.mark.parametrize(
    "array", [np.zeros((3, 40, 60)), np.zeros(5), np.zeros((0, 4, 3)), np.full((4, 4), -1.0), None]
)
def test_an_array_that_is_no_picture_is_refused(array):
    with pytest.raises(InputError):
        load_photo(array)


def test_pillows_settings_are_left_as_they_were():
    code = """
from PIL import Image
Image.MAX_IMAGE_PIXELS = 1000
from whichone.vision.photo import sample_photo
assert sample_photo().size == (600, 400)
assert Image.MAX_IMAGE_PIXELS == 1000 and "HEIF" not in Image.OPEN
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_exif_data_that_pillow_cannot_write_back_does_not_stop_the_turn():
    def entry(tag, kind, value):
        return struct.pack("<HHII", tag, kind, 1, value)

    main = struct.pack("<H", 2) + entry(274, 3, 6) + entry(34853, 4, 38) + bytes(4)
    altitude = struct.pack("<H", 1) + entry(6, 10, 56) + bytes(4) + struct.pack("<ii", -1, 0)
    exif = b"Exif\0\0II*\0" + struct.pack("<I", 8) + main + altitude
    assert load_photo(saved(Image.new("RGB", (24, 32)), "JPEG", exif=exif)).size == (32, 24)


@pytest.mark.parametrize("trailer", [b"", b"\xff\xda\0\x01SEFT", b"SEFH\xff\x90 data"])
def test_a_jpeg_needs_every_pixel_but_no_end_marker(trailer):
    whole = saved(sample_photo(), "JPEG")
    assert load_photo(whole[:-2] + trailer).tobytes() == load_photo(whole).tobytes()
    with pytest.raises(InputError, match="truncated"):
        load_photo(whole[:-200] + trailer)


def test_a_tiff_of_a_kind_that_is_not_read_is_still_called_a_tiff(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.ones((8, 8, 3), np.float32), photometric="rgb")
    with pytest.raises(InputError, match=r"a\.tif is a TIFF .* 8 or 16 bits"):
        load_photo(tmp_path / "a.tif")
