"""A typed molecule is treated as the data's own are."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import torch
from rdkit import Chem
from torch_geometric.nn import GINEConv, global_add_pool

import gnnviz
from gnnviz.datasets import molecules
from gnnviz.datasets.edits import Edits, edited
from gnnviz.errors import GnnvizError
from gnnviz.figures.focus import Focus
from gnnviz.loading.imported import import_file
from gnnviz.saving.exported import export

STRINGS = ["CCO", "c1ccccc1O", "CC(=O)[O-].[Na+]", "C", "N#Cc1cc[nH]c1", "F/C=C\\Cl", "CCN", "CCCl"]
TABLE = "smiles,logp\n" + "".join(f"{s},{10 * n}.5\n" for n, s in enumerate(STRINGS))
# Saved from TABLE. If atoms got other features, it would no longer be known for molecules.
RELEASED = Path(__file__).parents[1] / "released" / "molecules-v2.json"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    (path := tmp_path_factory.mktemp("molecules") / "logp.csv").write_text(TABLE)
    return path


@pytest.fixture(scope="module")
def result(file):
    return gnnviz.train(file, "gin", epochs=3)


@pytest.mark.parametrize("model", ["gcn", "mpnn", "neural-fp"])
def test_a_typed_row_gets_that_rows_prediction_however_it_is_spelled(file, model):
    result = gnnviz.train(file, model, epochs=2)
    for string, predicted in zip(STRINGS, result.predictions, strict=True):
        (other,) = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(string), 1, randomSeed=1)
        shown = result.show("influence", smiles=other).data["outputs"]
        assert shown == pytest.approx([predicted], rel=1e-4, abs=1e-4)


def test_sway_is_the_slope_of_the_number_as_an_atoms_features_grow(result):
    network = result._network(None).double()
    task, _ = molecules.typed(network.task, "NCC(=O)O")
    sway, step = result.show("influence", smiles="NCC(=O)O").data["sway"], 2**-14
    for atom, row in enumerate(task.graph.features):
        grown = {(atom, int(c)): float(row[c]) * (1 + step) for c in np.flatnonzero(row)}
        after = network.on(edited(task, Edits(features=grown))[0]).predictions
        slope = (after - network.on(task).predictions)[0] / step
        assert sway[atom] == pytest.approx(slope, rel=1e-3, abs=1e-3)
    assert np.abs(sway).max() > 0.1


def test_run_files_and_saved_graphs_are_known_for_molecules(result, tmp_path):
    result.save(tmp_path / "run.gnnviz")
    opened = gnnviz.open_run(tmp_path / "run.gnnviz")
    sways = [each.show("influence", smiles="CCCO").data["sway"] for each in (result, opened)]
    assert np.array_equal(*sways)
    task = import_file(TABLE.encode()).task
    saved = [export(task, kind)[1] for kind in ("csv", "graphml")]
    for content in (*saved, RELEASED.read_bytes()):
        again = import_file(content).task
        typed, own = molecules.typed(again, STRINGS[4])[0].graph, again.only(4).graph
        assert np.array_equal(typed.features, own.features)
        assert np.array_equal(typed.edge_features, own.edge_features)


def test_a_watched_model_that_reads_bonds_gets_them_in_order(file):
    class Bonded(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layer = GINEConv(torch.nn.Linear(41, 1), edge_dim=5)

        def forward(self, x, edge_index, edge_attr, batch):
            return global_add_pool(self.layer(x, edge_index, edge_attr), batch)

    torch.manual_seed(0)
    watched = gnnviz.watch(Bonded(), file)
    for string, predicted in zip(STRINGS, watched.predictions, strict=True):
        shown = watched.show("influence", smiles=string).data["outputs"]
        assert shown == pytest.approx([predicted], abs=1e-5)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("view", ["equation", "influence", "picture", "what-if"])
def test_every_view_of_one_node_takes_it(result, view):
    assert result.show(view, smiles="[Na+].[Cl-]", node="Cl")._payload.values["title"] == "Node Cl"


def test_what_no_training_molecule_has_is_said(result):
    warning = result.show("influence", smiles="BrCCCCCCCCC")._payload.values["warning"]
    assert "No training molecule has: element Br, as many as 10 atoms." in warning


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"smiles": "aspirin"}, "'aspirin' cannot be read as a molecule"),
        ({"smiles": "CC O"}, "a space"),
        ({"smiles": ""}, "it is empty"),
        ({"smiles": "c1ccnc1"}, r"\[nH\]"),
        ({"smiles": "C" * 201}, "at most 200"),
        ({"smiles": ["C"]}, "one string"),
        ({"smiles": "C", "item": 0}, "not both"),
    ],
)
def test_refusals(result, options, words):
    with pytest.raises(GnnvizError, match=words):
        result.show("influence", **options)


def test_mutag_takes_its_own_molecules_and_says_what_it_cannot_take(load_task):
    def plain(graph):
        found = nx.Graph()
        found.add_nodes_from((n, {"x": row.tolist()}) for n, row in enumerate(graph.features))
        edges = zip(graph.senders, graph.receivers, graph.edge_features, strict=True)
        found.add_edges_from((a, b, {"x": row.tolist()}) for a, b, row in edges)
        return found

    task = load_task("mutag")
    typed = molecules.typed(task, "N#Cc1ccc2c(c1)Cc1cc([N+](=O)[O-])ccc12")[0]
    assert nx.is_isomorphic(
        plain(typed.graph), plain(task.only(19).graph), dict.__eq__, dict.__eq__
    )
    assert Focus.on(task, 0).formula.kinds.count("double") == 8  # nitrophenanthrene
    salt, formula = molecules.typed(task, "C[O-].[NH4+]")
    assert molecules.novelties(task, salt) == ["parts that no bond joins"]
    assert np.linalg.norm(formula.points[:2] - formula.points[2], axis=1).min() > 1.5
    with pytest.raises(GnnvizError, match="have no S"):
        molecules.typed(task, "CCS")
    for other, words in (("karate", "no collection"), ("toy-bond-count", "cannot be put")):
        with pytest.raises(GnnvizError, match=words):
            molecules.typed(load_task(other), "CC")


def test_a_typed_double_bond_keeps_its_geometry(result):
    def apart(string):
        points = result.show("influence", smiles=string).data["points"]
        return np.linalg.norm(points[0] - points[3])

    assert [apart("C/C=C\\C"), apart("C/C=C/C")] == pytest.approx([2, 7**0.5], abs=0.01)
