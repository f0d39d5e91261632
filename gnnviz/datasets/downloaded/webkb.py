"""Texas, Cornell and Wisconsin: web pages whose links mostly join different classes."""

from functools import partial
from io import BytesIO

import numpy as np

from gnnviz.datasets.downloaded import download
from gnnviz.datasets.downloaded.bag_of_words import row_normalised
from gnnviz.datasets.task import Dataset, Progress, Split, Task
from gnnviz.graphs.graph import Graph

_PAGES = "out1_node_feature_label.txt"
_LINKS = "out1_graph_edges.txt"


def _load(name: str, progress: Progress | None) -> Task:
    first_split = f"{name}_split_0.6_0.2_0.npz"
    files = download.fetch(name, progress, only=(_PAGES, _LINKS, first_split))
    pages = _table(files[_PAGES].replace(b",", b"\t"))  # id, words, class
    pages = pages[pages[:, 0].argsort()]
    words, targets = row_normalised(pages[:, 1:-1]), pages[:, -1].copy()
    masks = np.load(BytesIO(files[first_split]))
    return Task(
        Graph.from_edges(len(pages), _table(files[_LINKS]), directed=True, features=words),
        targets,
        tuple(f"Class {index}" for index in range(targets.max() + 1)),
        Split(*(np.flatnonzero(masks[f"{part}_mask"]) for part in ("train", "val", "test"))),
    )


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
