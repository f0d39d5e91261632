"""One node's equation, the nodes that sway it, and what the model shows of itself around it."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from gnnviz.analysis import workings
from gnnviz.analysis.influence import Influence
from gnnviz.analysis.influence import influence as influence_on
from gnnviz.analysis.network import Network
from gnnviz.figures import fields
from gnnviz.figures.equations import written
from gnnviz.figures.focus import Focus
from gnnviz.figures.glossary import Symbols
from gnnviz.figures.payload import Payload
from gnnviz.figures.predictions import predicted, truth, verdict
from gnnviz.figures.scene import Scene
from gnnviz.graphs.components import links
from gnnviz.models.own.spec import OwnSpec
from gnnviz.models.parts.pictures import Frame, Heat, Links, OnGraph, Picture, Plot, Tree, lengths

PREDICTION = "Prediction"
_MOST_INBOXES = 160  # worked out over all steps; the nodes nearest to the chosen one come first
_LISTED = 8

MessageSizes = Callable[[Network, str, int], np.ndarray]


def equation(
    network: Network, focus: Focus, message_sizes: MessageSizes = workings.message_sizes
) -> Payload:
    """`network` is on the focus's task. For many nodes, pass a cached `message_sizes`."""
    scene, node, by_layer = focus.scene, focus.node, network.workings
    asking = sum(step.arriving is not None for steps in by_layer.values() for step in steps)
    nearest = breadth_first_order(links(network.graph), node, return_predecessors=False)
    receivers = nearest[scene.places(nearest) >= 0][: 1 + _MOST_INBOXES // max(1, asking)]
    # A message from further away than a neighbour is drawn for the chosen node alone.
    travels = links(network.graph)[receivers][:, scene.nodes].toarray() != 0
    travels[receivers == node] = True
    layers = []
    data: dict[str, Any] = {}
    for name, steps in by_layer.items():
        tables, sizes = workings.tables(network, name, node), lengths(steps[-1].value[scene.nodes])
        sent = travels * [message_sizes(network, name, other)[scene.nodes] for other in receivers]
        rows, senders = sent.nonzero()
        messages = {"senders": senders, "receivers": scene.places(receivers[rows])}
        layers.append(
            {
                "name": name,
                "steps": [table_of(table, network.spec.symbols, scene) for table in tables],
                "field": fields.ranged("Length of the vector", sizes[None], 0, sizes.max()),
                "messages": messages | {"sizes": sent[rows, senders]},
            }
        )
        data |= table_data(name, tables)
    values = surroundings(network, scene, node) | {"layers": layers}
    return Payload("equation", values, (scene,), data)


def influence(network: Network, focus: Focus) -> Payload:
    scene, found = focus.scene, influence_on(network, focus.node)
    end = "Embedding" if network.task.links else PREDICTION
    last = {} if found.on_prediction is None else {end: found.on_prediction}
    named = found.by_layer | last
    frames = np.array([*named.values()]).reshape(-1, len(found.hops))
    values = surroundings(network, scene, focus.node) | {
        "field": fields.reach("Influence", frames[:, scene.nodes]),
        "total": len(found.hops),
        "hops": network.spec.hops,
        "limitKnown": not isinstance(network.spec, OwnSpec),
        "layers": [_reach(network, scene, found, name, sizes) for name, sizes in named.items()],
    }
    return Payload("influence", values, (scene,), named | {"hops": found.hops})


def own_pictures(network: Network, focus: Focus) -> Payload:
    """The first that lies on the graph is the main picture. Without one, predictions are."""
    scene, pictures = focus.scene, workings.own_pictures(network, focus.node)
    first = next((picture for picture in pictures if isinstance(picture, OnGraph)), None)
    if not first and network.task.links:
        frames = [Frame("", lengths(network.outputs))]
        first = OnGraph("Embeddings", "", frames, "Length of the vector")
    values = surroundings(network, scene, focus.node) | {
        "main": _on_graph(first, scene) if first else _predictions(network, scene),
        "others": [drawn(picture, network, scene) for picture in pictures if picture is not first],
    }
    data = {} if first else {"predictions": network.predictions}
    for picture in pictures:
        data |= picture_data(picture)
    return Payload("pictures", values, (scene,), data)


BY_TAB: dict[str, Callable[[Network, Focus], Payload]] = {
    "equation": equation,
    "influence": influence,
    "picture": own_pictures,
}


def surroundings(network: Network, scene: Scene, node: int | None) -> dict[str, Any]:
    """For assets/inspect/focus.js. `ids` are what it sends back for the scene's nodes."""
    found = {"ids": scene.nodes, "node": -1 if node is None else scene.place(node)}
    if node is None:
        return found | {"title": "Removed edge", "verdict": ""}
    task, item = network.task, network.item(node)
    kind = "Edge" if node >= task.graph.node_count else "Node"
    said = ""
    if item is not None:
        whole = f"{task.graph_title(0)}: " if task.level == "graph" else ""
        said = f"{whole}predicted {verdict(network, item)}, true {truth(task, item)}"
    return found | {"title": f"{kind} {network.label(node)}", "verdict": said}


def table_of(table: workings.Table, symbols: Symbols, scene: Scene | None = None) -> dict[str, Any]:
    """For assets/inspect/steps.js. With a scene, senders go by their places in it."""
    rows: list[dict[str, Any]] = []
    for term in table.rows:
        rows.append({"label": term.label, "values": term.values})
        if term.node is not None:
            place = term.node if scene is None else scene.place(term.node)
            rows[-1] |= {"node": place, "factor": term.factor}
    return vars(table) | {"rows": rows, "written": written(table.equation, symbols)}


def table_data(layer: str, tables: list[workings.Table]) -> dict[str, Any]:
    """Each step's terms with their factors applied, so that they add up to its result."""
    data: dict[str, Any] = {}
    for number, table in enumerate(tables, start=1):
        step = f"{layer}/step {number}"
        data |= {f"{step}/channels": table.channels, f"{step}/result": table.result}
        if table.rows:
            data[f"{step}/labels"] = [term.label for term in table.rows]
            data[f"{step}/terms"] = [
                term.values * (1 if term.factor is None else term.factor) for term in table.rows
            ]
    return data


def drawn(picture: Picture, network: Network, scene: Scene) -> dict[str, Any]:
    """For assets/inspect/pictures.js."""
    found = asdict(picture) | {"kind": type(picture).__name__}
    if isinstance(picture, Heat | Tree) and picture.nodes is not None:
        found["labels"] = list(map(network.label, picture.nodes))
        found["nodes"] = scene.places(picture.nodes)
    return found


def picture_data(picture: Picture) -> dict[str, Any]:
    parts: dict[str, Any] = {}
    if isinstance(picture, OnGraph):
        for label, nodes, edges in picture.frames:
            parts[label] = nodes
            parts |= {f"{label}/{k}": v for k, v in (edges._asdict() if edges else {}).items()}
    elif isinstance(picture, Plot):
        numbered = enumerate(picture.series, start=1)
        parts = {each.get("name") or f"series {n}": each["points"] for n, each in numbered}
    else:
        parts = {name: v for name, v in vars(picture).items() if isinstance(v, np.ndarray)}
    return {f"{picture.title}/{name}".rstrip("/"): values for name, values in parts.items()}


def _reach(
    network: Network, scene: Scene, found: Influence, name: str, sizes: np.ndarray
) -> dict[str, Any]:
    joined, support = np.isfinite(found.hops), found.support if name == PREDICTION else None
    return {
        "name": name,
        "count": np.count_nonzero(sizes),
        "farthest": int(found.hops[joined & (sizes > 0)].max(initial=0)),
        "beyond": sizes[~joined].any(),
        "byHop": found.share_by_hop(sizes),
        "strongest": [
            {
                "node": scene.place(other),
                "label": network.label(other),
                "share": sizes[other] / sizes.sum(),
                "support": None if support is None else support[other],
            }
            for other in np.argsort(-sizes, kind="stable")[:_LISTED].tolist()
            if sizes[other]
        ],
    }


def _predictions(network: Network, scene: Scene) -> dict[str, Any]:
    field = predicted(network.task, network.predictions[None], scene.nodes)
    return {"title": "Predictions", "note": "", "frames": [{"label": ""}], "field": field}


def _on_graph(picture: OnGraph, scene: Scene) -> dict[str, Any]:
    blank = np.zeros(len(scene.nodes))
    values = np.array([blank if f.nodes is None else f.nodes[scene.nodes] for f in picture.frames])
    field = fields.ranged(picture.quantity, values, min(0, values.min()), values.max())
    return {
        "title": picture.title,
        "note": picture.note,
        "field": fields.reach(picture.quantity, values) if picture.scale == "reach" else field,
        "frames": [
            {"label": label, "plain": nodes is None, "links": links and _within(links, scene)}
            for label, nodes, links in picture.frames
        ],
    }


def _within(links: Links, scene: Scene) -> dict[str, np.ndarray]:
    senders, receivers = scene.places(links.senders), scene.places(links.receivers)
    kept = (senders >= 0) & (receivers >= 0)
    return {"senders": senders[kept], "receivers": receivers[kept], "sizes": links.sizes[kept]}
