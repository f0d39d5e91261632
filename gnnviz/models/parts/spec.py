"""What every model declares, and what its forward pass returns."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import torch
from torch import Generator, Tensor, nn

from gnnviz.convergence.solver import Solution
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.neighbours import members
from gnnviz.models.parts.pictures import Frame, OnGraph, Picture, lengths
from gnnviz.models.parts.workings import Workings
from gnnviz.params import Settings, Value

OUTPUT_LAYER = "Output layer"


def hidden_layer(depth: int) -> str:
    return f"Hidden layer {depth}"


@dataclass(frozen=True, eq=False)
class Encoding:
    hidden: dict[str, Tensor]  # each layer's activations [nodes, width], by a name to show
    scores: Tensor  # [nodes, outputs], before any softmax
    solution: Solution | None = None
    penalty: Tensor | None = None
    # [graphs, width], from a network with a readout of its own. `scores` are then the graphs'.
    pooled: Tensor | None = None


class Model(nn.Module):
    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        """Training passes the run's generator as `noise`. Without it there is no dropout."""
        raise NotImplementedError

    def workings(self, graph: Graph) -> Workings:
        """The same pass without dropout, step by step."""
        raise NotImplementedError

    def chain(self, graph: Graph) -> Workings:
        """If the pass can be written so: steps that are each an `operation` on the one before."""
        return {}

    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        """What sets this model apart, around one node. The first goes beside the others."""
        frames = [Frame(name, lengths(h)) for name, h in self(graph).hidden.items()]
        note = "How strongly each node responds, layer by layer."
        return [OnGraph("Activations", note, frames, "Length of the vector")] if frames else []

    def why_edges_stay(self, graph: Graph) -> str:
        """If it cannot be run on this graph with other edges."""
        return ""

    def backward(self, loss: Tensor) -> None:
        loss.backward()

    def snapshot(self) -> dict[str, np.ndarray]:
        """A copy of the weights."""
        return {name: weights.numpy().copy() for name, weights in self.state_dict().items()}

    def load(self, weights: Mapping[str, np.ndarray]) -> None:
        self.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})

    def decayed(self) -> Iterable[nn.Parameter]:
        """The weights that weight decay acts on."""
        return self.parameters()

    def tables(self) -> list[tuple[nn.Parameter, float]]:
        """Weights that a batch reads only a few rows of, each with AdaGrad's step for it."""
        return []

    @property
    def dtype(self) -> torch.dtype:
        return next(self.parameters()).dtype


@dataclass(frozen=True)
class Preset:
    """Settings worth trying, named as in a link."""

    title: str
    data: str
    settings: Mapping[str, Value]
    note: str = ""
    default: bool = False  # applied whenever the model meets this data set
    verdict: str = ""  # of the debugger, if the preset is there to show one


class Groundwork(NamedTuple):
    """Slow work on a graph that `build` will ask for: `work(graph, *arguments)`, kept on disk."""

    title: str
    work: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float  # roughly


@dataclass(frozen=True)
class ModelSpec(Settings):
    """A model's hyper-parameters, as `param` fields, and what pages need to know of it."""

    name: ClassVar[str]
    title: ClassVar[str]
    paper: ClassVar[str]
    equation: ClassVar[str]  # LaTeX
    # The letters of its equations that assets/glossary.toml lacks, as (kind, meaning).
    symbols: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    summary: ClassVar[str]
    position: ClassVar[int]  # its place in lists
    training: ClassVar[Mapping[str, Value]] = {}  # where its recipe departs from `Training`
    on_collections: ClassVar[Mapping[str, Value]] = {}  # and from the recipe for collections
    tasks: ClassVar[tuple[str, ...]] = ("labels", "links")  # what it can learn, the usual first
    presets: ClassVar[tuple[Preset, ...]] = ()
    baseline: ClassVar[bool] = False  # whether it ignores the structure, to show what that is worth
    equivariant: ClassVar[bool] = True  # whether renumbering the nodes changes nothing
    portable: ClassVar[bool] = True  # whether a script can name it
    # The fewest numbers that training holds for each hidden unit of each node, without dropout.
    kept_per_unit: ClassVar[int] = 1
    watched: ClassVar[bool] = False  # whether the user's own loop trains it
    # What some of its weights belong to, if they cannot be taken to another graph.
    bound_to: ClassVar[Literal["", "nodes", "eigenvectors"]] = ""

    @property
    def hops(self) -> int | None:
        """How far away a node can be and still change another's output. None for any distance."""
        return None

    @property
    def formula(self) -> str:
        """The equation, as these settings make it."""
        return self.equation

    def groundwork(self, graph: Graph) -> Groundwork | None:
        """Quick. Raises GnnvizError, naming a model that fits, if the graph is too large."""
        return None

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        """A new network. Raises GnnvizError, saying why, if the model does not fit the graph."""
        raise NotImplementedError

    def build_for_graphs(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        """For one output a graph. Unless this adds a readout, the nodes' scores are pooled."""
        return self.build(graph, outputs, generator)

    def for_whole_graphs(self, graph: Graph) -> Graph:
        """The collection as the network sees it when each graph is to get one output."""
        return graph

    def pool(self, scores: Tensor, graph: Graph) -> Tensor:
        """A row for each graph, from a row for each node: their mean."""
        return members(graph).mean(scores)


Kinds = type[ModelSpec] | tuple[type[ModelSpec], ...]  # as `issubclass` takes them
