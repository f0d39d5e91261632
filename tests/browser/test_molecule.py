"""A typed molecule's formula, beside what the page says of it."""

import re

import numpy as np

import gnnviz
from tests.browser.pictures import opened


def test_the_formula_is_the_molecule_and_its_colours_are_the_sways(page, tmp_path):
    (file := tmp_path / "a.csv").write_text("smiles,y\nCCO,<b>\nCCN,b\nC=O,<b>\nc1ccccc1N,b\n")
    result = gnnviz.train(file, "gcn", epochs=5)
    figure = result.show("influence", smiles="N#Cc1ccccc1[C@H](N)C(=O)[O-].[Na+]")
    opened(page, figure, tmp_path)
    formula, sway = page.locator(".gv-skeletal"), figure.data["sway"]
    assert formula.locator(".gv-element").all_text_contents() == ["N", "C", "N", "O", "O", "Na"]
    kinds = (".gv-single", ".gv-double", ".gv-triple", ".gv-wedge, .gv-hash")
    assert [formula.locator(kind).count() for kind in kinds] == [7, 4, 1, 1]
    fills = formula.locator("circle").evaluate_all("all => all.map(c => c.getAttribute('fill'))")
    red, _, blue, strength = np.array([re.findall(r"[\d.]+", f) for f in fills], dtype=float).T
    clear, strongest = abs(sway) > abs(sway).max() / 10, abs(sway).argmax()
    assert np.array_equal((red > blue)[clear], (sway > 0)[clear])
    assert strength.argmax() == strongest
    page.locator("tr[data-node]").first.hover()
    assert formula.locator(".gv-pointed").get_attribute("data-node") == str(strongest)
    chances = figure.data["outputs"]
    assert page.locator(".gv-predicted").inner_text() == (
        f"{('<b>', 'b')[chances.argmax()]} ({chances.max():.0%})"
    )
