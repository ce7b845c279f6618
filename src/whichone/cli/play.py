"""`whichone play`: a game in the terminal. Standard output holds only questions and guesses."""

import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whichone.errors import InputError
from whichone.files import atomic, refuse_existing
from whichone.progress import notice

if TYPE_CHECKING:
    from whichone.play.match import Match

_HELP = "Answer yes, no or ? (don't know). Or type undo, guess (guess now) or quit."
_UNDO = ("undo", "u", "back")
_MAX_ODD_ANSWERS = 20  # In a row. More than a person would type, so some other text is piped in.
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")


def play(
    photo: Annotated[
        Path | None, typer.Argument(help="A photo. Without it or --objects, a sample.")
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(help="planner, ocvd-plus, ocvd, vdst, or a folder made by `train`."),
    ] = None,
    objects: Annotated[
        Path | None, typer.Option(help="Your own boxes, as JSON or CSV, in place of a detector's.")
    ] = None,
    hint: Annotated[str | None, typer.Option(help='Words to begin from: "the cup".')] = None,
    questions: Annotated[
        str, typer.Option(help="How many to ask, or auto to stop when sure.")
    ] = "auto",
    detector: Annotated[
        str | None, typer.Option(help="A Hugging Face object detector, by name or folder.")
    ] = None,
    picture: Annotated[
        Path | None, typer.Option(help="Save a picture of the guess here, as PNG or JPEG.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the --picture file if it exists.")
    ] = False,
    confirm: Annotated[
        bool | None,
        typer.Option(
            help="Ask whether the guess is right, and go on if not. [default: unless piped]",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Think of an object in a photo, and answer questions until it is guessed."""
    if picture:
        if picture.suffix.lower() not in _PICTURE_SUFFIXES:
            raise InputError(f"--picture {picture} must end in {', '.join(_PICTURE_SUFFIXES)}.")
        refuse_existing(picture, overwrite)
    try:
        match = _start(photo, agent, objects, hint, questions, detector)
        _introduce(match, is_sample=not (photo or objects))
        terminal = _Terminal(match, picture, overwrite, show_id=objects is not None)
        terminal.run(sys.stdin.isatty() if confirm is None else confirm)
    except KeyboardInterrupt:
        notice("\nStopped.")
        raise typer.Exit(130) from None


def _start(
    photo: Path | None,
    agent: str | None,
    objects: Path | None,
    hint: str | None,
    questions: str,
    detector: str | None,
) -> "Match":
    from whichone.play.agents import DEFAULT_AGENT
    from whichone.play.match import read_questions, start

    limit = read_questions(questions)
    scene = pixels = None
    if photo:
        from whichone.vision.photo import load_photo

        pixels = load_photo(photo)
    if objects:
        from whichone.data.objects import read_objects

        scene = read_objects(objects, pixels.size if pixels else None)
    else:
        notice("Looking at the photo...")
    return start(
        scene,
        photo=pixels,
        agent=agent or DEFAULT_AGENT,
        questions=limit,
        hint=hint,
        detector=detector,
    )


def _introduce(match: "Match", is_sample: bool) -> None:
    from whichone.language.describe import inventory

    if not match.scene.objects:
        raise InputError(
            "I found no objects in this photo, so there is nothing to guess. "
            "Try another photo, another --detector, or your own boxes with --objects."
        )
    if is_sample:
        notice(
            "No photo was given, so this is the sample: a cup of coffee fills the middle, "
            "a spoon lies to its right, and the table is all around them."
        )
    for message in (inventory(match.scene), *match.notices):
        notice(message)
    if len(match.scene.objects) == 1:
        notice("That is only one object, so I have nothing to ask.")
    elif not match.done:
        notice(f"Think of one of them. {_HELP}")


def _read_line() -> str | None:
    """The next line that is not blank, in lower case; None at the end of input."""
    while True:
        if sys.stdin.isatty():
            print("> ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.buffer.readline(1000)):
            return None
        if words := line.decode("utf-8-sig", "replace").strip().lower():
            if words in ("quit", "q", "exit"):
                raise KeyboardInterrupt
            return words


class _Terminal:
    def __init__(
        self, match: "Match", picture: Path | None, overwrite: bool, show_id: bool
    ) -> None:
        self.match, self.picture, self.overwrite, self.show_id = match, picture, overwrite, show_id
        self.odd_answers = 0

    def run(self, confirm: bool) -> None:
        match = self.match
        while True:
            while not match.done:
                print(match.question, flush=True)
                self._take_answer()
            self._name_guess()
            if not (confirm and match.guess and self._goes_on()):
                return

    def _take_answer(self) -> None:
        line = _read_line()
        try:
            if line is None:
                notice("The input ended, so I guess from the answers so far.")
                self.match.stop()
            elif line in ("guess", "stop"):
                self.match.stop()
            elif line in _UNDO:
                self.match.undo()
            else:
                self.match.answer(line)
            self.odd_answers = 0
        except InputError as error:
            self._complain(f"{error} You can also type undo, guess or quit.")

    def _complain(self, message: str) -> None:
        notice(message)
        self.odd_answers += 1
        if self.odd_answers == _MAX_ODD_ANSWERS:
            raise InputError(f"{_MAX_ODD_ANSWERS} lines in a row were no answers. {_HELP}")

    def _name_guess(self) -> None:
        from whichone.language.describe import describe

        match, guess = self.match, self.match.guess
        if guess is None:
            print("I have no guess left: it is something that I did not find.", flush=True)
            return
        if match.nothing_fits:
            notice("Your answers fit nothing that I found. This comes closest.")
        name = describe(guess, match.scene) + (f", id {guess.id}" if self.show_id else "")
        print(f"My guess: {name} ({min(match.confidence, 0.99):.0%} sure).", flush=True)
        if self.picture:
            self._save_picture(self.picture, self.overwrite)
            self.overwrite = True  # A later guess replaces this game's own picture.

    def _goes_on(self) -> bool:
        """Ask for the verdict on a guess."""
        from whichone.game import Answer
        from whichone.play.match import read_answer

        while True:
            notice("Am I right? Type yes, no, undo, or show to save a picture of my guess.")
            if (line := _read_line()) is None:
                return False
            try:
                if line in _UNDO:
                    self.match.undo()
                    return True
                verdict = Answer.NA if line == "show" else read_answer(line)
            except InputError as error:
                self._complain(str(error))
                continue
            if verdict is Answer.YES:
                return False
            if verdict is Answer.NO:
                self.match.reject()
                return True
            names = (Path(f"guess-{number}.png") for number in count(1))
            self._save_picture(next(name for name in names if not name.exists()), False)

    def _save_picture(self, path: Path, overwrite: bool) -> None:
        from whichone.play.picture import picture_of

        assert self.match.guess
        with atomic(path, overwrite) as draft:
            picture_of(self.match.guess, self.match.scene, self.match.photo).save(draft)
        notice(f"A picture of my guess is in {path}.")
