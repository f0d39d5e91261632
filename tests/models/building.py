"""Float64 models with weights that hide nothing."""

from dataclasses import replace

import numpy as np
import torch

from gnnviz.datasets.task import collection_task
from gnnviz.graphs.graph import Graph
from gnnviz.models import MODELS

OUTPUTS = 2
ON_ANY_GRAPH = [name for name, spec in MODELS.items() if spec.tasks == ("labels", "links")]
OF_LABELS = [name for name, spec in MODELS.items() if "labels" in spec.tasks]


def named(kind):
    return [name for name, spec in MODELS.items() if issubclass(spec, kind)]


def built(name, graph, spread=0.5, whole=False, **params):
    """Every weight is drawn afresh, since initial zeros and symmetries would mask mistakes."""
    generator = torch.Generator().manual_seed(0)
    spec = MODELS[name](**params)
    model = (spec.build_for_graphs if whole else spec.build)(graph, OUTPUTS, generator).double()
    with torch.no_grad():
        for weights in model.parameters():
            weights.uniform_(-spread, spread, generator=generator)
    return model


def side_by_side(*graphs):
    sizes = np.array([graph.node_count for graph in graphs])
    pairs = [np.column_stack([g.senders, g.receivers]) for g in graphs]
    joined = Graph.from_edges(
        sizes.sum(),
        np.concatenate(list(map(np.add, pairs, sizes.cumsum() - sizes))),
        weights=np.concatenate([graph.weights for graph in graphs]),
        features=np.concatenate([graph.features for graph in graphs]),
        directed=True,
    )
    directed = any(graph.directed for graph in graphs)
    return replace(joined, directed=directed, graph_of=np.arange(len(graphs)).repeat(sizes))


def small_collection(graph):
    return collection_task(graph, np.arange(graph.graph_count) % 2, ("a", "b"))


def transition_of(model, graph):
    return model.transition(graph, model.labels(graph))


def random_state(transition, seed=0):
    return np.random.default_rng(seed).normal(size=transition.start.shape)


def dense_jacobian(transition, state):
    blocks = torch.autograd.functional.jacobian(transition, torch.tensor(state))
    return blocks.reshape(state.size, state.size).numpy()
