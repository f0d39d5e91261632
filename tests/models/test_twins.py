"""With the same weights, each spatial model equals its twin in PyTorch Geometric."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from torch import nn
from torch.nn.functional import elu, normalize
from torch.testing import assert_close
from torch_geometric import nn as pyg
from torch_geometric.nn.models import NeuralFingerprint
from torch_geometric.utils import add_remaining_self_loops, degree, scatter

from gnnviz.graphs.neighbours import edge_labels
from gnnviz.graphs.positional import return_chances
from gnnviz.models.neural_fp import MOST_DEGREE
from tests.models.building import built, side_by_side
from tests.strategies import CHANNELS, graph_of, graphs


def tensors(graph):
    return torch.tensor(graph.features), torch.tensor(np.array([graph.senders, graph.receivers]))


def fill(linear, weight, bias=None):
    linear.weight.data = weight.T.detach()
    if linear.bias is not None:
        linear.bias.data = weight.new_zeros(weight.shape[1]) if bias is None else bias.detach()
    return linear


def linear(weight, bias=None):
    return fill(nn.Linear(*weight.shape), weight, bias)


def dense(ours):
    return linear(ours.weight, ours.bias)


def labelled(graph):
    labels = np.random.default_rng(0).normal(size=(len(graph.senders), 2))
    return replace(graph, edge_features=labels)


@given(graphs())
def test_gat(graph):
    model, (h, edges) = built("gat", graph, hidden=6, heads=3), tensors(graph)
    for layer in model.layers:
        heads, width = layer.as_sender.shape
        twin = pyg.GATConv(h.shape[1], width, heads).double()
        fill(twin.lin, layer.weight)
        twin.att_src.data, twin.att_dst.data = layer.as_sender[None], layer.as_receiver[None]
        twin.bias.data = layer.bias
        h = elu(scores := twin(h, edges))
    assert_close(model(graph).scores, scores)


@pytest.mark.parametrize("normalise", ["none", "batch"])
@given(graphs())
def test_gin(normalise, graph):
    model = built("gin", graph, epsilon="learned", normalise=normalise, hidden=4).eval()
    h, edges = tensors(graph)
    for layer, ours in zip(model.layers, model(graph).hidden.values(), strict=True):
        twin = pyg.GINConv(nn.Identity(), layer.epsilon.item())
        twin.eps = layer.epsilon
        inner = [dense(layer.first), layer.norm or nn.Identity(), nn.ReLU(), dense(layer.second)]
        twin.nn = nn.Sequential(*inner)
        assert_close(ours, h := twin(h, edges).relu())


@pytest.mark.parametrize("aggregator", ["mean", "max-pool", "lstm"])
@given(graphs())
def test_graphsage(aggregator, graph):
    """The twin's pooling and LSTM keep the width of the input."""
    if aggregator == "lstm":  # the twin pads short sequences, and reads the padding too
        count = graph.node_count + 3
        graph = graph_of(count, [(n, (n + 1) % count) for n in range(count)])
    sizes = {"hidden": CHANNELS, "first_sample": 0, "later_sample": 0}
    model, (h, edges) = built("graphsage", graph, aggregator=aggregator, **sizes), tensors(graph)
    for layer, ours in zip(model.layers, model(graph).hidden.values(), strict=True):
        pooling, own = aggregator == "max-pool", layer.aggregator
        twin = pyg.SAGEConv(CHANNELS, CHANNELS, aggregator.removesuffix("-pool"), project=pooling)
        fill(twin.double().lin_r, layer.own)
        fill(twin.lin_l, own.theta)
        if pooling:
            fill(twin.lin, own.pool.weight, own.pool.bias)
        if aggregator == "lstm":
            cell = twin.aggr_module.lstm
            cell.weight_ih_l0.data, cell.bias_ih_l0.data = (
                own.from_input.weight.T,
                own.from_input.bias,
            )
            cell.weight_hh_l0.data = own.from_state.T
            cell.bias_hh_l0.data.zero_()
        assert_close(ours, h := normalize(twin(h, edges).relu()))


@given(graphs())
def test_monet(graph):
    model, (h, edges) = built("monet", graph), tensors(graph)
    edges, _ = add_remaining_self_loops(edges, num_nodes=len(h))
    coordinates = degree(edges[1], len(h), h.dtype)[edges.flip(0).T] ** -0.5
    for layer in model.layers:
        inputs, kernels, outputs = layer.theta.shape
        twin = pyg.GMMConv(inputs, outputs, 2, kernels, aggr="add", bias=False).double()
        twin.g.data, twin.mu.data = layer.theta.flatten(1), layer.centres
        twin.sigma.data = layer.log_widths.exp()
        twin.root.weight.data.zero_()
        scores = twin(h, edges, (coordinates @ layer.map_weight + layer.map_bias).tanh())
        h = scores.relu()
    assert_close(model(graph).scores, scores)


@given(graphs(directed=True), graphs(directed=True))
def test_mpnn_with_set2set(first, second):
    graph = labelled(side_by_side(first, second))
    model, (x, edges) = built("mpnn", graph, whole=True, hidden=4), tensors(graph)
    *matrices, bias = model.matrices.transpose(0, 1).flatten(1)
    conv = pyg.NNConv(4, 4, nn.Identity(), aggr="add", root_weight=False, bias=False)
    conv.nn = nn.Sequential(dense(model.edge_first), nn.Tanh(), linear(torch.stack(matrices), bias))
    readout = pyg.Set2Set(4, processing_steps=3).double()
    readout.lstm.load_state_dict({f"{k}_l0": v for k, v in model.readout.cell.state_dict().items()})
    h = dense(model.embed)(x)
    for _ in range(model.spec.steps):
        h = model.update(conv(h, edges, edge_labels(graph, x.dtype)), h)
    assert_close(model(graph).pooled, readout(h, torch.tensor(graph.graph_of)))


@pytest.mark.parametrize("matrices", ["per-degree", "shared"])
@given(graphs(directed=True), graphs(directed=True))
def test_neural_fingerprint(matrices, first, second):
    """The twin has separate matrices for a node and for its neighbours. The paper has one."""
    graph = side_by_side(first, second)
    sizes = {"hidden": 4, "fingerprint": 5, "activation": "sigmoid", "matrices": matrices}
    model = built("neural-fp", graph, whole=True, **sizes)
    twin = NeuralFingerprint(CHANNELS, 4, 5, 2, max_degree=MOST_DEGREE).double()
    for layer, conv, votes in zip(model.layers, twin.convs, twin.lins, strict=True):
        fill(votes, layer.votes)
        for d, theta in enumerate(layer.theta.expand(-1, MOST_DEGREE + 1, -1).unbind(1)):
            fill(conv.lins_l[d], theta)
            fill(conv.lins_r[d], theta)
    assert_close(model(graph).pooled, twin(*tensors(graph), torch.tensor(graph.graph_of)))


@pytest.mark.parametrize("aggregate", ["mean", "sum"])
@given(graphs(directed=True), graphs(directed=True))
def test_graph_network(aggregate, first, second):
    graph = labelled(side_by_side(first, second))
    model = built("graph-network", graph, hidden=4, aggregate=aggregate)
    edges, owners = tensors(graph)[1], torch.tensor(graph.graph_of)

    def gathered(values, index, count):
        return scatter(values, index, dim_size=count, reduce=aggregate)

    def mlp(update, *inputs):
        hidden = linear(update.first, update.bias)(torch.cat(inputs, dim=1))
        return dense(update.second)(hidden.relu())

    (e, h, z), *later = model.states(graph)
    for block, ours in zip(model.blocks, later, strict=True):
        twin = pyg.MetaLayer(
            lambda sent, own, e, z, of, b=block: mlp(b.edge, e, sent, own, z[of]),
            lambda h, _, e, z, of, b=block: mlp(b.node, gathered(e, edges[1], len(h)), h, z[of]),
            lambda h, _, e, z, of, b=block: mlp(
                b.whole, gathered(e, of[edges[1]], 2), gathered(h, of, 2), z
            ),
        )
        h, e, z = twin(h, edges, e, z, owners)
        assert_close(tuple(ours), (e, h, z))


def without_loops(graph):
    """Ours replaces a self-loop by one of weight 1, and the twins' GCN keeps it."""
    kept = torch.tensor(graph.senders != graph.receivers)
    return tensors(graph)[1][:, kept], torch.tensor(graph.weights)[kept]


@given(graphs(directed=False))
def test_gcnii(graph):
    model = built("gcnii", graph, hidden=4, layers=3, alpha=0.2, strength=0.7)
    h = first = dense(model.embed)(tensors(graph)[0]).relu()
    for depth, weights in enumerate(model.weights, start=1):
        twin = pyg.GCN2Conv(4, alpha=0.2, theta=0.7, layer=depth)
        twin.weight1.data = weights
        h = twin(h, first, *without_loops(graph)).relu()
    assert_close(model(graph).scores, dense(model.output)(h))


@given(graphs(directed=False), graphs(directed=False), graphs(directed=False))
def test_graph_transformer(first, second, third):
    graph = side_by_side(first, second, third)
    model, (edges, weights) = built("graph-transformer", graph, hidden=6), without_loops(graph)
    places = torch.tensor(return_chances(graph)).double()
    h = dense(model.embed)(tensors(graph)[0]) + places @ model.place
    for layer in model.layers:
        local, own = pyg.GCNConv(6, 6, bias=False), layer.attention
        twin = pyg.GPSConv(6, local, 2, norm="layer_norm", norm_kwargs={"mode": "node"}).double()
        fill(local.lin, layer.local.theta[:, 0])
        twin.attn.in_proj_weight.data = own.project.weight.T
        twin.attn.in_proj_bias.data = own.project.bias
        twin.attn.out_proj = dense(own.merge)
        twin.mlp[0], twin.mlp[3] = dense(layer.widen), dense(layer.narrow)
        for theirs, ours in zip((twin.norm1, twin.norm2, twin.norm3), layer.norms, strict=True):
            theirs.load_state_dict(ours.state_dict())
        h = twin(h, edges, torch.tensor(graph.graph_of), edge_weight=weights)
    assert_close(model(graph).scores, dense(model.output)(h))
