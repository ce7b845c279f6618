"""The plain values of a game. Nothing here knows of files, questions' meanings or networks."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from msgspec import Raw, Struct

if TYPE_CHECKING:
    from PIL.Image import Image

Id = int | str
Attributes = tuple[str, ...] | Mapping[str, str | bool | int | float | None]
Status = Literal["success", "failure", "incomplete"]

MAX_OBJECTS = 100
"""The most objects that a scene may hold when it is played."""


class Answer(StrEnum):
    YES = "yes"
    NO = "no"
    NA = "n/a"


class Box(NamedTuple):
    """In pixels, from the picture's top left corner."""

    x: float
    y: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def intersection(self, other: "Box") -> float:
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(width, 0) * max(height, 0)

    def iou(self, other: "Box") -> float:
        shared = self.intersection(other)
        return shared / (self.area + other.area - shared) if shared else 0.0


class Object(Struct, frozen=True, gc=False):
    """Something in a picture: annotated, detected, or given by the caller."""

    id: Id
    label: str
    """Empty for a region whose detector gave no label."""
    box: Box
    attributes: Attributes = ()
    """Words that are true of it, such as "red", or a dict such as {"size": "M", "open": False}."""
    confidence: float = 1.0
    """Below 1 for a detection, which may be wrong."""
    supercategory: str | None = None
    category_id: int | None = None
    area: float | None = None
    """Of its mask, where the annotation has one."""
    segment: Raw | None = None
    """The mask as undecoded JSON: nothing reads it, but a saved game keeps it."""
    relations: Mapping[str, Id | tuple[Id, ...]] | None = None
    """The objects that it is "on", "in" or "held by", by their ids."""
    aliases: tuple[str, ...] = ()
    """Other names that it goes by."""
    salience: float = 1.0
    """How likely a person is to mean it, beside an ordinary object."""


class Scene(Struct, frozen=True, gc=False):
    """A picture's size and its objects. The size is 0 in logs that do not record it."""

    width: float
    height: float
    objects: tuple[Object, ...]
    id: Id = 0
    file_name: str | None = None


class View(Struct, frozen=True, eq=False):
    """What a questioner is shown. Its scene's objects are the papers' regions."""

    scene: Scene
    features: Any = None
    """An array or a tensor with a row of detector features for each region, or None."""
    exact: bool = False
    """Whether the answers are worked out from these very boxes, so that no border is vague."""
    photo: "Image | None" = None
    """The upright picture, where there is one."""
    sees: bool = True
    """Whether vision models may be used on the photo."""
    looks: bool = True
    """Whether the answerer can judge looks. A script that has only annotations cannot."""


class Turn(Struct, frozen=True, gc=False):
    question: str
    answer: Answer
    reply: str | None = None
    """What the person said, if it was more than the answer."""


class Game(Struct, frozen=True, gc=False):
    """A recorded game, or one still to be played if it has no turns."""

    id: Id
    scene: Scene
    target: Object | None
    """One of the scene's objects. None only in logs that have no objects."""
    turns: tuple[Turn, ...] = ()
    status: Status = "incomplete"
    guess: Object | None = None
    """May be a detection, and so not one of the scene's objects."""
    hint: str | None = None
    """What the person said of the object without being asked."""
    notes: bytes | None = None
    """How `eval` played it, as undecoded JSON. `play.notes` reads it."""


Made = TypeVar("Made")


def by_scene(make: Callable[[Scene], Made], most: int) -> Callable[[Scene], Made]:
    """`make` with a memory of the scenes it has met, by their address: hashing one is slow."""
    known: dict[int, tuple[Scene, Made]] = {}

    def remembered(scene: Scene) -> Made:
        if (entry := known.get(id(scene))) is None:
            if len(known) >= most:
                known.clear()
            # The scene is kept too, so that no other can take its address.
            entry = known[id(scene)] = scene, make(scene)
        return entry[1]

    return remembered
