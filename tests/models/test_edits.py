"""However an equation is edited, training and play follow the edit under the default settings."""

import json
import os
import shutil
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import pytest
import torch
import toys
from torch import nn
from torch.nn.utils.parametrizations import weight_norm

import whichone
from whichone.game import Answer, Game, Turn, View
from whichone.language.phrasing import Reader
from whichone.models import attention, fast, layers, trackers
from whichone.models.decoder import Decoder, LSTMState
from whichone.models.decoding import Decoding
from whichone.models.regions import Regions
from whichone.players.neural import NeuralQuestioner
from whichone.training.settings import Settings
from whichone.training.supervised import QuestionObjective


def learned(model):
    """The loss and the gradients of a supervised batch."""
    games = [Game(d.view.scene.id, d.view.scene, None, d.turns) for d in toys.dialogues(8)]
    objective = QuestionObjective(model, games, [], View, Settings(), Reader())
    loss = objective.loss(games, 0).total
    grads = torch.autograd.grad(loss, list(model.parameters()), materialize_grads=True)
    return torch.cat([loss.detach()[None], *(grad.flatten() for grad in grads)])


def played(player):
    """Two sampled questions of each game, and the belief that the second was asked from."""
    dialogues = toys.dialogues(24, rounds=0)
    for number, dialogue in enumerate(dialogues):
        dialogue.id = number
    first = player.ask(dialogues)
    dialogues = [d.after(Turn(q, Answer.NO)) for d, q in zip(dialogues, first, strict=True)]
    return first + player.ask(dialogues), dialogues[0].memory.round.belief


def same_play(ours, theirs):
    return ours[0] == theirs[0] and torch.allclose(ours[1], theirs[1], atol=1e-5)


def same_grads(ours, theirs):
    return ours.shape == theirs.shape and torch.allclose(ours, theirs, atol=1e-3, rtol=1e-3)


def bent(result):
    """Any part's result, changed."""
    if isinstance(result, Regions):
        return Regions(result.vectors + 0.5, result.present)  # Absent ones are no longer zero.
    if isinstance(result, LSTMState | trackers.Evidence):
        return type(result)(bent(result[0]), result[1])
    return (bent(result[0]), result[1]) if isinstance(result, tuple) else 3 * result * result


def by_subclass(model, slot, monkeypatch):
    part = getattr(model, slot)

    class Bent(type(part)):
        def forward(self, *inputs):
            return bent(super().forward(*inputs))

    replacement = deepcopy(part)
    replacement.__class__ = Bent
    setattr(model, slot, replacement)


def by_patching_the_class(model, slot, monkeypatch):
    kind = type(getattr(model, slot))
    forward = kind.forward
    monkeypatch.setattr(kind, "forward", lambda *inputs: bent(forward(*inputs)))


def by_patching_the_instance(model, slot, monkeypatch):
    forward = getattr(model, slot).forward
    getattr(model, slot).forward = lambda *inputs: bent(forward(*inputs))


def by_hook(model, slot, monkeypatch):
    getattr(model, slot).register_forward_hook(lambda part, inputs, result: bent(result))


def check(edit, monkeypatch, name="ocvd", changes_play=True):
    """The edit comes after the player was made and has played."""
    model = toys.model(name)
    player = NeuralQuestioner(model, Decoding("sampling"))
    before = learned(model), played(player)
    edit(model)
    after = learned(model), played(player)
    assert not same_grads(before[0], after[0])
    assert same_play(before[1], after[1]) != changes_play
    monkeypatch.setenv(fast.SWITCH, "1")
    assert same_grads(after[0], learned(model))
    assert same_play(after[1], played(NeuralQuestioner(model, Decoding("sampling"))))


SLOTS = [
    "encoder",
    "guide",
    "state",
    "scaling",
    "attention",
    "decoder",
    "tracker",
    "update",
    "loss",
]


@pytest.mark.parametrize("slot", SLOTS)
@pytest.mark.parametrize(
    "way", [by_subclass, by_patching_the_class, by_patching_the_instance, by_hook]
)
def test_an_edited_part_is_the_one_that_runs(way, slot, monkeypatch):
    def edit(model):
        way(model, slot, monkeypatch)

    if slot == "decoder":  # Squared, its state would grow without end.
        monkeypatch.setitem(globals(), "bent", lambda state: LSTMState(-state.hidden, state.cell))
    check(edit, monkeypatch, changes_play=slot != "loss")


@pytest.mark.parametrize(
    "path",
    [
        "encoder.feature", "attention.merge", "tracker.region", "tracker.turn", "tracker.score",
        "decoder.embed", "decoder.from_context", "decoder.from_word", "decoder.from_memory",
        "decoder.logits",
    ],
)  # fmt: skip
def test_a_layer_that_is_changed_within_a_part_is_the_one_that_runs(path, monkeypatch):
    def edit(model):
        model.get_submodule(path).register_forward_hook(lambda layer, rows, out: (3 * out).sin())

    check(edit, monkeypatch)


@pytest.mark.parametrize("path", ["tracker.region", "decoder.from_memory"])
@pytest.mark.parametrize("change", ["bias", "wrapped", "parametrized"])
def test_a_replaced_layer_is_the_one_that_runs(path, change, monkeypatch):
    def edit(model):
        old = model.get_submodule(path)
        new = nn.Linear(old.in_features, old.out_features, bias=change == "bias")
        if change != "bias":
            new = nn.Sequential(new, nn.ReLU()) if change == "wrapped" else weight_norm(new)
        model.set_submodule(path, new)

    check(edit, monkeypatch)


@pytest.mark.parametrize("module", [attention, trackers])
def test_a_patched_helper_is_the_one_that_runs(module, monkeypatch):
    def sharper(logits, present):
        return layers.masked_softmax(5 * logits, present)

    check(lambda model: monkeypatch.setattr(module, "masked_softmax", sharper), monkeypatch, "vdst")


def test_a_player_follows_weights_that_change_after_it_was_made(monkeypatch):
    check(torch.no_grad()(lambda model: model.decoder.embed.weight.neg_()), monkeypatch)


def test_the_other_parts_stay_fast(monkeypatch):
    model = toys.model("ocvd")
    by_subclass(model, "tracker", monkeypatch)
    twin = fast.accelerated(model)
    assert twin.tracker is model.tracker
    assert type(twin.decoder) is fast.FORMS[Decoder][0]


SOURCE_EDITS = {
    "encoder": ("regions.py", "return (x + y) / 2", "return (x * y) / 2"),
    "state": ("states.py", "(belief + self.score(regions, category)) / 2", "9 * belief"),
    "scaling": ("regions.py", "state[..., None] * initial", "state[..., None].exp() * initial"),
    "attention": ("attention.py", "(o * (o - o_k))", "(o * (o + 9 * o_k))"),
    "decoder": ("decoder.py", "cell_gate.tanh()", "cell_gate.relu()"),
    "tracker": ("trackers.py", "self.turn(h_a).tanh()", "self.turn(h_a).sigmoid()"),
    "update": ("layers.py", "BELIEF_FLOOR = 1e-5", "BELIEF_FLOOR = 0.1"),
    "loss": ("decoder.py", 'reduction="none")', 'reduction="none", label_smoothing=0.2)'),
    # No output shows this one, so only the code itself can.
    "gradient": ("trackers.py", "region(regions.vectors)", "region(regions.vectors.detach())"),
    "step": ("decoding.py", "logits(state.hidden).float()", "logits(state.hidden).float() / 9"),
    "comment": ("trackers.py", "# B, m, d", "# A remark."),
}


def edited_results():
    """In a process of its own, whose `whichone` is a copy. Each edit is imported afresh."""
    folder, results = Path(whichone.__file__).parent / "models", {}
    for name, (file, old, new) in SOURCE_EDITS.items():
        source = (folder / file).read_text("utf-8")
        assert source.count(old) == 1, name
        (folder / file).write_text(source.replace(old, new), "utf-8")
        for module in [m for m in sys.modules if m.startswith(("whichone", "toys", "test_edits"))]:
            del sys.modules[module]
        results[name] = __import__("test_edits").results()
        (folder / file).write_text(source, "utf-8")
    print(json.dumps(results))


def results():
    model, found = toys.model("ocvd"), {}
    for form, switch in [("plain", "1"), ("default", "0")]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv(fast.SWITCH, switch)
            questions, belief = played(NeuralQuestioner(model, Decoding("sampling")))
            found[form] = learned(model).tolist(), questions, belief.tolist()
            found["fast"] = [slot for slot, part in model.named_children() if fast.fast_form(part)]
    return found


def test_an_equation_edited_in_the_source_is_the_one_that_runs(tmp_path):
    skipped = shutil.ignore_patterns("weights", "__pycache__")
    shutil.copytree(Path(whichone.__file__).parent, tmp_path / "whichone", ignore=skipped)
    paths = os.pathsep.join(map(str, [tmp_path, *Path(__file__).parents[:2]]))
    script = "import test_edits; test_edits.edited_results()"
    env = os.environ | {"PYTHONPATH": paths}
    printed = subprocess.check_output([sys.executable, "-B", "-c", script], env=env, cwd=tmp_path)

    def parts(grads, questions, belief):
        return torch.tensor(grads), (questions, torch.tensor(belief))

    unedited = results()
    old_grads, old_play = parts(*unedited["default"])
    for name, found in json.loads(printed).items():
        (grads, play), (plain_grads, plain_play) = parts(*found["default"]), parts(*found["plain"])
        assert same_grads(grads, plain_grads) and same_play(play, plain_play), name
        assert same_grads(grads, old_grads) == (name in ("comment", "step")), name
        assert same_play(play, old_play) == (name in ("comment", "loss", "gradient")), name
        edited = "tracker" if name == "gradient" else name
        assert found["fast"] == [slot for slot in unedited["fast"] if slot != edited], name
