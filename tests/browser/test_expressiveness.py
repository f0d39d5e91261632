"""Symmetry, Telling graphs apart and Attack draw what they say."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import gnnviz
from tests.browser.pictures import button, canvas, curve, node_places, opened

CROSSED = "c => c.plane.crosses.reduce((sum, crossed) => sum + crossed, 0)"


@pytest.fixture(scope="module")
def result():
    return gnnviz.train("karate", "gcn", epochs=60)


def test_the_crosses_and_the_matrix_follow_the_shuffle(page, result, tmp_path):
    figure = result.show("symmetry", shuffle=0)
    opened(page, figure, tmp_path)
    before, now = (
        page.get_by_role("img", name=n, exact=True).locator("path") for n in ("Before", "Now")
    )
    assert now.get_attribute("d") == before.get_attribute("d")
    button(page, "Shuffle").click()
    cells = [
        np.array(re.findall(r"M(\d+) (\d+)", m.get_attribute("d")), int) for m in (before, now)
    ]
    assert (figure.data["numbers"][1][cells[0]] == cells[1]).all()
    crossed = canvas(page, "The network that reads in order").evaluate(CROSSED)
    expect(page.locator(".gv-finding").last).to_contain_text(f"on {crossed} of 34 nodes")
    assert canvas(page, "The chosen network").evaluate(CROSSED) == 0 < crossed


def test_the_attacks_curve_and_table_are_its_margins(page, result, tmp_path):
    figure = result.show("attack", node="25")
    opened(page, figure, tmp_path)
    margins, plane = figure.data["margins"], canvas(page, "The attacked graph")
    assert np.corrcoef(curve(page, "Margin by changes", "The attack")[:, 1], margins)[0, 1] < -0.999
    expect(page.locator(".gv-finding")).to_contain_text(f"{len(margins) - 1} changes flipped")
    assert plane.evaluate("c => c.plane.crosses[24]")
    page.locator(".gv-changes tr").nth(len(margins) - 1).click()
    assert not plane.evaluate("c => c.plane.crosses[24]")


def test_an_edited_pair_is_told_apart_and_survives_a_reload(page, server):
    page.goto(f"{server}/limits?view=telling-graphs-apart&round=1")
    finding, left = page.locator(".gv-finding"), canvas(page, "Left graph")
    expect(finding).to_contain_text("Never told apart, though")
    places = node_places(left)
    page.mouse.move(*places[0])
    page.mouse.down()
    page.mouse.move(*places[3], steps=3)
    page.mouse.up()
    expect(finding).to_contain_text("Told apart in round 1")
    expect(page).to_have_url(re.compile("left="))
    page.reload()
    expect(page.get_by_text("2 counts unequal")).to_be_visible()
    assert canvas(page, "Left graph").evaluate("c => c.plane.scene.names.join('')") == "211211"
    page.get_by_role("combobox", name="Pair").select_option("Rings with skip links")
    expect(page.get_by_text("11 nodes, 22 edges")).to_have_count(2)
    page.get_by_role("combobox", name="Remedy").select_option("Random-walk features")
    expect(finding).to_contain_text("Told apart from the start")
    button(page, "Undo").click()
    expect(page.get_by_text("6 nodes, 7 edges")).to_be_visible()
