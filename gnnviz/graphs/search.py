"""Find a node by what a person types."""

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.params import quoted


def find_node(graph: Graph, typed: str) -> int:
    """The node of that name; else the one whose name differs only in case, or contains it."""
    names = graph.names or [str(node) for node in range(graph.node_count)]
    if typed in names:
        return names.index(typed)
    wanted, plain = typed.strip().casefold(), [name.strip().casefold() for name in names]
    matches = [node for node, name in enumerate(plain) if name == wanted]
    matches = matches or [node for node, name in enumerate(plain) if wanted in name]
    if len(matches) == 1:
        return matches[0]
    examples = ", ".join(quoted(names[node]) for node in (matches or range(len(names)))[:4])
    cause = f"{len(matches):,} names contain" if matches else "No node is named"
    raise GnnvizError(f"{cause} {quoted(typed)}. Type a name such as {examples}.")
