"""The check of a fixed point in every epoch, against dense Jacobians and plain loops."""

import math
import warnings

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import fsolve
from torch import nn
from torchdeq import get_deq
from torchdeq.norm import apply_norm, reset_norm

import gnnviz
from gnnviz import GnnvizError
from gnnviz.convergence.monitor import checks
from gnnviz.convergence.monitor.monitor import Monitor
from gnnviz.graphs.graph import Graph
from tests.own.zoo import Net, evaluated, karate, matrix, trained

DATA = karate()
SPREAD = matrix(DATA.edge_index)
GRAPH = Graph.from_edges(34, DATA.edge_index.T.numpy())
BIAS = 0.05 * DATA.x[:, :3]


def dense_radius(step, state):
    jacobian = torch.autograd.functional.jacobian(step, state).reshape(state.numel(), -1)
    return torch.linalg.eigvals(jacobian).abs().max().item()


def equilibrium(step, shape):
    def gap(z):
        return step(torch.tensor(z).float().view(shape)).flatten().numpy() - z

    return torch.tensor(fsolve(gap, np.zeros(math.prod(shape)), epsfcn=1e-6)).float().view(shape)


def checked(step, start):
    return Monitor(GRAPH).check(1, step, start)


@pytest.fixture(scope="module")
def ramp():
    """The gain rises until the state flips between two values."""
    run, said, radii = gnnviz.watch(Net(), DATA), [], []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for gain in (0.5, 0.7, 0.8, 0.9, 0.96, 1.1, 1.3):

            def step(z, gain=gain):
                return torch.tanh(-gain * SPREAD @ z + BIAS)

            said.append(run.log(loss=1 / gain, fixed_point=(step, torch.zeros(34, 3))))
            said[-1]["warnings"] = [str(w.message) for w in caught if w.category is RuntimeWarning]
            radii.append(dense_radius(step, equilibrium(step, (34, 3))))
    return run, said, radii


def test_the_radius_is_the_equilibriums_and_one_warning_comes_before_the_failure(ramp):
    run, said, radii = ramp
    assert [each["radius"] for each in said] == pytest.approx(radii, rel=2e-3)
    assert [each["converged"] for each in said] == [1, 1, 1, 1, 1, 0, 0]
    assert run.first_failure == 6
    needed = [each["steps_needed"] for each in said]
    assert needed == sorted(needed) and needed[4] < 500 < needed[5] == math.inf
    assert [len(each["warnings"]) for each in said] == [0, 0, 0, 1, 1, 1, 1]
    assert "At epoch 4 the spectral radius is 0.8" in said[-1]["warnings"][0]


def test_the_pictures_are_of_the_plain_loop_and_survive_in_a_file(ramp, tmp_path):
    ramp[0].save(tmp_path / "run.gnnviz")
    z, moves = torch.zeros(34, 3), []
    for _ in range(6):
        moves.append(((z_next := torch.tanh(-0.7 * SPREAD @ z + BIAS)) - z).abs().amax(dim=1))
        z = z_next
    moves = torch.stack(moves) / moves[0].max()
    for run in (ramp[0], gnnviz.open_run(tmp_path / "run.gnnviz")):
        figure = run.show("convergence", epoch=2)
        assert figure.data["radius"] == pytest.approx(ramp[2], rel=2e-3)
        assert figure.data["forward"][1, :6] == pytest.approx(moves.amax(dim=1), rel=1e-4)
        assert figure.data["steps"][:6] == pytest.approx(moves.numpy(), rel=0.08, abs=1e-6)
        backward = run.show("convergence", epoch=2, tab="adjoint").data["residuals"]
        assert backward[-1] / backward[-2] == pytest.approx(ramp[2][1], rel=0.01)
        assert run.first_failure == 6
        assert "first lost at epoch 6\nVerdict: oscillating with period 2" in repr(figure)
        assert run.show("convergence", tab="report").data["states"].shape[1] == 34


@given(st.integers(0, 10**6), st.floats(0.1, 1.6), st.sampled_from(["first", "last", "batch"]))
def test_a_linear_step_in_any_layout(seed, radius, nodes):
    mix = torch.randn(3, 3, generator=torch.Generator().manual_seed(seed))
    mix *= radius / torch.linalg.eigvals(mix).abs().max()
    turn = {"first": lambda z: z, "last": lambda z: z.T, "batch": lambda z: z[None]}[nodes]
    back = (lambda z: z[0]) if nodes == "batch" else turn
    monitor = Monitor(GRAPH)
    monitor.checks.wants_report = lambda _: False
    found = monitor.check(1, lambda z: turn(SPREAD @ back(z) @ mix + BIAS), turn(0 * BIAS))
    assert found.radius == pytest.approx(radius, rel=0.01)
    assert found.converged == (radius < 1) or 0.96 < radius < 1.01
    assert found.forward.codes.shape[1] == 34


def test_steps_needed_is_what_a_loop_takes_even_past_the_limit():
    for rate in (0.6, 0.995):
        found = checked(lambda z, rate=rate: rate * z + 1, torch.zeros(34, dtype=torch.float64))
        assert found.steps_needed == pytest.approx(math.log(1e-4, rate), rel=0.1)
        assert found.converged == (rate == 0.6)


def test_a_fixed_point_that_repels_fails_backward():
    found = checked(lambda z: torch.tanh(1.5 * SPREAD @ z), torch.zeros(34, 2))
    assert (found.forward.settled, found.backward.settled, found.converged) == (True, False, False)
    assert found.radius == pytest.approx(1.5, rel=1e-3)


def test_other_kinds_of_step():
    parts = {"nodes": torch.zeros(34, 3), "whole": torch.zeros(3)}
    found = checked(
        lambda z: {"nodes": 0.5 * z["nodes"] + z["whole"], "whole": 0.8 * z["whole"] + 1}, parts
    )
    assert (found.converged, found.radius) == (True, pytest.approx(0.8, rel=1e-3))
    found = checked(lambda z: 0.7 * SPREAD.numpy() @ z + 1, np.zeros((34, 2)))
    assert (found.converged, found.backward, found.radius) == (
        True,
        None,
        pytest.approx(0.7, rel=1e-3),
    )
    chain = checked(lambda z: torch.cat([torch.ones(1), z[:-1]]), torch.zeros(200))
    assert (chain.converged, chain.steps_needed) == (True, 201)
    with torch.autocast("cpu", torch.bfloat16):
        assert checked(lambda z: torch.tanh(-0.8 * (SPREAD @ z) + BIAS), 0 * BIAS).converged


def test_replays_stay_within_the_budget(monkeypatch):
    monkeypatch.setattr(checks, "BUDGET_BYTES", 10_000)
    monitor = Monitor(GRAPH)
    for epoch in range(1, 41):
        monitor.check(epoch, lambda z: z / 2 + BIAS, 0 * BIAS)
    sizes = [*map(checks.replay_bytes, monitor.checks.by_epoch.values())]
    assert len(sizes) == 40 and 3000 < sum(sizes) <= 10_000 and sizes[-1]


class Equilibrium(nn.Module):
    def __init__(self, paired=False):
        super().__init__()
        self.start, self.inner, self.end = (
            nn.Linear(6, 3),
            nn.Linear(3, 3, bias=False),
            nn.Linear(3, 4),
        )
        apply_norm(self.inner)
        self.solver, self.paired = get_deq(f_tol=1e-7, f_max_iter=60), paired

    def step(self, z, u):
        return torch.tanh(0.5 * self.inner(SPREAD @ z) + u)

    def forward(self, x, edge_index):
        reset_norm(self)
        u, start = (
            nn.functional.dropout(self.start(x), 0.3, self.training) / 4,
            torch.zeros(1, 34, 3),
        )
        if self.paired:
            z = self.solver(lambda z, y: (self.step(z, u), y / 10), (start, torch.ones(1, 2)))[0][
                -1
            ][0]
        else:
            z = self.solver(lambda z: self.step(z, u), start)[0][-1]
        u = None  # so the step is good only while it is being solved
        return self.end(z[0])


@pytest.mark.parametrize("paired", [False, True])
def test_a_torchdeq_model_is_checked_unasked_and_unharmed(paired):
    def call(model):
        return model(DATA.x, DATA.edge_index)

    states, said = [], []
    for watching in (False, True):
        torch.manual_seed(0)
        model = Equilibrium(paired)
        run = watching and gnnviz.watch(model, DATA)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            trained(model, DATA, call, 3, lambda _, run=run: run and said.append(run.log()))
        states.append([*model.state_dict().values(), torch.get_rng_state()])
    assert all(map(torch.equal, *states))
    np.testing.assert_allclose(run.logits(), evaluated(model, call), atol=1e-5)
    x = DATA.x.clone().requires_grad_()
    reset_norm(model)
    z, u = torch.zeros(34, 3), model.start(x) / 4
    for _ in range(80):
        z = model.step(z, u)
    assert said[-1]["radius"] == pytest.approx(
        dense_radius(lambda z: model.step(z, u), z), rel=3e-3
    )
    np.testing.assert_allclose(*run.activations().values(), z.detach(), atol=1e-5)
    first, second = model.end(z)[5].topk(2).values
    expected = torch.autograd.grad(first - second, x)[0].norm(dim=1)
    np.testing.assert_allclose(run.influence(5), expected, atol=1e-6)
    assert "converged at every checked epoch" in repr(run.show("convergence"))


def test_a_check_leaves_the_model_and_the_generators_alone():
    norm, run = nn.BatchNorm1d(3), gnnviz.watch(Net(), DATA)
    before = torch.get_rng_state()
    with pytest.warns(RuntimeWarning, match="does not converge"):
        run.log(fixed_point=(lambda z: nn.functional.dropout(norm(z + BIAS)), 0 * BIAS))
    assert torch.equal(before, torch.get_rng_state()) and norm.num_batches_tracked == 0
    assert "stochastic" in repr(run.show("convergence"))


def test_slips():
    run = gnnviz.watch(Net(), DATA)
    for fixed_point, words in [
        (abs, "must be a pair"),
        ((lambda z: z[1:], BIAS), r"shape \(33, 3\)"),
    ]:
        with pytest.raises(GnnvizError, match=words):
            run.log(fixed_point=fixed_point)
    assert (run.epochs, run.first_failure) == (0, None)
    with pytest.raises(GnnvizError, match="no checked fixed point"):
        run.show("convergence")
