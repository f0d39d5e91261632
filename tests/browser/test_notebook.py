"""Figures with no server behind them: in JupyterLab, in nbconvert's page and in a saved file."""

import json
import os
import re
import secrets
import subprocess
import sys
import time

import nbformat
import numpy as np
import psutil
import pytest
import torch
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from playwright.sync_api import expect

import gnnviz
from gnnviz.folders import APP
from tests.browser.pictures import canvas, curve, node_places, opened, pixels
from tests.browser.test_fixed_point import check_replay
from tests.browser.test_inspect import heading, numbers
from tests.conftest import PATIENCE_SECONDS

# Nothing is asked of any other host.
LAB = """-m jupyterlab --no-browser --allow-root --ip=127.0.0.1 --port=0 --expose-app-in-browser
--LabApp.news_url= --LabApp.extension_manager=readonly
--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"""
ENDLESS = "import time\nwhile True:\n    run.log(loss=step())\n    time.sleep(0.02)"
RUN_LAST_CELLS = """async (count) => {
  const { content, sessionContext } = jupyterapp.shell.currentWidget;
  await sessionContext.ready;
  content.activeCellIndex = content.widgets.length - count;
  jupyterapp.commands.execute("notebook:run-all-below");
}"""


@pytest.fixture
def jupyter(tmp_path, monkeypatch):
    """Jupyter's own files, among them its record of trusted notebooks, start empty."""
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    monkeypatch.setenv("JUPYTER_TOKEN", secrets.token_hex())
    with (tmp_path / "lab.log").open("wb") as log:
        lab = psutil.Popen([sys.executable, *LAB.split()], cwd=tmp_path, stdout=log, stderr=log)

    def address(notebook):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := list((tmp_path / "jupyter_runtime_dir").glob("jpserver-*.json"))):
            assert time.monotonic() < deadline, (tmp_path / "lab.log").read_text()
            time.sleep(0.1)
        url = json.loads(found[0].read_text())["url"]
        return f"{url}doc/tree/{notebook}?token={os.environ['JUPYTER_TOKEN']}"

    yield address
    for process in (*lab.children(recursive=True), lab):
        process.kill()


def frame_of(page, title):
    element = page.locator(f'iframe[title="{title}"]')
    element.scroll_into_view_if_needed()
    return element.element_handle().content_frame()


def drawn_progress(frame):
    """The epoch in the heading, the points of the loss curve and the PCA, all of one moment."""
    return frame.locator("main").evaluate("""(view) => [
      Number(view.querySelector("h3").textContent.match(/\\d+/)),
      view.querySelector('[data-name="loss"]').getAttribute("d"),
      [...view.querySelector('[aria-label="The PCA"]').plane.points]]""")


def check_live_training(page, file):
    """The example's loop, and then one in a further cell that only an interrupt ends."""
    page.evaluate(RUN_LAST_CELLS, 4)
    frame = page.frame_locator('iframe[title^="Mine on"]')
    loop = page.locator(".jp-Cell", has_text="display(run)")
    expect(loop.locator(".jp-InputPrompt")).to_have_text("[2]:")
    loop.scroll_into_view_if_needed()
    expect(
        frame.get_by_text(re.compile(r"Epoch (6[1-9]\d|[7-9]\d\d|\d{4}) so far"))
    ).to_be_visible()
    epoch, loss, points = drawn_progress(frame)
    expect(heading(frame, f"Predictions at epoch {epoch}")).to_be_hidden()
    later, *others = drawn_progress(frame)
    assert later > epoch > 600
    assert others[0] != loss
    assert others[1] != points
    expect(page.locator(".jp-InputPrompt").last).to_have_text("[*]:")

    page.evaluate("jupyterapp.commands.execute('notebook:interrupt-kernel')")
    ended = frame.get_by_text(re.compile(r"Epoch (\d+) of \1: test accuracy"))
    last = int(ended.inner_text().split()[1])
    assert last >= later
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    saved = nbformat.read(file, 4)
    assert "widgets" not in saved.metadata
    assert [sorted(each.data) for each in saved.cells[-2].outputs] == [["text/html", "text/plain"]]
    assert [each.get("ename") for each in saved.cells[-1].outputs] == ["KeyboardInterrupt"]
    expect(heading(frame, f"Predictions at epoch {last}")).to_be_visible()
    return saved, last


def test_the_example_plays_in_jupyterlab_and_after_nbconvert(page, jupyter, load_task, tmp_path):
    cora, notebook = load_task("cora"), nbformat.read(APP / "examples" / "tour.ipynb", 4)
    # Short work shows no bar, and on a quick machine the training is short.
    at_once = "import gnnviz.library.progress; gnnviz.library.progress._QUIET_SECONDS = 0"
    client = NotebookClient(notebook, extra_arguments=[f"--IPKernelApp.exec_lines={at_once}"])
    bars = []
    take = client.process_message
    client.process_message = lambda message, *rest: bars.append(message) or take(message, *rest)
    client.execute()
    texts = [str(message["content"].get("data", {}).get("text/plain")) for message in bars]
    assert all(any(title in text for text in texts) for title in ("Training", "t-SNE"))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [each for each in outputs if each.output_type == "stream" or "━" in str(each)] == []
    assert "widgets" not in notebook.metadata
    assert "Epoch 600 of 600" in notebook.cells[-1].outputs[-1].data["text/html"]
    notebook.cells.append(nbformat.v4.new_code_cell(ENDLESS))
    nbformat.write(notebook, tmp_path / "tour.ipynb")

    page.set_viewport_size({"width": 1000, "height": 900})
    page.emulate_media(color_scheme="null")  # or else Playwright dictates it to every frame
    page.goto(jupyter("tour.ipynb"))
    summary = page.get_by_text(re.compile(r"GCN on cora: training\s+Epoch \d+ of \d+: test acc"))
    expect(summary).to_be_visible()  # it is not trusted yet
    assert all(frame.bounding_box()["height"] < 5 for frame in page.locator("iframe:visible").all())
    subprocess.run([sys.executable, "-m", "jupyter", "trust", tmp_path / "tour.ipynb"], check=True)
    page.reload()
    expect(frame_of(page, "GCN on cora: training").locator(".gv-confusion")).to_be_visible()
    expect(summary).to_be_hidden()

    frame = frame_of(page, "GCN on cora: embeddings")
    expect(heading(frame, "t-SNE of hidden layer 1")).to_be_visible()
    expect(frame.get_by_role("math")).to_have_attribute("aria-label", re.compile("hat A"))
    places = node_places(scatter := canvas(frame, "The embedding"))
    distances = np.linalg.norm(places[:, None] - places, axis=2) + np.diag([np.inf] * len(places))
    assert (cora.targets[distances.argmin(axis=1)] == cora.targets).mean() > 0.65
    assert np.median(pixels(scatter)) > 240
    page.evaluate(
        "jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})"
    )
    frame.wait_for_function("matchMedia('(prefers-color-scheme: dark)').matches")
    expect(page.locator("#jupyterlab-splash")).to_be_hidden()
    assert np.median(pixels(scatter)) < 30

    saved, epoch = check_live_training(page, tmp_path / "tour.ipynb")
    exported, _ = HTMLExporter().from_notebook_node(saved)
    # nbconvert's own page asks a CDN for scripts that no figure needs.
    exported = re.sub(
        r"(?s)<head>.*?</head>",
        lambda h: re.sub(r"(?s)<script.*?</script>", "", h[0]),
        exported,
        count=1,
    )
    (tmp_path / "tour.html").write_text(exported, encoding="utf-8")
    page.goto((tmp_path / "tour.html").as_uri())
    frame = frame_of(page, "ChebNet on karate: equation")
    page.mouse.click(*node_places(canvas(frame, "Messages on the graph"))[11])
    expect(heading(frame, "Node 12")).to_be_visible()
    check_replay(frame_of(page, "The debugger's report"))
    frame = frame_of(page, "Mine on Graph: training")
    expect(heading(frame, f"Predictions at epoch {epoch}")).to_be_visible()


def test_clicks_in_a_saved_figure_draw_what_python_gives(page, tmp_path):
    page.context.set_offline(True)
    result = gnnviz.train("karate", "gcn", epochs=20)
    opened(page, result.show("equation", layer="output-layer"), tmp_path)
    page.mouse.click(*node_places(canvas(page, "Messages on the graph"))[16])
    expect(heading(page, "Node 17")).to_be_visible()
    np.testing.assert_allclose(numbers(page.locator("tfoot td")), result.logits()[16], atol=1e-6)

    opened(page, result.show("influence"), tmp_path)
    page.mouse.click(*node_places(plane := canvas(page, "Influence on the graph"))[16])
    expect(page.get_by_text("6 of 34 nodes")).to_be_visible()
    colours = np.array(plane.evaluate("c => [...c.plane.colours]"))
    assert ((colours != colours[33]) == (result.influence(16) > 0)).all()

    opened(page, result.show("filters"), tmp_path)
    page.get_by_role("combobox", name="Filter").select_option(index=7)
    page.mouse.click(*node_places(plane := canvas(page, "The impulse response"))[16])
    reach = "({plane: p}) => p.source === 16 && p.colours.filter(v => v !== p.colours[0]).length"
    assert page.wait_for_function(reach, arg=plane.element_handle()).json_value() == 3
    expect(page.get_by_role("combobox", name="Filter")).to_have_value(re.compile("^Layer 2"))

    opened(page, result.show("embeddings", method="PCA"), tmp_path)
    page.mouse.click(*node_places(canvas(page, "The graph"))[16])
    hidden = result.activations()["Hidden layer 1"]
    near = np.argsort(np.linalg.norm(hidden - hidden[16], axis=1))[1:9] + 1
    listed = page.locator(".gv-neighbours > div").first.get_by_role("button")
    expect(listed).to_have_text(list(map(str, near)))


def test_a_click_that_needs_python_says_so_and_moves_nothing(page, tmp_path):
    opened(page, gnnviz.train("web-ranking", "gcn", epochs=0).show("influence", node=3), tmp_path)
    plane, title = canvas(page, "Influence on the graph"), page.locator("h3").first.inner_text()
    ringed = plane.evaluate("c => c.plane.node")
    page.mouse.click(*node_places(plane)[ringed + 1])
    expect(page.get_by_text("call show() again with node=")).to_be_visible()
    assert (plane.evaluate("c => c.plane.node"), page.locator("h3").first.inner_text()) == (
        ringed,
        title,
    )


def test_the_other_views_fit_a_notebooks_column_and_a_phone(page, tmp_path):
    linear = gnnviz.train("karate", "gnn-linear", epochs=3)
    molecules = gnnviz.train("toy-molecules", "mlp", epochs=1)
    words = gnnviz.train("toy-sentiment", "treelstm-nary", epochs=1, subset=10)
    figures = [
        *(linear.show("fixed-point", tab=tab) for tab in ("starts", "contraction", "solvers")),
        linear.show("embeddings", tab="before-and-after", method="PCA"),
        *map(linear.show, ("training", "picture", "what-if", "fixed-point")),
    ]
    for width in (390, 760):
        for figure in figures:
            opened(page, figure, tmp_path, width)
    drawn = curve(page, "The residual", "Residual")[:, 1]
    assert np.corrcoef(drawn, np.log(figures[-1].data["residuals"]))[0, 1] < -0.9999

    opened(page, figure := molecules.show("training", tab="mistakes"), tmp_path)
    page.get_by_role("button", name="Next page").click()
    second = str(figure.data["items"][12])
    expect(page.locator("[data-graph]").first).to_have_attribute("data-graph", second)

    opened(page, words.show("tree", sentence="((the film) (is good))"), tmp_path)
    page.get_by_role("button", name="is good", exact=True).click()
    expect(page.locator(".gv-step").first.locator("tbody th")).to_have_text(["is", "good"])
    expect(page.get_by_role("button", name="Swap children")).to_be_hidden()


def test_any_of_many_logged_curves_can_be_chosen(page, tmp_path):
    run = gnnviz.watch(torch.nn.Linear(34, 2), "karate", forward=lambda model, data: model(data.x))
    for epoch in range(8):
        run.log(
            **{f"a long name for measure {k}, which fits no panel": k**epoch for k in range(20)}
        )
    opened(page, run.show("training"), tmp_path, 390)
    name = "a long name for measure 19, which fits no panel"
    page.get_by_role("combobox", name="Chart").last.select_option(name)
    heights = curve(page, f"{name} by epoch")[:, 1]
    assert np.corrcoef(heights, 19.0 ** np.arange(8))[0, 1] < -0.9999
