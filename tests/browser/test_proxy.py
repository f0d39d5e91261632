"""The manual's nginx configuration, with two replicas under a sub-path."""

import re
import shutil
import socket
import subprocess

from playwright.sync_api import expect

import gnnviz
from gnnviz.datasets import linked
from gnnviz.datasets.built_in.generators import BlockModel
from gnnviz.folders import APP
from tests.browser.pictures import button, canvas, downloaded, node_places, wait_until_trained

AROUND = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{ access_log off; client_body_temp_path b; proxy_temp_path p; fastcgi_temp_path f;
uwsgi_temp_path u; scgi_temp_path s; {} }}"""


def test_the_app_works_behind_nginx(page, start_server, monkeypatch, tmp_path, unavailable):
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not nginx:
        unavailable("nginx is not installed.")
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "gnn")
    replicas = "".join(f"server {start_server().removeprefix('http://')};" for _ in range(2))
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    manual = (APP / "docs" / "serving.md").read_text(encoding="utf-8")
    (site,) = re.findall(r"```nginx\n(.*?)```", manual, re.DOTALL)
    site = site.replace("server 127.0.0.1:8501;", replicas).replace(
        "listen 80", f"listen {address}"
    )
    (tmp_path / "nginx.conf").write_text(AROUND.format(site))
    graph = linked.text_of(BlockModel(nodes=200, blocks=12, degree=10).generate())
    assert len(graph) > 8192  # more than nginx takes by default
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            while not (tmp_path / "nginx.pid").exists():
                assert proxy.poll() is None
            page.goto(f"http://{address}/gnn/embeddings?method=PCA&epochs=3&graph={graph}")
            wait_until_trained(page)
            assert len(node_places(canvas(page, "The embedding"))) == 200
            page.get_by_role("button", name="Share").click()
            expect(page.get_by_text(f"http://{address}/gnn/embeddings?data=mine")).to_be_visible()
            assert gnnviz.open_run(downloaded(page, "Run file", tmp_path)).epochs == 3
            gnnviz.train("karate", "gcn", epochs=4).save(tmp_path / "other.gnnviz")
            page.locator("input[type=file]").set_input_files(tmp_path / "other.gnnviz")
            expect(page.get_by_text(re.compile("^Finished: .* of 4"))).to_be_visible()
            button(page, "Save this panel").first.click()
            assert downloaded(page, "Web page that plays offline", tmp_path).stat().st_size > 50_000
        finally:
            proxy.terminate()
