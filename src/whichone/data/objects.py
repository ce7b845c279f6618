"""A caller's own boxes for one picture, as JSON or CSV. docs/data.md lists the fields."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from whichone.data.reading import (
    BAD_CONTENT,
    Attributes,
    attribute_words,
    clean_label,
    explained,
    read_text,
    tidy,
)
from whichone.data.scenes import check_pixels, check_scene
from whichone.errors import InputError
from whichone.game import MAX_OBJECTS, Box, Object, Scene
from whichone.progress import notice

MAX_BYTES = 10 << 20

Fields = dict[str, Any]
Size = tuple[float, float]

_LABEL = ("label", "category", "class", "classname", "categoryname", "name")
_CORNERS = (
    ("xmin", "ymin", "xmax", "ymax"),
    ("x1", "y1", "x2", "y2"),
    ("left", "top", "right", "bottom"),
)
_SIDES = (("x", "y", "width", "height"), ("x", "y", "w", "h"), ("left", "top", "width", "height"))
_BOX_FORMS = "x, y, width, height; or xmin, ymin, xmax, ymax; or `box` as [x, y, width, height]"


def read_objects(path: str | Path, size: Size | None = None) -> Scene:
    """The scene that a file describes. `size` is the photo's width and height, if there is one."""
    path = Path(path)
    text = read_text(path, MAX_BYTES)
    try:
        is_json = text.lstrip().startswith(("[", "{"))
        picture, rows = _from_json(text) if is_json else ({}, dict(_from_csv(text)))
        objects = _objects(rows)
        stated = _stated_size(picture, rows)
        return _scene(objects, stated, size)
    except (*BAD_CONTENT, csv.Error) as error:
        raise InputError(f"{path}: {explained(error, text)}.") from None


def _from_json(text: str) -> tuple[Fields, dict[str, Fields]]:
    document = msgspec.json.decode(text, type=list[Fields] | Fields)
    picture = _fields(document) if isinstance(document, dict) else {"objects": document}
    entries = picture.get("objects")
    if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
        raise ValueError('expected a list of objects, or {"width", "height", "objects": [...]}')
    return picture, {f"object {place}": _fields(entry) for place, entry in enumerate(entries, 1)}


def _from_csv(text: str) -> Iterator[tuple[str, Fields]]:
    """The header is the first row that names a label column, and it tells the separator."""
    lines = io.StringIO(text, newline=None).readlines()
    for above, line in enumerate(lines[:20]):
        separator = max(",;\t|", key=line.count)
        header = [_key(cell) for cell in next(csv.reader([line], delimiter=separator))]
        if len(header) < 2 or not set(header) & set(_LABEL):
            continue
        if twice := [name for name in header if name and header.count(name) > 1]:
            raise ValueError(f"two columns are named `{twice[0]}`")
        reader = csv.reader(lines[above + 1 :], delimiter=separator, skipinitialspace=True)
        for cells in reader:
            place = f"line {above + 1 + reader.line_num}"
            if "".join(cells[len(header) :]).strip():
                raise ValueError(f"{place} has {len(cells)} cells, and the header {len(header)}")
            if row := _fields(dict(zip(header, cells, strict=False))):
                if re.fullmatch(r"0|[1-9][0-9]{0,17}", row.get("id", "")):
                    row["id"] = int(row["id"])
                yield place, row
        return
    raise ValueError("expected JSON, or CSV with a header such as id,label,x,y,width,height")


def _key(name: str) -> str:
    """So that "X min", "x_min" and "xmin" are one column."""
    key = re.sub(r"[\W_]", "", name.lower())
    return "id" if key == "objectid" else key


def _fields(row: Fields) -> Fields:
    trimmed = {_key(k): v.strip() if isinstance(v, str) else v for k, v in row.items()}
    return {key: value for key, value in trimmed.items() if value not in ("", None)}


def _objects(rows: dict[str, Fields]) -> tuple[Object, ...]:
    if not 1 <= len(rows) <= MAX_OBJECTS:
        raise ValueError(f"it lists {len(rows):,} objects, and a scene takes 1 to {MAX_OBJECTS}")
    for column in ("image", "imageid", "filename"):
        if len({str(row[column]) for row in rows.values() if column in row}) > 1:
            raise ValueError("it lists objects of several pictures. Keep those of one")
    numbered = not any("id" in row for row in rows.values())
    objects = []
    for number, (place, row) in enumerate(rows.items()):
        try:
            objects.append(_object({"id": number, **row} if numbered else row))
        except BAD_CONTENT as error:
            raise ValueError(f"{place}: {error}") from None
    return tuple(objects)


def _object(row: Fields) -> Object:
    if type(row.get("id")) not in (int, str):
        raise ValueError("`id` must be a whole number or text, for every object or for none")
    label = clean_label(next((row[key] for key in _LABEL if isinstance(row.get(key), str)), ""))
    confidence = _number(row.get("confidence", row.get("score", 1)), "confidence")
    if not 0 <= confidence <= 1:
        raise ValueError(f"`confidence` is {confidence:g}, not between 0 and 1")
    attributes = attribute_words(msgspec.convert(row.get("attributes"), Attributes))
    for key in ("colour", "color"):
        attributes += attribute_words(msgspec.convert(row.get(key), Attributes))
    group = msgspec.convert(row.get("supercategory"), str | None)
    return Object(row["id"], label, _box(row), attributes, confidence, group)


def _box(row: Fields) -> Box:
    box = row.get("box", row.get("bbox", row))
    if isinstance(box, str):
        box = re.split(r"[,;\s]+", box.strip("[]() "))
    if isinstance(box, list) and len(box) == 4:
        box = dict(zip(_SIDES[0], box, strict=True))
    fields = _fields(box) if isinstance(box, dict) else {}
    # Corners come first: beside them, `width` and `height` are often the picture's.
    for keys in _CORNERS + _SIDES:
        if all(key in fields for key in keys):
            x, y, width, height = (_number(fields[key], key) for key in keys)
            if keys in _CORNERS:
                width, height = width - x, height - y
            if not (width > 0 and height > 0):
                raise ValueError(f"the box is {width:g} wide and {height:g} high")
            return Box(x, y, width, height)
    raise ValueError(f"no whole box. Give {_BOX_FORMS}")


def _number(value: object, name: str) -> float:
    text = tidy(str(value))
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"`{name}` is {text}, whose comma may mark decimals or thousands")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"`{name}` is {text[:40]!r}, not a number") from None


def _stated_size(picture: Fields, rows: dict[str, Fields]) -> Size | None:
    first = next(iter(rows.values()))
    width = picture.get("width", picture.get("imagewidth", first.get("imagewidth")))
    height = picture.get("height", picture.get("imageheight", first.get("imageheight")))
    if width is None and height is None:
        return None
    return _number(width, "image width"), _number(height, "image height")


def _scene(objects: tuple[Object, ...], stated: Size | None, photo: Size | None) -> Scene:
    if stated and photo and stated != tuple(photo):
        raise ValueError(
            f"its boxes are for a picture of {stated[0]:g} x {stated[1]:g}, and the photo is "
            f"{photo[0]:g} x {photo[1]:g}"
        )
    right = max(thing.box.x + thing.box.width for thing in objects)
    bottom = max(thing.box.y + thing.box.height for thing in objects)
    width, height = stated or photo or (right, bottom)
    scene = check_pixels(check_scene(Scene(width, height, objects)))
    for thing in objects:
        if not thing.box.intersection(Box(0, 0, width, height)):
            raise ValueError(f"object {thing.id!r} lies outside the {width:g} x {height:g} picture")
    if not (stated or photo):
        notice(f"No picture size is given: taking {width:g} x {height:g}, where the boxes end.")
    return scene
