"""A file's ids and columns survive edits, saves, run files and links."""

import csv
import io
import json
import pickle
import random
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from gnnviz import datasets
from gnnviz.datasets import linked, stored
from gnnviz.datasets.drawing import drawing_of, task_of
from gnnviz.datasets.drawing_state import checked
from gnnviz.errors import GnnvizError
from gnnviz.loading import Choices, read
from gnnviz.loading.imported import import_object
from gnnviz.saving.exported import WRITERS, export
from gnnviz.session.editor import Editor
from gnnviz.session.graphs import Graphs
from gnnviz.storage.parcel import Parcel, unpacked
from gnnviz.training import run_file
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run
from tests.datasets.test_exported import AWKWARD, assert_same
from tests.formats.loading import load, notes
from tests.formats.test_samples import sample  # noqa: F401

RELEASED = Path(__file__).parents[1] / "released"
FRIENDS = "source,target,weight,type\na,b,2,work\nb,c,3,club\nc,d,4,work\nb,a,1,family\n"
PEOPLE = (
    "id,Label,age,team,zip,x,y\n"
    "a,Ann,34,red,007,1,2\nb,Bob,51,red,120,3,1\nc,Cy,,blue,007,0,0\nd,Di,28.5,blue,120,2,5\n"
)


def as_networkx(task, kind="json"):
    content = export(task, kind)[1]
    if kind == "graphml":
        return nx.read_graphml(io.BytesIO(content))
    return nx.node_link_graph(json.loads(content), edges="edges")


def drawn(task):
    return drawing_of(task, np.random.default_rng(0).random((task.graph.node_count, 2)))


def moved(task):
    drawing = drawn(task)
    drawing["nodes"][0]["x"] = 0.25
    return task_of(checked(drawing), task)[0]


def through(task, kind):
    return load(export(task, kind)[1]).task


def holds(found, expected):
    """Whether it has just these nodes and edges, each with at least these values."""
    assert list(found) == list(expected)
    assert found.number_of_edges() == expected.number_of_edges()
    for node, cells in expected.nodes(data=True):
        assert {name: found.nodes[node].get(name) for name in cells} == cells
    for source, target, cells in expected.edges(data=True):
        rows = found[source][target].values() if found.is_multigraph() else [found[source][target]]
        assert cells in [{name: row.get(name) for name in cells} for row in rows]


@pytest.mark.parametrize("kind", WRITERS)
def test_the_karate_club_keeps_its_columns_through_the_editor(kind, sample):  # noqa: F811
    data, editor = sample("igraph-karate.graphml"), Editor(Graphs())
    task = load(data).task
    drawing = json.loads(editor.open(task).drawing)
    drawing["nodes"][3]["x"] += 0.1
    edited = editor.receive({"author": "a tab", "revision": 1, "drawing": drawing}, task)
    back = load(export(edited, kind)[1])
    assert {"Faction", "edbtwn", "name"} <= set(back.receipt.node_columns)
    assert list(back.task.attributes) == list(edited.attributes) == ["edbtwn"]
    assert_same(back.task, edited)
    holds(as_networkx(back.task, "graphml"), nx.read_graphml(io.BytesIO(data)))


def number_or_text(cell):
    try:
        return cell if cell in ("007", "120") else float(cell)
    except ValueError:
        return {"true": True, "false": False}.get(cell.lower(), cell)


def as_given(document):
    def cells(columns, row):
        given = {name: column[row] for name, column in columns.items()}
        return {
            name: number_or_text(cell) if type(cell) is str and (name not in words) else cell
            for name, cell in given.items()
            if cell not in (None, "")
        }

    words, ids = {name for _, name in document.words}, document.ids
    graph = nx.MultiDiGraph() if document.directed else nx.MultiGraph()
    graph.add_nodes_from((id_, cells(document.node_columns, n)) for n, id_ in enumerate(ids))
    for row, ends in enumerate(zip(document.sources, document.targets, strict=True)):
        graph.add_edges_from([(*(ids[end] for end in ends), cells(document.edge_columns, row))])
    return graph


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("yed-create-model.graphml", None),
        ("gephi-quakers.graphml", None),
        ("lesmis-1.1.gexf", None),
        ("starwars-d3-links.json", None),
        ("cliques-edges.json", None),
        ("galFiltered.cyjs", None),
        ("polbooks-edges.csv", "polbooks-nodes.csv"),
    ],
)
def test_real_files_keep_their_columns(name, table, sample):  # noqa: F811
    data, nodes = sample(name), table and sample(table)
    task = edited = moved(load(data, nodes).task)
    for kind in WRITERS:
        task = through(task, kind)
        assert_same(task, edited)
    holds(as_networkx(task), as_given(read(data, nodes=nodes)))


NAMES = ["age", "label", "Label", "class", "x", "Y", "split", "signal", "features", "type", "Type"]
NAMES += ["source", "target", "ID", "gnnviz", "gnnviz_x", "graph", "=sum", " a\n", "<b>", "value"]
NAMES += ["key", "directed", "edge_class"]
VALUES = [
    [0, 34, -7, 10**17 + 1],
    [0.1, -2.0, 1e-7, 1 / 3],
    [True, False],
    ["1", "2", "1.10", "true"],
    [[1, 2.5], ["a", None], []],
    ["two\nlines", "one\n# two", *(text for text in AWKWARD if text not in ("", "\ud800"))],
]


def random_graph(dice):
    graph = nx.gnm_random_graph(6, 8, dice.randrange(99), directed=dice.random() < 0.5)
    graph = nx.relabel_nodes(graph, lambda node: f"n{node}")
    for items in (graph.nodes, graph.edges):
        for name in dice.sample(NAMES, 4):
            values = dice.choice(VALUES)
            for item in items:
                items[item][name] = dice.choice([*values, None])
    for edge in graph.edges:
        graph.edges[edge]["weight"] = dice.choice([1, 2, 0.5])
    return graph


def edit(drawing, ids, graph, opened, dice, step):
    """One edit as assets/editor/edits.js makes it, and the same on the networkx graph."""
    nodes, edges = drawing["nodes"], drawing["edges"]
    node, other = dice.sample(range(len(nodes)), 2)
    edge = dice.choice(edges) if edges else None
    ends = edge and (ids[edge[0]], ids[edge[1]])
    match dice.choice(["move", "add", "delete", "join", "cut", "weigh", "reverse"]):
        case "move":
            nodes[node]["x"] = dice.random()
        case "add":
            ids.append(name := f"new {step}")
            nodes.append(nodes[0] | {"name": name, "origin": -1, "target": -1, "mark": 0})
            graph.add_node(name, age=None)
        case "delete" if len(nodes) > 3:
            graph.remove_node(ids.pop(node))
            del nodes[node]
            rest = [edge for edge in edges if node not in edge[:2]]
            edges[:] = [[a - (a > node), b - (b > node), weight] for a, b, weight in rest]
        case "join" if not graph.to_undirected().has_edge(ids[node], ids[other]):
            edges.append([node, other, 1])
            graph.add_edge(ids[node], ids[other], weight=1)
        case "cut" if edge:
            edges.remove(edge)
            graph.remove_edge(*ends)
        case "weigh" if edge:
            edge[2] = graph.edges[ends]["weight"] = 7.5
        case "reverse" if edge and not nx.compose(graph, opened).has_edge(*ends[::-1]):
            edge[:2] = edge[1::-1]
            graph.add_edges_from([(*ends[::-1], graph.edges[ends])])
            graph.remove_edge(*ends)


def with_headings(graph):
    """As node-link JSON spells the names that it cannot hold."""
    reserved = {"node": ["ID"], "edge": ["source", "target", "key", "directed"]}
    graph = graph.copy()
    for kind, items in (("node", graph.nodes), ("edge", graph.edges)):
        changed = {name: f"{name} ({kind})" for name in reserved[kind]}
        for cells in items.values():
            for name, heading in (changed | {" a\n": "_x0020_a_x000A_"}).items():
                if name in cells:
                    cells[heading] = cells.pop(name)
    return graph


@pytest.mark.parametrize("seed", range(15))
def test_any_columns_survive_any_edits_and_saves(seed):
    dice = random.Random(seed)
    graph = random_graph(dice)
    task = import_object(graph, Choices(features=(), weight="weight", label="")).task
    for turn, kind in enumerate(dice.sample(list(WRITERS), 3)):
        drawing, ids, opened = drawn(task), list(graph), graph.copy()
        for step in range(4):
            edit(drawing, ids, graph, opened, dice, f"{turn}.{step}")
        edited = task_of(checked(drawing), task)[0]
        task = through(edited, kind)
        assert_same(task, edited)
        holds(as_networkx(task), with_headings(graph))
    holds(as_networkx(linked.task_of(linked.text_of(task))), with_headings(graph))


def test_a_spreadsheet_shows_the_original_cells():
    content = export(moved(load(FRIENDS, PEOPLE).task), "csv")[1].decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(content)))
    nodes, edges = [row for row in rows if not row["target"]], rows[:4]
    assert [(row["source"], row["age"], row["zip"], row["x"]) for row in nodes] == [
        ("a", "34.0", "007", "1"),
        ("b", "51.0", "120", "3"),
        ("c", "", "007", "0"),
        ("d", "28.5", "120", "2"),
    ]
    assert nodes[0]["gnnviz_x"] == "0.25"
    assert [",".join(row[k] for k in ("source", "target", "weight", "type")) for row in edges] == (
        FRIENDS.split()[1:]
    )


@pytest.mark.parametrize("kind", WRITERS)
def test_a_changed_name_class_or_weight_goes_into_its_own_cell(kind):
    task = through(load(FRIENDS, PEOPLE).task, kind)
    drawing = drawn(task)
    drawing["nodes"][0] |= {"name": "Anna", "target": drawing["classes"].index("blue")}
    drawing["nodes"].append(drawing["nodes"][1] | {"name": "a", "origin": -1})
    next(edge for edge in drawing["edges"] if edge[2] == 4)[2] = 9
    found = as_networkx(task_of(checked(drawing), task)[0], "graphml")
    assert [(node, cells["Label"], cells["team"]) for node, cells in found.nodes(data=True)] == [
        ("a", "Anna", "blue"),
        ("b", "Bob", "red"),
        ("c", "Cy", "blue"),
        ("d", "Di", "blue"),
        ("a (2)", "a", "red"),
    ]
    assert sorted(weight for *_, weight in found.edges(data="weight")) == [1, 2, 3, 9]


@pytest.mark.parametrize("kind", WRITERS)
def test_a_saved_column_can_be_chosen_again(kind):
    content = export(load(FRIENDS, PEOPLE).task, kind)[1]
    choices = {"label": "ZIP", "features": ("age",), "edge_labels": ("type",)}
    first, again = load(FRIENDS, PEOPLE, **choices).task, load(content, **choices).task
    assert again.class_names == first.class_names == ("007", "120")
    np.testing.assert_array_equal(again.graph.features, first.graph.features)
    np.testing.assert_array_equal(again.graph.edge_features, first.graph.edge_features)


@pytest.mark.parametrize("kind", WRITERS)
def test_detected_communities_do_not_come_back_as_classes(kind):
    task = load("a b\nb c\nc a\nc d\nd e\ne f\nf d", seed=3).task
    for own in (task, moved(task)):
        content = export(own, kind)[1]
        back = load(content)
        assert b"Detected" not in content
        assert back.receipt.choices.label == ""
        assert "not ground truth" in notes(back)
        assert_same(back.task, own)


def test_nor_from_version_1():
    back = load((RELEASED / "communities-v1.csv").read_bytes())
    assert (back.receipt.choices.label, back.receipt.features) == ("", 6)
    assert "Classes come from" not in notes(back)
    assert back.task.class_names == ("Detected community 1", "Detected community 2")


def test_a_new_edge_does_not_take_the_cells_of_its_opposite():
    task = load(FRIENDS, directed=True).task
    drawing = drawn(task)
    drawing["edges"].append([3, 2, 4])
    found = as_networkx(task_of(checked(drawing), task)[0])
    assert (found["c"]["d"], found["d"]["c"]) == ({"weight": 4, "type": "work"}, {"weight": 4})


def test_feature_vectors_are_kept_in_little_room():
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, [0.5, 0.0] * 500, "vector")
    task = import_object(graph).task
    assert len(pickle.dumps(task.columns)) < 6 * 3000
    assert as_networkx(through(task, "csv")).nodes["2"]["vector"] == [0.5, 0.0] * 500


def test_a_matrix_is_saved_with_each_edge_once():
    graph = as_networkx(load(",a,b,c\na,0,2,0\nb,2,0,3\nc,0,3,0").task)
    assert sorted(graph.edges(data="weight")) == [("a", "b", 2), ("b", "c", 3)]


def test_what_a_drawing_cannot_hold_is_still_saved():
    task = through(datasets.load("web-ranking"), "csv")
    assert "gnnviz_class" not in export(task, "csv")[1].decode()
    found = as_networkx(moved(task)).nodes(data="class")
    assert [value for _, value in found if value is not None] == [
        value for value in task.values.tolist() if not np.isnan(value)
    ]
    edges = load(FRIENDS, edge_class="type", directed=True).task
    assert as_networkx(moved(edges.for_drawing)).edges["b", "a"]["type"] == "family"


@pytest.mark.parametrize("kind", WRITERS)
def test_a_collection_keeps_the_columns_of_its_nodes_and_graphs(kind):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("labels.csv", "file,class,year\ng0,a,1990\ng1,b,1991\ng2,a,1992")
        for n in range(3):
            nodes = [{"id": "p", "mass": 12 + n}, {"id": "q", "mass": 16}]
            edges = [{"source": "p", "target": "q", "length": n + 0.5}]
            archive.writestr(f"g{n}.json", json.dumps({"nodes": nodes, "edges": edges}))
    task = through(load(packed.getvalue()).task, kind)
    found = as_networkx(moved(task.only(1).for_drawing))
    assert [(c["node id"], c["mass"], c["year"]) for c in found.nodes.values()] == [
        ("p", 13, 1991),
        ("q", 16, 1991),
    ]
    assert [length for *_, length in found.edges(data="length")] == [1.5]


def test_a_run_file_holds_the_columns():
    task = load(FRIENDS, PEOPLE).task
    packed = run_file.packed(Run(Experiment.of("", "gcn", {}), task))
    assert export(run_file.opened(packed).task, "csv") == export(task, "csv")


def test_a_link_holds_the_graph_alone_if_the_columns_do_not_fit():
    for essay in (random.Random(0).randbytes(40_000).hex(), "x" * 600_000):
        task = load(FRIENDS, f"id,essay\na,{essay}\nb,\nc,\nd,").task
        back = linked.task_of(linked.text_of(task))
        assert (back.graph.fingerprint, back.columns) == (task.graph.fingerprint, None)


def test_damaged_columns_are_refused():
    stored.store(load(FRIENDS, PEOPLE).task, whole := Parcel())
    for name in [name for name in whole.entries if name.startswith("columns/")]:
        for value in ("x", [[1]], {"name": []}, 2, np.ones(1)):
            content = Parcel(whole.entries | {name: value}).packed()
            with pytest.raises(GnnvizError), unpacked(content, "It") as parcel:
                stored.restore(parcel)


@pytest.mark.parametrize("name", [*(f"graph-v2.{kind}" for kind in WRITERS), "columns-v1.txt"])
def test_the_released_forms_open(name):
    content = (RELEASED / name).read_bytes()
    task = linked.task_of(content.decode().strip()) if "columns" in name else load(content).task
    holds(as_networkx(task), as_given(read(FRIENDS.encode(), nodes=PEOPLE.encode())))
