"""Find a node by what a person types."""

from collections import Counter

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.params import quoted


def find_node(graph: Graph, typed: str) -> int:
    """The node of that name; else the one whose name differs only in case, or contains it."""
    names = findable_names(graph)
    if typed in names:
        return names.index(typed)
    wanted = typed.strip().casefold()
    plain = [name.strip().casefold() for name in names]
    given = [name.strip().casefold() for name in graph.names or names]
    alike = [node for node, name in enumerate(plain) if wanted in (name, given[node])]
    matches = alike or [node for node, name in enumerate(given) if wanted in name]
    if len(matches) == 1:
        return matches[0]
    examples = ", ".join(quoted(names[node]) for node in (matches or range(len(names)))[:4])
    verb = "nodes are named" if alike else "names contain"
    cause = f"{len(matches):,} {verb}" if matches else "No node is named"
    raise GnnvizError(f"{cause} {quoted(typed)}. Type a name such as {examples}.")


@per_graph
def findable_names(graph: Graph) -> tuple[str, ...]:
    """Each finds one node: those that share a name are numbered, as "Anna (1)" and "Anna (2)"."""
    names = [graph.name(node) for node in range(graph.node_count)]
    counts, last = Counter(names), Counter[str]()
    for node, name in enumerate(names):
        while counts[name] > 1 and names[node] in counts:
            last[name] += 1
            names[node] = f"{name} ({last[name]})"
    return tuple(names)
