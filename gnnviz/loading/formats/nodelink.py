"""JSON graphs: node-link (networkx, d3, sigma, vis), graphology, Cytoscape and JSON Graph."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import Document
from gnnviz.loading.formats.builder import Builder, flatten
from gnnviz.loading.formats.saved import KEY, cells, edge_rows
from gnnviz.loading.values import text
from gnnviz.params import quoted
from gnnviz.storage import limits

# Names that a node's or an edge's attribute cannot have.
RESERVED = {"node": ("id",), "edge": ("source", "target", "key", "directed", "undirected")}

_ENDS = (("source", "target"), ("from", "to"), ("src", "dst"), ("start", "end"), ("u", "v"))
_CYTOSCAPE_OWN = {"data", "group", "removed", "selected", "selectable", "locked", "grabbed"}
_CYTOSCAPE_OWN |= {"grabbable", "pannable", "scratch", "renderedPosition", "style", "css"}
_SHAPE = 'Expected an object with "nodes" and "edges" or "links", or with Cytoscape\'s "elements".'


def read(content: str) -> Document:
    limits.check("edges", content.count('"source":'))
    limits.check("values", content.count(",") + content.count("[") + content.count("{"))
    limits.check_json(content)
    try:
        root = json.loads(content)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        cause = "it ends too early" if error.pos >= len(content.rstrip()) else cause
        raise GnnvizError(
            f"Line {error.lineno}, column {error.colno}: the JSON is broken ({cause}). "
            "Mend it there, or save the file again."
        ) from None
    except ValueError:
        raise GnnvizError("The JSON holds a number with thousands of digits. Shorten it.") from None
    builder = Builder(typed=True)
    format_name, nodes, edges = _parts(root, builder)
    limits.check("nodes", len(nodes))
    limits.check("edges", len(edges))
    has_ids = _add_nodes(builder, nodes, format_name == "Cytoscape JSON")
    _add_edges(builder, edges, has_ids)
    return builder.document(format_name)


def _parts(root: Any, builder: Builder) -> tuple[str, list[Any], list[Any]]:
    """The format's name, the nodes and the edges. What is said of the whole goes to `builder`."""
    if isinstance(root, list):
        wrapped = root and isinstance(root[0], dict) and "data" in root[0]
        root = {"elements" if wrapped else "edges": root}
    root = _lower(root)
    if isinstance(root.get("graphs"), list) and len(root["graphs"]) == 1:
        root = _lower(root["graphs"][0])
    about = _lower(root.get("graph"))
    if "nodes" in about and "nodes" not in root:
        root = about
    if isinstance(about.get(KEY), str):
        builder.saved = about[KEY]
    if root.get("directed") is not None:
        builder.directed = text(root["directed"]).lower() in ("true", "1")
    format_name = "node-link JSON"
    if "elements" in root:
        format_name, root = "Cytoscape JSON", root["elements"]
        if isinstance(root, list):
            items, root = root, {"nodes": [], "edges": []}
            for item in items:
                root[_group(_lower(item))].append(item)
        root = {
            group: list(map(_element, items)) if isinstance(items, list) else items
            for group, items in _lower(root).items()
        }
        if builder.directed is None:
            builder.directed = True
            builder.notes.append("Read as directed, since Cytoscape stores a source and a target.")
    nodes = root.get("nodes", root.get("vertices"))
    edges = root.get("edges") or root.get("links", root.get("edges"))
    if isinstance(nodes, dict):
        nodes = [{**(v if isinstance(v, dict) else {}), "id": k} for k, v in nodes.items()]
    if isinstance(edges, dict):
        edges = list(edges.values())
    if edges is None and "adjacency" in root:
        edges = _adjacent(nodes, root["adjacency"])
    if not isinstance(nodes, list | None) or not isinstance(edges, list | None):
        raise GnnvizError(f"This JSON's nodes and edges are not lists. {_SHAPE}")
    if edges is None:
        if not nodes:
            raise GnnvizError(f"This JSON holds no graph. {_SHAPE}")
        builder.notes.append('Found no list called "edges" or "links".')
    if nodes and "key" in _lower(nodes[0]) and "id" not in _lower(nodes[0]):
        format_name = "graphology JSON"
        if builder.directed is None:
            builder.directed = _lower(root.get("options")).get("type") != "undirected"
    return format_name, nodes or [], edges or []


def _group(element: dict[str, Any]) -> str:
    if element.get("group") in ("nodes", "edges"):
        return element["group"]
    return "edges" if {"source", "target"} <= _lower(element.get("data")).keys() else "nodes"


def _element(item: Any) -> Any:
    """Without Cytoscape's own fields, and with its data last, so that it prevails."""
    if not isinstance(item, dict) or "data" not in item:
        return item
    return {k: v for k, v in item.items() if k not in _CYTOSCAPE_OWN} | {"data": item["data"]}


def _lower(item: Any) -> dict[str, Any]:
    return {k.strip().lower(): v for k, v in item.items()} if isinstance(item, dict) else {}


def _adjacent(nodes: Any, adjacency: Any) -> list[Any]:
    try:
        return [
            {"source": node["id"], "target": other.pop("id"), **other}
            for node, others in zip(nodes, adjacency, strict=True)
            for other in others
        ]
    except (TypeError, KeyError, ValueError, AttributeError):
        raise GnnvizError('"adjacency" must list the neighbours of each node, by "id".') from None


def _add_nodes(builder: Builder, nodes: list[Any], cytoscape: bool) -> bool:
    """Returns whether the nodes have ids of their own."""
    items = [node if isinstance(node, dict) else {"id": node} for node in nodes]
    tops = [item.get("data") if cytoscape else item for item in items]
    keys = {key.strip().lower(): key for top in tops if isinstance(top, dict) for key in top}
    key = keys.get("id") or keys.get("key")
    for place, (item, top) in enumerate(zip(items, tops, strict=True)):
        name = top.pop(key, None) if key and isinstance(top, dict) else place
        if name is None:
            raise GnnvizError(f"Node {place + 1:,} of the list has no {quoted(key)}. Add one.")
        position = item.pop("position") if isinstance(item.get("position"), dict) else None
        node = builder.node(text(name), flatten(item))
        if position:
            builder.place(node, position.get("x"), position.get("y"), downwards=True)
    return key is not None


def _add_edges(builder: Builder, edges: list[Any], has_ids: bool) -> None:
    ends: list[Any] = []
    for place, edge in enumerate(edges):
        if isinstance(edge, list) and len(edge) in (2, 3):
            extra = edge[2] if edge[2:] else {}
            extra = extra if isinstance(extra, dict) else {"weight": extra}
            edge = edges[place] = {**extra, "source": edge[0], "target": edge[1]}
        ends += _take_ends(edge, place)
    resolve = _resolver(builder, ends, has_ids)
    for place, edge in enumerate(edges):
        edges[place] = None
        directed = False if edge.pop("undirected", None) is True else edge.pop("directed", None)
        source, target = resolve(ends[2 * place]), resolve(ends[2 * place + 1])
        own = directed if isinstance(directed, bool) else None
        builder.edge(source, target, flatten(edge), directed=own)


def _take_ends(edge: Any, place: int) -> list[Any]:
    holders = (edge, edge.get("data")) if isinstance(edge, dict) else ()
    for holder in holders:
        if isinstance(holder, dict):
            exact = "source" in holder and "target" in holder
            keys = {"source": "source", "target": "target"} if exact else _lower_keys(holder)
            for source, target in _ENDS:
                if source in keys and target in keys:
                    ends = [holder.pop(keys[source]), holder.pop(keys[target])]
                    # A d3 simulation replaces each end with the node itself.
                    ends = [e.get("id", e.get("index")) if isinstance(e, dict) else e for e in ends]
                    if None not in ends:
                        return ends
    raise GnnvizError(f'Edge {place + 1:,} of the list needs a "source" and a "target".')


def _lower_keys(item: dict[str, Any]) -> dict[str, str]:
    return {key.strip().lower(): key for key in item}


def _resolver(builder: Builder, ends: list[Any], has_ids: bool) -> Callable[[Any], str]:
    """Edges name their nodes by id, by place in the list of nodes, or by name."""
    ids = list(builder.index)
    if not ids or (has_ids and all(text(end) in builder.index for end in ends)) or not ends:
        return text
    placed = all(type(end) is int for end in ends)
    in_range = placed and min(ends) >= 0 and max(ends) < len(ids)
    if in_range and (not has_ids or not any(text(end) in builder.index for end in ends)):
        builder.notes.append("Sources and targets are places in the list of nodes, from 0.")
        return ids.__getitem__
    for key, column in builder.nodes.lists.items():
        if key.lower() in ("name", "label"):
            by_name = dict(zip(map(text, column), ids, strict=False))
            if len(by_name) == len(ids) and all(text(end) in by_name for end in ends):
                builder.notes.append(f"Sources and targets are matched to {quoted(key)}.")
                return lambda end: by_name[text(end)]
    if has_ids:
        return text
    raise GnnvizError(
        'The nodes have no "id", so each source and target must be a node\'s name or its place '
        f"in the list, from 0 to {len(ids) - 1}. Some are neither."
    )


def write(document: Document) -> bytes:
    names, columns = ("id", *document.node_columns), map(cells, document.node_columns.values())
    nodes = [_filled(names, row) for row in zip(document.ids, *columns, strict=True)]
    names = ("source", "target", *document.edge_columns)
    edges = [_filled(names, row) for row in edge_rows(document, document.ids)]
    ends = np.column_stack([document.sources, document.targets])
    keys = (ends if document.directed else np.sort(ends, axis=1)) @ (1, len(nodes))
    repeats = len(np.unique(keys)) < len(keys)
    about = {"directed": document.directed, "multigraph": repeats, "graph": {KEY: document.saved}}
    return json.dumps({**about, "nodes": nodes, "edges": edges}, ensure_ascii=False).encode()


def _filled(names: tuple[str, ...], row: tuple[Any, ...]) -> dict[str, Any]:
    return {name: cell for name, cell in zip(names, row, strict=True) if cell is not None}
