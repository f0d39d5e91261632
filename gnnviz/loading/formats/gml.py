"""GML. Unlike networkx, this takes repeated edges, missing labels and any alphabet."""

import html
import re
from typing import Any

from gnnviz.loading.document import Document, broken
from gnnviz.loading.formats.builder import Builder, flatten
from gnnviz.loading.formats.tokens import Tokens
from gnnviz.loading.values import text
from gnnviz.storage import limits

_TOKEN = re.compile(r'(?>(?:\s++|#.*+)*)("[^"]*+"|[^\s\[\]"]++|\S|\Z)')
_LIST_START = "_networkx_list_start"


def read(content: str) -> Document:
    tokens, builder = Tokens(content, _TOKEN), Builder()
    found = False
    while tokens.ahead:
        line = tokens.line
        if _key(tokens).lower() != "graph":
            _value(tokens, 1)
        elif found:
            raise broken(line, "a second graph starts here. Save each in its own file.")
        else:
            found = True
            _graph(tokens, builder)
    return builder.document("GML")


def _graph(tokens: Tokens, builder: Builder) -> None:
    if not tokens.skip("["):
        raise tokens.unexpected("'[' after 'graph'")
    builder.directed = False
    while not tokens.skip("]"):
        line = tokens.line
        key, value = _key(tokens).lower(), _value(tokens, 2)
        if key == "directed":
            builder.directed = text(value).lower() in ("1", "true")
        elif key == "node":
            (name,) = _required(value, ("id",), "node", line)
            graphics = value.pop("graphics", None)
            node = builder.node(name, flatten(value), line)
            if isinstance(graphics, dict) and "x" in graphics:
                builder.place(node, graphics["x"], graphics.get("y"), downwards=True)
        elif key == "edge":
            source, target = _required(value, ("source", "target"), "edge", line)
            value.pop("graphics", None)
            builder.edge(source, target, flatten(value), line)


def _required(item: Any, keys: tuple[str, ...], kind: str, line: int) -> list[str]:
    for key in keys:
        if not isinstance(item, dict) or isinstance(item.get(key), dict | list | None):
            raise broken(line, f"this {kind} needs one {key}. Add it, or remove the {kind}.")
    return [text(item.pop(key)) for key in keys]


def _key(tokens: Tokens) -> str:
    if not (tokens.ahead[:1].isalpha() or tokens.ahead[:1] == "_"):
        raise tokens.unexpected("a key or ']'")
    return tokens.take()


def _value(tokens: Tokens, depth: int) -> Any:
    if tokens.ahead in ("", "]", '"'):
        raise tokens.unexpected("a value")
    token = tokens.take()
    if token[0] == '"':
        return re.sub(r"&#?\w{1,8};", lambda match: html.unescape(match[0]), token[1:-1])
    if token != "[":
        return token
    limits.check("levels of nesting", depth, tokens.line)
    entries: dict[str, Any] = {}
    while not tokens.skip("]"):
        line = tokens.line if tokens.ahead in ("node", "edge") else 0
        key = _key(tokens)
        if line and depth == 2 and tokens.ahead == "[":
            raise broken(line, f"this {key} starts inside another. Add the missing ']' before it.")
        value = _value(tokens, depth + 1)
        if key not in entries:
            entries[key] = [] if value == _LIST_START else value
        elif isinstance(entries[key], list):
            entries[key].append(value)
        else:
            entries[key] = [entries[key], value]
    return entries
