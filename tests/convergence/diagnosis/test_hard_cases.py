"""Steps whose first appearance misleads, and the remedies that the debugger tries."""

import numpy as np
import pytest
import torch
from torch import nn

from gnnviz import diagnose
from gnnviz.convergence.arnoldi import LARGE_SIZE
from gnnviz.convergence.blocks import one_way_eigenvalues
from gnnviz.convergence.diagnosis import diagnose as debugger

RING = (np.eye(12) + np.roll(np.eye(12), 1, 0) + np.roll(np.eye(12), -1, 0)) / 3


def worked(report):
    return [remedy.name for remedy in report.remedies if remedy.converged]


@pytest.mark.parametrize("narrow", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize(("nodes", "leak"), [(3, 0), (20, 0), (20, 0.5)])
def test_autocast_is_a_precision_floor_that_float64_cures(narrow, nodes, leak):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        linear, x = nn.Linear(4, 4), torch.randn(nodes, 4)

    def exact(z):
        return leak * z + (1 - leak) * torch.tanh(linear(z) + x)

    report = diagnose(torch.autocast("cpu", narrow)(exact), torch.zeros_like(x), max_steps=100)
    assert (report.verdict, worked(report)) == ("precision_floor", ["Float64"])
    dense = torch.autograd.functional.jacobian(exact, report.state).reshape(x.numel(), -1)
    assert report.spectral_radius == pytest.approx(abs(np.linalg.eigvals(dense)).max(), 0.02)
    assert linear.weight.dtype == report.state.dtype == torch.float32


def test_a_true_cycle_is_not_rounding_however_small():
    report = diagnose(lambda z: 1000 - torch.tanh(3 * (z - 1000)), torch.full((3,), 1000.5))
    assert report.verdict == "oscillating"


@pytest.mark.parametrize("xp", [np, torch])
@pytest.mark.parametrize(
    ("gain", "value", "rate", "verdict"),
    [(0.9, 1, 0.9, "converged"), (1.5, 0, 1.5, "start_dependent"), (-1.5, 0, 0, "converged")],
)
@pytest.mark.parametrize("mixing", [np.eye(12), RING], ids=["alone", "ring"])
def test_at_a_kink_the_radius_is_how_a_nudge_grows(xp, gain, value, rate, verdict, mixing):
    matrix = gain * xp.asarray(mixing, dtype=xp.float32)
    relu = torch.relu if xp is torch else lambda z: np.maximum(z, 0)
    start = xp.full((12,), value, dtype=xp.float32)
    report = debugger.diagnose(lambda z: relu(matrix @ z), start, remedies=False)
    assert (report.verdict, report.spectral_radius) == (verdict, pytest.approx(rate, rel=1e-3))


def chain(z):
    image = 0.5 * z + 1
    image[1:] += 0.55 * z[:-1]
    return image


@pytest.mark.parametrize("start", [np.zeros(400), np.zeros((400, 2), np.float32)])
def test_growth_down_a_one_way_chain_passes(start):
    early, late = diagnose(chain, start), diagnose(chain, start, max_steps=2500)
    assert (early.verdict, late.verdict, worked(early)) == ("slow", "converged", ["More steps"])
    assert [early.spectral_radius, late.spectral_radius] == pytest.approx([0.5, 0.5])
    assert 800 < early.steps_needed < 1100


def test_a_chain_too_large_to_take_apart_gets_a_stated_doubt():
    early, late = (
        debugger.diagnose(chain, np.zeros((400, 2)), max_steps=n, remedies=False, thorough=False)
        for n in (500, 2500)
    )
    assert early.verdict == "diverging"
    assert "it may pass" in early.evidence
    assert late.verdict == "converged"


def test_blocks_give_a_one_way_operators_eigenvalues_and_give_up_on_others():
    rng = np.random.default_rng(0)
    blocks = rng.normal(size=(100, 3, 3))
    matrix = np.tril(rng.normal(size=(300, 300)), -3)
    for place, block in enumerate(blocks):
        matrix[3 * place : 3 * place + 3, 3 * place : 3 * place + 3] = block
    order = rng.permutation(300)
    found = one_way_eigenvalues(matrix[order][:, order].__matmul__, 300)
    np.testing.assert_allclose(np.sort(abs(found)), np.sort(abs(np.linalg.eigvals(blocks)).ravel()))
    assert one_way_eigenvalues((matrix + matrix.T).__matmul__, 300) is None


@pytest.mark.parametrize(("inner", "warned"), [(1, False), (30, True)])
def test_a_layer_that_solves_inside_is_called_a_solver(inner, warned):
    def layer(z):
        for _ in range(inner):
            z = np.tanh(0.8 * RING @ z + 0.05)
        return z

    advice = diagnose(layer, np.zeros(12)).advice
    assert ("looks like a solver" in advice) == warned != ("Nothing needs" in advice)


@pytest.mark.parametrize(("sign", "verdict"), [(1, "start_dependent"), (-1, "oscillating")])
@pytest.mark.parametrize("shape", [(12,), (12, 3)])
def test_power_iteration_is_unique_up_to_sign(sign, verdict, shape):
    def step(z):
        return sign * RING @ z / np.linalg.norm(RING @ z, axis=0)

    report = diagnose(step, np.random.default_rng(0).random(shape))
    assert report.verdict == verdict
    assert "up to sign" in report.evidence
    assert "scale down" not in report.advice


def test_many_fixed_points_are_not_unique_up_to_sign():
    assert "sign" not in diagnose(lambda z: np.tanh(3 * z), np.ones(12)).evidence


def test_damping_is_advised_just_where_a_damped_loop_converges():
    outcomes = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        weight, x = 0.5 * rng.normal(size=(6, 6)) - seed * np.eye(6), 0.5 * rng.normal(size=(12, 6))

        def step(z, weight=weight, x=x):
            h = RING @ z @ weight + x
            return (h - h.mean(1, keepdims=True)) / h.std(1, keepdims=True)

        report = diagnose(step, np.zeros_like(x), max_steps=200)
        for remedy in report.remedies:
            if remedy.name.startswith("Damping"):
                keep, z = float(remedy.name.split()[1]), np.zeros_like(x)
                for _ in range(remedy.steps):
                    z = keep * z + (1 - keep) * step(z)
                outcomes.append(abs(step(z) - z).max() < 1e-5)
                assert remedy.converged == outcomes[-1] == (remedy.change in report.advice)
    assert {*outcomes} == {True, False}


def test_a_remedy_that_only_rounding_stops_is_still_advised():
    report = diagnose(lambda z: torch.tanh(0.1 - 2 * z), torch.ones(3).bfloat16(), max_steps=60)
    assert (report.verdict, worked(report)) == ("oscillating", [])
    assert "wider type, and iterate 0.5 * z" in report.advice


def test_a_step_lost_in_rounding_is_no_cure():
    report = diagnose(lambda z: z + 1, torch.full((3,), 1e7), max_steps=100)
    assert (report.verdict, worked(report)) == ("drifting", [])
    assert report.advice.startswith("None of the remedies")


def test_a_large_cycle_is_not_followed_to_the_end_but_ends_in_the_same_state():
    start = np.zeros((LARGE_SIZE // 100 + 1, 100), np.float32)
    report = debugger.diagnose(
        lambda z: 1 - z, start, max_steps=501, remedies=False, thorough=False
    )
    assert (report.verdict, report.period) == ("oscillating", 2)
    assert report.steps < 60
    assert (report.state == 1).all()
