"""A picture of a guess, for a person who cannot otherwise see its box."""

from PIL import Image, ImageDraw

from whichone.game import Object, Scene

_LONGER_SIDE = 1280
_MARK = "#ffd400"


def picture_of(guess: Object, scene: Scene, photo: Image.Image | None) -> Image.Image:
    """The photo, dimmed but for the guess. Without a photo, a plan of the scene's boxes."""
    scale = _LONGER_SIDE / max(scene.width, scene.height)
    size = max(round(scene.width * scale), 1), max(round(scene.height * scale), 1)

    def corners(thing: Object) -> tuple[int, int, int, int]:
        x, y, width, height = (round(value * scale) for value in thing.box)
        return x, y, x + width, y + height

    if photo is None:
        bright = Image.new("RGB", size, "white")
        plan = ImageDraw.Draw(bright)
        for thing in scene.objects:
            plan.rectangle(corners(thing), outline="black", width=2)
            plan.text(corners(thing)[:2], f" {thing.label} {thing.id}", "black", font_size=20)
    else:
        bright = photo.resize(size)
    inside = Image.new("1", size)
    ImageDraw.Draw(inside).rectangle(corners(guess), fill=1)
    picture = Image.composite(bright, bright.point(lambda level: level // 2), inside)
    ImageDraw.Draw(picture).rectangle(corners(guess), outline=_MARK, width=4)
    return picture
