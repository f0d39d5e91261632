import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

from gnnviz import datasets
from gnnviz.datasets.built_in import small
from gnnviz.errors import GnnvizError


def named_edges(graph):
    return {frozenset(map(graph.name, pair)) for pair in graph.pairs}


def python(code, **settings):
    command = [sys.executable, "-c", f"import sys; from gnnviz import datasets; {code}"]
    return subprocess.check_output(command, env=os.environ | settings, text=True).strip()


@pytest.mark.parametrize("dataset", small.DATASETS, ids=lambda dataset: dataset.name)
def test_every_node_is_in_one_part_and_every_class_trains(dataset):
    task = datasets.load(dataset.name)
    assert not dataset.downloaded
    assert task.graph.features.dtype == np.float32
    nodes = np.concatenate(list(task.split.parts().values()))
    assert sorted(nodes) == list(range(task.graph.node_count))
    assert set(task.targets[task.split.train]) == set(range(len(set(task.class_names))))
    assert len(task.split.test) > 0


def test_example18():
    task = datasets.load("example18")
    assert (task.graph.node_count, len(task.graph.pairs)) == (18, 28)
    assert np.array_equal(task.graph.features.toarray(), np.eye(18))
    trained = [int(task.graph.name(node)) for node in task.split.train]
    assert trained == [1, 2, 3, 7, 8, 9, 13, 14, 15]
    assert task.targets.tolist() == [0] * 6 + [1] * 6 + [2] * 6


def test_karate_numbers_members_from_one():
    task, club = datasets.load("karate"), nx.karate_club_graph()
    assert named_edges(task.graph) == {frozenset((str(a + 1), str(b + 1))) for a, b in club.edges}
    sides = [task.class_names[target] for target in task.targets]
    assert sides == [side for _, side in club.nodes(data="club")]


def test_lesmis_classes_are_communities_named_after_a_member():
    task, novel = datasets.load("lesmis"), nx.les_miserables_graph()
    assert named_edges(task.graph) == set(map(frozenset, novel.edges))
    names = np.array(task.graph.names)
    groups = [set(names[task.targets == index]) for index in range(len(task.class_names))]
    assert nx.community.modularity(novel, groups, weight=None) > 0.5
    for title, group in zip(task.class_names, groups, strict=True):
        assert title.removeprefix("Around ") in group


def test_digits_are_joined_to_their_five_nearest():
    from sklearn.neighbors import NearestNeighbors

    graph = datasets.load("digits").graph
    assert graph.features.shape == (1797, 64)
    fifth = NearestNeighbors(n_neighbors=5).fit(graph.features).kneighbors()[0][:, -1] + 1e-5
    lengths = np.linalg.norm(
        graph.features[graph.senders] - graph.features[graph.receivers], axis=1
    )
    assert (lengths <= np.maximum(fifth[graph.senders], fifth[graph.receivers])).all()
    assert np.bincount(graph.senders[lengths <= fifth[graph.senders]]).min() == 5


def test_lesmis_is_the_same_in_every_process():
    code = "task = datasets.load('lesmis'); print(task.targets, task.graph.names, task.split)"
    assert python(code, PYTHONHASHSEED="1") == python(code, PYTHONHASHSEED="2")


def test_the_first_data_set_does_not_wait_for_torch():
    code = "datasets.load('example18'); print({'torch', 'sklearn'} & set(sys.modules))"
    assert python(code) == "set()"


def test_everyone_shares_one_copy_however_the_name_is_typed():
    assert datasets.load(" Karate ") is datasets.load("karate")


@pytest.mark.parametrize("name", ["", "kora", "../cora", None])
def test_an_unknown_name_gets_the_known_ones(name):
    with pytest.raises(GnnvizError, match=r"Unknown data set .*karate.*cora"):
        datasets.load(name)
