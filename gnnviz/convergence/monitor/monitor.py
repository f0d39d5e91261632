"""Checks one epoch after another, and calls the debugger when convergence is lost."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import torch

from gnnviz.convergence.diagnosis.diagnose import diagnose
from gnnviz.convergence.diagnosis.layout import Layout
from gnnviz.convergence.diagnosis.preservation import Snapshot
from gnnviz.convergence.monitor.check import MAX_STEPS, TOLERANCE, Check, Checker
from gnnviz.convergence.monitor.checks import Checks, without_replay
from gnnviz.convergence.monitor.flat import FlatStep
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph

_LOOSE_BYTES = 2**20  # copying the features every epoch would cost more than the check


class Monitor:
    def __init__(self, graph: Graph) -> None:
        self.checks, self._graph, self._checker = Checks(), graph, Checker()

    def check(self, epoch: int, step: Callable[[Any], Any], start: Any) -> Check:
        graph, layout = self._graph, Layout.of(start)
        with suppress(GnnvizError):  # a state of a sampled batch has other nodes
            layout = Layout.of(start, None, graph.node_count, len(graph.senders))
        on_graph = layout.node_count == graph.node_count
        with torch.inference_mode(False), Snapshot(step, _LOOSE_BYTES):
            found = self._checker(FlatStep(step, start, layout))
        if self.checks.wants_report(found):
            known: dict[str, Any] = {
                "edges": np.stack([graph.senders, graph.receivers]),
                "node_count": graph.node_count,
                "names": graph.names,
                "edges_in_order": False,
            }
            self.checks.reports[epoch] = diagnose(
                step, start, max_steps=MAX_STEPS, tolerance=TOLERANCE, **known if on_graph else {}
            )
        self.checks.add(epoch, found if on_graph else without_replay(found))
        return found
