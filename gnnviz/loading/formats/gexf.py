"""GEXF 1.0 to 1.3, as Gephi and networkx write it."""

from typing import Any

from gnnviz.loading.document import Document
from gnnviz.loading.formats.xmlwalk import Walker
from gnnviz.storage import limits

_DIRECTED = {"directed": True, "undirected": False, "mutual": False}


class _Reader(Walker):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.titles: dict[tuple[str, str], tuple[str, bool]] = {}  # name, and whether a list
        self.items: list[tuple[str, dict[str, str], dict[str, Any], int]] = []
        self.declaring = ("node", "")
        self.times: dict[str, tuple[float, str]] = {}  # when each value of this item began
        self.builder.nodes.words.add("label")
        self.builder.edges.words.add("label")

    def open_graph(self, tag: dict[str, str]) -> None:
        self.builder.directed = _DIRECTED.get(tag.get("defaultedgetype", "").lower())
        if tag.get("mode") == "dynamic":
            self.builder.notes.append(
                "Time is ignored: every node and edge is kept, each attribute at its last value."
            )

    def open_attributes(self, tag: dict[str, str]) -> None:
        self.declaring = (tag.get("class", "node").lower(), "")

    def open_attribute(self, tag: dict[str, str]) -> None:
        key = self.required(tag, "id", "attribute")
        self.declaring = (self.declaring[0], key)
        title = tag.get("title") or key
        if self.declaring[0] == "edge" and "weight" in (key.lower(), title.lower()):
            title = "weight"  # which overrides the edge's own
        self.titles[self.declaring] = (title, "list" in tag.get("type", ""))
        if tag.get("type") == "string":
            columns = self.builder.edges if self.declaring[0] == "edge" else self.builder.nodes
            columns.words.add(self.titles[self.declaring][0])

    def close_default(self, content: str) -> None:
        if self.declaring in self.titles:
            columns = self.builder.edges if self.declaring[0] == "edge" else self.builder.nodes
            columns.defaults[self.titles[self.declaring][0]] = content

    def open_nodes(self, tag: dict[str, str], what: str = "nodes") -> None:
        if tag.get("count", "").isdecimal():
            limits.check(what, int(tag["count"][:18]), self.line)

    def open_edges(self, tag: dict[str, str]) -> None:
        self.open_nodes(tag, "edges")

    def open_node(self, tag: dict[str, str]) -> None:
        self.builder.mention(self.required(tag, "id", "node"), self.line)
        attributes = {"label": tag["label"]} if "label" in tag else {}
        self.items.append(("node", tag, attributes, self.line))

    def close_node(self, _: str) -> None:
        _, tag, attributes, line = self.items.pop()
        self.builder.node(tag["id"], attributes, line)

    def open_edge(self, tag: dict[str, str]) -> None:
        self.required(tag, "source", "edge")
        self.required(tag, "target", "edge")
        attributes: dict[str, str] = {
            name: tag[name] for name in ("weight", "label") if name in tag
        }
        self.items.append(("edge", tag, attributes, self.line))

    def close_edge(self, _: str) -> None:
        _, tag, attributes, line = self.items.pop()
        directed = _DIRECTED.get(tag.get("type", "").lower())
        self.builder.edge(tag["source"], tag["target"], attributes, line, directed)

    def open_attvalues(self, _: dict[str, str]) -> None:
        self.times.clear()

    def open_attvalue(self, tag: dict[str, str]) -> None:
        if self.items:
            kind, _, attributes, _ = self.items[-1]
            key = tag.get("id") or self.required(tag, "for", "attvalue")
            name, is_list = self.titles.get((kind, key), (key, False))
            if "start" in tag or "timestamp" in tag or "end" in tag or name in self.times:
                if (time := _time(tag)) < self.times.get(name, time):
                    return
                self.times[name] = time
            value = tag.get("value", "").strip()
            attributes[name] = f"[{value}]" if is_list and not value.startswith("[") else value

    def open_position(self, tag: dict[str, str]) -> None:
        if self.items and self.items[-1][0] == "node":
            node = self.builder.mention(self.items[-1][1]["id"])
            self.builder.place(node, tag.get("x"), tag.get("y"))


def _time(tag: dict[str, str]) -> tuple[float, str]:
    """In order of time. Dates sort as text, and a value without a start was always there."""
    start = tag.get("start") or tag.get("timestamp") or "-inf"
    try:
        return float(start), ""
    except ValueError:
        return 0, start


def read(data: bytes) -> Document:
    reader = _Reader(data)
    reader.walk()
    return reader.builder.document("GEXF")
