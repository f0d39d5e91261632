"""The Open Graph Benchmark's layout (Hu et al. 2020): tables of numbers in raw/ and split/."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import Choices, Column, Document, Doubt, Mask, items, listed
from gnnviz.loading.formats.arrays import masks
from gnnviz.loading.formats.numbertable import number_table
from gnnviz.params import counted, quoted
from gnnviz.storage import limits

_RAW = re.compile(r"(?:.*/)?([\w-]+)\.csv(?:\.gz)?")
_SPLIT = re.compile(r"(?:.*/)?split/(?:([^/]+)/)?(train|valid|test)\.csv(?:\.gz)?")
_EDGE_LIST = re.compile(r"(.*/)?num-edge-list\.csv(?:\.gz)?")
# In its molecules, each number is the place of a category in a list.
_ATOM = (
    *("element", "chirality", "degree", "charge", "hydrogens", "radicals", "hybridisation"),
    *("aromatic", "in ring"),
)
_BOND = ("bond", "stereo", "conjugated")
_WORDS = {
    "bond": "single double triple aromatic",
    "element": "H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga "
    "Ge As Se Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu "
    "Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U",
}


def recognises(paths: Iterable[str]) -> bool:
    return any(map(_EDGE_LIST.fullmatch, paths))


class _Files:
    def __init__(self, paths: list[str], text_of: Callable[[str], str]) -> None:
        folders = [match[1] or "" for path in paths if (match := _EDGE_LIST.fullmatch(path))]
        if any("relations/" in folder for folder in folders):
            raise GnnvizError(
                "This OGB data set has several kinds of nodes or edges, which is not supported. "
                "Load the edge.csv.gz of one relation."
            )
        if len(folders) > 1:
            raise GnnvizError(f"There are several data sets: {listed(folders)}. Give one alone.")
        self.text_of = text_of
        self.raw = {
            match[1]: path
            for path in paths
            if (match := _RAW.fullmatch(path)) and path[: match.start(1)] == folders[0]
        }

    def table(self, name: str, width: int | None = None, rows: int | None = None) -> np.ndarray:
        """With a `width`, it holds whole numbers. Once read, a file is no longer in `raw`."""
        if name not in self.raw:
            raise GnnvizError(f"The file raw/{name}.csv.gz is missing. Add it.")
        path = self.raw.pop(name)
        table = number_table(self.text_of(path), path, width, bool(width), gaps=not width)
        if rows is not None and len(table) != rows:
            raise GnnvizError(
                f"{path} has {counted(len(table), 'line')}, where num-node-list.csv and "
                f"num-edge-list.csv call for {rows:,}. Give one line for each."
            )
        return table

    def optional(self, name: str, rows: int) -> np.ndarray | None:
        return self.table(name, rows=rows) if name in self.raw else None


def read(paths: list[str], text_of: Callable[[str], str]) -> Document:
    files = _Files(paths, text_of)
    sizes = files.table("num-node-list", 1)[:, 0]
    edge_counts = files.table("num-edge-list", 1, len(sizes))[:, 0]
    if not len(sizes) or sizes.min() < 1 or edge_counts.min() < 0:
        raise GnnvizError("num-node-list.csv must give each graph at least one node.")
    limits.check("nodes", count := int(sizes.sum()))
    limits.check("edges", edge_count := int(edge_counts.sum()))
    ends = files.table("edge", 2, edge_count)
    if (outside := ((ends < 0) | (ends >= sizes.repeat(edge_counts)[:, None])).any(axis=1)).any():
        raise GnnvizError(
            f"Edge {outside.argmax() + 1:,} of edge.csv names a node that its graph lacks. "
            "Nodes count from 0, within each graph."
        )
    ends += (sizes.cumsum() - sizes).repeat(edge_counts)[:, None]
    nodes, edges = _inputs(
        files.optional("node-feat", count), files.optional("edge-feat", edge_count), len(sizes) > 1
    )
    item, height = ("graph", len(sizes)) if "graph-label" in files.raw else ("node", count)
    targets, doubts = _targets(files.optional(f"{item}-label", height), item)
    notes: list[str] = []
    split = _split(paths, text_of, height, item, notes)
    if item == "node" and len(sizes) > 1:
        notes.append(f"Read the {len(sizes):,} graphs side by side, as one.")
    notes += [f"Not read: {listed(list(files.raw.values()))}."] * bool(files.raw)
    document = Document(
        "OGB data set",
        list(map(str, range(count))),
        ends[:, 0],
        ends[:, 1],
        nodes,
        edges,
        directed=False if "bond" in edges else None,
        notes=tuple(notes),
        doubts=doubts,
        roles=Choices(label=next(iter(targets), None)),
    )
    if item == "node":
        roles = replace(document.roles, features=tuple(nodes) if nodes or doubts else None)
        return replace(document, node_columns=nodes | targets, masks=split, roles=roles)
    graphs = items("graph", [f"Graph {n + 1}" for n in range(height)], targets, masks=split)
    return replace(document, graph_of=np.arange(height).repeat(sizes), graphs=graphs)


def _inputs(
    nodes: np.ndarray | None, edges: np.ndarray | None, several: bool
) -> tuple[dict[str, Column], dict[str, Column]]:
    if several and nodes is not None and edges is not None:
        shaped = (nodes.shape[1], edges.shape[1]) == (len(_ATOM), len(_BOND))
        if shaped and all(np.isin(codes, range(120)).all() for codes in (nodes, edges)):
            return _categories(_ATOM, nodes), _categories(_BOND, edges)
    return (
        {} if nodes is None else {"node-feat": nodes},
        {} if edges is None else {"edge_attr": edges},
    )


def _categories(names: tuple[str, ...], table: np.ndarray) -> dict[str, Column]:
    columns = {}
    for name, codes in zip(names, table.astype(int).T.tolist(), strict=True):
        # The mark keeps a code from being taken for a quantity.
        words = _WORDS.get(name, "").split()
        words += [f"#{code}" for code in range(len(words), 120)]
        columns[name] = [words[code] for code in codes]
    return columns


def _targets(table: np.ndarray | None, item: str) -> tuple[dict[str, Column], tuple[Doubt, ...]]:
    name = f"{item}-label"
    if table is None or table.shape[1] == 1:
        return {} if table is None else {name: table[:, 0]}, ()
    said = f"Each {item} has {table.shape[1]:,} targets, of which the first is predicted."
    doubt = Doubt(said, {"label": f"{name} 1"}, {"label": f"{name} 0"})
    return {f"{name} {place}": column for place, column in enumerate(table.T)}, (doubt,)


def _split(
    paths: list[str], text_of: Callable[[str], str], count: int, item: str, notes: list[str]
) -> dict[str, Mask]:
    found = [match for path in sorted(paths) if (match := _SPLIT.fullmatch(path))]
    if len(kinds := list(dict.fromkeys(match[1] for match in found))) > 1:
        notes.append(f"Of the splits {listed(kinds)}, {quoted(kinds[0])} is used.")
    lists = {
        match[2]: number_table(text_of(match[0]), match[0], 1, integers=True)[:, 0]
        for match in found
        if match[1] == kinds[0]
    }
    return masks.read(lists, np.arange(count), item)
