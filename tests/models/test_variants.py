"""A user's own part: trained, saved and loaded, and never imported unasked."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import toys
from msgspec.structs import replace
from torch import nn

from whichone import InputError, write_games
from whichone.models.build import build
from whichone.models.composition import config_of
from whichone.models.folder import Description, load_model, save_model
from whichone.models.part import Part
from whichone.models.probe import probe
from whichone.models.questioner import QuestionGenerator
from whichone.models.states import CategoryState
from whichone.models.trackers import CrossModalMatching


class Tempered(CategoryState):
    def __init__(self, config, vocabulary):
        super().__init__(config, vocabulary)
        self.temperature = nn.Parameter(torch.tensor(0.1))

    def forward(self, belief, regions, category):
        return super().forward(belief / self.temperature, regions, category)


class Gated(CrossModalMatching):
    def __init__(self, config, vocabulary):
        super().__init__(config, vocabulary)
        self.turn = nn.Sequential(self.turn, nn.Linear(config.width, config.width))


class OtherState(CategoryState):
    pass


class Homeless(Part):
    pass


class Misplaced(Part):
    slot = "nowhere"


def variant(names, model="ocvd"):
    toy = toys.model(model)
    return build(replace(toy.config, variant=names), toy.vocabulary)


def save(model, folder):
    save_model(folder, Description.of(model, {}, None), model.state_dict())
    return folder


def test_parts_with_weights_of_their_own_learn_and_are_saved(tmp_path):
    model = variant("Tempered, Gated")
    toys.loss(model, toys.dialogues(4), bfloat16=False).backward()
    assert model.state.temperature.grad != 0 and model.tracker.turn[1].weight.grad.any()
    model.state.temperature.data.fill_(0.3)
    loaded = load_model(save(model, tmp_path), QuestionGenerator)
    assert (type(loaded.state), type(loaded.tracker)) == (Tempered, Gated)
    assert loaded.state.temperature == 0.3 and probe(loaded) == probe(model)


def test_a_part_that_was_put_in_after_building_is_saved(tmp_path):
    model = toys.model("ocvd")
    model.state = Tempered(model.config, model.vocabulary)
    assert probe(load_model(save(model, tmp_path), QuestionGenerator)) == probe(model)
    model.state = nn.Identity()
    with pytest.raises(InputError, match="Identity cannot be saved"):
        config_of(model)


@pytest.mark.parametrize("name", ["planted", "planted:Part", "planted.Part", "os.system", "Linear"])
def test_a_folder_cannot_have_code_imported(name, tmp_path, monkeypatch):
    description = save(toys.model("ocvd"), tmp_path) / "model.json"
    fields = json.loads(description.read_text())
    fields["config"]["variant"] = name
    description.write_text(json.dumps(fields))
    (tmp_path / "planted.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="--import"):
        load_model(tmp_path, QuestionGenerator)


@pytest.mark.parametrize(
    ("names", "model", "message"),
    [
        ("Tempered,OtherState", "ocvd", "Tempered and OtherState both replace `state`"),
        ("Homeless", "ocvd", "Homeless has no slot"),
        ("Misplaced", "ocvd", "'nowhere', is not one of encoder"),
        ("Tempered", "vdst", "Tempered needs a model with a category"),
        ("Tempred", "ocvd", "Did you mean Tempered"),
    ],
)
def test_a_variant_that_cannot_be_built_is_explained(names, model, message):
    with pytest.raises(InputError, match=message):
        variant(names, model)


def test_the_variant_of_the_docs_trains_and_plays(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/method.md").read_text("utf-8")
    code, commands = re.search(r"```python\n(.*?)```\s+```sh\n(.*?)```", page, re.DOTALL).groups()
    (tmp_path / "mine.py").write_text(code)
    write_games(toys.games(60), tmp_path / "games.jsonl.gz")

    def run(command):
        command = [sys.executable, "-m", *command.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    train, evaluate = commands.splitlines()
    for command in (f"{train} --set training.steps=2", evaluate):
        done = run(command)
        assert done.returncode == 0, done.stderr
    monkeypatch.setattr("whichone.models.part._DEFINED", {})  # The docs' own test defines it.
    with pytest.raises(InputError, match=r"'NoSoftmax'.*--import"):
        load_model(tmp_path / "runs/mine", QuestionGenerator)
