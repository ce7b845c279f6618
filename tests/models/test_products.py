"""Wide layers take other paths than the toy models' do, so they are checked against those."""

import pytest
import torch
import toys
from msgspec.structs import replace
from torch.nn import functional as F

from whichone.data.vocabulary import END
from whichone.hardware import WIDE, native_bfloat16
from whichone.models.decoding import Decoding
from whichone.models.folder import build
from whichone.models.products import Linear, for_playing
from whichone.players.neural import NeuralQuestioner
from whichone.training.word_loss import word_loss

CPU = torch.device("cpu")
needs_bfloat16 = pytest.mark.skipif(not native_bfloat16(CPU), reason="The CPU has no bfloat16.")


def wide_model(name):
    toy = toys.model(name, words=toys.WORDS + [f"w{number}" for number in range(WIDE)])
    return build(replace(toy.config, width=WIDE, hidden=WIDE, features=WIDE), toy.vocabulary)


def gradients(model, dialogues, bfloat16=False):
    loss = toys.loss(model, dialogues, bfloat16)
    return [gradient.flatten() for gradient in torch.autograd.grad(loss, list(model.parameters()))]


@pytest.mark.parametrize("shape", [(1,), (64,), (10, 30)])
def test_a_wide_layer_and_its_gradients_are_those_of_a_plain_one(shape):
    torch.manual_seed(0)
    layer, rows = Linear(WIDE, WIDE + 3), torch.randn(*shape, WIDE, requires_grad=True)
    fast, plain = layer(rows), F.linear(rows, layer.weight, layer.bias)
    slope, inputs = torch.randn_like(plain), [rows, *layer.parameters()]
    found = [(result, *torch.autograd.grad(result, inputs, slope)) for result in (fast, plain)]
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(layer.prepared()(rows.detach()), plain)


@pytest.mark.parametrize("bfloat16", [False, pytest.param(True, marks=needs_bfloat16)])
@pytest.mark.parametrize("name", ["vdst", "ocvd"])
def test_a_wide_model_learns_the_same_without_onednn(name, bfloat16, monkeypatch):
    model, dialogues = wide_model(name), toys.dialogues(80, WIDE)
    fast = gradients(model, dialogues, bfloat16)
    monkeypatch.setattr("whichone.models.products._HAS_ONEDNN", False)
    for ours, plain in zip(fast, gradients(model, dialogues), strict=True):
        assert (ours - plain).norm() <= (0.1 if bfloat16 else 1e-3) * plain.norm()


def test_the_rows_that_pad_a_wide_loss_leave_no_trace():
    decoder, outputs = wide_model("vdst").decoder, torch.randn(70, WIDE, requires_grad=True)
    words, rules = torch.randint(END + 1, WIDE, (70,)), torch.randn(70, END + 1)
    logits = decoder.logits(outputs) + F.pad(rules, (0, decoder.logits.out_features - END - 1))
    plain = F.cross_entropy(logits, words, reduction="none")
    inputs = [outputs, *decoder.logits.parameters()]
    found = [
        (loss, *torch.autograd.grad(loss.sum(), inputs))
        for loss in (word_loss(decoder, outputs, words, rules)[0], plain)
    ]
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("method", ["greedy", "beam"])
def test_a_wide_model_asks_the_same_without_onednn(method, monkeypatch):
    model = wide_model("ocvd")

    def ask():
        return NeuralQuestioner(model, Decoding(method, 3), False).ask(toys.dialogues(9, WIDE))

    fast = ask()
    monkeypatch.setattr("whichone.models.products._HAS_ONEDNN", False)
    assert fast == ask()
    assert len(set(fast)) > 1


@needs_bfloat16
def test_int8_stays_close_and_ignores_batch_mates():
    torch.manual_seed(0)
    weight, bias = (torch.randn(300, WIDE) / 10).bfloat16(), torch.randn(300).bfloat16()
    weight[-1], bias[-1] = 0, -torch.inf  # A word of padding.
    rows = torch.randn(50, WIDE).tanh()
    rows[0], rows[1] = 1, -1
    multiply = for_playing(weight, bias)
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
