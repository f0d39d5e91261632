import csv
import io
import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from gnnviz import datasets
from gnnviz.datasets.task import Split, Task
from gnnviz.graphs.graph import Graph
from gnnviz.saving.exported import WRITERS, export
from tests.formats.loading import dense, edges, load, refusal
from tests.strategies import graphs

AWKWARD = ["", " a", "a ", "NA", "007", "7", "7.0", "=1+1", "-1", "@x", "'", "'=", "#tag", "% x"]
AWKWARD += ["a,b;c", '"', "a\r\nb", "\0", "<b>&amp;", "_x0041_", "_x_", "source", "Total", "(m)"]
AWKWARD += ["*Vertices 3", "graph [", "e\u0301", "é", "a\xa0b", "\ud800", "```", "sep=;", "\x1a"]
TEXT = st.sampled_from(AWKWARD) | st.text(max_size=6)
NUMBER = st.floats(allow_nan=False, allow_infinity=False, width=32)


@st.composite
def tasks(draw):
    graph = draw(graphs(max_nodes=6))

    def each(values):
        return draw(st.lists(values, min_size=graph.node_count, max_size=graph.node_count))

    def maybe(values):
        return np.array(each(values)) if draw(st.booleans()) else None

    features = np.array(each(st.tuples(*[st.just(0.0) | NUMBER] * 3)), dtype=np.float32)
    graph = replace(
        graph,
        features=draw(st.sampled_from([graph.features, features, sparse.csr_array(features)])),
        names=tuple(each(TEXT)) if draw(st.integers(0, 4)) else None,
        positions=maybe(st.tuples(NUMBER, NUMBER)),
    )
    class_names = tuple(draw(st.lists(TEXT, max_size=3)))
    targets = np.array(each(st.integers(-1, len(class_names) - 1)))
    part = np.where(targets < 0, -1, each(st.integers(-1, 2)))
    split = Split(*(np.flatnonzero(part == index) for index in range(3)))
    return Task(graph, targets, class_names, split, maybe(NUMBER))


def assert_same(found, task):
    assert found.graph.fingerprint == task.graph.fingerprint
    assert (found.graph.names, found.class_names) == (task.graph.names, task.class_names)
    assert sparse.issparse(found.graph.features) == sparse.issparse(task.graph.features)
    assert found.graph.features.dtype == task.graph.features.dtype
    for one, other in [
        (dense(found.graph.features), dense(task.graph.features)),
        (found.graph.positions, task.graph.positions),
        (found.targets, task.targets),
        (found.signal, task.signal),
        *zip(found.split.parts().values(), task.split.parts().values(), strict=True),
    ]:
        assert np.array_equal(one, other)


@pytest.mark.parametrize("kind", WRITERS)
@settings(max_examples=100)
@given(task=tasks())
def test_a_task_loads_back_whole(kind, task):
    name, data = export(task, kind)
    imported = load(data)
    assert name == f"graph.{kind}"
    assert_same(imported.task, task)
    assert_same(load(data, **vars(imported.receipt.choices)).task, task)


def awkward_task():
    count = len(AWKWARD)
    graph = Graph.from_edges(count, [(n, n + 1) for n in range(count - 3)], names=AWKWARD)
    nobody = np.arange(0)
    return Task(graph, np.arange(count), tuple(AWKWARD), Split(np.arange(count), nobody, nobody))


@pytest.mark.parametrize("kind", WRITERS)
def test_awkward_names_load_back(kind):
    assert_same(load(export(awkward_task(), kind)[1]).task, awkward_task())


def test_a_spreadsheet_finds_no_formula():
    rows = csv.reader(io.StringIO(export(awkward_task(), "csv")[1].decode("utf-8-sig")))
    cells = [cell for row in rows for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@", "\t", "\r"))]


@pytest.mark.parametrize("kind", WRITERS)
def test_one_hot_features_stay_small(kind):
    nobody = np.arange(0)
    task = Task(Graph.from_edges(3000, []), np.full(3000, -1), (), Split(nobody, nobody, nobody))
    data = export(task, kind)[1]
    assert len(data) < 80 * 3000
    assert (load(data).task.graph.features != task.graph.features).nnz == 0


def test_networkx_reads_the_files():
    task = datasets.load("karate")
    rows = csv.DictReader(io.StringIO(export(task, "csv")[1].decode("utf-8-sig")))
    from_csv = nx.Graph((row["source"], row["target"]) for row in rows if row["target"])
    for graph in (
        nx.read_graphml(io.BytesIO(export(task, "graphml")[1])),
        nx.node_link_graph(json.loads(export(task, "json")[1]), edges="edges"),
    ):
        assert (len(graph), graph.number_of_edges()) == (34, 78)
        assert graph.nodes["34"]["class"] == "Officer"
        assert nx.utils.edges_equal(graph.edges, from_csv.edges)


VERSION_1 = (
    "source,target,type,weight,label,x,y,class,split,signal,features,gnnviz\n"
    "'=a,b,Directed,0.5,,,,,,,,\n"
    "'=a,,,,'=a,0.0,1.0,red,train,-1.0,2=0.5,"
    '"{""version"": 1, ""directed"": true, ""named"": true, '
    '""classes"": {""red"": ""red"", ""blue"": ""blue""}, ""feature_count"": 4, '
    '""feature_type"": ""float32"", ""sparse_features"": true}"\n'
    "b,,,,b_x0020_,2.0,3.0,,,0.0,,\n"
)


def test_version_1_opens():
    imported = load(VERSION_1)
    task = imported.task
    assert edges(imported) == {"=a>b ": 0.5}
    assert (task.class_names, task.targets.tolist()) == (("red", "blue"), [0, -1])
    assert dense(task.graph.features).tolist() == [[0, 0, 0.5, 0], [0, 0, 0, 0]]
    assert task.signal.tolist() == [-1, 0]


def test_a_later_or_damaged_version_is_refused():
    assert "later release" in refusal(VERSION_1.replace('version"": 1', 'version"": 3'))
    assert "damaged" in refusal(VERSION_1.replace('count"": 4', 'count"": 4e12'))
    assert "'features'" in refusal(VERSION_1.replace("2=0.5", "2=oops"))
