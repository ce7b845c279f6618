"""Words and numbers, as spreadsheets, data frames and labelling tools write them."""

import re
from collections.abc import Iterable
from typing import Any

import yaml

from whichone.data.reading import tidy

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "__undefined__", "character(0)"}
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_BOOKKEEPING = {"keyframe", "track_id", "rotation", "outside", "z_order", "is_crowd"}  # CVAT's.
_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,;][^,;]*)""")
_THOUSANDS = r"-?[1-9]\d{0,2}%s\d{3}"


def is_missing(value: object) -> bool:
    """Whether it is some tool's way to leave a cell empty, such as R's NA."""
    return value is None or (isinstance(value, str) and value.strip().lower() in _MISSING)


def words(cell: Any) -> list[str]:
    """From a list, from "red, open", or from a list as Python, NumPy or R prints it."""
    if is_missing(cell):
        return []
    if isinstance(cell, str):
        printed = re.fullmatch(r"\[(.*)\]|c?\((.*)\)|\{(.*)\}", cell.strip(), re.DOTALL)
        if printed:
            cell = ["".join(item) for item in _ITEM.findall("".join(printed.groups("")))]
        else:
            cell = re.split(r"[,;|\n]", cell)
    if not (isinstance(cell, list) and all(w is None or isinstance(w, str) for w in cell)):
        raise ValueError("expected a word, or a list of words")
    return [tidy(word) for word in cell if not is_missing(word)]


def pairs(cell: Any) -> dict[str, Any] | None:
    """From a dict, from one as text, or from "size=M, open". None if it holds plain words."""
    if isinstance(cell, str) and re.fullmatch(r"\{.*:.*\}", cell.strip(), re.DOTALL):
        try:
            cell = yaml.load(cell, yaml.BaseLoader)  # Reads both JSON's quotes and Python's.
        except yaml.YAMLError:
            raise ValueError(f"{cell[:40]!r} is not a dict") from None
    elif isinstance(cell, str) and re.search(r"=|: ", cell):
        items = (re.split(r"\s*(?:=|: )\s*", word, maxsplit=1) for word in words(cell))
        several: dict[str, list[Any]] = {}
        for key, *value in items:
            several.setdefault(key, []).extend(value or [True])
        cell = {key: values if values[1:] else values[0] for key, values in several.items()}
    return cell if isinstance(cell, dict) else None


def attribute_values(given: dict[str, Any]) -> dict[str, Any]:
    """With "no" as False, and without what is empty or a labelling tool's own."""
    return {
        tidy(key): _TRUTHS.get(value.strip().lower(), tidy(value))
        if isinstance(value, str)
        else value
        for key, value in given.items()
        if key.lower() not in _BOOKKEEPING and not is_missing(value)
    }


def number(cell: object, name: str) -> float:
    text = tidy(str(cell))
    if re.fullmatch(_THOUSANDS % ",", text):
        raise ValueError(f"`{name}` is {text}, whose comma may mark decimals or thousands")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"`{name}` is {text[:40]!r}, not a number") from None


def check_decimal_marks(cells: Iterable[tuple[str, str]]) -> None:
    """Beside 30,5, or among whole pixels, 1.200 may well be 1200. Takes places and their cells."""
    marked = [(place, cell) for place, cell in cells if re.search("[.,]", cell)]
    comma = any("," in cell for _, cell in marked)
    if comma or all(re.fullmatch(r"[1-9]\.\d{3}", cell) for _, cell in marked):
        for place, cell in marked:
            if re.fullmatch(_THOUSANDS % r"\.", cell):
                raise ValueError(
                    f"{place}: the point in {cell} may mark decimals or thousands. "
                    "Use one decimal mark, and none for thousands"
                )
