"""Each fast form against its plain form. Wide layers take other paths than the toy models' do."""

from unittest.mock import Mock

import pytest
import torch
import toys
from msgspec.structs import replace
from torch import nn
from torch.nn import functional as F

from whichone.data.vocabulary import END
from whichone.hardware import WIDE, native_bfloat16
from whichone.models import fast
from whichone.models.build import build
from whichone.models.decoding import Decoding, Stepper
from whichone.models.fast import operators, prefixes
from whichone.models.fast.products import WideLinear
from whichone.models.part import Part
from whichone.play.agents import load_agent
from whichone.players.neural import NeuralQuestioner
from whichone.players.partners import NeuralAnswerer, NeuralGuesser

GENERATOR_PARTS = [part for part in fast.FORMS if issubclass(part, Part)]
CPU = torch.device("cpu")
needs_bfloat16 = pytest.mark.skipif(not native_bfloat16(CPU), reason="The CPU has no bfloat16.")


def wide_model(name):
    toy = toys.model(name, words=toys.WORDS + [f"w{number}" for number in range(WIDE)])
    return build(replace(toy.config, width=WIDE, hidden=WIDE, features=WIDE), toy.vocabulary)


def loss_and_grads(model, dialogues, bfloat16=False):
    loss = toys.loss(model, dialogues, bfloat16)
    return [loss.detach(), *torch.autograd.grad(loss, list(model.parameters()))]


@pytest.mark.parametrize("part", fast.FORMS, ids=lambda part: part.__name__)
def test_each_fast_form_is_for_its_part_as_it_now_stands(part):
    """After editing a part, edit its form to match and put its digest in `FORMS`, or remove it."""
    assert fast.FORMS[part][1] == fast.source_digest(part)
    assert fast.source_digest(Stepper) == fast.STEPPER_DIGEST


@pytest.mark.parametrize("part", GENERATOR_PARTS, ids=lambda part: part.__name__)
def test_each_fast_form_alone_gives_the_plain_loss_gradients_and_questions(part, monkeypatch):
    name = {"FeatureFusion": "ocvd", "MeanPooling": "vdst-no-osda"}.get(part.__name__, "vdst")
    model, dialogues = toys.model(name), toys.dialogues(8)
    monkeypatch.setattr(fast, "FORMS", {part: fast.FORMS[part]})
    assert fast.FORMS[part][0] in map(type, fast.accelerated(model).children())
    found, asked = loss_and_grads(model, dialogues), NeuralQuestioner(model).ask(dialogues)
    monkeypatch.setenv(fast.SWITCH, "1")
    assert list(fast.accelerated(model).children()) == list(model.children())
    torch.testing.assert_close(found, loss_and_grads(model, dialogues), atol=1e-4, rtol=1e-4)
    assert asked == NeuralQuestioner(model).ask(toys.dialogues(8))


@pytest.mark.parametrize("width", [8, WIDE])
@pytest.mark.parametrize("name", ["oracle", "guesser", "gst", "gst-plus"])
def test_partners_that_read_each_prefix_once_give_what_a_plain_lstm_does(name, width, monkeypatch):
    toy = toys.model(name)
    model = toy if width == 8 else build(replace(toy.config, width=width), toy.vocabulary)
    dialogues = [*toys.dialogues(prefixes.FEWEST_ROWS), *toys.dialogues(2, rounds=0)]
    spy = Mock(wraps=prefixes.read_prefixes)
    monkeypatch.setattr(prefixes, "read_prefixes", spy)

    @torch.no_grad()
    def result():
        if name == "oracle":
            return NeuralAnswerer(model).for_every_object(dialogues)
        return NeuralGuesser(model).track(dialogues).by_round

    found = result()
    monkeypatch.setenv(fast.SWITCH, "1")
    torch.testing.assert_close(found, result(), atol=1e-5, rtol=1e-4)
    assert spy.call_count == 1


@pytest.mark.parametrize("shape", [(1,), (64,), (10, 30)])
def test_a_wide_layer_and_its_gradients_are_those_of_a_plain_one(shape):
    torch.manual_seed(0)
    layer, rows = WideLinear(WIDE, WIDE + 3), torch.randn(*shape, WIDE, requires_grad=True)
    wide, plain = layer(rows), F.linear(rows, layer.weight, layer.bias)
    grad, inputs = torch.randn_like(plain), [rows, *layer.parameters()]
    found = [(result, *torch.autograd.grad(result, inputs, grad)) for result in (wide, plain)]
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)
    with torch.no_grad():
        torch.testing.assert_close(layer(rows), plain)


@pytest.mark.parametrize("bfloat16", [False, pytest.param(True, marks=needs_bfloat16)])
@pytest.mark.parametrize("name", ["vdst", "ocvd"])
def test_a_wide_model_learns_as_its_plain_equations_do(name, bfloat16, monkeypatch):
    model, dialogues = wide_model(name), toys.dialogues(80, WIDE)
    found = loss_and_grads(model, dialogues, bfloat16)
    monkeypatch.setenv(fast.SWITCH, "1")
    for ours, plain in zip(found, loss_and_grads(model, dialogues), strict=True):
        assert (ours - plain).norm() <= (0.1 if bfloat16 else 1e-3) * plain.norm()


def test_the_rows_and_words_that_pad_a_wide_loss_leave_no_trace():
    model, hidden = wide_model("vdst"), torch.randn(70, WIDE, requires_grad=True)
    to_logits = nn.Linear(WIDE, 41)
    words, mask, weights = torch.randint(41, (70,)), torch.randn(70, END + 1), torch.randn(70)
    found = []
    for loss in (fast.accelerated(model).loss, model.loss):
        nll, correct = loss(to_logits, hidden, words, mask)
        grads = torch.autograd.grad(nll @ weights, [hidden, *to_logits.parameters()])
        found.append((nll, correct, *grads))
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("method", ["greedy", "beam", "sampling"])
@pytest.mark.parametrize("name", ["wide", "vdst", "ocvd", "ocvd-plus"])
def test_the_plain_equations_ask_the_same(name, method, monkeypatch):
    model = wide_model("ocvd") if name == "wide" else load_agent(name).questioner.model

    def ask():
        dialogues = toys.dialogues(9, model.config.features)
        for number, dialogue in enumerate(dialogues):
            dialogue.id = number
        return NeuralQuestioner(model, Decoding(method, 3), bfloat16=False).ask(dialogues)

    asked = ask()
    monkeypatch.setenv(fast.SWITCH, "1")
    assert asked == ask()
    assert len(set(asked)) > 1


@needs_bfloat16
def test_int8_stays_close_and_ignores_batch_mates():
    assert operators.has_int8() and operators.has_onednn()
    torch.manual_seed(0)
    weight, bias = (torch.randn(300, WIDE) / 10).bfloat16(), torch.randn(300).bfloat16()
    weight[-1], bias[-1] = 0, -torch.inf  # A word of padding.
    rows = torch.randn(50, WIDE).tanh()
    rows[0], rows[1] = 1, -1
    multiply = operators.int8_linear(weight, bias)
    exact = F.linear(rows, weight.float(), bias.float())
    error = (multiply(rows) - exact)[:, :-1]
    assert (error.norm(dim=1) < 0.01 * exact[:, :-1].norm(dim=1)).all()
    assert (multiply(rows)[:, -1] == -torch.inf).all()
    rows[2] /= 50
    assert torch.equal(multiply(rows[2:3]), multiply(rows)[2:3])


@needs_bfloat16
def test_a_wide_model_in_low_precision_shows_the_same_beliefs():
    model, (dialogue,) = wide_model("ocvd"), toys.dialogues(1, WIDE, rounds=3)
    low, full = (NeuralQuestioner(model, bfloat16=on).inspect(dialogue) for on in (True, False))
    assert low[-1].belief == pytest.approx(full[-1].belief, abs=1e-3)


@pytest.fixture
def operators_tried_anew():
    trials = operators.has_onednn, operators.has_int8, operators.has_activation_grads
    for trial in trials:
        trial.cache_clear()
    yield trials
    for trial in trials:
        trial.cache_clear()


def _changed_signature(*arguments, **options):
    raise RuntimeError("Expected at most 3 arguments")


@pytest.mark.parametrize("fate", ["gone", "changed", "wrong"])
@pytest.mark.parametrize("bfloat16", [False, pytest.param(True, marks=needs_bfloat16)])
def test_a_wide_model_learns_and_plays_without_the_private_operators(
    fate, bfloat16, monkeypatch, operators_tried_anew
):
    model = wide_model("ocvd")
    with monkeypatch.context() as plain:
        plain.setenv(fast.SWITCH, "1")
        expected = loss_and_grads(model, toys.dialogues(9, WIDE))
        asked = NeuralQuestioner(model, bfloat16=False).ask(toys.dialogues(9, WIDE))

    class Namespace:
        def __getattr__(self, name):
            if fate == "gone":
                raise AttributeError(name)
            return _changed_signature if fate == "changed" else lambda *_, **__: torch.ones(8, 8)

    for namespace in ("mkldnn", "onednn", "aten"):
        monkeypatch.setattr(torch.ops, namespace, Namespace())
    assert not any(trial() for trial in operators_tried_anew)
    found = loss_and_grads(model, toys.dialogues(9, WIDE), bfloat16)
    for ours, exact in zip(found, expected, strict=True):
        assert (ours - exact).norm() <= (0.1 if bfloat16 else 1e-3) * exact.norm()
    questions = NeuralQuestioner(model, bfloat16=bfloat16).ask(toys.dialogues(9, WIDE))
    assert all(questions) if bfloat16 else questions == asked
