"""The options of `show`, checked. A whole number is an index from 0, and text is a name."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from gnnviz import link
from gnnviz.datasets.edits import Edits, has_edge
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.figures.focus import Focus
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.search import find_node
from gnnviz.params import Value, quoted


def parsed(**given: object) -> dict[str, Value]:
    """Those that a link has too, read as a link's are."""
    return {key: link.parsed(key, str(value)) for key, value in given.items() if value is not None}


def node_of(graph: Graph, given: object) -> int:
    if isinstance(given, str):
        return find_node(graph, given)
    return _index("node", given, graph.node_count)


def item_of(task: Task, given: object) -> int:
    if task.level != "graph":
        raise GnnvizError("item chooses a graph of a collection, and this is one graph. Use node.")
    return _index("item", given, task.graph.graph_count)


def located(task: Task, node: object, item: object) -> tuple[int | None, object]:
    """In a collection, a node's index without an `item` counts through all the graphs."""
    if item is not None:
        return item_of(task, item), node
    if task.level != "graph" or node is None or isinstance(node, str):
        return None, node
    index = node_of(task.graph, node)
    owner = int(task.graph.graph_of[index])
    return owner, index - int(task.graph.first_nodes[owner])


def focus_of(task: Task, node: object, item: object, smiles: object = None) -> Focus:
    if smiles is None:
        item, node = located(task, node, item)
        focus = Focus.on(task, item or 0)
    elif item is not None:
        raise GnnvizError("Give either smiles or an item of the data, not both.")
    elif isinstance(smiles, str):
        focus = Focus.typed(task, smiles.strip())
    else:
        raise GnnvizError(f'smiles takes one string, as in smiles="CCO", not {quoted(smiles)}.')
    return focus if node is None else focus.at(node_of(focus.task.on_nodes.graph, node))


def edits_of(graph: Graph, add: Any, remove: Any, undirected: bool = False) -> Edits:
    """If `undirected`, a pair stands for both directions of a directed graph."""
    pairs = []
    for name, given in (("add", add), ("remove", remove)):
        for first, second in _pairs(name, given):
            pair = node_of(graph, first), node_of(graph, second)
            ways = {pair, pair[::-1]} if undirected else {pair}
            changed = [way for way in sorted(ways) if has_edge(graph, *way) != (name == "add")]
            edge = " to ".join(quoted(graph.name(node)) for node in pair)
            if not changed:
                state = "already an" if name == "add" else "no"
                raise GnnvizError(f"There is {state} edge from {edge}. Take it out of {name}.")
            if graph.owners[pair[0]] != graph.owners[pair[1]]:
                raise GnnvizError(f"An edge from {edge} would join two graphs. Take it out.")
            pairs += changed
    return Edits(tuple(pairs))


def _pairs(name: str, given: Any) -> list[Any]:
    given = given.tolist() if hasattr(given, "tolist") else given
    pairs = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(p, tuple | list | np.ndarray) and len(p) == 2 for p in pairs):
        raise GnnvizError(f"{name} takes a list of pairs of nodes, as in {name}=[(0, 33)].")
    return pairs


def _index(kind: str, given: Any, count: int) -> int:
    # A tensor or an array of one whole number will do.
    index = given.item() if getattr(given, "ndim", None) == 0 else given
    if not isinstance(index, Integral) or isinstance(index, bool) or not 0 <= int(index) < count:
        raise GnnvizError(f"{kind} must be an index from 0 to {count - 1:,}, not {quoted(given)}.")
    return int(index)
