"""Symbols and terms explain themselves, and light what they stand for."""

from playwright.sync_api import expect

import gnnviz
from gnnviz.figures import glossary
from tests.browser.pictures import canvas, count_colour, node_places, opened, pixels

GLOW = (255, 197, 61)


def test_a_saved_figure_explains_by_pointer_tap_and_keyboard(page, tmp_path):
    result = gnnviz.train("karate", "gcn", epochs=2)
    opened(page, result.show("equation", node=17), tmp_path)
    plane, tip = canvas(page, "Messages on the graph"), page.locator(".gv-definition")
    equation, meanings = page.get_by_role("math"), glossary.notation()
    hat, weights = (equation.locator(f'[data-symbol="{name}"]').first for name in "ÂW")
    colours = [each.evaluate("g => getComputedStyle(g).fill") for each in (hat, weights, equation)]
    assert len(set(colours)) == 3
    assert count_colour(pixels(plane), GLOW) == 0

    page.locator('.gv-step [data-symbol="n"]').first.hover()
    expect(tip).to_have_text(f"n {meanings['n'].meaning}")
    rows, columns = (abs(pixels(page) - GLOW).max(axis=2) <= 2).nonzero()
    node = node_places(plane)[plane.evaluate("c => c.plane.node")]
    assert len(rows) > 50
    assert max(abs(columns - node[0]).max(), abs(rows - node[1]).max()) < 30

    hat.click(force=True)
    page.mouse.move(0, 0)
    expect(tip).to_contain_text(meanings["Â"].meaning)
    expect(page.locator("td.gv-factor.gv-lit")).to_have_count(3)  # itself and two neighbours
    page.keyboard.press("Tab")
    expect(tip).to_contain_text(meanings["H"].meaning)
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()
    expect(page.locator(".gv-lit")).to_have_count(0)

    page.get_by_role("heading", name="The layer's equation").get_by_text("layer").last.focus()
    expect(tip).to_contain_text(glossary.terms()["layer"])


def test_the_network_page_lights_tables_and_a_term_leads_nowhere(page, server):
    page.goto(f"{server}/network")
    page.locator('.gv-formula [data-symbol="W₂"]').hover()
    expect(page.locator("[data-depicts].gv-lit")).to_have_attribute(
        "aria-label", "Layer 2: Weights"
    )
    page.set_viewport_size({"width": 390, "height": 720})
    layers = page.get_by_role("navigation", name="The network's layers")
    layers.get_by_text("Prediction").click()
    expect(page.get_by_role("grid", name="Prediction: Softmax")).to_be_in_viewport()
    expect(layers.get_by_text("Input")).to_have_attribute("aria-pressed", "false")
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto(f"{server}/lessons?lesson=network&step=7")
    page.locator('.katex [data-symbol="H′"]').click()
    expect(page.locator(".gv-definition")).to_contain_text(glossary.notation()["H′"].meaning)
    page.goto(f"{server}/spectral?view=design-a-filter")
    page.get_by_role("math").locator('[data-symbol="y"]').hover(force=True)
    expect(
        page.locator(".gv-plane.gv-lit").get_by_role("img", name="The signal after")
    ).to_be_visible()
    tabs = len(page.context.pages)
    page.locator('a[href="#term-frequency"]').click()
    expect(page.locator(".gv-definition")).to_contain_text(
        glossary.terms()["frequency, frequencies"]
    )
    assert "#" not in page.url
    assert len(page.context.pages) == tabs
