"""Files that other tools wrote."""

import csv
import gzip
from pathlib import Path

import numpy as np
import pytest

from gnnviz.loading.imported import import_file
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
