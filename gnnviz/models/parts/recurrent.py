"""What all fixed-point networks share: iterate the states until they settle, then read them out."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Generator, Tensor

from gnnviz.convergence.adjoint import Transition, fixed_point
from gnnviz.convergence.solver import Solver
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.messages import MessageEdges
from gnnviz.models.parts.spec import OUTPUT_LAYER, Encoding, Model, ModelSpec
from gnnviz.models.parts.workings import Step, Workings
from gnnviz.params import Value, param

Labels = dict[str, Tensor]  # what F and the output take from the features, each [nodes, width]


class Remedy(NamedTuple):
    title: str
    changes: Mapping[str, Value]  # to the model's parameters


class Condition(NamedTuple):
    """A number that, while it is below 1, gives z = F(z) exactly one solution."""

    symbol: str
    latex: str
    meaning: str
    limit: tuple[str, str] | None  # the symbol and the name of a parameter that holds it down


def tolerance_param(default: float) -> float:
    return param(
        default, "Stop when the residual is this small, relative to the state.", low=0, high=0.5
    )


def iterations_param(default: int) -> int:
    return param(default, "Stop after this many steps at most.", low=1, high=500)


def damping_param() -> float:
    return param(0.0, "Share of the old state that a step keeps.", low=0, high=0.95)


class FixedPointSpec(ModelSpec):
    """Builds a `FixedPointModel`. Each family declares the solver's parameters among its own."""

    condition: ClassVar[Condition]
    tolerance: float
    max_iterations: int
    damping: float

    @property
    def solver(self) -> Solver:
        return Solver(self.tolerance, self.max_iterations, self.damping)

    def edges(self, graph: Graph) -> MessageEdges:
        raise NotImplementedError

    def remedy(self, verdict: str) -> Remedy | None:
        """What to change when the debugger gives this verdict."""
        if verdict == "converged":
            return None
        if verdict == "precision_floor":
            return Remedy("Loosen the tolerance", {"tolerance": max(1e-6, 10 * self.tolerance)})
        if verdict == "oscillating" and self.damping < 0.7:
            return Remedy("Damp the steps", {"damping": 0.7})
        return self.tightened()

    def tightened(self) -> Remedy | None:
        """A change that makes F contract more."""
        raise NotImplementedError


def lowered(symbol: str, name: str, value: float, usual: float) -> Remedy | None:
    """A limit on F's factor goes back to its usual value or, from there on, to half."""
    lower = usual if value > usual else max(0.01, round(value / 2, 2))
    return Remedy(f"Lower {symbol} to {lower:g}", {name: lower}) if lower < value else None


class FixedPointModel(Model):
    """z = F(z), and an output that is read from x."""

    output_equation: ClassVar[str]

    def __init__(self, spec: FixedPointSpec) -> None:
        super().__init__()
        self.solver = spec.solver

    def labels(self, graph: Graph, noise: Generator | None = None) -> Labels:
        raise NotImplementedError

    def transition(self, graph: Graph, labels: Labels) -> Transition:
        raise NotImplementedError

    def read_out(self, state: Tensor, labels: Labels) -> Tensor:
        raise NotImplementedError

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        labels = self.labels(graph, noise)
        transition = self.transition(graph, labels)
        state, solution = fixed_point(transition, self.solver)
        penalty = transition.penalty(state) if torch.is_grad_enabled() else None
        return Encoding({"Fixed point": state}, self.read_out(state, labels), solution, penalty)

    def steps(self, transition: Any, state: Tensor) -> list[Step]:
        """One more application of F, which gives a settled state back."""
        raise NotImplementedError

    def workings(self, graph: Graph) -> Workings:
        encoding = self(graph)
        state = encoding.hidden["Fixed point"]
        steps = self.steps(self.transition(graph, self.labels(graph)), state)
        return {
            "Fixed point": [*steps, Step("z, where the solver stopped", state)],
            OUTPUT_LAYER: [Step(self.output_equation, encoding.scores)],
        }


@per_graph
def typical_length(graph: Graph) -> float:
    """The root mean square length of a node's features, or 1 if all are zero."""
    values = graph.features.data if sparse.issparse(graph.features) else graph.features
    return float(np.linalg.norm(np.asarray(values, dtype=float)) / graph.node_count**0.5) or 1.0
