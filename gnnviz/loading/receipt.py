"""What a load read, assumed and repaired."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from gnnviz.loading.document import NONE, Choices, Doubt, Table
from gnnviz.params import counted


@dataclass(frozen=True)
class Receipt:
    """All its text may come from the file, so show it as plain text."""

    format: str
    nodes: int
    edges_stored: int  # as the file lists them, before merging
    undirected_pairs: int  # different nodes joined in either direction
    directed: bool
    classes: int
    features: int
    notes: tuple[str, ...]
    edge_columns: tuple[str, ...]  # those of an edge list include its source and target
    node_columns: tuple[str, ...]
    graphs: int
    graph_columns: tuple[str, ...]  # of a collection's label table
    choices: Choices  # in effect; None marks one that does not apply to this file
    doubts: tuple[Doubt, ...] = ()
    tables: tuple[Table, ...] = ()

    @property
    def headline(self) -> str:
        kind = "directed" if self.directed else "undirected"
        classes = f"{self.classes:,} {'class' if self.classes == 1 else 'classes'}"
        if self.choices.label == NONE:
            classes += " (detected communities)"
        graphs = f"{self.graphs:,} graphs, " * (self.graphs > 1)
        return (
            f"{self.format[0].upper()}{self.format[1:]}, {kind}: {graphs}"
            f"{counted(self.nodes, 'node')}, "
            f"{counted(self.undirected_pairs, 'joined pair')}, "
            f"{counted(self.features, 'feature')}, "
            f"{'a number to predict' if self.choices.regression else classes}."
        )

    def to_dict(self) -> dict[str, Any]:
        told = asdict(replace(self, doubts=(), tables=()))
        del told["tables"]
        return told | {"doubts": [doubt.told() for doubt in self.doubts]}
