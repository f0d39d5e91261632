"""PyTorch Geometric's objects, read by its conventions and without importing it."""

from gnnviz.loading.formats.geometric.containers import is_geometric, joined
from gnnviz.loading.formats.geometric.reading import read

__all__ = ["is_geometric", "joined", "read"]
