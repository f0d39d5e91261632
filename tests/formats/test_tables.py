"""Edge lists, matrices and node tables, as people save and type them."""

import io

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.formats.loading import classes, edges, load, notes, refusal

PATH = {"p-q": 0.5, "q-r": 2}
PLAIN = {"p-q": 1, "q-r": 1}
STAR = {"a-b": 1, "a-c": 2}


@pytest.mark.parametrize(
    "content",
    [
        "p,q,0.5\nq,r,2",
        "p q 0,5\nq r 2\n",
        "p\tq\t0.5\rq\tr\t2\r",
        "p   q\t0.5\nq r    2  # heavy\n",
        "p|q|0.5\nq|r|2\n",
        "p;q;0,5;\nq;r;2;\n",
        "sep=;\nVon;Nach;Gewicht\np;q;0,5\nq;r;2\n",
        "source\ttarget\tweight\r\np\tq\t0.5\r\nq\tr\t2\r\n".encode("utf-16"),
        "Exported by Ann, 2020\n\nsource,target,weight\np,q,0.5\n\n,,\nq,r,2\n",
        "My little graph of friends\np q 0.5\nq r 2\n",
        "Survey\nSecond wave\nwho,whom,how much\np,q,0.5\nq,r,2\n",
        "# made by hand\n% really\np,q,0.5\n# the other\nq,r,2\n",
        "#source,target,weight\np,q,0.5\nq,r,2\n",
        "# weight source target\n0.5 p q\n2 q r\n",
        ",, WEIGHT ,Target,,Source\n,,0.5,q,,p\n,,2,r,,q\n",
        "Distancia;Nodo_B;Nodo_A\n0,5;q;p\n2;r;q\n",
        ",who,whom,weight\n0,p,q,0.5\n1,q,r,2\n",
        ",0,1,weight\n0,p,q,0.5\n1,q,r,2\n",
        "id,who,whom,weight\n1,p,q,0.5\n2,q,r,2\n",
        '"from" "to" "weight"\n"1" "p" "q" 0.5\n"2" "q" "r" 2\n',
        "p q {'weight': 0.5}\nq r {'colour': 'a, b', 'weight': np.float64(2.0)}\n",
        "p -- q 0.5\nq -- r 2\n",
        "```\n| from | to | weight |\n|---|---|---|\n| p | q | 0.5 |\n| q | r | 2 |\n```\n",
        "from,to,weight\n-,-,(km)\np,q,0.5\nfrom,to,weight\nq,r,2\nTotal,,2.5\n",
        "p,q,0.5\nq,r,2\n\nSource: our own survey\n",
        "p,q,0.5\nq,p,0.5\nq,r,2\nr,q,2\n",
        "p,q,0.25\nq,r,2\np,q,0.25\n",
    ],
)
def test_spellings_of_one_weighted_list(content):
    imported = load(content)
    assert edges(imported) == PATH
    assert imported.receipt.nodes == 3


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("person,friend\np,q\nq,r\n", PLAIN),
        ("0,1\np,q\nq,r\n", PLAIN),
        ("p likes q\nq likes r\n", PLAIN),
        ("from,to,year\np,q,1999\nq,r,2001\n", PLAIN),
        ("p q 1082040961\nq r 1082155839\n", PLAIN),
        ("id,name,parent\np,Ann,q\nq,Bob,r\n", PLAIN),
        ("node1,node2\nnode3,node4\n", {"node1-node2": 1, "node3-node4": 1}),
        ("a,b\nc,d\nd,e\n", {"a-b": 1, "c-d": 1, "d-e": 1}),
        ("a,b\nb,c\nstart,end\n", {"a-b": 1, "b-c": 1, "end-start": 1}),
        (
            "New York,Los Angeles\nLos Angeles,San José\n",
            {"Los Angeles-New York": 1, "Los Angeles-San José": 1},
        ),
        ("José;Zoë\nZoë;Ann\n".encode("cp1252"), {"José-Zoë": 1, "Ann-Zoë": 1}),
        ("Zoe\u0308,a\xa0b\nZoë,a b\n", {"Zoë-a b": 1}),
        ("#uk #usa\n#usa #un\n", {"#uk-#usa": 1, "#un-#usa": 1}),
        ("tag,user\n#uk,ann\n#un,ann\n", {"#uk-ann": 1, "#un-ann": 1}),
        ("1 2\n#2 3\n2 4\n5 4\n", {"1-2": 1, "2-4": 1, "4-5": 1}),
        ("source,target\n1,2.0\n2,3.0\n", {"1-2": 1, "2-3": 1}),
        ("p q\nq r 2\n", {"p-q": 1, "q-r": 2}),
        ("p -> q\nq -> r\n", {"p>q": 1, "q>r": 1}),
        ("# Directed graph: x\n# FromNodeId\tToNodeId\n0\t1\n", {"0>1": 1}),
        ("% asym posweighted\n1 2 3 1082040961\n", {"1>2": 3}),
        ("% bip unweighted\n1 1\n2 1\n", {"left 1-right 1": 1, "left 2-right 1": 1}),
        ("Source,Target,Type\np,q,Directed\nq,r,Undirected\n", {"p>q": 1, "q>r": 1, "r>q": 1}),
        ("4 4 3\n1 2\n2 3\n3 4\n", {"1-2": 1, "2-3": 1, "3-4": 1}),
        ("p;q;1.234,5\nq;r;1.000\n", {"p-q": 1234.5, "q-r": 1000}),
        ('p,q,"1,234.5"\nq,r,"1,000"\n', {"p-q": 1234.5, "q-r": 1000}),
        ("p;q;1,234\n", {"p-q": 1.234}),
        ("1 2\n2 3\n", {"1-2": 1, "2-3": 1}),
        ("1 2 5\n2 3 1\n3 1 2\n", {"1-2": 5, "2-3": 1, "1-3": 2}),
        ("1 2\n1 3 4\n2 3 5\n", {"1-2": 1, "1-3": 4, "2-3": 5}),
        ("a,b\n0,1\n1,2\n", {"0-1": 1, "1-2": 1}),
    ],
)
def test_edge_lists(content, expected):
    assert edges(load(content)) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (",a,b,c\na,0,1,2\nb,1,0,0\nc,2,0,0\n", STAR),
        ("id;c;a;b\na;2;;1\nb;;1;\nc;;2;\n", STAR),
        ("a,b,name,c\n0,1,a,2\n1,0,b,0\n2,0,c,0\n", STAR),
        ("  a b c\na 0 1 2\nb 1 0 0\nc 2 0 0\n", STAR),
        ("a,b,c\n0,1,2\n1,0,0\n2,0,0\n", STAR),
        ("a 0 1 2\nb 1 0 0\nc 2 0 0\n", STAR),
        ("Distances\n,a,b,c\na,-\nb,1,-\nc,2,NA,-\n", STAR),
        (",a,b,c\na,,1,2\nb,,,\nc,,,\n", STAR),
        (",1,2,3\n1,0,1,0\n2,1,0,1\n3,0,1,0\n", {"1-2": 1, "2-3": 1}),
        ("0,1,2\n0,1,0\n1,0,1\n0,1,0\n", {"0-1": 1, "1-2": 1}),
        ("0 1 1\n1 0 0\n1 0 0\n", {"0-1": 1, "0-2": 1}),
        ("[[0, 1, 1],\n [1, 0, 0],\n [1, 0, 0]]\n", {"0-1": 1, "0-2": 1}),
        ("[[0. 1. 1.]\n [1. 0. 0.]\n [1. 0. 0.]]\n", {"0-1": 1, "0-2": 1}),
        ("[(0, 1), (1, 2), (2, 5)]", {"0-1": 1, "1-2": 1, "2-5": 1}),
        ("0;0,5\n0,5;0\n", {"0-1": 0.5}),
        ("0 1 0\n0 0 1\n1 0 0\n", {"0>1": 1, "1>2": 1, "2>0": 1}),
        (
            ",tea,ball\nann,1,0\nbob,1,1\ncy,0,1\n",
            {"ann-tea": 1, "bob-tea": 1, "ball-bob": 1, "ball-cy": 1},
        ),
    ],
)
def test_matrices(content, expected):
    imported = load(content)
    assert edges(imported) == expected
    assert edges(load(content, **vars(imported.receipt.choices))) == expected


def test_an_ambiguous_table_says_so_and_can_be_read_the_other_way():
    square = "0 1 2\n1 2 1\n2 0 3\n"
    assert "could be a matrix" in notes(load(square))
    assert edges(load(square, matrix=True))["2>2"] == 3
    assert "was read as an edge" in notes(load("wer,wen\np,q\nq,r\n"))
    assert edges(load("wer,wen\np,q\nq,r\n", header=True)) == PLAIN


CLUB = np.array(nx.karate_club_graph().edges)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "rows",
    [
        pd.DataFrame(CLUB),
        pd.DataFrame(CLUB + 100),
        pd.DataFrame(np.r_[CLUB[1:], CLUB[1:, ::-1]]),
        pd.DataFrame([(a, b, 1.0 + a / 4) for a, b in CLUB[1:]]),
    ],
    ids=["repeated", "other ids", "both ways", "fractions"],
)
def test_the_numbers_that_pandas_gives_to_columns_are_no_edge(rows, separator):
    clean, headed = (load(rows.to_csv(sep=separator, index=False, header=h)) for h in (False, True))
    assert edges(headed) == edges(clean)
    assert [doubt.other for doubt in headed.receipt.doubts] == [{"header": False}]
    assert not clean.receipt.doubts


def test_a_first_edge_from_0_to_1_stays_where_pandas_can_have_written_no_header():
    pairs = np.r_[[[0, 1]], CLUB + 100]
    np.save(array := io.BytesIO(), pairs)
    two_rows = "\n".join(",".join(map(str, ends)) for ends in pairs.T)
    for content in (array.getvalue(), two_rows, str(list(map(tuple, pairs.tolist())))):
        imported = load(content)
        assert (len(edges(imported)), imported.receipt.doubts) == (len(pairs), ())
    assert "0-1" in edges(load("\n".join(f"{n},{n + 1}" for n in range(0, 40, 2))))
    pd.DataFrame(pairs[1:]).to_excel(sheet := io.BytesIO(), index=False)
    assert "0-1" not in edges(load(sheet.getvalue()))


def test_a_first_row_that_may_be_pandas_header_is_never_an_edge_in_silence():
    from_one, from_zero = (pd.DataFrame(e).to_csv(index=False) for e in (CLUB + 1, CLUB[1:]))
    assert [doubt.other for doubt in load(from_one).receipt.doubts] == [{"header": True}]
    assert len(edges(load(from_one, header=True))) == len(CLUB)
    assert "was read as an edge, not as a header" in notes(load(from_zero))
    path = load("\n".join(f"{n},{n + 1}" for n in range(20)))
    assert (len(edges(path)), path.receipt.doubts) == (20, ())


def test_a_row_with_an_empty_target_is_an_isolated_node():
    assert load("source,target\np,q\nz,\n").task.graph.names == ("p", "q", "z")


def test_columns_can_be_chosen():
    table = "A,B,C,Cost\np,x,q,0.5\nq,x,r,2\n"
    assert edges(load(table, source=" a", target="c ", weight="COST")) == PATH
    assert edges(load(table, source="C", target="A", weight="", directed=True)) == {
        "q>p": 1,
        "r>q": 1,
    }
    assert "'A', 'B', 'C', 'Cost'" in refusal(table, source="D")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("p,q\nq\nr,s\n", "Line 2: this edge has no target"),
        ("from,to,weight\np,q,1\n\nq,r,heavy\n", "Line 4: the weight 'heavy'"),
        ("p q 1\nq r inf\nr s 1\n", "Line 2: the weight 'inf'"),
        (
            'from,to,weight\np,q,"1,234"\n',
            "Line 2: the weight '1,234' of the edge from 'p' to 'q' is ambiguous",
        ),
        ("from,to,weight\np,q,0,5\n", "Line 2: this row has 4 values"),
        ("a b\nb New York\nb c\n", "Line 2: this row has 3 values"),
        ('p,q\nq,"r\nr,s\n', "Line 2: a quotation mark is never closed"),
        (",a,b,c\na,0,1,1\nb,1,0\nc,1,0,0\n", "Line 3: this row has 3 cells"),
        ("0 1 0 1\n1 0 1 0\n0 l 0 0\n1 0 0 0\n", "Line 3: the entry 'l'"),
        ("0 1 0 1 1\n1 0 1 0 1\n", "2 rows and 5 columns"),
        ("Id,Label,class\n1,Ann,x\n2,Bob,y\n", "look like a node table"),
        ("source,target\n", "no edges"),
        ("hello\n", "needs a source and a target"),
        ("", "empty"),
        ("<!DOCTYPE html><html></html>", "web page"),
        (b"\x7fELF\r\n\x1a\n\0\0", "not text"),
    ],
)
def test_broken_tables(content, message):
    assert message in refusal(content)


@pytest.mark.parametrize(
    "table",
    [
        "id,class\n1,x\n2,y\n3,x\n",
        "Members;;\n\nClass;;ID\nx;;3\nx;;1\ny;;2\n",
        "id,class\n1.0,x\n2.0,y\n3.0,x\n",
        ",id,class\n0,3,x\n1,1,x\n2,2,y\n",
        "student,class\n1,x\n2,y\n3,x\n1,x\n",
        "1 x\n2 y\n3 x\n",
    ],
)
def test_node_tables(table):
    expected = {"1": "x", "2": "y", "3": "x"}
    assert classes(load("source,target\n1,2\n2,3\n", table)) == expected
    assert classes(load(table, "source,target\n1,2\n2,3\n")) == expected


def test_nodes_that_only_one_table_has_are_kept_and_named():
    imported = load("p,q\nq,r\n", "id,class\nP,x\nq,y\nz,x\n")
    assert classes(imported) == {"p": "x", "q": "y", "r": None, "z": "x"}
    assert "only the table names: 'z'" in notes(imported)
    assert "lacks 1 node: 'r'" in notes(imported)


def test_broken_node_tables():
    assert "Line 4: 'p' is also on line 2" in refusal("p,q\n", "id,class\np,x\nq,x\np,y\n")
    assert "No column names the graph's nodes" in refusal("007,008\n", "id,class\n7,x\n8,y\n")


def test_a_workbook_may_hold_notes_nodes_and_edges():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheets = {
        "People": [["id", "class"], [1, "x"], [2.0, "y"], ["007", "x"]],
        "Ties": [
            ["Title"],
            [],
            [None, "from", "to", "weight"],
            [None, 1, 2, 0.5],
            [None, 2, "007", 2],
        ],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    imported = load(stream.getvalue())
    assert edges(imported) == {"1-2": 0.5, "007-2": 2}
    assert classes(imported) == {"1": "x", "2": "y", "007": "x"}
    assert "damaged" in refusal(stream.getvalue()[:-100])
