"""A user's layer is opened into terms that give the layer's own aggregate, or it says why not."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close
from torch_geometric import EdgeIndex
from torch_geometric import nn as pyg
from torch_geometric.utils import degree, scatter

from gnnviz.analysis.workings import message_sizes, tables
from gnnviz.models.own.messages import MOST_AGGREGATIONS, opened

pytestmark = pytest.mark.filterwarnings("ignore:Sparse invariant", "ignore:.*torch.jit.script")

N, F, W = 16, 5, 4
_random = torch.Generator().manual_seed(0)
# [receiver, sender] and directed. Node 0 hears nearly everyone, and the last node nobody.
A = (torch.rand(N, N, generator=_random) < 0.25).float()
A[0], A[-1] = 1, 0
A.fill_diagonal_(0)
EDGES = A.nonzero().T.flip(0).contiguous()  # sorted by receiver, as an LSTM needs
E = EDGES.shape[1]
SHUFFLED = EDGES[:, torch.randperm(E, generator=_random)]
X, OTHER = torch.randn(2, N, F, generator=_random)
ATTR, TYPES = torch.rand(E, 3, generator=_random), torch.arange(E) % 3
PLAIN, LABELLED = (X, SHUFFLED), (X, SHUFFLED, ATTR)


def mlp(inputs=F, outputs=W):
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU(), nn.Linear(outputs, outputs))


STOCK = {
    "GCNConv": ((F, W), {}, PLAIN),
    "GATConv": ((F, W), {"heads": 3}, PLAIN),
    "GATv2Conv": ((F, W), {"heads": 2, "concat": False, "edge_dim": 3}, LABELLED),
    "SAGEConv": ((F, W), {}, PLAIN),
    "GraphConv": ((F, W), {"aggr": "min"}, (*PLAIN, ATTR[:, 0])),
    "GINConv": ((mlp(),), {}, PLAIN),
    "GINEConv": ((mlp(),), {"edge_dim": 3}, LABELLED),
    "ChebConv": ((F, W, 4), {}, PLAIN),
    "TAGConv": ((F, W), {}, PLAIN),
    "SGConv": ((F, W), {"K": 2}, PLAIN),
    "SSGConv": ((F, W, 0.1, 2), {}, PLAIN),
    "APPNP": ((10, 0.1), {}, PLAIN),
    "ARMAConv": ((F, W, 2, 2), {}, PLAIN),
    "GCN2Conv": ((F, 0.1), {}, (X, OTHER, SHUFFLED)),
    "GatedGraphConv": ((F, 3), {}, PLAIN),
    "ResGatedGraphConv": ((F, W), {}, PLAIN),
    "TransformerConv": ((F, W), {"heads": 2}, PLAIN),
    "AGNNConv": ((), {}, PLAIN),
    "SuperGATConv": ((F, W), {}, PLAIN),
    "FAConv": ((F,), {}, (X, OTHER, SHUFFLED)),
    "RGCNConv": ((F, W, 3), {}, (*PLAIN, TYPES)),
    "FastRGCNConv": ((F, W, 3), {}, (*PLAIN, TYPES)),
    "RGATConv": ((F, W, 3), {}, (*PLAIN, TYPES)),
    "EdgeConv": ((mlp(2 * F),), {}, PLAIN),
    "NNConv": ((F, W, nn.Linear(3, F * W)), {}, LABELLED),
    "CGConv": ((F, 3), {}, LABELLED),
    "GMMConv": ((F, W, 3, 2), {}, LABELLED),
    "GENConv": ((F, W), {}, PLAIN),
    "EGConv": ((F, W), {"num_heads": 2}, PLAIN),
    "MFConv": ((F, W), {}, PLAIN),
    "FeaStConv": ((F, W, 2), {}, PLAIN),
    "LEConv": ((F, W), {}, PLAIN),
    "ClusterGCNConv": ((F, W), {}, PLAIN),
    "FiLMConv": ((F, W), {}, PLAIN),
    "GeneralConv": ((F, W), {"attention": True}, PLAIN),
    "LGConv": ((), {}, PLAIN),
    "SimpleConv": ((), {"aggr": "max"}, PLAIN),
    "MixHopConv": ((F, W), {}, PLAIN),
    "WLConvContinuous": ((), {}, PLAIN),
    "PDNConv": ((F, W, 3, 4), {}, LABELLED),
    "PointNetConv": ((mlp(F + 3),), {}, (X, OTHER[:, :3], SHUFFLED)),
    "AntiSymmetricConv": ((F,), {}, PLAIN),
}


@pytest.fixture(autouse=True)
def _seeded_and_without_gradients():
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(1)
        yield


def steps_of(layer, *args):
    """With random biases, since a bias of zero would add up anywhere."""
    for name, weights in layer.named_parameters():
        if name.endswith("bias"):
            weights.normal_()
    layer.eval()
    return opened(layer, lambda: layer(*args), N)


def terms_at(step, node):
    senders, vectors, factors = step.arriving(node)
    return senders, vectors if factors is None else factors[:, None] * vectors


def combined(step):
    total = {"sum": torch.sum, "max": torch.amax, "min": torch.amin}[step.combine]
    terms = [terms_at(step, node)[1] for node in range(N)]
    return torch.stack([total(t, dim=0) if len(t) else t.sum(dim=0) for t in terms])


def factors_of(step):
    """[receiver, sender]"""
    matrix = torch.zeros(N, N)
    for node in range(N):
        senders, _, factors = step.arriving(node)
        matrix[node, senders] = factors
    return matrix


def spied(layer, args, method="aggregate"):
    """The output, and what the method returned each time. It uses none of PyG's hooks."""
    seen = []

    def spying(real):
        def spy(*given, **named):
            seen.append((result := real(*given, **named)).clone())
            return result

        return spy

    with pytest.MonkeyPatch.context() as patch:
        for module in layer.modules():
            if isinstance(module, pyg.MessagePassing):
                patch.setattr(module, method, spying(getattr(module, method)))
        return layer(*args), seen


def check_output(steps, output):
    assert_close(steps[-1].value, output)
    if steps[-1].own:
        assert_close(sum(steps[-1].own.values()), output)


def gcn_matrix():
    looped = A + torch.eye(N)
    return looped / (looped.sum(1)[:, None] * looped.sum(1)).sqrt()


@pytest.mark.parametrize("name", STOCK)
def test_the_terms_of_a_stock_layer_give_its_own_aggregate(name):
    positional, named, args = STOCK[name]
    layer = getattr(pyg, name)(*positional, **named)
    steps = steps_of(layer, *args)
    output, aggregates = spied(layer, args)
    listed = aggregates[:-1][: MOST_AGGREGATIONS - 1] + aggregates[-1:]
    for step, aggregate in zip(steps[:-1], listed, strict=True):
        rows = aggregate.movedim(aggregate.shape.index(N), 0).flatten(1)
        assert torch.equal(step.value, rows)
        assert_close(combined(step), rows)
    for node in range(N):
        heard = {sender for step in steps[:-1] for sender in step.arriving(node).senders}
        assert heard - {node} == set(A[node].nonzero()[:, 0].tolist())
    check_output(steps, output)


@pytest.mark.parametrize("form", ["edges", "reversed", "csr", "coo", "sorted", "double", "half"])
@pytest.mark.filterwarnings("ignore:Converting sparse tensor")
def test_gcn_equals_its_dense_formula_however_it_is_called(form):
    dtype = {"double": torch.float64, "half": torch.bfloat16}.get(form, torch.float32)
    flow = "target_to_source" if form == "reversed" else "source_to_target"
    edges = {
        "reversed": SHUFFLED.flip(0),
        "csr": A.to_sparse_csr(),
        "coo": A.to_sparse(),
        "sorted": EdgeIndex(EDGES, sparse_size=(N, N), sort_order="col"),
    }.get(form, SHUFFLED)
    layer = pyg.GCNConv(F, W, flow=flow).to(dtype)
    received, last = steps_of(layer, X.to(dtype), edges)
    loose = {"atol": 0.03, "rtol": 0.02} if form == "half" else {}
    narrowed = X @ layer.lin.weight.float().T
    assert_close(factors_of(received), gcn_matrix(), **loose)
    assert_close(received.value, gcn_matrix() @ narrowed, **loose)
    terms = received.arriving(3)
    assert_close(terms.vectors, narrowed[terms.senders], **loose)
    assert (received.combine, last.equation) == ("sum", "a = m + b")


def test_graphsage_is_a_mean_and_a_root_term_with_other_vectors_for_the_receivers():
    layer = pyg.SAGEConv((F, F), W)
    received, last = steps_of(layer, (X, OTHER), SHUFFLED)
    means = A / A.sum(1, keepdim=True).clamp(min=1)
    assert_close(factors_of(received), means)
    assert_close(combined(received), means @ X)
    assert last.equation == "a = lin_l(m) + lin_r(h)"
    assert_close(last.own["lin_r(h)"], OTHER @ layer.lin_r.weight.T)


def test_one_head_of_attention_is_each_senders_factor():
    layer = pyg.GATConv(F, W)
    received, _ = steps_of(layer, *PLAIN)
    h = layer.lin(X)
    scores = nn.functional.leaky_relu(h @ layer.att_dst[0].T + (h @ layer.att_src[0].T).T, 0.2)
    assert_close(factors_of(received), scores.where(A + torch.eye(N) > 0, -torch.inf).softmax(1))


def test_attention_that_is_worked_out_inside_the_message_is_found_too():
    layer = pyg.TransformerConv(F, W)
    received, last = steps_of(layer, *PLAIN)
    scores = layer.lin_query(X) @ layer.lin_key(X).T / W**0.5
    assert_close(factors_of(received), scores.where(A > 0, -torch.inf).softmax(1).nan_to_num())
    assert last.equation == "a = m + lin_skip(h)"


def test_chebyshev_terms_are_named_by_what_they_are_given():
    layer = pyg.ChebConv(F, W, 3)
    last = steps_of(layer, *PLAIN)[-1]
    assert last.equation == "a = lins[0](h) + lins[1](m₁) + lins[2](…) + b"
    assert_close(last.own["lins[0](h)"], X @ layer.lins[0].weight.T)


@pytest.mark.parametrize(("eps", "given"), [(0, "m + h"), (0.25, "m + 1.25 h")])
def test_gin_says_what_its_network_is_given(eps, given):
    assert steps_of(pyg.GINConv(mlp(), eps), *PLAIN)[-1].equation == f"a = nn({given})"


def test_a_sum_of_sparse_features_shows_entries_that_are_not_zero():
    x = torch.eye(N).repeat_interleave(4, dim=1) * torch.rand(4 * N)
    network = network_of(steps_of(pyg.ChebConv(4 * N, W, 3), x, SHUFFLED))
    for node in range(N - 1):
        assert np.count_nonzero(tables(network, "layer", node)[0].result) >= 4


def test_an_output_that_is_no_sum_of_parts_claims_none():
    last = steps_of(pyg.SAGEConv(F, W, normalize=True), *PLAIN)[-1]
    assert (last.equation, last.own) == ("a = the layer's output", {})


def test_of_many_aggregations_the_first_and_the_last_are_listed():
    steps = steps_of(pyg.APPNP(40, 0.1), *PLAIN)
    assert [step.equation.split()[0] for step in steps] == [
        *["m₁", "m₂", "m₃", "m₄", "m₅", "m₄₀", "a"]
    ]
    assert "has 40 aggregations" in steps[0].note


@pytest.mark.parametrize("aggr", ["lstm", "median", "std", ["mean", "max"]])
def test_other_aggregations_list_their_terms_and_claim_no_sum(aggr):
    layer = pyg.SAGEConv(F, W, aggr=aggr)
    listed, aggregated, _ = steps = steps_of(layer, X, EDGES)
    assert listed.combine == "apart"
    assert "is not their sum" in listed.note
    assert torch.equal(aggregated.value, spied(layer, (X, EDGES))[1][0])
    network = network_of(steps)
    table = tables(network, "layer", 3)[0]
    assert [row.node for row in table.rows] == A[3].nonzero()[:, 0].tolist()
    assert_close(table.rows[0].values, X[table.rows[0].node].numpy())
    assert_close(message_sizes(network, "layer", 3), (A[3] * X.norm(dim=1)).double().numpy())


def network_of(steps):
    graph = SimpleNamespace(node_count=N)
    return SimpleNamespace(workings={"layer": steps}, label=str, graph=graph)


def test_the_table_of_a_minimum_folds_its_smaller_rows_into_a_minimum():
    table = tables(network_of(steps_of(pyg.SimpleConv("min"), *PLAIN)), "layer", 0)[0]
    assert table.rows[-1].label == "5 more"
    assert_close(np.min([row.values for row in table.rows], axis=0), X[1:].amin(0).numpy())
    rest = sorted(set(range(1, N)) - {row.node for row in table.rows})
    assert_close(table.rows[-1].values, X[rest].amin(0).numpy())


@pytest.mark.parametrize("aggr", ["sum", "mean", "max"])
def test_a_fused_layer_keeps_the_weights_that_its_messages_would_ignore(aggr):
    layer, weighted = pyg.SAGEConv(F, W, aggr=aggr), A * (1 + torch.rand(N, N))
    args = X, weighted.to_sparse_csr()
    steps = steps_of(layer, *args)
    output, (aggregate,) = spied(layer, args, "message_and_aggregate")
    assert_close(combined(steps[0]), aggregate)
    check_output(steps, output)


class Fused(pyg.MessagePassing):
    """Its fused product cannot be seen, and equals its messages only if `scale` is 1."""

    def __init__(self, scale):
        super().__init__()
        self.scale = scale

    def forward(self, x, adj_t):
        return self.propagate(adj_t, x=x)

    def message_and_aggregate(self, adj_t, x):
        return self.scale * torch.einsum("nu,uf->nf", adj_t.to_dense(), x)


def test_a_layer_is_unfused_only_if_that_leaves_its_output_as_it_is():
    received, _ = steps_of(layer := Fused(1), X, A.to_sparse_csr())
    assert_close(combined(received), A @ X)
    assert layer.fuse
    (closed,) = steps_of(Fused(2), X, A.to_sparse_csr())
    assert_close(closed.value, 2 * A @ X)


def test_a_cached_layer_is_opened_and_left_as_it_was():
    layer = pyg.SGConv(F, W, cached=True)
    layer(*PLAIN)
    cache = layer._cached_x
    assert_close(combined(steps_of(layer, *PLAIN)[0]), gcn_matrix() @ X)
    assert layer._cached_x is cache
    hooks = [v for m in layer.modules() for name, v in vars(m).items() if "forward" in name]
    assert len(hooks) > 10
    assert not any(hooks)


class Homework(pyg.MessagePassing):
    def forward(self, x, edge_index):
        out = self.propagate(edge_index, x=x, size_of=1 + degree(edge_index[1], N)[:, None])
        return out.relu_()

    def message(self, x_j, size_of_i):
        x_j /= size_of_i
        return x_j


class AlmostASum(Homework):
    def aggregate(self, inputs, index, dim_size):
        out = scatter(inputs, index, 0, dim_size)
        out[5, 2] += 0.01
        return out


def test_homework_that_works_in_place_is_opened():
    received, _ = steps_of(Homework(), *PLAIN)
    matrix = A / (1 + A.sum(1, keepdim=True))
    assert_close(factors_of(received), matrix)
    assert_close(received.value, matrix @ X)


def test_one_wrong_entry_or_one_nan_withdraws_the_claim_of_a_sum():
    assert steps_of(AlmostASum(), *PLAIN)[0].combine == "apart"
    listed = steps_of(Homework(), X.where(X[2, 2] != X, torch.nan), SHUFFLED)[0]
    assert listed.combine == "apart"
    assert "NaN" in listed.note


class Plain(nn.Module):
    def __init__(self, mix, inputs=F, outputs=W):
        super().__init__()
        self.mix = mix
        self.weight = nn.Parameter(torch.randn(inputs, outputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x):
        return self.mix(torch.mm(x, self.weight.tanh())) + self.bias


def normalised(h):
    looped = A + torch.eye(N)
    scale = looped.sum(1).rsqrt().diag()
    return scale @ looped @ scale @ h


def scattered(h):
    senders, receivers = gcn_matrix().nonzero().T.flip(0)
    messages = gcn_matrix()[receivers, senders, None] * h[senders]
    return torch.zeros_like(h).index_add_(0, receivers, messages)


@pytest.mark.parametrize("sizes", [(F, W), (N, W), (N, N)])
@pytest.mark.parametrize(
    "mix",
    [
        lambda h: torch.spmm(gcn_matrix().to_sparse(), h),
        lambda h: torch.sparse.mm(gcn_matrix().to_sparse_csr(), h),
        normalised,
        scattered,
    ],
)
def test_plain_torch_is_opened_even_with_as_many_features_as_nodes(mix, sizes):
    layer, x = Plain(mix, *sizes), torch.randn(N, sizes[0])
    received, last = steps_of(layer, x)
    assert_close(factors_of(received), gcn_matrix())
    assert_close(combined(received), gcn_matrix() @ x @ layer.weight.tanh())
    assert last.equation == "a = m + b"


def test_dense_layers_are_opened_head_by_head():
    received, _ = steps_of(pyg.DenseGCNConv(F, W), X, A)
    assert_close(factors_of(received), gcn_matrix())
    layer = pyg.DenseGATConv(F, W, heads=2)
    *heads, _ = steps_of(layer, X, A)
    assert_close(torch.cat([combined(head) for head in heads], dim=1) + layer.bias, layer(X, A)[0])


@pytest.mark.parametrize(
    ("layer", "args", "why"),
    [
        (lambda: Plain(lambda h: torch.einsum("nu,uf->nf", A, h)), (X,), "No messages were seen"),
        (lambda: torch.jit.script(nn.Linear(F, W)), (X,), "TorchScript"),
        (lambda: pyg.HypergraphConv(F, W), (X, EDGES % torch.tensor([[N], [3]])), "other than"),
        (lambda: pyg.SAGEConv(F, W), ((torch.cat([X, X]), X), EDGES), "other than"),
    ],
)
def test_what_cannot_be_opened_gives_its_output_and_says_why(layer, args, why):
    (step,) = steps_of(layer := layer(), *args)
    assert "cannot be opened" in step.note
    assert why in step.note
    assert torch.equal(step.value, layer(*args))


@pytest.mark.parametrize(("x", "why"), [(X[:3], "no row for each node"), (X.T, "RuntimeError")])
def test_a_layer_with_no_output_for_the_nodes_only_says_so(x, why):
    (table,) = tables(network_of(steps_of(nn.Linear(F, W), x)), "layer", 0)
    assert why in table.note
    assert table.width == 0
