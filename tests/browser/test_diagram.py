"""The whole network: what is written must be what is lit, and must add up."""

import math
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import gnnviz
from gnnviz import datasets
from gnnviz.figures.example import SEED
from tests.browser.pictures import button, opened

EVERY_SUM = Path(__file__).with_name("every_sum.js").read_text().rstrip(";\n")
SIGNS = str.maketrans("−×⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-*-0123456789")


def worked_out(tokens):
    text = re.sub(r"×?10(?=⁻)", lambda found: "e" if "×" in found[0] else "1e", " ".join(tokens))
    return eval(text.translate(SIGNS), {"exp": math.exp, "ln": math.log})


def cell(page, key):
    return page.locator(f'[data-cell="{key}"]')


@pytest.mark.parametrize("how", ["gcn", "max"])
def test_each_written_sum_uses_the_lit_cells_and_gives_its_own(page, tmp_path, how):
    model, params = ("gcn", {}) if how == "gcn" else ("simple", {"aggregation": how})
    result = gnnviz.train("friends", model, params=params, epochs=1, seed=SEED)
    opened(page, result.show("network"), tmp_path)
    adjacency, sums = datasets.load("friends").graph.adjacency.toarray(), 0
    for direction in ("Forward", "Backward"):
        button(page, direction).click()
        for found in page.evaluate(EVERY_SUM):
            lit, tokens = dict(found["lit"]), found["tokens"]
            if len(tokens) < 3:
                continue
            sums += 1
            assert {key for key, _ in found["quoted"]} == lit.keys(), found
            assert all(lit[key] in (text, "≈0") for key, text in found["quoted"]), found
            assert found["quoted"][-1] == [found["cell"], tokens[-1]]
            # The numbers are rounded, to three places if they are gradients.
            rough = {"abs": 0.004 if re.search(r"\.\d{3}", tokens[-1]) else 0.03, "rel": 0.02}
            assert worked_out(tokens[:-2]) == pytest.approx(worked_out(tokens[-1:]), **rough), found
            stage, _, row, _ = found["cell"].split(":")
            if stage == "1":
                senders = adjacency[int(row)].nonzero()[0]
                assert found["edges"] == [[sender, int(row)] for sender in senders]
    assert sums > 250

    button(page, "Forward").click()
    cell(page, "0:values:0:1").click()
    page.keyboard.press("ArrowRight")
    expect(cell(page, "1:values:0:0")).to_be_focused()
    expect(page.locator(".gv-account")).to_contain_text(
        "0.258 = 1/√(3·5)" if how == "gcn" else "max("
    )
    page.get_by_role("button", name="Hal", exact=True).hover()
    expect(page.locator(".gv-remark")).to_contain_text("5 nodes: Cat, Eva, Fay, Gus, Hal.")


def test_a_saved_figure_moves_to_another_node_and_writes_any_layers_gradient(page, tmp_path):
    opened(page, gnnviz.train("karate", "gat", epochs=1).show("network", node="26"), tmp_path)
    page.get_by_role("button", name="25", exact=True).click()
    button(page, "Centre on this node").click()
    expect(page.get_by_text("nodes that are nearest to 25.")).to_be_visible()
    button(page, "Backward").click()
    sums = [found["tokens"] for found in page.evaluate(EVERY_SUM) if found["cell"][:2] == "5:"]
    assert max(map(len, sums)) > 5
    for tokens in sums:
        assert worked_out(tokens[:-2]) == pytest.approx(worked_out(tokens[-1:]), abs=0.002)


def test_a_phone_edits_the_example_and_goes_on_to_inspect(page, server):
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(f"{server}/network")
    expect(cell(page, "1:values:7:1")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Eight friends")).to_be_in_viewport()
    main = page.get_by_test_id("stMain")
    assert main.evaluate("main => main.scrollWidth <= main.clientWidth")
    page.set_viewport_size({"width": 720, "height": 390})
    expect(page.locator(".gv-strip")).to_have_attribute("data-fit", "wrapped")
    expect(page.locator(".gv-cards")).not_to_be_in_viewport()  # where they hid every table
    page.set_viewport_size({"width": 390, "height": 720})
    button(page, "sum").click()
    button(page, r"\+ 1").click()
    expect(cell(page, "1:values:0:0")).to_have_text("13")
    button(page, "Edit edges").click()
    for name in ("Ann", "Gus"):
        button(page, name).click()
    expect(cell(page, "1:values:0:0")).to_have_text("16")
    expect(page).to_have_url(re.compile("data=karate.*example=.*edges"))
    cell(page, "1:values:3:0").click()
    button(page, "Inspect").click()
    expect(page).to_have_url(
        re.compile("/inspect.*data=friends.*node=Dan.*model.aggregation=sum.*epoch=0")
    )
    expect(page.locator('[data-view="what-if"]')).to_contain_text("The output moved for")
