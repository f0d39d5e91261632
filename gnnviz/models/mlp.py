"""The baseline: a network that never sees an edge."""

from dataclasses import dataclass

from torch import Generator, Tensor

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.products import Features
from gnnviz.models.parts.layers import Dense, Layer, StackSpec
from gnnviz.models.parts.spec import Model
from gnnviz.models.parts.workings import Step


@dataclass(frozen=True)
class MLP(StackSpec):
    name = "mlp"
    title = "MLP (no graph)"
    paper = "The baseline in Kipf and Welling (2017)"
    equation = r"H' = \sigma\left(H\,W + b\right)"
    summary = (
        "Each node is classified from its own features alone. It is the baseline that shows how "
        "much the graph helps."
    )
    position = 900
    baseline = True

    @property
    def hops(self) -> int:
        return 0

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return self.stack(graph, outputs, lambda c, f: BlindLayer(Dense(c, f, generator)))


class BlindLayer(Layer):
    def __init__(self, dense: Dense) -> None:
        super().__init__()
        self.dense = dense

    def forward(self, h: Features, graph: Graph, noise: Generator | None = None) -> Tensor:
        return self.dense(h)

    def steps(self, h: Features, graph: Graph) -> list[Step]:
        own = {"hW": h @ self.dense.weight, "b": self.dense.bias}
        return [Step("a = hW + b", self(h, graph), own=own)]
