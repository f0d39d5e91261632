"""A student's, a lecturer's and a researcher's first hour, in both themes."""

import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.pictures import (
    button,
    canvas,
    choose,
    downloaded,
    node_places,
    open_page,
    open_tab,
    wait_until_trained,
)
from tests.browser.test_editor import SPOTS, draw_two_triangles, expect_kept, tap
from tests.browser.test_files import receipt, upload
from tests.formats.test_samples import FOLDER

# .ci/run runs the researcher's with the wheel, in an environment of its own.
INSTALLED_IN = os.environ.get("INSTALLED_IN")
PYTHON = f"{INSTALLED_IN}/bin/python" if INSTALLED_IN else sys.executable
NOTEBOOK = """
import numpy as np
import gnnviz

result = gnnviz.train(edges, "gnn-nonlinear", nodes=nodes, epochs=20)
result.save("books.gnnviz")
print(f"{result.test['accuracy']:.1%}")

pairs = np.loadtxt(edges, delimiter=",", skiprows=1, usecols=(0, 1), dtype=int).T
adjacency = np.zeros((105, 105))
adjacency[*pairs] = adjacency[*pairs[::-1]] = 1
report = gnnviz.diagnose(lambda z: np.tanh(0.1 - adjacency @ z), np.zeros((105, 2)), edges=pairs)
report.save("report.json")
"""


def as_someone_else(page, address):
    page.context.clear_cookies()
    page.emulate_media(color_scheme="dark")
    page.goto(address)


def shared_link(page):
    return page.locator("[data-testid=stPopoverBody] code").inner_text()


def test_a_student_draws_trains_three_models_explains_a_node_and_sends_a_link(page, server):
    page.goto(server)
    page.get_by_role("link", name="Draw a graph").click()
    canvas(page, "The drawing")
    button(page, "New blank graph").click()
    expect_kept(page, "0 nodes, 0 edges")
    draw_two_triangles(page)
    for name, members in (("Class 1", SPOTS[:2]), ("Class 2", SPOTS[4:])):
        button(page, name).click()
        for spot in members:
            tap(page, spot)
    expect(page.get_by_text("2 classes, 6 features, and 4 training")).to_be_visible()

    open_page(page, "Compare")
    for pins, model in enumerate(("ChebNet", "GAT"), 1):
        button(page, "Pin").click()
        expect(page.get_by_role("button", name=f"{pins} pinned")).to_be_visible()
        choose(page, "Model", model)
        expect(page).to_have_url(re.compile(f"model={model.lower()}"))
        expect(page.get_by_role("row", name=re.compile(f"^{model}"))).to_be_visible()
    wait_until_trained(page)
    expect(page.get_by_role("row", name=re.compile("Accuracy 100%"))).to_have_count(3)

    open_page(page, "Inspect")
    open_tab(page, "Influence")
    expect(page.get_by_role("heading", name="The most influential")).to_be_visible()
    tap(page, node_places(page.locator(".gv-plane canvas[role=img]").first)[3])
    expect(page).to_have_url(re.compile("node=4"))
    verdict = page.get_by_text(re.compile("^predicted Class 2")).inner_text()
    page.get_by_role("button", name="Share").click()
    as_someone_else(page, shared_link(page))
    expect(page.get_by_role("heading", name="Node 4")).to_be_visible()
    expect(page.get_by_text(verdict)).to_be_visible()


def test_a_lecturer_prepares_offline_sets_an_exercise_and_exports_a_slide(
    page, start_server, load_task, tmp_path, monkeypatch
):
    load_task("texas")
    monkeypatch.setenv("GNNVIZ_CACHE", str(tmp_path / "cache"))
    fetched = subprocess.check_output([sys.executable, "-m", "gnnviz", "fetch", "texas"], text=True)
    assert "texas is ready" in fetched
    page.goto(f"{start_server('--data', 'texas')}/embeddings?epochs=4&method=PCA")
    wait_until_trained(page)
    open_tab(page, "Epochs")
    expect(page.get_by_text("PCA shows the two widest directions")).to_be_visible()
    expect(page.get_by_role("slider", name="Frame")).to_have_attribute("max", "4")
    score = page.get_by_text(re.compile("^Finished after 4 epochs")).inner_text()
    button(page, "Save this panel").first.click()
    assert downloaded(page, "Video of all panels", tmp_path).stat().st_size > 50_000

    page.get_by_role("button", name="Share").click()
    page.get_by_text("Large text").click()
    expect(page.get_by_text("text=large")).to_be_visible()
    choose(page, "Hide", "data")
    expect(page.get_by_text("hide=data")).to_be_visible()
    as_someone_else(page, shared_link(page))
    expect(page.get_by_text(score)).to_be_visible()
    expect(page.get_by_role("combobox", name="Data")).to_have_count(0)
    assert len(node_places(canvas(page, "The embedding"))) == 183


@pytest.fixture
def books(unavailable):
    if not FOLDER.is_dir():
        unavailable("The sample graph files are not here.")
    return FOLDER / "polbooks-edges.csv", FOLDER / "polbooks-nodes.csv"


def test_a_researcher_loads_gephi_files_diagnoses_a_model_and_opens_the_run_elsewhere(
    page, start_server, books, tmp_path
):
    server = start_server(command=[PYTHON, "-m", "gnnviz"])
    page.goto(f"{server}/graph?view=load")
    for index, file in enumerate(books):
        upload(page, index, file.name, file.read_bytes())
        expect(receipt(page)).to_contain_text(file.name)
    expect(receipt(page)).to_contain_text("3 classes")

    cell = f"edges, nodes = {tuple(map(str, books))}\n{NOTEBOOK}"
    score = subprocess.check_output([PYTHON, "-c", cell], cwd=tmp_path, text=True).strip()
    as_someone_else(page, f"{server}/graph?view=load")
    upload(page, 0, "books.gnnviz", (tmp_path / "books.gnnviz").read_bytes())
    expect(page.get_by_text(f"test accuracy {score}")).to_be_visible()
    open_page(page, "Fixed point")
    open_tab(page, "Report")
    page.locator("input[type=file]").set_input_files(tmp_path / "report.json")
    expect(page.get_by_text("oscillating with period 2")).to_be_visible()
