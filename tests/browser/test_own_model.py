"""The words beside a picture of a user's own model."""

import torch
from playwright.sync_api import expect

import gnnviz
from tests.browser.pictures import opened
from tests.own.zoo import Net, karate


def test_influence_claims_no_limit_that_it_does_not_know(page, tmp_path):
    torch.manual_seed(0)
    opened(
        page, gnnviz.watch(Net(), karate()).show("influence", node=16, layer="Prediction"), tmp_path
    )
    said = page.get_by_text("6 of 34 nodes")
    expect(said).to_have_text("6 of 34 nodes, up to 2 hops away.")
