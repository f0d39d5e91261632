"""PyTorch Geometric's objects, read by its conventions and without importing it."""

from gnnviz.formats.geometric.containers import is_geometric, joined
from gnnviz.formats.geometric.reading import read

__all__ = ["is_geometric", "joined", "read"]
