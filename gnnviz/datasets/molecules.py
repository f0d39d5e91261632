"""A typed molecule, described as a collection describes its own.

A run file or a saved graph does not say that it holds molecules. Its atoms and bonds show it.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from gnnviz.datasets.task import UNLABELLED, Split, Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs import molecules
from gnnviz.graphs.collection import nodes_of
from gnnviz.graphs.graph import Graph, Matrix, per_graph
from gnnviz.graphs.layout.formula import Formula, formula
from gnnviz.graphs.molecules import ATOM_FEATURES, BONDS, CHARGE, DEGREE, HYDROGENS, Molecule
from gnnviz.params import quoted

MOST_DRAWN = 200  # atoms; RDKit takes seconds to lay out many more
# Built-in molecules that no typed one can be matched with, and why.
UNMATCHED = {"nci1": "atoms have unexplained codes", "mutagenesis": "atoms carry measurements"}

_SYMBOLS = frozenset(
    """* H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As
    Se Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb
    Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk
    Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og""".split()  # noqa: SIM905
)
_NOT_MOLECULES = "A SMILES string cannot be put in the terms of these data, since {}. {}"
_REMEDY = "Train on MUTAG, on PTC_MR or on a table with a SMILES column."


@dataclass(frozen=True, eq=False)
class Scheme:
    """How a collection describes atoms: by ATOM_FEATURES, or by their elements alone."""

    by_element: dict[str, np.ndarray] | None

    @property
    def feature_names(self) -> tuple[str, ...]:
        if self.by_element is None:
            return ATOM_FEATURES
        rows = np.array([*self.by_element.values()])
        named = dict(zip(rows.argmax(axis=1).tolist(), self.by_element, strict=True))
        return tuple(f"element {named.get(column, '?')}" for column in range(rows.shape[1]))


def scheme_of(task: Task) -> Scheme | None:
    found = _scheme(task)
    return found if isinstance(found, Scheme) else None


def typed(task: Task, smiles: str) -> tuple[Task, Formula]:
    """A collection of that one molecule, without a class, that `task`'s networks can read."""
    if isinstance(scheme := _scheme(task), str):
        raise GnnvizError(_NOT_MOLECULES.format(scheme, _REMEDY))
    try:
        molecule = molecules.parsed(smiles)
    except molecules.NoMolecule as fault:
        raise GnnvizError(
            f"{quoted(smiles)} cannot be read as a molecule: {fault}. Type a SMILES string, such "
            "as CCO for ethanol or c1ccccc1 for benzene."
        ) from None
    graph, none = molecules.graph_of(molecule), np.zeros(0, dtype=int)
    if graph.node_count > MOST_DRAWN:
        raise GnnvizError(
            f"This molecule has {graph.node_count:,} atoms. Type one with at most {MOST_DRAWN}."
        )
    if scheme.by_element is not None:
        graph = _by_element(graph, scheme.by_element, task.edge_kinds)
    one = Task(
        replace(graph, graph_of=np.zeros(graph.node_count, dtype=int)),
        np.array([UNLABELLED]),
        task.class_names,
        Split(none, none, none),
        values=None if task.values is None else np.array([np.nan]),
        level="graph",
        graph_names=("Your molecule",),
        edge_kinds=task.edge_kinds,
    )
    return one, formula(molecule, graph)


def formula_of(one: Task, scheme: Scheme) -> Formula:
    """Of one graph of the data, with only what they say: no stereochemistry, for one."""
    from rdkit import Chem

    graph, molecule = one.graph, Chem.RWMol()
    features: Any = _dense(graph.features)
    for node in range(graph.node_count):
        atom = Chem.Atom(graph.name(node))
        if scheme.by_element is None:
            atom.SetNoImplicit(True)
            atom.SetNumExplicitHs(int(features[node, HYDROGENS:CHARGE].argmax()))
            atom.SetFormalCharge(int(features[node, CHARGE].clip(-9, 9)))
        molecule.AddAtom(atom)
    for edge, kind in zip(graph.listed, _kinds(graph, one.edge_kinds)[graph.listed], strict=True):
        order = Chem.BondType.ZERO if kind == "other" else Chem.BondType.names[kind.upper()]
        molecule.AddBond(int(graph.senders[edge]), int(graph.receivers[edge]), order)
    found = formula(_perceived(molecule), graph)
    return found if scheme.by_element is None else replace(found, hydrogens=0 * found.hydrogens)


def novelties(task: Task, one: Task) -> list[str]:
    """What this molecule has and none of those that `task` trains on has."""
    scheme, graph, own = scheme_of(task), task.graph, one.graph
    assert scheme
    nodes = nodes_of(graph, task.split.train)
    seen = abs(graph.features[nodes]).sum(axis=0) > 0
    new = np.flatnonzero((abs(own.features).sum(axis=0) > 0) & ~seen)
    found = [scheme.feature_names[column] for column in new]
    trained = np.isin(graph.receivers, nodes)
    kinds = set(_kinds(own, one.edge_kinds)) - set(_kinds(graph, task.edge_kinds)[trained])
    found += [f"{kind} bonds" for kind in sorted(kinds)]
    parts = [connected_components(each.adjacency)[1] for each in (own, graph)]
    if parts[0].any() and len(np.unique(parts[1][nodes])) == len(task.split.train):
        found.append("parts that no bond joins")
    if own.node_count > np.bincount(graph.graph_of[nodes]).max(initial=0):
        found.append(f"as many as {own.node_count:,} atoms")
    return found


def _scheme(task: Task) -> Scheme | str:
    """Or else why there is none."""
    if task.level != "graph" or task.vocabulary:
        return "they are no collection of molecules"
    return _scheme_of_graph(task.graph, task.edge_kinds)


@per_graph
def _scheme_of_graph(graph: Graph, kinds: tuple[str, ...]) -> Scheme | str:
    if not graph.names or not _SYMBOLS.issuperset(graph.names):
        return "they do not say which element each node is"
    plain = not graph.directed and (graph.weights == 1).all() and graph.senders != graph.receivers
    if not (kinds and set(kinds) <= set(BONDS) and np.all(plain)) or graph.edge_features is None:
        return "they do not say which kind of bond each edge is"
    columns, nodes = molecules.element_columns(graph.names), np.arange(graph.node_count)
    if kinds == BONDS and graph.feature_count == len(ATOM_FEATURES):
        degrees = DEGREE + graph.degrees.clip(max=HYDROGENS - DEGREE - 1)
        if all((graph.features[nodes, place] == 1).all() for place in (columns, degrees)):
            return Scheme(None)
    elements, firsts, element_of = np.unique(graph.names, return_index=True, return_inverse=True)
    if "H" in elements:
        return "they have hydrogens as nodes"
    rows = graph.features[firsts]
    if abs(rows[element_of] - graph.features).sum():
        return "their atoms have features that a SMILES string does not give"
    return Scheme(dict(zip(elements.tolist(), _dense(rows), strict=True)))


def _by_element(graph: Graph, rows: dict[str, np.ndarray], kinds: tuple[str, ...]) -> Graph:
    assert graph.names and graph.edge_features is not None
    if unknown := sorted(set(graph.names) - set(rows)):
        raise GnnvizError(
            f"These data have no {' or '.join(unknown)}, so the network has no input for it. "
            f"Type a molecule made of {', '.join(rows)}."
        )
    if unknown := sorted(set(_kinds(graph, BONDS)) - set(kinds)):
        raise GnnvizError(
            f"This molecule has a kind of bond that the data lack. They have: {', '.join(kinds)}."
        )
    return replace(
        graph,
        features=np.array([rows[element] for element in graph.names]),
        edge_features=graph.edge_features[:, list(map(BONDS.index, kinds))],
    )


def _perceived(molecule: Molecule) -> Molecule:
    """Ready to be drawn, and otherwise as it is: the data's atoms need not obey RDKit's rules."""
    from rdkit import Chem

    molecule.UpdatePropertyCache(strict=False)
    Chem.SetConjugation(molecule)
    Chem.SetHybridization(molecule)
    return molecule


def _kinds(graph: Graph, names: tuple[str, ...]) -> np.ndarray:
    assert graph.edge_features is not None
    return np.array(names)[graph.edge_features.argmax(axis=1)]


def _dense(rows: Matrix) -> np.ndarray:
    return rows.toarray() if isinstance(rows, sparse.csr_array) else rows
