"""What a watched run says is what the user's own model computes."""

import copy
import math

import networkx as nx
import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric import nn as geometric
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.utils import to_torch_csr_tensor

import gnnviz
from gnnviz import GnnvizError
from gnnviz.training.snapshots import BUDGET_BYTES
from tests.own.zoo import Net, Plain, Pooling, evaluated, karate, matrix, molecules, trained


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)


def watched(model, data, call, epochs=2, given=None, **options):
    run = gnnviz.watch(model, data if given is None else given, **options)
    trained(model, data, call, epochs, lambda loss: run.log(loss=loss))
    return run


def edited(edge_index):
    """With 0 – 9, and without 0 – 1."""
    kept = edge_index[:, edge_index.sum(dim=0) != 1]
    return torch.cat([kept, torch.tensor([[0, 9], [9, 0]])], dim=1)


EDITS = {"add": [(0, 9)], "remove": [(1, 0)]}


def test_each_epoch_is_the_model_as_it_was_then():
    model, data, copies = Net(cached=True), karate(), {}
    run = gnnviz.watch(model, data)

    def log(loss):
        said = run.log(loss=loss, rate=np.float32(0.5), skipped=None)
        copies[said["epoch"]] = copy.deepcopy(model.state_dict())
        lengths = [
            torch.cat([t.flatten() for t in ts]).norm().item()
            for ts in (weights, [w.grad for w in weights])
        ]
        norms = dict(zip(("weight_norm", "gradient_norm"), lengths, strict=True))
        assert said == pytest.approx(
            {"epoch": len(copies), "loss": loss.item(), "rate": 0.5} | norms
        )

    weights = list(model.parameters())
    trained(model, data, lambda m: m(data.x, data.edge_index), 3, log)
    assert run.epochs == 3
    for epoch in (1, 2, None):
        (fresh := Net().eval()).load_state_dict(copies[epoch or 3])
        x = data.x.clone().requires_grad_()
        logits = fresh(x, data.edge_index)
        close(run.logits(epoch), logits.detach())
        (hidden,) = run.activations(epoch).values()
        close(hidden, fresh.kept.detach())
        assert all(map(torch.equal, run.state_dict(epoch).values(), copies[epoch or 3].values()))
        assert list(run.state_dict(epoch)) == list(model.state_dict())
        first, second = logits[5].topk(2).values
        close(run.influence(5, epoch), torch.autograd.grad(first - second, x)[0].norm(dim=1))
        close(run.what_if(**EDITS, epoch=epoch), fresh(x, edited(data.edge_index)).detach())
    right = logits.argmax(dim=1) == data.y
    assert run.test["accuracy"] == pytest.approx(right[data.test_mask].float().mean().item())
    drawn = run.show("training").data
    assert drawn["loss"].tolist() == [row["logged"]["loss"] for row in run.history[1:]]
    assert drawn["scored_validation_accuracy"][-1] == pytest.approx(
        right[data.val_mask].float().mean()
    )


class Shared(nn.Module):
    def __init__(self):
        super().__init__()
        self.start, self.layer, self.end = (
            nn.Linear(6, 5),
            geometric.SAGEConv(5, 5),
            nn.Linear(5, 4),
        )

    def forward(self, x, edge_index):
        h, self.states = self.start(x), []
        for _ in range(4):
            self.states.append(h := self.layer.forward(h, edge_index).tanh())
        return self.end(h), h


class Propagating(nn.Module):
    def __init__(self):
        super().__init__()
        self.start, self.spread = nn.Linear(6, 4), geometric.APPNP(3, 0.1)

    def forward(self, data):
        h = self.start(data.x)
        self.states = [geometric.APPNP(steps, 0.1)(h, data.edge_index) for steps in (1, 2)]
        return {"extra": h, "logits": self.spread(h, data.edge_index)}


class Gated(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.end = geometric.GatedGraphConv(8, 3), nn.Linear(8, 4)

    def forward(self, x, edge_index):
        self.states = []
        with self.layer.rnn.register_forward_hook(lambda _, __, h: self.states.append(h)):
            return self.end(self.layer(x, edge_index))


class SideBySide(nn.Module):
    def __init__(self):
        super().__init__()
        self.left, self.right = geometric.GCNConv(6, 3), geometric.GATConv(6, 3)

    def forward(self, x, edge_index):
        self.states = [self.left(x, edge_index), self.right(x, edge_index)]
        return torch.cat(self.states, dim=1)[:, :4]


@pytest.mark.parametrize("kind", [Shared, Propagating, Gated, SideBySide])
def test_the_layers_are_found(kind):
    model, data = kind(), karate()
    found = gnnviz.watch(model, data).activations()
    model(data) if kind is Propagating else model(data.x, data.edge_index)
    assert list(found) == [f"Hidden layer {k + 1}" for k in range(len(model.states))]
    for activations, state in zip(found.values(), model.states, strict=True):
        close(activations, state.detach())


@pytest.mark.parametrize("kind", [geometric.GCN, geometric.GAT, geometric.GIN, geometric.GraphSAGE])
def test_stock_models_with_norms_and_jumping_knowledge(kind):
    model, data, joined = kind(6, 8, 3, 4, dropout=0.5, norm="batch_norm", jk="cat"), karate(), []
    run = watched(model, data, call := lambda m: m(data.x, data.edge_index))
    with model.jk.register_forward_pre_hook(lambda _, args: joined.extend(args[0])):
        close(run.logits(), evaluated(model, call))
    close(np.array([*run.activations().values()]), np.array(joined))


@pytest.mark.parametrize("layout", [torch.strided, torch.sparse_coo, torch.sparse_csr])
@pytest.mark.parametrize("given", ["adj", "edges", "networkx"])
def test_a_matrix_is_the_users_own_and_is_made_again_for_other_edges(layout, given):
    def made(edges):
        dense = matrix(edges, (1, 0))
        return dense if layout == torch.strided else dense.to_sparse(layout=layout)

    model, data = Plain(), karate()
    adj = made(data.edge_index)
    sources = {"adj": Data(x=data.x, adj=adj), "edges": data, "networkx": nx.karate_club_graph()}
    nx.set_node_attributes(
        sources["networkx"],
        {n: {f"f{c}": n * c + n**2 % (c + 2) + 0.5 for c in range(6)} for n in range(34)},
    )
    run = watched(model, data, lambda m: m(data.x, adj), given=sources[given])
    close(run.logits(), evaluated(model, lambda m: m(data.x, adj)))
    close(*run.activations().values(), model.first(data.x, adj).relu().detach())
    close(
        run.what_if(**EDITS), evaluated(model, lambda m: m(data.x, made(edited(data.edge_index))))
    )
    assert not model._forward_pre_hooks


def test_a_guessed_matrix_is_told_of():
    model, data = Plain(), karate()
    with pytest.warns(UserWarning, match="takes a matrix"):
        logits = gnnviz.watch(model, data).logits()
    close(logits, evaluated(model, lambda m: m(data.x, matrix(data.edge_index))))


@pytest.mark.parametrize("weighted", [False, True])
def test_an_optional_argument_is_given_only_if_the_loop_gives_it(weighted):
    model, data = geometric.GCN(6, 8, 2, 4), karate()
    data.edge_weight = 1.0 + data.edge_index.sum(dim=0)
    weights = data.edge_weight if weighted else None
    run = watched(model, data, call := lambda m: m(data.x, data.edge_index, edge_weight=weights))
    close(run.logits(), evaluated(model, call))


@pytest.mark.parametrize("how", ["double", "half", "compiled", "scripted", "adj_t"])
def test_other_forms_of_a_model(how):
    model, data = Net(), karate()
    x, edges = data.x, data.edge_index
    if how in ("double", "half"):
        model, x = (
            each.to(torch.float64 if how == "double" else torch.bfloat16) for each in (model, x)
        )
        data.x = x
    elif how == "adj_t":
        data = Data(x=x, adj_t=(edges := to_torch_csr_tensor(edges)))
    given = model
    if how == "scripted":
        data = Data(x=x, adj=(edges := matrix(edges)))
        with pytest.warns(DeprecationWarning):
            given = torch.jit.script(model := Plain())
    elif how == "compiled":
        given = torch.compile(model, backend="eager")
    run = gnnviz.watch(given, data)
    close(run.logits(), evaluated(model, lambda m: m(x, edges).float()))
    assert len(run.activations()) == (how != "scripted")
    assert np.count_nonzero(run.influence(16)) == 6


def test_a_forward_function_and_named_layers():
    class Inline(nn.Module):
        def __init__(self):
            super().__init__()
            self.maps = nn.ModuleList([nn.Linear(6, 5), nn.Linear(5, 4)])

        def classify(self, h, adj):
            self.kept = (adj @ self.maps[0](h)).relu()
            return adj @ self.maps[1](self.kept)

    model, data = Inline(), karate()

    def forward(model, data):
        return model.classify(data.x, matrix(data.edge_index))

    for layers in (None, model.maps, ["maps"], ["maps.0", model.maps[1]]):
        run = gnnviz.watch(model, data, forward=forward, layers=layers)
        close(run.what_if(**EDITS), forward(model, Data(data.x, edited(data.edge_index))).detach())
        forward(model, data)
        close(*run.activations().values(), model.kept.detach())
    fixed = gnnviz.watch(model, data, forward=lambda model, _: forward(model, data))
    with pytest.raises(GnnvizError, match="same outputs without any edges"):
        fixed.what_if(**EDITS)
    with pytest.raises(GnnvizError, match="does not depend on the data's x"):
        fixed.influence(0)


@pytest.mark.parametrize(
    "form", [list, Batch.from_data_list, lambda graphs: DataLoader(graphs, 5, True)]
)
def test_a_collection(form):
    model, graphs = Pooling(), molecules()
    given, before = form(graphs), torch.get_rng_state()
    run, whole = gnnviz.watch(model, given), Batch.from_data_list(graphs)
    close(run.logits(), evaluated(model, lambda m: m(whole)))
    close(run.activations()["Graph vector"], evaluated(model, lambda m: m.pooled(whole)))
    assert torch.equal(before, torch.get_rng_state())
    whole.x.requires_grad_()
    first, second = model(whole)[4].topk(2).values
    close(
        run.influence(int(whole.ptr[4])),
        torch.autograd.grad(first - second, whole.x)[0].norm(dim=1),
    )
    kept = whole.edge_index.sum(dim=0) != 1
    whole.edge_index, whole.edge_attr = whole.edge_index[:, kept], whole.edge_attr[kept]
    close(run.what_if(remove=[(0, 1)]), evaluated(model, lambda m: m(whole)))
    with pytest.raises(GnnvizError, match="join two graphs"):
        run.what_if(add=[(0, 9)])


@pytest.mark.parametrize(
    ("y", "width", "ending", "score"),
    [
        (None, 16, None, None),
        (None, 1, None, None),
        (torch.arange(34) % 4, 16, None, None),
        (torch.arange(34) % 2 * 2, 3, None, "accuracy"),
        (torch.arange(34) % 3, 3, lambda z: z.softmax(dim=1), "accuracy"),
        (torch.arange(34) % 2, 1, lambda z: z.squeeze(1), "accuracy"),
        (torch.arange(34) % 2, 1, lambda z: z.sigmoid().view(-1), "accuracy"),
        (torch.linspace(-50, 50, 34), 1, None, "mse"),
    ],
)
def test_scores_are_of_what_the_outputs_mean(y, width, ending, score, tmp_path):
    model, data = Net(outputs=width), Data(karate().x, karate().edge_index, y=y)
    forward = ending and (lambda model, data: ending(model(data.x, data.edge_index)))
    run = gnnviz.watch(model, data, forward=forward)
    run.log()
    outputs = evaluated(model, lambda m: m(data.x, data.edge_index))
    run.save(tmp_path / "run.gnnviz")
    for each in (run, gnnviz.open_run(tmp_path / "run.gnnviz")):
        scores, logits = each.to_dict()["train"], each.logits()
        close(logits - logits[:, :1] * (width == 3), outputs - outputs[:, :1] * (width == 3))
        if score == "mse":
            assert scores[score] == pytest.approx(np.mean((outputs[:, 0] - y.numpy()) ** 2))
        elif score:
            guesses = outputs.argmax(axis=1) if width > 1 else outputs[:, 0] > 0
            assert scores[score] == pytest.approx(np.mean(guesses == y.numpy()))
        else:
            assert scores is None
        assert each.show("training").data["points"].shape == (34, 2)
    assert any("nothing is scored" in note for note in run.notes) == (y is not None and not score)


def test_edges_that_gnnviz_read_stay_beside_their_weights():
    graph, model = nx.karate_club_graph(), geometric.GCNConv(34, 2)

    def forward(model, data):
        return model(data.x, data.edge_index, data.edge_weight)

    run = gnnviz.watch(model, graph, forward=forward)
    graph.add_edge(0, 9, weight=3)  # the median
    close(run.what_if(add=[(0, 9)]), gnnviz.watch(model, graph, forward=forward).logits())


def test_two_outputs_stay_two_though_one_is_dead():
    def forward(model, data):
        return model(data.x, data.edge_index) * torch.tensor([0, 1])

    assert gnnviz.watch(Net(outputs=2), karate(), forward=forward).logits().shape == (34, 2)


def test_snapshots_stay_within_the_budget():
    model = Net()
    model.ballast = nn.Parameter(torch.zeros(2**18))
    run = gnnviz.watch(model, karate())
    for _ in range(100):
        run.log()
    kept = run._run.snapshots.by_epoch
    assert (
        BUDGET_BYTES / 3 < sum(a.nbytes for w in kept.values() for a in w.values()) <= BUDGET_BYTES
    )
    with pytest.raises(GnnvizError, match="nearest epochs that were are 96 and 100"):
        run.logits(99)


def test_a_run_that_has_blown_up_can_still_be_looked_at(tmp_path):
    model, data = Net(), karate()
    run = watched(model, data, lambda m: m(data.x, data.edge_index))
    model.first.lin.weight.data.fill_(math.nan)
    assert math.isnan(run.log(loss=math.nan)["weight_norm"])
    run.save(tmp_path / "run.gnnviz")
    for each in (run, gnnviz.open_run(tmp_path / "run.gnnviz")):
        assert np.isnan(each.show("training").data["loss"]).tolist() == [False, False, True]
        assert each.show("embeddings", 2, method="PCA").data["points"].shape == (34, 2)
        with pytest.raises(GnnvizError, match="epoch 3 are not finite"):
            each.show("embeddings")


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda data: gnnviz.watch(data, Net()), "takes a torch.nn.Module and then the data"),
        (
            lambda data: gnnviz.watch(Net(7), data),
            r"Net failed in zoo\.py, line \d+: Runtime.*forward=",
        ),
        (lambda data: gnnviz.watch(Net(), data, layers=["frist"]), "Choose from: first"),
        (lambda data: gnnviz.watch(Net(), data, forward=lambda m, d: d.x.sum()), "34 nodes"),
        (lambda data: gnnviz.watch(Net(), data).log(loss=data.x), r"shape \[34, 6\]"),
        (lambda data: gnnviz.watch(Net(), data).log(phase="train"), "single numbers"),
        (lambda data: gnnviz.watch(Net(), data).log({"loss": 1}), "Name each number"),
        (lambda data: gnnviz.train(data, Propagating()), r"model\(x, edge_index\).*watch"),
        (lambda data: gnnviz.watch(Net(), data).resume(), "Your own loop"),
        (lambda data: gnnviz.watch(Net(-1), data).logits(), "lazy"),
    ],
)
def test_a_slip_is_told_in_words(act, words):
    with pytest.raises(GnnvizError, match=words):
        act(karate())
