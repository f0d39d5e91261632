"""Sparse matrices as constants in torch computations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from propcache.api import cached_property
from scipy import sparse
from torch import Tensor

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph, per_graph

MOST_DENSE_VALUES = 30_000_000


class Pattern:
    """Where a sparse matrix has entries, as in the CSR format."""

    def __init__(self, columns: np.ndarray, offsets: np.ndarray) -> None:
        self.columns = torch.tensor(columns, dtype=torch.int32)
        self.offsets = torch.tensor(offsets, dtype=torch.int32)

    def times(self, values: np.ndarray | Tensor | None, dense: Tensor) -> Tensor:
        """A bag of embeddings is a sparse product, by a kernel 2 or 3 times as fast as SciPy's.

        Without `values`, every entry is 1.
        """
        table = dense.detach() if dense.requires_grad else dense
        weights = torch.from_numpy(values) if isinstance(values, np.ndarray) else values
        # By position, which is quicker: the mode is a sum, and the last offset is the end.
        return torch.embedding_bag(
            table.contiguous(), self.columns, self.offsets, False, 0, False, weights, True
        )[0]


@dataclass(frozen=True, eq=False)
class Operator:
    """`operator @ tensor`, differentiable in the tensor."""

    values: np.ndarray
    pattern: Pattern
    transposed: Pattern
    transposed_order: np.ndarray  # for each entry of the transpose, its place in `values`

    @classmethod
    def of(cls, matrix: sparse.sparray, dtype: torch.dtype) -> "Operator":
        rows = sparse.csr_array(matrix)
        places = (np.arange(rows.nnz), rows.indices, rows.indptr)
        columns = sparse.csr_array(places, shape=rows.shape).tocsc()
        return cls(
            torch.tensor(rows.data, dtype=dtype).numpy(),
            Pattern(rows.indices, rows.indptr),
            Pattern(columns.indices, columns.indptr),
            columns.data,
        )

    @cached_property
    def transposed_values(self) -> np.ndarray:
        return self.values.take(self.transposed_order)

    @property
    def T(self) -> "Operator":
        order = self.transposed_order.argsort()
        return Operator(self.transposed_values, self.transposed, self.pattern, order)

    def __matmul__(self, other: Tensor) -> Tensor:
        if other.requires_grad and torch.is_grad_enabled():
            return _Product.apply(self, other)
        return self.pattern.times(self.values, other)


class Template:
    """A square sparse matrix whose places are fixed and whose values are learned."""

    def __init__(self, rows: np.ndarray, columns: np.ndarray, size: int) -> None:
        self.ways = []
        for own, other in ((rows, columns), (columns, rows)):
            order = np.argsort(own, kind="stable")
            offsets = np.searchsorted(own[order], np.arange(size + 1))
            self.ways.append((Pattern(other[order], offsets), order))
        self.places = torch.from_numpy(self.ways[0][1])

    def times(self, values: Tensor, dense: Tensor) -> Tensor:
        """Differentiable in both. `values` are in the order of the rows and columns given."""
        (pattern, _), (transposed, order) = self.ways
        product = pattern.times(values.index_select(0, self.places), dense)
        return _Transposed.apply(product, dense, transposed, values.detach().numpy(), order)


# A layer's input: sparse where the graph's own features are, dense after that.
Features = Tensor | Operator


@per_graph
def operator(
    graph: Graph, matrix_of: Callable[[Graph], sparse.sparray], dtype: torch.dtype
) -> Operator:
    return Operator.of(matrix_of(graph), dtype)


@per_graph
def features(graph: Graph, dtype: torch.dtype) -> Features:
    if sparse.issparse(graph.features):
        return Operator.of(graph.features, dtype)
    return torch.tensor(graph.features, dtype=dtype)


def dense_features(graph: Graph, dtype: torch.dtype) -> Tensor:
    if isinstance(found := features(graph, dtype), Tensor):
        return found
    if graph.node_count * graph.feature_count > MOST_DENSE_VALUES:
        raise GnnvizError(
            f"This needs every feature of every node, zeros too, and {graph.node_count:,} × "
            f"{graph.feature_count:,} is past the limit of {MOST_DENSE_VALUES:,}. "
            "Choose a smaller graph, or fewer features."
        )
    return torch.from_numpy(sparse.csr_array(graph.features).toarray()).to(dtype)


class _Transposed(torch.autograd.Function):
    """Gives a product its gradient in the dense factor. Torch's own sorts the entries each time."""

    @staticmethod
    def forward(ctx: Any, product: Tensor, _: Tensor, *transposed: Any) -> Tensor:
        ctx.transposed = transposed
        return product.view_as(product)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        pattern, values, order = ctx.transposed
        return gradient, pattern.times(values.take(order), gradient), None, None, None


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: Operator, dense: Tensor) -> Tensor:
        ctx.matrix = matrix
        return matrix.pattern.times(matrix.values, dense)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        matrix = ctx.matrix
        return None, matrix.transposed.times(matrix.transposed_values, gradient)
