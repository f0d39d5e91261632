import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from gnnviz.convergence.bounds import a_posteriori, a_priori, norm_1
from gnnviz.convergence.solver import Solver
from gnnviz.graphs.graph import Graph
from gnnviz.models.parts.scarselli import ScarselliSpec
from tests.models.building import built, dense_jacobian, named, random_state, transition_of
from tests.strategies import ODD_GRAPHS, graph_of, graphs

every_model = pytest.mark.parametrize("name", named(ScarselliSpec))


@every_model
@given(graphs(max_nodes=6), st.integers(1, 3))
def test_fast_paths_equal_autograd(name, graph, size):
    transition = transition_of(built(name, graph, state=size), graph)
    state, z = random_state(transition), random_state(transition, 1)
    jacobian = dense_jacobian(transition, state)
    np.testing.assert_allclose(transition.jacobian(state).toarray(), jacobian, atol=1e-12)
    np.testing.assert_allclose(transition.pull(state)(z).ravel(), z.ravel() @ jacobian, atol=1e-12)
    image = transition(torch.tensor(state)).detach().numpy()
    np.testing.assert_allclose(transition.step(state), image, atol=1e-12)


@every_model
@settings(max_examples=8)
@given(graphs(max_nodes=6))
def test_adjoint_gradients_equal_a_long_unrolling(name, graph):
    # So small a μ makes the nonlinear model pay its penalty.
    mu = 0.6 if name == "gnn-linear" else 0.01
    model = built(name, graph, 0.3, state=3, mu=mu, tolerance=1e-14, max_iterations=200)
    encoding = model(graph)
    labels = model.labels(graph)
    transition = model.transition(graph, labels)
    state = torch.tensor(transition.start)
    for _ in range(80):
        state = transition(state)

    def gradients(scores, penalty):
        loss = scores.sin().sum() + (0 if penalty is None else 1000 * penalty)
        return torch.autograd.grad(loss, list(model.parameters()))

    expected = gradients(model.read_out(state, labels), transition.penalty(state))
    torch.testing.assert_close(gradients(encoding.scores, encoding.penalty), expected)


@every_model
def test_states_cross_edges_both_ways_and_nothing_else(name):
    graph = graph_of(4, [(0, 1), (1, 2)], directed=True)
    transition = transition_of(built(name, graph, state=1), graph)
    reached = dense_jacobian(transition, random_state(transition)) != 0
    assert np.argwhere(reached).tolist() == [[0, 1], [1, 0], [1, 2], [2, 1]]


@every_model
@pytest.mark.parametrize(
    "other",
    [{"pairs": [(1, 0), (1, 2)]}, {"pairs": [(0, 1), (1, 2)], "weights": [0.2, 1]}],
    ids=["direction", "weight"],
)
def test_an_edges_label_matters(name, other):
    graph = graph_of(3, [(0, 1), (1, 2)], directed=True)
    model = built(name, graph)
    scores = model(graph_of(3, directed=True, **other)).scores
    assert not torch.allclose(model(graph).scores, scores)


@every_model
def test_the_unit_of_the_features_does_not_matter(name):
    graph = ODD_GRAPHS["directed"]
    pairs = np.column_stack([graph.senders, graph.receivers])
    scaled = Graph.from_edges(4, pairs, directed=True, features=graph.features * 2**14)
    torch.testing.assert_close(built(name, scaled)(scaled).scores, built(name, graph)(graph).scores)


@given(graphs(), st.floats(0.1, 0.95), st.sampled_from([0.5, 50]), st.sampled_from([0, 4]))
def test_linear_model_contracts_to_the_dense_solution(graph, mu, spread, hidden):
    model = built("gnn-linear", graph, spread, mu=mu, state=2, hidden=hidden)
    transition = transition_of(model, graph)
    start = 100 * random_state(transition)
    jacobian, bias = dense_jacobian(transition, start), transition.step(transition.start)
    q = norm_1(transition.jacobian(start))
    assert q <= mu + 1e-12

    exact = np.linalg.solve(np.eye(start.size) - jacobian, bias.ravel()).reshape(start.shape)
    solution = Solver(1e-13, 1000).solve(transition.step, start, record=True)
    np.testing.assert_allclose(solution.value, exact, atol=1e-7)
    errors = np.abs(solution.states[1:] - exact).sum(axis=(1, 2))
    assert (errors <= a_priori(solution.residuals, q) + 1e-9).all()
    assert (errors <= a_posteriori(solution.residuals, q) + 1e-9).all()


def test_linear_model_divides_by_the_senders_degree():
    star = graph_of(11, [(0, leaf) for leaf in range(1, 11)])
    model = built("gnn-linear", star, state=2)
    model.phi_rest[-1].bias.data.fill_(100)  # Ξ is all ones
    transition = transition_of(model, star)
    jacobian = transition.jacobian(transition.start).toarray()
    norms = [np.linalg.norm(jacobian, order) for order in (1, np.inf, 2)]
    assert norms == pytest.approx([0.9, 9, 2.846], abs=1e-3)


def test_bias_per_edge_counts_the_neighbours():
    graph = ODD_GRAPHS["isolated nodes"]
    once, each = (
        transition_of(built("gnn-linear", graph, bias_per=per), graph) for per in ("node", "edge")
    )
    expected = once.step(once.start) * graph.degrees[:, None]
    np.testing.assert_allclose(each.step(each.start), expected)


def test_nonlinear_messages_add_up_edge_by_edge():
    """A star's hub gets what each leaf would send it alone."""
    star = graph_of(4, [(0, 1), (0, 2), (0, 3)])
    model = built("gnn-nonlinear", star)
    whole = transition_of(model, star)
    state = random_state(whole)
    alone = [transition_of(model, graph_of(4, [(0, leaf)])).step(state)[0] for leaf in (1, 2, 3)]
    np.testing.assert_allclose(whole.step(state)[0], sum(alone))


@given(graphs(max_nodes=6))
def test_penalty_is_on_the_columns_of_the_dense_jacobian(graph):
    model = built("gnn-nonlinear", graph, 1, state=3, mu=0.2, penalty=7)
    transition = transition_of(model, graph)
    state = random_state(transition)
    columns = np.abs(dense_jacobian(transition, state)).sum(axis=0)
    expected = 7 / graph.node_count * (np.maximum(0, columns - 0.2) ** 2).sum()
    assert transition.penalty(torch.tensor(state)).item() == pytest.approx(expected)
