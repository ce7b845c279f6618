"""A caller's own boxes for one picture, as JSON or CSV. docs/data.md lists the fields."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from whichone.data import cells
from whichone.data.boxes import BOX_FIELDS, box_from, named_sides
from whichone.data.reading import BAD_CONTENT, a_few, clean_label, explained, read_text, tidy
from whichone.data.scenes import (
    check_in_view,
    check_not_corners,
    check_pixels,
    check_scene,
    with_own_words,
)
from whichone.errors import InputError
from whichone.game import MAX_OBJECTS, Attributes, Object, Scene
from whichone.progress import notice

MAX_BYTES = 10 << 20

Fields = dict[str, Any]
Size = tuple[float, float]
Value = TypeVar("Value")

_LABEL = ("label", "category", "class", "classname", "categoryname", "name", "rectanglelabels")
_CLASS_NUMBER = re.compile(r"\d{1,3}(\.0)?")
_PICTURE = re.compile(r"(image|img|photo|picture|frame|file)(file)?(id|name|path|url|number)?")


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
    entries = picture.get("objects", picture.get("predictions"))
    if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
        raise ValueError('expected a list of objects, or {"width", "height", "objects": [...]}')
    if "objects" not in picture:  # Roboflow's reply, whose entries need not say whose they are.
        entries = [entry | {"prediction_type": "boxes"} for entry in entries]
    if isinstance(image := picture.get("image"), dict):
        picture = _fields(image) | picture
    return picture, {f"object {place}": _fields(entry) for place, entry in enumerate(entries, 1)}


def _from_csv(text: str) -> Iterator[tuple[str, Fields]]:
    """The header is the first row that names a label column, and it tells the separator."""
    lines = io.StringIO(text, newline=None).readlines()
    for above, line in enumerate(lines[:20], 1):
        separator = max(",;\t|", key=line.count)
        header = [_key(cell) for cell in next(csv.reader([line], delimiter=separator))]
        if len(header) < 2 or not set(header) & set(_LABEL):
            continue
        if twice := [name for name in header if name and header.count(name) > 1]:
            raise ValueError(f"two columns are named `{twice[0]}`")
        reader = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True)
        start = above + 1
        for texts in reader:
            place, start = f"line {start}", above + reader.line_num + 1
            # A cell may hold a line break, but not the rows below it.
            if any(text.partition("\n")[2].count(separator) >= 4 for text in texts):
                raise ValueError(f"{place} opens a quotation mark and does not close it")
            if "".join(texts[len(header) :]).strip():
                raise ValueError(f"{place} has {len(texts)} cells, and the header {len(header)}")
            if row := _fields(dict(zip(header, texts, strict=False))):
                if re.fullmatch(r"0|[1-9][0-9]{0,17}", row.get("id", "")):
                    row["id"] = int(row["id"])
                yield place, row
        return
    raise ValueError("expected JSON, or CSV with a header such as id,label,x,y,width,height")


def _key(name: str) -> str:
    """So that "X min", "x_min" and "xmin" are one column. "relations.held by" keeps its words."""
    if nested := re.fullmatch(r"\s*(attribute|relation)s?\.(.+)", name, re.IGNORECASE):
        return f"{nested[1].lower()}s.{tidy(nested[2])}"
    key = re.sub(r"[\W_]", "", name.lower())
    return "id" if key == "objectid" else key


def _fields(row: Fields) -> Fields:
    trimmed = {_key(k): v.strip() if isinstance(v, str) else v for k, v in row.items()}
    return {key: value for key, value in trimmed.items() if not cells.is_missing(value)}


def _objects(rows: dict[str, Fields]) -> tuple[Object, ...]:
    if not 1 <= len(rows) <= MAX_OBJECTS:
        raise ValueError(f"it lists {len(rows):,} objects, and a scene takes 1 to {MAX_OBJECTS}")
    for column in sorted({key for row in rows.values() for key in row if _PICTURE.fullmatch(key)}):
        pictures = dict.fromkeys(str(row[column])[:200] for row in rows.values() if column in row)
        if len(pictures) > 1:
            raise ValueError(
                f"it lists objects of several pictures ({a_few(pictures, 2)}). Keep those of one"
            )
    cells.check_decimal_marks(
        (place, cell)
        for place, row in rows.items()
        for key, cell in row.items()
        if isinstance(cell, str) and key in BOX_FIELDS
    )
    if not any("id" in row for row in rows.values()):
        rows = {place: row | {"id": number} for number, (place, row) in enumerate(rows.items())}
    ids = {_id_text(row.get("id")): row.get("id") for row in rows.values()}
    objects = []
    for place, row in rows.items():
        try:
            thing = _object(row)
            objects.append(with_own_words(replace(thing, relations=_relations(row, ids))))
        except BAD_CONTENT as error:
            raise ValueError(f"{place}: {error}") from None
    if all(_CLASS_NUMBER.fullmatch(thing.label) for thing in objects):
        raise ValueError("its labels are class numbers. Give the classes' names, as `label`")
    return tuple(objects)


def _object(row: Fields) -> Object:
    if type(row.get("id")) not in (int, str):
        raise ValueError("`id` must be a whole number or text, for every object or for none")
    label = _label(row)
    confidence = cells.number(row.get("confidence", row.get("score", 1)), "confidence")
    if not 0 <= confidence <= 1:
        raise ValueError(f"`confidence` is {confidence:g}, not between 0 and 1")
    box = row.get("box", row.get("bbox"))
    return Object(
        id=row["id"],
        label=label,
        box=box_from(row if box is None else _fields(named_sides(box))),
        attributes=_attributes(row),
        confidence=confidence,
        supercategory=msgspec.convert(row.get("supercategory"), str | None),
        aliases=tuple(_read(cells.words, row, "aliases")),
        salience=cells.number(row.get("salience", 1), "salience"),
    )


def _label(row: Fields) -> str:
    """Detectors give a class's number beside its name, under any of these fields."""
    given = [row[key] for key in _LABEL if key in row]
    firsts = (value[0] if isinstance(value, list) and value else value for value in given)
    texts = [str(value) for value in firsts if type(value) in (str, int)]
    return clean_label(min(texts, key=lambda text: text.replace(".", "").isdecimal(), default=""))


def _attributes(row: Fields) -> Attributes:
    colours = _read(cells.words, row, "colour") + _read(cells.words, row, "color")
    keyed = _read(cells.pairs, row, "attributes")
    words = _read(cells.words, row, "attributes") if keyed is None else []
    keyed = cells.attribute_values((keyed or {}) | _nested(row, "attributes"))
    if not keyed:
        return (*words, *colours)
    if len(colours) == 1:
        keyed.setdefault("colour", colours.pop())
    return keyed | dict.fromkeys(words + colours, True)


def _relations(row: Fields, ids: dict[str, Any]) -> dict[str, Any] | None:
    given = _read(cells.pairs, row, "relations")
    if given is None and row.get("relations") not in (None, "{}", []):
        raise ValueError('`relations` must name ids, as in on=tray-1 or {"on": "tray-1"}')

    relations: dict[str, Any] = {}
    for relation, others in ((given or {}) | _nested(row, "relations")).items():
        if isinstance(others, str) and others not in ids:
            others = cells.words(others)
        others = others if isinstance(others, list) else [others]
        if found := tuple(ids.get(_id_text(other), other) for other in others if other is not None):
            relations[tidy(relation)] = found if found[1:] else found[0]
    return relations or None


def _id_text(identity: Any) -> str:
    """A table does not tell 7 from "7", and a data frame may write either as 7.0."""
    return str(identity).removesuffix(".0") if isinstance(identity, str | int | float) else ""


def _nested(row: Fields, field: str) -> Fields:
    """Columns such as `attributes.size`."""
    return {key.partition(".")[2]: row[key] for key in row if key.startswith(f"{field}.")}


def _read(read: Callable[[Any], Value], row: Fields, field: str) -> Value:
    try:
        return read(row.get(field))
    except ValueError as error:
        raise ValueError(f"`{field}`: {error}") from None


def _stated_size(picture: Fields, rows: dict[str, Fields]) -> Size | None:
    first = next(iter(rows.values()))

    def side(name: str) -> Any:
        in_row = first.get(f"image{name}", first.get(f"original{name}"))
        return picture.get(name, picture.get(f"image{name}", in_row))

    width, height = side("width"), side("height")
    if width is None and height is None:
        return None
    return cells.number(width, "image width"), cells.number(height, "image height")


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
    check_not_corners([scene])
    for thing in objects:
        check_in_view(thing, scene)
    if not (stated or photo):
        notice(f"No picture size is given: taking {width:g} x {height:g}, where the boxes end.")
    return scene
