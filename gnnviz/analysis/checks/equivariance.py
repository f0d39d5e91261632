"""Does each node keep its output when the nodes are renumbered, or the edges reordered?"""

import torch
from torch import Tensor

from gnnviz.analysis.checks.subject import Result, Subject, changed_rows, connected, random_rows

_NODES = 13
_RANDOM = (
    "It gives other outputs each time, even in evaluation mode. The usual cause is F.dropout "
    "without training=self.training."
)
_BY_ORDER = (
    "Listing the same edges in another order changes the outputs. Combine a node's messages by "
    "a sum, a mean or a maximum. out[receivers] = … and out[receivers] += … keep only the last "
    "message, so use index_add; and do not rely on sorted edges."
)
_BY_NUMBER = (
    "Renumbering the nodes changes their outputs. Look for anything that uses a node's number or "
    "place: a weight for each node, a comparison of indices, a view or reshape in place of a "
    "transpose, or a table of the edges that is indexed by node."
)


@torch.no_grad()
def check(subject: Subject) -> Result:
    for draw in (0, 1, 2):
        if fault := _fault(subject, draw):
            return Result(False, fault)
    return Result(True, "Renumbering the nodes or reordering the edges changes no output.")


def _fault(subject: Subject, draw: int) -> str:
    def run(x: Tensor, edges: Tensor, seed: int = 0) -> Tensor:
        return subject.run(subject.new(draw=draw), x, edges, seed)

    x, edges = random_rows(_NODES, seed=draw), connected(_NODES, draw)
    noise = torch.Generator().manual_seed(draw)
    old, order = (torch.randperm(n, generator=noise) for n in (_NODES, edges.shape[1]))
    output = run(x, edges)
    reordered = changed_rows(output, run(x, edges[:, order])).any()
    expected = output if subject.pools else output[old]
    if not reordered and not changed_rows(expected, run(x[old], old.argsort()[edges])).any():
        return ""
    if changed_rows(output, run(x, edges, seed=1)).any():
        return _RANDOM
    return _BY_ORDER if reordered else _BY_NUMBER
