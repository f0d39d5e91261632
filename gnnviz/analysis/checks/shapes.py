"""Does it give a row for each node and a column for each output, whatever the sizes?"""

import inspect
from functools import partial

from torch import nn

from gnnviz.analysis.checks import places
from gnnviz.analysis.checks.subject import (
    FEATURES,
    OUTPUTS,
    Result,
    Subject,
    connected,
    random_rows,
)
from gnnviz.errors import GnnvizError

_SIZES = ((12, FEATURES, OUTPUTS), (7, 9, 2), (41, 16, 7))  # nodes, features and outputs


def check(subject: Subject) -> Result:
    for nodes, features, outputs in _SIZES:
        module, edges = subject.new(features, outputs), connected(nodes)
        run = partial(subject.run, module, random_rows(nodes, features), edges)
        sizes = f"With {nodes} nodes, {features} features and {outputs} outputs"
        try:
            shape = list((output := run()).shape)
        except GnnvizError as error:
            return Result(False, f"{sizes}, {error} {_cause(module, error)}".strip())
        subject.pools = shape[:1] == [1] and "batch" in _parameters(module.forward)
        if shape != (wanted := subject.shape_on(nodes, outputs)):
            advice = _advice(module, shape, wanted, edges.shape[1])
            return Result(False, f"{sizes}, it gives the shape {shape}, not {wanted}. {advice}")
        if not output.isfinite().all():
            return Result(
                False,
                f"{sizes}, it gives NaN or infinity{places.of_first_nan(run)}. Look for a division "
                "by zero, or the root or logarithm of a negative number.",
            )
    rows = "one row for the graph" if subject.pools else "a row for each node"
    return Result(True, f"It gives {rows} and a column for each output, at {len(_SIZES)} sizes.")


def _advice(module: nn.Module, shape: list[int], wanted: list[int], edges: int) -> str:
    if shape[:1] in ([edges], [edges + wanted[0]]):
        return "That is a row for each edge. Add up the messages at their receivers, by index_add."
    if len(shape) > 2:
        return "Join or average the extra axis, such as that of the attention heads."
    if shape[:1] != wanted[:1]:
        return "Each node needs its row. Look for a sum or a mean over all nodes, or a transpose."
    second = _parameters(type(module))[1:2]
    if second and "hid" in second[0]:
        return f"The second count is the number of outputs, and it went to {second[0]}."
    return "Make the last layer as wide as the second count, and allow for any concatenation."


def _cause(module: nn.Module, error: GnnvizError) -> str:
    second = _parameters(module.forward)[1:2]
    if (second and second[0].lower().startswith("adj")) or second in (["A"], ["a"]):
        return (
            f"{second[0]} is given a list of edges, of the shape [2, edges], and not a matrix. "
            "Build the matrix from it."
        )
    if any(word in str(error.__cause__) for word in ("shape", "size", "out of bounds")):
        return (
            "x is [nodes, features] and edge_index is [2, edges]. Check that each layer is as "
            "wide as the next expects, and that no size is written in as a number."
        )
    return ""


def _parameters(function: object) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return []
