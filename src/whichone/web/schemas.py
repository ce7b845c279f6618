"""What the API replies. These classes describe it in the OpenAPI document."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from whichone.game import Answer, Id, Object, Scene, Status, Turn, by_scene
from whichone.language.attributes import attributes_of
from whichone.language.describe import describe
from whichone.language.question import Question
from whichone.play.riddle import clear_objects
from whichone.web.photos import Photo, is_drawn
from whichone.web.requests import Event

Belief = Annotated[list[float], Field(description="A chance for each object, in their order.")]
DetectorState = Literal["idle", "downloading", "loading", "ready"]
VisionState = Literal["off", "idle", "downloading", "loading", "failed", "ready"]


class ShownObject(BaseModel):
    id: Id
    label: str
    box: tuple[float, float, float, float]
    attributes: list[str] = Field(description="Those that are true of it, in words.")
    confidence: float
    description: str = Field(examples=["the dog on the left"])
    clear: bool = Field(description="Whether a person would notice it as an object of its own.")
    drawn: bool = Field(description="Whether its box was given, and not detected.")


class ShownScene(BaseModel):
    width: float
    height: float
    objects: list[ShownObject]

    @staticmethod
    def of(scene: Scene) -> "ShownScene":
        return _recent_scenes(scene)

    @classmethod
    def _describe(cls, scene: Scene) -> Self:
        clear = {thing.id for thing in clear_objects(scene)}
        objects = [
            ShownObject(
                id=thing.id,
                label=thing.label,
                box=thing.box,
                attributes=_true_words(thing),
                confidence=thing.confidence,
                description=describe(thing, scene),
                clear=thing.id in clear,
                drawn=is_drawn(thing),
            )
            for thing in scene.objects
        ]
        return cls(width=scene.width, height=scene.height, objects=objects)

    def find(self, thing: Object | None) -> ShownObject | None:
        return next((shown for shown in self.objects if thing and shown.id == thing.id), None)


_recent_scenes = by_scene(ShownScene._describe, most=64)  # A class shares one scene.


def _true_words(thing: Object) -> list[str]:
    if isinstance(thing.attributes, tuple):
        return list(thing.attributes)  # As the caller spelt them.
    return [attribute.said for attribute in attributes_of(thing) if attribute.true]


class ShownTurn(BaseModel):
    question: str
    answer: Answer
    reply: str | None = Field(
        default=None,
        description="The person's words. Left out if they were no more than the answer.",
        exclude_if=lambda reply: reply is None,
    )

    @classmethod
    def of(cls, turn: Turn) -> Self:
        return cls(question=str(turn.question), answer=turn.answer, reply=turn.reply)


class ShownPhoto(BaseModel):
    id: str
    image: str = Field(description="The path of an upright JPEG of it, reduced if it was large.")
    scene: ShownScene

    @classmethod
    def of(cls, photo: Photo) -> Self:
        image = f"/api/photos/{photo.id}/image"
        return cls(id=photo.id, image=image, scene=ShownScene.of(photo.view.scene))


class ShownReason(BaseModel):
    yes: list[Id] = Field(description="The objects that would get a yes.")
    no: list[Id]
    gain: float = Field(description="The information that it is expected to give, in bits.")
    checks: bool = Field(description="Whether it only checks an earlier answer.")

    @classmethod
    def of(cls, question: str | None) -> Self | None:
        reason = question.reason if isinstance(question, Question) else None
        return cls(**reason._asdict()) if reason else None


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
    options: list[str] = Field(description="The replies that it offers. Empty for yes or no.")
    reason: ShownReason | None = Field(description="Why it is asked, if the agent can say.")
    done: bool = Field(description="Whether the guess is ready. Until then it is the best so far.")
    confidence: float = Field(description="The chance that the guess is right.")
    nothing_fits: bool = Field(description="The answers point to something that has no box.")
    notices: list[str]
    events: list[Event] = Field(description="The moves that have not been undone.")


class RiddleState(GameState):
    advice: str | None = Field(description="After an n/a, what would help.")


class Aside(BaseModel):
    event: Event
    belief: Belief


class Instead(BaseModel):
    question: str | None = Field(description="Null where it would have guessed.")
    reason: ShownReason | None


class Round(BaseModel):
    turn: ShownTurn | None = Field(description="Null in the first, before any question.")
    belief: Belief
    category: str | None = Field(
        default=None, description="OCVD's current category, after this turn."
    )
    reason: ShownReason | None = None
    options: list[str] = Field(default=[], description="If it had any, `yes` is for the first.")
    instead: Instead | None = Field(
        default=None, description="In a riddle, what the planner would ask."
    )
    then: list[Aside] = Field(
        default=[], description="Descriptions and rejections before the next turn."
    )


class Inside(BaseModel):
    agent: str
    source: Literal["questioner", "guesser"] = Field(description="Whose belief this is.")
    regions: ShownScene
    rounds: list[Round]
    guess: ShownObject | None
    target: ShownObject | None


class Replay(BaseModel):
    inside: Inside
    guess: ShownObject | None
    status: Status


class Download(BaseModel):
    received: int
    size: int = Field(description="In bytes. 0 if it is not known.")
    failed: bool


class ClassStatus(BaseModel):
    photo: str | None = Field(description="The id of the photo that the teacher has set.")


class ServerStatus(BaseModel):
    agents: list[str]
    agent_summaries: dict[str, str]
    default_agent: str
    detector: DetectorState
    vision: VisionState = Field(description="The models that judge looks and actions.")
    download: Download = Field(description="Of the detector, and once that is here of `vision`.")
    first_download: int = Field(description="The bytes of all the models that are not here yet.")
    classroom: ClassStatus | None
    limits: dict[str, int]


class FinishedGame(BaseModel):
    id: Id
    time: datetime
    player: str | None
    mode: Literal["match", "riddle"]
    image: Id
    target: str
    questions: int
    status: Status


class ShownClass(BaseModel):
    links: list[str]
    photo: ShownPhoto | None
    games: list[FinishedGame]
    saved: bool = Field(description="Whether the class lives in a folder.")
    full: bool = Field(description="Whether a game has been left out for want of room.")


class Problem(BaseModel):
    detail: str
