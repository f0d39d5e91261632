"""Aggregations in PyTorch Geometric's `MessagePassing`, heard through its own hooks."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from gnnviz.models.own.aggregation import Aggregation, Messages, as_rows, tolerance_of
from gnnviz.models.own.operations import Operations, Scatter, products


def passes_messages(module: nn.Module) -> bool:
    return hasattr(module, "register_propagate_forward_pre_hook")


class Propagation:
    """Follows one module from `propagate` through `message` to `aggregate`."""

    def __init__(
        self, module: Any, operations: Operations, count: int, found: Callable[[Aggregation], None]
    ) -> None:
        self.module, self.operations, self.count, self.found = module, operations, count, found
        self.axis, self.sending = module.node_dim, int(module.flow == "target_to_source")
        self.foreign = False  # whether it passed messages among things other than the nodes
        self._messages: Aggregation | None = None
        self._scattered: Tensor | None = None

    def listen(self, undo: ExitStack) -> None:
        module, enter = self.module, undo.enter_context
        enter(module.register_propagate_forward_pre_hook(self._begun))
        enter(module.register_message_forward_hook(self._sent))
        enter(module.register_aggregate_forward_hook(self._aggregated))
        enter(module.register_message_and_aggregate_forward_pre_hook(self._fusing))
        enter(module.register_message_and_aggregate_forward_hook(self._fused))

    def _begun(self, _: Any, inputs: tuple[Any, Any, dict[str, Any]]) -> None:
        """These edges are the layer's own, with any self-loops that it has added."""
        self._edges, size, self._given = inputs
        sizes = [*(size or ()), *(self._edges.sizes() if hasattr(self._edges, "coo") else ())]
        if getattr(self._edges, "layout", torch.strided) != torch.strided:
            sizes += self._edges.shape[:2]
        self._among_nodes = all(each in (None, self.count) for each in sizes)

    def _sent(self, _: Any, inputs: tuple[dict[str, Any]], messages: Any) -> None:
        self._messages, (arguments,) = None, inputs
        senders, receivers = self._ends()
        if not isinstance(messages, Tensor) or not self._has(messages, len(senders)):
            return
        given = [self._given.get(name[:-2]) for name in arguments if name.endswith("_j")]
        given = [each[self.sending] if isinstance(each, tuple | list) else each for each in given]
        tables = [each for each in given if isinstance(each, Tensor) and each.dim() > 1]
        if not self._among_nodes or not all(self._has(each, self.count) for each in tables):
            self.foreign = True
            return
        weights = {
            name: as_rows(each.flatten())[:, 0]
            for name, each in arguments.items()
            if isinstance(each, Tensor) and each.is_floating_point()
            if each.numel() == len(senders) and not name.endswith("_j")
        }
        self._shape, self._scattered = messages.shape, None
        self._messages = Aggregation(
            torch.empty(0),
            senders,
            receivers,
            Messages.whole(as_rows(messages, self.axis)),
            tolerance_of(messages),
            _declared(self.module.aggr),
            [as_rows(each, self.axis) for each in tables],
            weights,
            heads=messages.shape[1] if messages.dim() == 3 and self.axis == 0 else 1,
        )
        self.operations.listener = self._scattering

    def _scattering(self, name: str, args: Any, kwargs: dict[str, Any], _: Tensor) -> None:
        """An aggregation that weighs messages by itself ends by adding up the weighted ones."""
        if (scatter := Scatter.of(name, args, kwargs)) and scatter.source.shape == self._shape:
            self._scattered = scatter.source

    def _aggregated(self, _: Any, inputs: Any, value: Any) -> None:
        self.operations.listener = None
        messages, self._messages = self._messages, None
        if messages is None or not isinstance(value, Tensor):
            return
        # An overridden `aggregate` may stack several results behind the nodes' axis.
        axis = self.axis % len(self._shape)
        if value.dim() <= axis or value.shape[axis] != self.count:
            self.foreign = True
            return
        reweighted = None if self._scattered is None else as_rows(self._scattered, axis)
        self._scattered = None
        self.found(replace(messages, value=as_rows(value, axis), reweighted=reweighted))

    def _fusing(self, *_: Any) -> None:
        """A fused layer forms no messages, but its sparse product has them all."""
        self.operations.listener = self._multiplied

    def _multiplied(self, name: str, args: Any, _: Any, result: Tensor) -> None:
        if args and getattr(args[0], "layout", torch.strided) != torch.strided:
            for product in products(name, args, result, self.count):
                self.found(product)

    def _fused(self, *_: Any) -> None:
        self.operations.listener = None

    def _has(self, tensor: Tensor, rows: int) -> bool:
        return -tensor.dim() <= self.axis < tensor.dim() and tensor.shape[self.axis] == rows

    def _ends(self) -> tuple[Tensor, Tensor]:
        """Senders and receivers, in the order of the messages."""
        edges = self._edges
        if hasattr(edges, "coo"):  # torch_sparse
            receivers, senders, _ = edges.coo()
        elif edges.layout != torch.strided:
            receivers, senders = edges.to_sparse_coo()._indices()
        else:
            edges = edges.as_tensor() if hasattr(edges, "as_tensor") else edges  # an EdgeIndex
            senders, receivers = edges[self.sending], edges[1 - self.sending]
        return senders.to("cpu", torch.long, copy=True), receivers.to("cpu", torch.long, copy=True)


def _declared(aggr: str | list[str] | None) -> str:
    name = ", ".join(aggr) if isinstance(aggr, list) else (aggr or "").partition("(")[0]
    return "sum" if name == "add" else name
