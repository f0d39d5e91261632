"""The signal and the filter that a visitor works with, and the graph that they act on."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from gnnviz.datasets.task import Task
from gnnviz.graphs.operators import symmetric_adjacency
from gnnviz.graphs.sample import subgraph
from gnnviz.spectral import signals
from gnnviz.spectral.families import Filter
from gnnviz.ui.messages import explained
from gnnviz.ui.scene import scene_of
from gnnviz.ui.state import workspace
from gnnviz.ui.widgets import bound, choice

SIGNALS = ("Painted", "Impulse", "Noise", "Feature", "Labels")
MOST_NODES = 100_000
MOST_EDGES = 1_000_000


@dataclass
class Picks:
    """What was chosen on one graph."""

    node: int  # a place among the scene's nodes
    painted: np.ndarray
    kind: str = SIGNALS[0]
    feature: int = 0
    eigenvector: int | None = None
    pair: tuple[int, int] = (0, 0)  # a layer, and one of its curves
    filter: Filter = field(default_factory=Filter)


class Studio:
    def __init__(self, task: Task) -> None:
        self.task, self.scene = task.on_nodes, scene_of(task)
        graph, nodes = self.task.graph, self.scene.nodes
        self.sampled = graph.node_count > MOST_NODES or len(graph.senders) > MOST_EDGES
        self.members = nodes if self.sampled else np.arange(graph.node_count)
        self.graph = subgraph(graph, nodes) if self.sampled else graph
        self.drawn = np.searchsorted(self.members, nodes)  # the scene's nodes within `graph`
        symmetric_adjacency(self.graph)  # refuses negative weights
        hub = int(self.graph.degrees[self.drawn].argmax())
        own = self.task.signal
        painted = signals.patch(self.graph, self.drawn[hub]) if own is None else own[self.members]
        self.picks = Picks(hub, painted)

    @property
    def note(self) -> str:
        sampled = "The graph is so large that filters act on the drawn sample alone. "
        directed = "A Laplacian is symmetric, so every edge counts in both directions."
        return sampled * self.sampled + directed * self.graph.directed

    @property
    def node(self) -> int:
        return int(self.drawn[self.picks.node])

    @property
    def targets(self) -> np.ndarray:
        return self.task.targets[self.members]

    @property
    def signal(self) -> np.ndarray:
        match self.picks.kind:
            case "Impulse":
                return signals.impulse(self.graph, self.node)
            case "Noise":
                return signals.noise(self.graph)
            case "Feature":
                return signals.feature(self.graph, self.picks.feature)
            case "Labels":
                return signals.labels(self.targets, np.linspace(-1, 1, len(self.task.class_names)))
        return self.picks.painted

    def signal_picker(self) -> None:
        picks, count = self.picks, self.graph.feature_count

        def feature_changed(number: int | None) -> None:
            picks.feature = (number or 1) - 1

        shown: dict[str, Any] = {"label_visibility": "collapsed"}
        kind_changed = partial(setattr, picks, "kind")
        choice(
            "Signal",
            SIGNALS,
            picks.kind,
            kind_changed,
            format_func="Signal: {}".format,
            width=175,
            **shown,
        )
        if picks.kind == "Feature":
            number = picks.feature + 1
            shown |= bound("feature", number, feature_changed)
            st.number_input("Which feature", 1, count, number, width=130, **shown)

    def receive(self, message: Any) -> None:
        """What a view sends after a click, a stroke or a drag. What makes no sense is ignored."""
        if not isinstance(message, dict):
            return
        picks, count = self.picks, len(self.drawn)
        if isinstance(node := message.get("node"), int) and 0 <= node < count:
            picks.node = node
        if isinstance(index := message.get("eigenvector"), int):
            picks.eigenvector = max(0, index)
        match message.get("pair"):
            case [int(layer), int(curve)]:
                picks.pair = (max(0, layer), max(0, curve))
        match message.get("painted"):
            case list(values) if len(values) == count and all(map(_is_moderate, values)):
                picks.painted = picks.painted.copy()
                picks.painted[self.drawn] = values
        if "filter" in message:
            with explained():
                picks.filter = Filter.of(message["filter"])


def studio_of(task: Task) -> Studio:
    """The filter goes along to another graph."""
    work = workspace.current()
    before = work.studio
    if before is None or before.task is not task.on_nodes:
        work.studio = Studio(task)
        if before:
            work.studio.picks.filter = before.picks.filter
    return work.studio


def _is_moderate(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e39
