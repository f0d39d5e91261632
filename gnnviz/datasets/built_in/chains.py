"""One-way chains whose class is written on the first node alone (Gu et al. 2020)."""

from functools import partial

import numpy as np

from gnnviz.datasets.task import Dataset, Progress, Task, stratified_split
from gnnviz.graphs.graph import Graph

_CLASSES = ("Class A", "Class B")
_CHAINS = 20 * len(_CLASSES)
_ASPECT = 1.3  # the picture's width over its height


def _chains(length: int, _: Progress | None) -> Task:
    chain, place = np.divmod(np.arange(_CHAINS * length), length)
    targets = np.random.default_rng(0).permutation(np.arange(_CHAINS) % len(_CLASSES))[chain]
    followers = np.flatnonzero(place)
    graph = Graph.from_edges(
        len(chain),
        np.column_stack([followers - 1, followers]),
        directed=True,
        features=(np.eye(len(_CLASSES))[targets] * (place == 0)[:, None]).astype(np.float32),
        names=[f"{c + 1}-{p + 1}" for c, p in zip(chain.tolist(), place.tolist(), strict=True)],
        positions=_in_rows(chain, place, length),
    )
    return Task(graph, targets, _CLASSES, stratified_split(targets, 0.05, 0.1))


def _in_rows(chain: np.ndarray, place: np.ndarray, length: int) -> np.ndarray:
    """Each chain runs from left to right. Short ones stand in two columns, to leave them room."""
    rows = _CHAINS // 2 if length < _CHAINS else _CHAINS
    column, row = np.divmod(chain, rows)
    x = place + column * (length + 1)
    return np.column_stack([_ASPECT * x / x.max(), -row / (rows - 1)])


DATASETS = tuple(
    Dataset(
        name,
        f"Chains of {length}",
        f"{_CHAINS} one-way chains of {length} nodes. Only a chain's first node knows its class, "
        "so the rest must hear of it, hop by hop.",
        "Generated after Gu et al. (2020)",
        partial(_chains, length),
        recipe={"model.dropout": 0},
    )
    for name, length in (("chains", 10), ("chains-100", 100))
)
