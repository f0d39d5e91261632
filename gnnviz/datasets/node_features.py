"""Features that are made for a run, in place of the data's own or after them."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from gnnviz.datasets.features import fallback_features
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph, Matrix, per_graph
from gnnviz.graphs.positional import laplacian_coordinates, return_chances

GIVEN = "given"
MADE = ("constant", "random", "random-walk", "laplacian")
_AFTER_GIVEN = "given-and-"
KINDS = (GIVEN, *MADE, *(_AFTER_GIVEN + kind for kind in MADE[1:]), "one-hot")
RANDOM_COLUMNS = 16

_FROM_EDGES = {"random-walk": return_chances, "laplacian": laplacian_coordinates}


def made_features(graph: Graph, kind: str, seed: int = 0) -> np.ndarray:
    """[nodes, columns], for one of MADE. Positions follow a 1, so that no row is all zeros."""
    if kind == "random":
        shape = (graph.node_count, RANDOM_COLUMNS)
        return np.random.default_rng(seed).standard_normal(shape, dtype=np.float32)
    ones = np.ones((graph.node_count, 1), dtype=np.float32)
    return ones if kind == "constant" else np.hstack([ones, _FROM_EDGES[kind](graph)])


def with_features(task: Task, kind: str, seed: int) -> Task:
    """They read only the edges that `task.graph` has."""
    if kind == GIVEN:
        return task
    if task.vocabulary:
        raise GnnvizError("A sentence's features are its words. Set the node features to given.")
    # A graph outlives its runs, so it must not keep features for every seed.
    graph = (
        _featured(task.graph, kind, seed) if kind.endswith("random") else _kept(task.graph, kind)
    )
    return replace(task, graph=graph, columns=None)


def following_edges(graph: Graph, kind: str) -> Graph:
    """For a graph of `with_features` whose edges have changed since: with its positions anew."""
    if (work := _FROM_EDGES.get(kind.removeprefix(_AFTER_GIVEN))) is None:
        return graph
    positions = work(graph)
    return replace(graph, features=_beside(graph.features[:, : -positions.shape[1]], positions))


@per_graph
def _kept(graph: Graph, kind: str) -> Graph:
    return _featured(graph, kind, 0)


def _featured(graph: Graph, kind: str, seed: int) -> Graph:
    if kind == "one-hot":
        return replace(graph, features=fallback_features(graph, kind))
    made = made_features(graph, kind.removeprefix(_AFTER_GIVEN), seed)
    return replace(graph, features=made if kind in MADE else _beside(graph.features, made))


def _beside(first: Matrix, second: np.ndarray) -> Matrix:
    if sparse.issparse(first):
        return sparse.hstack([first, sparse.csr_array(second)], format="csr")
    return np.hstack([first, second])
