"""`whichone play`: a game in the terminal. Standard output holds only questions and guesses."""

import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whichone.allocator import collect_seldom
from whichone.errors import InputError
from whichone.files import atomic, refuse_existing
from whichone.progress import notice

if TYPE_CHECKING:
    from PIL.Image import Image

    from whichone.game import Scene, View
    from whichone.play.match import Match

_HELP = (
    "Answer yes, no or ? (don't know), or in your own words. "
    "Or type undo, guess (guess now) or quit."
)
_AM_I_RIGHT = "Am I right? Type yes, no, what it really is, undo, or show to save a picture."
_WHAT_IS_IT = "What is it? Name or describe it, or type undo, or no to end the game."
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
    sure: Annotated[
        float | None, typer.Option(help="How sure to be before guessing, such as 0.95.")
    ] = None,
    options: Annotated[
        bool, typer.Option("--options", help='Also ask "the red one or the blue one?".')
    ] = False,
    kinds: Annotated[
        list[str] | None, typer.Option(help='More kinds to look for: "bolt, nut, washer".')
    ] = None,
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
    collect_seldom()
    from whichone.play.agents import DEFAULT_AGENT, load_agent
    from whichone.play.match import read_questions, start

    if picture:
        if picture.suffix.lower() not in _PICTURE_SUFFIXES:
            raise InputError(f"--picture {picture} must end in {', '.join(_PICTURE_SUFFIXES)}.")
        refuse_existing(picture, overwrite)
    limit = read_questions(questions)
    names = [name.strip() for listed in kinds or () for name in listed.split(",") if name.strip()]
    try:
        player = load_agent(agent or DEFAULT_AGENT)
        source: Scene | View | None
        source, pixels = _read(photo, objects)
        eyes = _Eyes()
        # Piped answers wait for every model, so that the same answers give the same game.
        if sys.stdin.isatty() and pixels and not (detector or player.detector):
            source = eyes.begin_without(source, pixels, names) or source
        match = start(
            source,
            photo=pixels,
            agent=player,
            questions=limit,
            hint=hint,
            detector=detector,
            kinds=names,
            sure=sure,
            options=options,
        )
        _introduce(match, is_sample=not (photo or objects))
        terminal = _Terminal(match, eyes, picture, overwrite, show_id=objects is not None)
        terminal.run(sys.stdin.isatty() if confirm is None else confirm)
        eyes.finish()
    except KeyboardInterrupt:
        notice("\nStopped.")
        raise typer.Exit(130) from None


def _read(photo: Path | None, objects: Path | None) -> "tuple[Scene | None, Image | None]":
    scene = pixels = None
    if photo or not objects:
        from whichone.vision.photo import load_photo, sample_photo

        pixels = load_photo(photo) if photo else sample_photo()
    if objects:
        from whichone.data.objects import read_objects

        scene = read_objects(objects, pixels.size if pixels else None)
    else:
        notice("Looking at the photo...")
    return scene, pixels


class _Eyes:
    """Lets the first game begin while the model that judges looks is still on its way."""

    def __init__(self) -> None:
        self._view: View | None = None

    def begin_without(
        self, scene: "Scene | None", photo: "Image", kinds: list[str]
    ) -> "View | None":
        """A view to play on meanwhile. None if the model is here."""
        from msgspec.structs import replace

        from whichone.game import View
        from whichone.grounding import MODELS
        from whichone.vision import hub
        from whichone.vision.perceive import perceive

        if hub.is_here(*MODELS) or (scene and kinds):
            return None
        self._view = View(scene, photo=photo) if scene else perceive(photo, None, kinds)
        hub.fetch(*MODELS)
        notice(
            f"I am downloading {sum(model.size for model in MODELS) / 1e9:.1f} GB more, once. "
            "Until that is here I know kinds and places, but not how things look."
        )
        return replace(self._view, sees=False)

    def open_if_ready(self, match: "Match") -> None:
        if self._view is None:
            return
        from msgspec.structs import replace

        from whichone.vision import hub

        downloads = hub.downloads()
        if failure := next((one.error for one in downloads if one.error), None):
            notice(f"{failure} I play on without it.")
        elif downloads:
            received, size = sum(one.received for one in downloads), downloads[0].size
            notice(f"({received / 1e6:,.0f} of {size / 1e6:,.0f} MB downloaded.)")
            return
        else:
            notice("The download is done, so now I see how things look.")
            match.update(replace(self._view, scene=match.scene))
        self._view = None

    def finish(self) -> None:
        """The download would end with the program."""
        if self._view is not None:
            from whichone.grounding import MODELS
            from whichone.vision import hub

            notice("I finish the download for the next game. Ctrl-C stops it.")
            for model in MODELS:
                hub.model_folder(model)


def _introduce(match: "Match", is_sample: bool) -> None:
    from whichone.language.describe import inventory

    if not match.scene.objects:
        raise InputError(
            "I found no objects in this photo, so there is nothing to guess. "
            "Try another photo, another --detector, or your own boxes with --objects."
        )
    if is_sample:
        notice(
            "No photo was given, so this is the sample: a cup of coffee stands on a saucer, "
            "with a spoon to its right and the table all around them."
        )
    for message in (inventory(match.scene), *match.notices):
        notice(message)
    if match.done and len(match.scene.objects) == 1:
        notice("That is only one object, so I have nothing to ask.")
    elif not match.done:
        notice(f"Think of one of them. {_HELP}")


def _read_line() -> str | None:
    """The next line that is not blank; None at the end of input."""
    while True:
        if sys.stdin.isatty():
            print("> ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.buffer.readline(1000)):
            return None
        if words := line.decode("utf-8-sig", "replace").strip():
            if words.lower() in ("quit", "q", "exit"):
                raise KeyboardInterrupt
            return words


class _Terminal:
    def __init__(
        self, match: "Match", eyes: _Eyes, picture: Path | None, overwrite: bool, show_id: bool
    ) -> None:
        self.match, self.eyes, self.show_id = match, eyes, show_id
        self.picture, self.overwrite = picture, overwrite
        self.odd_answers = 0

    def run(self, confirm: bool) -> None:
        match = self.match
        while True:
            while not match.done:
                print(match.question, flush=True)
                self._take_answer()
            offered = self._name_guess()
            # With every object ruled out, only a second look at the photo could find another.
            if not (confirm and (match.guess or match.photo) and self._goes_on(offered)):
                return

    def _take_answer(self) -> None:
        line = _read_line()
        self.eyes.open_if_ready(self.match)
        try:
            if line is None:
                notice("The input ended, so I guess from the answers so far.")
                self.match.stop()
            elif line.lower() in ("guess", "stop"):
                self.match.stop()
            elif line.lower() in _UNDO:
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

    def _name_guess(self) -> bool:
        """Print the guess, and say whether it named an object."""
        match, guess = self.match, self.match.guess
        if guess is None:
            print("I have no guess left: it is something that I did not find.", flush=True)
            return False
        if match.nothing_fits:  # Then an answer has denied even the likeliest object.
            notice("What you said fits nothing that I found.")
            print("My guess: something that I did not find.", flush=True)
            return False
        name = f"{match.description}, id {guess.id}" if self.show_id else match.description
        print(f"My guess: {name} ({min(match.confidence, 0.99):.0%} sure).", flush=True)
        if self.picture:
            self._save_picture(self.picture, self.overwrite)
            self.overwrite = True  # A later guess replaces this game's own picture.
        return True

    def _goes_on(self, offered: bool) -> bool:
        """Ask for the verdict on a guess, or else for the object's name."""
        from whichone.game import Answer
        from whichone.language.replies import Reply, read_reply

        while True:
            notice(_AM_I_RIGHT if offered else _WHAT_IS_IT)
            if (line := _read_line()) is None:
                return False
            self.eyes.open_if_ready(self.match)
            try:
                if line.lower() in _UNDO:
                    self.match.undo()
                    return True
                reply = Reply(Answer.NA) if line.lower() == "show" else read_reply(line)
                if reply.answer is Answer.YES and not (reply.other or "but" in line.split()):
                    return False
                if reply == Reply(Answer.NA) and offered:
                    names = (Path(f"guess-{number}.png") for number in count(1))
                    self._save_picture(next(name for name in names if not name.exists()), False)
                    continue
                if not (offered or reply.description):
                    return False
                self.match.tell(line)
                return True
            except InputError as error:
                self._complain(str(error))

    def _save_picture(self, path: Path, overwrite: bool) -> None:
        from whichone.play.picture import picture_of

        assert self.match.guess
        with atomic(path, overwrite) as draft:
            picture_of(self.match.guess, self.match.scene, self.match.photo).save(draft)
        notice(f"A picture of my guess is in {path}.")
