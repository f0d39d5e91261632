"""A panel that fills the screen."""

import pytest
from playwright.sync_api import expect

import gnnviz
from tests.browser.pictures import button, canvas, opened

NODE_ON_SCREEN = """(c) => {
  const box = c.getBoundingClientRect(), zoom = box.width / c.clientWidth, [x, y] = c.plane.at(7);
  return [box.left + zoom * x, box.top + zoom * y, c.width / box.width];
}"""


def test_a_panel_is_enlarged_takes_a_clicker_and_goes_back(page, tmp_path):
    result = gnnviz.train("karate", "gnn-linear", epochs=1)
    opened(page, result.show("fixed-point"), tmp_path, 1280)
    graph, chart = (page.locator(".gv-panel").nth(place) for place in (0, 1))
    label, readout = chart.locator("svg text").first, page.locator(".gv-player output")
    page.get_by_role("slider").fill("1")
    usual, small, first = chart.bounding_box(), label.bounding_box(), readout.inner_text()

    button(chart, "Fill the screen").click()
    screen = {"x": 0, "y": 0, "width": 1280, "height": 760}
    assert chart.bounding_box() == pytest.approx(screen, abs=1)
    expect(chart.locator(".gv-player")).to_be_visible()  # which is the graph's
    page.wait_for_function(
        "f => f.clientHeight > 250", arg=chart.locator(".gv-frame").element_handle()
    )
    assert label.bounding_box()["height"] > 1.4 * small["height"]
    for key, frame in (("PageDown", 2), ("ArrowRight", 3), ("PageUp", 2), ("ArrowUp", 1)):
        page.keyboard.press(key)
        expect(page.get_by_role("slider")).to_have_value(str(frame))
    expect(readout).to_have_text(first)
    page.keyboard.press("Escape")
    expect(graph.locator(".gv-player")).to_be_visible()
    assert chart.bounding_box() == usual

    plane = canvas(page, graph.locator("canvas[role=img]").get_attribute("aria-label"))
    button(graph, "Fill the screen").click()
    page.wait_for_function("c => c.width > 1200", arg=plane.element_handle())
    x, y, sharpness = plane.evaluate(NODE_ON_SCREEN)
    page.mouse.move(x, y)
    assert plane.evaluate("c => c.plane.scene.hovered") == 7
    assert sharpness == pytest.approx(1, abs=0.01)
