"""Pairs, scores and autoencoders, each against another library's."""

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from torch import nn
from torch.testing import assert_close
from torch_geometric import nn as pyg

from gnnviz import datasets
from gnnviz.graphs import pairs as module
from gnnviz.graphs.pairs import adamic_adar, non_edge_count, non_edges, numbered_pairs, pair_numbers
from gnnviz.training.experiment import Experiment
from gnnviz.training.ranking import ranking_scores, roc_curve
from gnnviz.training.setup import Setup
from tests.strategies import graphs

few_values = st.lists(st.integers(-3, 3), min_size=1, max_size=12).map(np.array)  # so, with ties


def as_networkx(graph):
    (twin := nx.empty_graph(graph.node_count)).add_edges_from(graph.pairs.tolist())
    return twin


@given(few_values, few_values)
def test_scores_and_curve_equal_scikit_learns(positives, negatives):
    truth = np.repeat([1, 0], [len(positives), len(negatives)]), np.append(positives, negatives)
    assert ranking_scores(positives, negatives) == pytest.approx(
        {
            "auc": metrics.roc_auc_score(*truth),
            "average_precision": metrics.average_precision_score(*truth),
        }
    )
    curve = metrics.roc_curve(*truth, drop_intermediate=False)[:2]
    np.testing.assert_allclose(roc_curve(positives, negatives).T, curve)


@given(graphs())
def test_every_non_edge_can_be_drawn_and_nothing_else(graph):
    drawn = non_edges(graph, non_edge_count(graph), np.random.default_rng(0), repeats=False)
    expected = sorted(map(sorted, nx.non_edges(as_networkx(graph))))
    assert sorted(drawn.tolist()) == expected


def test_pairs_keep_their_numbers_in_the_largest_graphs():
    high = np.arange(10_000_000 - 500, 10_000_000).repeat(2)
    pairs = np.column_stack([np.where(np.arange(1000) % 2, 0, high - 1), high])
    np.testing.assert_array_equal(numbered_pairs(pair_numbers(pairs[:, ::-1])), pairs)


@given(graphs(), st.sampled_from([3, 1000]))
def test_adamic_adar_equals_networkx(graph, chunk):
    pairs = np.column_stack(np.triu_indices(graph.node_count, 1))
    expected = [score for *_, score in nx.adamic_adar_index(as_networkx(graph), pairs.tolist())]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "_CHUNK", chunk)
        np.testing.assert_allclose(adamic_adar(graph, pairs), expected)


class Encoder(nn.Module):
    """As in PyTorch Geometric's example, with our weights."""

    def __init__(self, layers):
        super().__init__()
        self.convs = nn.ModuleList(pyg.GCNConv(1, 1, bias=False) for _ in layers)
        for conv, layer in zip(self.convs, layers, strict=True):
            conv.lin.weight.data = layer.theta[:, 0].T.detach()

    def forward(self, x, edges):
        first, *heads = self.convs
        outputs = tuple(head(first(x, edges).relu(), edges) for head in heads)
        return outputs if len(heads) > 1 else outputs[0]


@pytest.mark.parametrize("name", ["gae", "vgae"])
def test_autoencoders_equal_their_twins_in_loss_gradients_and_scores(name):
    setup = Setup(Experiment.of("", name), datasets.load("lesmis"))
    graph, objective, links = setup.graph, setup.objective, setup.task.links
    model, count = setup.build(torch.Generator().manual_seed(0)).double(), graph.node_count
    layers = [*model.layers, *([model.spread] if name == "vgae" else [])]
    twin = (pyg.VGAE if name == "vgae" else pyg.GAE)(nn.Identity())
    twin.encoder = Encoder(layers)
    x, edges = torch.eye(count).double(), torch.tensor(np.array([graph.senders, graph.receivers]))
    others = non_edges(graph, 100, np.random.default_rng(0))

    encoding = model(graph, torch.Generator().manual_seed(1))
    loss = objective.loss_against(encoding.scores, others) + (encoding.penalty or 0)
    with torch.random.fork_rng():
        torch.manual_seed(1)
        z = twin.encode(x, edges)
    with_loops = torch.cat([edges, torch.arange(count).repeat(2, 1)], dim=1)
    expected = twin.recon_loss(z, with_loops, torch.tensor(others.T))
    expected = expected + (twin.kl_loss() / count if name == "vgae" else 0)
    assert_close((encoding.scores, loss), (z, expected))
    (loss + expected).backward()
    for layer, conv in zip(layers, twin.encoder.convs, strict=True):
        assert_close(layer.theta.grad[:, 0].T, conv.lin.weight.grad)

    test = links.split.test
    held = (torch.tensor(links.pairs[test][links.joined[test] == real].T) for real in (True, False))
    scores = objective.scores(model(graph).scores, test)
    assert (scores["auc"], scores["average_precision"]) == pytest.approx(
        twin.eval().test(twin.encode(x, edges), *held)
    )
