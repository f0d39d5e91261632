"""Seeded families of coupled maps whose truth is known by construction.

Set GNNVIZ_FAMILY_SEEDS to try more members of each.
"""

import math
import os

import numpy as np
import pytest
import torch
from scipy import linalg, stats

from gnnviz.convergence.diagnosis.diagnose import diagnose

SEEDS = range(int(os.environ.get("GNNVIZ_FAMILY_SEEDS", "1")))
KINDS = {
    "np32": (np, np.float32),
    "np64": (np, np.float64),
    "torch32": (torch, torch.float32),
    "torch64": (torch, torch.float64),
}


def turn(angle):
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def with_leading_block(rng, block):
    """A non-normal matrix with the block's eigenvalues, and others of modulus below 0.7."""
    rest = [rng.uniform(0, 0.7) * turn(rng.uniform(0, 3)) for _ in range(rng.choice([2, 10, 60]))]
    core = linalg.block_diag(block, *rest)
    left, right = stats.ortho_group.rvs(len(core), 2, random_state=rng)
    basis = left * rng.uniform(0.6, 1.6, len(core)) @ right
    return basis @ core @ np.linalg.inv(basis)


def real_or_complex(rng, radius):
    blocks = [[[1.0]], [[-1.0]], turn(rng.uniform(0.05, 3))]
    return radius * np.array(blocks[rng.integers(3)])


def affine_family(verdict, rng):
    period = int(rng.integers(3, 40))
    block = {
        "converged": real_or_complex(rng, rng.uniform(0.7, 0.9)),
        "slow": real_or_complex(rng, 1 - 10 ** rng.uniform(-3.3, -2)),
        "oscillating": turn(2 * math.pi / period),
        "drifting": np.eye(1),
        "diverging": real_or_complex(rng, 1 + 10 ** rng.uniform(-2.7, 0)),
        "irregular": turn(math.sqrt(rng.choice([2, 3, 5, 6, 7]))),
    }[verdict]
    return with_leading_block(rng, block), period if verdict == "oscillating" else None


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "verdict", ["converged", "slow", "oscillating", "drifting", "diverging", "irregular"]
)
def test_affine_maps(verdict, kind, seed):
    xp, dtype = KINDS[kind]
    rng = np.random.default_rng([seed, len(verdict), list(KINDS).index(kind)])
    matrix, period = affine_family(verdict, rng)
    bias, start = rng.normal(size=(2, len(matrix)))
    weight, bias, start = (xp.asarray(array, dtype=dtype) for array in (matrix, bias, start))
    report = diagnose(lambda z: weight @ z + bias, start, remedies=False)
    assert (report.verdict, report.period) == (verdict, period), report
    assert report.spectral_radius == pytest.approx(abs(np.linalg.eigvals(matrix)).max(), rel=0.01)


def tanh_network(verdict, rng, nodes=30, channels=4):
    """tanh(A Z W + B) with symmetric A and W, whose only attractors have period 1 or 2."""
    links = np.triu(rng.random((nodes, nodes)) < 0.2, 1)
    links = links + links.T + np.eye(nodes)
    mixing = links / np.sqrt(np.outer(links.sum(0), links.sum(0)))
    lead, noise = {
        "converged": (rng.uniform(-0.95, 0.95), 1),
        "slow": (rng.choice([-1, 1]) * rng.uniform(0.99, 0.999), 0),
        "oscillating": (-rng.uniform(1.2, 3), 0.02),
        "start_dependent": (rng.uniform(1.2, 1.4), 0.01),
    }[verdict]
    axes = stats.ortho_group.rvs(channels, random_state=rng)
    weight = axes * [lead, *rng.uniform(-0.5, 0.5, channels - 1)] @ axes.T
    return mixing, weight, noise * rng.normal(size=(nodes, channels))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("verdict", ["converged", "slow", "oscillating", "start_dependent"])
def test_tanh_networks(verdict, kind, seed):
    xp, dtype = KINDS[kind]
    rng = np.random.default_rng([seed, len(verdict), list(KINDS).index(kind)])
    arrays = tanh_network(verdict, rng)
    mixing, weight, bias = (xp.asarray(array, dtype=dtype) for array in arrays)
    state = xp.asarray(rng.normal(size=bias.shape), dtype=dtype)

    def step(z):
        return xp.tanh(mixing @ z @ weight + bias)

    report = diagnose(step, state, remedies=False)
    assert report.verdict == verdict, report
    assert report.period == (2 if verdict == "oscillating" else None)
    for _ in range(report.steps):
        state = step(state)
    slopes = 1 - np.asarray(step(state)).reshape(-1, 1) ** 2
    dense = np.linalg.eigvals(slopes * np.kron(arrays[0], arrays[1]))
    assert report.spectral_radius == pytest.approx(abs(dense).max(), rel=0.01)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", KINDS)
def test_weakly_coupled_chaotic_maps(kind, seed):
    xp, dtype = KINDS[kind]
    rng = np.random.default_rng([seed, list(KINDS).index(kind)])
    rate = rng.uniform(3.97, 3.99)

    def step(z):
        image = rate * z * (1 - z)
        return 0.99 * image + 0.01 * xp.roll(image, 1)

    start = xp.asarray(rng.uniform(0.1, 0.9, rng.choice([1, 3, 40])), dtype=dtype)
    assert diagnose(step, start, remedies=False).verdict == "irregular"
