"""The formats that have a grammar, against the libraries that write them."""

import gzip
import io
import json
import zipfile

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import io as scipy_io

from gnnviz.errors import GnnvizError
from gnnviz.storage import limits
from tests.formats.loading import classes, dense, edges, load, notes, refusal
from tests.strategies import graphs

WRITERS = {
    "graphml": lambda graph: "\n".join(nx.generate_graphml(graph)),
    "gexf": lambda graph: "\n".join(nx.generate_gexf(graph)),
    "gml": lambda graph: "\n".join(nx.generate_gml(graph)),
    "pajek": lambda graph: "\n".join(nx.generate_pajek(graph)),
    "node-link": lambda graph: json.dumps(nx.node_link_data(graph)),
    "adjacency": lambda graph: json.dumps(nx.adjacency_data(graph)),
    "cytoscape": lambda graph: json.dumps(nx.cytoscape_data(graph)),
}
DOT = 'digraph { node [shape=box]; a [pos="1,2"]; a -> {b "c d"} [weight=2]; subgraph s { e } }'
MATRIX = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@given(graph=graphs())
def test_what_networkx_writes(write, graph):
    source = nx.DiGraph() if graph.directed else nx.Graph()
    source.add_nodes_from(f"né {node}" for node in range(graph.node_count))
    for sender, receiver, weight in zip(graph.senders, graph.receivers, graph.weights, strict=True):
        source.add_edge(f"né {sender}", f"né {receiver}", weight=float(weight))
    found = load(write(source)).task.graph
    assert found.names == tuple(source)
    assert np.array_equal(dense(found.adjacency), dense(graph.adjacency))
    assert found.directed == graph.directed or not len(graph.senders)


@pytest.mark.parametrize("as_array", [False, True])
@given(graph=graphs())
def test_what_scipy_writes(as_array, graph):
    matrix = graph.adjacency.T
    scipy_io.mmwrite(stream := io.BytesIO(), matrix.toarray() if as_array else matrix)
    found = load(stream.getvalue()).task.graph
    assert np.allclose(dense(found.adjacency), dense(graph.adjacency))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (DOT, {"a>b": 2, "a>c d": 2}),
        (
            "/* x */ strict graph G { rankdir=LR // y\n a:n -- b:s:w -- -1.5; }",
            {"a-b": 1, "-1.5-b": 1},
        ),
        ('graph { edge [weight=3]; { edge [weight=5] a--b } "b" + "c"--a }', {"a-b": 5, "a-bc": 3}),
        ('digraph { a [label=<<b>A &amp; "B</b>>]; a->b [dir=both] }', {'A & "B-b': 1}),
        ("digraph { a, b -> c }", {"a>c": 1, "b>c": 1}),
        ("*Vertices 3\n*Arcs\n1 2 2\n*Edges\n2 3\n", {"1>2": 2, "2>3": 1, "3>2": 1}),
        ("*Network x\n*vertices 3\n*edgeslist\n1 2 3\n", {"1-2": 1, "1-3": 1}),
        ("*Vertices 2\n*Matrix\n0 0.5\n0 0\n", {"1>2": 0.5}),
        (MATRIX + "2 3 2\n1 1 1e+2\n% x\n\n2 3 4", {"column 1-row 1": 100, "column 3-row 2": 4}),
        (MATRIX.replace("general", "symmetric") + "2 2 2\n1 2 3\n2 1 3\n", {"1-2": 3}),
        ('// saved\n{"nodes": ["a", "b"], "edges": [["a", "b", 2]]}', {"a-b": 2}),
        ('[{"From": "a", "To": "b", "Weight": "0,5"}]', {"a-b": 0.5}),
        (
            '{"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": 1, "target": 0}]}',
            {"a-b": 1},
        ),
        (
            '{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": "a", "target": "b"}]}',
            {"a-b": 1},
        ),
        ('{"nodes": [{"id": 1}], "links": [{"source": {"id": 1}, "target": "2"}]}', {"1-2": 1}),
        (
            '{"graph": {"directed": true, "nodes": {"a": {}, "b": {}}, "edges": [["b", "a"]]}}',
            {"b>a": 1},
        ),
        ('[{"data": {"id": "a"}}, {"data": {"source": "a", "target": "b"}}]', {"a>b": 1}),
        (
            '{"nodes": [{"key": "a"}], "edges": [{"source": "a", "target": "b",'
            '"undirected": true}]}',
            {"a-b": 1},
        ),
        (
            '\n<?xml version="1.0"?><!DOCTYPE graphml SYSTEM "graphml.dtd"><graphml>'
            '<key id="w" for="edge" attr.name="weight"><default>4</default></key>'
            '<graph edgedefault="undirected"><edge source="a" target="b" directed="true"/>'
            '<node id="g"><graph><edge source="b" target="c"/></graph></node></graph></graphml>',
            {"a>b": 4, "b>c": 4, "c>b": 4},
        ),
    ],
)
def test_dialects(content, expected):
    assert edges(load(content)) == expected


def test_a_pajek_partition_gives_classes():
    project = "*Vertices 3\n*Edges\n1 2\n*Partition party\n*Vertices 3\n1\n2\n1\n"
    assert classes(load(project)) == {"1": "1", "2": "2", "3": "1"}


def test_nodes_that_only_edges_name_are_reported():
    assert "only edges name: '2'" in notes(
        load("graph [ node [ id 1 ] edge [ source 1 target 2 ] ]")
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            '<graphml>\n<graph>\n<node id="a">\n</graph></graphml>',
            "Line 4, column 3: the XML is broken",
        ),
        ('<gexf><graph>\n<edge source="a"/></graph></gexf>', "Line 2: this <edge> has no target"),
        (
            '<gexf>\n<node id="a" label="x"/>\n<node id="a" label="y"/></gexf>',
            "Line 3: two nodes have the id",
        ),
        ("<graphml><graph/></graphml>", "no nodes"),
        ("graph [\nnode [ id 1\nnode [ id 2 ] ]", "Line 3: this node starts inside another"),
        (
            'graph [\nnode [ id 1 label "a ] ]',
            "Line 2: expected a value, but found a quotation mark",
        ),
        ("digraph {\na -> b\nb -- c }", "Line 3: the edges of a 'digraph'"),
        ("graph {\na -- b\n", "Line 3: expected a name"),
        ("*Vertices 2\n*Edges\n1 3\n", "Line 3: there is no vertex '3'"),
        (MATRIX + "% x\n2 2 1\n1 3 1\n", "Line 4"),
        (MATRIX + "2 2 1\n1 2 1x\n", "Line 3: expected a row, a column and a value"),
        (MATRIX + "2 2 3\n1 2 1\n", "Truncated"),
        ('{"nodes": [\n{"id": 1},\n]}', "Line 3"),
        ('{"nodes": [{"id": 1}], "edges": [{"source": 1}]}', "Edge 1 of the list"),
        ('{"weather": 1}', "holds no graph"),
        (gzip.compress(b"a,b\n" * 100)[:-9], "cut short"),
    ],
)
def test_broken_files(content, message):
    assert message in refusal(content)


def zipped(content):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", content)
    return stream.getvalue()


ENTITY = '<!DOCTYPE graphml [<!ENTITY a "aaaa">]><graphml><graph><node id="&a;"/></graph></graphml>'
MANY = " ".join(map(str, range(3000)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("*Vertices 999999999999\n", "500,000 nodes"),
        (MATRIX + "999999999 999999999 1\n1 1 1\n", "500,000 nodes"),
        (MATRIX + "9 9 999999999999\n", "5,000,000 edges"),
        (MATRIX.replace("coordinate", "array") + "99999 99999\n", "50,000,000 values"),
        ('<gexf><graph><nodes count="999999999">', "500,000 nodes"),
        (f"graph {{ {{{MANY}}} -- {{{MANY}}} }}", "5,000,000 edges"),
        ("a b\n" * 6_000_000, "5,000,000 edges"),
        ("a," * 30_000, "20,000 columns"),
        ("<graphml>" + "<a>" * 100, "64 levels"),
        ("graph [" + " a [" * 100, "64 levels"),
        ("graph " + "{" * 100, "64 levels"),
        ("[" * 100_000, "64 levels"),
        ('{"nodes": [' + '{"a":' * 100 + "1" + "}" * 100 + "]}", "64 levels"),
        (ENTITY, "entities"),
        (zipped(ENTITY.encode("utf-16")), "entities"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_limits(content, message):
    assert message in refusal(content)


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_the_unpacked_size_is_limited(pack, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "bytes when unpacked", 10_000)
    assert "10,000 bytes when unpacked" in refusal(pack(b"a,b\n" * 5000))


def seeds():
    graph = nx.path_graph("abc")
    nx.set_edge_attributes(graph, 0.5, "weight")
    nx.set_node_attributes(graph, {"a": "x", "b": "y", "c": "x"}, "team")
    tables = ["from,to,weight\na,b,1\nb,c,2\n", ",a,b\na,0,1\nb,1,0\n", "0 1 0\n1 0 1\n0 1 0\n"]
    return [*(write(graph) for write in WRITERS.values()), DOT, MATRIX + "2 2 1\n1 2 3\n", *tables]


@settings(max_examples=400)
@given(
    st.sampled_from(seeds()),
    st.floats(0, 1),
    st.integers(0, 12),
    st.text('[]{}<>",;:#*-=\n 0a', max_size=3),
)
def test_damage_gives_a_graph_or_a_message(content, where, length, insert):
    start = int(where * len(content))
    try:
        graph = load(content[:start] + insert + content[start + length :]).task.graph
    except GnnvizError as error:
        assert str(error).endswith(".")
    else:
        assert np.isfinite(graph.weights).all()
        assert len(graph.names) == graph.node_count


def test_json_is_read_64_levels_deep_and_no_deeper():
    def nested(levels):  # brackets and quotation marks within a string are no levels
        name, more = json.dumps('\\"[[{\\' * 40), levels - 3
        return f'{{"edges": [{{"source": {name}, "target": "b", "x": {"[" * more}{"]" * more}}}]}}'

    assert load(nested(64)).task.graph.node_count == 2
    assert "64 levels of nesting" in refusal(nested(65))
    assert "64 levels of nesting" in refusal("a,b", '{"a": [1], "b": ' + "[" * 64 + "]" * 64 + "}")


@pytest.mark.parametrize("header", ["", "source,target\n"])
@pytest.mark.parametrize("separator", [",", " ", "\t"])
def test_one_edge_too_many_is_refused_before_the_rows_are_read(header, separator, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "edges", 30)
    text = (header + "".join(f"{n},{n + 1}\n" for n in range(30))).replace(",", separator)
    assert len(edges(load(text))) == 30
    monkeypatch.setattr("gnnviz.loading.tables.delimited.collect", None)
    assert "30 edges" in refusal(f"{text}0{separator}9\n")
