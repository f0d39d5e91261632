"""Regression targets and edge labels, from files and objects and back."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.data import Data

from gnnviz import datasets
from gnnviz.errors import GnnvizError
from gnnviz.loading import Choices
from gnnviz.loading.imported import import_file, import_object
from gnnviz.saving.exported import WRITERS, export

RING = "".join(f"{n},{(n + 1) % 20}\n" for n in range(20)).encode()
PRICES = b"id;price;rooms\n" + "".join(f"{n};{n},5;{n % 3}\n" for n in range(19)).encode()
BONDS = b"source,target,bond,length\na,b,single,1.5\nb,c,double,1.25\nc,b,double,1.75\n"


def test_a_column_of_measurements_is_a_regression():
    imported = import_file(RING, nodes=PRICES, choices=Choices(label="price"))
    np.testing.assert_array_equal(imported.task.values, [*(np.arange(19) + 0.5), np.nan])
    assert 19 not in np.concatenate(list(imported.task.split.parts().values()))
    assert "a number to predict" in imported.receipt.headline


def test_whole_numbers_are_classes_unless_a_regression_is_asked_for():
    assert import_file(RING, nodes=PRICES, choices=Choices(label="rooms")).task.values is None
    asked = import_file(RING, nodes=PRICES, choices=Choices(label="rooms", regression=True))
    assert asked.task.values[:4].tolist() == [0, 1, 2, 0]
    with pytest.raises(GnnvizError, match="needs numbers, but 'x'"):
        import_file(RING, nodes=b"id,y\n0,x\n", choices=Choices(label="y", regression=True))


def test_chosen_columns_label_edges_and_repeats_are_averaged():
    assert import_file(BONDS).task.graph.edge_features is None
    choices = Choices(edge_labels=("Bond", "length"), weight="")
    graph = import_file(BONDS, choices=choices).task.graph
    assert graph.edge_features.tolist() == [[0, 1, 1.5]] * 2 + [[1, 0, 1.5]] * 2


def test_pytorch_geometric_edge_attributes_follow_their_edges():
    data = Data(
        edge_index=torch.tensor([[0, 2], [2, 1]]),
        edge_attr=torch.tensor([[1.0, 2], [3, 4]]),
        num_nodes=3,
    )
    graph = import_object(data).task.graph
    assert (graph.senders.tolist(), graph.edge_features.tolist()) == ([2, 0], [[3, 4], [1, 2]])


@pytest.mark.parametrize("kind", WRITERS)
def test_both_load_back_whole(kind):
    task = datasets.load("web-ranking")
    labels = np.random.default_rng(0).normal(size=(len(task.graph.senders), 2))
    task = replace(task, graph=replace(task.graph, edge_features=labels), values=task.values - 1)
    name, content = export(task, kind)
    loaded = import_file(content, name).task
    np.testing.assert_array_equal(loaded.values, task.values)
    np.testing.assert_array_equal(loaded.graph.edge_features, labels)
    np.testing.assert_array_equal(loaded.split.train, task.split.train)
