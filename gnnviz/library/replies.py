"""What Python would answer to a click, recorded beforehand. assets/export/replies.js plays it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from gnnviz.analysis import filters
from gnnviz.analysis.embeddings import Embedding
from gnnviz.analysis.network import Network
from gnnviz.datasets.task import Task
from gnnviz.figures.embeddings import selection
from gnnviz.figures.filters import circle_of, impulse_field
from gnnviz.figures.focus import Focus
from gnnviz.figures.gallery import Page
from gnnviz.figures.payload import Payload, pack
from gnnviz.figures.signals import Filtering
from gnnviz.graphs.spectrum import Spectrum
from gnnviz.library.progress import progress_bar

Reply = tuple[dict[str, Any], dict[str, Any]]  # a view's message, and the values that change

SMALL = 400  # nodes or graphs, up to which each can be clicked
_MOST_BYTES = 24 * 2**20  # before compression
_MOST_VALUES = 600_000  # that are not zero, in the impulse responses of all filters
_MOST_PAGES = 5
_ANY_NODE = "This figure holds no more nodes. For another, call show() again with node=."


def recorded(payload: Payload, replies: Iterator[Reply], count: int, **hints: str) -> Payload:
    """`hints` say, for a key of a message, what to do if it has no reply."""
    kept, size = [], 0
    opening = {key: pack({key: value}) for key, value in payload.values.items()}
    with progress_bar("Recording the clicks", count) as report:
        for message, values in replies:
            packed = {key: pack({key: value}) for key, value in values.items()}
            changed = [key for key in values if packed[key] != opening.get(key)]
            if (size := size + sum(len(packed[key]) for key in changed)) > _MOST_BYTES:
                break
            kept.append({"message": message, "values": {key: values[key] for key in changed}})
            report(len(kept))
    return replace(payload, values=payload.values | {"replies": kept, "hints": hints})


def for_nodes(
    payload: Payload, nodes: Sequence[int], values: Callable[[int], dict[str, Any]], **hints: str
) -> Payload:
    nodes = nodes if len(nodes) <= SMALL else ()
    replies = (({"node": node}, values(node)) for node in nodes)
    return recorded(payload, replies, len(nodes), node=_ANY_NODE, **hints)


def for_focus(focus: Focus, draw: Callable[[Focus], Payload], **hints: str) -> Payload:
    """If only a part of the graph is drawn, a click would need another part."""
    nodes = [] if focus.note else focus.scene.nodes.tolist()
    return for_nodes(draw(focus), nodes, lambda node: draw(focus.at(node)).values, **hints)


def for_points(payload: Payload, task: Task, embedding: Embedding) -> Payload:
    count, of_graphs = len(payload.scenes[0].nodes), task.level == "graph"
    places = range(0 if of_graphs and count > SMALL else count)

    def replies() -> Iterator[Reply]:
        # Of nodes, any other selection is the browser's own affair.
        yield {"places": [] if of_graphs else None}, {}
        by_frame = embedding.neighbours(np.array(places)) if places else []
        for place in places:
            near = [frame[place].tolist() for frame in by_frame]
            yield {"places": [place]}, selection(task, [place], near, None)

    hint = "This figure does not hold the selected graphs. To see one, call show() with item=."
    return recorded(payload, replies(), len(places) + 1, places=hint)


def for_pages(draw: Callable[[Page], Payload]) -> Payload:
    first = draw(Page())

    def replies() -> Iterator[Reply]:
        for chosen in range(len(first.values["gallery"]["lists"])):
            for number in range(_MOST_PAGES):
                values = draw(Page(number, chosen)).values
                yield {"page": number, "list": chosen}, values
                if number + 1 == values["gallery"]["pages"]:
                    break

    hint = f"This figure holds the first {_MOST_PAGES} pages. Its data lists every mistake."
    return recorded(first, replies(), 4 * _MOST_PAGES, page=hint)


def for_filters(
    payload: Payload, networks: Sequence[Network], chosen: Filtering, spectrum: Spectrum
) -> Payload:
    """Every filter at the chosen node. Then, on a small graph, every node for as many as fit."""
    layers, nodes = filters.responses(networks), chosen.scene.nodes
    pairs = [(place, curve) for place, one in enumerate(layers) for curve in range(len(one.pairs))]
    others = [p for p in range(len(nodes)) if p != chosen.node and len(nodes) <= SMALL]
    circles = [circle_of(filters.on_circle(networks, one.depth, spectrum)) for one in layers]

    def replies() -> Iterator[Reply]:
        size = 0
        for places, (place, curve) in product(filter(None, ([chosen.node], others)), pairs):
            layer, pair = layers[place], [place, curve]
            found = filters.impulse_responses(
                networks, layer.depth, layer.pairs[curve], nodes[places], nodes
            )
            for node, own in zip(places, found, strict=True):
                state = {"node": node, "pair": pair}
                yield state, state | {"impulse": impulse_field(own, node), "circle": circles[place]}
            if places is others and (size := size + int(np.count_nonzero(found))) > _MOST_VALUES:
                return

    return recorded(payload, replies(), len(pairs) * (1 + len(others)), node=_ANY_NODE)
