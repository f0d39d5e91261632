"""Whatever a user's step and start are made of, they work and are left as they were."""

import copy
import random
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

from gnnviz.convergence.diagnosis.diagnose import diagnose
from gnnviz.errors import GnnvizError


def halve(z):
    return 0.5 * z + 1


STARTS = {
    "scalar tensor": torch.tensor(0.0),
    "vector": torch.zeros(4),
    "three axes": torch.zeros(4, 3, 2).double(),
    "wide": torch.zeros(2, 70),
    "integers": torch.arange(4),
    "booleans": torch.ones(4, dtype=torch.bool),
    "transposed": torch.arange(6.0).reshape(2, 3).T,
    "expanded": torch.zeros(1).expand(4, 2),
    "parameter": nn.Parameter(torch.zeros(4, 2)),
    "inside a graph": 2 * torch.ones(4, requires_grad=True),
    "float": 0.0,
    "list": [[0, 1], [2, 3]],
    "integer array": np.arange(4),
    "read-only array": np.broadcast_to(np.float32(1), (4, 2)),
}


@pytest.mark.parametrize("name", STARTS)
def test_any_start(name):
    report = diagnose(halve, STARTS[name])
    assert report.verdict == "converged"
    assert report.spectral_radius == pytest.approx(0.5)


def descend(z):
    z = z.detach().requires_grad_()
    return z - 0.25 * torch.autograd.grad(((z - 1) ** 2).sum(), z)[0]


STEPS = {
    "in place": lambda z: z.mul_(0.5).add_(1),
    "returns NumPy": lambda z: halve(z.numpy()),
    "returns float64 NumPy": lambda z: halve(z.double().numpy()),
    "through NumPy": lambda z: torch.from_numpy(halve(z.detach().numpy())),
    "one output buffer": partial(lambda out, z: out.copy_(halve(z.detach())), torch.zeros(60, 3)),
    "no_grad": torch.no_grad()(halve),
    "inference mode": torch.inference_mode()(halve),
    "partly detached": lambda z: 0.1 * z + 0.4 * z.detach() + 1,
    "detached at one node": lambda z: 0.2 * z + 1 + 0.3 * z.detach() * (torch.eye(60)[:, :1]),
    "differentiates inside": descend,
}


@pytest.mark.parametrize("name", STEPS)
def test_any_step_gets_its_true_radius(name):
    start = torch.zeros(60, 3)
    report = diagnose(STEPS[name], start)
    assert report.verdict == "converged"
    assert report.spectral_radius == pytest.approx(0.5, rel=1e-3)
    assert not start.any()


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_the_caller_may_have_turned_gradients_off(mode):
    with mode():
        layer = nn.Linear(3, 3)
        layer.weight.copy_(0.5 * torch.eye(3))
        report = diagnose(layer, torch.zeros(5, 3))
        assert not torch.is_grad_enabled()
    assert report.spectral_radius == pytest.approx(0.5, rel=1e-3)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3), nn.Dropout(0.3))
        self.register_buffer("total", torch.zeros(()))
        self.calls = 0

    def forward(self, z):
        self.calls += 1
        self.total = self.total + 1
        self.last = z
        with torch.enable_grad():
            self.layers(z.detach()).sum().backward()
        return self.layers(z)


class Trainer:
    def __init__(self, model):
        self.parts = {"model": [model]}

    def __call__(self, z):
        return self.parts["model"][0].forward(z)


def through_a_global(model):
    return eval("lambda z: (lambda: model(z))()", {"model": model})


HOLDERS = {
    "itself": lambda model: model,
    "closure": lambda model: lambda z: model(z),
    "bound method": lambda model: model.forward,
    "partial": lambda model: partial(Block.forward, model),
    "default": lambda model: lambda z, net=model: net(z),
    "object": Trainer,
    "global": through_a_global,
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_the_model_is_left_as_it_was(holder):
    model = Block()
    linear = model.layers[0]
    linear.weight.grad = torch.ones(3, 3)
    before = copy.deepcopy(model.state_dict())
    assert diagnose(HOLDERS[holder](model), torch.eye(6, 3), max_steps=5).verdict == "stochastic"
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)
    assert (model.training, model.calls, hasattr(model, "last")) == (True, 0, False)
    assert linear.bias.grad is None
    assert (linear.weight.grad == 1).all()


def test_a_backward_pass_that_is_waiting_still_works():
    norm = nn.BatchNorm1d(3)
    loss = (norm(torch.eye(6, 3)) ** 3).sum()
    diagnose(norm, torch.eye(6, 3), max_steps=5)
    loss.backward()
    assert norm.num_batches_tracked == 1


def test_tensors_and_generators_are_restored_even_after_an_error():
    generator, rng = torch.Generator().manual_seed(0), np.random.default_rng(0)
    tensor, array = torch.zeros(3), np.zeros(3)

    def draw():
        legacy = np.random.rand()  # noqa: NPY002
        own = torch.rand(1, generator=generator).item(), rng.random()
        return torch.rand(1).item(), legacy, random.random(), *own

    def step(z):
        tensor.add_(sum(draw()))
        array[:] += 1
        if array[0] == 4:
            raise KeyError("boom")
        return z + 1

    def states():
        legacy = np.random.get_state()  # noqa: NPY002
        streams = torch.get_rng_state().tolist(), generator.get_state().tolist()
        return *streams, legacy[1].tolist(), legacy[2], random.getstate(), rng.bit_generator.state

    before = states()
    with pytest.raises(GnnvizError, match="KeyError at iteration 4: 'boom'") as caught:
        diagnose(step, torch.zeros(3))
    assert isinstance(caught.value.__cause__, KeyError)
    assert states() == before
    assert not tensor.any()
    assert not array.any()


def test_other_starts_that_raise_do_not_count():
    def step(z):
        assert (z >= 0).all()
        return halve(z)

    report = diagnose(step, np.zeros(9))
    assert report.verdict == "converged"
    assert "left the step's domain" in report.evidence


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"step": lambda z: z + 1 if z[0, 0] < 2 else z.T}, r"iteration 3.*\(2, 3\).*\(3, 2\)"),
        ({"step": lambda z: None}, "iteration 1, step returned NoneType"),
        ({"step": lambda z: (z, 0.1)}, "returned tuple"),
        ({"step": lambda z: z * 1j}, "real numbers"),
        ({"step": 3}, "must be a function"),
        ({"start": "abc"}, "start must be"),
        ({"start": None}, "start must be"),
        ({"start": torch.zeros(2, dtype=torch.cfloat)}, "real numbers"),
        ({"start": torch.zeros(0, 3)}, "empty"),
        ({"start": np.array([np.nan])}, "NaN"),
        ({"max_steps": 0}, "max_steps"),
        ({"max_steps": 2.5}, "max_steps"),
        ({"max_steps": 10**9}, "max_steps"),
        ({"tolerance": 0}, "tolerance"),
        ({"tolerance": float("nan")}, "tolerance"),
        ({"tolerance": "1e-3"}, "tolerance"),
        ({"solver": "newton"}, "plain, damped, anderson, broyden"),
        ({"budget": 0}, "budget"),
        ({"start": (torch.zeros(3), torch.zeros(2)), "step": lambda z: z[0]}, "same parts"),
        ({"start": {"h": torch.zeros(3)}, "step": lambda z: {"h": z["h"][1:]}}, r"state\['h'\]"),
        ({"edges": [[0, 1], [1, 2], [2, 0]]}, "Transpose"),
        ({"edges": [[0, 1], [1]]}, "2×M"),
        ({"edges": torch.tensor([[0], [3]])}, "node 3"),
        ({"edges": [[0], [-1]]}, "node -1"),
        ({"edges": [[0], [0.5]]}, "whole numbers"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(GnnvizError, match=message):
        diagnose(**{"step": halve, "start": torch.zeros(3, 2)} | arguments)
