"""Why games were lost, judged from the annotations."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from whichone.evaluation.photo import MIN_IOU
from whichone.game import Answer, Game, Object, Scene
from whichone.language.meaning import Layout
from whichone.language.phrasing import Reader
from whichone.language.rewording import meaning_of
from whichone.play.notes import Suspect, likeliest, notes_of
from whichone.players.english import answer, guess_from

Cause = Literal["missed", "answer", "questions", "guess"]

CAUSES: dict[Cause, tuple[str, str]] = {
    "missed": ("A missed object", "Nothing that the questioner was shown overlaps the target."),
    "answer": ("A wrong answer", "An answer was not true of the target."),
    "questions": ("The questions", "No answer told the target from the guess."),
    "guess": ("The guess", "The answers fit the target better than the guess."),
}
"""Each one's title and meaning."""


class Checked(NamedTuple):
    """A turn, beside what the annotations say. They say n/a where they cannot tell."""

    question: str
    answer: Answer
    of_target: Answer
    of_guess: Answer

    def denies(self, truth: Answer) -> bool:
        return {self.answer, truth} == {Answer.YES, Answer.NO}


class Loss(NamedTuple):
    game: Game
    cause: Cause
    turns: list[Checked]


def losses_of(games: Sequence[Game]) -> list[Loss]:
    lost = [game for game in games if game.status == "failure"]
    reader = Reader.of_games(lost)
    return [_loss(game, reader) for game in lost]


def suspects_of(game: Game) -> tuple[Sequence[Suspect], bool]:
    """The belief, and whether it is the guesser's own or only what the answers say."""
    notes, things = notes_of(game), game.scene.objects
    if notes.suspects or notes.missed:
        return notes.suspects, True
    right = [thing == game.target for thing in things]
    return likeliest(things, guess_from(game.turns, game.scene), right), False


def _loss(game: Game, reader: Reader) -> Loss:
    questions = [turn.question for turn in game.turns]
    of_target = _truths(questions, game.scene, game.target, reader)
    of_guess = _truths(questions, *_annotated(game), reader)
    turns = list(map(Checked, questions, (t.answer for t in game.turns), of_target, of_guess))
    # A question that is asked again is no new evidence.
    distinct = set(turns)
    wrong = sum(turn.denies(turn.of_target) for turn in distinct)
    notes = notes_of(game)
    # On the Protocol track the guesser can still choose what the questioner was not shown.
    if notes.missed and not any(suspect.right for suspect in notes.suspects):
        return Loss(game, "missed", turns)
    if sum(turn.denies(turn.of_guess) for turn in distinct) > wrong:
        return Loss(game, "guess", turns)
    return Loss(game, "answer" if wrong else "missed" if notes.missed else "questions", turns)


def _annotated(game: Game) -> tuple[Scene, Object | None]:
    """The guess as an object of a scene. A detection is the annotated object that it overlaps."""
    scene, guess = game.scene, game.guess
    if guess is None or guess in scene.objects:
        return scene, guess
    nearest = max(scene.objects, key=lambda thing: thing.box.iou(guess.box))
    if nearest.box.iou(guess.box) >= MIN_IOU:
        return scene, nearest
    added = Object("guess", guess.label, guess.box, aliases=guess.aliases)
    return replace(scene, objects=(*scene.objects, added)), added


def _truths(
    questions: list[str], scene: Scene, thing: Object | None, reader: Reader
) -> list[Answer]:
    if thing is None:
        return [Answer.NA] * len(questions)
    layout, index = Layout(scene), scene.objects.index(thing)

    def truth(question: str) -> Answer:
        if (meaning := meaning_of(question, reader)) is None:
            return answer(question, scene, thing)
        return Answer.YES if layout.holds(meaning, index) else Answer.NO

    return list(map(truth, questions))
