"""Short ways to load text and to look at the result."""

import pytest
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.loading import Choices
from gnnviz.loading.imported import import_file


def load(content, nodes=None, **choices):
    data, table = (part.encode() if isinstance(part, str) else part for part in (content, nodes))
    return import_file(data, nodes=table, choices=Choices(**choices))


def refusal(content, nodes=None, **choices):
    with pytest.raises(GnnvizError) as caught:
        load(content, nodes, **choices)
    return str(caught.value)


def edges(imported):
    """Such as {"a-b": 1.0} or, in a directed graph, {"a>b": 1.0}."""
    graph = imported.task.graph
    found = {}
    for sender, receiver, weight in zip(graph.senders, graph.receivers, graph.weights, strict=True):
        ends = [graph.name(sender), graph.name(receiver)]
        found[">".join(ends) if graph.directed else "-".join(sorted(ends))] = weight
    return found


def classes(imported):
    task = imported.task
    names = [*task.class_names, None]
    return {task.graph.name(node): names[target] for node, target in enumerate(task.targets)}


def dense(features):
    return features.toarray() if sparse.issparse(features) else features


def notes(imported):
    return " ".join(imported.receipt.notes)
