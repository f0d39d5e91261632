"""A document's edges as a graph: weights, direction and repeats."""

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.loading import Document
from gnnviz.loading.document import broken, listed
from gnnviz.loading.formats.mirror import is_mirrored
from gnnviz.loading.formats.saved import EDGE_SPLIT
from gnnviz.loading.parts.features import edge_labels
from gnnviz.loading.roles.assign import Roles
from gnnviz.loading.values import NotANumber, numbers
from gnnviz.params import counted, quoted


def build(document: Document, roles: Roles, wanted: bool | None, notes: list[str]) -> Graph:
    """The graph, without features or names yet. `wanted` is the direction that was chosen."""
    count, column = len(document.ids), roles.choices.weight
    weights = _weights(document, column, notes) if column else None
    labels = edge_labels(roles, notes)
    used = (column, roles.choices.edge_class, EDGE_SPLIT, *(roles.choices.edge_labels or ()))
    if unused := [name for name in document.edge_columns if name not in used]:
        notes.append(f"Edge columns that are not used: {listed(unused)}.")
    directed = bool(document.directed if wanted is None else wanted)
    pairs = np.column_stack([document.sources, document.targets])
    loops, rows = pairs[:, 0] == pairs[:, 1], np.arange(len(pairs))
    as_saved = bool(document.saved) and not document.directed  # its repeats are meant

    if directed and document.two_way is not None:
        back = document.two_way & ~loops
        notes.append(
            f"The graph is mixed: {counted(back.sum(), 'edge')} without direction run both ways."
        )
        pairs = np.concatenate([pairs, pairs[back, ::-1]])
        rows = np.concatenate([rows, rows[back]])
    elif not (directed or loops.all() or as_saved) and is_mirrored(pairs, count, weights):
        if not any("symmetric" in note for note in notes):
            notes.append("Every edge is listed both ways, and counts once.")
        if labels is not None and not is_mirrored(pairs, count, labels):
            notes.append("Edge features differ by direction. To keep both, read it as directed.")
        once = pairs[:, 0] <= pairs[:, 1]
        pairs, rows = pairs[once], rows[once]
    if document.directed is None and wanted is None:
        notes.append("The file does not state a direction, so the graph was read as undirected.")
    elif directed != bool(document.directed):
        notes.append(f"Read as {'directed' if directed else 'undirected'}, as chosen.")

    weights, labels = (None if values is None else values[rows] for values in (weights, labels))
    graph = Graph.from_edges(count, pairs, weights=weights, directed=directed, edge_features=labels)
    if merged := len(pairs) - len(graph.listed):
        kind = "repeated edge" if directed else "repeated or reversed edge"
        notes.append(f"Merged {counted(merged, kind)}{', adding up weights' if column else ''}.")
    if not np.isfinite(graph.weights).all():
        raise GnnvizError("The weights of repeated edges add up to infinity. Scale them down.")
    if kept_loops := int((graph.senders == graph.receivers).sum()):
        notes.append(f"Kept {counted(kept_loops, 'self-loop')}.")
    return graph


def _weights(document: Document, name: str, notes: list[str]) -> np.ndarray:
    column = document.edge_columns[name]

    def edge(row: int) -> str:
        ends = (document.ids[end[row]] for end in (document.sources, document.targets))
        return " to ".join(map(quoted, ends))

    try:
        weights = numbers(column, document.decimal_comma)
        if np.isinf(weights).any():
            raise NotANumber(int(np.isinf(weights).argmax()), "is infinite")
    except NotANumber as error:
        raise broken(
            document.edge_lines[error.row] if document.edge_lines else None,
            f"the weight {quoted(column[error.row])} of the edge from {edge(error.row)} {error}. "
            "Write it like 1234.5, or choose another weight column or none.",
        ) from None
    notes.append(f"Weights come from {quoted(name)}.")
    if (missing := np.isnan(weights)).any():
        notes.append(f"Gave weight 1 to {counted(missing.sum(), 'edge')} without one.")
    if (negative := weights < 0).any():
        notes.append(
            f"Kept {counted(negative.sum(), 'negative weight')}, "
            f"the first from {edge(int(negative.argmax()))}."
        )
    return np.where(missing, 1.0, weights)
