"""The equation of a user's own layers, as it is drawn."""

import numpy as np
import torch
from playwright.sync_api import expect
from torch import nn
from torch_geometric.datasets import KarateClub
from torch_geometric.nn import GraphConv, SAGEConv
from torch_geometric.utils import to_dense_adj

import gnnviz
from tests.browser.pictures import opened
from tests.browser.test_inspect import numbers


class Einsum(nn.Module):
    def forward(self, x, edge_index):
        return torch.einsum("nu,uf->nf", to_dense_adj(edge_index)[0], x)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.convs = nn.ModuleList([SAGEConv(34, 8), Einsum(), GraphConv(8, 4, aggr="min")])

    def forward(self, x, edge_index):
        for conv in self.convs:
            x = conv(x, edge_index)
        return x


def test_a_mean_and_a_minimum_hold_as_drawn_around_a_layer_that_cannot_be_opened(page, tmp_path):
    opened(page, gnnviz.watch(Net(), KarateClub()[0]).show("equation", node=8), tmp_path, 390)
    table, layers = page.locator(".gv-step").first, page.get_by_role("combobox", name="Layer")
    dots = page.get_by_text("Orange dots are messages")

    def drawn():
        terms = numbers(table.locator("tbody td[title]")).reshape(5, -1)
        return terms, numbers(table.locator("tfoot td"))

    expect(table.locator(".gv-factor")).to_have_text(["0.2 ×"] * 5)
    terms, result = drawn()
    np.testing.assert_allclose(terms.mean(axis=0), result, atol=1e-6)

    layers.select_option(index=1)
    note = table.get_by_text("This layer cannot be opened")
    expect(note).to_be_visible()
    assert note.bounding_box()["width"] < 390
    expect(dots).to_be_hidden()

    layers.select_option(index=2)
    expect(table.locator("tbody i")).to_have_text(["", *["min"] * 4])
    terms, result = drawn()
    np.testing.assert_allclose(terms.min(axis=0), result, atol=1e-6)
    expect(dots).to_be_visible()
