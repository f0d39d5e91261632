"""A molecule's skeletal formula, laid out by RDKit."""

from dataclasses import dataclass

import numpy as np

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.layout.arrange import layout
from gnnviz.graphs.molecules import Molecule

_BOND_LENGTH = 1.5  # in RDKit's coordinates
# RDKit's time grows fast with their number, and a ring of n rings has 2ⁿ ways round.
_MOST_CYCLES = 300
_GAP, _WIDEST_ROW = 1.7, 18  # in bonds
_WEDGES = {"BEGINWEDGE": "wedge", "BEGINDASH": "hash"}


@dataclass(frozen=True, eq=False)
class Formula:
    points: np.ndarray  # [atoms, 2], y upwards, with bonds about 1 long
    hydrogens: np.ndarray  # [atoms]
    charges: np.ndarray  # [atoms]
    ends: np.ndarray  # [bonds, 2]; a wedge widens from the first
    kinds: tuple[str, ...]  # "single", "double", "triple", "aromatic", "wedge", "hash" or another
    sides: np.ndarray  # [bonds]: a second stroke goes to the left (1), the right (−1) or neither


def formula(molecule: Molecule, graph: Graph) -> Formula:
    """`graph` is the same molecule. Aromatic rings alternate, if there is a way."""
    from rdkit import Chem, rdBase
    from rdkit.Chem import rdDepictor

    drawn = Chem.Mol(molecule)
    with rdBase.BlockLogs():
        if len(Chem.GetSymmSSSR(drawn)) > _MOST_CYCLES:
            points = layout(graph).astype(float)
            points /= np.median(np.linalg.norm(np.diff(points[graph.pairs], axis=1), axis=2))
        else:
            Chem.AssignStereochemistry(drawn, cleanIt=True, force=True)
            rdDepictor.Compute2DCoords(drawn, useRingTemplates=True)
            rdDepictor.StraightenDepiction(drawn)
            points = drawn.GetConformer().GetPositions()[:, :2] / _BOND_LENGTH
            Chem.KekulizeIfPossible(drawn, clearAromaticFlags=True)
            Chem.WedgeMolBonds(drawn, drawn.GetConformer())
    points = _apart(points, Chem.GetMolFrags(drawn))
    atoms, bonds = list(drawn.GetAtoms()), list(drawn.GetBonds())
    ends = np.array([(b.GetBeginAtomIdx(), b.GetEndAtomIdx()) for b in bonds], int).reshape(-1, 2)
    return Formula(
        points,
        np.array([atom.GetTotalNumHs() for atom in atoms]),
        np.array([atom.GetFormalCharge() for atom in atoms]),
        ends,
        tuple(_WEDGES.get(b.GetBondDir().name, b.GetBondType().name.lower()) for b in bonds),
        _sides(points, ends, drawn, graph),
    )


def _apart(points: np.ndarray, parts: tuple[tuple[int, ...], ...]) -> np.ndarray:
    """A salt's ions in rows. RDKit leaves no room between them for their letters."""
    placed, x, y = points.copy(), 0.0, 0.0
    height = max(np.ptp(points[list(part), 1]) for part in parts) + _GAP
    for part in map(list, parts):
        low, high = points[part].min(axis=0), points[part].max(axis=0)
        placed[part] += x - low[0], y - (low[1] + high[1]) / 2
        if (x := x + high[0] - low[0] + _GAP) > _WIDEST_ROW:
            x, y = 0, y - height
    return placed


def _sides(points: np.ndarray, ends: np.ndarray, drawn: Molecule, graph: Graph) -> np.ndarray:
    """Into a ring, if it can be into one of six. Along a chain, to where the neighbours are."""
    plane, ring_of = points @ [1, 1j], dict[int, np.ndarray]()
    rings = zip(drawn.GetRingInfo().AtomRings(), drawn.GetRingInfo().BondRings(), strict=True)

    def unsaturated(bonds: tuple[int, ...]) -> float:
        return np.mean([drawn.GetBondWithIdx(bond).GetBondTypeAsDouble() for bond in bonds])

    for atoms, bonds in sorted(rings, key=lambda r: (len(r[0]) == 6, unsaturated(r[1]))):
        ring_of |= dict.fromkeys(bonds, np.array(atoms))
    sides = np.zeros(len(ends), dtype=int)
    for bond, (first, second) in enumerate(ends.tolist()):
        if bond in ring_of or graph.degrees[[first, second]].min() > 1:
            near = ring_of.get(bond, graph.senders[np.isin(graph.receivers, (first, second))])
            across = ((plane[near] - plane[first]) * (plane[second] - plane[first]).conj()).imag
            sides[bond] = 1 if across.sum() > -1e-6 else -1
    return sides
