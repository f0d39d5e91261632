"""`gnnviz check` passes right models, and fails each faulty one for its own reason alone."""

import json
from pathlib import Path

import pytest

from gnnviz.analysis.checks import checked
from gnnviz.cli import main
from gnnviz.models.own.from_file import specs_in
from gnnviz.models.own.source import Source

HOMEWORK = """import torch
import torch.nn.functional as F
from torch import nn

class Layer(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.linear = nn.Linear(inputs, outputs)
    def forward(self, x, edge_index):
        row, col = edge_index
        h = self.linear(x)
        total = torch.zeros_like(h).index_add(0, col, h[row])
        degree = torch.bincount(col, minlength=len(x))[:, None]
        mean = total / degree.clamp(min=1)
        return h + mean

class Net(nn.Module):
    def __init__(self, features, outputs, depth=2):
        super().__init__()
        self.layers = nn.ModuleList([Layer(8, 8) for _ in range(depth)])
        self.first, self.last = nn.Linear(features, 8), nn.Linear(8, outputs)
    def forward(self, x, edge_index):
        h = self.first(x)
        for layer in self.layers:
            h = F.dropout(layer(h, edge_index).relu(), 0.2, self.training)
        return self.last(h)
"""
EXTRA = "self.linear = nn.Linear(inputs, outputs)"
MEAN = "total / degree.clamp(min=1)"
TOTAL = "torch.zeros_like(h).index_add(0, col, h[row])"
DENSE = "torch.zeros(len(x), len(x)).index_put((col, row), torch.ones(len(row))) @ h"


def written(folder, *changes, text=HOMEWORK):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    (path := folder / "my.py").write_text(text)
    return path


def results(path):
    (spec,) = specs_in([Source.read(path)])
    return checked(spec.make, spec.defined_as)


def failed(found):
    return [name for name, result in found.items() if result.passed is False]


FAULTS = {
    "shapes": [
        (("nn.Linear(8, outputs)", "nn.Linear(8, 3)"), "the shape [7, 3], not [7, 2]"),
        (("nn.Linear(features, 8)", "nn.Linear(1433, 8)"), "my.py, line 23"),
        (("zeros_like(h)", "zeros(12, 8)"), "With 7 nodes"),
        (("return self.last(h)", "self.last(h)"), "return missing"),
        (("return self.last(h)", "return self.last(h)[edge_index[0]]"), "a row for each edge"),
        (("return self.last(h)", "return self.last(h).log()"), "infinity (my.py, line 26)"),
        (("features, outputs, depth", "features, hidden, outputs, depth"), "line 17"),
        (("features, outputs, depth", "features, hidden=8, outputs=7, depth"), "went to hidden"),
    ],
    "equivariance": [
        ((TOTAL, "torch.zeros_like(h); total[col] += h[row]"), "index_add"),
        (("h[row])", "h[row] * (row < col)[:, None])"), "Renumbering"),
        (("h + mean", "h + mean.reshape(8, -1).t()"), "Renumbering"),
        ((", 0.2, self.training", ", 0.2"), "training=self.training"),
    ],
    "isolated_nodes": [
        ((MEAN, "total / degree"), "NaN or infinity (my.py, line 14)"),
        ((", minlength=len(x)", ""), "a last node that no edge names"),
        (("minlength=len(x)", "minlength=max(len(x), col.max())"), "no edges at all"),
        ((MEAN, "total + torch.where(degree > 0, h / degree, 0)"), "gradients are NaN"),
    ],
    "hops": [
        ((TOTAL, "torch.zeros_like(h); total.index_add(0, col, h[row])"), "ignores the edges"),
        (("h[row])", "h[col])", MEAN, "total"), "no neighbour's features"),
    ],
    "gradients": [
        ((EXTRA, f"{EXTRA}; self.own = nn.Linear(2, 2)"), "layers.1.own.bias (my.py, line 8)"),
        (("nn.ModuleList", "list"), "never sees layers (my.py, line 20)"),
        (("self.first(x)", "self.first(x).detach()"), "reaches first.weight, first.bias"),
        (("self.first(x)", "nn.Linear(8, 8)(self.first(x))"), "not in forward"),
        (("h + mean", "(h + mean).relu().add_(h)"), "h = h + "),
        (("self.first(x)", "self.first(x).round()"), "always zero"),
        (
            (EXTRA, f"{EXTRA}; self.W = torch.randn(8, 8)", "h + mean", "h @ self.W + mean"),
            "plain tensor",
        ),
        (
            (
                EXTRA,
                f"{EXTRA}; self.W = nn.Parameter(torch.Tensor(8))",
                "h + mean",
                "self.W + mean",
            ),
            "No starting values are given to layers.0.W",
        ),
    ],
}


@pytest.mark.parametrize(
    ("check", "changes", "words"),
    [(check, *case) for check, cases in FAULTS.items() for case in cases],
)
def test_a_fault_fails_its_own_check_alone(check, changes, words, tmp_path):
    found = results(written(tmp_path, *changes))
    assert failed(found) == [check]
    assert words in found[check].text


@pytest.mark.parametrize(
    ("made", "hops"),
    [
        ("GCN(i, 16, 2, o, cached=True)", "2 hops"),
        ("GAT(i, 16, 3, o, heads=4, dropout=0.6)", "3 hops"),
        ("GraphSAGE(-1, 16, 1, o, aggr='max')", "1 hop"),
        ("GIN(i, 16, 4, o, norm='batch_norm', dropout=0.5, jk='cat')", "4 hops"),
    ],
)
def test_stock_models_pass(made, hops, tmp_path):
    text = (
        f"from torch_geometric.nn import GAT, GCN, GIN, GraphSAGE\ndef stock(i, o): return {made}"
    )
    found = results(written(tmp_path, text=text))
    assert all(result.passed for result in found.values()), found
    assert found["hops"].text == f"It reaches {hops}."


SOFTMAX = "(h[row] - h.max()).exp()"
GATED = f"{EXTRA}; self.gate = nn.Parameter(torch.zeros(1))"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ((TOTAL, DENSE), "2 hops"),
        (("depth=2", "depth=14", "h + mean", "h + mean / 1e6"), "14 hops"),  # 1e-84 of a gradient
        (("h + mean", "h + (mean - 100).relu()"), "2 hops"),
        (("h[row])", "h[row].detach())"), "2 hops"),
        ((EXTRA, GATED, "h + mean", "h + self.gate * mean"), "2 hops"),
        (("h[row])", f"{SOFTMAX})", MEAN, "total / (total.sum(1, True) + 1e-30)"), "2 hops"),
        (("h + mean", "h + mean + h.mean(0)"), "any distance"),
        (("h + mean", "h + mean + h.amax(0)"), "any distance"),
        (("layer(h, edge_index)", "layer.linear(h)"), "0 hops: it ignores the edges"),
    ],
)
def test_hops_are_exact(changes, words, tmp_path):
    found = results(written(tmp_path, *changes))
    assert failed(found) == []
    assert found["hops"].text.startswith(f"It reaches {words}")


def test_the_command_tells_by_words_and_by_status(tmp_path, capsys):
    main(["check", str(Path(__file__).parents[2] / "examples" / "my_model.py")])
    assert capsys.readouterr().out.endswith("All checks passed.\n")
    path = written(tmp_path, MEAN, "total / degree; print('debugging')")
    with pytest.raises(SystemExit, match=r"^1$"):
        main(["check", str(path), "--json"])
    printed = json.loads(capsys.readouterr().out)
    assert printed["passed"] is printed["models"][0]["checks"]["isolated_nodes"]["passed"] is False
