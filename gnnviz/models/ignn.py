"""IGNN: one graph convolution, repeated until nothing changes.

    Z   = ReLU(S Z W + S X Ω)     S is the normalised adjacency matrix
    y_n = z_n / ‖z_n‖ · B + b     the output

After each update W is projected, so that ρ(S) ‖W‖₁ ≤ κ. Here ρ(S) is S's Perron root, and ‖W‖₁ the
largest absolute sum of the weights into one channel. With κ < 1 there is exactly one solution.
"""

import math
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import normalize

from gnnviz.graphs.graph import Graph
from gnnviz.models.parts.implicit import (
    HUGE,
    ON_CHAINS,
    SYMBOLS,
    ChannelModel,
    ChannelSpec,
    Propagation,
)
from gnnviz.models.parts.layers import Dense, glorot
from gnnviz.models.parts.recurrent import Condition, Labels, Remedy, lowered
from gnnviz.models.parts.spec import Model, Preset
from gnnviz.models.parts.workings import Step
from gnnviz.params import param

CONVERGE = Preset(
    "Converge",
    "karate",
    {"epochs": 60},
    "After each update W is cut back to the limit κ. Below 1, F is a contraction.",
    verdict="converged",
)
DIVERGE = Preset(
    "Diverge",
    "karate",
    {"model.kappa": 1.5, "model.max_iterations": 20, "learning_rate": 0.002, "epochs": 60},
    "With κ above 1 the weights may amplify, and ReLU sets no ceiling on the states.",
    verdict="diverging",
)


@dataclass(frozen=True)
class IGNN(ChannelSpec):
    name = "ignn"
    title = "IGNN"
    paper = "Gu, Chang, Zhu, Sojoudi and El Ghaoui (2020)"
    equation = r"Z = \mathrm{ReLU}(S Z W + S X \Omega),\quad \rho(S)\,\|W\|_1 \le \kappa"
    symbols = MappingProxyType(
        SYMBOLS
        | {
            "κ": (
                "setting",
                "The limit that the weights are held under. Below 1, the states always converge.",
                "norm",
            ),
        }
    )
    summary = "One graph convolution, repeated until the states converge. For κ < 1 they always do."
    position = 40
    training = MappingProxyType({"weight_decay": 5e-3})
    presets = (*ON_CHAINS, CONVERGE, DIVERGE)
    condition = Condition(
        "ρ(S)‖W‖₁",
        r"\rho(S)\,\|W\|_1",
        "‖W‖₁ is the largest absolute sum of the weights into a channel. ρ(S) is 1 on an "
        "undirected graph, and 0 without cycles.",
        ("κ", "kappa"),
    )

    kappa: float = param(
        0.9, "κ: how large ρ(S)‖W‖₁ may be. Below 1, F contracts.", low=0.01, high=10
    )

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return IGNNModel(self, graph, outputs, generator)

    def tightened(self) -> Remedy | None:
        return lowered("κ", "kappa", self.kappa, IGNN.kappa)


class Rectified(Propagation):
    """F(Z) = ReLU(S Z W + B). ReLU stretches nothing, so ‖W‖₁ bounds the longest channel."""

    linear = False
    order = math.inf

    def __call__(self, state: Tensor) -> Tensor:
        return self.before_relu(state).relu()

    def before_relu(self, state: Tensor) -> Tensor:
        return super().__call__(state)

    @property
    def condition(self) -> float:
        return self.s.root * self.constant

    def slopes(self, state: np.ndarray) -> np.ndarray:
        return (self.step(state) > 0).astype(state.dtype)


class IGNNModel(ChannelModel):
    output_equation = "y = (z / ‖z‖) B + b"

    def __init__(self, spec: IGNN, graph: Graph, outputs: int, generator: Generator) -> None:
        super().__init__(spec, graph, generator)
        root = self.s(graph).root
        self.limit = spec.kappa / root if root else math.inf  # without a cycle, any W will do
        # Near a multiple of I, so that states are passed on from the first epoch.
        start = torch.eye(spec.hidden) + glorot(generator, spec.hidden, spec.hidden, gain=0.02)
        self.w = nn.Parameter(spec.kappa * start.detach() / start.detach().abs().sum(dim=0))
        self.output = Dense(spec.hidden, outputs, generator)

    def transition(self, graph: Graph, labels: Labels) -> Rectified:
        # Every update is followed by a pass, so no snapshot holds weights beyond the limit.
        project(self.w, self.limit)
        s = self.s(graph)
        return Rectified(s, self.w, s.forward @ labels["XΩ"])

    def read_out(self, state: Tensor, labels: Labels) -> Tensor:
        return self.output(normalize(state.clamp(max=HUGE), dim=1))

    def steps(self, transition: Rectified, state: Tensor) -> list[Step]:
        arriving, own = transition.s.arriving(state @ self.w), {"(SXΩ)ₙ": transition.b}
        return [
            Step("a = Σᵤ S[n, u] · zᵤW + (SXΩ)ₙ", transition.before_relu(state), arriving, own),
            Step("z′ = ReLU(a)", transition(state)),
        ]


@torch.no_grad()
def project(w: Tensor, limit: float) -> None:
    """Move each column to the nearest one whose absolute sum is at most `limit`.

    That takes the same amount off every entry (Duchi et al. 2008).
    """
    sizes = w.abs().double()
    if sizes.sum(dim=0).max() <= limit * (1 + 1e-6):  # rounding must not move it again
        return
    ranks = torch.arange(1, len(w) + 1)[:, None]
    cuts = (sizes.sort(dim=0, descending=True).values.cumsum(dim=0) - limit) / ranks
    w.copy_(w.sign() * (sizes - cuts.amax(dim=0).relu()).relu())
