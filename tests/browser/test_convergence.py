"""A watched run's convergence: what is drawn agrees with what is said."""

from pathlib import Path

import numpy as np
from playwright.sync_api import expect

import gnnviz
from tests.browser.pictures import button, canvas, curves, open_tab

FILE = Path(__file__).parents[1] / "released" / "watched-v1.gnnviz"
CHART = "The spectral radius by epoch"


def test_a_run_file_shows_where_the_radius_passes_1_and_replays_any_epoch(page, server):
    page.goto(f"{server}/fixed-point?model=gnn-linear&epochs=0")
    button(page, "Share").click()
    page.locator("input[type=file]").set_input_files(FILE)
    words, state = page.locator(".gv-words"), page.locator(".gv-view [role=status]").first
    expect(words).to_contain_text("first lost at epoch 4")
    radius, limit = curves(page, CHART, "Spectral radius", "ρ = 1")
    assert (radius[:, 1] < limit[0, 1]).tolist() == [False, False, False, True, True]
    expect(state).to_contain_text("not settled after 500 steps")

    def lightness_at_the_end():
        player = page.get_by_role("slider", name="Iteration")
        player.fill(player.get_attribute("max"))
        colours = canvas(page, "Each node's step on the graph").evaluate(
            "c => [...c.plane.colours]"
        )
        return np.mean([colour >> 8 & 255 for colour in colours])

    moving = lightness_at_the_end()
    page.get_by_role("img", name=CHART).click(position=dict(zip("xy", radius[1], strict=True)))
    said = gnnviz.open_run(FILE).show("convergence").data
    expect(state).to_have_text(
        f"ρ = {said['radius'][1]:.4g}, settled in {said['steps_needed'][1]:.0f} steps"
    )
    assert lightness_at_the_end() < 60 < 100 < moving
    expect(page.get_by_text("From a file: epoch 2 of 5").first).to_be_visible()
    open_tab(page, "Adjoint")
    expect(page.get_by_role("heading", name="Epoch 2: settled in")).to_be_visible()
    open_tab(page, "Report")
    expect(words).to_contain_text("oscillating with period 2")
