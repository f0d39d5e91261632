import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from gnnviz.datasets.downloaded import download, planetoid
from gnnviz.datasets.task import UNLABELLED


@pytest.mark.parametrize(
    ("name", "shape", "edges", "loops", "classes", "split", "unlabelled"),
    [
        ("cora", (2708, 1433), 5278, 0, 7, [140, 500, 1000], 0),
        ("citeseer", (3327, 3703), 4552, 124, 6, [120, 500, 1000], 15),
        ("pubmed", (19717, 500), 44324, 3, 3, [60, 500, 1000], 0),
        ("nell", (65755, 61278), 125775, 0, 210, [105, 0, 969], 65755 - 105 - 969),
    ],
)
def test_counts(stored_task, name, shape, edges, loops, classes, split, unlabelled):
    task = stored_task(name)
    graph, parts = task.graph, task.split.parts().values()
    assert (graph.features.format, graph.features.dtype) == ("csr", np.float32)
    assert graph.features.shape == shape
    assert not graph.directed
    assert (len(graph.pairs), len(graph.senders)) == (edges, 2 * edges + loops)
    assert (graph.weights == 1).all()
    assert len(task.class_names) == classes
    assert [len(part) for part in parts] == split
    assert (task.targets == UNLABELLED).sum() == unlabelled
    used = np.concatenate(list(parts))
    assert len(set(used)) == len(used)
    assert (task.targets[used] != UNLABELLED).all()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["cora", "citeseer", "pubmed"])
def test_agrees_with_pytorch_geometric(stored_task, tmp_path, name):
    from torch_geometric.io import read_planetoid_data

    task = stored_task(name)
    for file, content in download.fetch(name).items():
        (tmp_path / file).write_bytes(content)
    peer = read_planetoid_data(str(tmp_path), name)
    sums = peer.x.sum(dim=1, keepdim=True)
    assert np.allclose(task.graph.features.toarray(), peer.x / sums.clamp(min=1e-9), atol=1e-6)
    # The peer puts Citeseer's nodes without features or label in class 0.
    assert (task.targets == np.where(sums.ravel() > 0, peer.y, UNLABELLED)).all()
    masks = peer.train_mask, peer.val_mask, peer.test_mask
    for part, mask in zip(task.split.parts().values(), masks, strict=True):
        assert np.array_equal(part, np.flatnonzero(mask))
    edges = {tuple(sorted(edge)) for edge in peer.edge_index.T.tolist()}
    assert set(map(tuple, task.graph.pairs.tolist())) == edges


def test_cora_topics_have_their_published_sizes(stored_task):
    task = stored_task("cora")
    assert dict(zip(task.class_names, np.bincount(task.targets), strict=True)) == {
        "Case-based": 298,
        "Genetic algorithms": 418,
        "Neural networks": 818,
        "Probabilistic methods": 426,
        "Reinforcement learning": 217,
        "Rule learning": 180,
        "Theory": 351,
    }


def test_each_nell_relation_has_a_column_of_its_own(stored_task):
    task = stored_task("nell")
    features = task.graph.features
    relations = np.setdiff1d(np.arange(8922, 65755), task.split.test)
    assert (features[relations] != sparse.eye_array(55864, 61278, k=5414)).nnz == 0
    assert features[:, 5414:].nnz == 55864
    assert np.allclose(features.sum(axis=1), 1)


def test_nell_test_rows_go_to_their_unsorted_ids(stored_task):
    task = stored_task("nell")
    files = download.fetch("nell")
    ids = [int(line) for line in files["ind.nell.0.001.test.index"].splitlines()]
    counts, labels = (planetoid.unpickle(files[f"ind.nell.0.001.{p}"]) for p in ("tx", "ty"))
    assert ids != sorted(ids)
    assert ((task.graph.features[ids][:, :5414] > 0) != (counts > 0)).nnz == 0
    assert labels[np.arange(len(ids)), task.targets[ids]].all()


@pytest.mark.parametrize("intruder", [print, Fraction(1, 2), np.load])
def test_a_pickle_may_name_only_what_the_real_files_name(intruder):
    with pytest.raises(pickle.UnpicklingError, match="no place"):
        planetoid.unpickle(pickle.dumps(intruder, protocol=2))
