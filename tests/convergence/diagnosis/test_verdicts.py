"""Maps on the borders between verdicts, in NumPy with float64 and in torch with float32."""

import json
import math
from functools import partial

import numpy as np
import pytest
import torch

from gnnviz.convergence.diagnosis import diagnose as debugger
from gnnviz.convergence.diagnosis.report import Report

# Remedies do not change a verdict, and have tests of their own.
diagnose = partial(debugger.diagnose, remedies=False)
KINDS = [(np, np.float64), (torch, torch.float32)]
kinds = pytest.mark.parametrize(("xp", "dtype"), KINDS, ids=["np64", "torch32"])


def linear(matrix, offset=0.0):
    return lambda z, xp: z @ xp.asarray(matrix, dtype=z.dtype) + offset


def rotation(angle, scale=1.0, stretch=1.0):
    cos, sin = scale * math.cos(angle), scale * math.sin(angle)
    return linear([[cos, sin * stretch], [-sin / stretch, cos]])


def logistic(rate):
    return lambda z, xp: rate * z * (1 - z)


def henon(z, xp):
    return xp.stack([1 - 1.4 * z[:, 0] ** 2 + z[:, 1], 0.3 * z[:, 0]], 1)


# name: the step, the value of the start, the verdict, and the period if there is one
MAPS = {
    "contraction": (lambda z, xp: 0.5 * z + 1, 0, "converged"),
    "constant": (lambda z, xp: 0 * z + 3, 0, "converged"),
    "to zero": (lambda z, xp: 0.5 * z, 1, "converged"),
    "to zero, just in time": (lambda z, xp: 0.97 * z, 50, "converged"),
    "at zero": (lambda z, xp: 0.5 * z, 0, "converged"),
    "from a huge start": (lambda z, xp: 0.5 * z + 1, 1e12, "converged"),
    "tiny scale": (lambda z, xp: 0.5 * z + 1e-20, 0, "converged"),
    "huge scale": (lambda z, xp: 0.5 * z + 1e20, 0, "converged"),
    "0.95": (lambda z, xp: 0.95 * z + 1, 0, "converged"),
    "-0.9": (lambda z, xp: -0.9 * z + 1, 0, "converged"),
    "on a slow fixed point": (lambda z, xp: 0.999 * z, 0, "converged"),
    "cosine": (lambda z, xp: xp.cos(z), 0, "converged"),
    "relu at its kink": (lambda z, xp: 0.45 * (z + abs(z)), 1, "converged"),
    "transient growth": (linear([[0.9, 1e4], [0, 0.9]], 1), 1, "converged"),
    "nilpotent": (linear([[0, 50], [0, 0]], 1), 0, "converged"),
    "spiral": (rotation(1, 0.9), 1, "converged"),
    "half a domain": (lambda z, xp: xp.sqrt(z), 4, "converged"),
    "logarithm": (lambda z, xp: xp.log(z) + 2, 4, "converged"),
    "0.999": (lambda z, xp: 0.999 * z + 1, 0, "slow"),
    "0.99999": (lambda z, xp: 0.99999 * z + 1, 0, "slow"),
    "0.999 near its end": (lambda z, xp: 0.999 * z + 1, 999.5, "slow"),
    "0.999 to zero": (lambda z, xp: 0.999 * z, 1, "slow"),
    "-0.999": (lambda z, xp: -0.999 * z, 1, "slow"),
    "slow spiral": (rotation(1, 0.999), 1, "slow"),
    "slow flat spiral": (rotation(0.02, 0.999, 5), 1, "slow"),
    "long transient growth": (linear([[0.9995, 1], [0, 0.9995]], 1), 1, "slow"),
    "sublinear": (lambda z, xp: xp.tanh(z), 1, "slow"),
    "sublinear, alternating": (lambda z, xp: -xp.tanh(z), 1, "slow"),
    "sublinear, 1/t": (lambda z, xp: z / (1 + z), 1, "slow"),
    "slow and nonlinear": (lambda z, xp: -xp.tanh(0.998 * z), 1, "slow"),
    "slow leak": (lambda z, xp: 0.995 * z + 0.002 * xp.tanh(z) + 0.01, 0, "slow"),
    "flip": (lambda z, xp: 1 - z, 0, "oscillating", 2),
    "small flip": (lambda z, xp: 2000 - z, 999.9, "oscillating", 2),
    "saturated flip": (lambda z, xp: -xp.tanh(3 * z), 1, "oscillating", 2),
    "cycle from outside": (lambda z, xp: -xp.tanh(1.001 * z), 1, "oscillating", 2),
    "cycle from inside": (lambda z, xp: -xp.tanh(1.01 * z), 0.02, "oscillating", 2),
    "logistic 3.2": (logistic(3.2), 0.3, "oscillating", 2),
    "logistic 3.445": (logistic(3.445), 0.3, "oscillating", 2),
    "logistic 3.5": (logistic(3.5), 0.3, "oscillating", 4),
    "logistic 3.83": (logistic(3.83), 0.3, "oscillating", 3),
    "seventh turn": (rotation(2 * math.pi / 7), 1, "oscillating", 7),
    "3/97 turn": (rotation(6 * math.pi / 97, stretch=3), 1, "oscillating", 97),
    "400th turn": (rotation(2 * math.pi / 400), 1, "oscillating", 400),
    "counter": (lambda z, xp: (z + 1) % 60, 0, "oscillating", 60),
    "drift": (lambda z, xp: z + 1, 0, "drifting"),
    "inexact drift": (lambda z, xp: z + 0.1, 0.3, "drifting"),
    "drift from a huge start": (lambda z, xp: z + 1, 1e7, "drifting"),
    "drift towards zero": (lambda z, xp: z + 1, -1e5, "drifting"),
    "wobbling drift": (lambda z, xp: z + 1 + 0.5 * xp.sin(z), 0, "drifting"),
    "residual block": (lambda z, xp: z + xp.tanh(z), 0.1, "drifting"),
    "slowing drift": (lambda z, xp: z + 1 / z, 1, "drifting"),
    "drift and flip": (linear([[1, 0], [0, -1]], 0.1), 1, "drifting"),
    "drift and decay": (linear([[0.995, 0.005], [0.005, 0.995]], 0.01), [9, -9], "drifting"),
    "growing spiral": (rotation(1, 1.2), 1, "diverging"),
    "slowly growing spiral": (rotation(0.02, 1.002, 5), 1, "diverging"),
    "1.001": (lambda z, xp: 1.001 * z, 1, "diverging"),
    "1.00001": (lambda z, xp: 1.00001 * z + 1, 0, "diverging"),
    "-1.01": (lambda z, xp: -1.01 * z, 1, "diverging"),
    "from a tiny start": (lambda z, xp: 1.02 * z, 1e-20, "diverging"),
    "accelerating": (linear([[1, 1], [0, 1]], 1), 0, "diverging"),
    "overflow": (lambda z, xp: 10 * z + 1, 0, "diverging"),
    "overflow to NaN": (lambda z, xp: 3 * z * z - z * z, 2, "diverging"),
    "tower": (lambda z, xp: xp.exp(z), 2, "diverging"),
    "logistic 3.9": (logistic(3.9), 0.3, "irregular"),
    "logistic 3.6": (logistic(3.6), 0.3, "irregular"),
    "Hénon": (henon, 0.1, "irregular"),
    "doubling": (lambda z, xp: 2 * z % 1, 0.37, "irregular"),
    "irrational turn": (rotation(1), 1, "irregular"),
    "golden turn": (rotation(math.pi * (5**0.5 - 1), stretch=2), 1, "irregular"),
    "bistable": (lambda z, xp: xp.tanh(3 * z), 0.5, "start_dependent"),
    "bistable, off zero": (lambda z, xp: 10 + xp.tanh(3 * (z - 10)), 0, "start_dependent"),
    "barely bistable": (lambda z, xp: xp.tanh(1.05 * z), 1, "start_dependent"),
    "on an unstable point": (lambda z, xp: xp.tanh(3 * z), 0, "start_dependent"),
    "on a repelling point": (lambda z, xp: 2 * z, 0, "start_dependent"),
    "at a flip's centre": (lambda z, xp: 1 - z, 0.5, "start_dependent"),
    "identity": (lambda z, xp: z, 1, "start_dependent"),
    "consensus": (linear([[0.7, 0.3], [0.3, 0.7]]), [1, 2], "start_dependent"),
    "small basin": (lambda z, xp: z * z, 0.5, "start_dependent"),
    "root of a negative": (lambda z, xp: xp.sqrt(z - 1), 0, "non_finite"),
    "later root of a negative": (lambda z, xp: xp.sqrt(z) - 0.5, 9, "non_finite"),
    "growth into a wall": (lambda z, xp: 2 * z + xp.sqrt(20 - z), 0, "non_finite"),
    "division by zero": (lambda z, xp: 1 / (z - 1), 2, "non_finite"),
}


@kinds
@pytest.mark.parametrize("name", MAPS)
def test_verdict(name, xp, dtype, tmp_path):
    step, value, verdict, *period = MAPS[name]
    start = xp.asarray(np.broadcast_to(value, (3, 2)).copy(), dtype=dtype)
    report = diagnose(lambda z: step(z, xp), start)
    assert (report.verdict, report.period) == (verdict, *(period or [None])), report
    assert bool(report.culprits) == (verdict != "converged")
    json.dumps(report.to_dict(), allow_nan=False)
    report.save(tmp_path / "report.json")
    assert Report.load((tmp_path / "report.json").read_bytes()).to_dict() == report.to_dict()


TROUBLE = {
    "slow": lambda z, xp: 0.999 * z + 1,
    "oscillating": lambda z, xp: 0.61 - z,
    "drifting": lambda z, xp: z + 0.01,
    "diverging": lambda z, xp: 1.005 * z,
    "irregular": logistic(3.9),
    "start_dependent": lambda z, xp: xp.tanh(3 * z),
    "non_finite": lambda z, xp: xp.sqrt(z - 1),
}


def mostly(healthy, trouble, bad, xp):
    def step(z):
        image = healthy * z + 1
        image[bad] = trouble(z[bad], xp)
        return image

    return step


@kinds
@pytest.mark.parametrize("verdict", TROUBLE)
def test_a_few_bad_nodes_among_many_are_found(verdict, xp, dtype):
    bad = [7, 1500, 2099]
    step = mostly(0.5, TROUBLE[verdict], bad, xp)
    report = diagnose(step, xp.full((2100,), 0.3, dtype=dtype), max_steps=200)
    assert (report.verdict, sorted(report.culprits)) == (verdict, bad)
    assert set(bad) <= set(report.replay.nodes)


@pytest.mark.parametrize("verdict", ["oscillating", "drifting", "diverging", "irregular"])
def test_slow_nodes_do_not_drown_out_worse_ones(verdict):
    report = diagnose(mostly(0.999, TROUBLE[verdict], [7, 8], np), np.full((300, 2), 0.3))
    assert (report.verdict, sorted(report.culprits)) == (verdict, [7, 8])


def test_a_tiny_drift_behind_a_fast_decay_is_found():
    report = diagnose(lambda z: np.array([0.5, 1]) * z + [1, 1e-8], np.ones(2))
    assert (report.verdict, report.culprits) == ("drifting", [1])


@pytest.mark.parametrize(("length", "verdict"), [(150, "converged"), (700, "slow")])
def test_a_one_way_chain_needs_as_many_steps_as_it_has_nodes(length, verdict):
    report = diagnose(lambda z: np.append(1, z[:-1]), np.zeros(length), max_steps=200)
    assert report.verdict == verdict
    assert (report.steps_needed or report.steps) == pytest.approx(length, rel=0.05)


def test_a_jump_has_no_spectral_radius():
    assert diagnose(lambda z: np.floor(1 - z), np.zeros(3)).spectral_radius is None


def test_culprits_come_worst_first():
    speeds = np.array([0, 2, 0, 5, 1.0])
    assert diagnose(lambda z: z + speeds, np.zeros(5)).culprits == [3, 1, 4]


@pytest.mark.parametrize(
    ("step", "tolerance"),
    [
        (lambda z: 0.99 * z + 1, 1e-6),
        (lambda z: 0.99 * z, 1e-6),
        (lambda z: -0.99 * z + 1, 1e-6),
        (lambda z: 0.995 * z + 0.002 * np.tanh(z) + 0.01, 1e-6),
        (np.tanh, 2e-2),
    ],
)
def test_steps_needed_is_about_what_it_takes(step, tolerance):
    def verdict(steps):
        return diagnose(step, np.ones(2), max_steps=int(steps), tolerance=tolerance)

    needed = verdict(500).steps_needed
    assert verdict(0.8 * needed).verdict == "slow"
    assert verdict(1.25 * needed).verdict == "converged"


@pytest.mark.parametrize("max_steps", [1, 2, 3, 5, 12, 30])
@pytest.mark.parametrize("verdict", ["slow", "drifting", "diverging"])
def test_a_short_run_says_that_its_evidence_is_thin(verdict, max_steps):
    report = diagnose(lambda z: TROUBLE[verdict](z, np), np.ones(3), max_steps=max_steps)
    assert report.verdict == verdict
    assert "thin" in report.evidence


def tanh_layer(dtype):
    generator = torch.Generator().manual_seed(0)
    weight = (torch.randn(8, 8, generator=generator) * 0.2).to(dtype)
    bias = torch.randn(50, 8, generator=generator).to(dtype)
    return lambda z: torch.tanh(z.to(dtype) @ weight + bias).to(z.dtype)


@pytest.mark.parametrize(
    ("inside", "outside", "tight", "loose"),
    [
        (torch.float16, torch.float16, 1e-6, 1e-2),
        (torch.bfloat16, torch.bfloat16, 1e-6, 5e-2),
        (torch.bfloat16, torch.float32, 1e-6, 5e-2),
        (torch.float32, torch.float32, 1e-12, 1e-6),
        (torch.float32, torch.float64, 1e-12, 1e-6),
    ],
)
def test_the_tolerance_decides_between_floor_and_convergence(inside, outside, tight, loose):
    step, start = tanh_layer(inside), torch.zeros(50, 8, dtype=outside)
    floor = diagnose(step, start, tolerance=tight)
    assert floor.verdict == "precision_floor"
    assert str(inside).removeprefix("torch.") in floor.evidence
    assert diagnose(step, start, tolerance=loose).verdict == "converged"


@pytest.mark.parametrize(
    ("step", "start", "verdict"),
    [
        (lambda z: 0.5 * z + 1, torch.zeros(3).half(), "converged"),
        (lambda z: 0.9 * z + 0.37, torch.zeros(3).half(), "precision_floor"),
        (lambda z: 1 - z, torch.zeros(3).bfloat16(), "oscillating"),
        (lambda z: 1.2 * z, torch.ones(3).half(), "diverging"),
        (lambda z: z + 1, torch.zeros(3).half(), "drifting"),
        (lambda z: z + 1, torch.full((3,), 1e9), "precision_floor"),
        (lambda z: z + 1, torch.full((3,), 1e12).double(), "drifting"),
    ],
)
def test_rounding_is_blamed_only_where_it_is_the_cause(step, start, verdict):
    assert diagnose(step, start).verdict == verdict


@pytest.mark.parametrize(("noise", "verdict"), [(1e-7, "converged"), (1e-3, "stochastic")])
def test_noise_counts_only_above_rounding(noise, verdict):
    rng = np.random.default_rng(0)

    def step(z):
        return ((0.5 * z + 1) * (1 + noise * rng.standard_normal(z.shape))).astype(np.float32)

    assert diagnose(step, np.zeros((40, 4), np.float32)).verdict == verdict


@pytest.mark.parametrize("shape", [(), (100, 4)])
def test_dropout_is_found_from_a_start_of_zeros(shape):
    dropout = torch.nn.Dropout(0.2)
    report = diagnose(lambda z: 0.5 * dropout(z) + 1, torch.zeros(shape))
    assert report.verdict == "stochastic"
    assert "Dropout layer is in training mode" in report.advice
