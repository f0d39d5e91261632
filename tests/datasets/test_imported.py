import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.loading.imported import import_object
from tests.formats.loading import classes, dense, edges, load, notes, refusal

RING = "a,b\nb,c\nc,d\nd,e\ne,f\nf,a\n"
PEOPLE = """id,Class,class id,score,town,x,y,color,age,remark
a,red,0,1,Bonn,0,0,#f00,20,one
b,red,0,,Köln,1,0,#f00,30,two
c,red,0,2,Bonn,2,0,#f00,40,three
d,blue,1,3,,2,1,#00f,50,four
e,blue,1,n/a,Bonn,1,1,#00f,60,five
f,blue,1,2,Köln,0,1,#00f,70,six
"""


def test_features_are_encoded_and_nothing_leaks_into_them():
    imported = load(RING, PEOPLE)
    assert imported.receipt.choices.features == ("score", "town", "age")
    features = imported.task.graph.features
    assert features[:, :3].T.tolist() == [
        [1, 2, 2, 3, 2, 2],
        [1, 0, 1, 0, 1, 0],
        [0, 1, 0, 0, 0, 1],
    ]
    ages = np.arange(20, 80, 10)
    assert np.allclose(features[:, 3], (ages - ages.mean()) / ages.std())
    assert imported.task.graph.positions[3].tolist() == [2, 1]


def test_class_and_features_can_be_chosen():
    imported = load(RING, PEOPLE, label=" TOWN", features=("X", "town"))
    assert list(classes(imported).values()) == ["Bonn", "Köln", "Bonn", None, "Bonn", "Köln"]
    assert imported.task.graph.features.ravel().tolist() == [0, 1, 2, 2, 1, 0]
    assert 3 not in np.concatenate(list(imported.task.split.parts().values()))
    assert "'Class', 'class id', 'score'" in refusal(RING, PEOPLE, label="colour")


def test_columns_can_be_declined():
    imported = load(RING, PEOPLE, label="", features=(), fallback="Degree")
    assert imported.task.class_names[0] == "Detected community 1"
    assert "communities detected" in notes(imported)
    assert imported.task.graph.features.tolist() == [[1]] * 6
    assert imported.receipt.choices.fallback == "degree"


def test_a_label_column_is_a_class_only_where_it_repeats():
    table = "id,label\n" + "".join(f"{node},{{}}\n" for node in "abcdef")
    assert load(RING, table.format(*"101010")).task.class_names == ("0", "1")
    assert load(RING, table.format(*"uvwxyz")).task.graph.names == tuple("uvwxyz")


def test_a_stray_word_among_numbers_is_reported():
    imported = load(RING, "id,mass\na,1\nb,2\nc,3 kg\nd,4\n")
    assert "'mass' is not a feature, since '3 kg' is not a number" in notes(imported)


@pytest.mark.parametrize(
    "table",
    [
        "id,class,Split\na,x,Train\nb,y,training\nc,x,val\nd,y,TEST\ne,,test\nf,x,\n",
        "id,class,train_mask,val_mask,test_mask\na,x,True,0,0\nb,y,True,0,0\nc,x,False,1,0\nd,y,False,0,1\n",
    ],
)
def test_a_stated_split_is_honoured(table):
    imported = load(RING, table)
    assert [part.tolist() for part in imported.task.split.parts().values()] == [[0, 1], [2], [3]]
    assert imported.receipt.choices.features == ()


def test_a_drawn_split_is_stratified_and_seeded():
    path = "".join(f"{n},{n + 1}\n" for n in range(40))
    table = "id,class\n40,lone\n" + "".join(f"{n},{n % 2}\n" for n in range(40))
    first, same, other = (load(path, table, seed=seed).task for seed in (1, 1, 2))
    assert np.bincount(first.targets[first.split.train]).tolist() == [12, 12, 1]
    assert np.array_equal(first.split.train, same.split.train)
    assert not np.array_equal(first.split.train, other.split.train)


def test_a_node_without_a_position_goes_near_its_neighbours():
    table = "id,x,y\na,0,0\nb,,\nc,2,0\nd,20,20\n"
    positions = load("a,b\nb,c\nc,d\n", table).task.graph.positions
    assert np.linalg.norm(positions[1] - (1, 0)) <= 1


def test_the_receipt_is_json():
    receipt = json.loads(json.dumps(load("a,b\nb,a\nb,b\nb,c\n").receipt.to_dict()))
    assert (receipt["nodes"], receipt["undirected_pairs"], receipt["directed"]) == (3, 2, False)
    assert "Merged 1 repeated or reversed edge." in receipt["notes"]


def test_networkx():
    club = nx.karate_club_graph()
    imported = import_object(club)
    assert np.array_equal(dense(imported.task.graph.adjacency), nx.to_numpy_array(club))
    assert classes(imported) == {str(node): side for node, side in club.nodes(data="club")}

    graph = nx.MultiDiGraph([(1, "1"), (1, "1")])
    nx.set_node_attributes(graph, {1: np.array([1.0, 2]), "1": (3, 4)}, "x")
    nx.set_node_attributes(graph, {1: (0, 1), "1": (2, 3)}, "pos")
    imported = import_object(graph)
    assert edges(imported) == {"1>'1'": 1}
    assert imported.task.graph.features.tolist() == [[1, 2], [3, 4]]
    assert imported.task.graph.positions.tolist() == [[0, 1], [2, 3]]


def test_scipy():
    assert edges(import_object(sparse.csr_matrix([[0, 2], [0, 0]]))) == {"0>1": 2}
    assert edges(import_object(sparse.lil_array([[1, 2], [2, 0]]))) == {"0-0": 1, "0-1": 2}
    with pytest.raises(GnnvizError, match="Cannot read a str"):
        import_object("graph.csv")


def test_pytorch_geometric():
    import torch
    from torch_geometric.data import Data

    data = Data(
        x=torch.tensor([[50.0, 0], [0, 1], [1, 1]], requires_grad=True),
        edge_index=torch.tensor([[0, 1], [1, 0]]),
        edge_weight=torch.tensor([2.0, 2]),
        y=torch.tensor([1, 0, -1]),
        pos=torch.arange(6.0).reshape(3, 2),
        train_mask=torch.tensor([True, False, False]),
        test_mask=torch.tensor([False, True, False]),
    )
    imported = import_object(data)
    task = imported.task
    assert edges(imported) == {"0-1": 2}
    assert task.targets.tolist() == [1, 0, -1]
    assert task.graph.features.tolist() == data.x.tolist()
    assert task.graph.positions.tolist() == data.pos.tolist()
    assert [part.tolist() for part in task.split.parts().values()] == [[0], [], [1]]

    data.x, data.edge_weight = data.x.to_sparse(), torch.tensor([2.0, 3])
    imported = import_object(data)
    assert edges(imported) == {"0>1": 2, "1>0": 3}
    assert dense(imported.task.graph.features).tolist() == task.graph.features.tolist()


def test_importing_waits_for_no_heavy_library():
    script = (
        "import sys; import gnnviz.saving.exported, gnnviz.loading.imported; print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not {"torch", "sklearn", "openpyxl", "bs4"} & set(loaded.stdout.split())
