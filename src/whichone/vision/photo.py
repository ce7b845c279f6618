"""Any picture that a user brings, as upright RGB pixels."""

import warnings
from contextlib import AbstractContextManager, nullcontext
from importlib.resources import files
from io import BytesIO
from os import PathLike
from typing import Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from whichone.errors import InputError

register_heif_opener()

MAX_PIXELS = 210_000_000
"""Just above the 200 megapixels of the largest phone cameras."""
# Pillow refuses at twice its setting, which by default is below our limit.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS // 2)

# Pillow knows many more, among them some that it decodes by starting another program.
_FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF", "PPM")
SUFFIXES = frozenset(
    suffix for suffix, name in Image.registered_extensions().items() if name in _FORMATS
)

PhotoSource = str | PathLike[str] | bytes | Image.Image | np.ndarray[Any, Any]


def load_photo(source: PhotoSource) -> Image.Image:
    """The picture as a viewer shows it: turned by its EXIF tag, and on white where transparent."""
    name = str(source) if isinstance(source, str | PathLike) else "The picture"
    too_large = InputError(f"{name} has more than {MAX_PIXELS:,} pixels. Scale it down first.")
    try:
        # Pillow warns of large pictures and of odd EXIF data.
        with warnings.catch_warnings(action="ignore"), _opened(source) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            if not image.width * image.height:
                raise InputError(f"{name} has no pixels.")
            return _as_rgb(ImageOps.exif_transpose(image))
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise InputError(
            f"{name} is not a JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP, GIF or PPM image."
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:  # Decoders differ.
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name} cannot be read: {cause}") from None


def sample_photo() -> Image.Image:
    """A cup of coffee, from scikit-image's own files (Rachel Michetti, CC0)."""
    return load_photo((files("skimage") / "data" / "coffee.png").read_bytes())


def _opened(source: PhotoSource) -> AbstractContextManager[Image.Image]:
    if isinstance(source, Image.Image):
        return nullcontext(source)
    if isinstance(source, str | PathLike):
        return Image.open(source, formats=_FORMATS)
    if isinstance(source, bytes | bytearray):
        return Image.open(BytesIO(source), formats=_FORMATS)
    pixels = np.asarray(source)
    if pixels.shape[2:] == (1,):
        pixels = pixels[..., 0]
    shaped = pixels.ndim == 2 or pixels.shape[2:] in ((3,), (4,))
    if not shaped or pixels.dtype.kind not in "buif":
        raise InputError(
            "A picture as an array must hold numbers, as height x width or height x width x 1, 3 "
            f"or 4. This one is {pixels.dtype} of shape {pixels.shape}."
        )
    return nullcontext(Image.fromarray(_eight_bit(pixels)))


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
