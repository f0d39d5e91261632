"""APPNP: predict from each node's features, then spread the predictions by personalised PageRank.

    Z = (1 − α) Â Z + α MLP(X)

Each step shrinks a change by 1 − α, so α > 0 gives exactly one solution. That solution is also the
filter α / (1 − (1 − α)(1 − λ)) over the eigenvalues λ of I − Â. The paper stops after ten steps.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, cast

import numpy as np
import torch
from torch import Generator, Tensor, nn

from gnnviz.convergence.solver import Solution
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.messages import MessageEdges, message_edges
from gnnviz.graphs.operators import RENORMALISED, Laplacian, renormalised_adjacency
from gnnviz.graphs.products import Features, features, operator
from gnnviz.models.parts.filters import SpectralLayer, SpectralSpec
from gnnviz.models.parts.implicit import HUGE, ImplicitModel, ImplicitSpec, Propagation, carrier
from gnnviz.models.parts.layers import dropout, glorot
from gnnviz.models.parts.recurrent import Condition, Labels, Remedy
from gnnviz.models.parts.spec import Encoding, Model, Preset
from gnnviz.models.parts.workings import Step
from gnnviz.params import param

CONVERGE = Preset(
    "Converge",
    "karate",
    {"epochs": 60},
    "Each step shrinks the error by the factor 1 − α, whatever the weights.",
    verdict="converged",
)
CRAWL = Preset(
    "Crawl",
    "karate",
    {"model.alpha": 0.005, "epochs": 60},
    "With α near 0, each step removes very little of the error.",
    verdict="slow",
)
DIVERGE = Preset(
    "Diverge",
    "karate",
    {"model.alpha": -0.2, "model.max_iterations": 20, "epochs": 60},
    "With α below 0, the factor 1 − α passes 1, and each step is larger than the last.",
    verdict="diverging",
)
DEPEND = Preset(
    "Depend on the start",
    "karate",
    {"model.alpha": 0, "epochs": 60},
    "With α = 0 the features never enter. Zero stays zero, and other starts end elsewhere: see "
    "Starts.",
    verdict="start_dependent",
)


@dataclass(frozen=True)
class APPNP(ImplicitSpec, SpectralSpec):
    name = "appnp"
    title = "APPNP"
    paper = "Gasteiger, Bojchevski and Günnemann (2019)"
    equation = r"Z = (1 - \alpha)\,\hat A\,Z + \alpha\,\mathrm{MLP}(X)"
    symbols = MappingProxyType(
        {
            "α": (
                "setting",
                "The teleport probability: the share of its own first prediction that a node "
                "takes back in each step.",
            ),
        }
    )
    summary = "Each node's first prediction spreads over the graph by personalised PageRank."
    position = 115
    training = MappingProxyType({"weight_decay": 5e-4, "epochs": 300, "patience": 100})
    presets = (CONVERGE, CRAWL, DIVERGE, DEPEND)
    caveat = (
        "Only the last layer sees the graph. Each curve is a weight times "
        "α / (1 − (1 − α)(1 − λ)), or as near to that as the solver's steps came."
    )
    condition = Condition(
        "1 − α",
        r"1 - \alpha",
        "No weight has a part in 1 − α, so training cannot move it.",
        None,
    )

    hidden: int = param(64, "Channels in each hidden layer.", low=1, high=256)
    alpha: float = param(
        0.1, "α: the share of a node's own prediction. Above 0, F contracts.", low=-0.5, high=1
    )

    @property
    def laplacian(self) -> Laplacian:
        return RENORMALISED

    def edges(self, graph: Graph) -> MessageEdges:
        return message_edges(graph, True)

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return APPNPModel(self, graph, outputs, generator)

    def tightened(self) -> Remedy | None:
        alpha = APPNP.alpha if self.alpha < APPNP.alpha else round((1 + self.alpha) / 2, 2)
        return Remedy(f"Raise α to {alpha:g}", {"alpha": alpha}) if alpha > self.alpha else None

    def filters(self, model: Model, encode: Callable[[], Encoding]) -> dict[int, SpectralLayer]:
        last, steps = (
            cast(APPNPModel, model).weights[-1],
            cast(Solution, encode().solution).residuals,
        )
        return {self.layers - 1: PageRankFilter(self, last, len(steps))}


class APPNPModel(ImplicitModel):
    output_equation = "y = z"

    def __init__(self, spec: APPNP, graph: Graph, outputs: int, generator: Generator) -> None:
        super().__init__(spec)
        self.alpha, self.dropout, self.skips = spec.alpha, spec.dropout, spec.skips
        self.weights = nn.ParameterList(glorot(generator, *w) for w in spec.widths(graph, outputs))

    def labels(self, graph: Graph, noise: Generator | None = None) -> Labels:
        h, (*inner, last) = features(graph, self.dtype), self.weights
        for depth, weight in enumerate(inner, start=1):
            h = self.skips.joined(depth, h, (dropout(h, self.dropout, noise) @ weight).relu())
        return {"MLP(X)": dropout(h, self.dropout, noise) @ last}

    def transition(self, graph: Graph, labels: Labels) -> Propagation:
        own, a_hat = labels["MLP(X)"], carrier(graph, renormalised_adjacency, self.dtype)
        kept = (1 - self.alpha) * torch.eye(own.shape[1], dtype=own.dtype)
        return Propagation(a_hat, kept, self.alpha * own)

    def read_out(self, state: Tensor, labels: Labels) -> Tensor:
        return state.clamp(-HUGE, HUGE)

    def steps(self, transition: Propagation, state: Tensor) -> list[Step]:
        arriving, own = transition.s.arriving(state, 1 - self.alpha), {"α MLP(x)": transition.b}
        return [Step("z′ = Σᵤ (1 − α) Â[n, u] · zᵤ + α MLP(x)", transition(state), arriving, own)]

    def decayed(self) -> Iterable[nn.Parameter]:
        """As in the paper, the first layer alone."""
        return [self.weights[0]]


class PageRankFilter(SpectralLayer):
    """The MLP's last weights and the solver's steps, seen as one filter."""

    def __init__(self, spec: APPNP, weight: Tensor, steps: int) -> None:
        super().__init__()
        self.alpha, self.damping, self.count = spec.alpha, spec.damping, steps
        self.theta = weight[:, None]

    def filtered(self, h: Features, theta: Tensor, graph: Graph) -> Tensor:
        a_hat = operator(graph, renormalised_adjacency, theta.dtype)
        return self._iterated(h @ theta[:, 0], a_hat.__matmul__)

    def basis(self, eigenvalues: np.ndarray) -> np.ndarray:
        column = eigenvalues[:, None]
        return self._iterated(np.ones_like(column), lambda z: (1 - column) * z)

    def ideal_basis(self, eigenvalues: np.ndarray) -> np.ndarray | None:
        if self.alpha <= 0:
            return None
        return self.alpha / (1 - (1 - self.alpha) * (1 - eigenvalues[:, None]))

    def _iterated(self, own: Any, times_a_hat: Callable[[Any], Any]) -> Any:
        z = 0 * own
        for _ in range(self.count):
            following = (1 - self.alpha) * times_a_hat(z) + self.alpha * own
            z = following + self.damping * (z - following)
        return z
