"""Files that other tools wrote."""

import csv
import gzip
from pathlib import Path

import numpy as np
import pytest

from gnnviz.errors import GnnvizError
from gnnviz.loading import Choices
from gnnviz.loading.imported import import_file
from gnnviz.loading.sources import read_source
from tests.formats.loading import classes, dense, edges, load

FOLDER = Path(__file__).parents[3] / "shared" / "graph-files"


def expectations():
    for folder in (FOLDER, FOLDER / "small"):
        if not folder.is_dir():
            yield pytest.param(folder, None, id=folder.name)
            continue
        rows = (folder / "expected.tsv").read_text(encoding="utf-8").splitlines()
        for row in csv.DictReader(rows, delimiter="\t"):
            yield pytest.param(folder, row, id=row["file"])


@pytest.fixture
def sample(unavailable):
    def read(name, folder=FOLDER):
        if not folder.is_dir():
            unavailable(f"There are no sample files in {folder}.")
        return (folder / name).read_bytes()

    return read


@pytest.mark.parametrize(("folder", "expected"), list(expectations()))
def test_counts(folder, expected, sample):
    data = sample(expected["file"] if expected else "", folder)
    table = expected.get("node_table", "-")
    nodes = None if table == "-" else sample(table)
    imported = import_file(data, nodes=nodes)
    receipt = imported.receipt
    assert not receipt.doubts
    found = {
        "nodes": str(receipt.nodes),
        "undirected_pairs": str(receipt.undirected_pairs),
        "edges_stored": str(receipt.edges_stored),
        "directed": "yes" if receipt.directed else "no",
        "class_attribute": receipt.choices.label or "-",
    }
    assert {key: found[key] for key in found if key in expected} == {
        key: expected[key] for key in found if key in expected
    }

    # A form sends the choices in effect back; neither they nor gzip may change the result.
    again = import_file(gzip.compress(data, 1), nodes=nodes, choices=receipt.choices)
    assert again.receipt.choices == receipt.choices
    assert again.task.graph.fingerprint == imported.task.graph.fingerprint
    assert np.array_equal(again.task.targets, imported.task.targets)


def tasks():
    for folder in (FOLDER / "tasks", FOLDER / "tasks" / "real"):
        if not folder.is_dir():
            yield pytest.param(folder, None, id=folder.name)
            continue
        rows = (folder / "expected.tsv").read_text(encoding="utf-8").splitlines()
        for row in csv.DictReader(rows, delimiter="\t"):
            name = Path(row["file" if row["node_table"] == "-" else "node_table"]).name
            yield pytest.param(folder, row, id=name)


def parts(imported):
    return list(map(len, imported.task.split.parts().values()))


def used(imported):
    return imported.receipt.choices


def total_weight(imported):
    return sum(edges(imported).values())


def names(imported):
    return imported.task.graph.names


RING = {
    "0-1",
    "1-2",
    "2-3",
    "3-4",
    "4-5",
    "0-5",
    "5-6",
    "6-7",
    "7-8",
    "8-9",
    "10-9",
    "10-11",
    "11-6",
}
# The column right_reading of expected.tsv, where the counts do not already show it.
READINGS = {
    "labels-no-header.txt": lambda i: classes(i) == {str(n): str(n // 6) for n in range(12)},
    "labels-one-per-line.txt": lambda i: classes(i) == {str(n): str(n // 6) for n in range(12)},
    "is-fraud.csv": lambda i: used(i).label == "is_fraud",
    "one-hot-only.csv": lambda i: used(i).features == ("f",) and classes(i)["0"] == "0",
    "one-hot-beside-class.csv": lambda i: used(i).features == ("f",),
    "sage-G.json": lambda i: parts(i) == [8, 2, 2],
    "pandas-unnamed-nodes.csv": lambda i: classes(i)["0"] == "red",
    "no-id-nodes.csv": lambda i: (
        [classes(i)[str(n + 1)] for n in range(12)] == ["red"] * 6 + ["blue"] * 6
    ),
    "pandas-filtered-index.csv": lambda i: set(edges(i)) == RING,
    "customers-vendors.csv": lambda i: total_weight(i) == 17,
    "tx-unknown.csv": lambda i: list(classes(i).values()).count(None) == 4,
    "is-train.csv": lambda i: parts(i) == [8, 0, 4],
    "triples-numeric-ids.tsv": lambda i: used(i).relation == "column 2",
    "temporal-ts.csv": lambda i: i.receipt.tables[0].roles["ts"] == "time",
    "r-1e5-nodes.csv": lambda i: classes(i)["100000"] == "red",
    "nodes.csv": lambda i: set(edges(i)) == RING,
    "edge-index-2xE.csv": lambda i: set(edges(i)) == RING,
    "edge-index.npy": lambda i: set(edges(i)) == RING,
    "adjacency-list.csv": lambda i: set(edges(i)) == {"a-b", "b-c", "b-d", "c-d"},
    "smiles.csv": lambda i: i.receipt.graphs == 6,
    "cytoscape-edges.csv": lambda i: "G0-G1" in edges(i),
    "multi-target.sif": lambda i: (
        set(edges(i)) == {"GB-GC", "GB-GD", "GB-GE", "GC-GF"} and "GA" in names(i)
    ),
    "tuple-nodes.txt": lambda i: total_weight(i) == 6 and "(0, 1)" in names(i),
    "j_cy_group.json": lambda i: used(i).label == "group" and "nodes" not in i.task.class_names,
    "d_strict.dot": lambda i: 3 in edges(i).values(),
    "g_latin1.graphml": lambda i: "Łódź" in names(i),
    "g_port.graphml": lambda i: classes(i)["a"] == "red",
    "nx_karate.net": lambda i: used(i).label == "club",
    "w_error.xlsx": lambda i: not any(name.startswith("#") for name in names(i)),
    "FreeSolv_SAMPL.csv": lambda i: (
        (i.receipt.graphs, used(i).label) == (642, "expt") and "calc" not in used(i).features
    ),
    "minesweeper.npz": lambda i: i.task.fold_count == 10,
    "german.csv": lambda i: used(i).label == "GoodCustomer" and i.task.class_names == ("-1", "1"),
    "ogbg_molbace": lambda i: parts(i) == [1210, 151, 152],
    "out1_node_feature_label.txt": lambda i: i.receipt.features == 1703,
}
REFUSED = {"guess.gdf": "GDF.*export it", "multi-label.csv": "Several classes.*not supported"}


@pytest.mark.parametrize(("folder", "expected"), list(tasks()))
def test_tasks(folder, expected, unavailable, request):
    if expected is None or not (folder / expected["file"]).exists():
        unavailable(f"The sample files are not in {folder}.")
    name, table = request.node.callspec.id, expected["node_table"]
    source = read_source(
        folder / expected["file"], None if table == "-" else folder / table, Choices()
    )
    if name in REFUSED:
        assert expected["may_ask"] == "yes"
        with pytest.raises(GnnvizError, match=REFUSED[name]):
            source.load()
        return
    imported = source.load()
    receipt, choices = imported.receipt, used(imported)
    found = {
        "nodes": receipt.nodes,
        "undirected_pairs": receipt.undirected_pairs,
        "classes": "number" if choices.regression else receipt.classes * bool(choices.label),
        "features": receipt.features * bool(choices.features),
        "weighted": "yes" if choices.weight else "no",
    }
    checked = [key for key in found if expected[key] != "-"]
    assert {key: str(found[key]) for key in checked} == {key: expected[key] for key in checked}
    assert expected["may_ask"] == "yes" or not receipt.doubts
    assert name not in READINGS or READINGS[name](imported)


@pytest.mark.parametrize(
    ("name", "position"),
    [
        ("yed-create-model.graphml", (418 + 98 / 2, -(259 + 32 / 2))),
        ("gephi-quakers.graphml", (74.20926, -414.67795)),
        ("lesmis-1.1.gexf", (132.3315, -245.4011)),
        ("USAir97.net", (0.4407, -0.0910)),
        ("galFiltered.cyjs", (829.0592258, 951.6340388)),
    ],
)
def test_positions_are_kept_with_y_upwards_and_are_no_features(name, position, sample):
    imported = load(sample(name))
    assert imported.task.graph.positions[0] == pytest.approx(position)
    assert imported.receipt.choices.features == ()


def test_small_files_give_their_values(sample):
    def small(name):
        return load(sample(f"small/{name}"))

    assert classes(small("unnamed-key.graphml")) == {"p": "red", "q": "blue"}
    assert dense(small("float-list.gexf").task.graph.features).tolist() == [[0.5, 1.5], [2, 3]]
    assert small("chinese-label.gml").task.graph.names == ("节点", "8")
    assert edges(small("two-sections.net")) == {"p>q": 1, "q>p": 1}
    assert edges(small("quoted.csv")) == {"p-q": 1, "q-r, junior": 1}
    assert small("text-ids.csv").task.graph.names == ("NA", "007", "7", "null")
    assert edges(small("title-row.csv")) == {"p-q": 0.5, "q-r": 1.25}
    assert edges(small("negative-weight.txt")) == {"p-q": 1, "q-r": -2}
    assert small("markup-names.csv").task.graph.names == ("<b>bold</b>", "a href</script>", "=1+1")
