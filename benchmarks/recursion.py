"""A Tree-LSTM as it is usually written, one node at a time: a peer to time, and an oracle."""

from typing import Any

import torch
from torch import Tensor

from gnnviz.graphs.graph import Graph


def states(cell: Any, graph: Graph, x: list[Tensor | None]) -> Tensor:
    """h [nodes, width] from the weights of our `cell`. Edges go from child to parent."""
    children = list[list[int]]([] for _ in x)
    for child, parent in zip(graph.senders.tolist(), graph.receivers.tolist(), strict=True):
        children[parent].append(child)
    d, weight, found = cell.width, cell.weight.flatten(1), {}

    def visit(node: int) -> tuple[Tensor, Tensor]:
        below, given = [visit(child) for child in children[node]], x[node]
        offered = cell.bias if given is None else given @ weight + cell.bias
        a, kept = offered[: 3 * d], torch.zeros(())
        if below:
            h, cells = (torch.stack(column) for column in zip(*below, strict=True))
            if hasattr(cell, "from_sum"):
                a, each = a + h.sum(dim=0) @ cell.from_sum, h @ cell.to_forget
            else:
                joined = torch.nn.functional.pad(h, (0, 0, 0, cell.slots - len(h))).flatten()
                a, each = a + joined @ cell.from_slots, (joined @ cell.to_forget).view(-1, d)
            kept = ((offered[3 * d :] + each[: len(h)]).sigmoid() * cells).sum(dim=0)
        i, o, u = a.chunk(3)
        c = i.sigmoid() * u.tanh() + kept
        found[node] = c.tanh() if cell.open else o.sigmoid() * c.tanh()
        return found[node], c

    for root in set(range(len(x))) - set(graph.senders.tolist()):
        visit(root)
    return torch.stack([found[node] for node in range(len(x))])
