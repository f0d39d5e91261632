"""Zips of many graphs, and edge columns as classes."""

import io
import zipfile

import networkx as nx
import numpy as np
import pytest

from gnnviz import datasets
from gnnviz.saving.exported import WRITERS, export
from gnnviz.storage import limits
from tests.formats.loading import dense, load, notes, refusal

TU = {
    "X/X_A.txt": "1, 2\n2, 1\n3, 4\n4, 3\n4, 5\n5, 4\n",
    "X/X_graph_indicator.txt": "1\n1\n2\n2\n2\n3\n",
    "X/X_graph_labels.txt": "1\n-1\n1\n",
    "X/X_node_labels.txt": "0\n1\n0\n0\n2\n1\n",
    "X/X_edge_labels.txt": "0\n0\n1\n1\n0\n0\n",
    "X/README.txt": "About.",
}
FILES = {"g1.csv": "a,b\n", "g2.csv": "a,b\nb,c\n", "g10.csv": "a,b\nb,c\nc,d\n"}
LABELS = "file,class\ng1.csv,short\ng10.csv,long\ng2.csv,long\n"
EXPECTED = {"g1": (2, 1, "short"), "g2": (3, 2, "long"), "g10": (4, 3, "long")}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def contents(task):
    """Each graph's nodes, edges and answer."""
    answers = (
        task.values
        if task.values is not None
        else np.array([*task.class_names, None])[task.targets]
    )
    return {
        task.graph_name(n): (graph.node_count, len(graph.listed), answer)
        for n, answer in enumerate(answers.tolist())
        if (graph := task.only(n).graph)
    }


@pytest.mark.parametrize(
    "altered",
    [
        lambda name, text: (name, text),
        lambda name, text: (name.lower(), text.replace("\n", "\r\n") + "\r\n"),
        lambda name, text: (name.removeprefix("X/X_"), text.replace(", ", "\t")),
        lambda name, text: (
            name.replace("/", "\\"),
            ("\n" + text.replace(", ", ";")).encode("utf-16"),
        ),
        lambda name, text: (name, "\ufeff" + text.replace(", ", " ").rstrip()),
    ],
)
def test_tu_files_read_alike_however_they_were_saved(altered):
    files = dict(altered(*entry) for entry in TU.items()) | {"__MACOSX/X/._X_A.txt": b"\0\5"}
    task = load(zipped(files)).task
    assert contents(task) == {
        "Graph 1": (2, 1, "1"),
        "Graph 2": (3, 2, "-1"),
        "Graph 3": (1, 0, "1"),
    }
    assert (task.level, task.graph.directed) == ("graph", False)
    assert task.graph.names == tuple("010021")
    np.testing.assert_array_equal(dense(task.graph.features), np.eye(3)[[0, 1, 0, 0, 2, 1]])
    assert task.graph.edge_features[task.graph.listed].argmax(axis=1).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("part", "text", "cause"),
    [
        ("A", "0, 1\n1, 0\n", "Nodes count from 1"),
        ("A", "2, 3\n", "joins two graphs"),
        ("A", "1, 2\n2, x\n", "X_A.txt: Line 2"),
        ("graph_labels", "1\n2\n", "2 lines for 3 graphs"),
        ("graph_indicator", "1\n1\n3\n3\n3\n4\n", "no gap"),
        ("graph_indicator", None, "X_graph_indicator.txt is missing"),
        ("graph_labels", None, "Add a label for each graph"),
    ],
)
def test_a_broken_tu_collection_names_its_fault(part, text, cause):
    files = TU | {f"X/X_{part}.txt": text}
    assert cause in refusal(zipped({name: text for name, text in files.items() if text}))


@pytest.mark.parametrize(
    "labels",
    [
        LABELS,
        LABELS.replace(",", ";").replace("\n", "\r\n\r\n"),
        LABELS.replace(".csv", "").replace("g1", "G1"),
        LABELS.removeprefix("file,class\n"),
        "My molecules\n\n" + LABELS,
        "Activity\tName\nshort\tg1\nlong\tg10\nlong\tg2\n",
        ",file,class\n0,g1.csv,short\n1,g10.csv,long\n2,g2.csv,long\n",
    ],
)
def test_a_label_table_joins_by_name_inside_the_zip_or_beside_it(labels):
    inside = {f"set/{name}": text for name, text in (FILES | {"labels.csv": labels}).items()}
    assert contents(load(zipped(inside)).task) == EXPECTED
    assert contents(load(zipped(FILES), labels).task) == EXPECTED


def test_atoms_in_graph_files_become_names_and_features():
    files = {"y.csv": "name,energy\nwater,-1.5\nozone,0.25\n"}
    for name, atoms in {"water": "HOH", "ozone": "OOO"}.items():
        graph = nx.path_graph(3)
        nx.set_node_attributes(graph, dict(enumerate(atoms)), "element")
        files[f"{name}.graphml"] = "\n".join(nx.generate_graphml(graph))
    task = load(zipped(files), regression=True).task
    assert contents(task) == {"ozone": (3, 2, 0.25), "water": (3, 2, -1.5)}
    assert task.graph.names == tuple("OOOHOH")
    assert dense(task.graph.features).sum(axis=0).tolist() == [2, 4]


def test_what_the_table_and_the_zip_do_not_share_is_said():
    loaded = load(zipped(FILES), LABELS.replace("g2.csv", "g3.csv"))
    assert contents(loaded.task) == EXPECTED | {"g2": (3, 2, None)}
    assert "lacks 1 graph of the table: 'g3.csv'" in notes(loaded)
    assert "lacks 1 file: 'g2.csv'" in notes(loaded)


def test_faulty_zips_say_what_to_do(monkeypatch):
    whole = FILES | {"labels.csv": LABELS}
    assert "Add labels.csv" in refusal(zipped(FILES))
    assert "Keep one row" in refusal(zipped(FILES), LABELS + "g1.csv,long\n")
    assert "g2.csv" in refusal(zipped(whole | {"g2.csv": "<graphml"}))
    assert "Pack it again" in refusal(zipped(whole)[:-40])
    monkeypatch.setitem(limits.LIMITS, "bytes when unpacked", 1000)
    assert "past the limit" in refusal(zipped(whole | {"g2.csv": "a,b\n" * 1000}))


def edge_classes(task):
    graph, names = task.graph, [*task.class_names, None]
    ends = zip(graph.senders[graph.listed], graph.receivers[graph.listed], strict=True)
    return {
        "".join(map(graph.name, pair)): names[target]
        for pair, target in zip(ends, task.targets, strict=True)
    }


def test_an_edge_column_becomes_the_class_and_no_input():
    text = "source,target,Kind\nc,b,foe\na,b,friend\nb,a,friend\nc,d,\nd,a,foe\n"
    task = load(text, edge_class="kind", directed=False).task
    found = {"".join(sorted(pair)): kind for pair, kind in edge_classes(task).items()}
    assert found == {"bc": "foe", "ab": "friend", "cd": None, "ad": "foe"}
    assert (task.level, task.graph.edge_features) == ("edge", None)


def test_directed_edges_keep_their_own_classes_and_a_predicted_weight_is_hidden():
    task = load(
        "source,target,weight\na,b,1\nb,a,2\nb,c,1\n", edge_class="weight", directed=True
    ).task
    assert edge_classes(task) == {"ab": "1", "ba": "2", "bc": "1"}
    assert set(task.graph.weights) == {1}


def test_repeats_that_disagree_leave_an_edge_without_a_class():
    text = "source,target,kind\na,b,x\nb,a,y\nb,c,x\nc,d,y\n"
    loaded = load(text, edge_class="kind", directed=False)
    assert edge_classes(loaded.task)["ab"] is None
    assert "Repeats disagree" in notes(loaded)


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("data", ["bridges", "toy-molecules", "toy-bond-count"])
def test_saved_edge_and_graph_tasks_open_whole(data, kind):
    task = datasets.load(data)
    opened = load(export(task, kind)[1]).task
    assert (opened.level, opened.class_names) == (task.level, task.class_names)
    assert (opened.graph.names, opened.fold_count) == (task.graph.names, task.fold_count)
    for name in ("senders", "receivers", "graph_of"):
        np.testing.assert_array_equal(getattr(opened.graph, name), getattr(task.graph, name))
    np.testing.assert_allclose(dense(opened.graph.features), task.graph.features)
    np.testing.assert_equal([opened.targets, opened.values], [task.targets, task.values])
    np.testing.assert_equal(opened.split.parts(), task.split.parts())
