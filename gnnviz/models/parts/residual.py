"""Residual connections: a hidden layer adds to its input, in place of replacing it."""

import re
from dataclasses import dataclass, replace

from torch import Tensor

from gnnviz.graphs.products import Features
from gnnviz.models.parts.workings import Step
from gnnviz.params import param

_LAST_ASSIGNMENT = re.compile(r"(.*([Hh])'(_\w)? (?:=|\\leftarrow) )(.*)")


def residual_setting() -> str:
    return param(
        "off",
        "On, each hidden layer after the first adds to its input, and does not replace it.",
        choices=("off", "on"),
    )


@dataclass(frozen=True)
class Residual:
    """h′ = h + f(h) / K, over K layers. Undivided, the sum would grow exponentially with K."""

    count: int = 0  # K: the hidden layers after the first, whose input is as wide as their output

    @classmethod
    def of(cls, setting: str, hidden_layers: int) -> "Residual":
        return cls(max(0, hidden_layers - 1) if setting == "on" else 0)

    def joined(self, depth: int, h: Features, update: Tensor) -> Tensor:
        """The output of a hidden layer, counted from 1."""
        if depth == 1 or not self.count:
            return update
        assert isinstance(h, Tensor)
        return h.add(update, alpha=1 / self.count)

    def written(self, latex: str) -> str:
        """A layer's equation with the connection. One that does not give h′ stays as it is."""
        if not self.count or not (found := _LAST_ASSIGNMENT.fullmatch(latex)):
            return latex
        before, letter, index, after = found.groups("")
        share = rf"\frac{{1}}{{{self.count}}}\," * (self.count > 1)
        return f"{before}{letter}{index} + {share}{after}"

    def steps(self, depth: int, h: Features, plain: list[Step]) -> list[Step]:
        """`plain` ends in the h′ that the layer would give without the connection."""
        if depth == 1 or not self.count:
            return plain
        assert isinstance(h, Tensor)
        *before, last = plain
        own = {"h": h, f"Δh / {self.count}": last.value / self.count}
        total = Step(f"h′ = h + Δh / {self.count}", self.joined(depth, h, last.value), own=own)
        return [*before, replace(last, equation=last.equation.replace("h′", "Δh", 1)), total]


NO_RESIDUAL = Residual()
