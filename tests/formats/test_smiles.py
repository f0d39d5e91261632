"""Tables of molecules, under the headings that MoleculeNet's have."""

from itertools import pairwise

import numpy as np
import pytest
from rdkit import Chem

from gnnviz.errors import GnnvizError
from gnnviz.graphs import molecules
from gnnviz.loading import Choices, read
from gnnviz.loading.imported import import_file
from gnnviz.storage import limits

STRINGS = ["CCO", "c1ccccc1", "CC(=O)[O-].[Na+]", "C", "N#Cc1cc[nH]c1", "F/C=C\\Cl"]
SIZES = [3, 6, 5, 1, 7, 4]
ESOL = (
    "Compound ID,ESOL predicted log solubility in mols per litre,Minimum Degree,Molecular Weight,"
    "Number of Rings,measured log solubility in mols per litre,smiles"
)


def table(heading, row, strings=STRINGS):
    rows = [row.format(s=s, n=n + 1, bit=n % 2, other=n // 3) for n, s in enumerate(strings)]
    return "\n".join([heading, *rows]).strip() + "\n"


def load(text, nodes=None, encoding="utf-8", **choices):
    beside = nodes and nodes.encode()
    return import_file(text.encode(encoding), nodes=beside, choices=Choices(**choices))


@pytest.mark.parametrize(
    ("heading", "row", "label", "first", "numbers"),
    [
        (ESOL, "Drug {n},-{n}.1,{bit},{n}0.5,{other},-{n}.5,{s} ", "measured log", "Drug 1", True),
        ("num,name,p_np,smiles", '{n},"a, {n}",{bit},{s}', "p_np", "a, 1", False),
        ("NR-AR,SR-p53,mol_id,smiles", "{bit},{other},TOX{n},{s}", "NR-AR", "TOX1", False),
        ("smiles,activity,HIV_active", "{s},C{bit},{bit}", "HIV_active", "CCO", False),
        ("mol,CID,Class,pIC50", "{s},BACE_{n},{bit},{n}.2", "Class", "BACE_1", False),
        ("CMPD_CHEMBLID,exp,smiles", "CHEMBL{n},{n}.54,{s}", "exp", "CHEMBL1", True),
        ("smiles,target", "{s},{bit}", "target", "CCO", False),
        ("Our assay, May 2020\n\nSMILES;logP", "{s};-{n},5", "logP", "CCO", True),
        ("Canonical_Smiles\tName\tActive", "{s}\tx{n}\t{bit}", "Active", "x1", False),
        ("Verbindung|Wirkung", "{s}|{bit}", "Wirkung", "CCO", False),
        ("", "{s} {bit}", "column 2", "CCO", False),
        ("", "{s}\tdrug-{n}\t{n}.5", "column 3", "drug-1", True),
    ],
)
def test_published_layouts(heading, row, label, first, numbers):
    found = load(table(heading, row))
    task = found.task
    assert np.bincount(task.graph.graph_of).tolist() == SIZES
    assert found.receipt.choices.label.startswith(label)
    assert (task.graph_name(0), task.values is not None) == (first, numbers)
    assert task.graph.feature_count == len(molecules.ATOM_FEATURES)


@pytest.mark.parametrize(("encoding", "end"), [("cp1252", "\r\n"), ("utf-16", "\r")])
def test_encodings_and_line_endings(encoding, end):
    task = load(table("name,smiles,y", "é{n},{s},{bit}").replace("\n", end), None, encoding).task
    assert task.graph_names == tuple(f"é{n}" for n in range(1, 7))


def test_a_smi_file_with_spaces_in_names_or_with_its_targets_apart():
    text = table("", "{s} drug{n} {bit}").replace("drug3", "sodium acetate salt")
    task = load(text).task
    assert (task.graph_name(2), task.targets.tolist()) == ("sodium acetate salt", [0, 1] * 3)
    names = table("", "{s} drug{n}")
    with pytest.raises(GnnvizError, match="Add a label"):
        load(names)
    apart = "Name,Class\n" + "".join(f"drug{n},{int(n > 2)}\n" for n in (6, 5, 4, 2, 1))
    assert load(names, apart).task.targets.tolist() == [0, 0, -1, 1, 1, 1]


@pytest.mark.parametrize("name", ["time", "color"])
def test_the_only_other_column_is_the_target_whatever_its_name(name):
    assert load(table(f"smiles,{name}", "{s},{bit}")).receipt.choices.label == name


def test_several_assays_with_gaps():
    text = table("NR-AR,SR-p53,smiles", "{bit},{other},{s}").replace("\n1,0,", "\n,0,")
    (doubt,) = load(text).receipt.doubts
    assert doubt.other == {"label": "SR-p53"}
    task = load(text).task
    assert task.targets.tolist() == [0, -1, 0, 1, 0, 1]
    assert all(1 not in part for part in task.split.parts().values())
    assert load(text, label="sr-p53").task.targets.tolist() == [0, 0, 0, 1, 1, 1]


def test_atoms_and_bonds_are_those_that_rdkit_finds_whatever_else_is_in_the_table():
    strings = [*STRINGS, "[H]OC([2H])([H])[N+](=O)[O-]", "[U+4]", "FS(F)(F)(F)(F)F"]
    task = load(table("smiles,y", "{s},{bit}", strings)).task
    for item, string in enumerate(strings):
        graph = task.only(item).graph
        molecule = Chem.RemoveAllHs(Chem.MolFromSmiles(string))
        for atom, row in zip(molecule.GetAtoms(), graph.features, strict=True):
            named = dict(zip(molecules.ATOM_FEATURES, row, strict=True))
            symbol, degree = atom.GetSymbol(), atom.GetDegree()
            assert named.pop("another element" if symbol == "U" else f"element {symbol}")
            assert named.pop("degree 5 or more" if degree > 4 else f"degree {degree}")
            assert named.pop([n for n in named if "hydrogen" in n][atom.GetTotalNumHs()])
            rest = [named.pop(name) for name in ("charge", "aromatic", "in a ring")]
            assert rest == [atom.GetFormalCharge(), atom.GetIsAromatic(), atom.IsInRing()]
            assert not any(named.values())
        orders = np.zeros((graph.node_count,) * 2)
        orders[graph.senders, graph.receivers] = graph.edge_features @ [1, 2, 3, 1.5, 0]
        assert np.array_equal(orders, Chem.GetAdjacencyMatrix(molecule, useBO=True))
    ions = load("smiles,y\n[Na+].[Cl-],1\n[K+],0\n").task
    assert (ions.graph.names, len(ions.graph.senders)) == (("Na", "Cl", "K"), 0)


def test_faulty_strings_are_counted_with_their_lines(capfd):
    faulty = ["C1CC", "CC O", "", "CN(C)(C)C", "CCÖ", "C" * 1001, "C" * 2001]
    found = load(table("smiles,y", "{s},{bit}", [*STRINGS, *faulty, "CCN"]))
    notes = "\n".join(found.receipt.notes)
    assert found.task.targets.tolist() == [0, 1, 0, 1, 0, 1, 1]
    for words in ("7 of the 14 rows", "line 8, 'C1CC'", "lines 9, 12, such as", "line 11, 'CN("):
        assert words in notes
    assert all(words in notes for words in ("1,000 atoms", "2,000 characters", "it is empty"))
    assert capfd.readouterr().err == ""
    headless = load(table("", "{s},{bit}", ["C1CC", *STRINGS]))
    assert "Left out line 1, 'C1CC'" in "\n".join(headless.receipt.notes)


def test_too_many_atoms_and_no_rdkit(monkeypatch):
    text = table("smiles,y", "{s},{bit}")
    monkeypatch.setitem(limits.LIMITS, "nodes", 20)
    with pytest.raises(GnnvizError, match=r"Line 6: .* 20 atoms .* first 4 rows"):
        load(text)
    monkeypatch.setattr(molecules, "has_rdkit", lambda: False)
    with pytest.raises(GnnvizError, match=r"pip install .gnnviz\[molecules\]"):
        load(text)


@pytest.mark.parametrize(
    "words",
    [
        "NO CO IN SC CON SON COP SIP BIN",
        "Bob Nico Cos Con Sop Isis",
        "C N O S F Cl Br",
        "C1 C2 C11 C22 N3 S1010",
        "B BB BBB C CC CCC",
        "I II III CI CC CCI",
        "B(1) C(2) N(a) C-1 S.O.S. I.O.",
    ],
)
@pytest.mark.parametrize("heading", ["", "name,friend", "structure,mol"])
def test_words_are_no_molecules(words, heading):
    names = words.split()
    rows = [f"{name},{other}x" for name, other in zip(names, names[::-1], strict=True)]
    assert read("\n".join([heading, *rows]).encode()).graphs is None


def test_a_network_of_molecules_or_of_smiling_people_is_one_graph():
    pairs = "".join(f"{a},{b}\n" for a, b in pairwise(STRINGS))
    for heading in ("", "source,target\n", "smiles1,smiles2\n"):
        assert len(read((heading + pairs).encode()).ids) == 6
    assert read(b"who,whom,smiles\nann,bob,NO\nbob,cy,YES\ncy,di,often\n").graphs is None
    beside = table("id,smiles,class", "{n},{s},{bit}")
    assert load("source,target\n1,2\n2,3\n4,5\n5,6\n", beside).task.level == "node"
