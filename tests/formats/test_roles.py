"""The role that each column is given, the doubts about it, and the choices that change it."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest

from gnnviz.loading import Choices
from gnnviz.loading.imported import import_file
from gnnviz.loading.roles import change
from tests.formats.loading import classes, dense, edges, load, refusal

N = 40
RING = "source,target\n" + "".join(f"{n},{(n + 1) % N}\n" for n in range(N))
RANDOM = np.random.default_rng(0)
IDS, KIND, NOISE = np.arange(N), RANDOM.permutation(N) % 3, RANDOM.random(N).round(3)
WORDS, HOT = np.array(["ant", "bee", "cow"])[KIND], np.eye(3, dtype=int)[KIND]
FLAG, SHUFFLED = RANDOM.permutation(N) % 2, RANDOM.permutation(N)


def table(header, *columns, separator=","):
    rows = [separator.join(map(str, row)) for row in zip(*columns, strict=True)]
    return "\n".join([header] * bool(header) + rows) + "\n"


def joined(rows, separator=","):
    return [separator.join(map(str, row)) for row in rows]


def by_id(imported):
    """Each node's class as a number, in the order of the ids."""
    return imported.task.targets[np.argsort(list(map(int, imported.task.graph.names)))].tolist()


@pytest.mark.parametrize(
    "nodes",
    [
        table("", SHUFFLED, KIND[SHUFFLED], separator="\t"),
        table("", KIND),
        table("", WORDS),
        table("", [f"{word} of the field" for word in WORDS]),
        table("0", KIND),
        table("label", KIND),
        table("", [f"{kind:.18e}" for kind in KIND]),
        table("id,y0,y1,y2", IDS, *HOT.T),
        table("id;class_ant;class_bee;class_cow", IDS, *HOT.T, separator=";"),
        table("id;label", IDS, joined(HOT), separator=";"),
        table("id,class,a,b,c", IDS, WORDS, *HOT.T),
        table("id,login,ml_target", IDS, [f"user {n}" for n in IDS], KIND),
        table("id,class,code", IDS, WORDS, 7 - KIND),
        table(",account,kind", IDS, SHUFFLED, WORDS[SHUFFLED]),
        table('"","X","name","kind"', IDS + 1, IDS + 1, SHUFFLED, WORDS[SHUFFLED]),
        table("id,pageId,created_at,seen,kind", IDS, IDS * 977, IDS * 3, ["2020-01-02"] * N, WORDS),
        json.dumps(dict(enumerate(KIND.tolist()))),
    ],
    ids=lambda nodes: nodes[:24],
)
def test_spellings_of_one_class_give_it_and_no_feature_or_doubt(nodes):
    imported = load(RING, nodes)
    assert by_id(imported) == KIND.tolist()
    assert (imported.receipt.choices.features, imported.receipt.doubts) == ((), ())
    assert by_id(load(RING, nodes, **vars(imported.receipt.choices))) == KIND.tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1 -1 1 -1", ["1", "-1", "1", "-1"]),
        ("1 -1 0 1", ["1", None, "0", "1"]),
        ("a Unknown b a", ["a", None, "b", "a"]),
        ("known unknown known unknown", ["known", "unknown"] * 2),
    ],
)
def test_marks_for_no_class(cells, expected):
    imported = load("a,b\nc,d\n", table("id,class", "abcd", cells.split()))
    assert list(classes(imported).values()) == expected


SETS = [sorted(RANDOM.choice(9, 1 + n % 3, replace=False)) for n in range(N)]
BAGS = np.array([np.isin(range(9), row) for row in SETS]).astype(float)
VECTORS = RANDOM.random((N, 3)).round(2)
ENTRIES = [(node, word, 1) for node, row in enumerate(SETS) for word in row]


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        (table("id\tf", IDS, joined(VECTORS), separator="\t"), VECTORS),
        (table("id,f", IDS, joined(VECTORS, " ")), VECTORS),
        (table("", *VECTORS.T, separator=" "), VECTORS),
        (table("0,1,2", *VECTORS.T), VECTORS),
        (table("", *BAGS.astype(int).T), BAGS),
        (npy(VECTORS), VECTORS),
        (table("id\twords", IDS, joined(SETS), separator="\t"), BAGS),
        (json.dumps({n: list(map(int, row)) for n, row in enumerate(SETS)}), BAGS),
        (table("node_id,feature_id,value", *zip(*ENTRIES, strict=True)), BAGS),
    ],
    ids=range(9),
)
def test_features_in_a_file_of_their_own(features, expected):
    more = [("features", features.encode() if isinstance(features, str) else features)]
    imported = import_file(RING.encode(), "", table("", KIND).encode(), "labels.txt", more=more)
    assert np.allclose(dense(imported.task.graph.features), expected)
    assert by_id(imported) == KIND.tolist()
    assert not imported.receipt.doubts


def test_a_spreadsheets_error_is_one_missing_value():
    imported = load("a,b\nb,c\n", "id,class,ratio\na,x,1\nb,y,#DIV/0!\nc,x,2\n")
    assert imported.task.graph.features.ravel().tolist() == [1, 1.5, 2]


@pytest.mark.parametrize(
    ("marks", "sizes"),
    [({"is_train": IDS < 30}, [30, 0, 10]), ({"val": IDS < 5, "test": IDS > 30}, [26, 5, 9])],
)
def test_the_part_that_no_column_marks_is_the_rest(marks, sizes):
    imported = load(RING, table(",".join(["id,class", *marks]), IDS, KIND, *marks.values()))
    assert list(map(len, imported.task.split.parts().values())) == sizes


RATINGS = "userId,movieId,rating,timestamp\n1,1,4,964982703\n1,2,3,964982704\n2,1,5,964982705\n"


def test_two_kinds_of_node_stay_apart_and_a_table_joins_its_own_side():
    imported = load(RATINGS, "movieId,genre\n1,drama\n2,comedy\n", label="genre")
    assert edges(imported) == {"movie 1-user 1": 4, "movie 2-user 1": 3, "movie 1-user 2": 5}
    assert classes(imported) == {
        "user 1": None,
        "movie 1": "drama",
        "movie 2": "comedy",
        "user 2": None,
    }
    assert load("user_id,friend_id\n1,2\n2,2\n").receipt.nodes == 2


@pytest.mark.parametrize(
    "content",
    [
        "1 2 3 4\n2 3\n3\n",
        "1: 2 3 4\n2: 1 3\n3: 1 2\n4: 1\n",
        "head,relation,tail\n1,7,2\n1,8,3\n1,7,4\n2,7,3\n",
        "1 1 1 2 3\n2 3 4 3 1\n",
        'Edges\n"1";"1";"1";"2";"3"\n\n"2";"3";"4";"3";"1"\n',
        ",0,1,2,3,4\n0,1,1,1,2,3\n1,2,3,4,3,1\n",
        pytest.param("1 1 1 2 " * 6000 + "\n" + "2 3 4 3 " * 6000, id="two long rows"),
        "1,2,3,4\n2,3,,\n3,,,\n",
        '"X","caller","callee"\n3,1,2\n4,1,3\n8,1,4\n9,2,3\n',
        "a,b,date\n1,2,20200101\n1,3,20200102\n1,4,20200102\n2,3,20200105\n",
        "1e+00 2.0e+00\n1 3\n1 4\n2 3\n",
    ],
)
def test_shapes_of_one_graph(content):
    imported = load(content)
    assert edges(imported) == {"1-2": 1, "1-3": 1, "1-4": 1, "2-3": 1}
    assert not imported.receipt.doubts


def test_relations_are_edge_labels_even_if_they_are_numbered():
    graph = load("head,relation,tail\na,70,b\nb,80,c\n", directed=True).task.graph
    assert graph.edge_features.tolist() == [[1, 0], [0, 1]]


def outcome(imported):
    task = imported.task
    return (
        task.graph.fingerprint,
        task.targets.tolist(),
        task.split.test.tolist(),
        dense(task.graph.features).tolist(),
    )


@pytest.mark.parametrize(
    ("graph", "nodes", "cause"),
    [
        (RING, table("id,sex,is_fraud", IDS, WORDS, FLAG), "could as well be 'sex'"),
        (RING, table("id,score,grade", IDS, NOISE, KIND), "may be a feature"),
        (RING, table("", *HOT.T, separator=" "), "may be a feature"),
        (RING, table("id,ant,bee,cow", IDS, *HOT.T), "may be a feature"),
        (RING, table("id,x,y", IDS, NOISE, FLAG), "read as a position"),
        (RING, table("id,price", IDS, NOISE), "may be a feature"),
        (RING, table("id,age,price", IDS, NOISE[::-1], NOISE), "could be predicted"),
        (RING, table("id,class,score", IDS, WORDS, KIND + NOISE / 2), "'score' gives 'class' away"),
        (RING, table("id,class,room", IDS, WORDS, 10 * KIND + FLAG), "'room' gives 'class' away"),
        (RING, table("id,target,cents", IDS, NOISE, 100 * NOISE), "'cents' gives 'target' away"),
        (RING, table("id,target", IDS, 20 + 3 * (IDS % 15)), "as measurements"),
        (RING, table("id,class", IDS + 30, WORDS), "only 10 of its 40 ids"),
        (RING, table("id,class", IDS + 1, WORDS), "from 0 and the other from 1"),
        (RING, table(",class", SHUFFLED, WORDS), "only numbers its rows"),
        (RING, table("class,rank", WORDS, SHUFFLED), "by chance"),
        (RING, table("old_id,new_id,class", IDS, SHUFFLED, WORDS), "names as many nodes"),
        (RING, table("id,class,split", IDS, WORDS, ["train", "val"] * 20), "no node to test on"),
        (RATINGS, None, "read as two nodes"),
        (table("", IDS, IDS + 1, 100 + 7 * IDS), None, "as a time"),
        ("1 2 3\n2 3\n", None, "may end with a weight"),
    ],
    ids=lambda value: value if value and "\n" not in value else "",
)
def test_a_doubt_names_its_cause_and_the_choices_that_settle_it(graph, nodes, cause):
    imported = load(graph, nodes)
    (doubt,) = imported.receipt.doubts
    assert cause in doubt.text
    assert "give --" in imported.receipt.to_dict()["doubts"][0]
    for choices, same in ((doubt.same, True), (doubt.other, False)):
        if choices:
            again = load(graph, nodes, **choices)
            assert doubt.text not in [each.text for each in again.receipt.doubts]
            assert (outcome(again) == outcome(imported)) == same


@pytest.mark.parametrize(
    ("content", "nodes", "cause"),
    [
        ("404: Not Found", None, "error message"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n", None, "Git LFS"),
        ("From: ann@example.org\nTo: bob@example.org\nSubject: Graph\n\nHi Bob\n", None, "e-mail"),
        (
            "Hi Bob,\n\nhere is the graph that I promised.\n\nBest regards\nAnn Lee\n",
            None,
            "e-mail",
        ),
        (
            "Thank you for your order\nIt will ship on Monday morning soon\nBest regards\n",
            None,
            "running text",
        ),
        (RING, table("id;label", IDS, joined(BAGS.astype(int)), separator=";"), "multi-label"),
        (RING, table("", KIND[:30]), "a row for each node"),
    ],
    ids=range(7),
)
def test_what_is_no_graph_or_no_task_is_refused(content, nodes, cause):
    assert cause in refusal(content, nodes)


def test_every_role_on_offer_is_the_one_shown_once_it_is_chosen():
    calls = table("a,b,cost,when,kind", IDS, (IDS + 1) % N, 1 + FLAG, IDS % 5, KIND)
    nodes = table("id,class,score,is_train", IDS, KIND, NOISE, FLAG)
    first = load(calls, nodes).receipt
    for place, shown in enumerate(first.tables):
        for column, was in shown.roles.items():
            for role in set(change.offered(shown, column, first.choices, False)) - {was}:
                if role == "id":
                    continue  # these other columns repeat, and are refused as ids
                made = replace(
                    Choices(), **change.changes(Choices(), first.choices, shown, column, role)
                )
                after = load(calls, nodes, **vars(made)).receipt.tables[place]
                assert after.roles[column] == role, (column, role)


@pytest.mark.parametrize(
    ("name", "values", "doubted"),
    [
        ("price", NOISE, True),
        ("grade", KIND, True),
        ("in_degree", KIND, False),
        ("size", NOISE, False),
    ],
)
def test_a_graph_file_doubts_communities_beside_numbers_that_could_be_the_target(
    name, values, doubted
):
    nodes = [{"id": node, name: value} for node, value in enumerate(values.tolist())]
    links = [{"source": node, "target": (node + 1) % N} for node in range(N)]
    content = json.dumps({"nodes": nodes, "links": links})
    assert [doubt.other for doubt in load(content).receipt.doubts] == [{"label": name}] * doubted
    assert not load(content, label="").receipt.doubts


@pytest.mark.parametrize(
    "nodes",
    [
        "Details,,Values\n" + table("account_id,size,class", IDS, NOISE, WORDS),
        table("account,size,class\nno.,cm,name", IDS, NOISE, WORDS),
        table("row,id,size,class", IDS + 1, SHUFFLED, NOISE, WORDS[SHUFFLED]),
        table("id,size,class,created", IDS, NOISE, WORDS, 1_600_000_000 + SHUFFLED),
        table("id,size,class", IDS, NOISE, ["０１２"[KIND[0]], *KIND[1:]]),
        table("id;size;class", IDS, [f"tensor([{n}, 1.])" for n in NOISE], KIND, separator=";"),
        table("id,size,class,in_train", IDS, NOISE, KIND, np.array(["no", "Yes"])[FLAG]),
    ],
    ids=lambda nodes: nodes[:24],
)
def test_only_the_feature_is_one(nodes):
    imported = load(RING, nodes)
    assert by_id(imported) == KIND.tolist()
    assert (imported.receipt.choices.features, imported.receipt.doubts) == (("size",), ())


def test_codes_beside_unknown_are_classes_also_beside_a_feature():
    nodes = table("id,status,size", IDS, np.array(["1", "2", "UNKNOWN"])[KIND], NOISE)
    assert by_id(load(RING, nodes)) == np.where(KIND == 2, -1, KIND).tolist()


@pytest.mark.parametrize(
    ("content", "nodes", "said"),
    [
        (RING, table("id,class", IDS, ["Ant", *WORDS[1:]]), "'Ant', 'ant' in 'class'"),
        (table("patient,doctor", IDS, IDS % 7), None, "were read as one node"),
        (table("", IDS, SHUFFLED, 1990 + KIND), None, "seems to hold years"),
        (table("orders,shop_id,buyer_id", KIND, IDS, SHUFFLED + N), None, "could be their ends"),
        ("(0; 0) (0; 1)\n(0; 1) (1; 1)\n", None, "cut in two"),
        ("1,2\n3\n2,4\n", None, "Line 2 was read as a node without neighbours"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_reading_that_could_well_be_wrong_names_its_cause(content, nodes, said):
    assert said in " ".join(doubt.text for doubt in load(content, nodes).receipt.doubts)


@pytest.mark.parametrize(
    "content",
    [
        "1 2\n2 3\n3\n",
        "1: 2\n2: 3\n3:\n",
        "1: [2]\r\n2: [1, 3]\r\n",
        "1::2\n2::3\n",
        "h\tr\tt\n1\t7\t2\n2\t8\t3\n",
        "src,dst,sent\n１,2,20200105\n2,3,20200211\n",
        "src,1,2,2,3\ndst,2,1,3,2\n",
    ],
)
def test_spellings_of_one_path(content):
    imported = load(content)
    assert (edges(imported), imported.receipt.doubts) == ({"1-2": 1, "2-3": 1}, ())


def test_a_total_below_a_table_without_ids_is_no_node():
    assert by_id(load(RING, table("class,age", [*WORDS, "Total"], [*IDS, IDS.sum()]), id="")) == (
        KIND.tolist()
    )


X = RANDOM.random((N, 3)).round(3)


@pytest.mark.parametrize(
    "tables",
    [
        [table("0,1,2,y", *X.T, KIND)],
        [table("0,1,2,label", *X.T, WORDS)],
        [table("0,1,2", *X.T), table("0", KIND)],
        [table(f"{N} 3", SHUFFLED, *X[SHUFFLED].T, separator=" "), table("id,y", IDS, KIND)],
        [table("id;y;x", IDS, KIND, [[*row] for row in X], separator=";")],  # of np.float64(…)
    ],
)
def test_features_and_classes_as_pandas_and_node2vec_write_them(tables):
    first, *more = (each.encode() for each in tables)
    found = import_file(RING.encode(), nodes=first, more=[("y.csv", each) for each in more])
    assert by_id(found) == KIND.tolist()
    np.testing.assert_allclose(dense(found.task.graph.features), X, atol=1e-6)


def test_a_graph_id_is_no_weight():
    content = table("graph_id,src,dst", IDS // 10, IDS % 10, (IDS + 1) % 10)
    receipt = load(content).receipt
    assert not receipt.choices.weight
    assert "several graphs" in receipt.doubts[0].text
    assert not load(content, ignore=("graph_id",)).receipt.doubts
