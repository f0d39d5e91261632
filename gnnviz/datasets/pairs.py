"""Pairs of graphs to tell apart: famous ones, and one made from any task."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from gnnviz.datasets.sketch import COLOURS, MOST_EDGES, MOST_NODES, Sketch
from gnnviz.datasets.task import Task
from gnnviz.graphs.collection import batch
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.layout import layout
from gnnviz.graphs.sample import neighbourhood, subgraph
from gnnviz.params import choose

FIRST = "hexagon"
OF_THE_DATA = "data"
_DATA_TITLE = "The chosen data"


class Pair(NamedTuple):
    title: str
    note: str
    left: Sketch
    right: Sketch


def _circle(count: int, x: float = 0, turn: float = 0.25, radius: float = 1) -> list[list[float]]:
    angles = 2 * np.pi * (turn + np.arange(count) / count)
    return np.column_stack([x + radius * np.cos(angles), radius * np.sin(angles)]).tolist()


def _ring(nodes: Iterable[int], skip: int = 1) -> list[tuple[int, int]]:
    order = list(nodes)
    return list(zip(order, order[skip:] + order[:skip], strict=True))


def _on_torus(steps: set[tuple[int, int]]) -> Sketch:
    """The 4 × 4 squares, joined where one of the steps leads from one to the other."""
    squares = list(enumerate(product(range(4), repeat=2)))
    pairs = product(squares, repeat=2)
    edges = [(n, u) for (n, (a, b)), (u, (c, d)) in pairs if ((a - c) % 4, (b - d) % 4) in steps]
    return Sketch.of(_circle(16), edges)


def _line(count: int) -> list[list[float]]:
    return [[node, 0.6 * (node % 2)] for node in range(count)]


_SIX, _TEN = range(6), range(10)
_FUSED = [*_circle(6, -0.866, 1 / 12), *(_circle(6, 0.866, -1 / 4)[:4])]
FAMOUS = {
    FIRST: Pair(
        "Hexagon and two triangles",
        "In both graphs, every node has two neighbours.",
        Sketch.of(_circle(6), _ring(_SIX)),
        Sketch.of(_circle(3, -1.1) + _circle(3, 1.1), _ring(range(3)) + _ring(range(3, 6))),
    ),
    "decalin": Pair(
        "Decalin and bicyclopentyl",
        "Two real molecules, with rings of six and of five carbon atoms.",
        Sketch.of(_FUSED, [*_ring(_TEN), (0, 5)]),
        Sketch.of(
            _circle(5, -1.55, 0) + _circle(5, 1.55, 0.5),
            [*_ring(range(5)), *_ring(range(5, 10)), (0, 5)],
        ),
    ),
    "prism": Pair(
        "Prism and three houses",
        "All nodes have three neighbours, but only the prism has triangles.",
        Sketch.of(
            _circle(3) + _circle(3, radius=0.4),
            [*_ring(range(3)), *_ring(range(3, 6)), (0, 3), (1, 4), (2, 5)],
        ),
        Sketch.of([[x, y] for y in (1, -0.5) for x in (-1, 0, 1)], product(range(3), range(3, 6))),
    ),
    "skip-links": Pair(
        "Rings with skip links",
        "One ring's links jump two places, and the other's three.",
        *(Sketch.of(_circle(11), _ring(range(11)) + _ring(range(11), skip)) for skip in (2, 3)),
    ),
    "rook": Pair(
        "Rook's and Shrikhande's graphs",
        "These two fool random walks as well.",
        _on_torus({(0, 1), (0, 2), (1, 0), (2, 0)}),
        _on_torus({(0, 1), (1, 0), (1, 1)}),
    ),
    "star": Pair(
        "Path and star",
        "A sum counts the neighbours. A mean and a maximum cannot.",
        Sketch.of(_line(4), _ring(range(4))[:-1]),
        Sketch.of([[0, 0], *_circle(3)], [(0, 1), (0, 2), (0, 3)]),
    ),
    "squares": Pair(
        "Two painted squares",
        "Every node sees both colours, but in other proportions. A maximum misses that.",
        Sketch.of(_circle(4, turn=1 / 8), _ring(range(4)), (0, 0, 1, 1)),
        Sketch.of(_circle(4, turn=1 / 8), combinations(range(4), 2), (0, 0, 1, 1)),
    ),
    "branches": Pair(
        "Two branches",
        "They have the same degrees, so one round is not enough.",
        *(Sketch.of([*_line(7), [at, -1]], [*_ring(range(7))[:-1], (at, 7)]) for at in (2, 3)),
    ),
    "twins": Pair(
        "One graph, drawn twice",
        "A good network must not tell these apart.",
        Sketch.of(_circle(5), _ring(range(5))),
        Sketch.of(_circle(5), _ring(range(5), 2)),
    ),
}
TITLES = {name: pair.title for name, pair in FAMOUS.items()} | {OF_THE_DATA: _DATA_TITLE}


def pair_named(name: object, task: Callable[[], Task]) -> Pair:
    """The `task` is asked for only if the pair is made from it."""
    name = choose("pair", name, TITLES)
    return _from_graph(task().graph) if name == OF_THE_DATA else FAMOUS[name]


def linked(option: Callable[[str], Any], task: Callable[[], Task]) -> Pair:
    """The one that a link's options name, with their edits."""
    edits = (Sketch.read(text) if (text := option(side)) else None for side in ("left", "right"))
    return with_edits(pair_named(option("pair") or FIRST, task), *edits)


def with_edits(pair: Pair, left: Sketch | None, right: Sketch | None) -> Pair:
    """The note goes, unless nodes were only moved."""
    edited = pair._replace(left=left or pair.left, right=right or pair.right)
    shapes = [[(one.edges, one.colours) for one in (p.left, p.right)] for p in (pair, edited)]
    return edited if shapes[0] == shapes[1] else edited._replace(note="")


def sketches_of(*graphs: Graph) -> list[Sketch]:
    """Nodes are coloured by their features if those are of a few kinds, and are otherwise alike."""
    rows = [sparse.csr_array(graph.features) for graph in graphs]
    kinds: dict[bytes, int] = {}
    colours = [
        [kinds.setdefault(row.indices.tobytes() + row.data.tobytes(), len(kinds)) for row in each]
        for each in ([matrix[[n]] for n in range(matrix.shape[0])] for matrix in rows)
    ]
    few = len(kinds) <= COLOURS and len(kinds) < max(graph.node_count for graph in graphs)
    return [
        Sketch.of(layout(graph), graph.pairs.tolist(), own if few else ())
        for graph, own in zip(graphs, colours, strict=True)
    ]


@per_graph
def _from_graph(whole: Graph) -> Pair:
    """A collection's first two graphs, or else the graph beside a slightly changed copy."""
    graphs = [batch(whole, [n]) for n in range(2)] if whole.graph_count > 1 else [whole]
    parts = list(map(_small_part, graphs))
    cut = any(part is not graph for part, graph in zip(parts, graphs, strict=True))
    note = " Only a part fits here." * cut + " Directions are ignored." * whole.directed
    left, *others = sketches_of(*parts)
    if others:
        return Pair(_DATA_TITLE, f"The first two graphs of the data.{note}", left, others[0])
    right = _swapped(left)
    how = "a copy to edit" if right == left else "a copy in which two edges have swapped ends"
    return Pair(_DATA_TITLE, f"The chosen graph, and {how}.{note}", left, right)


def _small_part(graph: Graph) -> Graph:
    part, count = graph, MOST_NODES
    while part.node_count > MOST_NODES or len(part.pairs) > MOST_EDGES:
        count = count * 3 // 5
        part = subgraph(graph, neighbourhood(graph, int(graph.degrees.argmax()), count))
    return part


def _swapped(sketch: Sketch) -> Sketch:
    """Every node keeps its degree, so the first round cannot tell the copy from the graph."""
    edges, copy = set(sketch.edges), sketch
    degree = Counter(end for edge in edges for end in edge)
    for (a, b), (c, d) in combinations(sketch.edges[::-1], 2):
        # Between nodes of unlike degrees, a swap surely gives another graph.
        surely = degree[a] != degree[c] and degree[b] != degree[d]
        if (surely or copy is sketch) and len({a, b, c, d}) == 4:
            new = {(min(a, d), max(a, d)), (min(b, c), max(b, c))}
            if not new & edges:
                copy = replace(sketch, edges=tuple(sorted((edges - {(a, b), (c, d)}) | new)))
                if surely:
                    break
    return copy
