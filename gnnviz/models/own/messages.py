"""A user's layer as the steps of an equation, found by listening while it runs."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

import torch
from torch import Tensor, nn

from gnnviz.models.own.aggregation import Aggregation, agree, tolerance_of
from gnnviz.models.own.operations import Operations, PlainLayer
from gnnviz.models.own.output import Parts, by_node
from gnnviz.models.own.propagation import Propagation, passes_messages
from gnnviz.models.parts.workings import Step

MOST_AGGREGATIONS = 6  # the first ones, and the last
# With these, a layer of PyTorch Geometric forms its messages, and forms them anew.
_NO_SHORT_CUTS = {"fuse": False, "_cached_x": None, "_cached_h": None}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def opened(layer: nn.Module, call: Callable[[], Tensor], node_count: int) -> list[Step]:
    """A step for each aggregation and one for the output. `call` runs the layer once."""
    output = None
    try:
        output = by_node(call(), node_count)
        if output is None:
            return _closed(None, node_count, "Its output has no row for each node.")
        if isinstance(layer, torch.jit.ScriptModule):
            return _closed(output, node_count, "It is compiled with TorchScript.")
        passing = any(map(passes_messages, layer.modules()))
        for way in ("hooks", "no short cuts", "plain") if passing else ("plain",):
            heard = _Recording(layer, node_count)
            again = heard.run(call, way)
            if heard.count and (way != "no short cuts" or heard.gave(output, again)):
                return heard.steps(again)
            if heard.foreign:
                why = "Its messages come from or go to something other than the graph's nodes."
                return _closed(output, node_count, why)
        why = (
            "No messages were seen in it. They can be seen in propagate(), in adjacency @ x, "
            "and in an index_add or a scatter along the edges."
        )
    except Exception as error:  # the user's code can raise anything, and the other views must stay
        why = f"Looking into it raised {type(error).__name__}."
    return _closed(output, node_count, why)


def _closed(output: Tensor | None, node_count: int, why: str) -> list[Step]:
    note = f"This layer cannot be opened into each sender's term. {why}"
    if output is None:
        return [Step("Nothing to show", torch.zeros(node_count, 0), note=note)]
    return [Step("a = the layer's output", output, note=note)]


class _Recording:
    """One run of a layer."""

    def __init__(self, layer: nn.Module, node_count: int) -> None:
        self.layer, self.node_count, self.parts = layer, node_count, Parts(layer, node_count)
        self.count, self.foreign, self.tolerance = 0, False, 0.0
        self._first: list[Step] = []
        self._values: dict[str, Tensor] = {}
        self._latest: Aggregation | None = None

    def run(self, call: Callable[[], Tensor], way: str) -> Tensor:
        operations, count = Operations(), self.node_count
        plain = PlainLayer(self.layer.parameters(), count, self._found)
        modules = [] if way == "plain" else list(filter(passes_messages, self.layer.modules()))
        followed = [Propagation(module, operations, count, self._found) for module in modules]
        with ExitStack() as undo:
            self.parts.listen(undo)
            for propagation in followed:
                propagation.listen(undo)
            for module in modules if way == "no short cuts" else ():
                for name in _NO_SHORT_CUTS.keys() & vars(module):
                    undo.callback(setattr, module, name, getattr(module, name))
                    setattr(module, name, _NO_SHORT_CUTS[name])
            operations.listener = plain if way == "plain" else None
            with operations:
                result = call()
        plain.finish()
        self.foreign = any(each.foreign for each in followed)
        self.tolerance = tolerance_of(result)
        output = by_node(result, count)
        assert output is not None
        return output

    def gave(self, wanted: Tensor, output: Tensor) -> bool:
        return agree(output, wanted, wanted.abs().amax(dim=1, keepdim=True), self.tolerance)

    def steps(self, output: Tensor) -> list[Step]:
        steps = [*self._first, *self._listed("m" if self.count == 1 else _numbered(self.count))]
        notes = [step.note for step in steps]
        steps = [
            replace(step, note="") if step.note in notes[:place] else step
            for place, step in enumerate(steps)
        ]
        if self.count > 1:
            left = self.count - MOST_AGGREGATIONS
            shown = f"; the first {MOST_AGGREGATIONS - 1} and the last are shown" * (left > 0)
            note = f"This layer has {self.count} aggregations{shown}. {steps[0].note}"
            steps[0] = replace(steps[0], note=note)
        return [*steps, self.parts.step(output, self._values, self.tolerance)]

    def _found(self, aggregation: Aggregation) -> None:
        """It is worked out when the next one comes, since only then is its name known."""
        if 0 < self.count < MOST_AGGREGATIONS:
            self._first += self._listed(_numbered(self.count))
        self._latest, self.count = aggregation, self.count + 1
        self.parts.last_aggregation = len(self.parts.called)

    def _listed(self, name: str) -> list[Step]:
        assert self._latest is not None
        self._values[name] = self._latest.value
        return self._latest.steps(name)


def _numbered(number: int) -> str:
    return f"m{number}".translate(_SUBSCRIPTS)
