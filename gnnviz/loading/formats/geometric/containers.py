"""The Data objects in a list, a data set or a loader."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from gnnviz.errors import GnnvizError

_REFUSED = {
    "HeteroData": "has several kinds of nodes or edges. Give data.to_homogeneous()",
    "TemporalData": "is a stream of events. Give Data(edge_index=data.edge_index), with x and y",
    "HyperGraphData": "has hyperedges. Give a Data whose edges each join two nodes",
}


def is_geometric(source: Any) -> bool:
    if isinstance(source, list | tuple):
        return not source or any(map(_is_data, source))
    return _is_data(source) or bool(_kinds(source) & {"Dataset", "DataLoader"})


def each_data(source: Any, notes: list[str]) -> Iterator[Any]:
    """In the data set's order. A loader is never run, which would shuffle."""
    if "DataLoader" in _kinds(source):
        notes.append("Read all of the loader's data, in its own order and not the loader's.")
        # The loaders that sample from one graph keep it in `data`.
        source = source.data if _is_data(getattr(source, "data", None)) else source.dataset
    if _is_data(source):
        source = [source]
    if not (hasattr(source, "__len__") and hasattr(source, "__getitem__")) or (
        "IterableDataset" in _kinds(source)
    ):
        raise GnnvizError("This data set is a stream. Give its graphs as a list.")
    if not len(source):
        raise GnnvizError(f"The {type(source).__name__} holds no graphs. Add some.")
    for index in range(len(source)):
        data = source[index]
        if not _is_data(data):
            raise GnnvizError(
                f"Item {index} is a {type(data).__name__}. Give only PyTorch Geometric Data."
            )
        for kind in _kinds(data) & _REFUSED.keys():
            raise GnnvizError(f"Cannot read a {kind}, which {_REFUSED[kind]}.")
        yield data


def joined(source: Any, notes: list[str]) -> Any:
    """As one Data or Batch, such as a model is given."""
    with generators_kept():
        graphs = list(each_data(source, notes))
    if len(graphs) == 1:
        return graphs[0]
    try:
        return sys.modules["torch_geometric.data"].Batch.from_data_list(graphs)
    except Exception as error:
        raise GnnvizError(
            f"These graphs make no batch ({error!r}). Give each the same attributes."
        ) from None


@contextmanager
def generators_kept() -> Iterator[None]:
    """A data set's transform may draw random numbers, which must not change the user's next."""
    torch = sys.modules.get("torch")
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        with torch.random.fork_rng(devices=[]) if torch else nullcontext():
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002


def _is_data(source: Any) -> bool:
    # A data set in memory offers the edge_index of all its graphs, without their offsets.
    kinds = _kinds(source)
    return "BaseData" in kinds or ("Dataset" not in kinds and hasattr(source, "edge_index"))


def _kinds(source: Any) -> set[str]:
    return {kind.__name__ for kind in type(source).__mro__}
