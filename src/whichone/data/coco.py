"""Scenes from a COCO-format `instances` file, with any categories."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from msgspec import Raw, Struct, json

from whichone.data.reading import (
    BAD_CONTENT,
    Attributes,
    attribute_words,
    clean_label,
    explained,
    read_text,
    refuse,
)
from whichone.data.scenes import check_scene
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
    width: float
    height: float
    file_name: str | None = None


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
    bbox: Box
    id: Id | None = None
    area: float | None = None
    iscrowd: int | bool | None = None
    segmentation: Raw = _ABSENT
    attributes: Attributes = None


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

    candidates = _candidates(instances, path, problems)
    scenes = []
    for image in sorted(instances.images, key=lambda image: (isinstance(image.id, str), image.id)):
        objects = tuple(candidates[str(image.id)])
        try:
            scene = Scene(image.width, image.height, objects, image.id, image.file_name)
            scenes.append(check_scene(scene))
        except ValueError as error:
            refuse(f"{path}, image {image.id}: {error}.", problems)
    return scenes


def _candidates(
    instances: _Instances, path: Path, problems: list[str] | None
) -> dict[str, list[Object]]:
    # Ids are matched as text, since some exports quote them in one place and not in another.
    categories = {str(category.id): category for category in instances.categories}
    images = {str(image.id) for image in instances.images}
    candidates = defaultdict(list)
    for number, annotation in enumerate(instances.annotations):
        image, category = str(annotation.image_id), categories.get(str(annotation.category_id))
        if category is None or image not in images:
            unknown = f"image {image}" if category else f"category {annotation.category_id}"
            refuse(f"{path}, annotations[{number}]: {unknown} is not in the file.", problems)
        elif not annotation.iscrowd:
            thing = _object(annotation, category, number)
            if not _tiny(thing):
                candidates[image].append(thing)
    return candidates


def _object(annotation: _Annotation, category: _Category, number: int) -> Object:
    # A compact copy: it frees the file's text, and a line break would split a game's line.
    mask = (
        json.format(bytes(annotation.segmentation), indent=-1) if annotation.segmentation else b""
    )
    return Object(
        id=number if annotation.id is None else annotation.id,
        label=category.name,
        box=annotation.bbox,
        attributes=attribute_words(annotation.attributes),
        supercategory=category.supercategory,
        category_id=category.id if isinstance(category.id, int) else None,
        area=annotation.area,
        segment=None if mask in (b"", b"[]", b"[[]]", b"{}", b"null") else Raw(mask),
    )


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
