"""Graphviz's DOT language."""

import html
import re
from itertools import pairwise

from gnnviz.loading.document import Document, broken
from gnnviz.loading.formats.builder import Builder
from gnnviz.loading.formats.tokens import Tokens
from gnnviz.storage import limits

_TOKEN = re.compile(
    r"(?>(?:\s++|//.*+|\#.*+|/\*(?s:.*?)(?:\*/|\Z))*)"
    r'("(?>(?:[^"\\]++|\\(?s:.))*)"|->|--|-?[\w.\x80-\U0010ffff]++|\S|\Z)'
)
_ANGLE = re.compile(r"[<>]")

Attributes = dict[str, str]


class _Parser:
    def __init__(self, content: str) -> None:
        self.tokens, self.builder = Tokens(content, _TOKEN), Builder()
        self.subgraphs: dict[str, dict[str, None]] = {}
        self.copied = 0
        self.rows: dict[tuple[str, str], int] | None = None  # of each edge, in a strict graph

    def graph(self) -> None:
        tokens = self.tokens
        self.rows = {} if self.keyword("strict") else None
        self.builder.directed = tokens.take().lower() == "digraph"
        if tokens.ahead != "{":
            self.name()
        self.block({}, {}, 1)
        tokens.skip(";")
        if tokens.ahead:
            raise tokens.unexpected("the file to end after one graph")

    def keyword(self, word: str) -> bool:
        return self.tokens.ahead.lower() == word and bool(self.tokens.take())

    def block(self, of_nodes: Attributes, of_edges: Attributes, depth: int) -> dict[str, None]:
        """Reads `{ statements }` under these defaults, and returns the nodes named in it."""
        tokens = self.tokens
        limits.check("levels of nesting", depth, tokens.line)
        if not tokens.skip("{"):
            raise tokens.unexpected("'{'")
        members: dict[str, None] = {}
        while not tokens.skip("}"):
            word = tokens.ahead.lower()
            if word in (";", ",", "graph", "node", "edge"):
                tokens.take()
                defaults = self.attributes()
                if word == "node":
                    of_nodes = self.merged(of_nodes, defaults)
                elif word == "edge":
                    of_edges = self.merged(of_edges, defaults)
            else:
                self.statement(members, of_nodes, of_edges, depth)
        return members

    def statement(
        self, members: dict[str, None], of_nodes: Attributes, of_edges: Attributes, depth: int
    ) -> None:
        tokens, builder, line = self.tokens, self.builder, self.tokens.line
        ends = [self.end(of_nodes, of_edges, depth)]
        while tokens.ahead in ("->", "--"):
            if (tokens.ahead == "->") != builder.directed:
                kind, arrow = ("digraph", "->") if builder.directed else ("graph", "--")
                raise broken(tokens.line, f"the edges of a '{kind}' are written with {arrow}.")
            tokens.take()
            ends.append(self.end(of_nodes, of_edges, depth))
        own = self.attributes()
        for end in ends:
            self.spend(len(end))
            members.update(dict.fromkeys(end))
        if len(ends) == 1 and own:
            self.spend(len(own) * len(ends[0]))
            for name in ends[0]:
                builder.nodes.put(builder.index[name], own)
        attributes = self.merged(of_edges, own)
        directed = False if attributes.get("dir") in ("both", "none") else None
        for sources, targets in pairwise(ends):
            limits.check("edges", builder.edge_count + len(sources) * len(targets), line)
            self.spend(len(sources) * len(targets) * len(attributes))
            for source in sources:
                for target in targets:
                    if (row := self.row(source, target)) < builder.edge_count:
                        self.spend(1)
                        builder.edges.put(row, own)
                    else:
                        builder.edge(source, target, attributes, line, directed)

    def row(self, source: str, target: str) -> int:
        """In a strict graph, a repeat is the same edge, and only changes its attributes."""
        if self.rows is None:
            return self.builder.edge_count
        ends = (source, target) if self.builder.directed or source < target else (target, source)
        return self.rows.setdefault(ends, self.builder.edge_count)

    def end(self, of_nodes: Attributes, of_edges: Attributes, depth: int) -> list[str]:
        """The nodes on one side of an arrow. A graph attribute, `name = value`, has none."""
        tokens = self.tokens
        if self.keyword("subgraph") or tokens.ahead == "{":
            members = {} if tokens.ahead == "{" else self.subgraphs.setdefault(self.name(), {})
            if tokens.ahead == "{":
                members.update(self.block(of_nodes, of_edges, depth + 1))
            return list(members)
        names: list[str] = []
        while not names or (tokens.skip(",") and tokens.ahead != "}"):
            name = self.name()
            if tokens.skip("="):
                self.name()
                break
            while tokens.skip(":"):
                self.name()
            if name not in self.builder.index:
                self.spend(len(of_nodes))
                self.builder.node(name, of_nodes, tokens.line)
            names.append(name)
        return names

    def attributes(self) -> Attributes:
        tokens, found = self.tokens, {}
        while tokens.skip("["):
            while not tokens.skip("]"):
                key = self.name()
                found[key] = self.name() if tokens.skip("=") else "true"
                if tokens.ahead in (",", ";"):
                    tokens.take()
        return found

    def merged(self, defaults: Attributes, own: Attributes) -> Attributes:
        if not (defaults and own):
            return defaults or own
        self.spend(len(defaults))
        return defaults | own

    def spend(self, count: int) -> None:
        """Defaults and named subgraphs let a short file stand for many values."""
        self.copied += count
        limits.check("values", self.copied)

    def name(self) -> str:
        tokens = self.tokens
        token = tokens.ahead
        if token == "<":
            return self.markup()
        if len(token) > 1 and token[0] == '"':
            parts = [tokens.take()[1:-1]]
            while tokens.skip("+"):
                parts.append(tokens.take()[1:-1])
            return "".join(parts).replace("\\\n", "").replace('\\"', '"')
        if not token or not (token[-1].isalnum() or token[-1] in "_." or token[-1] > "\x7f"):
            raise tokens.unexpected("a name" if token else "a name or a closing bracket")
        return tokens.take()

    def markup(self) -> str:
        tokens, depth = self.tokens, 0
        for angle in _ANGLE.finditer(tokens.content, tokens.offset):
            depth += 1 if angle[0] == "<" else -1
            if not depth:
                inner = tokens.content[tokens.offset + 1 : angle.start()]
                tokens.seek(angle.end())
                return " ".join(html.unescape(re.sub(r"<[^<>]*>", " ", inner)).split())
        raise broken(tokens.line, "this '<' is never closed.")


def read(content: str) -> Document:
    parser = _Parser(content)
    parser.graph()
    builder = parser.builder
    for node, place in enumerate(builder.nodes.lists.pop("pos", ())):
        if place and "," in place:
            builder.place(node, *place.rstrip("!").split(",")[:2])
    labels = builder.nodes.lists.get("label", [])
    for node, (name, label) in enumerate(zip(builder.index, labels, strict=False)):
        if label:
            labels[node] = re.sub(r"\\[nlr]", " ", label).replace("\\N", name, 1).strip()
    return builder.document("DOT")
