"""How a user's module is called, and how its outputs are read."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import torch
from torch import Tensor, nn

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.models.own.inputs import PLAIN, Inputs
from gnnviz.models.own.layers import first_rows
from gnnviz.models.own.repeats import Calls

Forward = Callable[[nn.Module, Mapping[str, Any]], Any]  # given the inputs by name
Ending = Literal["", "softmax", "sigmoid"]

_RESHAPING = re.compile("View|Squeeze|Unsqueeze|Reshape|Clone|Select|ToCopy")


@dataclass(frozen=True, eq=False)
class Usage:
    """All but the first four fields are found out by a trial pass."""

    title: str
    forward: Forward
    inputs: Inputs = PLAIN
    of_graphs: bool = False  # whether it may give a row for each graph
    layers: tuple[str, ...] = ()
    calls: Mapping[str, Calls] = field(default_factory=dict)  # by the name of a part
    caches: tuple[tuple[str, str], ...] = ()  # each a part's name, and an attribute of it
    ending: Ending = ""  # which is undone
    binary: bool = False  # whether its one output is the lead of the second of two classes
    width: int = 0  # of its outputs

    def per_graph(self, scores: Tensor, graph: Graph) -> bool:
        return self.of_graphs and len(scores) == graph.graph_count

    def scores(self, output: Any, graph: Graph) -> Tensor:
        """[nodes or graphs, outputs], before any softmax."""
        if isinstance(output, Mapping):
            output = [output.get(key) for key in ("logits", "out", "output")] + [*output.values()]
        counts = [*[graph.graph_count] * self.of_graphs, graph.node_count]
        if counts[0] == 1 and getattr(output, "shape", None) in ((), (self.width,)):
            output = output.reshape(1, -1)  # `squeeze` has taken a single graph's row
        if (scores := first_rows(output, *counts)) is None:
            got = f"a {type(output).__name__}"
            got = f"the shape {list(output.shape)}" if isinstance(output, Tensor) else got
            wanted = f"{graph.graph_count:,} graphs or " * self.of_graphs
            raise GnnvizError(
                f"{self.title} must return a tensor of floats with a row for each of the "
                f"{wanted}{graph.node_count:,} nodes, and it returns {got}."
            )
        scores = scores.to("cpu", torch.float32)
        if self.ending:
            scores = scores.logit(1e-7) if self.ending == "sigmoid" else scores.clamp(1e-38).log()
        return torch.cat([torch.zeros_like(scores), scores], dim=1) if self.binary else scores


def ending_of(scores: Tensor) -> Ending:
    """By the last operation that autograd has recorded."""
    step: Any = scores.grad_fn
    while step is not None and _RESHAPING.search(step.name()):
        step = step.next_functions[0][0]
    name = "" if step is None else step.name()
    if name.startswith("Softmax"):
        return "softmax"
    return "sigmoid" if name.startswith("Sigmoid") else ""
