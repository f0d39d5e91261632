"""From how far along a path can one node's features change another's output?"""

import math
import re
from contextlib import suppress
from functools import partial
from typing import Any

import torch
from torch import Tensor

from gnnviz.analysis.checks.gradients import operations
from gnnviz.analysis.checks.subject import (
    Result,
    Subject,
    changed_rows,
    connected,
    path,
    random_rows,
)
from gnnviz.errors import GnnvizError
from gnnviz.models.own.running import reported, seeded

_LENGTHS = (12, 48, 300)
_APART = 3  # nodes, on a path of their own
_DRAWS = (1, 2, 3)
# These act entry by entry, and have no slope where they are off or saturated.
_GATE = re.compile(
    "(Relu|Threshold|Hardtanh|Hardsigmoid|Clamp|ClampMin|ClampMax|Sigmoid|Tanh|Elu|Gelu|Silu"
    r"|Softplus|Softmax)Backward\d*"
)
_MAXIMUM = re.compile(r"(Max|Amax)Backward\d*")


def check(subject: Subject) -> Result:
    reach = math.inf if subject.pools else _reach(subject)
    if reach in (0, math.inf) and _ignores_edges(subject):
        words = "It reaches 0 hops: it ignores the edges" if not reach else "It ignores the edges"
        with suppress(GnnvizError):
            subject.run(subject.new(), random_rows(4), None)
            return Result(True, f"{words}, and never reads edge_index. Only a baseline should.")
        return Result(
            False,
            f"{words}, though it reads edge_index. Check that the neighbours' messages are part "
            "of what forward returns. index_add and scatter_add give a new tensor, and only "
            "index_add_ and scatter_add_ change the old one.",
        )
    if subject.pools:
        return Result(True, "It reaches any distance, since it pools the whole graph.")
    if reach == math.inf:
        return Result(
            True,
            "It reaches any distance, even nodes that no path leads to. If you did not mean that, "
            "look for a mean, a softmax or a normalisation over all nodes or edges (dim=0).",
        )
    if not reach:
        return Result(
            False,
            "It reaches 0 hops: the edges matter, but no neighbour's features do. Take messages "
            "from the senders, edge_index[0], and add them up at the receivers, edge_index[1].",
        )
    least = "at least " * (reach == _LENGTHS[-1] - 1)
    return Result(True, f"It reaches {least}{reach} hop{'s' * (reach > 1)}.")


def _reach(subject: Subject) -> float:
    for length in _LENGTHS:
        edges = torch.cat([path(length), length + path(_APART)], dim=1)
        farthest = 0
        for draw in _DRAWS:
            x = random_rows(length + _APART, seed=draw)
            reached = _read_by_first(subject, x, edges, draw) | _changed_by_first(
                subject, x, edges, draw
            )
            farthest = max([farthest, *reached.nonzero().flatten().tolist()])
        if farthest >= length:
            return math.inf
        if farthest < length - 1:
            break
    return farthest


def _read_by_first(subject: Subject, x: Tensor, edges: Tensor, draw: int) -> Tensor:
    """The nodes that the first one's gradient can get to.

    Each step back keeps only where the gradient is not zero. So it never fades, however deep the
    network is, and it passes a ReLU that is off.
    """
    x, counts = x.clone().requires_grad_(), {len(x), edges.shape[1], len(x) + edges.shape[1]}
    # A model that goes through NumPy has no such gradient.
    with suppress(GnnvizError), seeded(), reported(""):
        first = subject.run(subject.new(draw=draw), x, edges)[0]
        for node in operations(first):
            node.register_hook(partial(_renewed, node.name(), counts))
        (gradient,) = torch.autograd.grad(first, x, torch.rand_like(first) + 1)
        return gradient.any(dim=1)
    return torch.zeros(len(x), dtype=torch.bool)


def _renewed(kind: str, counts: set[int], given: Any, received: Any) -> tuple[Tensor | None, ...]:
    def renewed(gradient: Tensor | None) -> Tensor | None:
        if gradient is None or (after := received[0]) is None or gradient.layout != torch.strided:
            return gradient
        reached = gradient.abs() > 0
        if _GATE.fullmatch(kind) and after.shape == gradient.shape:
            reached |= after != 0
        # The largest score of all is often subtracted before a softmax, which changes nothing.
        # Where it does matter, `_changed_by_first` sees that.
        if _MAXIMUM.fullmatch(kind) and counts & {*gradient.shape} and not counts & {*after.shape}:
            return torch.zeros_like(gradient)
        return reached * (torch.rand_like(gradient) + 1)  # equal values could cancel

    return tuple(map(renewed, given))


@torch.no_grad()
def _changed_by_first(subject: Subject, x: Tensor, edges: Tensor, draw: int) -> Tensor:
    """This sees what has no gradient, such as features that are spread beforehand."""
    moved = torch.cat([x[:1] * -5, x[1:]])
    return changed_rows(*(subject.run(subject.new(draw=draw), v, edges) for v in (x, moved)))


@torch.no_grad()
def _ignores_edges(subject: Subject) -> bool:
    x, graphs = random_rows(12), (path(12), connected(12))
    pairs = ([subject.run(subject.new(draw=draw), x, g) for g in graphs] for draw in (0, *_DRAWS))
    return all(torch.equal(*pair) for pair in pairs)
