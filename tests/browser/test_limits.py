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
    open_tab(page, "GCNII")
    expect(page.locator(".gv-finding")).to_contain_text("healthy")
    expect(page).to_have_url(re.compile(r"model=gcnii.*model\.layers=32"))


def heights(chart, name):
    path = chart.locator(f'.gv-as-line[data-name="{name}"]').get_attribute("d")
    return np.array(re.findall(r"[ML][\d.]+ ([\d.]+)", path), dtype=float)


def test_the_marks_and_the_clouds_of_each_depth_agree_with_the_sentences(page, tmp_path):
    result = gnnviz.train("karate", "gcn", epochs=20)
    figure = result.show("depth", tab="added-layers", remedy="gcnii", layers=[2, 4, 32], seeds=1)
    opened(page, figure, tmp_path)
    expect(page.locator(".gv-finding")).to_have_text(
        ["GCN is over-smoothed at 32 layers.", "GCNII stays healthy up to 32 layers."]
    )
    expect(page.locator("figcaption", has_text="▲")).to_have_text("32 layers ▲")
    widths = page.locator(".gv-clouds svg").evaluate_all(WIDTHS)
    assert widths[2] < min(widths[0], widths[5]) / 4
    chart = page.get_by_role("img", name="Self-influence by depth")
    assert np.corrcoef(heights(chart, "GCN"), np.ravel(figure.data["GCN/own"]))[0, 1] < -0.9999


def test_the_curve_of_sensitivity_agrees_with_the_sentence(page, tmp_path):
    figure = gnnviz.train("barbell", "gcn", epochs=0).show("over-squashing", node=0, remedy="edges")
    opened(page, figure, tmp_path)
    shares, hops = figure.data["none/shares"], figure.data["hops"]
    means = np.bincount(hops, shares) / np.bincount(hops)
    chart = page.get_by_role("img", name="Sensitivity by distance")
    assert np.corrcoef(heights(chart, "GCN"), np.log(means))[0, 1] < -0.9999
    times = re.search(r"counts (\d+) times", page.locator(".gv-finding").inner_text())[1]
    assert int(times) == round(means[1] / means[5], -1)
    assert heights(chart, "With added edges")[-1] < heights(chart, "GCN")[-1]
