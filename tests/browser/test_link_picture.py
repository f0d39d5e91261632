"""The picture of a run that predicts links draws what it says."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import gnnviz
from tests.browser.pictures import (
    button,
    canvas,
    choose,
    count_colour,
    curve,
    node_places,
    opened,
    pixels,
)

FOUND = (238, 138, 0)


def test_found_edges_light_up_and_a_click_lists_the_likeliest(page, tmp_path):
    result = gnnviz.train("karate", "gae", epochs=40, keep="last")
    figure = result.show("links")
    opened(page, figure, tmp_path, width=1200)
    graph = canvas(page, "The graph, with its held-out edges")
    lit, edges = figure.data["false_alarms"] <= 0.1, figure.data["held_out_edges"]
    assert 0 < lit.sum() < len(lit)
    expect(page.locator(".gv-tally")).to_contain_text(f"{lit.sum()} of {len(lit)} found")
    image, box = pixels(graph), graph.bounding_box()
    ends = node_places(graph)[edges] - [box["x"], box["y"]]
    along = np.linspace(0.3, 0.7, 40)[:, None, None]
    x, y = (ends[:, 0] * (1 - along) + ends[:, 1] * along).astype(int).T
    assert [count_colour(line[None], FOUND) > 12 for line in image[y, x]] == lit.tolist()

    x, y = curve(page, "ROC curves", "test").T
    area = np.trapezoid((y[0] - y) / np.ptp(y), x / np.ptp(x))
    assert area == pytest.approx(result.test["auc"], abs=0.005)
    expect(page.get_by_text(f"test: AUC {round(100 * result.test['auc'], 1):g}%")).to_be_visible()

    # The browser decodes by itself, and must agree with Python.
    page.mouse.click(*node_places(graph)[0])
    wanted = result.show("links", node=0).data
    expect(page.locator(".gv-likeliest span")).to_have_text(
        [str(n + 1) for n in wanted["likeliest"]]
    )
    shown = [float(text[:-1]) for text in page.locator(".gv-likeliest output").all_inner_texts()]
    assert shown == pytest.approx(100 * wanted["likeliest_probabilities"], abs=0.06)
    hidden = set(edges[edges[:, 0] == 0, 1]) & set(wanted["likeliest"])
    expect(page.locator(".gv-likeliest em", has_text="held-out")).to_have_count(len(hidden))

    roc = page.get_by_role("img", name="ROC curves")
    roc.click(position={"x": roc.bounding_box()["width"] - 2, "y": 60})
    expect(page.locator(".gv-tally")).to_contain_text(f"{len(lit)} of {len(lit)} found")


def test_the_app_turns_to_links_and_a_leak_is_marked_and_changes_nothing_else(page, server):
    page.goto(f"{server}/train?data=karate&model=gat&epochs=3&node=12")
    choose(page, "Task", "Links")
    expect(page.get_by_text("For node 12.")).to_be_visible()
    page.get_by_text("Cheat: leak the edges").click()
    expect(page.locator(".gv-leak")).to_contain_text("inflated")
    button(page, "Start").click()
    expect(page.get_by_text(re.compile("^Finished.*AUC.*inflated by the leak"))).to_be_visible()
    expect(page).to_have_url(re.compile("node=12&model=gat.*task=links&latent=16&leak=on"))
