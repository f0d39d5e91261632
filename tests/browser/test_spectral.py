"""The spectral laboratory. What the browser computes is held against dense NumPy."""

import numpy as np
import pytest
from playwright.sync_api import expect

import gnnviz
from gnnviz import datasets
from gnnviz.figures import signals
from gnnviz.figures.figure import Figure
from gnnviz.graphs.operators import COMBINATORIAL, NORMALISED
from gnnviz.loading.sources import task_of
from gnnviz.spectral.families import KNOTS, Filter
from tests.browser.pictures import (
    button,
    canvas,
    choose,
    curve,
    node_places,
    open_tab,
    opened,
    wait_until_trained,
)


def after(page):
    return np.array(canvas(page, "The signal after").evaluate("c => [...c.plane.values]"))


def dense(graph, response):
    values, vectors = np.linalg.eigh(NORMALISED.matrix(graph).toarray())
    return vectors * response(values.clip(0, 2)) @ vectors.T


def click_node(page, label, node):
    page.mouse.click(*map(float, node_places(canvas(page, label))[node]))


def press_filter_at(page, eigenvalue, gain):
    box = page.get_by_role("img", name="The filter").bounding_box()
    width, height = int(box["width"]) - 67, round(box["height"]) - 40
    x, y = box["x"] + 50 + width * eigenvalue / 2, box["y"] + 8 + height * (1.25 - gain) / 1.5
    page.mouse.move(x, y)
    page.mouse.down()


@pytest.mark.parametrize("name", ["karate", "digits"], ids=["exact", "polynomial"])
def test_every_family_filters_as_the_eigenbasis_does(page, server, name):
    graph = datasets.load(name).graph
    values, vectors = np.linalg.eigh(NORMALISED.matrix(graph).toarray())
    signal = np.random.default_rng(0).standard_normal(graph.node_count)
    page.goto(f"{server}/spectral?data={name}&view=design-a-filter")
    choose(page, "Signal", "Signal: Noise")
    expect(page.get_by_text("Tap or sweep")).to_be_hidden()
    heat = tuple(np.exp(-np.linspace(0, 2, KNOTS) / 0.1))
    for family in ("High-pass", "Band-pass", "Low-pass", "Heat", "By hand"):
        page.get_by_label("Kind").select_option(family)
        expected = vectors @ (Filter(family, gains=heat)(values.clip(0, 2)) * (signal @ vectors))
        np.testing.assert_allclose(after(page), expected, atol=2e-3)


def test_a_painted_signal_follows_the_drag_and_goes_on_to_other_tabs(page, server):
    graph = datasets.load("karate").graph
    page.goto(f"{server}/spectral?data=karate&view=design-a-filter")
    button(page, "Clear").click()
    click_node(page, "The signal before", 16)
    np.testing.assert_allclose(after(page), dense(graph, Filter())[16], atol=1e-5)
    press_filter_at(page, 1.4, 0.5)  # and the button stays down
    np.testing.assert_allclose(after(page), dense(graph, Filter(centre=1.4))[16], atol=5e-3)
    page.mouse.up()
    page.get_by_label("Kind").select_option("Heat")
    page.wait_for_timeout(600)

    open_tab(page, "Approximate")
    expect(
        page.get_by_role("img", name="The approximations").locator('[data-name="Heat"]')
    ).to_be_attached()
    click_node(page, "The reach on the graph", 16)
    page.get_by_role("slider", name="Order").fill("2")
    expect(page.get_by_text("Order 2 reaches 6 of 34 nodes")).to_be_visible()
    page.get_by_label("Family").select_option("Cayley")
    expect(page.get_by_text("Order 2 reaches 34 of 34 nodes")).to_be_visible()

    open_tab(page, "Depth")
    page.get_by_role("slider", name="Layer").fill("0")
    colours = canvas(page, "The signal on the graph").evaluate("c => [...c.plane.colours]")
    assert [node for node, colour in enumerate(colours) if colour != colours[0]] == [16]
    smooth = curve(page, "Dirichlet", "Ren")[:, 1]
    assert (np.diff(smooth) > 0).all()
    assert np.ptp(smooth) > 0.4 * page.get_by_role("img", name="Dirichlet").bounding_box()["height"]
    page.get_by_label("Rule").select_option(index=1)
    assert (np.diff(curve(page, "Size", "Not")[:, 1]) < 0).all()


def test_eigenvectors_are_chosen_by_click_and_rebuild_a_signal(page, server):
    graph = datasets.load("karate").graph
    page.goto(f"{server}/spectral?data=karate&view=frequencies")
    chart = page.get_by_role("img", name="The eigenvalues")
    expect(page.get_by_text("Mean λ 0.37, against 1 if shuffled")).to_be_visible()
    x, y = curve(page, "The eigenvalues")[1]
    chart.click(position={"x": x, "y": y})
    values, vectors = np.linalg.eigh(NORMALISED.matrix(graph).toarray())
    expect(page.get_by_text(f"Eigenvector 2, λ = {values[1]:.3g}")).to_be_visible()
    reds = canvas(page, "The wave on the graph").evaluate(
        "c => [...c.plane.colours].map(v => (v & 255) > (v >> 16 & 255))"
    )
    assert abs(np.corrcoef(reds, vectors[:, 1] > 0)[0, 1]) > 0.9
    choose(page, "Laplacian", "Combinatorial Laplacian")
    second = np.linalg.eigvalsh(COMBINATORIAL.matrix(graph).toarray())[1]
    expect(page.get_by_text(f"Eigenvector 2, λ = {second:.3g}")).to_be_visible()
    choose(page, "Show", "Rebuild a signal")
    expect(page.get_by_role("heading", name="The signal's spectrum")).to_be_visible()
    page.get_by_role("slider", name="Frequency").press("End")
    expect(page.get_by_text("100% of the energy")).to_be_visible()


def test_each_kind_of_model_shows_its_own_picture(page, server):
    page.goto(f"{server}/spectral?data=karate&model=cayleynet&epochs=30")
    wait_until_trained(page)
    shown, circles = page.locator(".gv-player output"), []
    expect(shown).to_contain_text("of 30")  # the last picture can come after the toolbar's news
    for key, epoch in (("Home", 0), ("End", 30)):
        page.locator(".gv-player input").press(key)
        expect(shown).to_have_text(f"Epoch {epoch} of 30")
        circles.append(page.get_by_role("img", name="on the unit circle").inner_html())
    assert circles[0] != circles[1]
    expect(page.get_by_text("With exact solves").first).to_be_visible()

    choose(page, "Model", "GCN")
    expect(page.get_by_text("This model adds self-loops")).to_be_visible()
    wait_until_trained(page)
    click_node(page, "The impulse response", 16)
    reach = (
        "({plane: p}) => p.source === 16 && p.colours.filter(v => v !== p.colours[0]).length === 3"
    )
    page.wait_for_function(reach, arg=canvas(page, "The impulse response").element_handle())

    choose(page, "Overlay", "ChebNet")
    page.keyboard.press("Escape")
    expect(page.locator('[data-name="ChebNet (L)"]')).to_have_count(2)
    choose(page, "Model", "Spectral CNN")
    expect(page.get_by_text("points, no curve")).to_be_visible()

    choose(page, "Model", "GWNN")
    expect(page.get_by_text("no curve to draw")).to_be_visible()
    touched = []
    for key in ("Home", "End"):
        page.get_by_role("slider", name="Scale").press(key)
        colours = canvas(page, "The wavelet on the graph").evaluate("c => [...c.plane.colours]")
        touched.append(sum(colour != 0xFFC2B9B4 for colour in colours))
    assert touched[0] < touched[1] == 34


@pytest.mark.parametrize("text", ["graph { a; b }", "digraph { a -> b; c -> d }"])
def test_awkward_graphs_get_every_picture(page, text, tmp_path):
    (file := tmp_path / "graph.dot").write_text(text)
    chosen = signals.Filtering.on(task_of(file)[1])
    payloads = [draw(chosen) for draw in (signals.design, signals.approximation, signals.depth)]
    payloads.append(signals.frequencies(chosen, NORMALISED, rebuild=False))
    figures = [Figure(payload, payload.view, "", "", "") for payload in payloads]
    for figure in (*figures, gnnviz.train(file, "gcn", epochs=3).show("filters")):
        opened(page, figure, tmp_path, width=1366)
        expect(page.locator(".gv-series").first).to_be_attached()
