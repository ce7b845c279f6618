"""One game with a person, an answer at a time."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from whichone.data.scenes import own_scene
from whichone.errors import InputError
from whichone.game import Answer, Game, Id, Object, Scene, Status, Turn, View
from whichone.play.agents import DEFAULT_AGENT, load_agent
from whichone.play.loop import MAX_QUESTIONS, Questions, Table, open_dialogue
from whichone.play.roles import Agent, Guesser
from whichone.play.sight import Sight, detect, for_guesser, sight_of
from whichone.players.dialogue import Dialogue
from whichone.players.planner import Planner

if TYPE_CHECKING:
    from PIL.Image import Image

_SAID = {
    Answer.YES: "yes, y, yeah, yep, yup, true",
    Answer.NO: "no, n, nope, nah, false",
    Answer.NA: "n/a, na, ?, don't know, dont know, i don't know, i dont know, dk, idk, "
    "not sure, unsure, maybe, skip",
}
_ANSWERS = {words: answer for answer, said in _SAID.items() for words in said.split(", ")}

_HINT_SLIP = 0.02  # How often a hint is wrong, or misread.
_HINT_FITS_UNSEEN = 0.25  # How often a hint is true of an object that nobody found.


def read_answer(text: str | bool) -> Answer:
    """The answer that a person means by "Y", "nope." or "don't know"."""
    words = " ".join(str(text).lower().replace("\u2019", "'").split()).strip(".!\ufeff")
    if words not in _ANSWERS:
        raise InputError(f"{str(text)[:40]!r} is not an answer. Say yes, no, or don't know.")
    return _ANSWERS[words]


def read_questions(questions: int | str) -> Questions:
    """A question limit as a caller gives it or a person types it."""
    text = str(questions).strip().lower()
    if text == "auto":
        return "auto"
    if text not in map(str, range(1, MAX_QUESTIONS + 1)):
        raise InputError(f"questions must be auto or 1 to {MAX_QUESTIONS}, not {questions!r}.")
    return int(text)


class Match:
    """A game in progress. `start` makes one."""

    def __init__(
        self,
        agent: Agent,
        sight: Sight,
        questions: Questions = "auto",
        hint: str | None = None,
        photo: "Image | None" = None,
    ) -> None:
        self.agent, self.photo = agent, photo
        self.scene = sight.candidates.scene
        """The objects that may be guessed."""
        self.notices: list[str] = []
        """What the person should be told before the game."""
        self.history: list[dict[Id, float]] = []
        """The belief before any turn, and then after each."""
        self._sight, self._questions = sight, questions
        self._prior = self._read_hint(hint) if hint and hint.strip() else None
        self._rejected: set[int] = set()
        self._resumed_at = 0  # A wrong guess brings a fresh allowance of questions.
        self._warn_of_unknown_labels()
        self._open(())

    @property
    def dialogue(self) -> Dialogue:
        """The game as the questioner knows it."""
        return self._table.dialogues[0]

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self.dialogue.turns

    @property
    def question(self) -> str | None:
        """The question that awaits an answer, or None when the guess is ready."""
        return self._table.questions.get(0)

    @property
    def done(self) -> bool:
        return self.question is None

    @property
    def belief(self) -> dict[Id, float]:
        """Each object's chance, by id, supposing that the one meant is among them."""
        return self.history[-1]

    @property
    def guess(self) -> Object | None:
        """The likeliest object so far. None if there are none, or all were rejected."""
        if not any(self._chances):
            return None
        return self.scene.objects[self._chances.index(max(self._chances))]

    @property
    def confidence(self) -> float:
        """The chance that the guess is right, allowing for objects that were never found."""
        return max(self._chances, default=0.0)

    @property
    def nothing_fits(self) -> bool:
        """Whether the answers point to something that is not among the objects."""
        # Learned guessers must choose an object, so this is the planner's opinion for all agents.
        return sum(self._believe(Planner())) < 0.5

    def answer(self, text: str | bool) -> None:
        """Answer the question with yes, no, or n/a (don't know)."""
        if self.done:
            raise InputError("No question awaits an answer: the guess is ready.")
        self._table.hear([read_answer(text)])
        self._update()

    def undo(self) -> None:
        """Take back the last answer, so that its question is asked again."""
        if not self.turns:
            if self.done:
                self._open(())  # It may have been stopped before the first answer.
                if not self.done:
                    return
            raise InputError("There is no answer to undo.")
        *earlier, last = self.turns
        self._resumed_at = min(self._resumed_at, len(earlier))
        self._open(tuple(earlier))
        self._table.questions = {0: last.question}

    def stop(self) -> None:
        """Ask no more, and guess now."""
        self._table.questions = {}

    def reject(self) -> None:
        """Rule out the guess, and go on."""
        if self.guess is None:
            raise InputError("There is no guess to reject.")
        self._rejected.add(self.scene.objects.index(self.guess))
        self._resumed_at = len(self.turns)
        self._open(self.turns)

    def record(self, target: Object) -> Game:
        """The game so far, for `write_games`, given the object that was really meant."""
        things = {thing.id: thing for thing in self.scene.objects}
        if target.id not in things:
            raise InputError("The target must be one of the match's objects.")
        target = things[target.id]  # Ours may have gained a colour.
        if not self.done:
            return Game(self.scene.id, self.scene, target, self.turns)
        status: Status = "success" if self.guess == target else "failure"
        return Game(self.scene.id, self.scene, target, self.turns, status, self.guess)

    def _open(self, turns: tuple[Turn, ...]) -> None:
        dialogue = open_dialogue(self._sight.regions, self._questions, turns)
        dialogue.limit = min(dialogue.limit + self._resumed_at, MAX_QUESTIONS)
        if len(self.scene.objects) - len(self._rejected) < 2:
            dialogue.limit = 0  # There is nothing to tell apart.
        if self._sight.regions is self._sight.candidates:
            dialogue.prior = self._factors()
        self._table = Table(self.agent.questioner, [dialogue])
        self._update()

    def _factors(self) -> tuple[float, ...]:
        factors = self._prior or [1.0] * len(self.scene.objects)
        return tuple(0.0 if i in self._rejected else factor for i, factor in enumerate(factors))

    def _believe(self, guesser: Guesser) -> list[float]:
        if not self.scene.objects:
            return []
        # Only some guessers heed a prior, so it is withheld from all and applied here.
        belief = guesser.believe([for_guesser(self.dialogue, self._sight)])[0]
        # The floor leaves a next guess where a network gave all its belief to a rejected one.
        weights = [max(b, 1e-30) * f for b, f in zip(belief, self._factors(), strict=True)]
        total = sum(weights) + max(1 - sum(belief), 0)
        return [weight / total if total else 0.0 for weight in weights]

    def _update(self) -> None:
        self._chances = self._believe(self.agent.guesser)
        total = sum(self._chances) or 1.0
        things = zip(self.scene.objects, self._chances, strict=True)
        self.history[len(self.turns) :] = [{thing.id: chance / total for thing, chance in things}]

    def _read_hint(self, hint: str) -> list[float] | None:
        from whichone.language.english.requests import thing_asked_for
        from whichone.players.english import MAX_LENGTH, chance_of_yes

        if not self.scene.objects:
            return None
        wanted = thing_asked_for(hint) if len(hint) <= MAX_LENGTH else hint
        chances = chance_of_yes(wanted, self.scene, self.photo)
        if chances is None:
            self.notices.append(f"I can't judge the hint {hint!r}, so I play without it.")
            return None
        if max(chances) < 0.5:
            self.notices.append(f"Nothing that I found fits the hint {hint!r}.")
        return [(_HINT_SLIP + chance) / _HINT_FITS_UNSEEN for chance in chances]

    def _warn_of_unknown_labels(self) -> None:
        find = getattr(self.agent.questioner, "unknown_labels", None)
        if find and (unknown := find(self.scene)):
            self.notices.append(
                f"{self.agent.name} was not trained on these labels, and can't ask about them: "
                f"{', '.join(unknown)}. The planner takes any label."
            )


def start(
    source: Any = None,
    *,
    agent: str | Path | Agent = DEFAULT_AGENT,
    questions: Questions = "auto",
    hint: str | None = None,
    detector: str | None = None,
    photo: Any = None,
) -> Match:
    """Begin a game.

    `source` is a photo (a path, bytes, a PIL image or an array), a `Scene` of your own boxes, or
    None for a sample. With a `Scene`, `photo` may give its picture. `hint` is what the person has
    already said, such as "the cup". `detector` is a Hugging Face detector's name or folder.
    """
    questions = read_questions(questions)
    player = agent if isinstance(agent, Agent) else load_agent(agent)
    if isinstance(source, Scene):
        if detector:
            raise InputError("Give either your own objects or a detector, not both.")
        picture = None if photo is None else _load(photo)
        scene = _checked(source, player, picture)
        view = View(scene if picture is None else _coloured(scene, picture))
        return Match(player, Sight(view, view), questions, hint, picture)
    picture = _load(photo if source is None else source)
    sight = sight_of(player, detect(player, picture, detector), detector)
    view = View(_coloured(sight.candidates.scene, picture))
    regions = sight.regions if player.detector else view
    return Match(player, Sight(regions, view), questions, hint, picture)


def _load(source: Any) -> "Image":
    from whichone.vision.photo import load_photo, sample_photo

    return sample_photo() if source is None else load_photo(source)


def _coloured(scene: Scene, photo: "Image") -> Scene:
    from whichone.vision.colours import with_colours

    return with_colours(scene, photo)


def _checked(scene: Scene, agent: Agent, photo: "Image | None") -> Scene:
    if agent.detector:
        raise InputError(
            f"{agent.name} reads the features of {agent.detector}, so it plays on a photo and not "
            "on your own boxes. Choose another agent, such as planner."
        )
    scene = own_scene(scene)
    if photo and photo.size != (scene.width, scene.height):
        raise InputError(
            f"The scene is {scene.width:g} x {scene.height:g}, "
            f"but the photo is {photo.width} x {photo.height} when upright."
        )
    return scene
