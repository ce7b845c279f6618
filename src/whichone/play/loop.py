"""The one loop that owns the turn order, for self-play and for a person alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from whichone.game import Answer, Game, Turn, View
from whichone.play.checks import checked_answers, checked_questions
from whichone.play.listening import hinted_at, told
from whichone.play.roles import Answerer, Questioner
from whichone.players.dialogue import Dialogue

Questions = int | Literal["auto"]
"""A number of questions to ask, or "auto" to let the questioner choose when to stop."""

MAX_AUTO_QUESTIONS = 12
MAX_QUESTIONS = 100


def open_dialogue(view: View, questions: Questions, turns: tuple[Turn, ...] = ()) -> Dialogue:
    if questions == "auto":
        return Dialogue(view, MAX_AUTO_QUESTIONS, may_stop=True, turns=turns)
    return Dialogue(view, questions, turns=turns)


def hinted(dialogue: Dialogue, hint: str | None) -> Dialogue:
    """The dialogue with a hint, and with what that tells of the objects in its view."""
    if not hint:
        return dialogue
    event = told(words, dialogue.view) if (words := hinted_at(hint)) else None
    return replace(dialogue, hint=hint, evidence=(event,) if event else ())


class Rounds:
    """Games in progress. Games that share a `Dialogue` are asked once, until answers differ."""

    def __init__(self, questioner: Questioner, dialogues: Sequence[Dialogue]) -> None:
        self.questioner = questioner
        self.dialogues = list(dialogues)
        self.questions: dict[int, str] = {}
        """The question that awaits an answer, by the game's place in the batch."""
        self._ask(range(len(dialogues)))

    def _ask(self, places: Sequence[int]) -> None:
        going = {
            place: dialogue
            for place in places
            if len((dialogue := self.dialogues[place]).turns) < dialogue.limit
        }
        distinct = list(dict.fromkeys(going.values()))
        given = self.questioner.ask(distinct) if going else []
        asked = dict(zip(distinct, checked_questions(given, len(distinct)), strict=True))
        self.questions = {
            place: question
            for place, dialogue in going.items()
            if (question := asked[dialogue]) is not None
        }

    def hear(self, answers: Sequence[str | bool]) -> None:
        """Take an answer for each of `questions`, in their order, and ask the next ones."""
        branches: dict[tuple[Dialogue, Answer], Dialogue] = {}
        heard = checked_answers(answers, len(self.questions))
        for (place, question), answer in zip(self.questions.items(), heard, strict=True):
            dialogue = self.dialogues[place]
            if (dialogue, answer) not in branches:
                branches[dialogue, answer] = dialogue.after(Turn(question, answer))
            self.dialogues[place] = branches[dialogue, answer]
        self._ask(list(self.questions))


def self_play(
    questioner: Questioner,
    answerer: Answerer,
    games: Sequence[Game],
    views: Sequence[View],
    questions: Questions,
    share: bool = False,
) -> list[Dialogue]:
    """Play a batch to its end. With `share`, games that start alike share a dialogue."""
    starts = [(view, game.hint) for view, game in zip(views, games, strict=True)]
    if share:
        openings = {
            (view, hint): hinted(open_dialogue(view, questions), hint)
            for view, hint in dict.fromkeys(starts)
        }
        dialogues = [openings[start] for start in starts]
    else:
        dialogues = [hinted(open_dialogue(view, questions), hint) for view, hint in starts]
        for dialogue, game in zip(dialogues, games, strict=True):
            dialogue.id = game.id
    rounds = Rounds(questioner, dialogues)
    while rounds.questions:
        waiting = [games[place] for place in rounds.questions]
        rounds.hear(answerer.answer(waiting, list(rounds.questions.values())))
    return rounds.dialogues
