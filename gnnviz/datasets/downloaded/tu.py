"""Benchmark collections of molecules and proteins, in the TU format."""

from dataclasses import replace
from functools import partial

import numpy as np

from gnnviz.datasets.built_in.scarselli import standardised
from gnnviz.datasets.downloaded import download
from gnnviz.datasets.task import COLLECTION_RECIPE, Dataset, Progress, Task, collection_task
from gnnviz.graphs.graph import Graph
from gnnviz.loading.formats import tu

# What the codes stand for, from the lowest. NCI1's files do not say.
_NODE_KINDS = {
    "mutag": "C N O F I Cl Br",
    "ptc_mr": "In P O N Na C Cl S Br F K Cu Zn I Ba Sn Pb Ca",
}
_EDGE_KINDS = {"mutag": "aromatic single double triple", "ptc_mr": "triple double single aromatic"}
_CLASSES = {
    "mutag": ("Not mutagenic", "Mutagenic"),
    "ptc_mr": ("Not carcinogenic", "Carcinogenic"),
    "enzymes": tuple(f"EC class {number}" for number in range(1, 7)),
    "nci1": ("Class 0", "Class 1"),
    "proteins": ("Class 1", "Class 2"),
}


def _load(name: str, progress: Progress | None) -> Task:
    texts = {
        match[2].lower(): content.decode()
        for file, content in download.fetch(name, progress).items()
        if (match := tu.PART.fullmatch(file))
    }
    document = tu.read(texts)
    assert document.graphs and document.graph_of is not None
    columns = dict(document.node_columns)
    codes, kinds = _one_hot(columns.pop("kind"))
    words = _NODE_KINDS[name].split() if name in _NODE_KINDS else range(codes.max() + 1)
    if columns:
        measured = np.column_stack(list(columns.values()))
        kinds = np.hstack([kinds, standardised(measured, np.arange(len(measured)))])
    bonds = document.edge_columns.get("kind")
    graph = Graph.from_edges(
        len(codes),
        np.column_stack([document.sources, document.targets]),
        features=kinds,
        names=[str(words[code]) for code in codes],
        edge_features=bonds and _one_hot(bonds)[1],
    )
    classes = np.array(document.graphs.node_columns["class"], dtype=int)
    return collection_task(
        replace(graph, graph_of=document.graph_of),
        np.unique(classes, return_inverse=True)[1],
        _CLASSES[name],
        edge_kinds=tuple(_EDGE_KINDS.get(name, "").split()),
    )


def _one_hot(cells: list[str]) -> tuple[np.ndarray, np.ndarray]:
    codes = np.array([int(cell.removeprefix("#")) for cell in cells])
    return codes, np.eye(codes.max() + 1, dtype=np.float32)[codes][:, codes.min() :]


DATASETS = tuple(
    Dataset(
        name,
        name.upper(),
        summary,
        f"{authors}; collected by Morris et al. (2020)",
        partial(_load, name),
        downloaded=True,
        recipe=COLLECTION_RECIPE,
    )
    for name, summary, authors in (
        ("mutag", "188 nitro compounds. Predict which cause mutations.", "Debnath et al. (1991)"),
        (
            "ptc_mr",
            "344 molecules. Predict which cause cancer in male rats.",
            "Helma et al. (2001)",
        ),
        (
            "enzymes",
            "600 enzymes, as graphs of their helices, sheets and turns. Predict the kind.",
            "Borgwardt et al. (2005)",
        ),
        (
            "nci1",
            "4,110 molecules. Predict which hold back lung cancer cells. Atoms have codes.",
            "Wale and Karypis (2006)",
        ),
        (
            "proteins",
            "1,113 proteins, as graphs of helices, sheets and turns. Predict which are enzymes.",
            "Dobson and Doig (2003), Borgwardt et al. (2005)",
        ),
    )
)
