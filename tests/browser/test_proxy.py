"""The manual's nginx configuration, with two replicas under a sub-path."""

import re

from playwright.sync_api import expect

import gnnviz
from gnnviz.datasets import linked
from gnnviz.datasets.built_in.generators import BlockModel
from tests.browser.pictures import button, canvas, downloaded, node_places, wait_until_trained
from tests.browser.proxy import nginx_before


def test_the_app_works_behind_nginx(page, start_server, monkeypatch, tmp_path, unavailable):
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "gnn")
    graph = linked.text_of(BlockModel(nodes=200, blocks=12, degree=10).generate())
    assert len(graph) > 8192  # more than nginx takes by default
    with nginx_before([start_server(), start_server()], tmp_path, unavailable) as address:
        page.goto(f"http://{address}/gnn/embeddings?method=PCA&epochs=3&graph={graph}")
        wait_until_trained(page)
        assert len(node_places(canvas(page, "The embedding"))) == 200
        page.get_by_test_id("stTopNav").get_by_role("button", name="Help").click()
        manual = page.get_by_role("menuitem", name="Manual").get_attribute("href")
        assert manual == f"http://{address}/gnn/manual/index.html"
        assert 'href="../lessons"' in page.request.get(manual).text()
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Share").click()
        expect(page.get_by_text(f"http://{address}/gnn/embeddings?data=mine")).to_be_visible()
        assert gnnviz.open_run(downloaded(page, "Run file", tmp_path)).epochs == 3
        gnnviz.train("karate", "gcn", epochs=4).save(tmp_path / "other.gnnviz")
        page.locator("input[type=file]").set_input_files(tmp_path / "other.gnnviz")
        expect(page.get_by_text(re.compile("^Finished: .* of 4"))).to_be_visible()
        button(page, "Save this panel").first.click()
        assert downloaded(page, "Web page that plays offline", tmp_path).stat().st_size > 50_000
