"""Slow work on a graph, which each host does in its own way: here, or in a worker."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

from scipy import sparse

from gnnviz.graphs.graph import Graph

T = TypeVar("T")

QUICK_NODES = 300  # dealt with in less time than a worker takes to start


class Runner:
    """Does the work in this process, silently."""

    def run(
        self, title: str, key: Hashable, work: Callable[..., T], *arguments: Any, seconds: float = 5
    ) -> T:
        """`work(*arguments)`, which takes about `seconds`. Equal keys mean equal results."""
        return work(*arguments)

    def prepared(
        self, title: str, work: Callable[..., T], graph: Graph, *arguments: Any, seconds: float
    ) -> T:
        """`work(graph, *arguments)`, for work that keeps its result on disk."""
        return work(graph, *arguments)

    def ahead(
        self, title: str, work: Callable[..., Any], graph: Graph, *arguments: Any, seconds: float
    ) -> None:
        """The same, for whichever process needs the result later."""
        self.prepared(title, work, graph, *arguments, seconds=seconds)


IN_PLACE = Runner()


def structure(graph: Graph) -> Graph:
    """The graph without features, names or cached operators: cheap to hand to a worker."""
    return replace(graph, features=sparse.csr_array((graph.node_count, 0)), names=None)


def discarding(work: Callable[..., Any], *arguments: Any) -> None:
    """For a worker whose result is read from the disk, and so need not travel."""
    work(*arguments)
