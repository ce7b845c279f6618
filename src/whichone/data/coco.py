"""Scenes from a COCO-format `instances` file, with any categories."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct, json
from msgspec.structs import replace

from whichone.data import cells
from whichone.data.boxes import turned
from whichone.data.reading import BAD_CONTENT, clean_label, explained, read_text, refuse
from whichone.data.scenes import check_in_view, check_not_corners, check_pixels, check_scene
from whichone.errors import InputError
from whichone.game import Box, Id, Object, Scene
from whichone.language.labels import COCO_SUPERCATEGORY
from whichone.progress import notice

# GuessWhat?!'s rules for candidates. A box above 80 px picks nearly the objects of a mask above 50.
MIN_MASK_AREA = 50
MIN_BOX_AREA = 80
MIN_CANDIDATES = 3
MAX_CANDIDATES = 20

_ABSENT = Raw()


class _Image(Struct, gc=False):
    id: Id
    width: float | None
    height: float | None
    file_name: str | None = None
    coco_url: str | None = None
    """All that LVIS gives."""


class _Category(Struct, gc=False):
    id: Id
    name: str
    supercategory: str | None = None

    def __post_init__(self) -> None:
        self.name = clean_label(self.name)
        group = clean_label(self.supercategory) if self.supercategory else None
        # What a game file leaves out, since COCO's table gives it, is left out here too.
        self.supercategory = None if group == COCO_SUPERCATEGORY.get(self.name) else group


class _Annotation(Struct, gc=False):
    image_id: Id
    category_id: Id
    bbox: tuple[float, ...] | None = None
    id: Id | None = None
    area: float | None = None
    iscrowd: int | bool | None = None
    segmentation: Raw = _ABSENT
    attributes: str | list[str] | dict[str, Any] | None = None


class _Instances(Struct, gc=False):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def read_coco(path: str | Path, problems: list[str] | None = None) -> list[Scene]:
    """Every image by rising id, with its candidates: no crowd regions, and nothing tiny.

    Given a list of problems, add each bad annotation or image to it and go on.
    """
    path = Path(path)
    text = read_text(path)
    try:
        instances = json.decode(text, type=_Instances, strict=False)
    except BAD_CONTENT as error:
        cause = explained(error, text)
        raise InputError(f"{path} is not a valid COCO instances file: {cause}.") from None
    for name in ("images", "categories"):
        for twice, count in Counter(str(entry.id) for entry in getattr(instances, name)).items():
            if count > 1:
                refuse(f"{path}: {count} {name} have the id {twice}.", problems)

    objects = _objects_by_image(instances, path, problems)
    annotated = {}
    for image in sorted(instances.images, key=lambda image: (isinstance(image.id, str), image.id)):
        things = tuple(objects[str(image.id)])
        if image.width is None or image.height is None:  # Label Studio's, if nobody opened it.
            if things:
                refuse(f"{path}, image {image.id}: it has annotations but no size.", problems)
            continue
        file = image.file_name or (image.coco_url and "/".join(image.coco_url.split("/")[-2:]))
        annotated[image.id] = Scene(image.width, image.height, things, image.id, file)
    try:
        check_not_corners([s for s in annotated.values() if min(s.width, s.height) > 0])
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from None
    scenes = []
    for scene in annotated.values():
        try:
            scenes.append(candidates_only(scene))
        except ValueError as error:
            refuse(f"{path}, image {scene.id}: {error}.", problems)
    return scenes


def _objects_by_image(
    instances: _Instances, path: Path, problems: list[str] | None
) -> dict[str, list[Object]]:
    # Ids are matched as text, since some exports quote them in one place and not in another.
    categories = {str(category.id): category for category in instances.categories}
    images = {str(image.id) for image in instances.images}
    objects = defaultdict(list)
    for number, annotation in enumerate(instances.annotations):
        image, category = str(annotation.image_id), categories.get(str(annotation.category_id))
        try:
            if category is None or image not in images:
                unknown = f"image {image}" if category else f"category {annotation.category_id}"
                raise ValueError(f"{unknown} is not in the file")
            if not annotation.iscrowd:
                objects[image].append(_object(annotation, category, number))
        except BAD_CONTENT as error:
            refuse(f"{path}, annotations[{number}]: {error}.", problems)
    return objects


def _object(annotation: _Annotation, category: _Category, number: int) -> Object:
    if len(sides := annotation.bbox or ()) != 4:
        raise ValueError(f"its `bbox` has {len(sides)} numbers, not x, y, width, height")
    box, given = Box(*sides), annotation.attributes
    if isinstance(given, dict) and isinstance(degrees := given.get("rotation"), int | float):
        box = turned(box, degrees, box.centre) if degrees else box  # CVAT's box is the unturned.
    # A compact copy: it frees the file's text, and a line break would split a game's line.
    mask = (
        json.format(bytes(annotation.segmentation), indent=-1) if annotation.segmentation else b""
    )
    return Object(
        id=number if annotation.id is None else annotation.id,
        label=category.name,
        box=box,
        attributes=_attribute_words(given) if given else (),
        supercategory=category.supercategory,
        category_id=category.id if isinstance(category.id, int) else None,
        area=annotation.area,
        segment=None if mask in (b"", b"[]", b"[[]]", b"{}", b"null") else Raw(mask),
    )


def _attribute_words(given: str | list[str] | dict[str, Any]) -> tuple[str, ...]:
    """CVAT's {"colour": "red", "open": true} gives red and open."""
    if not isinstance(given, dict):
        return tuple(cells.words(given))
    return tuple(
        name if value is True else value
        for name, value in cells.attribute_values(given).items()
        if value is True or isinstance(value, str)
    )


def candidates_only(scene: Scene) -> Scene:
    """Without its tiny objects. Raises ValueError if the boxes do not fit the picture."""
    kept = check_scene(replace(scene, objects=tuple(filterfalse(_tiny, scene.objects))))
    check_pixels(scene)
    for thing in kept.objects:
        check_in_view(thing, kept)
    return kept


def _tiny(thing: Object) -> bool:
    """A negative or NaN area is not tiny but wrong, and stays for check_scene to report."""
    if thing.segment is not None and thing.area:
        return thing.area <= MIN_MASK_AREA
    return 0 <= thing.box.area <= MIN_BOX_AREA


def is_playable(scene: Scene) -> bool:
    return MIN_CANDIDATES <= len(scene.objects) <= MAX_CANDIDATES


def playable(scenes: Iterable[Scene]) -> list[Scene]:
    """The scenes with 3 to 20 candidates, as in GuessWhat?!. Says how many others there were."""
    scenes = list(scenes)
    kept = [scene for scene in scenes if is_playable(scene)]
    if len(kept) < len(scenes):
        notice(
            f"Skipped {len(scenes) - len(kept):,} of {len(scenes):,} images, which do not have "
            f"{MIN_CANDIDATES} to {MAX_CANDIDATES} objects (crowd regions and tiny ones aside)."
        )
    return kept
