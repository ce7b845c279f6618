"""The everyday things that an open-vocabulary detector looks for unasked."""

import re
from importlib.resources import files
from typing import NamedTuple

from whichone.language.labels import COCO_SUPERCATEGORY


class Kind(NamedTuple):
    names: tuple[str, ...]
    """Its label, and then other names that it is found by."""
    role: str = "thing"
    """One of "coco", "thing", "worn", "background" and "part", by how often people mean it. An
    "unoffered" kind is looked for only so that a hand is not taken for a glove."""
    group: str | None = None
    rare: bool = False

    @property
    def label(self) -> str:
        return self.names[0]


def _read(text: str) -> list[Kind]:
    kinds = []
    for role, group, entries in re.findall(r"^\[(\w+)\] ?(.*)\n([^\[]*)", text, re.MULTILINE):
        for entry in map(str.strip, entries.split(",")):
            names = tuple(entry.removeprefix("~").split("/"))
            kinds.append(
                Kind(names, role, COCO_SUPERCATEGORY.get(names[0], group or None), "~" in entry)
            )
    return kinds


KINDS = {
    name: kind
    for kind in _read((files("whichone.vision") / "kinds.txt").read_text("utf-8"))
    for name in kind.names
}
"""By each of their names."""


def kind_of(name: str) -> Kind:
    return KINDS.get(name) or Kind((name,))
