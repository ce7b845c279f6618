"""A box from the fields of an object list, in whichever form its tool writes boxes."""

import re
from math import cos, radians, sin
from typing import Any

from whichone.data.cells import number
from whichone.game import Box

_CORNERS = (
    ("xmin", "ymin", "xmax", "ymax"),
    ("x1", "y1", "x2", "y2"),
    ("left", "top", "right", "bottom"),
)
_CENTRES = tuple(
    (x, y, *sides)
    for x, y in (
        ("cx", "cy"),
        ("xcenter", "ycenter"),
        ("xcentre", "ycentre"),
        ("centerx", "centery"),
        ("centrex", "centrey"),
    )
    for sides in (("width", "height"), ("w", "h"))
)
_XYWH = ("x", "y", "width", "height")
_SIDES = (_XYWH, ("x", "y", "w", "h"), ("left", "top", "width", "height"))
BOX_FIELDS = {key for keys in _CORNERS + _CENTRES + _SIDES for key in keys}
_FORMS = "x, y, width, height; or xmin, ymin, xmax, ymax; or `box` as [x, y, width, height]"


def named_sides(box: Any) -> dict[str, Any]:
    """The fields of a `box` that is a dict, a list, or a list as text."""
    if isinstance(box, str):
        box = re.split(r"[,;\s]+", box.strip("[]() "))
    if isinstance(box, list) and len(box) == 4:
        return dict(zip(_XYWH, box, strict=True))
    return box if isinstance(box, dict) else {}


def box_from(fields: dict[str, Any]) -> Box:
    # Corners come first: beside them, `width` and `height` are often the picture's.
    keys = min(_CORNERS + _SIDES + _CENTRES, key=lambda keys: len(set(keys) - fields.keys()))
    if lacking := [key for key in keys if key not in fields]:
        cause = f": `{lacking[0]}` has no value" if len(lacking) == 1 else ""
        raise ValueError(f"no whole box{cause}. Give {_FORMS}")
    x, y, width, height = (number(fields[key], key) for key in keys)
    if keys in _CORNERS:
        width, height = width - x, height - y
    if not (width > 0 and height > 0):
        raise ValueError(f"the box is {width:g} wide and {height:g} high")
    if keys == _XYWH and "originalwidth" in fields:
        return _label_studio(Box(x, y, width, height), fields)
    if keys in _CENTRES or (keys == _XYWH and _is_roboflow(fields)):
        return centred(x, y, width, height)
    return Box(x, y, width, height)


def _is_roboflow(fields: dict[str, Any]) -> bool:
    """Its `x` and `y` are a box's centre."""
    marks = fields.keys() & {"classid", "detectionid", "predictiontype"}
    if not (marks and fields.keys() >= {"class", "confidence"}):
        return False
    if len(marks) == 1 and "predictiontype" not in marks:
        raise ValueError(
            "these may be Roboflow's fields, whose `x` and `y` are a box's centre. Name them "
            "`cx` and `cy` if so, and `left` and `top` if not"
        )
    return True


def _label_studio(percent: Box, fields: dict[str, Any]) -> Box:
    """In percent of the picture, and turned about the top left corner."""
    if max(percent) > 101:
        raise ValueError(
            "beside `original_width`, a box is in percent, as Label Studio writes it, and this "
            "one is not. For pixels, name that field `image_width`"
        )
    across = number(fields["originalwidth"], "original_width") / 100
    down = number(fields.get("originalheight"), "original_height") / 100
    box = Box(percent.x * across, percent.y * down, percent.width * across, percent.height * down)
    return turned(box, number(fields.get("rotation", 0), "rotation"), (box.x, box.y))


def centred(x: float, y: float, width: float, height: float) -> Box:
    return Box(x - width / 2, y - height / 2, width, height)


def around(xs: list[float], ys: list[float]) -> Box:
    """The upright box that holds the points, to a thousandth of a pixel."""
    sides = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
    return Box(*(round(side, 3) for side in sides))


def turned(box: Box, degrees: float, pivot: tuple[float, float]) -> Box:
    """The upright box around one that is turned clockwise."""
    cosine, sine = cos(radians(degrees)), sin(radians(degrees))
    corners = [
        (x - pivot[0], y - pivot[1])
        for x in (box.x, box.x + box.width)
        for y in (box.y, box.y + box.height)
    ]
    return around(
        [pivot[0] + x * cosine - y * sine for x, y in corners],
        [pivot[1] + x * sine + y * cosine for x, y in corners],
    )
