from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.linalg import expm
from torch_geometric.nn import ChebConv, GCNConv

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.operators import NORMALISED
from gnnviz.models import MODELS
from gnnviz.models.gcn import RULES
from gnnviz.models.parts import fourier
from gnnviz.models.parts.filters import SpectralSpec, WaveletSpec
from gnnviz.models.spectral_smooth import splines
from gnnviz.spectral import wavelets
from tests.models.building import OUTPUTS, built, named
from tests.strategies import CHANNELS, graph_of, graphs


def through(convolutions, graph):
    """PyTorch Geometric's two layers, on the graph without its self-loops."""
    joins = graph.senders != graph.receivers
    edges = torch.tensor(np.array([graph.senders[joins], graph.receivers[joins]]))
    weights = torch.tensor(graph.weights[joins])
    first, second = convolutions
    return second(first(torch.tensor(graph.features), edges, weights).relu(), edges, weights)


WITH_RESPONSES = [
    *((name, {}) for name in named(SpectralSpec) if name not in [*named(WaveletSpec), "appnp"]),
    *(("gcn", {"rule": rule}) for rule in RULES),
    ("cayleynet", {"solve": "exact", "order": 3}),
    ("cayleynet", {"iterations": 1, "start": "random"}),
    ("spectral-cnn", {"frequencies": 2}),
    ("polynomial", {"order": 5}),
]


@pytest.mark.parametrize(("name", "params"), WITH_RESPONSES, ids=str)
@given(graphs())
def test_a_layer_applies_the_response_that_is_drawn(name, params, graph):
    (layer,) = built(name, graph, layers=1, **params).layers
    eigenvalues, modes = np.linalg.eigh(MODELS[name](**params).laplacian.matrix(graph).toarray())
    response = np.einsum("lk,ikj->lij", layer.basis(eigenvalues), layer.theta.detach().numpy())
    expected = modes @ np.einsum("lij,li->lj", response, modes.T @ graph.features)
    found = layer(torch.tensor(graph.features), graph)
    np.testing.assert_allclose(found.detach().numpy(), expected, atol=1e-10)
    assert torch.equal(layer.filtered(torch.tensor(graph.features), layer.theta, graph), found)


@given(graphs(directed=False))
def test_gcn_equals_pytorch_geometric(graph):
    model = built("gcn", graph, hidden=4)
    peers = [GCNConv(*widths, bias=False) for widths in ((CHANNELS, 4), (4, OUTPUTS))]
    for peer, layer in zip(peers, model.layers, strict=True):
        peer.lin.weight.data = layer.theta[:, 0].T
    torch.testing.assert_close(model(graph).scores, through(peers, graph))


@given(graphs(directed=False), st.integers(1, 5))
def test_chebnet_equals_pytorch_geometric(graph, order):
    model = built("chebnet", graph, hidden=4, order=order)
    peers = [ChebConv(*widths, order + 1, bias=False) for widths in ((CHANNELS, 4), (4, OUTPUTS))]
    for peer, layer in zip(peers, model.layers, strict=True):
        for term, linear in enumerate(peer.lins):
            linear.weight.data = layer.theta[:, term].T
    torch.testing.assert_close(model(graph).scores, through(peers, graph))


def test_chebyshev_basis_equals_numpys():
    (layer,) = built("chebnet", graph_of(1, []), layers=1, order=7).layers
    eigenvalues = np.linspace(0, 2, 9)
    expected = np.polynomial.chebyshev.chebvander(eigenvalues - 1, 7)
    np.testing.assert_allclose(layer.basis(eigenvalues), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "params", "hops"),
    [
        ("mlp", {}, 0),
        ("gcn", {"layers": 1}, 1),
        ("gcn", {"layers": 3}, 3),
        ("chebnet", {"layers": 1, "order": 3}, 3),
        ("chebnet", {"layers": 2, "order": 2}, 4),
        ("polynomial", {"layers": 1, "order": 4}, 4),
        ("cayleynet", {"layers": 1, "order": 2, "iterations": 2}, 6),
    ],
)
def test_a_change_travels_exactly_this_far(name, params, hops):
    path, changed = (graph_of(8, [(node, node + 1) for node in range(7)]) for _ in range(2))
    changed.features[0] += 1
    model = built(name, path, **params)
    moved = (model(path).scores != model(changed).scores).any(dim=1)
    assert moved.nonzero().max() == hops


def dense_laplacian(graph):
    return NORMALISED.matrix(graph).toarray()


def output_of(layer, graph):
    return layer(torch.tensor(graph.features), graph).detach().numpy()


@given(graphs())
def test_each_rule_of_kipfs_table_equals_its_dense_formula(graph):
    identity = np.eye(graph.node_count)
    s = identity - dense_laplacian(graph)
    formulas = {
        "not-renormalised": [identity + s],
        "first-order": [identity, s],
        "neighbours-only": [s],
        "chebyshev-2": [identity, s, 2 * s @ s - identity],
        "chebyshev-3": [identity, s, 2 * s @ s - identity, 4 * s @ s @ s - 3 * s],
        "no-graph": [identity],
    }
    for rule, matrices in formulas.items():
        (layer,) = built("gcn", graph, layers=1, rule=rule).layers
        thetas = layer.theta.detach().numpy().transpose(1, 0, 2)
        expected = sum(m @ graph.features @ t for m, t in zip(matrices, thetas, strict=True))
        np.testing.assert_allclose(output_of(layer, graph), expected, atol=1e-12)


@given(graphs())
def test_cayley_filters_equal_dense_solves_and_jacobi_tends_to_them(graph):
    exact, jacobi = (
        built("cayleynet", graph, layers=1, **params).layers[0]
        for params in ({"solve": "exact"}, {"iterations": 100})
    )
    scaled, i = exact.zoom.item() * dense_laplacian(graph), 1j * np.eye(graph.node_count)
    theta, y = exact.theta.detach().numpy(), graph.features
    expected = y @ theta[:, 0]
    for j in (1, 2):
        y = np.linalg.solve(scaled + i, (scaled - i) @ y)
        expected = expected + 2 * (y @ (theta[:, j] + 1j * theta[:, 2 + j])).real
    for layer in (exact, jacobi):
        np.testing.assert_allclose(output_of(layer, graph), expected, atol=1e-9)


@pytest.mark.parametrize("solve", ["exact", "jacobi"])
def test_the_zooms_gradient_equals_finite_differences(solve):
    graph = graph_of(4, [(0, 1), (1, 2), (2, 3), (0, 2)])
    (layer,) = built("cayleynet", graph, layers=1, solve=solve).layers
    (found,) = torch.autograd.grad(layer(torch.tensor(graph.features), graph).sum(), layer.raw_zoom)
    before = output_of(layer, graph).sum()
    layer.raw_zoom.data += 1e-7
    assert found.item() == pytest.approx((output_of(layer, graph).sum() - before) / 1e-7, rel=1e-4)


@pytest.mark.parametrize("name", ["spectral-cnn", "spectral-smooth"])
@given(graphs())
def test_gains_of_one_change_nothing(name, graph):
    (layer,) = built(name, graph, layers=1).layers
    signal = torch.tensor(graph.features[:, :1])
    ones = torch.ones(1, layer.theta.shape[1], 1, dtype=torch.float64)
    torch.testing.assert_close(layer.filtered(signal, ones, graph), signal)


def test_the_spline_basis_holds_every_cubic():
    grid = np.linspace(0, 2, 50)
    residual = np.linalg.lstsq(splines(grid, 8, 2), grid**3 - grid)[1]
    assert residual < 1e-20


@given(graphs(), st.floats(0.1, 2))
def test_wavelets_equal_matrix_exponentials(graph, scale):
    heat = expm(-scale * dense_laplacian(graph))
    psi, inverse = (m.toarray() for m in wavelets.wavelet_pair(graph, scale, 0, "textbook"))
    np.testing.assert_allclose(inverse, heat, atol=1e-11)
    np.testing.assert_allclose(psi @ inverse, np.eye(len(heat)), atol=1e-10)
    (layer,) = built("gwnn", graph, layers=1, scale=scale, threshold=0).layers
    f, w = (weights.detach().numpy() for weights in (layer.node_weights, layer.weight))
    expected = expm(scale * heat) @ np.diag(f) @ heat @ graph.features @ w
    np.testing.assert_allclose(output_of(layer, graph), expected, atol=1e-9)


@pytest.mark.parametrize("chords", [0, 40, 2000])
def test_thresholded_wavelets_stay_near_the_exponential(chords):
    """Few chords keep the recurrence sparse, and many make it turn dense."""
    ring = [(node, (node + 1) % 400) for node in range(400)]
    extra = np.random.default_rng(0).integers(400, size=(chords, 2)).tolist()
    graph = graph_of(400, sorted({tuple(sorted(ends)) for ends in ring + extra}))
    heat, found = expm(-dense_laplacian(graph)), wavelets.wavelet_pair(graph, 1, 1e-4, "signed")[1]
    clear = abs(heat - 1e-4) > 1e-5
    np.testing.assert_allclose(found.toarray()[clear], (heat * (heat > 1e-4))[clear], atol=1e-5)


def test_a_signed_threshold_drops_every_negative_entry():
    path = graph_of(6, [(node, node + 1) for node in range(5)])
    textbook, signed = (wavelets.wavelet_pair(path, 1, 0.01, k)[0] for k in ("textbook", "signed"))
    assert textbook.data.min() < 0 < 0.01 <= abs(textbook.data).min()
    np.testing.assert_array_equal(signed.toarray(), textbook.toarray().clip(min=0))


def test_a_partial_band_leaves_out_an_eigenspace_that_may_be_cut(monkeypatch):
    monkeypatch.setattr("gnnviz.graphs.spectrum.EXACT_LIMIT", 30)
    monkeypatch.setattr(fourier, "PARTIAL_COUNT", 6)
    ring = graph_of(40, [(node, (node + 1) % 40) for node in range(40)])
    band = fourier.band(ring)
    assert (band.space_of.tolist(), band.complete) == ([0, 1, 1, 2, 2], False)
    np.testing.assert_allclose(band.frequencies, 1 - np.cos(np.arange(3) * np.pi / 20), atol=1e-9)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("spectral-cnn", {}),
        ("spectral-smooth", {}),
        ("gwnn", {}),
        ("cayleynet", {"solve": "exact"}),
    ],
)
def test_a_graph_past_the_limit_is_refused_and_a_model_that_fits_is_named(name, params):
    huge = replace(Graph.from_edges(60_000, [(0, 1)]), features=sparse.csr_array((60_000, 1)))
    with pytest.raises(GnnvizError, match="ChebNet fits"):
        MODELS[name](**params).groundwork(huge)
