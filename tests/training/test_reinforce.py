from dataclasses import replace
from itertools import product
from math import log2

import pytest
import torch
import toys

from whichone.game import Answer, Box, Game, Object, Scene, Turn, View
from whichone.language.phrasing import Reader
from whichone.models.decoding import Decoding
from whichone.players.dialogue import Dialogue
from whichone.players.neural import TeacherForcing
from whichone.training.reinforce import ReinforceObjective
from whichone.training.rewards import GainReward, discounted_returns
from whichone.training.settings import Settings


def test_the_gradient_is_that_of_the_expected_reward_in_a_game_that_can_be_enumerated():
    """Two rounds of six possible questions. A question about the cat gets a yes."""
    model = toys.model("ocvd", words=["a", "cat"])
    questions = ["a?", "cat?", "a a?", "a cat?", "cat a?", "cat cat?"]
    turns = [Turn(q, Answer.YES if "cat" in q else Answer.NO) for q in questions]
    (opening,) = toys.dialogues(1, rounds=0)
    games = [replace(opening, limit=2, turns=pair) for pair in product(turns, repeat=2)]
    rewards = torch.tensor([float(g.turns[0].answer != g.turns[1].answer) for g in games])

    output = TeacherForcing(model).read(games)
    logits = toys.allowed(model.decoder.logits(output.hidden), output.words.position, 3)
    each = logits.log_softmax(1).gather(1, output.words.targets[:, None])[:, 0]
    probs = torch.zeros(len(games)).index_add(0, output.words.game, each).exp()
    assert probs.sum().item() == pytest.approx(1)
    parameters = list(model.parameters())
    truth = torch.autograd.grad(-(probs * rewards).sum(), parameters)

    objective = ReinforceObjective(
        model, [], [], None, Settings(), Decoding("sampling", max_tokens=3)
    )
    expected_loss = sum(
        prob
        * objective.policy_loss([game], discounted_returns(torch.tensor([[0, 0, reward]]), 1.0))
        for prob, game, reward in zip(probs.detach(), games, rewards, strict=True)
    )
    for ours, exact in zip(torch.autograd.grad(expected_loss, parameters), truth, strict=True):
        torch.testing.assert_close(ours, exact, atol=1e-5, rtol=1e-3)
    assert max(gradient.abs().max() for gradient in truth) > 0.01


def test_returns_by_hand():
    assert discounted_returns(torch.tensor([[1.0, 2, 4]]), 0.5).tolist() == [[3, 4, 4]]
    assert discounted_returns(torch.tensor([[1.0, 2, 4]]), 0.0).tolist() == [[1, 2, 4]]


def test_gain_by_hand():
    things = Object(1, "cat", Box(0, 0, 9, 9)), Object(2, "dog", Box(10, 0, 9, 9))
    game = Game(0, Scene(100, 100, things), things[0])
    asked = ["is it a cat?", "is that the cat?", "cat cat?", "is it a cup?"]
    dialogue = Dialogue(View(game.scene), 4, turns=tuple(Turn(q, Answer.YES) for q in asked))
    half_split = 1 + 0.1 * log2(0.1) + 0.9 * log2(0.9)
    earned = GainReward(Reader(), repeat_cost=0.5)([game], [dialogue])
    assert earned[0].tolist() == pytest.approx([half_split, -0.5, -1, 0, 0.5], abs=1e-6)
