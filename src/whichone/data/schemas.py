"""One game as JSON, to and from the values of game.py. docs/data.md shows the three schemas."""

from typing import Any, Literal, cast, get_args

from msgspec import Raw, Struct, ValidationError, json

from whichone.data.reading import tidy
from whichone.data.scenes import check_scene, with_own_words
from whichone.game import Answer, Box, Game, Id, Object, Scene, Status, Turn
from whichone.language.labels import COCO_SUPERCATEGORY

Schema = Literal["list", "keyed"]

_SPELLING = {Answer.YES: "Yes", Answer.NO: "No", Answer.NA: "N/A"}
_ANSWERS = {text: answer for answer in Answer for text in (answer.value, _SPELLING[answer])}
_STATUSES = get_args(Status)
_ABSENT = Raw()


class _Image(Struct, frozen=True, gc=False):
    id: Id | None = None
    width: float = 0
    height: float = 0
    file_name: str | None = None


class _Object(Struct, gc=False):
    category: str
    bbox: Box
    id: Id | None = None
    category_id: int | None = None
    area: float | None = None
    segment: Raw = _ABSENT
    supercategory: str | None = None
    attributes: tuple[str, ...] | dict[str, str | bool | int | float | None] = ()
    confidence: float = 1.0
    relations: dict[str, Id | tuple[Id, ...]] | None = None
    aliases: tuple[str, ...] = ()
    salience: float = 1.0

    def value(self, key: Id | None = None) -> Object:
        identity = key if self.id is None else self.id
        if identity is None:
            raise ValueError("an object has no `id`")
        return Object(
            identity,
            tidy(self.category),
            self.bbox,
            self.attributes,
            self.confidence,
            self.supercategory,
            self.category_id,
            self.area,
            self.segment or None,
            self.relations,
            self.aliases,
            self.salience,
        )


class _ObjectColumns(Struct, gc=False):
    category: list[str]
    bbox: list[Box]
    id: list[Id]
    category_id: list[int | None] | None = None
    area: list[float | None] | None = None
    segment: list[Raw] | None = None


class _Turn(Struct, gc=False):
    question: str | None = None
    answer: str | None = None
    q: str | None = None
    a: str | None = None
    reply: str | None = None


class _TurnColumns(Struct, gc=False):
    question: list[str]
    answer: list[str]


class _Game(Struct, gc=False):
    """The fields of all three schemas. The objects stay undecoded until they prove to be new."""

    id: Id | None = None
    dialogue_id: Id | None = None
    image: _Image | None = None
    picture: _Image | None = None
    picture_id: Id = 0
    objects: Raw = _ABSENT
    qas: list[_Turn] | _TurnColumns | None = None
    object_id: Id | None = None
    target_id: Id | None = None
    status: str | None = None
    guess_object_id: Id | None = None
    guess_bbox: Box | None = None
    guess_object: _Object | None = None
    hint: str | None = None
    whichone: Raw = _ABSENT


_decode_game = json.Decoder(_Game, strict=False).decode
_decode_objects = json.Decoder(list[_Object] | dict[str, _Object] | None, strict=False).decode
_decode_columns = json.Decoder(list[_Object] | _ObjectColumns | None, strict=False).decode


class GameDecoder:
    """Turns lines into games. Games on one image with equal objects get the same Scene."""

    def __init__(self) -> None:
        self._latest: dict[tuple[Id, _Image], tuple[Raw, Scene]] = {}
        self._scenes: dict[tuple[Id, int], Scene] = {}

    def __call__(self, line: bytes) -> Game:
        record = _decode_game(line)
        identity = record.dialogue_id if record.id is None else record.id
        if identity is None:
            raise ValueError("this is not a game: it has no `id` or `dialogue_id`")
        if record.qas is None and not record.objects:
            raise ValueError("this is not a game: it has neither `qas` nor `objects`")
        status = (record.status or "incomplete").strip().lower()
        if status not in _STATUSES:
            raise ValueError(f"the status {record.status!r} is none of {', '.join(_STATUSES)}")
        scene = self._scene(record)
        target_id = record.target_id if record.object_id is None else record.object_id
        target = _find(scene, target_id)
        if target is None and scene.objects:
            if target_id is None:
                raise ValueError("the game has no target: `object_id` is missing")
            raise ValueError(f"the target {target_id!r} is not among the game's objects")
        turns, guess = _turns(record.qas or []), _guess(record, scene)
        hint, notes = record.hint, bytes(record.whichone) if record.whichone else None
        return Game(identity, scene, target, turns, cast(Status, status), guess, hint, notes)

    def _scene(self, record: _Game) -> Scene:
        image = record.image or record.picture or _Image()
        image_id = record.picture_id if image.id is None else image.id
        text, scene = self._latest.get((image_id, image), (None, None))
        if scene is not None and text == record.objects:
            return scene
        objects = _objects(record)
        scene = check_scene(Scene(image.width, image.height, objects, image_id, image.file_name))
        outline = hash(tuple([(thing.id, thing.label, thing.box) for thing in objects]))
        twin = self._scenes.setdefault((image_id, outline), scene)
        if twin is not scene and twin == scene:
            scene = twin
        self._latest[image_id, image] = record.objects, scene
        return scene


def _objects(record: _Game) -> tuple[Object, ...]:
    if not record.objects:
        return ()
    try:
        found = (_decode_objects if record.target_id is None else _decode_columns)(record.objects)
    except ValidationError as error:
        raise ValueError(str(error).replace("`$", "`$.objects")) from None
    if isinstance(found, dict):
        return tuple([thing.value(_key_as_id(key)) for key, thing in found.items()])
    if isinstance(found, _ObjectColumns):
        columns = {name: getattr(found, name) for name in found.__struct_fields__}
        given = {name: column for name, column in columns.items() if column is not None}
        if len(set(map(len, given.values()))) > 1:
            raise ValueError("the lists in `objects` differ in length")
        rows = zip(*given.values(), strict=True)
        found = [_Object(**dict(zip(given, row, strict=True))) for row in rows]
    return tuple([thing.value() for thing in found or ()])


def _key_as_id(key: str) -> Id:
    return int(key) if key.isdecimal() else key


def _find(scene: Scene, identity: Id | None) -> Object | None:
    for thing in scene.objects:
        if thing.id == identity:
            return thing
    if identity is None:
        return None
    # Some exports quote an id in one place and not in the other.
    return next((thing for thing in scene.objects if str(thing.id) == str(identity)), None)


def _turns(qas: list[_Turn] | _TurnColumns) -> tuple[Turn, ...]:
    if isinstance(qas, _TurnColumns):
        if len(qas.question) != len(qas.answer):
            raise ValueError("the lists in `qas` differ in length")
        qas = list(map(_Turn, qas.question, qas.answer))
    turns: list[Turn] = []
    for turn in qas:
        question = turn.q if turn.question is None else turn.question
        said = turn.a if turn.answer is None else turn.answer
        if question is None or said is None:
            raise ValueError(f"turn {len(turns) + 1} needs a `question` and an `answer`")
        answer = _ANSWERS.get(said) or _ANSWERS.get(said.strip().lower())
        if answer is None:
            raise ValueError(f"the answer {said!r} in turn {len(turns) + 1} is not Yes, No or N/A")
        turns.append(Turn(question, answer, turn.reply))
    return tuple(turns)


def _guess(record: _Game, scene: Scene) -> Object | None:
    if record.guess_object is not None:
        return record.guess_object.value()
    if record.guess_object_id is None and record.guess_bbox is None:
        return None
    if listed := _find(scene, record.guess_object_id):
        return listed
    if record.guess_bbox is not None:
        identity = "guess" if record.guess_object_id is None else record.guess_object_id
        return Object(identity, "", record.guess_bbox)
    if scene.objects:
        raise ValueError(f"the guess {record.guess_object_id!r} is not among the game's objects")
    return None


def game_record(game: Game, schema: Schema = "list") -> dict[str, Any]:
    """A game in the official format, for `msgspec.json.encode`."""
    scene = game.scene
    image: dict[str, Any] = {"width": _whole(scene.width), "height": _whole(scene.height)}
    if scene.file_name is not None:
        image["file_name"] = scene.file_name
    objects = [_object_record(thing) for thing in scene.objects]
    question, answer = ("question", "answer") if schema == "list" else ("q", "a")
    qas = [
        # A question may be of a subclass of str, which msgspec does not encode.
        {"id": number, question: str(turn.question), answer: _SPELLING[turn.answer]}
        | ({} if turn.reply is None else {"reply": turn.reply})
        for number, turn in enumerate(game.turns)
    ]
    record: dict[str, Any]
    if schema == "list":
        record = {"id": game.id, "image": {"id": scene.id, **image}, "objects": objects}
    else:
        keyed = {str(thing["id"]): thing for thing in objects}
        for key, thing in keyed.items():
            if _key_as_id(key) == thing["id"]:  # The key alone cannot tell "007" from 7.
                del thing["id"]
        record = {"dialogue_id": game.id, "picture_id": scene.id}
        record |= {"picture": image, "objects": keyed}
    record |= {"qas": qas, "status": game.status}
    if game.hint is not None:
        record["hint"] = game.hint
    if game.target is not None:
        record["object_id"] = game.target.id
    if game.guess is not None:
        record |= {"guess_object_id": game.guess.id, "guess_bbox": game.guess.box}
        if game.guess not in scene.objects:
            record["guess_object"] = _object_record(game.guess)
    if game.notes is not None:
        record["whichone"] = Raw(game.notes)
    return record


def _object_record(thing: Object) -> dict[str, Any]:
    if thing.attributes != () or thing.relations or thing.aliases:
        thing = with_own_words(thing)  # Or the file might not read back.
    record: dict[str, Any] = {"id": thing.id, "category": thing.label, "bbox": thing.box}
    if thing.category_id is not None:
        record["category_id"] = thing.category_id
    if thing.area is not None:
        record["area"] = thing.area
    if thing.segment is not None:
        record["segment"] = thing.segment
    if thing.supercategory and thing.supercategory != COCO_SUPERCATEGORY.get(thing.label):
        record["supercategory"] = thing.supercategory
    if thing.attributes != ():
        record["attributes"] = thing.attributes
    if thing.confidence != 1:
        record["confidence"] = thing.confidence
    if thing.relations is not None:
        record["relations"] = thing.relations
    if thing.aliases:
        record["aliases"] = thing.aliases
    if thing.salience != 1:
        record["salience"] = thing.salience
    return record


def _whole(size: float) -> float:
    """The official files hold sizes as integers."""
    return int(size) if size == int(size) else size
