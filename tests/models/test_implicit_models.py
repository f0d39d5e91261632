"""IGNN, EIGNN and APPNP beside dense formulas, closed forms and PyTorch Geometric."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from torch_geometric.nn import APPNP

from gnnviz.analysis.fixed_point.jacobian import jacobian_of
from gnnviz.errors import GnnvizError
from gnnviz.graphs.flow import directed_adjacency, perron_root
from gnnviz.models import MODELS
from gnnviz.models.ignn import project
from gnnviz.models.parts.implicit import ImplicitSpec
from gnnviz.models.parts.recurrent import typical_length
from tests.models.building import built, dense_jacobian, named, random_state, transition_of
from tests.strategies import graph_of, graphs

every_model = pytest.mark.parametrize("name", named(ImplicitSpec))
EXACT = {"tolerance": 1e-14, "max_iterations": 500}
NARROW = {"hidden": 3}
few = settings(max_examples=8)


def frozen(name, graph, **params):
    return built(name, graph, **NARROW | EXACT | params).requires_grad_(False)


def dense_s(graph):
    a = graph.adjacency.toarray()
    return a / np.sqrt(np.outer(a.sum(axis=1), a.sum(axis=0))).clip(min=1e-300)


def inputs(model, graph):
    return graph.features @ model.omega.numpy() / typical_length(graph)


@few
@given(graphs(directed=False), st.sampled_from([0.1, 0.5]))
def test_appnp_equals_pytorch_geometric(graph, alpha):
    model, joins = frozen("appnp", graph, alpha=alpha), graph.senders != graph.receivers
    first, second = model.weights
    edges = torch.tensor(np.array([graph.senders[joins], graph.receivers[joins]]))
    own = (torch.tensor(graph.features) @ first).relu() @ second
    expected = APPNP(200, alpha)(own, edges, torch.tensor(graph.weights[joins]))
    torch.testing.assert_close(model(graph).scores, expected)


@few
@given(graphs(), st.sampled_from([{}, {"max_iterations": 4}, {"tolerance": 0.02, "damping": 0.3}]))
def test_appnp_applies_the_curve_that_is_drawn(graph, solver):
    model, spec = frozen("appnp", graph, layers=1, **solver), MODELS["appnp"](layers=1, **solver)
    (layer,) = spec.filters(model, lambda: model(graph)).values()
    values, modes = np.linalg.eigh(spec.laplacian.matrix(graph).toarray())
    curve, found = layer.basis(values), model(graph).scores
    own = graph.features @ model.weights[0].numpy()
    np.testing.assert_allclose(found, modes @ (curve * (modes.T @ own)), atol=1e-10)
    torch.testing.assert_close(layer(torch.tensor(graph.features), graph), found)
    exact = 0.1 / (1 - 0.9 * (1 - values[:, None]))
    np.testing.assert_allclose(layer.ideal_basis(values), exact)
    assert solver or np.allclose(curve, exact)


@few
@given(graphs(directed=False))
def test_eignn_equals_its_closed_form(graph):
    model = frozen("eignn", graph)
    square = (model.f.T @ model.f).numpy()
    (lambdas, q), (mus, p) = map(np.linalg.eigh, (dense_s(graph), square / np.linalg.norm(square)))
    z = q @ (q.T @ inputs(model, graph) @ p / (1 - 0.8 * np.outer(lambdas, mus))) @ p.T
    np.testing.assert_allclose(model(graph).scores, z @ model.b.numpy(), atol=1e-9)


@few
@given(graphs())
def test_ignn_meets_its_condition_and_solves_its_equation(graph):
    model, s = frozen("ignn", graph, spread=3), dense_s(graph)
    encoding, w = model(graph), model.w.numpy()
    z = encoding.hidden["Fixed point"].numpy()
    assert abs(np.linalg.eigvals(s)).max() * np.linalg.norm(w, 1) <= 0.9 + 1e-5
    np.testing.assert_allclose(z, np.maximum(0, s @ z @ w + s @ inputs(model, graph)), atol=1e-8)
    rows = z / np.linalg.norm(z, axis=1, keepdims=True).clip(min=1e-12)
    torch.testing.assert_close(encoding.scores, model.output(torch.tensor(rows)))


def test_the_projection_finds_the_nearest_weights_within_the_limit():
    w = np.random.default_rng(0).normal(size=(5, 6)) * [0.05, 0.3, 1, 1, 3, 100]
    project(found := torch.tensor(w), 0.9)
    for column, projected in zip(w.T, found.numpy().T, strict=True):

        def shrunk(cut, column=column):
            return np.sign(column) * np.maximum(abs(column) - cut, 0)

        inside = abs(column).sum() <= 0.9
        cut = 0 if inside else brentq(lambda cut: abs(shrunk(cut)).sum() - 0.9, 0, 1000)
        np.testing.assert_allclose(projected, shrunk(cut), atol=1e-9)


@given(graphs())
def test_the_perron_root_is_the_spectral_radius(graph):
    matrix = directed_adjacency(graph)
    np.testing.assert_allclose(matrix.toarray(), dense_s(graph))
    radius = abs(np.linalg.eigvals(dense_s(graph))).max()
    assert radius - 1e-7 <= perron_root(matrix) <= radius + 1e-2


@every_model
@few
@given(graphs(max_nodes=6), st.sampled_from([0, 0.4]))
def test_what_is_read_from_the_factors_holds_for_the_dense_jacobian(name, graph, damping):
    transition = transition_of(frozen(name, graph), graph)
    x, y = random_state(transition), random_state(transition, 1)
    dense, found = dense_jacobian(transition, x), jacobian_of(transition, x)
    np.testing.assert_allclose(transition.jacobian(x).toarray(), dense, atol=1e-12)
    np.testing.assert_allclose(transition.pull(x)(y).ravel(), y.ravel() @ dense, atol=1e-12)
    assert found.norm_1 == pytest.approx(np.linalg.norm(dense, 1))

    values = damping + (1 - damping) * np.linalg.eigvals(dense)
    listed = found.eigenvalues(damping)
    assert abs(listed[0]) == pytest.approx(abs(values).max(), abs=0.01)
    assert abs(listed[:, None] - values).min(axis=1).max() < 0.01
    assert abs(found.eigenvalues(0)[0]) <= found.condition + 1e-9 < 1

    (norm, dual), q = found.norms, found.constant + 1e-9
    assert norm.of(transition.step(x) - transition.step(y)) <= q * norm.of(x - y)
    assert dual.of(transition.pull(x)(y)) <= q * dual.of(y)


@every_model
def test_gradients_equal_finite_differences(name):
    graph = graph_of(5, [(0, 1), (1, 2), (2, 0), (2, 3), (3, 4)], directed=True)
    model = built(name, graph, 0.25, **NARROW | EXACT)
    weights = list(model.parameters())
    slopes = torch.autograd.grad(model(graph).scores.sin().sum(), weights)
    for seed, (own, slope) in enumerate(zip(weights, slopes, strict=True)):
        move, ends = 1e-6 * torch.tensor(np.random.default_rng(seed).normal(size=own.shape)), []
        with torch.no_grad():
            for times in (1, -2):
                own += times * move
                ends.append(model(graph).scores.sin().sum())
            own += move
        assert slope.any()
        assert float(ends[0] - ends[1]) / 2 == pytest.approx(float((slope * move).sum()), rel=1e-4)


@every_model
def test_a_negative_weight_is_refused(name):
    graph = graph_of(2, [(0, 1)])
    graph = replace(graph, weights=-graph.weights)
    with pytest.raises(GnnvizError, match="negative weight"):
        built(name, graph)(graph)
