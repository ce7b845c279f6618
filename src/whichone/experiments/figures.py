"""The report's pictures."""

from pathlib import Path

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from whichone.files import atomic
from whichone.game import Box, Game, Scene, View
from whichone.language.meaning import Floats
from whichone.models.questioner import QuestionGenerator
from whichone.players.dialogue import Dialogue
from whichone.players.neural import NeuralQuestioner, TeacherForcing
from whichone.training.record import read_record
from whichone.vision.photo import load_photo

_ATTENDED, _STRIPS = 5, 6


def _save(figure: Figure, path: Path) -> None:
    with atomic(path, overwrite=True) as draft:
        figure.savefig(draft, dpi=90)


def draw_curves(path: Path, runs: dict[str, Path]) -> None:
    figure = Figure((10, 3.6), layout="constrained")
    supervised, reinforced = figure.subplots(1, 2)
    supervised.set(title="Supervised", xlabel="step", ylabel="validation loss a word")
    reinforced.set(title="REINFORCE", xlabel="step", ylabel="validation success (%)")
    for name, folder in runs.items():
        if record := read_record(folder):
            values = [c.valid_accuracy if record.self_play else c.valid_loss for c in record.curve]
            axes = reinforced if record.self_play else supervised
            axes.plot([check.step for check in record.curve], values, ".-", label=name)
            axes.legend()
    _save(figure, path)


def _outline(axes: Axes, box: Box, scene: Scene, colour: str, width: float) -> None:
    corner = box.x / scene.width, box.y / scene.height
    size = box.width / scene.width, box.height / scene.height
    axes.add_patch(Rectangle(corner, *size, fill=False, edgecolor=colour, linewidth=width))


def draw_game(
    path: Path, questioner: NeuralQuestioner, view: View, game: Game, photo: Path | None
) -> None:
    """The five most attended regions (OCVD's figure 5), and the state by round (VDST's 4)."""
    assert game.target is not None
    dialogue = Dialogue(view, len(game.turns), turns=game.turns)
    states = questioner.inspect(dialogue)
    regions, figure = view.scene.objects, Figure((13, 4.2), layout="constrained")
    picture, strips = figure.subplots(1, 2)

    picture.set(xlim=(0, 1), ylim=(1, 0), xticks=[], yticks=[])
    picture.set_title("Most attended at the end (red), and the target (green)")
    if photo is not None:
        picture.imshow(load_photo(photo), extent=(0, 1, 1, 0))
    picture.set_aspect(game.scene.height / game.scene.width)
    _outline(picture, game.target.box, game.scene, "lime", 3)
    for index in np.argsort(states[-1].attention)[::-1][:_ATTENDED]:
        box = regions[index].box
        _outline(picture, box, view.scene, "red", 1.5)
        corner = box.x / view.scene.width, box.y / view.scene.height
        picture.text(*corner, str(index), color="white", backgroundcolor="red", clip_on=True)

    beliefs = np.array([state.belief for state in states])
    vectors = representations(questioner.model, dialogue)
    shown = np.sort(np.argsort(-beliefs.max(0), kind="stable")[: min(_STRIPS, vectors.shape[1])])
    _draw_strips(strips, vectors[:, shown], beliefs[:, shown])
    rounds = ["start", *(f"{turn.question} {turn.answer}" for turn in game.turns)]
    names = [f"{index} {regions[index].label}" for index in shown]
    strips.set_yticks(range(len(rounds)), rounds, parse_math=False)
    strips.set_xticks(range(len(shown)), names, rotation=30, ha="right", parse_math=False)
    strips.set_title("Each region's representation (strip) and belief (number), by round")
    _save(figure, path)


@torch.inference_mode()
def representations(model: QuestionGenerator, dialogue: Dialogue) -> Floats:
    """The regions as scaled by VDST eq. 3, before any turn and after each: T, m, d."""
    output = TeacherForcing(model).read([dialogue], [True], twin=model)
    rounds = zip(output.beliefs[0, :-1].split(1), output.guides[0].split(1), strict=True)
    scaled = [model.attend(output.initial, *state).regions.vectors for state in rounds]
    return torch.cat(scaled).cpu().numpy()


def _draw_strips(axes: Axes, vectors: Floats, beliefs: Floats) -> None:
    # One scale for all strips, so that a region fades as it loses belief.
    reach = float(np.quantile(np.abs(vectors), 0.98))
    for (row, column), chance in np.ndenumerate(beliefs):
        extent = column - 0.45, column + 0.45, row + 0.4, row - 0.05
        strip = vectors[row, column][None]
        axes.imshow(strip, "RdBu_r", vmin=-reach, vmax=reach, extent=extent, aspect="auto")
        axes.text(column, row - 0.08, f"{chance:.2f}", ha="center", va="bottom")
    axes.set(xlim=(-0.5, beliefs.shape[1] - 0.5), ylim=(len(beliefs) - 0.5, -0.5))
