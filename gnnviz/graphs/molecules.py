"""SMILES strings as graphs of atoms and bonds, through RDKit."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph

Molecule = Any  # RDKit's, which is imported only when one is read

LONGEST = 2_000  # characters
MOST_ATOMS = 1_000
MOST_RINGS = 100

# Saved graphs and run files are known for molecules by these columns, so they must never change.
_ELEMENTS = "C N O S F Cl Br I P B Si Se As H Li Na K Mg Ca Al Fe Cu Zn Sn Pt Hg".split()  # noqa: SIM905
ATOM_FEATURES = (
    *(f"element {symbol}" for symbol in _ELEMENTS),
    "another element",
    *(f"degree {count}" for count in range(5)),
    "degree 5 or more",
    *("no hydrogen", "1 hydrogen", "2 hydrogens", "3 hydrogens", "4 hydrogens or more"),
    *("charge", "aromatic", "in a ring"),
)
BONDS = ("single", "double", "triple", "aromatic", "other")
DEGREE, HYDROGENS, CHARGE = map(ATOM_FEATURES.index, ("degree 0", "no hydrogen", "charge"))

_COLUMN_OF = {symbol: column for column, symbol in enumerate(_ELEMENTS)}
_KIND_OF = {kind.upper(): place for place, kind in enumerate(BONDS)}
_EXTENSION = re.compile(r" \|[^|]*\|\Z")  # CXSMILES, which adds coordinates and labels
_FAULTS = {
    "AtomValenceException": "an atom has more bonds than it can have",
    "AtomKekulizeException": "an atom outside any ring is written in lower case",
    "KekulizeException": "an aromatic ring does not add up, as when [nH] is written n",
}


class NoMolecule(GnnvizError):
    """Its text is a clause that says what is wrong with the string."""


def has_rdkit() -> bool:
    return find_spec("rdkit") is not None


def require_rdkit() -> None:
    if not has_rdkit():
        raise GnnvizError(
            'Reading SMILES needs RDKit. Install it with: pip install "gnnviz[molecules]"'
        )


def parsed(smiles: str) -> Molecule:
    """Hydrogens are counted on their atoms, unless they stand alone."""
    require_rdkit()
    from rdkit import Chem, rdBase

    if not (smiles := smiles.strip()):
        raise NoMolecule("it is empty")
    if len(smiles := _EXTENSION.sub("", smiles)) > LONGEST:
        raise NoMolecule(f"it is past the limit of {LONGEST:,} characters")
    # RDKit would read up to that place, and drop the rest without a word.
    if not re.fullmatch(r"[!-~]+", smiles):
        raise NoMolecule("it holds a space or another character that SMILES does not use")
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles, sanitize=False)
        if molecule is None:
            raise NoMolecule("it has an unknown symbol, or a ring or bracket that is not closed")
        atoms = molecule.GetNumAtoms()
        if atoms > MOST_ATOMS:
            raise NoMolecule(f"it is past the limit of {MOST_ATOMS:,} atoms")
        if molecule.GetNumBonds() - atoms + len(Chem.GetMolFrags(molecule)) > MOST_RINGS:
            raise NoMolecule(f"it is past the limit of {MOST_RINGS} rings")
        how: Any = Chem.RemoveHsParameters()
        how.removeIsotopes = how.removeDefiningBondStereo = True
        try:
            if molecule.GetNumHeavyAtoms() < atoms:
                molecule = Chem.RemoveHs(molecule, how, sanitize=False)
            Chem.SanitizeMol(molecule)
        except (ValueError, RuntimeError) as error:
            raise NoMolecule(_FAULTS.get(type(error).__name__, "RDKit refuses it")) from None
    return molecule


class Atoms:
    """Molecules side by side, added one at a time."""

    def __init__(self) -> None:
        self.elements: list[str] = []
        self.sizes: list[int] = []
        self._atoms: list[tuple[int, int, bool, bool]] = []
        self._bonds: list[tuple[int, int, int]] = []

    def add(self, molecule: Molecule) -> None:
        first, size = len(self.elements), molecule.GetNumAtoms()
        self.sizes.append(size)
        for a in map(molecule.GetAtomWithIdx, range(size)):
            self.elements.append(a.GetSymbol())
            self._atoms.append(
                (a.GetTotalNumHs(), a.GetFormalCharge(), a.GetIsAromatic(), a.IsInRing())
            )
        for b in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
            kind = _KIND_OF.get(b.GetBondType().name, len(BONDS) - 1)
            self._bonds.append((first + b.GetBeginAtomIdx(), first + b.GetEndAtomIdx(), kind))

    @property
    def ends(self) -> np.ndarray:
        """[bonds, 2]"""
        return np.array(self._bonds, dtype=np.int64).reshape(-1, 3)[:, :2]

    @property
    def bonds(self) -> np.ndarray:
        """[bonds, BONDS]"""
        return np.eye(len(BONDS))[[kind for _, _, kind in self._bonds]]

    @property
    def features(self) -> np.ndarray:
        """[atoms, ATOM_FEATURES]"""
        count, read = len(self.elements), np.array(self._atoms)
        degrees = np.bincount(self.ends.ravel(), minlength=count)
        features = np.zeros((count, len(ATOM_FEATURES)), dtype=np.float32)
        features[np.arange(count), element_columns(self.elements)] = 1
        features[np.arange(count), DEGREE + degrees.clip(max=HYDROGENS - DEGREE - 1)] = 1
        features[np.arange(count), HYDROGENS + read[:, 0].clip(max=CHARGE - HYDROGENS - 1)] = 1
        features[:, CHARGE:] = read[:, 1:]
        return features


def element_columns(elements: Sequence[str]) -> np.ndarray:
    return np.array([_COLUMN_OF.get(symbol, len(_ELEMENTS)) for symbol in elements])


def graph_of(molecule: Molecule) -> Graph:
    (atoms := Atoms()).add(molecule)
    return Graph.from_edges(
        len(atoms.elements),
        atoms.ends,
        features=atoms.features,
        names=atoms.elements,
        edge_features=atoms.bonds,
    )
