import subprocess
import sys

import pytest
import torch

from gnnviz.errors import GnnvizError
from gnnviz.training.optimisers import Adagrad, Adam, Rprop


@pytest.mark.parametrize(
    ("kind", "peer"),
    [
        (Adam, lambda w: torch.optim.Adam(w, lr=0.1, weight_decay=0.01, fused=True)),
        (Adagrad, lambda w: torch.optim.Adagrad(w, lr=0.1, weight_decay=0.01, fused=True)),
        (Rprop, lambda w: torch.optim.Rprop(w, lr=0.1, step_sizes=(1e-6, 1))),
    ],
)
def test_steps_equal_those_of_torchs_classes_and_pass_over_weights_without_a_gradient(kind, peer):
    ours, theirs = ([torch.linspace(-1, 2, n).requires_grad_() for n in (40, 3)] for _ in range(2))
    optimiser, other = kind(ours, 0.1, 0 if kind is Rprop else 0.01), peer(theirs)
    for step in range(12):
        optimiser.forget_gradients()
        other.zero_grad()
        for weights in (ours, theirs):
            sum(each.sin().sum() for each in weights[: 1 + step % 2]).backward()
        optimiser.step()
        other.step()
    torch.testing.assert_close(ours, theirs, atol=0, rtol=0)


@pytest.mark.parametrize(
    ("gradient", "advice"),
    [(torch.ones(2).to_sparse(), "sparse=False"), (torch.ones(2, dtype=torch.cfloat), "rprop")],
)
def test_a_gradient_that_the_fused_step_cannot_take_gets_advice(gradient, advice):
    weights = torch.ones(2, dtype=gradient.dtype, requires_grad=True)
    weights.grad = gradient
    with pytest.raises(GnnvizError, match=advice):
        Adam([weights], 0.1).step()


def test_training_imports_nothing_slow_that_it_does_not_use():
    code = (
        "import sys, gnnviz;"
        "[gnnviz.train('karate', name, epochs=1) for name in ('gcn', 'mpnn', 'gnn-linear')];"
        "print({'torch._dynamo', 'sympy', 'scipy.interpolate', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
