"""The model that is checked, and the graphs that it is tried on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy
from torch.utils._pytree import tree_leaves

from gnnviz.errors import GnnvizError
from gnnviz.models.own.copies import private_copy, unwrapped
from gnnviz.models.own.running import reported, seeded
from gnnviz.models.own.trained import Maker, called

FEATURES, OUTPUTS = 5, 3
_TOLERANCE = 1e-4  # of the largest output. Rounding stays near 1e-6.


class Result(NamedTuple):
    passed: bool | None  # None if it could not be tried
    text: str


@dataclass
class Subject:
    make: Maker
    title: str
    pools: bool = False  # whether it takes `batch`, and gives a row for the whole graph

    def as_made(self, features: int = FEATURES, outputs: int = OUTPUTS) -> nn.Module:
        """The same weights each time. Those that were given no values are NaN."""
        with seeded(), _empty_as_nan(), reported(f"{self.title}({features}, {outputs})"):
            module = self.make(features, outputs)
            if not isinstance(module, nn.Module):
                kind = type(module).__name__
                raise GnnvizError(f"{self.title} must give a torch.nn.Module, not a {kind}.")
            return private_copy(unwrapped(module)).to("cpu").float().eval()

    def new(self, features: int = FEATURES, outputs: int = OUTPUTS, draw: int = 0) -> nn.Module:
        """Each graph needs a new one, since a layer may cache the first that it sees.

        A `draw` replaces all weights, so that none hides anything by starting at zero.
        """
        module = self.as_made(features, outputs)
        noise = torch.Generator().manual_seed(draw)
        for weights in module.parameters():
            usable = not is_lazy(weights) and weights.is_floating_point()
            if usable and (draw or weights.isnan().any()):
                drawn = torch.randn(weights.shape, generator=noise)
                scale = max([1, *drawn.shape[-2:]]) ** -0.5
                weights.data = drawn * scale if drawn.dim() > 1 else 0.5 + drawn / 8
        return module

    def run(self, module: nn.Module, x: Tensor, edges: Tensor | None, seed: int = 0) -> Tensor:
        inputs: dict[str, Any] = {
            "x": x.clone(),  # since a model may change them in place
            "edge_index": edges if edges is None else edges.clone(),
            "batch": torch.zeros(len(x), dtype=torch.long),
        }
        with seeded(seed), reported(self.title):
            given = called(module, inputs)
        for output in tree_leaves(given):
            if isinstance(output, Tensor) and output.is_floating_point():
                return output
        kind = f"a tensor of {given.dtype}" if isinstance(given, Tensor) else type(given).__name__
        raise GnnvizError(
            f"{self.title} must return a tensor of floats, and it returns {kind}. "
            + ("Is a return missing?" if given is None else "Return the scores themselves.")
        )

    def shape_on(self, nodes: int, outputs: int = OUTPUTS) -> list[int]:
        return [1 if self.pools else nodes, outputs]


def random_rows(nodes: int, width: int = FEATURES, seed: int = 0) -> Tensor:
    return torch.randn(nodes, width, generator=torch.Generator().manual_seed(seed))


def both_ways(pairs: Tensor) -> Tensor:
    """Sorted by sender, as PyTorch Geometric's data sets are."""
    return torch.cat([pairs, pairs.flip(0)], dim=1).unique(dim=1)


def path(nodes: int) -> Tensor:
    return both_ways(torch.stack([torch.arange(nodes - 1), torch.arange(1, nodes)]))


def connected(nodes: int, seed: int = 0) -> Tensor:
    """With uneven degrees, and no loops."""
    pairs = torch.randint(nodes, (2, nodes), generator=torch.Generator().manual_seed(seed))
    return both_ways(torch.cat([path(nodes), pairs[:, pairs[0] != pairs[1]]], dim=1))


def changed_rows(before: Tensor, after: Tensor) -> Tensor:
    """By more than rounding explains."""
    size = before.detach().nan_to_num(0, 0, 0).abs().max()
    return ((before - after).abs() > _TOLERANCE * size).any(dim=1)


@contextmanager
def _empty_as_nan() -> Iterator[None]:
    """In this mode, torch fills the memory that it hands out."""
    before = torch.get_deterministic_debug_mode()
    torch.set_deterministic_debug_mode("warn")
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(before)
