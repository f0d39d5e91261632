"""Does it cope with nodes that have no neighbours?"""

from functools import partial

import torch
from torch import Tensor

from gnnviz.analysis.checks import places
from gnnviz.analysis.checks.gradients import learn
from gnnviz.analysis.checks.subject import Result, Subject, connected, random_rows
from gnnviz.errors import GnnvizError

_NODES = 10
_COUNT = "Take the number of nodes from x, as x.size(0), and never from edge_index."
_DEGREE = (
    "The usual cause is a division by a degree of zero, or a softmax over no neighbours. Use "
    "degree.clamp(min=1), or add self-loops."
)


def check(subject: Subject) -> Result:
    others = connected(_NODES - 1)
    cases = {
        "a node that has no neighbours": (
            others + (others >= 4),
            "Allow for a node that gets no message, and give it zeros.",
        ),
        "a last node that no edge names": (others, _COUNT),
        "no edges at all": (others[:, :0], f"Allow for an empty edge_index. {_COUNT}"),
    }
    usually_finite = _finite_gradients(subject, connected(_NODES))
    for case, (edges, advice) in cases.items():
        run = partial(subject.run, subject.new(), random_rows(_NODES), edges)
        try:
            output = run()
        except GnnvizError as error:
            return Result(False, f"With {case}, {error} {advice}")
        if (shape := list(output.shape)) != (wanted := subject.shape_on(_NODES)):
            return Result(False, f"With {case}, it gives the shape {shape}, not {wanted}. {advice}")
        if not output.isfinite().all():
            place = places.of_first_nan(run)
            return Result(False, f"With {case}, it gives NaN or infinity{place}. {_DEGREE}")
        if usually_finite and not _finite_gradients(subject, edges):
            return Result(
                False,
                f"With {case}, its gradients are NaN, though its outputs are not. torch.where and "
                "nan_to_num hide a division by zero only from the outputs. Divide by "
                "degree.clamp(min=1).",
            )
    return Result(True, "It copes with nodes that have no neighbours, and with no edges at all.")


def _finite_gradients(subject: Subject, edges: Tensor) -> bool:
    module = subject.new()
    try:
        learn(subject, module, random_rows(_NODES), edges)
    except GnnvizError:  # the check of the gradients tells of that
        return True
    found = (weights.grad for weights in module.parameters() if weights.grad is not None)
    return all(torch.isfinite(gradient.to_dense()).all() for gradient in found)
