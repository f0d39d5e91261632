"""The last step of a user's layer: its output, as a sum of its parts if it is one."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from gnnviz.models.own.aggregation import agree, as_rows, tolerance_of
from gnnviz.models.parts.workings import Step

_MOST_PARTS = 12


def by_node(value: Any, count: int) -> Tensor | None:
    """[nodes, width], if it has a row for each node. Of a pair, the last is the receivers'."""
    value = value[-1] if isinstance(value, tuple) and value else value
    if not isinstance(value, Tensor) or count not in value.shape:
        return None
    return as_rows(value, value.shape.index(count))


class Part(NamedTuple):
    name: str
    given: Tensor | None
    result: Tensor


class Parts:
    """What the layer's own modules return, such as GraphSAGE's `lin_l` and `lin_r`."""

    def __init__(self, layer: nn.Module, count: int) -> None:
        self.layer, self.count = layer, count
        self.inputs: Tensor | None = None
        self.called: list[Part] = []
        self.last_aggregation = 0  # how many of them came before it

    def listen(self, undo: ExitStack) -> None:
        """ChebConv and others call their parts' `forward` directly, which no hook would hear."""
        undo.enter_context(self.layer.register_forward_pre_hook(self._begun))
        for name, part in _children(self.layer):
            if name != "aggr_module":
                forward, attributes = partial(self._forward, name, part.forward), vars(part)
                if "forward" in attributes:
                    undo.callback(attributes.update, forward=attributes["forward"])
                else:
                    undo.callback(attributes.pop, "forward")
                attributes["forward"] = forward

    def step(self, output: Tensor, aggregates: Mapping[str, Tensor], tolerance: float) -> Step:
        for terms in self._guesses(aggregates, output.shape):
            total, sizes = torch.zeros_like(output), output.abs()
            for term in terms.values():
                total += term
                sizes += term.abs()
            if terms and agree(total, output, sizes, tolerance):
                own = terms if len(terms) > 1 else {}
                return Step(f"a = {' + '.join(terms)}", output, own=own, note=_legend(terms))
        return Step("a = the layer's output", output, note="The layer's own code does the rest.")

    def _guesses(
        self, aggregates: Mapping[str, Tensor], shape: torch.Size
    ) -> Iterator[dict[str, Tensor]]:
        fitting = [(name, value) for name, value in aggregates.items() if value.shape == shape]
        known = {**aggregates, "h": self.inputs}
        late, every = (
            [(_label(part, known), part.result) for part in parts if part.result.shape == shape]
            for parts in (self.called[self.last_aggregation :], self.called)
        )
        bias: Any = getattr(self.layer, "bias", None)
        biased = isinstance(bias, Tensor) and bias.numel() == shape[1]
        biases = [[("b", as_rows(bias.flatten())[:, 0])], []] if biased else [[]]
        for parts, received, last in product(
            [[], late, every], [fitting[-1:], fitting, []], biases
        ):
            yield dict([*received, *parts, *last])

    def _begun(self, _: nn.Module, args: tuple[Any, ...]) -> None:
        self.inputs = by_node(args[0], self.count) if args else None

    def _forward(self, name: str, forward: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = forward(*args, **kwargs)
        if len(self.called) < _MOST_PARTS and (rows := by_node(result, self.count)) is not None:
            self.called.append(Part(name, by_node(args[0], self.count) if args else None, rows))
        return result


def _children(module: nn.Module, prefix: str = "") -> Iterator[tuple[str, nn.Module]]:
    for name, child in module.named_children():
        path = f"{prefix}[{name}]" if prefix else name
        if isinstance(child, nn.ModuleList | nn.ModuleDict):
            yield from _children(child, path)
        else:
            yield path, child


def _label(part: Part, known: Mapping[str, Tensor | None]) -> str:
    for symbol, value in known.items():
        if part.given is not None and value is not None and torch.equal(part.given, value):
            return f"{part.name}({symbol})"
    m, h, given = known.get("m"), known["h"], part.given
    if m is not None and h is not None and given is not None and m.shape == h.shape == given.shape:
        share = (((given - m) * h).sum() / (h * h).sum()).item()  # GIN's 1 + ε
        if agree(m + share * h, given, m.abs() + h.abs(), tolerance_of(given)):
            return f"{part.name}(m + {share:.3g} h)".replace(" 1 h", " h")
    return f"{part.name}(…)"


def _legend(terms: Mapping[str, Tensor]) -> str:
    meanings = ["a is the layer's output"]
    meanings += ["h its input at this node"] * any(name.endswith("h)") for name in terms)
    meanings += ["b its bias"] * ("b" in terms)
    parts = " Its parts are named as in its code." * any(name.endswith(")") for name in terms)
    return f"{', '.join(meanings)}.{parts}"
