"""What a player hands back, checked: it may be anyone's code."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any

from whichone.errors import InputError
from whichone.game import Answer
from whichone.players.dialogue import Dialogue

_ANSWERS = {answer.value: answer for answer in Answer}


def checked_questions(given: object, count: int) -> list[str | None]:
    questions = _listed(given, count, "The questioner's `ask`", "dialogues")
    for question in questions:
        if not (question is None or isinstance(question, str)):
            raise InputError(
                f"The questioner's `ask` gave {question!r:.80}. A question is a string, or None "
                "to end the dialogue."
            )
    return questions


def checked_answers(given: object, count: int) -> list[Answer]:
    answers = _listed(given, count, "The answerer's `answer`", "questions")
    return [said if type(said) is Answer else _answer(said) for said in answers]


def checked_beliefs(given: object, dialogues: Sequence[Dialogue]) -> list[list[float]]:
    beliefs = []
    rows = _listed(given, len(dialogues), "The guesser's `believe`", "dialogues")
    for row, dialogue in zip(rows, dialogues, strict=True):
        count = len(dialogue.view.scene.objects)
        belief = _listed(row, count, "For a dialogue, the guesser's `believe`", "objects in view")
        try:
            is_numbers = not isnan(sum(belief))
        except TypeError:
            is_numbers = False
        if not is_numbers:
            raise InputError(f"The guesser's `believe` gave {belief!r:.80}, which is not numbers.")
        beliefs.append(belief)
    return beliefs


def _answer(said: object) -> Answer:
    said = _plain(said)
    if isinstance(said, bool):
        return Answer.YES if said else Answer.NO
    if isinstance(said, str) and (answer := _ANSWERS.get(said.strip().rstrip(".!").lower())):
        return answer
    raise InputError(
        f'The answerer\'s `answer` gave {said!r:.80}. An answer is "yes", "no" or "n/a", or '
        "True or False."
    )


def _plain(given: Any) -> Any:
    """NumPy's and PyTorch's values as Python's own."""
    return given.tolist() if hasattr(given, "tolist") else given


def _listed(given: Any, count: int, who: str, what: str) -> list[Any]:
    given = _plain(given)
    if type(given) is not list:
        if isinstance(given, str | bytes | Mapping | set) or not hasattr(given, "__iter__"):
            raise InputError(
                f"{who} gave {given!r:.80}. It must give a list, with one entry for each of the "
                f"{count:,} {what}."
            )
        given = list(given)
    if len(given) != count:
        raise InputError(f"{who} gave {len(given):,} entries for {count:,} {what}.")
    return given
