"""Aggregations in plain torch: products with a nodes × nodes matrix, and scatters along edges."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from gnnviz.models.own.aggregation import Aggregation, Messages, as_rows, tolerance_of

_PRODUCTS = {"matmul", "__matmul__", "mm", "bmm", "spmm", "dsmm", "_sparse_mm"}
_SCATTERS = {"scatter_add", "index_add", "scatter_reduce", "index_reduce"}


@dataclass(frozen=True)
class Scatter:
    """Rows of `source` go to the places in `index`, along `axis`."""

    axis: int
    index: Tensor
    source: Tensor

    @classmethod
    def of(cls, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> "Scatter | None":
        if name.rstrip("_") not in _SCATTERS:
            return None
        given: Any = dict(zip(("input", "dim", "index", "src"), args, strict=False)) | kwargs
        return cls(given["dim"], given["index"], given.get("src", given.get("source")))


class Operations(TorchFunctionMode):
    """Passes each torch call and its result to `listener`, while there is one."""

    listener: Callable[[str, tuple[Any, ...], dict[str, Any], Any], None] | None = None

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if self.listener and isinstance(result, Tensor):
            self.listener(getattr(func, "__name__", ""), args, kwargs or {}, result)
        return result


def products(name: str, args: tuple[Any, ...], result: Tensor, count: int) -> Iterator[Aggregation]:
    """matrix @ vectors, and one for each head if there is a stack of matrices."""
    if name not in _PRODUCTS or len(args) < 2:
        return
    matrix, vectors, *rest = args
    if matrix.shape[-2:] != (count, count) or vectors.dim() < 2 or result.layout != torch.strided:
        return
    stacked = matrix.shape[:-2].numel() > 1
    if stacked:
        matrices, offered = matrix.flatten(0, -3), vectors.expand_as(result).flatten(0, -3)
        triples: Iterable[Any] = zip(matrices, offered, result.flatten(0, -3), strict=True)
    else:
        triples = [(matrix, vectors, result)]
    for one, sent, value in triples:
        entries = one.to_sparse_coo().coalesce()
        receivers, senders = entries.indices()[-2:].cpu()
        messages = Messages.scaled(as_rows(sent, -2), senders, as_rows(entries.values())[:, 0])
        tolerance, declared = tolerance_of(sent, value), str(rest[0]) if rest else "sum"
        yield Aggregation(as_rows(value, -2), senders, receivers, messages, tolerance, declared)


class PlainLayer:
    """Listens to a layer that does not say where it passes messages."""

    def __init__(
        self, weights: Iterable[Tensor], count: int, found: Callable[[Aggregation], None]
    ) -> None:
        self.count, self.found = count, found
        # With as many features as nodes, x @ W has the shapes of adjacency @ x.
        self.weights = WeakIdKeyDictionary(dict.fromkeys(weights, True))
        self.squares: list[Aggregation] = []
        self.gathers: list[tuple[Tensor, Tensor]] = []

    def __call__(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], out: Any) -> None:
        tensors = [each for each in args if isinstance(each, Tensor)]
        if tensors and all(each in self.weights for each in tensors):
            self.weights[out] = True
        elif scatter := Scatter.of(name, args, kwargs):
            self._scattered(scatter, out)
        elif name in ("__getitem__", "index_select") and len(tensors) == 2:
            table, index = tensors
            if index.dim() == 1 and not index.is_floating_point() and len(table) == self.count:
                self.gathers.append((table, index))
        elif len(tensors) == 2 and tensors[1] not in self.weights:
            for product in products(name, args, out, self.count):
                self._multiplied(product)

    def finish(self) -> None:
        for product in self.squares:
            self.found(product)

    def _multiplied(self, product: Aggregation) -> None:
        """D @ A @ D only prepares the matrix. A square result counts if no product follows it."""
        if not torch.equal(product.senders, product.receivers):  # a diagonal passes nothing on
            self.squares = [product] if product.value.shape[1] == self.count else []
            if not self.squares:
                self.found(product)

    def _scattered(self, scatter: Scatter, out: Tensor) -> None:
        """The senders are the one other list of nodes by which the layer has looked rows up."""
        if out.dim() < 2 or scatter.axis % out.dim() or len(out) != self.count:
            return
        receivers = scatter.index
        while receivers.dim() > 1:
            receivers = receivers[:, 0]
        others = [
            (table, index)
            for table, index in self.gathers
            if len(index) == len(receivers) and not torch.equal(index, receivers)
        ]
        if not others or not all(torch.equal(index, others[0][1]) for _, index in others):
            return
        self.found(
            Aggregation(
                as_rows(out),
                others[0][1].to("cpu", torch.long, copy=True),
                receivers.to("cpu", torch.long, copy=True),
                Messages.whole(as_rows(scatter.source)),
                tolerance_of(out),
                offered=[as_rows(table) for table, _ in others[-2:]],
            )
        )
