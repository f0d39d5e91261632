"""What gnnviz's own files share, in every format: a description, and text that survives."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import Column, Document
from gnnviz.loading.values import text
from gnnviz.storage import limits

KEY = "gnnviz"
VERSION = 2  # 1 had none of the user's columns, and wrote detected communities as classes
EDGE_LABELS = "edge_attr"  # the column of edge features, named as in PyTorch Geometric
EDGE_CLASS, EDGE_SPLIT = "edge_class", "edge_split"
GRAPH = "graph"  # in a collection, the column that names each node's graph
DIRECTION = "type"  # in a CSV, as Gephi names it
_OWN = {
    "node": ("label", "x", "y", "class", "split", "signal", "features"),
    "edge": ("weight", EDGE_LABELS, EDGE_CLASS, EDGE_SPLIT),
}
# How the cells of a user's column are written: as they are, protected, or as protected JSON.
PLAIN, ESCAPED, LISTS = _FORMS = "plain", "escaped", "json"

# Office Open XML's escape, for what XML cannot hold or readers trim.
_FRAGILE = re.compile(
    r"\A\s|\s\Z|[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-F]{4})|\A_(?=x_\Z)"
)
_EMPTY = "_x_"
_ESCAPED = re.compile(r"_x([0-9A-F]{4})_")


@dataclass(frozen=True)
class Description:
    """What the columns alone cannot say."""

    directed: bool
    named: bool
    classes: dict[str, str]  # a cell of the class column: the class's name, in order
    feature_count: int
    feature_type: str
    sparse_features: bool
    regression: bool = False
    level: str = "node"
    edge_kinds: tuple[str, ...] = ()
    detected: bool = False  # whether the classes are communities, to be detected again
    # The user's columns of nodes and of edges: for each heading, the name and the form.
    kept: dict[str, dict[str, tuple[str, str]]] = field(
        default_factory=lambda: {kind: {} for kind in _OWN}
    )
    moved: dict[str, str] = field(default_factory=dict)  # gnnviz's columns under other headings
    roles: dict[str, str] = field(default_factory=dict)  # as in Columns

    def heading(self, name: str) -> str:
        """Of one of gnnviz's own columns."""
        return self.moved.get(name, name)

    def own(self, kind: str) -> dict[str, str]:
        """gnnviz's own columns of a "node" or an "edge": each heading, and the usual name."""
        names = (*_OWN[kind], *[GRAPH] * (kind == "node" and self.level == "graph"))
        kept = self.kept[kind]
        return {self.heading(n): n for n in names if n in self.moved or n not in kept}

    def usual(self, kind: str, columns: Mapping[str, Column]) -> dict[str, Column]:
        """Without the user's columns, and with gnnviz's under their usual names."""
        own, kept = self.own(kind), self.kept[kind]
        return {own.get(k, k): column for k, column in columns.items() if k in own or k not in kept}

    def dumps(self) -> str:
        return json.dumps({"version": VERSION, **asdict(self)})

    @classmethod
    def loads(cls, content: str) -> "Description":
        try:
            fields = json.loads(content)
            if fields["version"] > VERSION:
                raise GnnvizError("A later release of gnnviz saved this file. Upgrade to open it.")
            found = cls(
                bool(fields["directed"]),
                bool(fields["named"]),
                {cell: str(name) for cell, name in fields["classes"].items()},
                int(fields["feature_count"]),
                {"float32": "float32", "float64": "float64"}[fields["feature_type"]],
                bool(fields["sparse_features"]),
                bool(fields.get("regression")),
                {name: name for name in ("node", "edge", "graph")}[fields.get("level", "node")],
                tuple(map(str, fields.get("edge_kinds", ()))),
                bool(fields.get("detected")),
                {kind: _kept(fields.get("kept", {}).get(kind, {})) for kind in _OWN},
                {name: str(heading) for name, heading in fields.get("moved", {}).items()},
                {role: text(name) for role, name in fields.get("roles", {}).items()},
            )
            if not 0 <= found.feature_count <= limits.LIMITS["nodes"]:
                raise ValueError
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
            raise GnnvizError(
                f"The file's '{KEY}' entry is damaged. Remove it to load the rest as a plain graph."
            ) from None
        return found


def _kept(given: Any) -> dict[str, tuple[str, str]]:
    return {k: (text(name), _FORMS[_FORMS.index(form)]) for k, (name, form) in given.items()}


def protect(name: str, lines: bool = False) -> str:
    """With `lines`, a line break before a letter or digit stays, since no reader mistakes it."""

    def escaped(match: re.Match[str]) -> str:
        start, end = match.span()
        stays = lines and match[0] == "\n" and start and name[end : end + 1].isalnum()
        return match[0] if stays else f"_x{ord(match[0]):04X}_"

    return _FRAGILE.sub(escaped, name) or _EMPTY


def restore(cell: str) -> str:
    return "" if cell == _EMPTY else _ESCAPED.sub(lambda match: chr(int(match[1], 16)), cell)


def cells(column: Column) -> list[Any]:
    return column.tolist() if isinstance(column, np.ndarray) else column


def edge_rows(document: Document, ids: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """Source, target and then each attribute, with the ids spelled as a format needs them."""
    ends = (map(ids.__getitem__, end.tolist()) for end in (document.sources, document.targets))
    return zip(*ends, *map(cells, document.edge_columns.values()), strict=True)
