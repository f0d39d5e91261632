"""GraphML, with the labels and positions that yEd keeps in elements of its own."""

from dataclasses import dataclass, field
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from gnnviz.loading.document import Column, Document, broken
from gnnviz.loading.formats.saved import KEY, cells, edge_rows
from gnnviz.loading.formats.xmlwalk import Walker
from gnnviz.loading.values import text

_NUMERIC = ("int", "long", "float", "double")


@dataclass(slots=True)
class _Item:
    kind: str
    tag: dict[str, str]
    line: int
    attributes: dict[str, Any] = field(default_factory=dict)


class _Reader(Walker):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.keys: dict[str, tuple[str, bool]] = {}  # id: name, and whether it holds numbers
        self.items = [_Item("graph", {}, 0)]
        self.declaring: dict[str, str] = {}
        self.key = ""
        self.graphs = 0

    def note(self, note: str) -> None:
        if note not in self.builder.notes:
            self.builder.notes.append(note)

    def open_key(self, tag: dict[str, str]) -> None:
        self.declaring, self.key = tag, self.required(tag, "id", "key")
        name = "" if "yfiles.type" in tag else tag.get("attr.name", self.key)
        self.keys[self.key] = (name, tag.get("attr.type") in _NUMERIC)
        for kind, columns in (("node", self.builder.nodes), ("edge", self.builder.edges)):
            if tag.get("attr.type") == "string" and tag.get("for", "all") in (kind, "all"):
                columns.words.add(name)

    def close_default(self, content: str) -> None:
        name, value = self.value(content)
        for kind, columns in (("node", self.builder.nodes), ("edge", self.builder.edges)):
            if name and content and self.declaring.get("for", "all") in (kind, "all"):
                columns.defaults[name] = value

    def value(self, content: str) -> tuple[str, Any]:
        name, numeric = self.keys.get(self.key) or (self.key, False)
        try:
            return name, float(content) if numeric and len(content) < 16 else content
        except ValueError:
            return name, content

    def open_graph(self, tag: dict[str, str]) -> None:
        if len(self.items) > 1:
            self.note("Nested graphs were flattened, and each group is a node of its own.")
            self.items.append(_Item("graph", tag, self.line))
            return
        self.graphs += 1
        if self.graphs > 1:
            raise broken(self.line, "a second graph starts here. Save each in its own file.")
        if "edgedefault" in tag:
            self.builder.directed = tag["edgedefault"].strip().lower() == "directed"

    def close_graph(self, _: str) -> None:
        if len(self.items) > 1:
            self.items.pop()

    def open_port(self, tag: dict[str, str]) -> None:
        """Its data is not its node's."""
        self.items.append(_Item("port", tag, self.line))

    def close_port(self, _: str) -> None:
        self.items.pop()

    def open_hyperedge(self, _: dict[str, str]) -> None:
        raise broken(self.line, "gnnviz has no hyperedges. Replace each with a node and edges.")

    def open_node(self, tag: dict[str, str]) -> None:
        self.builder.mention(self.required(tag, "id", "node"), self.line)
        self.items.append(_Item("node", tag, self.line))

    def close_node(self, _: str) -> None:
        item = self.items.pop()
        extra = {name: value for name, value in item.tag.items() if name in ("label", "name")}
        self.builder.node(item.tag["id"], extra | item.attributes, item.line)

    def open_edge(self, tag: dict[str, str]) -> None:
        self.required(tag, "source", "edge")
        self.required(tag, "target", "edge")
        self.items.append(_Item("edge", tag, self.line))

    def close_edge(self, _: str) -> None:
        item = self.items.pop()
        tag = item.tag
        if "weight" in tag:
            item.attributes.setdefault("weight", tag["weight"])
        said = tag.get("directed") or self.items[-1].tag.get("edgedefault")  # a nested graph's
        directed = said.strip().lower() in ("true", "1", "directed") if said else None
        self.builder.edge(tag["source"], tag["target"], item.attributes, item.line, directed)

    def open_data(self, tag: dict[str, str]) -> None:
        self.key = self.required(tag, "key", "data")

    def close_data(self, content: str) -> None:
        name, value = self.value(content)
        if name and content:
            self.items[-1].attributes[name] = value

    def open_geometry(self, tag: dict[str, str]) -> None:
        item = self.items[-1]
        if item.kind == "node":
            try:
                x, y = (
                    float(tag[axis]) + float(tag.get(size, 0)) / 2
                    for axis, size in (("x", "width"), ("y", "height"))
                )
            except (KeyError, ValueError):
                return
            self.builder.place(self.builder.mention(item.tag["id"]), x, y, downwards=True)

    def close_nodelabel(self, content: str) -> None:
        if content:
            self.items[-1].attributes.setdefault("label", content)

    close_edgelabel = close_nodelabel


def read(data: bytes) -> Document:
    reader = _Reader(data)
    reader.walk()
    if KEY in reader.items[0].attributes:
        reader.builder.saved = text(reader.items[0].attributes[KEY])
    return reader.builder.document("GraphML")


def write(document: Document) -> bytes:
    out = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        f'<key id="{KEY}" for="graph" attr.name="{KEY}" attr.type="string"/>',
    ]
    keys: dict[str, list[str]] = {"node": [], "edge": []}
    used = {KEY}
    for kind, columns in (("node", document.node_columns), ("edge", document.edge_columns)):
        for name, column in columns.items():
            # Gephi knows a label, a position and a weight by the key's id.
            key = name if name.isidentifier() and name not in used else f"{kind}-{len(used)}"
            used.add(key)
            keys[kind].append(key)
            about = f'for="{kind}" attr.name={quoteattr(name)} attr.type="{_type(column)}"'
            out.append(f'<key id="{key}" {about}/>')
    out.append(f'<graph edgedefault="{"directed" if document.directed else "undirected"}">')
    out.append(f'<data key="{KEY}">{escape(document.saved or "")}</data>')
    ids = list(map(quoteattr, document.ids))
    for name, *row in zip(ids, *map(cells, document.node_columns.values()), strict=True):
        out.append(f"<node id={name}>{_data(keys['node'], row)}</node>")
    for source, target, *row in edge_rows(document, ids):
        out.append(f"<edge source={source} target={target}>{_data(keys['edge'], row)}</edge>")
    out.append("</graph>\n</graphml>\n")
    return "\n".join(out).encode()


def _type(column: Column) -> str:
    types = {float} if isinstance(column, np.ndarray) else set(map(type, column)) - {type(None)}
    if types == {bool}:
        return "boolean"
    return "long" if types == {int} else "double" if types <= {int, float} else "string"


def _data(keys: list[str], row: list[Any]) -> str:
    return "".join(
        f'<data key="{key}">{str(cell).lower() if type(cell) is bool else escape(str(cell))}</data>'
        for key, cell in zip(keys, row, strict=True)
        if cell is not None
    )
