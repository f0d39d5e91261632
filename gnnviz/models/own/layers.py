"""Which parts of a module are its layers, and what they are given and give in one pass."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves, tree_map_only

from gnnviz.models.own.equilibrium import is_solver, problem_of, with_gradient
from gnnviz.models.own.repeats import Calls, evened

Around = Callable[[Callable[..., Any], tuple[Any, ...], dict[str, Any]], Any]


def layers_and_calls(
    module: nn.Module, run: Callable[[], Any], nodes: int
) -> tuple[tuple[str, ...], dict[str, Calls]]:
    """The outermost parts that pass messages, and else the innermost that are handed the graph.

    Also how often each part gives a vector for every node. Gradients must be enabled.
    """
    parts = {n: p for n, p in module.named_modules() if not isinstance(p, torch.jit.ScriptModule)}
    passing = [
        name for name, part in parts.items() if hasattr(part, "propagate") or is_solver(part)
    ]
    found = [name for name in passing if not any(_holds(other, name) for other in passing)]
    others = {n for n in parts if n and not any(n == f or _holds(f, n) for f in found)}
    handed: set[str] = set()
    tracked: dict[str, list[bool]] = {}

    def note(name: str, forward: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        output = forward(*args, **kwargs)
        if _first(output, nodes) is not None:
            tracked.setdefault(name, []).append(torch.is_grad_enabled())
            if name in others and _has_graph(tree_leaves((args, kwargs)), nodes):
                handed.add(name)
        return output

    with wrapped({parts[name]: partial(note, name) for name in (*found, *others)}):
        run()
    inner = [n for n in sorted(handed) if not any(_holds(n, other) for other in (*handed, *found))]
    return (*found, *inner), {name: Calls.of(each) for name, each in tracked.items()}


class Seen:
    """A tensor of the pass as [rows, width], safe from later changes in place."""

    def __init__(self, tensor: Tensor, rows: int) -> None:
        self.source = tensor
        plain = tensor.dim() == 2 and tensor.dtype == torch.float32 and tensor.is_cpu
        self._live = tensor if plain else tensor.reshape(rows, -1).to("cpu", torch.float32)
        self._version, self._copy = self._live._version, self._live.clone()
        # Passed on in its place, so that a gradient by `value` finds its way.
        self.onward = tensor
        if not plain and tensor.requires_grad:
            self.onward = self._live.to(tensor).reshape(tensor.shape)

    @property
    def value(self) -> Tensor:
        return self._live if self._live._version == self._version else self._copy


@dataclass(eq=False)
class LayerCall:
    name: str
    module: nn.Module
    again: Callable[[], Any]
    input: Seen | None
    output: Seen | None = None
    steps: list[Seen] = field(default_factory=list)  # before its last, if it repeats itself
    read: Seen | None = None  # what a later part is given of it, after any ReLU or normalisation
    followed: bool = False  # by a part with weights


class Trace:
    def __init__(self, nodes: int, graphs: int, replayable: bool) -> None:
        self.nodes, self.graphs, self._replayable = nodes, graphs, replayable
        self.calls: list[LayerCall] = []
        self.pooled: Seen | None = None
        self.mapped: list[tuple[str, Seen]] = []  # by each linear map, in a model without layers
        self._inside = False

    @contextmanager
    def of(
        self, module: nn.Module, names: Sequence[str], usual: Mapping[str, Calls]
    ) -> Iterator[None]:
        around: dict[nn.Module, Around] = {
            part: self._reader if names else partial(self._linear, name)
            for name, part in module.named_modules()
            if _may_read(part)
        }
        for name in names:
            part = module.get_submodule(name)
            around[part] = partial(self._layer, name, part)
        with wrapped(around):
            yield
        self.calls = evened(self.calls, lambda call: call.name, usual)
        # The first is given the features.
        self.mapped = evened(self.mapped, lambda each: each[0], usual)[1:]

    def _layer(self, name: str, part: nn.Module, forward: Any, args: Any, kwargs: Any) -> Any:
        if self._inside:
            return forward(*args, **kwargs)
        seen = None  # a solver is handed a start, and not the last layer's vectors
        if not is_solver(part):
            seen, (args, kwargs) = _taken((args, kwargs), self.nodes)
        stored = tree_map_only(Tensor, Tensor.clone, (args, kwargs)) if self._replayable else None
        call = LayerCall(name, part, partial(_again, part, stored), seen)
        # Two layers that are given one tensor stand side by side.
        if (
            seen
            and self.calls
            and all(not c.input or c.input.source is not seen.source for c in self.calls)
        ):
            self.calls[-1].read = seen
        self._inside, self.pooled = True, None
        try:
            with _steps_noted(call, self.nodes):
                output = forward(*args, **kwargs)
            if is_solver(part) and torch.is_grad_enabled():
                output = with_gradient(output, problem_of(args, kwargs)[0])
        finally:
            self._inside = False
        call.output, output = _taken(output, self.nodes)
        if call.output:
            self.calls.append(call)
        return output

    def _linear(self, name: str, forward: Any, args: Any, kwargs: Any) -> Any:
        given = _first(args, self.nodes)
        if not any(seen.source is given for _, seen in self.mapped):
            seen, args = _taken(args, self.nodes)
            self.mapped += [(name, seen)] if seen else []
        return forward(*args, **kwargs)

    def _reader(self, forward: Any, args: Any, kwargs: Any) -> Any:
        last = self.calls[-1] if self.calls and not self._inside else None
        if last and last.output and not self.pooled and args:
            given = args[0][-1] if isinstance(args[0], list) and args[0] else args[0]
            if isinstance(given, Tensor) and given.is_floating_point() and given.dim() > 1:
                if given.shape == last.output.source.shape and not last.followed:
                    last.read, args = _taken(args, self.nodes, given)
                elif len(given) == self.graphs != self.nodes:
                    self.pooled, args = _taken(args, self.graphs, given)
                last.followed = True
        return forward(*args, **kwargs)


def first_rows(value: Any, *counts: int) -> Tensor | None:
    """The first tensor in it that has a row for each node or graph, as [rows, width]."""
    for count in counts:
        if (found := _first(value, count)) is not None:
            return found.reshape(count, -1)
    return None


def _first(value: Any, rows: int) -> Tensor | None:
    for leaf in tree_leaves(value):
        leaf = leaf if isinstance(leaf, Tensor) else getattr(leaf, "x", None)
        if isinstance(leaf, Tensor) and leaf.is_floating_point() and leaf.layout == torch.strided:
            shape = tuple(leaf.shape)
            if leaf.numel() and (
                shape[:1] == (rows,) or (len(shape) > 2 and shape[:2] == (1, rows))
            ):
                return leaf
    return None


def _taken(value: Any, rows: int, tensor: Tensor | None = None) -> tuple[Seen | None, Any]:
    """Its first tensor with these rows, and the value to go on with."""
    if (tensor := _first(value, rows) if tensor is None else tensor) is None:
        return None, value
    seen = Seen(tensor, rows)
    if seen.onward is tensor:
        return seen, value
    return seen, tree_map_only(Tensor, lambda t: seen.onward if t is tensor else t, value)


def _again(part: nn.Module, stored: Any) -> Any:
    args, kwargs = tree_map_only(Tensor, Tensor.clone, stored)
    return part(*args, **kwargs)


def _holds(outer: str, inner: str) -> bool:
    return outer != inner and (not outer or inner.startswith(f"{outer}."))


def _has_graph(values: list[Any], nodes: int) -> bool:
    tensors = [value for value in values if isinstance(value, Tensor)]
    edges = any(t.dim() == 2 and len(t) == 2 and not t.is_floating_point() for t in tensors)
    # One square tensor alone may be one-hot features.
    matrix = len(tensors) > 1 and any(tuple(t.shape[-2:]) == (nodes, nodes) for t in tensors)
    return edges or matrix or any(hasattr(value, "edge_index") for value in values)


def _may_read(part: nn.Module) -> bool:
    """A linear map, or what joins all layers' vectors."""
    if isinstance(part, torch.jit.ScriptModule):
        return False
    return hasattr(part, "out_features") or type(part).__name__ in ("Linear", "JumpingKnowledge")


@contextmanager
def _steps_noted(call: LayerCall, nodes: int) -> Iterator[None]:
    """APPNP and GatedGraphConv take many steps in one call."""
    kinds = {kind.__name__ for kind in type(call.module).__mro__}
    part: Any = call.module

    def note(value: Any) -> None:
        if (tensor := _first(value, nodes)) is not None:
            call.steps.append(Seen(tensor, nodes))

    with ExitStack() as hooks:
        if "APPNP" in kinds:
            hooks.enter_context(
                part.register_propagate_forward_pre_hook(lambda _, a: note(a[2]["x"]))
            )
        elif "GatedGraphConv" in kinds:
            hooks.enter_context(part.rnn.register_forward_pre_hook(lambda _, a: note(a[1])))
        yield
    del call.steps[:1]  # the state before the first step


@contextmanager
def wrapped(around: Mapping[nn.Module, Around]) -> Iterator[None]:
    """Unlike hooks, this also sees a direct call of `forward`."""
    before = {part: vars(part).get("forward") for part in around}

    def called(wrapper: Around, forward: Any, /, *args: Any, **kwargs: Any) -> Any:
        return wrapper(forward, args, kwargs)

    try:
        for part, wrapper in around.items():
            vars(part)["forward"] = partial(called, wrapper, part.forward)
        yield
    finally:
        for part, forward in before.items():
            vars(part).pop("forward", None)
            if forward is not None:
                vars(part)["forward"] = forward
