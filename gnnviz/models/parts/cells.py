"""An LSTM's cell that rises through trees, all nodes of one height at a time."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Generator, Tensor, nn

from gnnviz.graphs.trees import ROOT, Forest
from gnnviz.models.parts.layers import glorot


class Level(NamedTuple):
    size: int
    parents: Tensor  # for each child that arrives: the row of its parent in this level
    slots: Tensor  # and its place among its siblings
    bound_for: list[int]  # the levels that this one's rows go on to, in runs
    runs: list[int]


class Schedule:
    """Within a height, nodes are sorted by their parents' heights.

    So a level's states are cut into runs and handed on, and no step touches the whole forest.
    """

    def __init__(self, trees: Forest) -> None:
        heights, top = trees.heights, int(trees.heights.max()) + 1
        above = np.where(trees.parents == ROOT, top, heights[trees.parents])
        self.order = np.lexsort([above, heights])
        self.places = torch.from_numpy(self.order.argsort())
        starts = np.searchsorted(heights[self.order], np.arange(top + 1))
        self.arrivals = self.order[np.argsort(above[self.order], kind="stable")]
        arrived = np.searchsorted(above[self.arrivals], np.arange(top + 1))
        parents = self.places[trees.parents[self.arrivals]]
        slots = torch.from_numpy(trees.slots[self.arrivals])
        self.levels = []
        for height in range(top):
            own, children = self.order[starts[height] : starts[height + 1]], arrived[height:]
            bound_for, runs = np.unique(above[own], return_counts=True)
            inbox = slice(children[0], children[1])
            rows = parents[inbox] - int(starts[height])
            self.levels.append(
                Level(len(own), rows, slots[inbox], bound_for.tolist(), runs.tolist())
            )


class Gates(NamedTuple):
    """Each is [nodes, width]."""

    h: Tensor
    c: Tensor
    i: Tensor
    o: Tensor
    u: Tensor
    f: Tensor  # the gate that a node's parent puts on its cell; 0 for a root


class Cell(nn.Module):
    """W and b hold the gates in the order i, o, u, f. An `open` cell holds o at 1."""

    def __init__(self, inputs: int, width: int, open: bool, generator: Generator) -> None:
        super().__init__()
        self.width, self.open = width, open
        self.weight = glorot(generator, inputs, 4, width)
        self.bias = nn.Parameter(torch.zeros(4 * width))

    def heard(self, h: Tensor, level: Level) -> tuple[Tensor, Tensor]:
        """What the children's states add to i, o and u, and to each child's forget gate."""
        raise NotImplementedError

    def output_step(self, formula: str) -> str:
        return "Output gate o = 1, held open" if self.open else f"Output gate o = {formula}"

    def offers(self, x: Tensor) -> Tensor:
        return torch.addmm(self.bias, x, self.weight.flatten(1))

    def rise(
        self, offers: Tensor, schedule: Schedule, parts: int = 2, rows: Tensor | None = None
    ) -> list[Tensor]:
        """The first `parts` of the `Gates`.

        `offers` has Wx + b in the schedule's order, and may leave out top levels without input.
        If nodes share offers, `rows` has each node's row of them, in that order.
        """
        sizes = [level.size for level in schedule.levels]
        fed = offers if rows is None else rows
        offered = fed.split(sizes[: np.searchsorted(np.cumsum(sizes), len(fed)) + 1])
        inboxes = list[list[Tensor]]([] for _ in range(len(sizes) + 1))
        found = []
        for height, level in enumerate(schedule.levels):
            given = offered[height] if height < len(offered) else self.bias.expand(level.size, -1)
            if rows is None or height >= len(offered):
                gates = self._step(given, inboxes[height], level)[:parts]
            elif height:
                gates = self._step(offers.index_select(0, given), inboxes[height], level)[:parts]
            else:  # a leaf depends on its offer alone, and has no child's forget gate
                shared = self._step(offers, [], level)[:parts]
                gates = (*(gate.index_select(0, given) for gate in shared[:5]), *shared[5:])
            inboxes[height] = []
            handed = torch.cat(gates[:2], dim=1).split(level.runs)
            for later, run in zip(level.bound_for, handed, strict=True):
                inboxes[later].append(run)
            found.append(gates)
        columns = [torch.cat(column) for column in zip(*found, strict=True)]
        gathered = [column.index_select(0, schedule.places) for column in columns[:5]]
        for f in columns[5:]:
            children = torch.from_numpy(schedule.arrivals[: len(f)])
            gathered.append(torch.zeros_like(columns[0]).index_copy(0, children, f))
        return gathered

    def _step(self, offered: Tensor, inbox: list[Tensor], level: Level) -> Gates:
        d = self.width
        a, forgetting = offered.split([3 * d, d], dim=1)
        f = forgetting[:0]
        if inbox:
            h, cells = torch.cat(inbox).chunk(2, dim=1)
            added, each = self.heard(h, level)
            a, f = a + added, (forgetting.index_select(0, level.parents) + each).sigmoid()
        i, o, u = a.chunk(3, dim=1)
        i, o, u = i.sigmoid(), torch.ones_like(o) if self.open else o.sigmoid(), u.tanh()
        c = (i * u).index_add(0, level.parents, f * cells) if inbox else i * u
        return Gates(o * c.tanh(), c, i, o, u, f)


class ChildSumCell(Cell):
    def __init__(self, inputs: int, width: int, open: bool, generator: Generator) -> None:
        super().__init__(inputs, width, open, generator)
        self.from_sum = glorot(generator, width, 3 * width)
        self.to_forget = glorot(generator, width, width)

    def heard(self, h: Tensor, level: Level) -> tuple[Tensor, Tensor]:
        total = h.new_zeros(level.size, self.width).index_add(0, level.parents, h)
        return total @ self.from_sum, h @ self.to_forget


class NaryCell(Cell):
    """The children's states stand side by side, with zeros for those that are missing."""

    def __init__(
        self, inputs: int, width: int, children: int, open: bool, generator: Generator
    ) -> None:
        super().__init__(inputs, width, open, generator)
        self.slots = children
        self.from_slots = glorot(generator, children * width, 3 * width)
        self.to_forget = glorot(generator, children * width, children * width)

    def heard(self, h: Tensor, level: Level) -> tuple[Tensor, Tensor]:
        places = level.parents * self.slots + level.slots
        slots = h.new_zeros(level.size * self.slots, self.width).index_copy(0, places, h)
        side_by_side = slots.view(level.size, -1)
        each = (side_by_side @ self.to_forget).view(-1, self.width)
        return side_by_side @ self.from_slots, each.index_select(0, places)
