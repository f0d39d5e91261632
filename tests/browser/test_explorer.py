"""The newcomer's path through the app, and what can go wrong on it."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import gnnviz
from tests.browser.pictures import (
    CLASS_COLOURS,
    button,
    canvas,
    choose,
    count_colour,
    curve,
    curves,
    fits,
    node_places,
    open_page,
    pixels,
    wait_until_trained,
)


def neighbour_agreement(places, targets):
    distances = np.linalg.norm(places[:, None] - places, axis=2) + np.diag([np.inf] * len(places))
    return (targets[distances.argmin(axis=1)] == targets).mean()


def test_a_newcomer_trains_on_cora_and_sees_all_three_pictures(page, server, load_task):
    cora = load_task("cora")
    page.goto(server)
    expect(page.locator(".gv-sum")).to_have_text("(4Ann+5Ben+3Cat)/3nodes=4")

    open_page(page, "Graph")
    choose(page, "Data", "Cora")
    expect(page.locator(".gv-facts")).to_contain_text("Nodes2,708Edges5,278")
    graph = canvas(page, "The graph")
    assert all(count_colour(pixels(graph), colour) > 300 for colour in CLASS_COLOURS)
    before = node_places(graph)
    page.mouse.move(*before[7])
    expect(page.locator(".gv-tooltip:visible")).to_contain_text("Neighbours")
    page.mouse.wheel(0, -300)
    page.wait_for_function("c => c.plane.camera.zoom > 1", arg=graph.element_handle())
    zoomed = node_places(graph)
    assert np.ptp(zoomed) > 1.3 * np.ptp(before)
    page.mouse.down()
    page.mouse.move(*(before[7] + 40), steps=3)
    page.mouse.up()
    assert np.allclose(node_places(graph) - zoomed, 40, atol=1.5)

    open_page(page, "Train")
    expect(page.get_by_text("Kipf and Welling (2017)")).to_be_visible()
    expect(page.locator(".gv-equation")).to_be_visible()
    button(page, "Start").click()
    expect(page.get_by_text(re.compile("^Training: epoch"))).to_be_visible()

    open_page(page, "Spectral")
    wait_until_trained(page)
    expected = gnnviz.train("cora", "gcn").test
    expect(page.get_by_text(f"test accuracy {expected['accuracy']:.1%}")).to_be_visible()
    expect(page.locator(".gv-as-area").first).to_be_attached()
    heights = []
    for key in ("Home", "End"):
        page.locator(".gv-player input").press(key)
        heights.append(np.ptp(curve(page, "Filter responses of Layer 1")[:, 1]))
    assert heights[1] > 3 * heights[0]

    open_page(page, "Train")
    loss = canvas(page, "Predictions on the graph") and curve(page, "Loss by epoch", "training")
    assert loss[-1, 1] > loss[0, 1] + 40
    page.get_by_label("Nodes", exact=True).select_option("test")
    right = page.locator("td[data-truth]").evaluate_all(
        "cells => cells.filter(c => c.dataset.truth === c.dataset.guess).map(c => +c.textContent)"
    )
    assert sum(right) == round(1000 * expected["accuracy"])

    open_page(page, "Embeddings")
    expect(page.get_by_role("heading", name=re.compile("^t-SNE of hidden layer 1"))).to_be_visible()
    scatter, graph = canvas(page, "The embedding"), canvas(page, "The graph")
    page.wait_for_timeout(1000)  # the points glide from the PCA's places
    places = node_places(scatter)
    assert neighbour_agreement(places, cora.targets) > 0.65
    whole = pixels(graph)
    centre = np.median(places[cora.targets == 2], axis=0)
    page.mouse.move(*(centre + np.array([-30, -30])))
    page.mouse.down()
    for corner in ([30, -30], [30, 30], [-30, 30]):
        page.mouse.move(*(centre + corner), steps=2)
    page.mouse.up()
    expect(page.get_by_text(re.compile(r"\d+ nodes selected"))).to_be_visible()
    kept = [count_colour(pixels(graph), c) / count_colour(whole, c) for c in CLASS_COLOURS[:3]]
    assert kept[2] > 0.15 > max(kept[:2])

    open_page(page, "Fixed point")
    expect(page.get_by_text(re.compile(r"^Training: epoch (?!0)"))).to_be_visible()
    button(page, "Pause").click()
    expect(page.get_by_text(re.compile("^Paused"))).to_be_visible()
    states = canvas(page, "Node states on the graph")
    residual, bound = curves(page, "The residual", "Residual", "Banach")
    assert (np.diff(residual[:, 1]) > 0).all()
    assert (residual[1:, 1] > bound[1:, 1]).all()
    page.get_by_role("slider", name="Iteration").fill("1")
    early = pixels(states)
    page.get_by_role("button", name="Next frame").click()
    expect(page.locator("output")).to_contain_text("Iteration 2 of")
    assert (pixels(states) != early).any(axis=2).sum() > 5000


def test_a_link_selects_its_experiment_on_a_cold_server(page, start_server):
    page.goto(
        f"{start_server()}/embeddings?data=lesmis&model=ChebNet&seed=4&model.order=3&epochs=9"
    )
    expected = gnnviz.train("lesmis", "chebnet", seed=4, epochs=9, params={"order": 3}).test
    expect(page.get_by_text(f"test accuracy {expected['accuracy']:.1%}")).to_be_visible()
    wait_until_trained(page)
    assert len(node_places(canvas(page, "The embedding"))) == 77
    assert {"seed=4", "model.order=3", "model.hidden=16"} <= set(page.url.split("&"))


def test_step_settings_reset_and_reload(page, server):
    page.goto(f"{server}/train?data=karate&model=mlp")
    button(page, "Step").click()
    expect(page.get_by_text("Paused: epoch 1 of 200")).to_be_visible()
    button(page, "Fill the screen").first.click()
    for key, epoch in (("PageDown", 2), ("PageUp", 1), ("PageDown", 2)):
        page.keyboard.press(key)  # this view has no player, so a clicker works the toolbar
        expect(page.get_by_text(f"Paused: epoch {epoch} of 200")).to_be_visible()
    expect(page.locator(".gv-projected")).to_have_count(1)
    expect(page).to_have_url(re.compile("epoch=2"))
    page.reload()
    expect(page.get_by_text("Paused: epoch 2 of 200")).to_be_visible()
    button(page, "Reset").click()
    expect(page.get_by_text("Untrained")).to_be_visible()
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("spinbutton", name="Epochs").fill("7")
    expect(page.get_by_role("spinbutton")).to_have_count(4)
    button(page, "More").click()
    last = page.get_by_role("spinbutton", name="Seed").bounding_box()
    assert last["y"] + last["height"] < page.locator(".gv-view").bounding_box()["y"]
    page.get_by_role("spinbutton", name="Epochs").focus()
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("epochs=7&"))
    button(page, "Start").click()
    expect(page.get_by_text(re.compile(r"^Finished: .*of 7"))).to_be_visible()


def test_a_bad_link_says_what_was_left_out_as_plain_text(page, server):
    page.goto(f"{server}/train?data=../app.py&model=**mlp**&seed=-1")
    for words in ("Unknown data set '../app.py'", "Unknown model '**mlp**'", "seed must be"):
        expect(page.get_by_text(words)).to_be_visible()
    assert len(node_places(canvas(page, "Predictions on the graph"))) == 34


def test_a_nan_loss_stops_the_run_and_says_when(page, server):
    page.goto(f"{server}/train?data=karate&model=gcn&model.layers=12&learning_rate=1000000")
    button(page, "Start").click()
    expect(page.get_by_text(re.compile(r"NaN or infinite at epoch \d+\. Try a"))).to_be_visible()
    expect(button(page, "Start")).to_be_disabled()


def test_a_collapsed_layer_gets_a_reason(page, server):
    settings = "model=mlp&model.hidden=1&weight_decay=10&learning_rate=0.5&epochs=3&model.layers=6"
    page.goto(f"{server}/embeddings?data=karate&{settings}")
    wait_until_trained(page)
    choose(page, "Layer", "Hidden layer 5")
    expect(page.locator(".gv-empty .gv-notice")).to_contain_text("Every unit of this layer is dead")


def test_the_tutorial_preset_explains_its_result(page, server):
    page.goto(f"{server}/train?model=gnn-linear")
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("button", name="tutorial").first.click()
    expect(page.get_by_test_id("stText").get_by_text("0.667")).to_be_visible()
    expect(page).to_have_url(re.compile("data=example18.*model.state=2"))


@pytest.mark.parametrize(
    "path", ["", "graph", "train", "fixed-point", "spectral", "trees", "embeddings", "compare"]
)
def test_every_page_fits_a_small_screen(page, server, path):
    page.goto(f"{server}/{path}?" + ("epochs=1" if path == "trees" else "data=example18&epochs=3"))
    expect(page.locator(".gv-panel:not(.gv-waiting)").first).to_be_visible()
    page.wait_for_function(
        "() => document.querySelector('.gv-view').getBoundingClientRect().bottom <= innerHeight"
    )
    assert page.locator(".gv-view").bounding_box()["height"] > 480
    for width in (1280, 680, 390):
        page.set_viewport_size({"width": width, "height": 720})
        fits(page)
    if path == "compare":  # whose caption asks for it
        expect(button(page, "Pin")).to_be_visible()
        page.get_by_role("combobox", name="Model").click()
        assert page.get_by_role("listbox").bounding_box()["width"] > 200
    if path == "fixed-point":  # a lesson takes a quarter of the width
        page.set_viewport_size({"width": 1280, "height": 720})
        page.goto(f"{server}/{path}?data=example18&epochs=3&lesson=contraction")
        expect(page.locator(".gv-frame").first).to_be_visible()
        fits(page)
    if not path:
        page.get_by_role("link", name="Start here").click()
        expect(page).to_have_url(re.compile(r"/network\?.*lesson=network"))
