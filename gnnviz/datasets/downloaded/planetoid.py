"""Cora, Citeseer, Pubmed and NELL, in the public split of Yang, Cohen and Salakhutdinov (2016)."""

import pickle
from collections import defaultdict
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
from scipy import sparse

from gnnviz.datasets.downloaded import download
from gnnviz.datasets.downloaded.bag_of_words import row_normalised
from gnnviz.datasets.task import UNLABELLED, Dataset, Progress, Split, Task
from gnnviz.graphs.graph import Graph

_VALIDATION_NODES = 500

# The files name no classes. Each topic here has as many papers as in the data of Sen et al.
_TOPICS = {
    "cora": (
        "Theory",
        "Reinforcement learning",
        "Genetic algorithms",
        "Neural networks",
        "Probabilistic methods",
        "Case-based",
        "Rule learning",
    ),
}

# The names are those of Python 2 and its libraries.
_ALLOWED: dict[tuple[str, str], Any] = {
    ("__builtin__", "list"): list,
    ("collections", "defaultdict"): defaultdict,
    ("numpy", "dtype"): np.dtype,
    ("numpy", "ndarray"): np.ndarray,
    ("numpy.core.multiarray", "_reconstruct"): np.empty(0).__reduce__()[0],
    ("scipy.sparse.csr", "csr_matrix"): sparse.csr_matrix,
}


class _RestrictedUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ALLOWED:
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a Planetoid file.")
        return _ALLOWED[module, name]


def unpickle(content: bytes) -> Any:
    return _RestrictedUnpickler(BytesIO(content), encoding="latin1").load()


def _load(name: str, progress: Progress | None, *, mark_featureless: bool = False) -> Task:
    files = {key.split(".")[-1]: value for key, value in download.fetch(name, progress).items()}
    test = np.array(files.pop("index").split(), dtype=int)  # unsorted, in the order of tx and ty
    parts = {part: unpickle(content) for part, content in files.items()}
    node_count = len(parts["graph"])
    pairs = [(node, other) for node, others in parts["graph"].items() for other in others]

    rows = sparse.vstack([parts["allx"], parts["tx"]], format="coo")
    described = np.concatenate([np.arange(parts["allx"].shape[0]), test])
    counts = sparse.coo_array(
        (rows.data, (described[rows.row], rows.col)), shape=(node_count, rows.shape[1])
    )
    if mark_featureless:
        featureless = np.setdiff1d(np.arange(node_count), described)
        counts = sparse.hstack([counts, sparse.eye_array(node_count, format="csc")[:, featureless]])

    # NELL comes without `ally`, and so without validation labels.
    one_hot = parts.get("ally", parts["y"])
    targets = np.full(node_count, UNLABELLED)
    targets[: len(one_hot)] = one_hot.argmax(axis=1)
    targets[test] = parts["ty"].argmax(axis=1)
    train, validation, _ = np.split(
        np.arange(len(one_hot)), [len(parts["y"]), len(parts["y"]) + _VALIDATION_NODES]
    )
    return Task(
        Graph.from_edges(node_count, pairs, features=row_normalised(counts)),
        targets,
        _TOPICS.get(name, tuple(f"Class {index}" for index in range(one_hot.shape[1]))),
        Split(train, validation, np.sort(test)),
    )


_SPLIT_CREDIT = "split by Yang, Cohen and Salakhutdinov (2016)"

DATASETS = (
    Dataset(
        "cora",
        "Cora",
        "2,708 machine learning papers, joined by citations. Predict a paper's topic, out of 7.",
        f"Sen et al. (2008); {_SPLIT_CREDIT}",
        partial(_load, "cora"),
        downloaded=True,
    ),
    Dataset(
        "citeseer",
        "Citeseer",
        "3,327 computer science papers, thinly joined by citations. Predict the field, out of 6.",
        f"Sen et al. (2008); {_SPLIT_CREDIT}",
        partial(_load, "citeseer"),
        downloaded=True,
    ),
    Dataset(
        "pubmed",
        "Pubmed",
        "19,717 papers on diabetes, joined by citations. Predict the kind of diabetes, out of 3.",
        f"Namata et al. (2012); {_SPLIT_CREDIT}",
        partial(_load, "pubmed"),
        downloaded=True,
    ),
    Dataset(
        "nell",
        "NELL",
        "A knowledge graph of 65,755 entities and relations, with 105 labels to learn from.",
        f"Carlson et al. (2010); {_SPLIT_CREDIT}",
        # Kipf and Welling (2017) give each relation node a one-hot column of its own.
        partial(_load, "nell", mark_featureless=True),
        downloaded=True,
        recipe={"model.hidden": 64, "model.dropout": 0.1, "weight_decay": 1e-5},
    ),
)
