"""Steps as IGNN, EIGNN and torchdeq write them, against dense Jacobians and exact gradients."""

import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.data import Data
from torchdeq import get_deq

from gnnviz import GnnvizError, diagnose
from gnnviz.convergence.diagnosis.report import Report

GRAPH = nx.florentine_families_graph()
N, C = len(GRAPH), 4
LINKS = torch.tensor(nx.to_numpy_array(GRAPH))
EDGES = LINKS.nonzero().T
S = (LINKS + torch.eye(N)) / torch.outer(LINKS.sum(0) + 1, LINKS.sum(0) + 1).sqrt()
X, W = (
    torch.randn(shape, generator=torch.Generator().manual_seed(0), dtype=torch.float64)
    for shape in ((C, N), (C, C))
)


def jacobian(step, state):
    return torch.autograd.functional.jacobian(step, state).reshape(state.numel(), -1)


def radius(matrix):
    return torch.linalg.eigvals(matrix).abs().max().item()


def flipping(z):
    return torch.tanh(-1.3 * S @ z + 0.05 * X.T)


def test_ignn_keeps_its_channels_first_and_its_hub_is_blamed_by_name(tmp_path):
    def step(z):
        return torch.relu(0.1 * W.abs() @ z @ LINKS + X)

    report = diagnose(step, torch.zeros_like(X), edges=GRAPH, max_steps=100)
    assert (report.verdict, report.node_count) == ("diverging", N)
    assert report.spectral_radius == pytest.approx(radius(jacobian(step, report.state)))
    assert list(GRAPH)[report.culprits[0]] == "Medici"
    assert "axis 1 of the state (4 × 15)" in report.assumed
    report.save(tmp_path / "report.json")
    loaded = Report.load((tmp_path / "report.json").read_bytes())
    assert str(loaded) == str(report)
    assert dict(loaded.rows())["Nodes to blame"].startswith("Medici, ")
    assert loaded._figure()._payload.values["graph"]["names"] == list(GRAPH)


def test_eignn_reaches_its_closed_form_with_the_residuals_of_a_plain_loop():
    g = W.T @ W / (W.T @ W).norm()

    def step(z):
        return 0.8 * g @ z @ S + X

    report = diagnose(step, torch.zeros_like(X), node_axis=-1)
    dense = 0.8 * torch.kron(g, S.contiguous())
    exact = torch.linalg.solve(torch.eye(N * C) - dense, X.ravel()).reshape(C, N)
    torch.testing.assert_close(report.state, exact)
    assert report.equilibrium_radius == report.spectral_radius == pytest.approx(radius(dense))
    assert (report.verdict, report.assumed, report.remedies) == ("converged", "", ())
    moves = [(dense.matrix_power(t) @ X.ravel()).abs().max() for t in range(10)]
    np.testing.assert_allclose(report.residuals[:10], moves)
    assert report.residuals.shape == (report.steps,)


def test_a_torchdeq_tuple_with_a_batch_first():
    def cell(h, c):
        return torch.tanh(S @ h @ (0.2 * W) + c + X.T), 0.3 * c + 0.1 * h.mean(2, keepdim=True)

    def step(state):
        assert type(state) is tuple
        return list(cell(*state))

    start = (torch.zeros(1, N, C).double(), torch.zeros(1, N, 1).double())
    report = diagnose(step, start)
    deq = get_deq(f_solver="fixed_point_iter", f_max_iter=100, f_tol=1e-12).eval()
    torch.testing.assert_close(report.state, tuple(deq(cell, start)[0][-1]))
    assert (type(report.state), report.node_count) == (tuple, N)

    def flat(z):
        h, c = cell(z[: N * C].view(1, N, C), z[N * C :].view(1, N, 1))
        return torch.cat([h.ravel(), c.ravel()])

    last = torch.cat([part.ravel() for part in report.state])
    assert report.spectral_radius == pytest.approx(radius(jacobian(flat, last)))


@pytest.mark.parametrize(("part", "culprits"), [("edge", EDGES[:, 7].tolist()), ("global", [])])
def test_trouble_in_an_edge_part_or_a_global_one_is_placed(part, culprits):
    gains = torch.where(torch.arange(EDGES.shape[1]) == 7, -1 if part == "edge" else 0.5, 0.5)

    def step(z):
        assert (z["node"].dtype, z["edge"].dtype) == (torch.float64, torch.float32)
        whole = (-1 if part == "global" else 0.5) * z["global"] + 1
        return {"global": whole, "edge": gains * z["edge"] + 1, "node": z["node"] / 2 + X}

    start = {"node": torch.zeros_like(X), "edge": torch.zeros_like(gains), "global": 0.0}
    report = diagnose(step, start, edges=Data(edge_index=EDGES, num_nodes=N), max_steps=100)
    assert (report.verdict, sorted(report.culprits)) == ("oscillating", sorted(culprits))
    assert f"worst in state['{part}']" in report.evidence
    assert [type(v) for v in report.state.values()] == [torch.Tensor, torch.Tensor, float]


@pytest.mark.parametrize("edges", [LINKS.numpy(), EDGES, tuple(EDGES), EDGES.tolist()])
def test_any_form_of_the_graph_finds_the_nodes(edges):
    report = diagnose(lambda z: z / 2 + 1, np.zeros((20, N)), edges=edges)
    assert (report.node_count, report.replay.edges.shape) == (N, tuple(EDGES.shape))


def test_another_graph_is_refused():
    with pytest.raises(GnnvizError, match="graph has 15 nodes"):
        diagnose(abs, np.zeros((20, 3)), edges=GRAPH)


@pytest.mark.parametrize("solver", ["damped", "anderson", "broyden"])
def test_the_verdict_is_about_the_solver_and_the_radius_about_the_step(solver):
    report = diagnose(flipping, torch.zeros(N, C).double(), solver=solver)
    assert (report.verdict, report.solver) == ("converged", solver)
    torch.testing.assert_close(flipping(report.state), report.state, atol=1e-6, rtol=0)
    assert report.spectral_radius == pytest.approx(radius(jacobian(flipping, report.state)))
    assert report.spectral_radius > 1.29
    assert report.residuals[0] == flipping(torch.zeros(N, C).double()).abs().max()
    assert "Keep this solver" in report.advice


@pytest.mark.parametrize("solver", ["anderson", "broyden"])
@pytest.mark.parametrize(
    ("step", "verdict"),
    [
        (lambda z: z + 1, "drifting"),
        (lambda z: z + 1 / z, "drifting"),
        (lambda z: np.tanh(3 * z), "start_dependent"),
        (lambda z: np.sqrt(z - 9), "non_finite"),
        (lambda z: 0.9999 * z + 1, "converged"),
    ],
)
def test_an_accelerator_is_not_taken_at_its_word(solver, step, verdict):
    assert diagnose(step, np.ones(3), solver=solver, max_steps=100).verdict == verdict


def test_an_accelerator_that_is_cut_short_is_slow():
    rates = np.linspace(0, 0.99, 60)
    report = diagnose(lambda z: rates * z + 1, np.zeros(60), solver="anderson", max_steps=40)
    assert report.verdict == "slow"
    longer = diagnose(lambda z: rates * z + 1, np.zeros(60), solver="anderson", max_steps=2000)
    assert 40 < report.steps_needed < 2 * longer.steps


def test_a_cycle_leads_with_the_radius_of_the_equilibrium_that_it_left():
    solution = diagnose(flipping, torch.zeros(N, C).double(), solver="anderson").state
    report = diagnose(flipping, solution)
    assert (report.verdict, report.period) == ("oscillating", 2)
    assert report.equilibrium_radius == pytest.approx(radius(jacobian(flipping, solution)))
    assert report.spectral_radius == pytest.approx(radius(jacobian(flipping, report.state)))
    assert report.spectral_radius < 1
    assert dict(report.rows())["Spectral radius"].startswith("1.29")


@pytest.mark.parametrize(("solver", "keep"), [("plain", 0), ("damped", 0.5)])
@pytest.mark.parametrize("autograd", [True, False])
def test_a_budget_gives_the_errors_of_the_state_and_of_the_gradient(solver, keep, autograd):
    def step(z):
        return torch.tanh(0.3 * W @ z @ S + 0.2 * X)

    start = torch.zeros_like(X)
    states = [start]
    for _ in range(600):
        states.append(keep * states[-1] + (1 - keep) * step(states[-1]))
    early, exact = states[6], states[-1]
    weights = torch.tensor(np.random.default_rng(0).standard_normal(N * C))
    here, there = (jacobian(step, z).T if autograd else jacobian(step, z) for z in (early, exact))
    truth, found = torch.linalg.solve(torch.eye(N * C) - there, weights), 0 * weights
    for _ in range(6):
        found = keep * found + (1 - keep) * (here @ found + weights)

    given = step if autograd else torch.no_grad()(step)
    report = diagnose(given, start, solver=solver, budget=6, tolerance=1e-2)
    errors = [float((a - b).norm() / b.norm()) for a, b in ((early, exact), (found, truth))]
    assert [report.state_error, report.gradient_error] == pytest.approx(errors, rel=1e-5)
    assert f"{100 * report.state_error:.3g}%" in dict(report.rows())["Budget"]


def test_a_budget_without_an_equilibrium_says_so():
    report = diagnose(lambda z: z + 1, np.zeros(2), budget=30, max_steps=60)
    assert (report.state_error, report.gradient_error, report.equilibrium_radius) == (None,) * 3
    assert "no equilibrium was found" in str(report).replace("\n" + " " * 17, " ")
