"""PyTorch Geometric's own objects, read as its layers and transforms mean them."""

import io
import zipfile

import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric import EdgeIndex
from torch_geometric import transforms as T
from torch_geometric.data import Batch, Data, HeteroData, InMemoryDataset, TemporalData
from torch_geometric.data.hypergraph_data import HyperGraphData
from torch_geometric.loader import DataLoader, RandomNodeLoader
from torch_geometric.nn import SimpleConv
from torch_geometric.utils import to_dense_adj

import gnnviz
from gnnviz.errors import GnnvizError
from gnnviz.loading import Choices
from gnnviz.loading.sources import task_of
from tests.formats.loading import dense, load, notes

pytestmark = pytest.mark.filterwarnings("ignore:Sparse", "ignore:Unable to accurately")

NAN = float("nan")
ARROWS = torch.tensor([[0, 3, 1, 2, 0], [1, 0, 2, 0, 4]])
WEIGHTS = torch.tensor([2.0, 3, 5, 7, 11])


def ring(count=6, **more):
    nodes = torch.arange(count)
    ends = torch.stack([nodes, nodes.roll(1)])
    x = 20 * torch.rand(count, 3, generator=torch.Generator().manual_seed(count))
    given = {k: torch.tensor(v) if isinstance(v, list) else v for k, v in more.items()}
    return Data(**{"x": x, "edge_index": torch.cat([ends, ends.flip(0)], 1)} | given)


def rings(y=lambda n: [n % 2], **more):
    return [ring(n, y=y(n), **{k: v(n) for k, v in more.items()}) for n in range(3, 9)]


class InMemory(InMemoryDataset):
    def __init__(self, graphs, transform=None):
        super().__init__(transform=transform)
        self.data, self.slices = self.collate(graphs)


def read(data, as_given=False, **choices):
    return task_of(data, choices=Choices(**choices), as_given=as_given)[1]


def named(task):
    return [(*task.class_names, None)[target] for target in task.targets]


def parts(task):
    return [part.tolist() for part in task.split.parts().values()]


@pytest.mark.parametrize("label", [None, "y"])
@pytest.mark.parametrize(
    "y", [[-1.0, -2.5, 0, 1, NAN, 3], [0.0, 1, 0, 1, 1, 0], [[-1.0], [1], [1], [-1], [2], [0]]]
)
def test_floats_are_numbers_to_predict(y, label):
    task = read(data := ring(y=y), label=label)
    np.testing.assert_array_equal(task.values, data.y.ravel())
    np.testing.assert_array_equal(task.graph.features, data.x)


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([10, 2, -1, 2, -100, 0], ["10", "2", None, "2", None, "0"]),
        ([[1], [0], [1], [0], [1], [-1]], ["1", "0", "1", "0", "1", None]),
        ([True, False] * 3, ["1", "0"] * 3),
        ([-1, 1] * 3, ["-1", "1"] * 3),
        ([-2, -1, 0, 1, 2, 2], ["-2", "-1", "0", "1", "2", "2"]),
        ([[0.0, 1], [1, 0], [0, 0]] * 2, ["1", "0", None] * 2),
    ],
)
def test_whole_numbers_are_classes(y, expected):
    task = read(ring(y=y))
    assert named(task) == expected
    assert task.values is None
    assert list(task.class_names) == sorted(task.class_names, key=int)


def test_targets_under_other_names():
    data = ring(y=[[0.5, 2]] * 6, club=[0, 1] * 3)
    assert named(read(data, label="club")) == ["0", "1"] * 3
    task = read(ring(train_idx=[4, 1], train_y=[7, 3], test_idx=[0], test_y=[3]))
    assert (named(task), parts(task)) == (["3", "3", None, None, "7", None], [[1, 4], [], [0]])


def test_y_tells_of_isolated_nodes_at_the_end():
    task = read(Data(edge_index=ARROWS, y=torch.arange(7) % 2))
    assert named(task) == list("0101010")


@pytest.mark.parametrize(
    "pack",
    [
        list,
        Batch.from_data_list,
        InMemory,
        lambda graphs: InMemory(graphs[::-1] + graphs)[6:],
        lambda graphs: InMemory(graphs[::-1])[torch.arange(5, -1, -1)],
        lambda graphs: torch.utils.data.Subset(graphs * 2, range(6, 12)),
        lambda graphs: DataLoader(graphs, batch_size=4, shuffle=True),
        lambda graphs: list(DataLoader(graphs, batch_size=4)),
        lambda graphs: InMemory(graphs, T.ToSparseTensor()),
        lambda graphs: InMemory(graphs, T.ToDense(10)),
    ],
)
def test_many_graphs_are_a_collection(pack):
    whole = Batch.from_data_list(rings())
    task = read(pack(rings()))
    assert (task.level, named(task), task.graph.directed) == ("graph", list("101010"), False)
    np.testing.assert_array_equal(task.graph.graph_of, whole.batch)
    np.testing.assert_array_equal(task.graph.features, whole.x)
    np.testing.assert_array_equal(dense(task.graph.adjacency), to_dense_adj(whole.edge_index)[0])


@pytest.mark.parametrize("pack", [list, Batch.from_data_list])
def test_targets_and_splits_of_many_graphs(pack):
    for y in (lambda n: n - 5.0, lambda n: [[n - 5.0]], lambda n: torch.tensor(n - 5.0)):
        assert read(pack(rings(y))).values.tolist() == [-2, -1, 0, 1, 2, 3]
    assert named(read(pack(rings(lambda n: [n % 2, 1 - n % 2])))) == list("010101")
    task = read(pack(rings(train_mask=lambda n: [n < 7], test_mask=lambda n: [n == 8])))
    assert parts(task) == [[0, 1, 2, 3], [], [5]]
    assert read(pack(rings(train_idx=lambda n: [1]))).fold_count == 6  # it speaks of nodes

    graphs = rings(
        lambda n: [n % 2] * n, train_idx=lambda n: [1], test_index=lambda n: [0]
    )  # a batch renumbers only the second
    task, firsts = read(pack(graphs)), [0, 3, 7, 12, 18, 25]
    assert (task.level, task.targets.tolist()) == ("node", Batch.from_data_list(graphs).y.tolist())
    assert parts(task) == [[first + 1 for first in firsts], [], firsts]


def test_one_graph_in_a_data_set_or_a_sampler():
    data = ring(y=[0, 1] * 3, batch=[2, 0, 1] * 2)
    for source in (data, InMemory([ring(y=[0, 1] * 3)]), RandomNodeLoader(data, 2)):
        assert named(read(source)) == ["0", "1"] * 3


def test_reading_draws_no_random_number():
    loader = DataLoader(
        InMemory(rings(pos=lambda n: torch.zeros(n, 2)), T.RandomJitter(1)), 2, True
    )
    before = torch.get_rng_state()
    read(loader)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize(
    "split",
    [
        {"train_idx": [1, 0], "val_idx": [2], "test_idx": [5, 4]},
        {"train_index": [0, 1], "valid_idx": [[2]], "test_index": np.array([4, 5])},
        {"train_mask": [0, 1], "valid_mask": [0, 0, 1, 0, 0, 0], "test_mask": [4, 5]},
        {"train_idx": [True] * 2 + [False] * 4, "val_mask": [2], "test_mask": [0.0] * 4 + [1] * 2},
    ],
)
def test_a_split_under_any_name(split):
    assert parts(read(ring(y=[0, 1] * 3, **split))) == [[0, 1], [2], [4, 5]]


def test_test_nodes_are_never_trained_on():
    assert parts(read(ring(y=[0, 1] * 3, test_idx=[0, 3]))) == [[1, 2, 4, 5], [], [0, 3]]


def test_empty_masks_mark_nothing():
    data = ring(y=[0, 1] * 3, train_idx=[0], val_mask=torch.zeros(6, 0).bool(), test_idx=[])
    assert parts(read(data)) == [[0], [], []]


def test_mask_columns_are_folds(tmp_path):
    torch.manual_seed(0)
    data = T.RandomNodeSplit(num_splits=10, num_val=4, num_test=0)(ring(20, y=[0, 1] * 10))
    data.test_mask = torch.arange(20) == 7
    data.train_mask[7] = data.val_mask[7] = False
    task = read(data)
    assert task.fold_count == 10
    for fold in range(10):
        masks = data.train_mask[:, fold], data.val_mask[:, fold], data.test_mask
        assert parts(task.fold(fold + 1)) == [np.flatnonzero(mask).tolist() for mask in masks]
    run = gnnviz.train(data, "gcn", fold=10, epochs=2)
    run.save(tmp_path / "run.gnnviz")
    np.testing.assert_array_equal(gnnviz.open_run(tmp_path / "run.gnnviz").logits(), run.logits())


class SparseTensor:
    """As torch_sparse's, which is not installed."""

    def __init__(self, *entries):
        self.coo, self.sizes = lambda: entries, lambda: [5, 5]


def test_every_form_of_edges_sends_what_a_layer_sends():
    x = torch.eye(5)
    expected = SimpleConv()(x, ARROWS, WEIGHTS)
    listed = Data(x=x, edge_index=ARROWS, edge_weight=WEIGHTS)
    adj = torch.sparse_coo_tensor(ARROWS, WEIGHTS, (5, 5))
    adj_t = T.ToSparseTensor()(listed).adj_t
    assert torch.equal(SimpleConv()(x, adj_t), expected)
    for edges in (
        {"edge_index": EdgeIndex(ARROWS), "edge_weight": WEIGHTS.bfloat16().requires_grad_()},
        {"adj": to_dense_adj(ARROWS, edge_attr=WEIGHTS)[0]},
        {"adj": adj},
        {"adj": adj.to_sparse_csr()},
        {"adj": SparseTensor(*ARROWS, WEIGHTS)},
        {"adj_t": SparseTensor(*ARROWS.flip(0), None), "edge_weight": WEIGHTS},
        {"adj_t": adj_t},
        {"adj_t": adj_t.to_sparse_csc()},
        {"adj_t": adj_t.to_dense()},
        {"edge_index": adj_t},
        {"edge_index": adj.t()},
    ):
        for nodes in ({"x": x}, {}):
            found = read(Data(**edges, **nodes), as_given=True).graph.adjacency
            np.testing.assert_array_equal(dense(found), expected)


@pytest.mark.parametrize(
    "transform",
    [lambda data: data, T.ToSparseTensor(), T.ToSparseTensor("edge_attr"), T.ToDense()],
)
def test_edge_attributes_that_differ_by_direction(transform):
    data = ring()
    data.edge_attr = data.edge_index.T + 1.0
    graph = read(transform(data)).graph
    assert len(graph.senders) == 12
    assert (graph.edge_features == np.column_stack([graph.senders, graph.receivers]) + 1).all()


def test_a_file_says_if_it_drops_a_direction_of_edge_labels():
    for back, said in ((1, False), (2, True)):
        imported = load(f"source,target,edge_attr\na,b,1\nb,a,{back}\n", weight="")
        assert ("differ by direction" in notes(imported)) == said


def test_random_multigraphs_keep_their_weights():
    generator = torch.Generator().manual_seed(0)
    for _ in range(60):
        ends = torch.randint(3, (2, 5), generator=generator)
        ends = torch.cat([ends, ends.flip(0)[:, :4]], 1)
        weights = torch.randint(1, 3, (9,), generator=generator).float()
        graph = read(Data(x=torch.eye(3), edge_index=ends, edge_weight=weights), True).graph
        assert (dense(graph.adjacency) == SimpleConv()(torch.eye(3), ends, weights).numpy()).all()
    ends = torch.tensor([[0, 0, 1], [1, 1, 0]])
    graph = read(Data(edge_index=ends, edge_weight=torch.tensor([1.0, 1, 2]))).graph
    assert graph.weights.tolist() == [2, 2]
    assert not read(Data(edge_index=ends)).graph.directed


def hetero():
    data = HeteroData()
    data["paper"].x, data["paper", "cites", "paper"].edge_index = torch.eye(5), ARROWS
    return data


@pytest.mark.parametrize("as_given", [False, True])
@pytest.mark.parametrize(
    ("data", "words"),
    [
        (hetero(), "HeteroData"),
        (Batch.from_data_list([hetero()] * 2), "HeteroData"),
        (InMemory([hetero()]), "HeteroData"),
        (TemporalData(src=ARROWS[0], dst=ARROWS[1], t=torch.arange(5)), "TemporalData"),
        (HyperGraphData(torch.eye(5), ARROWS), "HyperGraphData"),
        ([], "no graphs"),
        ([ring(), "ring"], "Item 1 is a str"),
        ([ring(), ring(x=torch.ones(6, 2))], "differ in x"),
        ([ring(y=[0]), ring(0, y=[1])], "index 1 has no nodes"),
        (Data(), "no nodes"),
        (ring().to("meta"), "Cannot read x"),
        (ring(edge_index=[[0], [6]]), "from 0 to 5"),
        (Data(x=torch.ones(2, 2, 3), adj=torch.ones(2, 2, 2)), "batch of dense graphs"),
        (Data(x=torch.eye(3), adj=torch.eye(4)), "4 rows"),
    ],
)
def test_refusals(data, words, as_given):
    with pytest.raises(GnnvizError, match=words):
        read(data, as_given)


@pytest.mark.parametrize(
    ("data", "words", "level"),
    [
        (ring(y=[[1, 1, 0]] * 6), "several targets, 3 for each node", "node"),
        (ring(y=[[0.5, -2]] * 6), "several targets, 2 for each node", "node"),
        (rings(lambda n: [[0.5, n]]), "several targets, 2 for each graph", "graph"),
        (rings(lambda n: [[1, 1]] * n), "several targets, 2 for each node", "node"),
        (ring(y=[0, 1]), "fits neither", "node"),
        (rings(lambda n: [0] * (n - 1)), "fits neither", "graph"),
        (ring(1001, y=torch.arange(1001)), "1,000 classes", "node"),
    ],
)
def test_unusable_targets_are_refused_or_left_out(data, words, level):
    with pytest.raises(GnnvizError, match=words):
        gnnviz.train(data, "gcn")
    _, task, said = task_of(data, as_given=True)
    assert (task.level, set(named(task)), parts(task)) == (level, {None}, [[], [], []])
    assert words in " ".join(said)
    assert task.graph.feature_count == 3


@pytest.mark.parametrize(
    ("split", "words"),
    [
        ({"train_idx": [0, 6]}, "indices from 0 to 5"),
        ({"train_mask": [True] * 5}, "5 rows for 6 nodes"),
        ({"train_mask": [[True] * 2] * 6, "val_mask": [[False] * 3] * 6}, "2 and 3 splits"),
    ],
)
def test_unusable_splits_are_refused_or_left_out(split, words):
    data = ring(y=[0, 1] * 3, **split)
    with pytest.raises(GnnvizError, match=words):
        read(data)
    assert words in " ".join(task_of(data, as_given=True)[2])


def test_too_little_to_train_on_can_be_taken_as_given():
    for data, words, expected in (
        (ring(y=[4]), "one graph with one target", ["4"]),
        (rings(lambda n: None), "no y", [None] * 6),
    ):
        with pytest.raises(GnnvizError, match=words):
            read(data)
        task = read(data, as_given=True)
        assert (task.level, named(task)) == ("graph", expected)


def test_as_given_invents_nothing(tmp_path):
    (tmp_path / "path.csv").write_text("a,b\nb,c\n")
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("one.csv", "a,b\nb,c\n")
        archive.writestr("two.csv", "a,b\nb,d\n")
    (tmp_path / "paths.zip").write_bytes(packed.getvalue())
    files = [*tmp_path.iterdir(), "tests/released/communities-v1.csv"]
    for data in (ring(train_idx=[0]), nx.path_graph(4), np.eye(3), *files):
        task = read(data, as_given=True)
        assert (set(named(task)), task.class_names, parts(task)) == ({None}, (), [[], [], []])

    for data, train in (
        (ring(y=[0, 1, -1] * 2), [0, 1, 3, 4]),
        (rings(), list(range(6))),
        (nx.karate_club_graph(), list(range(34))),
    ):
        task = read(data, as_given=True)
        assert (parts(task), task.fold_count) == ([train, [], []], 1)
    assert parts(read(ring(y=[0, 1] * 3, train_idx=[2], val_idx=[3]), True)) == [[2], [3], []]


def test_as_given_the_features_are_x():
    x = torch.tensor([[1e3 / 3, 1]] * 6, dtype=torch.float64)
    data = ring(x=x, pos=torch.rand(6, 5), y=[0.5] * 6, edge_attr=torch.ones(12, 200))
    np.testing.assert_array_equal(read(data, as_given=True).graph.features, x)


def test_training_learns_the_given_numbers():
    graphs = [ring(n, x=torch.ones(n, 1), y=[n - 8.0]) for n in range(3, 13)]
    run = gnnviz.train(DataLoader(graphs, shuffle=True), "gin", epochs=3)
    assert run.logits().shape == (10, 1)
    data = ring(40, train_idx=torch.arange(40))
    data.x = data.x / 20
    data.y = -3 * data.x[:, 0]
    found = gnnviz.train(data, "mlp", epochs=100, params={"dropout": 0}).logits()
    assert np.corrcoef(found.ravel(), data.y)[0, 1] > 0.95
