"""Texas, Cornell and Wisconsin: web pages whose links mostly join different classes."""

from functools import partial
from io import BytesIO
from itertools import takewhile

import numpy as np

from gnnviz.datasets.downloaded import download
from gnnviz.datasets.downloaded.bag_of_words import row_normalised
from gnnviz.datasets.task import Dataset, Progress, Split, Task
from gnnviz.graphs.graph import Graph

_PAGES = "out1_node_feature_label.txt"
_LINKS = "out1_graph_edges.txt"
_SPLITS = 10


def _load(name: str, progress: Progress | None) -> Task:
    splits = [f"{name}_split_0.6_0.2_{number}.npz" for number in range(_SPLITS)]
    # An earlier gnnviz fetched the first split alone, and that cache must go on working offline.
    files = download.fetch(name, progress, optional=splits[1:])
    first, *others = (_split(files[split]) for split in takewhile(files.__contains__, splits))
    pages = _table(files[_PAGES].replace(b",", b"\t"))  # id, words, class
    pages = pages[pages[:, 0].argsort()]
    words, targets = row_normalised(pages[:, 1:-1]), pages[:, -1].copy()
    return Task(
        Graph.from_edges(len(pages), _table(files[_LINKS]), directed=True, features=words),
        targets,
        tuple(f"Class {index}" for index in range(targets.max() + 1)),
        first,
        other_splits=tuple(others),
    )


def _split(content: bytes) -> Split:
    masks = np.load(BytesIO(content))
    return Split(*(np.flatnonzero(masks[f"{part}_mask"]) for part in ("train", "val", "test")))


def _table(content: bytes) -> np.ndarray:
    return np.loadtxt(BytesIO(content), dtype=int, skiprows=1)


DATASETS = tuple(
    Dataset(
        name,
        name.title(),
        f"{pages} university web pages of 5 kinds. Linked pages mostly differ in kind.",
        "Craven et al. (1998); prepared and split by Pei et al. (2020)",
        partial(_load, name),
        downloaded=True,
    )
    for name, pages in (("texas", 183), ("cornell", 183), ("wisconsin", 251))
)
