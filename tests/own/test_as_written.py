"""Models and data as researchers' repositories have them."""

import linecache
import math

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils.checkpoint import CheckpointFunction
from torch_geometric import nn as geometric
from torch_geometric.data import Batch

import gnnviz
from gnnviz import GnnvizError
from tests.own.test_watching import EDITS, close, edited, seeded  # noqa: F401
from tests.own.zoo import Net, Plain, Pooling, evaluated, karate, matrix, molecules


def slopes(model, data, node):
    x = data.x.clone().requires_grad_()
    first, second = model.eval()(x, data.edge_index)[node].topk(2).values
    (first - second).backward()
    return x.grad.norm(dim=1)


class Inline(nn.Module):
    def __init__(self, depth):
        super().__init__()
        self.maps = nn.ModuleList(nn.Linear(6, 6, bias=False) for _ in range(depth))
        self.head = nn.Linear(6, 4)

    def forward(self, x, adj):
        self.states = [x := (adj @ each(x)).tanh() * 2 for each in self.maps]
        return self.head(x)


class Bare(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(6, 4))

    def forward(self, x, adj):
        return adj.matrix_power(12) @ x @ self.weight


def test_a_deep_network_without_layer_modules_is_not_called_healthy():
    model, data = Inline(12), karate()
    given = {"x": data.x, "adj": matrix(data.edge_index), "y": data.y}
    run = gnnviz.watch(model, given)
    model(data.x, given["adj"])
    close(np.array([*run.activations().values()]), torch.stack(model.states).detach())
    assert run.depth()["verdict"] == "over-smoothed"
    assert "cannot be ruled out" in gnnviz.watch(Bare(), given).depth()["sentence"]


class Implicit(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.head = geometric.GCNConv(6, 6), nn.Linear(6, 4)

    def solve(self, step, z):
        for self.steps in range(100):
            if ((following := step(z)) - z).norm() <= 1e-6 * following.norm():
                break
            z = following
        return following

    def forward(self, x, edge_index):
        self.state = self.solve(lambda z: (self.layer(z, edge_index) + x / 4).tanh(), 0 * x)
        return self.head(self.state)


class Hooked(Implicit):
    """The implicit gradient as a backward hook, which fails in a pass without gradients."""

    def forward(self, x, edge_index):
        def step(z):
            return (self.layer(z, edge_index) + x / 4).tanh()

        with torch.no_grad():
            z = self.solve(step, 0 * x)
        self.state = step(z)
        moved = step(at := self.state.detach().requires_grad_())
        self.state.register_hook(
            lambda g: self.solve(lambda u: torch.autograd.grad(moved, at, u, True)[0] + g, g)
        )
        return self.head(self.state)


@pytest.mark.parametrize("kind", [Implicit, Hooked])
def test_a_loop_that_stops_early_has_as_many_layers_at_every_epoch(kind):
    model, data, steps = kind(), karate(), []
    model.layer.lin.weight.data *= 0.3
    run = gnnviz.watch(model, data)
    for factor in (2.5, 0.1):
        model.layer.lin.weight.data *= factor
        run.log()
        model(data.x, data.edge_index)
        steps.append(model.steps)
        assert list(run.activations()) == list(run.activations(0))
        close(list(run.activations().values())[-1], model.state.detach())
    assert steps[0] > steps[1]
    assert kind is Implicit or len(run.activations()) == 2
    close(run.influence(3), slopes(model, data, 3))
    assert run.show("depth").data["rank"].shape == (3, len(run.activations()) + 1)


class Thrifty(nn.Module):
    def __init__(self):
        super().__init__()
        self.start, self.head = nn.Linear(6, 8), nn.Linear(8, 4)
        self.checkpointed = geometric.DeepGCNLayer(geometric.SAGEConv(8, 8), ckpt_grad=True)
        self.reversible = geometric.GroupAddRev(geometric.SAGEConv(4, 4), num_groups=2)

    def forward(self, x, edge_index):
        return self.head(self.reversible(self.checkpointed(self.start(x), edge_index), edge_index))


def test_layers_that_save_memory_have_gradients():
    model, data = Thrifty(), karate()
    run = gnnviz.watch(model, data)
    close(run.influence(3), slopes(model, data, 3))
    assert np.isfinite(run.depth()["gradient"]).all()
    assert "apply" not in vars(CheckpointFunction)


def test_more_steps_are_not_advised_once_the_radius_has_passed_1():
    run = gnnviz.watch(Net(), karate())
    with pytest.warns(RuntimeWarning):
        for rate in (0.5, 0.99, 0.995, 1.2, 1.3):
            run.log(fixed_point=(lambda z, rate=rate: rate * z + 1, torch.zeros(34, 2)))
    assert "first lost at epoch 2\nVerdict: slow" in repr(run.show("convergence", 3))
    assert "ρ passed 1 at epoch 4\nVerdict: diverging" in repr(run.show("convergence"))


def test_renumbering_moves_the_users_other_tensors_too():
    data = karate()
    data.pos, data.edge_weight = torch.randn(34, 6), 1.0 + data.edge_index.sum(dim=0)

    def forward(model, data):
        return model(data.x + data.pos, data.edge_index, data.edge_weight)

    for run in (
        gnnviz.watch(geometric.GCNConv(6, 4), data, forward=forward),
        gnnviz.watch(Pooling(), molecules()),
    ):
        outputs = run.show("symmetry").data["outputs"]
        close(outputs, np.broadcast_to(outputs[0], outputs.shape))


def test_the_graph_vector_is_found_after_a_map_of_the_nodes():
    class Late(Pooling):
        def pooled(self, data):
            h = self.after(self.layer(data.x, data.edge_index, data.edge_attr))
            return geometric.global_max_pool(h, data.batch)

    model, graphs = Late(), Batch.from_data_list(molecules())
    model.after = nn.Linear(8, 8)
    found = gnnviz.watch(model, graphs).activations()["Graph vector"]
    close(found, evaluated(model, lambda m: m.pooled(graphs)))


def test_optional_arguments_that_the_data_lacks_are_the_loops():
    class Weighted(nn.Module):
        def __init__(self):
            super().__init__()
            self.layer = geometric.GCNConv(6, 4)

        def forward(self, x, edge_index, edge_weight=None, scale=1, training=False):
            x = nn.functional.dropout(x, 0.5, training)
            return scale * self.layer(x, edge_index, edge_weight)

    model, data, weights = Weighted(), karate(), torch.rand(156)
    run = gnnviz.watch(model, data)
    model(data.x, data.edge_index, weights, scale=3, training=True)
    run.log()
    close(run.logits(), evaluated(model, lambda m: m(data.x, data.edge_index, weights, 3)))


def test_a_link_predictor_is_drawn_by_its_encoder():
    model, data = nn.Module(), karate()
    model.encode = Net(outputs=16)
    run = gnnviz.watch(model, data)
    close(run.logits(), evaluated(model.encode, lambda m: m(data.x, data.edge_index)))
    assert "symmetry" not in run.views


def test_floats_for_binary_cross_entropy_are_classes():
    model, data = Net(outputs=1), karate()
    data.y = (data.y % 2).float()[:, None]
    right = (evaluated(model, lambda m: m(data.x, data.edge_index)) > 0) == data.y.numpy()
    assert gnnviz.watch(model, data).test["accuracy"] == right[data.test_mask].mean()


@pytest.mark.parametrize("forward", [None, lambda model, data: model(data["x"], data.adj)])
def test_tensors_in_a_dict_reach_the_model_as_they_are(forward):
    model, data = Plain(), karate()
    x, adj = 30 * data.x, matrix(data.edge_index, (1, 0)).to_sparse()
    run = gnnviz.watch(model, {"x": x, "adj": adj, "y": data.y}, forward=forward)
    close(run.logits(), evaluated(model, lambda m: m(x, adj)))
    changed = matrix(edited(data.edge_index), (1, 0))
    close(run.what_if(**EDITS) / 30, evaluated(model, lambda m: m(x, changed)) / 30)
    with pytest.raises(GnnvizError, match=r"has no features.*dict\(x=x"):
        gnnviz.watch(model, data.edge_index)


def test_an_overflow_names_the_last_good_epoch_and_is_diagnosed_from_the_file(tmp_path):
    model = Net()
    run = gnnviz.watch(model, karate())
    for factor in (1, 1, math.nan, 1):
        model.second.bias.data *= factor
        run.log()
    run.save(tmp_path / "run.gnnviz")
    for each in (run, gnnviz.open_run(tmp_path / "run.gnnviz")):
        assert repr(each) == "<net on Data: 4 epochs, the outputs are not finite>"
        assert "dead from layer 2: its numbers have overflowed" in each.show("depth").caption
        with pytest.raises(GnnvizError, match="Give epoch=2,"):
            each.show("embeddings")


def test_an_error_in_a_cell_quotes_its_line(monkeypatch):
    cell, source = "/tmp/ipykernel_1/2.py", "lambda model, data: data.feats\n"
    monkeypatch.setitem(linecache.cache, cell, (len(source), None, [source], cell))
    with pytest.raises(GnnvizError, match=r"Net failed at `lambda model, data: data\.feats`"):
        gnnviz.watch(Net(), karate(), forward=eval(compile(source, cell, "eval")))


def test_a_slip_in_a_notebook_shows_its_line_and_none_of_ours():
    run = gnnviz.watch(Net(), karate())
    with pytest.raises(GnnvizError) as slip:
        run.show("dept")
    line, message = slip.value._render_traceback_()
    assert (line, message) == ('----> run.show("dept")', f"GnnvizError: {slip.value}")
    with pytest.raises(GnnvizError) as failure:
        gnnviz.watch(Net(7), karate())
    assert not hasattr(failure.value, "_render_traceback_")  # the user's own frames are wanted
    assert repr(run.show("over-smoothing")) == repr(run.show("depth"))
