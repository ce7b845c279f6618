"""The models against the papers' equations, written apart for one game at a time."""

from collections import Counter
from random import Random

import pytest
import torch
import toys
from torch import nn
from torch.nn import functional as F

from whichone.data.vocabulary import ANSWER_TOKENS, START
from whichone.experiments.plain import PrintedVDST
from whichone.game import Answer, Box, Object, Scene, View
from whichone.models import fast
from whichone.models.build import build
from whichone.models.config import QuestionerConfig
from whichone.models.guide import pointed_categories, random_categories
from whichone.models.inputs import DialogueBatch, encode_objects, geometry
from whichone.players.neural import TeacherForcing
from whichone.players.partners import NeuralGuesser

YES, NO, NA = Answer


def spatial(box, width, height):
    x, y, w, h = box
    return [
        *(2 * x / width - 1, 1 - 2 * (y + h) / height, 2 * (x + w) / width - 1, 1 - 2 * y / height),
        *((2 * x + w) / width - 1, 1 - (2 * y + h) / height, 2 * w / width, 2 * h / height),
    ]


def plain_questioner(model, dialogue, name):
    """Word logits and final belief, by VDST eqs. 2 to 7 and OCVD eqs. 1 to 12."""
    scene, decoder, d = dialogue.view.scene, model.decoder, model.config.width
    labels = [thing.label for thing in scene.objects]
    m, ids = len(labels), torch.tensor([model.vocabulary.label_id(label) for label in labels])
    p = torch.tensor([spatial(t.box, scene.width, scene.height) for t in scene.objects])
    encode = model.encoder
    f = torch.tensor(dialogue.view.features) if model.config.features else encode.label(ids)
    if name.startswith("ocvd"):
        first = (
            encode.feature_norm(encode.feature(f)) + encode.position_norm(encode.position(p))
        ) / 2
    else:
        weight = torch.cat([encode.feature.weight, encode.position.weight], 1)
        first = F.silu(torch.cat([f, p], 1) @ weight.T + encode.feature.bias + encode.position.bias)

    cell = nn.LSTMCell(1, model.config.hidden)
    weights = {
        "weight_ih": torch.cat([decoder.from_context.weight, decoder.from_word.weight], 1),
        "weight_hh": decoder.from_memory.weight,
        "bias_ih": decoder.from_context.bias,
        "bias_hh": torch.zeros_like(decoder.from_context.bias),
    }
    ranked, index, nofind = [label for label, _ in Counter(labels).most_common()], 0, True
    pi, state, word, logits = torch.full((m,), 1 / m), None, START, []
    for turn in dialogue.turns:
        scale, extra = pi, []
        if name in ("baseline", "vdst-no-state"):
            scale = torch.ones(m)
        elif name in ("ocvd", "ocvd-no-similarity"):
            extra = [model.guide.category.weight[model.vocabulary.label_id(ranked[index])]]
            score = (first @ extra[0] / d**0.5).softmax(0)
            scale = ((pi + score) / 2 if name == "ocvd" else pi).softmax(0)
        o = scale[:, None] * first
        if name in ("baseline", "vdst-no-osda"):
            v = o.mean(0)
        else:
            differences = torch.stack([torch.cat([a * (a - b) for b in o]) for a in o])  # m x md
            w = model.attention.weight[:m].permute(0, 2, 1).reshape(m * d, -1)
            v = model.attention.merge(((differences @ w / d**0.5).softmax(0).T @ o).flatten())
        for following in model.vocabulary.encode(turn.question):
            inputs = torch.cat([v, *extra, decoder.embed.weight[word]])
            state = torch.func.functional_call(cell, weights, (inputs, state))
            logits.append(decoder.logits(state[0]))
            word = following
        word = ANSWER_TOKENS[turn.answer]
        if name not in ("baseline", "vdst-no-state"):
            h = torch.cat([state[0], decoder.embed.weight[word]])
            match = model.tracker.region(o).tanh() * model.tracker.turn(h).tanh()
            pi = pi * (model.tracker.score(match)[:, 0] / d**0.5).softmax(0) + 1e-5
            pi = pi / pi.sum()
        nofind = nofind and turn.answer is not YES
        index = min(index + nofind, len(ranked) - 1)
    return torch.stack(logits), pi


@pytest.mark.parametrize("features", [0, 5])
@pytest.mark.parametrize(
    "name",
    [
        "vdst",
        "ocvd",
        "baseline",
        "vdst-no-state",
        "vdst-no-osda",
        "ocvd-no-similarity",
        "ocvd-no-category",
    ],
)
def test_forward_pass_and_gradients_equal_the_plain_equations(name, features, either_form):
    model, dialogues = toys.model(name, features), toys.dialogues(5, features)
    output = TeacherForcing(model).read(dialogues)
    logits, words = model.decoder.logits(output.hidden), output.words
    our_loss = plain_loss = 0
    for game, dialogue in enumerate(dialogues):
        plain_logits, plain_belief = plain_questioner(model, dialogue, name)
        own = words.game == game
        our_logits = logits[own][(words.round[own] * 12 + words.position[own]).argsort()]
        our_belief = output.beliefs[game, -1, : len(plain_belief)]
        torch.testing.assert_close(our_logits, plain_logits, atol=1e-4, rtol=1e-4)
        torch.testing.assert_close(our_belief, plain_belief, atol=1e-5, rtol=1e-4)
        our_loss += our_logits.logsumexp(1).sum() + our_belief[0].log()
        plain_loss += plain_logits.logsumexp(1).sum() + plain_belief[0].log()
    # The unknown label's row is never looked up here, so it has no gradient on either side.
    parameters = list(model.parameters())
    found, plain = (torch.autograd.grad(loss, parameters) for loss in (our_loss, plain_loss))
    for ours, theirs in zip(found, plain, strict=True):
        assert theirs.abs().max() > 0
        torch.testing.assert_close(ours, theirs, atol=2e-4 * (1 + theirs.abs().max()), rtol=0)


def test_the_yardstick_of_bench_is_the_same_model():
    config = QuestionerConfig(width=8, hidden=8, regions=4, features=5)
    model = build(config, toys.model("vdst").vocabulary).requires_grad_(False)
    for name, weight in model.named_parameters():
        weight *= 60 if name == "attention.weight" else 4
    encoder, decoder, tracker = model.encoder, model.decoder, model.tracker
    printed = PrintedVDST(config, len(model.vocabulary.words))
    weights = {
        "mlp.weight": torch.cat([encoder.feature.weight, encoder.position.weight], 1),
        "mlp.bias": encoder.feature.bias + encoder.position.bias,
        "w.weight": model.attention.weight.transpose(0, 1).flatten(1),
        "decoder.weight_ih_l0": torch.cat(
            [decoder.from_context.weight, decoder.from_word.weight], 1
        ),
        "decoder.weight_hh_l0": decoder.from_memory.weight,
        "decoder.bias_ih_l0": decoder.from_context.bias,
        "decoder.bias_hh_l0": torch.zeros(32),
    }
    printed.load_state_dict(weights, strict=False)
    printed.join_glimpses, printed.embedding = model.attention.merge, decoder.embed
    printed.u, printed.v, printed.to_score = tracker.region, tracker.turn, tracker.score
    printed.to_words = decoder.logits

    view = View(toys.scene(Random(0), objects=4), torch.rand(4, 5).numpy())
    objects = encode_objects([view], model.vocabulary, torch.device("cpu"), features=True)
    batch = DialogueBatch(
        torch.randint(8, 15, (1, 3, 2)), torch.tensor([[4, 3, 5]]), torch.full((1, 3), 2)
    )
    output = model(model.encode(objects), batch, torch.zeros(1, 3, 1))
    regions = torch.cat([objects.features, objects.spatial], -1)
    logits = printed(regions, output.words.inputs.view(3, 2, 1), batch.answers.T, greedy=False)
    torch.testing.assert_close(
        logits.flatten(0, 2), decoder.logits(output.hidden), atol=1e-4, rtol=1e-4
    )


def test_the_loss_of_hand_worked_logits(either_form):
    """The first two words tie for likeliest, so each is half right. The mask rules one out."""
    to_logits, loss = nn.Linear(6, 3), fast.accelerated(toys.model("vdst")).loss
    to_logits.bias.data = torch.tensor([2.0, 2.0, 1.0]).log()
    nll, correct = loss(to_logits, torch.zeros(3, 6), torch.arange(3))
    assert (-nll).exp().tolist() == pytest.approx([0.4, 0.4, 0.2])
    assert correct.tolist() == [0.5, 0.5, 0]
    mask = torch.full((2, 1), -torch.inf)
    nll, correct = loss(to_logits, torch.zeros(2, 6), torch.tensor([1, 2]), mask)
    assert (-nll).exp().tolist() == pytest.approx([2 / 3, 1 / 3])
    assert correct.tolist() == [1, 0]


def test_a_batch_without_a_word_leaves_the_belief_uniform(either_form):
    output = TeacherForcing(toys.model("vdst")).read(toys.dialogues(2, rounds=0))
    assert not len(output.hidden)
    assert torch.equal(output.beliefs[:, -1], output.beliefs[:, 0])


@pytest.mark.parametrize("name", ["vdst", "ocvd", "ocvd-plus"])
def test_bfloat16_keeps_the_direction_of_every_gradient(name, either_form):
    model, dialogues = toys.model(name), toys.dialogues(12)
    if name != "ocvd-plus":
        model.tracker.region.weight.data /= (
            100  # Eq. 6's inputs are this small at the paper's size.
        )

    def gradients(bfloat16):
        loss = toys.loss(model, dialogues, bfloat16)
        found = torch.autograd.grad(loss, list(model.parameters()), allow_unused=True)
        return [gradient.flatten() for gradient in found if gradient is not None and gradient.any()]

    for exact, rounded in zip(gradients(False), gradients(True), strict=True):
        assert exact @ rounded / (exact.norm() * rounded.norm()) > 0.98


@pytest.mark.parametrize("name", ["guesser", "gst", "gst-plus"])
def test_a_guess_does_not_depend_on_padding_or_batch_mates(name):
    guesser = NeuralGuesser(toys.model(name))
    dialogues = toys.dialogues(6) + toys.dialogues(1, rounds=0)
    for dialogue, together in zip(dialogues, guesser.believe(dialogues), strict=True):
        assert together == pytest.approx(guesser.believe([dialogue])[0], abs=1e-5)
        assert sum(together) == pytest.approx(1)


def test_the_guesser_reads_the_dialogue_as_one_stream():
    model, (dialogue,) = toys.model("guesser"), toys.dialogues(1, rounds=3)
    tokens = [START]
    for turn in dialogue.turns:
        tokens += [*model.vocabulary.encode(turn.question), ANSWER_TOKENS[turn.answer]]
    summary = model.lstm(model.embed(torch.tensor(tokens)))[0][-1]
    objects = encode_objects([dialogue.view], model.vocabulary, torch.device("cpu"))
    candidates = model.candidate(torch.cat([model.category(objects.labels), objects.spatial], -1))
    expected = (candidates[0] @ summary).softmax(0).tolist()
    assert NeuralGuesser(model).believe([dialogue])[0] == pytest.approx(expected, abs=1e-5)


def test_spatial_vector_and_order_of_hand_worked_boxes():
    boxes = [("cup", 0, 0, 50, 25), ("cup", 60, 60, 10, 10), ("dog", 0, 90, 5, 5)]
    view = View(Scene(100, 100, tuple(Object(i, b[0], Box(*b[1:])) for i, b in enumerate(boxes))))
    objects = encode_objects([view], toys.model("vdst").vocabulary, torch.device("cpu"))
    assert objects.spatial[0, 0].tolist() == [-1, 0.5, 0, 1, -0.5, 0.75, 1, 0.5]
    # From the left, the bottom and the smallest, then the reverse.
    places = geometry(objects, layout=True)[0, :, -18:].view(3, 6, 3).argmax(2)
    assert places.tolist() == [[0, 1, 1, 1, 0, 0], [1, 0, 0, 0, 1, 1], [0] * 6]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([], "cup"),
        ([NO, NO], "cup dog cat"),
        ([NA, YES, NO, NO], "cup dog dog dog dog"),
        ([YES, NO], "cup cup cup"),
        ([NO, NO, NO, NO, YES], "cup dog cat cat cat cat"),
    ],
)
def test_the_category_pointer_on_hand_worked_dialogues(answers, expected):
    # The dog and the cat tie, and the dog is the earlier region.
    labels = ["dog", "cup", "cat", "cup", "cat", "dog", "cup"]
    assert pointed_categories(labels, answers) == expected.split()


def test_the_random_category_is_drawn_anew_each_round_and_evenly():
    draws = [random_categories(["a", "b", "b", "c"], [NO, YES], str(seed)) for seed in range(900)]
    assert all(800 < count < 1000 for count in Counter(c for d in draws for c in d).values())
    assert 230 < sum(first == second for first, second, _ in draws) < 370
