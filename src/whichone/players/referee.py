"""The answerer of the Arena and the Photo track, for a questioner with words of its own."""

from collections.abc import Callable, Sequence
from random import Random
from typing import TYPE_CHECKING

from whichone.game import Answer, Game, Scene
from whichone.language.english.spelling import words_of
from whichone.language.frames import unframed
from whichone.language.phrasing import Reader
from whichone.language.rewording import in_script
from whichone.players.scripted import ScriptedAnswerer

if TYPE_CHECKING:
    from PIL.Image import Image

Photos = Callable[[Scene], "Image | None"]


class Referee:
    """The scripted answerer for a known meaning in any words, and free English for the rest.

    Both are wrong at the same rate, so no way of asking escapes the noise.
    """

    def __init__(
        self, reader: Reader, noise: float = 0.0, seed: int = 0, photos: Photos | None = None
    ) -> None:
        self._reader, self._noise, self._seed, self._photos = reader, noise, seed, photos
        self._script = ScriptedAnswerer(reader, noise, seed)

    def answer(self, games: Sequence[Game], questions: Sequence[str]) -> list[Answer]:
        return [self._answer(*asked) for asked in zip(games, questions, strict=True)]

    def _answer(self, game: Game, question: str) -> Answer:
        if (words := in_script(question, self._reader)) is not None:
            return self._script.answer([game], [words])[0]
        from whichone.players.english import answer

        photo = self._photos(game.scene) if self._photos else None
        truth, plain = answer(question, game.scene, game.target, photo=photo), unframed(question)
        if truth is Answer.NA and words_of(plain) != words_of(question):
            truth = answer(plain, game.scene, game.target, photo=photo)
        draw = Random(f"{self._seed} {game.id} {words_of(plain)}").random()
        if truth is Answer.NA or draw >= self._noise:
            return truth
        return Answer.NO if truth is Answer.YES else Answer.YES
