"""Checks of the copy of gnnviz in the environment INSTALLED_IN, which .ci/run makes."""

import json
import os
import subprocess
import time
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

BIN = Path(os.environ["INSTALLED_IN"]) / "bin"


@pytest.fixture
def run(tmp_path):
    def outside_the_checkout(program, *arguments):
        return subprocess.check_output([BIN / program, *arguments], cwd=tmp_path, text=True)

    return outside_the_checkout


def test_the_installed_copy_is_the_one_imported(run):
    location = run("python", "-c", "import gnnviz; print(gnnviz.__file__)")
    assert Path(location.strip()).is_relative_to(BIN.parent)


def test_list_names_models_and_data_sets(run):
    listed = json.loads(run("gnnviz", "list", "--json"))
    assert "gcn" in [model["name"] for model in listed["models"]]
    assert "cora" in [dataset["name"] for dataset in listed["datasets"]]


def test_a_benchmark_data_set_trains(run):
    result = json.loads(run("gnnviz", "train", "--data", "cora", "--model", "gcn", "--json"))
    assert result["test"]["accuracy"] > 0.75


def test_the_home_page_draws_and_leads_to_the_manual(start_server, page):
    page.goto(start_server(command=[BIN / "gnnviz"]))
    diagram = page.locator(".gv-strip")
    deadline = time.monotonic() + 30
    while colour_count(diagram.screenshot()) < 50:
        assert time.monotonic() < deadline, "The diagram stays blank."
        page.wait_for_timeout(200)
    page.get_by_test_id("stTopNav").get_by_role("button", name="Help").click()
    with page.expect_popup() as opened:
        page.get_by_role("menuitem", name="What is a GNN?").click()
    expect(opened.value.locator("math").first).to_be_visible()
    opened.value.wait_for_function("[...document.images].every((image) => image.naturalWidth)")


def colour_count(png):
    picture = Image.open(BytesIO(png))
    return len(picture.getcolors(picture.width * picture.height))
