"""The measured response, for a model that has no exact filters."""

import re

import numpy as np
from playwright.sync_api import expect

import gnnviz
from tests.browser.pictures import curves, wait_until_trained


def test_graphsage_is_measured_in_the_background_and_drawn_as_the_library_has_it(page, server):
    page.goto(f"{server}/spectral?data=karate&model=graphsage&epochs=5&model.hidden=4")
    result = gnnviz.train("karate", "graphsage", params={"hidden": 4}, epochs=5)
    data = result.show("filters").data
    wait_until_trained(page)
    expect(page.get_by_text("has no exact filters")).to_be_visible()
    slider = page.get_by_role("slider", name="Epoch", exact=True)
    expect(slider).to_have_attribute("max", str(len({*data["epochs"], 4, 5}) - 1))
    expect(page.get_by_role("slider")).to_have_count(1)  # none in the toolbar
    expect(page.locator(".gv-player output")).to_have_text(f"Epoch {data['epochs'][-1]} of 5")
    for layer, frame in (("Output layer", len(data["epochs"]) - 1), ("Hidden layer 1", 0)):
        page.get_by_label("Layer", exact=True).select_option(layer)
        slider.fill(str(frame))
        expect(
            page.get_by_text(f"{data[f'{layer}/leaked'][frame]:.0%} of its energy")
        ).to_be_visible()
        heights = np.concatenate(curves(page, "The measured response", "Gain", "Leak"))[:, 1]
        values = np.concatenate([data[f"{layer}/{key}"][frame] for key in ("gain", "leak")])
        assert np.corrcoef(heights, values)[0, 1] < -0.9999
    expect(page).to_have_url(re.compile("&epoch=0"))
    expect(slider).to_have_value("0")
