"""The fixed-point laboratory, and the debugger's replay."""

import re

import numpy as np
from playwright.sync_api import expect

import gnnviz
from tests.browser.pictures import button, canvas, curve, curves, open_tab, opened, pixels

RING = np.array([np.arange(12), np.roll(np.arange(12), 1)])


def flipping_report(edges=RING):
    """Node 7 flips for ever, and the others settle."""
    gains = np.where(np.arange(12) == 7, -1, 0.5)[:, None]
    return gnnviz.diagnose(lambda z: gains * z + 1, np.zeros((12, 2)), edges=edges)


def check_replay(page):
    expect(page.locator(".gv-words")).to_contain_text("oscillating with period 2")
    expect(page.locator(".gv-words")).to_contain_text("Nodes to blame7E")
    replay, frames = canvas(page, "The replay"), []
    assert replay.evaluate("c => [...c.plane.squares].indexOf(1)") == 7
    for frame in ("40", "41", "42"):
        page.get_by_role("slider", name="Iteration").fill(frame)
        frames.append(replay.evaluate("c => [...c.plane.colours]"))
    assert np.flatnonzero(np.subtract(frames[0], frames[1])).tolist() == [7]
    assert frames[0] == frames[2]


def test_each_tab_shows_what_it_should_of_a_contraction(page, server):
    page.goto(f"{server}/fixed-point?data=karate&model=gnn-linear&epochs=20")
    expect(page.get_by_text("Verdict: converged")).to_be_visible()
    page.get_by_label("Show").select_option("Error")
    error, *bounds = (curve(page, "The residual", name) for name in ("Error", "A post", "A pri"))
    assert all((error[:, 1] > bound[:, 1]).all() for bound in bounds)
    expect(page.get_by_text("A priori (certificate)")).to_be_visible()
    heat = page.get_by_role("img", name="Each node's progress")
    heat.click(position={"x": 55, "y": 9})
    expect(page.locator("output")).to_contain_text("Iteration 0 of")
    slowest = page.get_by_text("Slowest:").inner_text().split()[1].strip(",")
    expect(page.locator(".gv-tooltip:visible")).to_have_text(f"Node {slowest}")
    assert np.ptp(pixels(heat.locator("image")).sum(axis=2)) > 150

    open_tab(page, "Adjoint")
    expect(page.get_by_label("Colour by")).to_have_value("Size of the adjoint")
    page.get_by_role("slider", name="Iteration").fill("1")
    plane = canvas(page, "Node states on the graph")
    colours, training = np.array(
        plane.evaluate("c => [[...c.plane.colours], [...c.plane.squares]]")
    )
    assert len(set(colours[training == 0])) == 1 < len(set(colours))

    open_tab(page, "Starts")
    page.get_by_role("img", name="Paths through").wait_for()
    page.get_by_role("slider", name="Iteration").press("End")
    paths = [curve(page, "Paths through", name) for name in ("Start 1", "Start 2", "Start 3")]
    assert np.ptp([path[0] for path in paths], axis=0).max() > 50
    assert np.ptp([path[-1] for path in paths], axis=0).max() < 1

    open_tab(page, "Contraction")
    expect(page.get_by_text("‖J‖₁ stays below 1 throughout")).to_be_visible()
    norm, radius = (curve(page, "The norm and", name) for name in ("Norm", "Spectral"))
    assert (radius[:, 1] > norm[:, 1]).all()
    page.get_by_role("img", name="The norm and").click(position={"x": norm[3, 0], "y": 60})
    expect(page.get_by_text(re.compile("epoch 3 of 20"))).to_be_visible()

    open_tab(page, "Solvers")
    plain, anderson = (curve(page, "The residual of four", n) for n in ("Plain", "Anderson"))
    assert anderson[15, 1] > plain[15, 1]
    assert np.ptp(curve(page, "The error of three", "Adjoint")[:, 1]) > 200


def test_a_preset_fails_as_it_says_and_its_remedy_works(page, server):
    """tests/app plays the others."""
    page.goto(f"{server}/fixed-point")
    button(page, "Diverge").click()
    expect(page.get_by_text("Verdict: diverging")).to_be_visible()
    button(page, "Lower μ to 0.9").click()
    expect(page.get_by_text("Verdict: converged")).to_be_visible()
    # The verdict arrives first, while the picture may still be of an epoch before the last.
    said = page.get_by_text("settle to 0.001 at step").inner_text()
    steps = int(re.search(r"at step (\d+) of", said)[1])
    expect(page.get_by_role("heading", name=f"Settled in {steps} steps")).to_be_visible()
    drawn = curve(page, "The residual", "Residual")
    assert len(drawn) == steps
    assert drawn[-1, 1] == drawn[:, 1].max()
    page.get_by_role("slider", name="Damping").press("ArrowRight")
    expect(page).to_have_url(re.compile(r"model\.damping=0\.1"))
    open_tab(page, "Contraction")
    expect(page.get_by_text(re.compile(r"radius [\d.]+ damped, [\d.]+ undamped"))).to_be_visible()
    damped, undamped = curves(
        page, "The norm and", "ρ damped by 0.1", "Spectral radius ρ, undamped"
    )
    assert (damped[:, 1] < undamped[:, 1]).all()


def test_an_implicit_network_draws_its_own_condition(page, tmp_path):
    result = gnnviz.train("karate", "eignn", params={"gamma": 2, "hidden": 2}, epochs=2)
    opened(page, result.show("fixed-point", tab="contraction"), tmp_path)
    expect(page.get_by_role("status")).to_contain_text("γ‖g(W)‖₂ reaches 1 by epoch 0")
    own, radius = curves(page, "The norm and", "γ‖g(W)‖₂", "Spectral radius")
    np.testing.assert_allclose(own, radius, atol=0.1)


def test_a_saved_report_opens_and_a_broken_one_leaves_it(page, server, tmp_path):
    flipping_report().save(saved := tmp_path / "report.json")
    page.goto(f"{server}/fixed-point?view=report&epochs=0&model=gnn-linear")
    expect(page.locator(".gv-words")).to_contain_text("converged")
    flipping_report(edges=None).save(bare := tmp_path / "bare.json")
    for file, count in ((bare, 0), (saved, 12)):
        page.locator("input[type=file]").set_input_files(file)
        replay = page.get_by_role("img", name="The replay", exact=True)
        expect(replay).to_have_attribute("aria-description", re.compile(f"^12 points and {count} "))
    assert replay.evaluate("c => c.plane.scene.edges.length") == 24
    check_replay(page)
    (broken := tmp_path / "broken.json").write_bytes(saved.read_bytes()[:-40])
    page.locator("input[type=file]").set_input_files(broken)
    expect(page.locator('[class*="st-key-problem-"]')).to_be_visible()
    expect(page.locator(".gv-words")).to_contain_text("oscillating")


def test_the_stand_alone_replay_works_offline(page, tmp_path):
    flipping_report().to_html(file := tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto(file.as_uri())
    check_replay(page)
    expect(page.locator(".gv-words")).to_contain_text("Damping 0.5converged in")
    page.get_by_label("Show").select_option("Remedies")
    damped, own = curves(page, "The residual under each remedy", "Damping", "Unchanged")
    assert damped[-1, 0] < own[-1, 0] / 2
    assert np.nanmax(damped[:, 1]) > own[-1, 1] + 50


def test_web_ranking_plots_learned_against_true_rank(page, tmp_path):
    opened(page, gnnviz.train("web-ranking", "gnn-linear", epochs=400).show("training"), tmp_path)
    points = curve(page, "Learned against true", "test")
    assert len(points) == 400
    assert np.corrcoef(points.T)[0, 1] < -0.97


def test_molecules_are_judged_whole(page, load_task, tmp_path):
    load_task("mutagenesis")
    result = gnnviz.train("mutagenesis", "gnn-linear", fold=3, epochs=2)
    opened(page, result.show("training"), tmp_path)
    page.get_by_label("Nodes", exact=True).select_option("test")
    cells = page.locator("td[data-truth]").all_inner_texts()
    assert sum(int(cell or 0) for cell in cells) == 23
    expect(page.get_by_text("of the 230 graphs")).to_be_visible()
