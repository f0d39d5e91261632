"""Looking inside one node, and tasks on whole graphs and on edges."""

import re

import numpy as np
from playwright.sync_api import expect

import gnnviz
from tests.browser.pictures import (
    button,
    canvas,
    choose,
    node_places,
    open_page,
    open_tab,
    opened,
    wait_until_trained,
)
from tests.browser.test_files import paste, receipt, upload
from tests.formats.test_collections import FILES, LABELS, zipped


def heading(page, text):
    return page.get_by_role("heading", name=text)


def numbers(cells):
    return np.array(cells.evaluate_all("cells => cells.map(cell => Number(cell.title))"))


def test_a_click_on_a_node_shows_its_sum_its_reach_and_what_an_edit_does(page, server):
    page.goto(f"{server}/inspect?data=karate&model=gcn&epochs=30")
    wait_until_trained(page)
    plane = canvas(page, "Messages on the graph")
    page.mouse.click(*node_places(plane)[16])
    expect(heading(page, "Node 17")).to_be_visible()
    table = page.locator(".gv-step").first
    rows = table.locator("tbody tr")
    expect(rows).to_have_count(3)
    factors = [float(text.split()[0]) for text in rows.locator(".gv-factor").all_inner_texts()]
    np.testing.assert_allclose(sorted(factors), [15**-0.5, 15**-0.5, 1 / 3], atol=1e-3)
    terms = numbers(rows.locator("td[title]")).reshape(3, -1)
    np.testing.assert_allclose(factors @ terms, numbers(table.locator("tfoot td")), atol=2e-3)
    table.locator('[data-node="5"]').hover()
    assert plane.evaluate("c => c.plane.scene.hovered") == 5
    first = page.locator(".gv-particles").evaluate("c => c.toDataURL()")
    page.wait_for_function(
        "was => document.querySelector('.gv-particles').toDataURL() !== was", arg=first
    )
    page.get_by_role("button", name="Fill the screen").first.click()
    page.wait_for_function("() => document.querySelector('.gv-particles').width > 1200")
    covered = "c => c.getContext('2d').getTransform().a * c.clientWidth / c.width"
    assert abs(page.locator(".gv-particles").evaluate(covered) - 1) < 0.01  # dots keep to edges
    page.keyboard.press("Escape")

    open_tab(page, "Influence")
    expect(page.get_by_text("6 of 34 nodes, up to 2 hops away")).to_be_visible()

    open_tab(page, "What if")
    places = node_places(canvas(page, "The edited graph"))
    page.mouse.move(*places[16])
    page.mouse.down()
    page.mouse.move(*places[33], steps=4)
    page.mouse.up()
    expect(button(page, "Added 17 – 34 ✕")).to_be_visible()
    before, after = page.get_by_role("row", name="Officer").locator("td").all_inner_texts()[1:]
    assert float(after.rstrip("%")) > float(before.rstrip("%"))
    expect(page.get_by_text("No eigenvalue moves by more than")).to_be_visible()
    button(page, "#17").click()
    expect(button(page, "17: #17 = 0 ✕")).to_be_visible()
    button(page, "Undo all").click()
    expect(page.get_by_text("Unchanged.")).to_be_visible()


def test_models_bring_their_own_pictures(page, tmp_path):
    def show(model):
        opened(page, gnnviz.train("example18", model, epochs=3).show("picture"), tmp_path, 390)

    for model, picture, drawn in (
        ("dcnn", "The weights Wᶜ", "image"),
        ("dgcn", "PPMI", "image"),
        ("graphsage", "The sampled tree", "circle"),
        ("monet", "Kernels of layer 1", '[data-name="Kernel 3"]'),
    ):
        show(model)
        expect(page.get_by_role("img", name=picture).locator(drawn).first).to_be_attached()
        assert page.locator(".gv-panel").evaluate_all(
            "panels => panels.every((panel) => panel.scrollHeight <= panel.clientHeight + 1)"
        ), model


def test_another_models_picture_replaces_the_last(page, server):
    page.goto(f"{server}/inspect?data=example18&model=dgcn&epochs=0&view=picture")
    expect(heading(page, "PPMI")).to_be_visible()
    choose(page, "Model", "GAT")
    expect(heading(page, "Attention")).to_be_visible()
    expect(heading(page, "PPMI")).to_have_count(0)


def test_a_collection_is_browsed_trained_embedded_and_inspected(page, server):
    page.goto(f"{server}/train?data=toy-molecules&model=mlp&epochs=3&view=mistakes")
    button(page, "Start").click()
    wait_until_trained(page)
    expect(page.locator(".gv-guess")).to_have_count(12)  # without edges it can only guess
    open_tab(page, "Cross-validate")
    expect(page.get_by_text("10 of 10 folds done")).to_be_visible()

    open_page(page, "Embeddings")
    expect(heading(page, "t-SNE of")).to_be_visible()
    assert canvas(page, "The embedding").evaluate("c => c.plane.scene.count") == 200
    page.get_by_title("Select Has an N–O bond").click()
    expect(page.get_by_text("100 graphs selected")).to_be_visible()
    expect(page.locator(".gv-thumbnail", has_text="Has an N–O bond")).to_have_count(12)

    open_page(page, "Graph")
    button(page, "Next page").click()
    card = page.locator('[data-graph="13"]')
    expect(card).to_contain_text("O")
    card.click()
    expect(heading(page, "Graph 14")).to_be_visible()
    open_page(page, "Inspect")
    expect(page.get_by_text("Graph 14: predicted")).to_be_visible()


def test_a_zip_and_an_edge_column_load_and_train(page, server):
    page.goto(f"{server}/graph?view=load")
    upload(page, 0, "set.zip", zipped(FILES | {"labels.csv": LABELS}))
    expect(receipt(page)).to_contain_text("3 graphs")

    paste(
        page, "source,target,kind\n" + "".join(f"n{n},n{n + 1},{'xy'[n % 2]}\n" for n in range(12))
    )
    expect(receipt(page)).to_contain_text("13 nodes")
    choose(page, "Role of column 3 in table 1", "class")
    expect(page.locator(".gv-legend")).to_contain_text("Training edge")
    open_page(page, "Inspect")
    expect(heading(page, "Edge n0 – n1")).to_be_visible()
    expect(page.get_by_text(re.compile("predicted .*, true x"))).to_be_visible()
