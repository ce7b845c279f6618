"""The JSON of the API. These classes check requests, and are the source of its OpenAPI document."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictInt, StringConstraints, model_validator

from whichone.game import MAX_OBJECTS, Answer, Box, Object, Scene, Status, Turn
from whichone.language.describe import describe
from whichone.play.loop import MAX_QUESTIONS
from whichone.web import limits

_TEXT = StringConstraints(strip_whitespace=True, min_length=1)
Word = Annotated[str, _TEXT, Field(max_length=limits.LABEL_CHARACTERS)]
Question = Annotated[str, _TEXT, Field(max_length=limits.QUESTION_CHARACTERS)]
ObjectId = StrictInt | Annotated[str, Field(max_length=limits.LABEL_CHARACTERS)]
Position = Annotated[float, Field(ge=-1e6, le=1e6)]
Length = Annotated[float, Field(ge=1e-6, le=1e6)]
Belief = Annotated[list[float], Field(description="A chance for each object, in their order.")]
DetectorState = Literal["idle", "downloading", "loading", "ready"]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Drawn(_Request):
    label: Word
    box: tuple[Position, Position, Length, Length] = Field(
        description="x, y, width and height in pixels, from the top left corner."
    )


class OwnObject(Drawn):
    id: ObjectId | None = Field(None, description="By default, its place in the list, from 0.")
    attributes: list[Word] = Field([], max_length=limits.ATTRIBUTES, examples=[["red"]])
    confidence: float = Field(1.0, gt=0, le=1)
    supercategory: Word | None = Field(None, examples=["tool"])


class OwnScene(_Request):
    width: Length
    height: Length
    objects: list[OwnObject] = Field(min_length=1, max_length=MAX_OBJECTS)

    def value(self) -> Scene:
        things = (
            Object(
                place if own.id is None else own.id,
                own.label,
                Box(*own.box),
                tuple(own.attributes),
                own.confidence,
                own.supercategory,
            )
            for place, own in enumerate(self.objects)
        )
        return Scene(self.width, self.height, tuple(things))


class Source(_Request):
    photo: Word | None = Field(None, description='The id of an uploaded photo, or "sample".')
    scene: OwnScene | None = Field(None, description="Your own boxes, in place of a photo.")

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.photo is None) == (self.scene is None):
            raise ValueError("give either a photo or a scene")
        return self


class _WithAgent(Source):
    agent: Word | None = Field(None, description="One of the agents that /api/status lists.")
    questions: Annotated[StrictInt, Field(ge=1, le=MAX_QUESTIONS)] | Literal["auto"] = "auto"


class NewMatch(_WithAgent):
    hint: Question | None = Field(None, description='What was already said, such as "the cup".')


class NewReplay(_WithAgent):
    target: ObjectId


class Move(_Request):
    step: StrictInt = Field(description="The step of the state that this move replies to.")


class AnswerMove(Move):
    answer: Word = Field(examples=["yes", "no", "n/a"])


class QuestionMove(Move):
    question: Question


class ObjectMove(Move):
    object: ObjectId


class ShownObject(BaseModel):
    id: int | str
    label: str
    box: tuple[float, float, float, float]
    attributes: list[str]
    confidence: float
    description: str = Field(examples=["the dog on the left"])


class ShownScene(BaseModel):
    width: float
    height: float
    objects: list[ShownObject]

    @classmethod
    def of(cls, scene: Scene) -> Self:
        objects = [
            ShownObject(
                id=thing.id,
                label=thing.label,
                box=thing.box,
                attributes=list(thing.attributes),
                confidence=thing.confidence,
                description=describe(thing, scene),
            )
            for thing in scene.objects
        ]
        return cls(width=scene.width, height=scene.height, objects=objects)

    def find(self, thing: Object | None) -> ShownObject | None:
        return next(shown for shown in self.objects if shown.id == thing.id) if thing else None


class ShownTurn(BaseModel):
    question: str
    answer: Answer

    @classmethod
    def of(cls, turn: Turn) -> Self:
        return cls(question=turn.question, answer=turn.answer)


class ShownPhoto(BaseModel):
    id: str
    image: str = Field(description="The path of an upright JPEG of it, reduced if it was large.")
    scene: ShownScene


class GameState(BaseModel):
    id: str
    step: int = Field(description="Rises with every move. Send it with the next one.")
    photo: str | None
    scene: ShownScene
    turns: list[ShownTurn]
    belief: Belief
    guess: ShownObject | None
    target: ShownObject | None = Field(description="Null until the game is over.")
    status: Status


class MatchState(GameState):
    agent: str
    question: str | None = Field(description="Null once the guess is ready.")
    done: bool = Field(description="Whether the guess is ready. Until then it is the best so far.")
    confidence: float = Field(description="The chance that the guess is right.")
    nothing_fits: bool = Field(description="The answers point to something that has no box.")
    notices: list[str]


class Round(BaseModel):
    turn: ShownTurn | None = Field(description="Null in the first, before any question.")
    belief: Belief
    category: str | None = Field(description="OCVD's current category, after this turn.")


class Inside(BaseModel):
    agent: str
    source: Literal["questioner", "guesser"] = Field(description="Whose belief this is.")
    regions: ShownScene
    rounds: list[Round]


class Replay(BaseModel):
    inside: Inside
    guess: ShownObject | None
    status: Status


class ServerStatus(BaseModel):
    agents: list[str]
    default_agent: str
    detector: DetectorState
    limits: dict[str, int]


class Problem(BaseModel):
    detail: str
