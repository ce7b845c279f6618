"""What callers send. These classes check it, and describe it in the OpenAPI document."""

from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    StringConstraints,
    model_validator,
)

from whichone.game import MAX_OBJECTS, Answer, Box, Object, Scene
from whichone.play.loop import MAX_QUESTIONS
from whichone.web import limits

_TEXT = StringConstraints(strip_whitespace=True, min_length=1)
_FEW = Field(max_length=limits.ATTRIBUTES)
Word = Annotated[str, _TEXT, Field(max_length=limits.LABEL_CHARACTERS)]
Sentence = Annotated[str, _TEXT, Field(max_length=limits.QUESTION_CHARACTERS)]
ObjectId = StrictInt | Annotated[str, Field(max_length=limits.LABEL_CHARACTERS)]
Position = Annotated[float, Field(ge=-1e6, le=1e6)]
Length = Annotated[float, Field(ge=1e-6, le=1e6)]
_Value = StrictBool | Annotated[StrictInt, Field(ge=-(2**63), lt=2**63)] | Word | float | None


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Drawn(_Request):
    label: Word
    box: tuple[Position, Position, Length, Length] = Field(
        description="x, y, width and height in pixels, from the top left corner."
    )


class OwnObject(Drawn):
    id: ObjectId | None = Field(
        default=None, description="By default, its place in the list, from 0."
    )
    attributes: Annotated[list[Word], _FEW] | Annotated[dict[Word, _Value], _FEW] = Field(
        default=[], examples=[["red"], {"size": "M", "open": False}]
    )
    relations: Annotated[dict[Word, ObjectId | Annotated[list[ObjectId], _FEW]], _FEW] = Field(
        default={}, description="Other objects' ids.", examples=[{"on": "tray"}]
    )
    aliases: Annotated[list[Word], _FEW] = Field(
        default=[], description="Other names that it goes by."
    )
    confidence: float = Field(default=1.0, gt=0, le=1)
    salience: float = Field(
        default=1.0, gt=0, le=1e6, description="How likely a person is to mean it."
    )
    supercategory: Word | None = Field(default=None, examples=["tool"])

    def value(self, place: int) -> Object:
        relations = {
            relation: tuple(ids) if isinstance(ids, list) else ids
            for relation, ids in self.relations.items()
        }
        return Object(
            place if self.id is None else self.id,
            self.label,
            Box(*self.box),
            tuple(self.attributes) if isinstance(self.attributes, list) else self.attributes,
            self.confidence,
            self.supercategory,
            relations=relations or None,
            aliases=tuple(self.aliases),
            salience=self.salience,
        )


class OwnScene(_Request):
    width: Length
    height: Length
    objects: list[OwnObject] = Field(min_length=1, max_length=MAX_OBJECTS)

    def value(self) -> Scene:
        things = (own.value(place) for place, own in enumerate(self.objects))
        return Scene(self.width, self.height, tuple(things))


class Source(_Request):
    photo: Word | None = Field(
        default=None, description='The id of an uploaded photo, or "sample".'
    )
    scene: OwnScene | None = Field(
        default=None,
        description="Your own boxes. With a photo, they take the place of its objects.",
    )

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if self.photo is None and self.scene is None:
            raise ValueError("give either a photo or a scene, or both")
        return self


class Event(_Request):
    """A move in a match."""

    kind: Literal["answer", "description", "rejection", "stop"]
    question: Annotated[str, Field(max_length=2 * limits.QUESTION_CHARACTERS)] | None = None
    answer: Answer | None = None
    text: Annotated[str, Field(max_length=2 * limits.QUESTION_CHARACTERS)] | None = Field(
        default=None, description="The person's own words. For a rejection, those of the guess."
    )
    object: ObjectId | None = Field(default=None, description="The guess that was rejected.")


class _WithAgent(Source):
    agent: Word | None = Field(
        default=None, description="One of the agents that /api/status lists."
    )
    questions: Annotated[StrictInt, Field(ge=1, le=MAX_QUESTIONS)] | Literal["auto"] = "auto"
    sure: float | None = Field(default=None, gt=0, lt=1, description="How sure it must be to stop.")


class NewMatch(_WithAgent):
    hint: Sentence | None = Field(
        default=None, description='What was already said, such as "the cup".'
    )
    options: StrictBool = Field(
        default=False, description='Whether it may ask "the red or the blue one?".'
    )
    events: list[Event] = Field(
        default=[],
        max_length=limits.EVENTS,
        description="Those of a match that the server has lost, to go on from where it was.",
    )


class NewReplay(_WithAgent):
    target: ObjectId


class Move(_Request):
    step: StrictInt = Field(description="The step of the state that this move replies to.")


class AnswerMove(Move):
    answer: Sentence = Field(examples=["yes", "no", "n/a", "no, the blue one"])


class TellMove(Move):
    text: Sentence = Field(examples=["the saucer"])


class UpdateMove(Move, Source):
    pass


class QuestionMove(Move):
    question: Sentence


class LastMove(Move):
    player: Word | None = Field(default=None, description="A name, for the teacher of a class.")


class GuessMove(LastMove):
    object: ObjectId


class RevealMove(GuessMove):
    gave_up: StrictBool = Field(
        default=False, description="The person was not shown the present guess, so it cannot win."
    )


class ClassPhoto(_Request):
    photo: Word | None = Field(description="A photo's id, or null to let everyone choose.")
