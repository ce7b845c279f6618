"""Any picture that a user brings, as upright RGB pixels."""

import re
from importlib.resources import files
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import ExifTags, Image, ImageOps
from PIL.JpegImagePlugin import JpegImageFile

from whichone.data.images import MAX_PIXELS, decoding, open_image, orientation

__all__ = ["MAX_PIXELS", "PhotoSource", "load_photo", "sample_photo"]

PhotoSource = str | PathLike[str] | bytes | Image.Image | np.ndarray[Any, Any]

_ORIENTATION_KEYS = ("exif", "Raw profile type exif", "xmp", "XML:com.adobe.xmp")
_END_OF_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]|\Z")  # Any marker but a restart.
_READ_AHEAD = b"\xff\x00" * 8  # libjpeg looks 64 bits past the last pixel. These encode none.


def load_photo(source: PhotoSource) -> Image.Image:
    """The picture as a viewer shows it: turned by its EXIF tag, and on white where transparent."""
    name = str(source) if isinstance(source, str | PathLike) else "The picture"
    with decoding(name, MAX_PIXELS):
        if isinstance(source, str | PathLike):
            with Path(source).open("rb") as file:
                image = _from_file(file)
        elif isinstance(source, bytes | bytearray):
            image = _from_file(BytesIO(source))
        else:
            image = _decoded(source if isinstance(source, Image.Image) else _from_array(source))
        return _as_rgb(_upright_copy(image))


def sample_photo() -> Image.Image:
    """A cup of coffee, from scikit-image's own files (Rachel Michetti, CC0)."""
    return load_photo((files("skimage") / "data" / "coffee.png").read_bytes())


def _from_file(file: IO[bytes]) -> Image.Image:
    image = open_image(file)
    try:
        return _decoded(image)
    except OSError:
        if not isinstance(image, JpegImageFile):
            raise
    return _decoded(_up_to_its_last_pixel(file))


def _up_to_its_last_pixel(jpeg: IO[bytes]) -> Image.Image:
    """Some phones write their own data where the end marker belongs.

    No marker is added: with one, libjpeg would paint the rest of a cut file grey.
    """
    jpeg.seek(0)
    JpegImageFile(jpeg)  # Reads up to the pixels.
    start = jpeg.tell()
    jpeg.seek(0)
    content = jpeg.read()
    end = next(_END_OF_SCAN.finditer(content, start)).start()
    return JpegImageFile(BytesIO(content[:end] + _READ_AHEAD))


def _decoded(image: Image.Image) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if not image.width * image.height:
        raise ValueError("it has no pixels")
    image.load()
    return image


def _upright_copy(image: Image.Image) -> Image.Image:
    """Only the one tag is kept, since Pillow fails to write back some cameras' EXIF data."""
    upright = image.copy()
    upright.info = {key: value for key, value in image.info.items() if key not in _ORIENTATION_KEYS}
    upright.getexif()[ExifTags.Base.Orientation] = orientation(image)
    ImageOps.exif_transpose(upright, in_place=True)
    return upright


def _from_array(source: Any) -> Image.Image:
    pixels = np.asarray(source)
    if pixels.shape[2:] == (1,):
        pixels = pixels[..., 0]
    shaped = pixels.ndim == 2 or pixels.shape[2:] in ((3,), (4,))
    if not shaped or pixels.dtype.kind not in "buif":
        raise ValueError(
            "an array must hold numbers, as height x width or height x width x 1, 3 "
            f"or 4. This one is {pixels.dtype} of shape {pixels.shape}."
        )
    return Image.fromarray(_eight_bit(pixels))


def _eight_bit(pixels: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """Wider types do not say what white is, so take the least usual range that holds the values."""
    if pixels.dtype == np.uint8:
        return pixels
    values = np.nan_to_num(pixels.astype(np.float32))
    brightest = float(values.max(initial=0))
    white = next((top for top in (1, 255, 4095, 65535) if brightest <= top * 1.1), brightest)
    if values.min(initial=0) < -0.1 * white:
        raise ValueError("it has values below 0, as after normalising for a network")
    return (values * (255 / white)).round().clip(0, 255).astype(np.uint8)


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips these to white.
        image = Image.fromarray(_eight_bit(np.asarray(image)))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
