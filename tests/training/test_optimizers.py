import pytest
import torch
from torch import nn

from whichone.training.optimizers import divide_gradients, make_optimizer
from whichone.training.settings import Settings


@pytest.mark.parametrize("name", ["adam", "muon", "sgd"])
@pytest.mark.parametrize("promised", [True, False])
def test_dividing_within_a_step_is_dividing_before_it(name, promised):
    def trained(within):
        torch.manual_seed(0)
        layer = nn.Linear(37, 21)
        optimizer = make_optimizer(layer, Settings(optimizer=name, learning_rate=0.1), {})
        assert optimizer._step_supports_amp_scaling
        optimizer._step_supports_amp_scaling = promised or not within
        for divisor in (3.0, 50.0, 0.5):
            for weight in layer.parameters():
                weight.grad = torch.randn_like(weight) / (1 if within else divisor)
            divide_gradients(optimizer, divisor if within else 1.0)
            optimizer.step()
        return list(layer.parameters())

    torch.testing.assert_close(trained(within=True), trained(within=False))
