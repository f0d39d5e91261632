"""EIGNN: a linear network of infinite depth, whose weights cannot reach a norm of 1.

    Z    = γ S Z g(W) + X Ω           S is the normalised adjacency matrix
    g(W) = WᵀW / (‖WᵀW‖_F + ε)        so ‖g(W)‖₂ < 1, whatever W is
    O    = Z B                        the output

With γ ≤ 1 there is exactly one solution. The paper has no Ω: its states are as wide as X.
"""

from dataclasses import dataclass
from types import MappingProxyType

from torch import Generator, Tensor

from gnnviz.graphs.graph import Graph
from gnnviz.models.parts.implicit import (
    HUGE,
    ON_CHAINS,
    SYMBOLS,
    ChannelModel,
    ChannelSpec,
    Propagation,
)
from gnnviz.models.parts.layers import glorot
from gnnviz.models.parts.recurrent import Condition, Labels, Remedy, lowered
from gnnviz.models.parts.spec import Model, Preset
from gnnviz.models.parts.workings import Step
from gnnviz.params import param

EPSILON = 1e-12

CONVERGE = Preset(
    "Converge",
    "karate",
    {"epochs": 60},
    "‖g(W)‖₂ is below 1 whatever the weights, so any γ up to 1 gives a contraction.",
    verdict="converged",
)
DIVERGE = Preset(
    "Diverge",
    "karate",
    {"model.gamma": 2, "model.hidden": 2, "model.max_iterations": 20, "epochs": 60},
    "With γ above 1, γ‖g(W)‖₂ can pass 1, and each step is then larger than the last.",
    verdict="diverging",
)
TRAVEL = Preset(
    "Travel 100 hops",
    "chains-100",
    {"epochs": 60},
    "Only each chain's first node knows its class, and GCN passes that on for just two hops. "
    "Here it fades as it goes: raise the tolerance, and it stops short.",
    verdict="converged",
)


@dataclass(frozen=True)
class EIGNN(ChannelSpec):
    name = "eignn"
    title = "EIGNN"
    paper = "Liu, Kawaguchi, Hooi, Wang and Xiao (2021)"
    equation = (
        r"Z = \gamma\,S Z\,g(W) + X\Omega,\quad g(W) = \frac{W^\top W}{\|W^\top W\| + \epsilon}"
    )
    symbols = MappingProxyType(
        SYMBOLS
        | {
            "γ": ("setting", "The factor by which a signal fades with each hop."),
            "g": (
                "function",
                "Makes the weights symmetric, and scales them so that they stretch no state.",
                "weights",
            ),
            "ε": ("setting", "A tiny number that prevents a division by 0."),
        }
    )
    summary = "A linear network of infinite depth. For γ ≤ 1 its states always converge."
    position = 50
    training = MappingProxyType({"weight_decay": 5e-3})
    presets = (*ON_CHAINS, CONVERGE, DIVERGE, TRAVEL)
    condition = Condition(
        "γ‖g(W)‖₂",
        r"\gamma\,\|g(W)\|_2",
        "‖g(W)‖₂ is the most that the weights stretch a state: always below 1.",
        ("γ", "gamma"),
    )

    gamma: float = param(0.8, "γ: a factor on each hop. Up to 1, F contracts.", low=0.01, high=3)

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return EIGNNModel(self, graph, outputs, generator)

    def tightened(self) -> Remedy | None:
        return lowered("γ", "gamma", self.gamma, EIGNN.gamma)


class EIGNNModel(ChannelModel):
    output_equation = "y = zB"

    def __init__(self, spec: EIGNN, graph: Graph, outputs: int, generator: Generator) -> None:
        super().__init__(spec, graph, generator)
        self.gamma = spec.gamma
        self.f = glorot(generator, spec.hidden, spec.hidden)
        self.b = glorot(generator, spec.hidden, outputs)

    def transition(self, graph: Graph, labels: Labels) -> Propagation:
        square = self.f.T @ self.f
        g = square / (square.norm() + EPSILON)
        return Propagation(self.s(graph), self.gamma * g, labels["XΩ"])

    def read_out(self, state: Tensor, labels: Labels) -> Tensor:
        return state.clamp(-HUGE, HUGE) @ self.b

    def steps(self, transition: Propagation, state: Tensor) -> list[Step]:
        arriving, own = transition.s.arriving(state @ transition.w), {"xΩ": transition.b}
        return [Step("z′ = Σᵤ S[n, u] · γ zᵤ g(W) + xΩ", transition(state), arriving, own)]
