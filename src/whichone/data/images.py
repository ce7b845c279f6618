"""Opening image files within our limits, and leaving Pillow's settings as they were."""

import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from PIL import ExifTags, Image, UnidentifiedImageError
from pillow_heif import HeifImageFile, is_supported

from whichone.errors import InputError

MAX_PIXELS = 210_000_000
"""Just above the 200 megapixels of the largest phone cameras."""

# Pillow knows many more, among them some that it decodes by starting another program.
_FORMATS = ("JPEG", "PNG", "AVIF", "WEBP", "TIFF", "BMP", "GIF", "PPM")
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_DECODER_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error)
_settings_lock = threading.RLock()


@contextmanager
def decoding(name: str, max_pixels: int) -> Iterator[None]:
    """The pixel limit holds inside, and whatever a decoder raises becomes an InputError."""
    # Pillow's limit, like the filter for its warnings, is one setting for all threads.
    with _settings_lock, warnings.catch_warnings(action="ignore"):
        callers_limit = Image.MAX_IMAGE_PIXELS
        Image.MAX_IMAGE_PIXELS = max_pixels // 2  # Pillow refuses at twice its setting.
        try:
            yield
        except Image.DecompressionBombError:
            raise InputError(
                f"{name} has more than {max_pixels:,} pixels. Scale it down first."
            ) from None
        except UnidentifiedImageError as error:
            raise InputError(f"{name} {error}.") from None
        except _DECODER_ERRORS as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{name} cannot be read: {cause}") from None
        finally:
            Image.MAX_IMAGE_PIXELS = callers_limit


def open_image(file: IO[bytes]) -> Image.Image:
    """Read the header alone. For use inside `decoding`."""
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        file.seek(0)
    start = file.read(16)
    file.seek(0)
    if is_supported(start):
        return HeifImageFile(file)  # Registering the plugin would change the caller's Image.open.
    if start.startswith(_TIFF_SIGNATURES):
        raise UnidentifiedImageError(
            "is a TIFF that is damaged, or of a kind that is not supported, such as colour in "
            "floating point. Save it as grey, RGB or CMYK with 8 or 16 bits a channel"
        )
    raise UnidentifiedImageError(
        "is not a JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP, GIF or PPM image, the supported formats"
    )


def orientation(image: Image.Image) -> int:
    """EXIF's code for how a viewer turns the picture. Like a viewer, ignore a damaged one."""
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (*_DECODER_ERRORS, TypeError):
        return 1


def upright_size(path: Path) -> tuple[int, int]:
    """The width and height that a viewer shows, without decoding the pixels."""
    with decoding(str(path), MAX_PIXELS), path.open("rb") as file:
        image = open_image(file)
        # Pillow has turned a TIFF's size already, and would decode a PNG in search of EXIF data.
        settled = image.format == "TIFF" or (image.format == "PNG" and "exif" not in image.info)
        sideways = not settled and orientation(image) in (5, 6, 7, 8)
        return (image.height, image.width) if sideways else image.size
