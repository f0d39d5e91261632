"""What an array or a file holds, going by the words in its name."""

import re

EDGES, WEIGHTS, EDGE_LABELS, FEATURES, CLASSES, NODES = (
    *("edges", "weights", "edge labels", "features", "classes", "nodes"),
)
PARTS = ("training", "validation", "test")

_EDGE = {"edge", "edges", "link", "links"}
_GRAPH = {"adj", "adjacency", "adjlist", "edgelist", "network", "net", "graph", "cites", "homo"}
_FEATURES = {"feat", "feats", "fea", "feature", "features", "attr", "attrs", "attribute"}
_FEATURES |= {"attributes", "embedding", "embeddings", "content"}
_CLASSES = {"label", "labels", "class", "classes", "target", "targets", "group", "groups", "gnd"}
_CLASSES |= {"category", "categories", "membership"}
_PARTS = {"train": 0, "training": 0, "val": 1, "valid": 1, "validation": 1, "dev": 1, "test": 2}
_LETTERS = {"a": EDGES, "w": EDGES, "x": FEATURES, "y": CLASSES}


def words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def role(name: str) -> str | None:
    """One of the roles above, or of PARTS."""
    said = set(words(name))
    if name.lower() in _LETTERS:
        return _LETTERS[name.lower()]
    if said & {"num", "n", "name", "names", "to", "count"}:  # num_edges, idx_to_class
        return NODES if said == {"node", "names"} else None
    if parts := said & _PARTS.keys():
        other = said & (_EDGE | _GRAPH | _FEATURES | _CLASSES | _LETTERS.keys())
        return PARTS[_PARTS[parts.pop()]] if len(parts) == 1 and not other else None
    if said & {"weight", "weights"} and said <= {"weight", "weights", *_EDGE}:
        return WEIGHTS
    if said & _EDGE:
        return EDGE_LABELS if said & (_FEATURES | _CLASSES | {"type", "time"}) else EDGES
    for vocabulary, found in (
        (_CLASSES, CLASSES),
        (_FEATURES, FEATURES),
        ({"node", "nodes", "nodelist", "vertices"}, NODES),
        (_GRAPH, EDGES),
    ):
        if said & vocabulary:
            return found
    return None
