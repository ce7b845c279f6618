"""Choices for a GPU, checked without one."""

import pytest
import torch
import toys

from whichone import hardware
from whichone.players.partners import NeuralAnswerer, NeuralGuesser


@pytest.mark.parametrize(("rank", "cards", "card"), [(3, 1, 0), (3, 2, 1), (3, 8, 3)])
def test_a_process_takes_the_card_that_accelerate_gives_it(monkeypatch, rank, cards, card):
    monkeypatch.setenv("LOCAL_RANK", str(rank))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: cards)
    assert hardware.best_device() == torch.device("cuda", card)


@pytest.mark.parametrize("name", ["oracle", "guesser", "gst"])
def test_no_lstm_runs_under_the_gpus_autocast_which_would_make_it_float16(name):
    model, seen = toys.model(name), []
    for part in model.modules():
        if isinstance(part, torch.nn.LSTM):
            part.register_forward_pre_hook(
                lambda *_: seen.append(torch.is_autocast_enabled("cuda"))
            )
    run = NeuralAnswerer(model).for_every_object if name == "oracle" else NeuralGuesser(model).track
    torch.set_autocast_enabled("cuda", True)  # `torch.autocast` would want to see a GPU.
    try:
        run(toys.dialogues(2))
        assert torch.is_autocast_enabled("cuda")
    finally:
        torch.set_autocast_enabled("cuda", False)
    assert seen == [False]


def test_float32_is_used_where_pytorchs_private_checks_are_gone(monkeypatch):
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported")
    assert not hardware.prefers_bfloat16(torch.device("cpu"), 512)
