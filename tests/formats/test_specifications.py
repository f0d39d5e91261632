"""Details that the formats' specifications settle, the text's encoding, and unread formats."""

import bz2
import gzip
import io
import json
import pickle

import networkx as nx
import numpy as np
import openpyxl
import pytest

from tests.formats.loading import classes, edges, load, notes, refusal
from tests.formats.packing import zipped

GRAPHML = (
    '<?xml version="1.0" encoding="{}"?>\n<graphml><graph edgedefault="undirected">\n'
    '<edge source="{}" target="b"/></graph></graphml>\n'
)


def test_cytoscapes_own_fields_are_no_attributes():
    nodes = [
        {"data": {"id": name, "group": group, "source": "web"}, "group": "nodes", "locked": True}
        for name, group in zip("abcd", "xxyy", strict=True)
    ]
    links = [{"data": {"source": "a", "target": "b"}}]
    for root in (nodes + links, {"elements": {"nodes": nodes, "edges": links}}):
        found = load(json.dumps(root))
        assert classes(found) == {"a": "x", "b": "x", "c": "y", "d": "y"}
        assert set(found.receipt.node_columns) == {"group", "source"}
        assert edges(found) == {"a>b": 1}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("strict graph { a -- b [weight=2]; b -- a [weight=3]; a -- b }", {"a-b": 3}),
        ("strict digraph { a -> b [weight=2]; b -> a; a -> b [weight=5] }", {"a>b": 5, "b>a": 1}),
        ("digraph { a -> b [weight=2]; a -> b [weight=5] }", {"a>b": 7}),
        (r'digraph "my \"g\"" { a -> b }', {"a>b": 1}),
        ("digraph <<b>my g</b>> { a -> b }", {"a>b": 1}),
    ],
)
def test_dot(text, expected):
    assert edges(load(text)) == expected


@pytest.mark.parametrize("times", [("10", "9"), ("2021-01-01", "2020-12-31")])
def test_gexf_takes_the_latest_weight_over_the_static_one(times):
    text = (
        '<gexf><graph><attributes class="edge"><attribute id="weight" title="Weight"/></attributes>'
        '<edges><edge source="a" target="b" weight="1"><attvalues>'
        '<attvalue for="weight" value="7" start="{0}"/><attvalue for="weight" value="4" '
        'start="{1}"/></attvalues></edge><edge source="b" target="c" weight="2"/>'
        '<edge source="c" target="d"><attvalues><attvalue for="weight" value="3" start="{1}"/>'
        "</attvalues></edge></edges></graph></gexf>"
    )
    assert edges(load(text.format(*times))) == {"a-b": 7, "b-c": 2, "c-d": 3}


def test_a_port_or_a_nested_graph_keeps_its_data_to_itself():
    text = (
        '<graphml><key id="k" attr.name="class"/><graph edgedefault="undirected">'
        '<node id="a"><data key="k">red</data><port name="p"><data key="k">plug</data></port>'
        '</node><node id="b"><data key="k">blue</data><graph edgedefault="directed">'
        '<data key="k">inner</data><node id="c"><data key="k">red</data></node>'
        '<edge source="c" target="a"/></graph></node><edge source="a" target="b"/>'
        "</graph></graphml>"
    )
    assert classes(load(text)) == {"a": "red", "b": "blue", "c": "red"}
    assert set(edges(load(text))) == {"c>a", "a>b", "b>a"}


def test_pajek_partitions_and_attributes():
    text = "*Vertices 4\n*Edges\n1 2\n3 4\n*Partition a.clu\n*Vertices 4\n1\n1\n2\n2\n"
    text += "*Partition b.clu\n*Vertices 4\n5\n6\n5\n6\n"
    assert list(classes(load(text)).values()) == ["1", "1", "2", "2"]
    assert list(classes(load(text, label="b.clu")).values()) == ["5", "6", "5", "6"]
    karate = nx.karate_club_graph()
    karate.edges[0, 1]["kind"] = "old friends"
    found = load("\n".join(nx.generate_pajek(karate)))
    assert list(classes(found).values()) == [club for _, club in karate.nodes(data="club")]
    assert "kind" in found.receipt.edge_columns
    drawn = load('*Vertices 2\n1 "a" 0.1 0.2 0.5 ic Red bc Black\n2 Ann Lee\n*Arcs\n1 2 c Blue')
    assert (drawn.receipt.node_columns, drawn.receipt.edge_columns) == (("label",), ())


def test_error_cells_are_no_nodes():
    book = openpyxl.Workbook()
    for row in [("source", "target"), ("a", "b"), ("#N/A", "c"), ("b", "#REF!")]:
        book.active.append(row)
    book.save(stream := io.BytesIO())
    found = load(stream.getvalue())
    assert found.task.graph.names == ("a", "b", "c")
    assert "2 error cells" in notes(found)


def test_tu_labels_of_several_columns():
    parts = {"A": "1, 2\n3, 4\n", "graph_indicator": "1\n1\n2\n2\n", "graph_labels": "0\n1\n"}
    parts["node_labels"] = "0, 1\n1, 0\n0, 0\n1, 1\n"
    found = load(zipped({f"T_{part}.txt": text for part, text in parts.items()}))
    assert found.receipt.features == 2 + 2


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("ISO-8859-2", "Łódź"), ("windows-1251", "Москва"), ("UTF-16", "東京"), ("UTF-8", "Zoë")],
)
def test_xml_is_read_as_it_declares(encoding, name):
    text = GRAPHML.format(encoding, name)
    for data in map(text.encode, (encoding, "utf-8-sig", "utf-16")):  # saved, pasted, resaved
        found = load(data)
        assert found.task.graph.names == (name, "b")
        assert "not UTF-8" not in notes(found)


def test_xml_that_breaks_its_declaration_is_refused():
    for declared, actual in [("UTF-16", "utf-8"), ("Klingon", "utf-8"), ("Shift_JIS", "utf-8")]:
        assert "Save it as UTF-8" in refusal(GRAPHML.format(declared, "a").encode(actual))
    message = refusal(("\n" + GRAPHML.format("UTF-8", "Zoë")).encode("cp1252"))
    assert message.startswith("Line 4") and "declared encoding" in message


@pytest.mark.parametrize("name", ["Muñoz", "Hélène", "Cantù", "Größe", "São", "Þór", "O’Brien"])
def test_short_western_tables_are_never_garbled(name):
    text = f"source;target\r\n{name};Ann\r\n" + "".join(f"{n};{n + 1}\r\n" for n in range(20))
    for encoding in ("cp1252", "utf-8", "utf-8-sig", "utf-16"):
        assert name in load(text.encode(encoding)).task.graph.names


def test_another_code_page_is_shown_as_it_was_read():
    found = load("source,target\nAnn,Bob\nKraków,Łódź\n".encode("cp1250"))
    assert "read as windows-1252. If 'Kraków' is misspelled, save the file as UTF-8" in notes(found)


def test_unread_formats_are_named():
    cases = [
        *((pickle.dumps({"x": np.eye(2)}, protocol), "pickle") for protocol in (0, 2, 5)),
        (zipped({"data/data.pkl": b"\x80\x02", "data/version": "3"}), "PyTorch"),
        (b"\x89HDF\r\n\x1a\n\0\0", "HDF5"),
        (b"MATLAB 7.3 MAT-file, Platform: GLNXA64", "-v7"),
        (gzip.compress(b"X\n\0\0\0\3\0\4\3\1"), "write.csv"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", ".xls"),
        (b"ARROW1\0\0", "Feather"),
        (bz2.compress(b"a,b"), "bzip2"),
        (zipped({"mimetype": "", "META-INF/manifest.xml": ""}), ".ods"),
        (zipped({"[Content_Types].xml": "<a/>", "word/document.xml": "<a/>"}), "Word"),
        ("nodedef>name VARCHAR\na\nedgedef>node1,node2\na,a\n", "GDF"),
        ("DL n=4\nformat = edgelist1\ndata:\n1 2\n", "UCINET"),
        ("#main.py\n0 2\n1 {}\n2 {}\n1 1\n2 {}\n2 0\n", "multiline adjacency list"),
        ("c A graph\np edge 3 2\ne 1 2\ne 2 3\n", "DIMACS"),
        ('<?xml version="1.0"?>\n<graph xmlns="http://www.cs.rpi.edu/XGMML"/>', "XGMML"),
    ]
    for data, name in cases:
        assert name in refusal(data)
    assert len(edges(load("dl n\nc p\nnodedef x\n"))) == 3
