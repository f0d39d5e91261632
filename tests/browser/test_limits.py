import re

import numpy as np
from playwright.sync_api import expect

import gnnviz
from tests.browser.pictures import open_tab, opened

WIDTHS = "clouds => clouds.map((cloud) => Math.max(cloud.getBBox().width, cloud.getBBox().height))"


def test_the_shading_the_clouds_and_the_curve_agree_with_the_sentence(page, tmp_path):
    result = gnnviz.train("karate", "gcn", params={"layers": 24}, epochs=1)
    opened(page, result.show("depth", epoch=1), tmp_path)
    for epoch in (1, 0):
        found = result.depth(epoch)
        expect(page.locator(".gv-finding")).to_have_text(found["sentence"])
        chart = page.get_by_role("img", name="Effective rank by layer")
        path = chart.locator(".gv-as-line").last.get_attribute("d")
        x, y = np.array(re.findall(r"[ML]([\d.]+) ([\d.]+)", path), dtype=float).T
        assert np.corrcoef(y, found["rank"])[0, 1] < -0.9999
        edge = float(chart.locator("rect.gv-faulty").get_attribute("x"))
        assert (x < edge).sum() + 1 == found["layer"]
        widths = page.locator(".gv-clouds svg").evaluate_all(WIDTHS)
        assert widths[-1] < widths[1] / 4
        page.get_by_role("button", name="Previous frame").click()


def test_adding_layers_on_the_page_over_smooths(page, server):
    page.goto(f"{server}/limits?view=over-smoothing&data=karate&epochs=1")
    expect(page.locator(".gv-finding")).to_contain_text("healthy")
    open_tab(page, "32")
    expect(page.locator(".gv-finding")).to_contain_text("over-smoothed from layer")
    expect(page).to_have_url(re.compile(r"model\.layers=32"))
