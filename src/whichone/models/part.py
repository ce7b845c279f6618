"""What the parts of a question generator have in common, a user's own among them."""

from difflib import get_close_matches
from typing import ClassVar

from torch import nn

from whichone.data.vocabulary import Vocabulary
from whichone.errors import InputError
from whichone.models.config import QuestionerConfig

_DEFINED: dict[str, type["Part"]] = {}


class Part(nn.Module):
    """An equation or two. Subclass the part that you would change, and override `forward`."""

    slot: ClassVar[str]
    """The attribute of the generator that holds it."""
    key_prefix: ClassVar[str | None] = None
    """How its weights' names start in a model's file, if not with its slot."""

    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        super().__init__()

    def __init_subclass__(cls, named: bool = True) -> None:
        """A class can be `named` in a config from the moment that it is defined."""
        super().__init_subclass__()
        if named:
            _DEFINED[cls.__name__] = cls


def can_be_named(part: type) -> bool:
    return _DEFINED.get(part.__name__) is part


def variant_parts(config: QuestionerConfig) -> dict[str, type[Part]]:
    """The classes that `config.variant` names, by slot.

    A config may come from a stranger's folder, so nothing is imported here.
    """
    parts: dict[str, type[Part]] = {}
    for name in config.variant.replace(",", " ").split():
        if name not in _DEFINED:
            guess = "".join(
                f" Did you mean {n}?" for n in get_close_matches(name, _DEFINED, 1, 0.8)
            )
            raise InputError(
                f"This model has a part of its own, {name!r}, and no subclass of a whichone part "
                "has that name. Import the code that defines it first, if you trust it: "
                f"`whichone --import FILE.py COMMAND`.{guess}"
            )
        part = _DEFINED[name]
        if not hasattr(part, "slot"):
            raise InputError(f"{name} has no slot. Derive it from the part that it replaces.")
        if parts.setdefault(part.slot, part) is not part:
            raise InputError(f"{parts[part.slot].__name__} and {name} both replace `{part.slot}`.")
    return parts
