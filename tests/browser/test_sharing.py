import csv
import json
import re
from base64 import b64encode
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import gnnviz
from tests.browser.pictures import (
    CLASS_COLOURS,
    button,
    canvas,
    choose,
    count_colour,
    downloaded,
    node_places,
    open_page,
    open_tab,
    wait_until_trained,
)

RELEASED = Path(__file__).parents[1] / "released"
EXPECTED = json.loads((RELEASED / "expected-v1.json").read_text())
READ_VIDEO = """async (data) => {
  const video = document.createElement("video");
  video.src = URL.createObjectURL(await (await fetch(`data:video/webm;base64,${data}`)).blob());
  video.muted = true;
  const frames = new Set(), canvas = document.createElement("canvas");
  const look = () => {
    canvas.getContext("2d").drawImage(video, 0, 0, 300, 150);
    frames.add(canvas.toDataURL());
    video.requestVideoFrameCallback(look);
  };
  video.requestVideoFrameCallback(look);
  await video.play();
  await new Promise((resolve) => { video.onended = resolve; });
  return [video.videoWidth, frames.size];
}"""


def paste(page, server, text):
    page.goto(f"{server}/graph?view=load")
    page.get_by_role("textbox", name="Or paste a graph").fill(text)
    button(page, "Load the text").click()
    expect(page).to_have_url(re.compile("graph="))


def saved(page, kind, folder, panel=0):
    button(page, "Save this panel").nth(panel).click()
    return downloaded(page, kind, folder)


def test_the_version_1_link_restores_everything_and_keeps_the_visitors_graph(page, server):
    paste(page, server, "a,b\nb,c\n")
    page.goto(server + (RELEASED / "link-v1.txt").read_text().strip())
    expect(page.get_by_text(f"test accuracy {EXPECTED['test']['accuracy']:.1%}")).to_be_visible()
    expect(page.get_by_role("heading", name="PCA of each layer")).to_be_visible()
    assert len(node_places(canvas(page, "The embedding"))) == 24
    button(page, "Back to mine").click()
    page.wait_for_function("() => document.querySelector('[role=img]')?.plane?.scene?.count === 3")


def test_a_link_carries_a_small_graph_to_another_browser_and_names_a_large_one(page, server):
    paste(page, server, "Ann,Bob\nBob,Cy\nCy,Di\n")
    small = page.url.replace("view=load", "view=look")
    paste(page, server, "\n".join(f"{n},{n + 1}" for n in range(200)))
    expect(page).to_have_url(re.compile("graph=large-"))
    large = page.url
    page.context.clear_cookies()
    for link, words in ((large, "Ask for the run file"), (small[:-30], "damaged or cut short")):
        page.goto(link)
        expect(page.get_by_text(words)).to_be_visible()
    page.goto(small)
    assert canvas(page, "The graph").evaluate("c => c.plane.scene.names") == [
        "Ann",
        "Bob",
        "Cy",
        "Di",
    ]


def test_a_run_file_opens_resumes_and_is_saved_again(page, start_server, tmp_path):
    page.goto(start_server("--open", str(RELEASED / "run-v1.gnnviz")))
    expect(page.get_by_text(re.compile("^Finished: .* of 6"))).to_be_visible()
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("spinbutton", name="Epochs").fill("12")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Paused: epoch 6 of 12")).to_be_visible()
    page.keyboard.press("Escape")
    button(page, "Start").click()
    expect(page.get_by_text(re.compile("^Finished: .* of 12"))).to_be_visible()
    page.get_by_role("button", name="Share").click()
    file = downloaded(page, "Run file", tmp_path)
    losses = [row["train"]["loss"] for row in gnnviz.open_run(file).history]
    assert np.allclose(losses, EXPECTED["losses"], rtol=1e-4)

    gnnviz.train("lesmis", "gat", epochs=3).save(other := tmp_path / "other.gnnviz")
    file.write_bytes(file.read_bytes()[:-99])
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("The run file is damaged or cut short")).to_be_visible()
    file.write_bytes(b"")
    page.get_by_role("button", name="Share").click()
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("The run file is empty")).to_be_visible()
    page.get_by_role("button", name="Share").click()
    page.locator("input[type=file]").set_input_files(other)
    expect(page.get_by_text(re.compile("^Finished: .* of 3"))).to_be_visible()
    expect(page).to_have_url(re.compile("data=lesmis&model=gat"))


def test_an_embedding_moves_explains_a_node_and_is_exported(page, server, tmp_path):
    page.goto(f"{server}/embeddings?data=lesmis&model=gnn-nonlinear&epochs=30&view=iterations")
    wait_until_trained(page)
    expect(page.get_by_role("heading", name="t-SNE of the states")).to_be_visible()
    open_tab(page, "Layers")
    expect(page.get_by_role("slider", name="Frame")).to_have_attribute("max", "2")
    page.get_by_role("slider", name="Frame").fill("2")
    expect(page.locator("output")).to_have_text("Output layer")
    page.mouse.click(*node_places(canvas(page, "The graph"))[10])
    expect(page.get_by_text(re.compile(r"Nearest embeddings: \d of 8"))).to_be_visible()
    expect(page.get_by_text(re.compile(r"Neighbours in the graph: \d+ of 36"))).to_be_visible()
    page.keyboard.press("Escape")

    picture = np.asarray(Image.open(saved(page, "PNG of this panel", tmp_path)).convert("RGB"))
    assert min(count_colour(picture.astype(int), colour) for colour in CLASS_COLOURS[:3]) > 300
    video = saved(page, "Video of this panel", tmp_path)
    width, frames = page.evaluate(READ_VIDEO, b64encode(video.read_bytes()).decode())
    assert width > 1000
    assert frames > 5
    replay = saved(page, "Web page that plays offline", tmp_path)
    page.get_by_role("button", name="Share").click()
    with downloaded(page, r"Coordinates \(CSV\)", tmp_path).open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == 3 * 77
    page.keyboard.press("Escape")
    open_page(page, "Inspect")
    expect(page.get_by_role("heading", name=re.compile("Valjean")).first).to_be_visible()

    page.context.set_offline(True)
    page.goto(replay.as_uri())
    assert len(node_places(canvas(page, "The embedding"))) == 77
    expect(page.locator("output")).to_have_text("Output layer")


def test_the_last_picture_wins_when_several_wait_for_the_scripts(page, server):
    held = []
    page.route("**/core/host.js", lambda route: held.append(route))
    page.goto(f"{server}/compare?data=lesmis&epochs=20")
    for model, name in (("ChebNet", "chebnet"), ("GAT", "gat")):
        choose(page, "Model", model)
        expect(page).to_have_url(re.compile(f"model={name}"))
    page.wait_for_timeout(1500)
    held[0].continue_()
    expect(page.get_by_role("row", name=re.compile(r"^GAT"))).to_be_visible()
    expect(page.get_by_role("row", name=re.compile(r"^(GCN|ChebNet)"))).to_have_count(0)


def test_a_huge_table_of_activations_is_refused_with_what_to_lower(page, server, load_task):
    load_task("cora")
    page.goto(f"{server}/train?data=cora&model=gcn&epochs=1&model.layers=48&model.hidden=256")
    button(page, "Share").click()
    expect(page.get_by_text("Lower Layers or Hidden")).to_be_visible()
    expect(button(page, r"Activations \(CSV\)")).to_be_disabled()
    expect(button(page, r"Predictions \(CSV\)")).to_be_enabled()


def test_runs_are_pinned_compared_and_swept(page, server, tmp_path):
    page.goto(f"{server}/compare?data=lesmis&epochs=20")
    expect(page.get_by_role("row", name=re.compile(r"^MLP"))).to_contain_text("of 20")
    button(page, "Pin").click()
    expect(button(page, "Unpin")).to_be_visible()
    choose(page, "Model", "ChebNet")
    gcn, cheb = gnnviz.train("lesmis", "gcn", epochs=20), gnnviz.train("lesmis", "chebnet")
    wait_until_trained(page)
    for name, result in (("GCN", gcn), ("ChebNet", cheb)):
        row = page.get_by_role("row", name=re.compile(f"^{name}"))
        expect(row).to_contain_text(f"of {result.epochs}")
        expect(row).to_contain_text(f"{round(100 * result.test['accuracy'], 1):g}%")
    chart = ElementTree.parse(saved(page, "SVG of this chart", tmp_path, 1))
    assert {"GCN", "ChebNet", "Epoch"} <= {text.text for text in chart.findall(".//{*}text")}
    assert len(chart.findall(".//{*}path[@stroke='rgb(142, 91, 232)']")) == 1

    open_tab(page, "Disagreement")
    differing = (gcn.predictions != cheb.predictions).sum()
    expect(page.get_by_text(f"They disagree on {differing} of 77 nodes")).to_be_visible()
    row = page.locator("tr[data-node]").last
    name = row.get_by_role("button").inner_text()
    row.click()
    expect(page).to_have_url(re.compile(f"/inspect.*node={name}"))
    expect(page.get_by_role("heading", name=re.compile(name)).first).to_be_visible()
    open_page(page, "Compare")
    open_tab(page, "Embeddings")
    expect(page.get_by_role("heading", name=re.compile("^t-SNE of"))).to_have_count(2)

    open_tab(page, "Sweep")
    page.get_by_role("textbox", name="Values").fill("2, 999")
    page.get_by_role("spinbutton", name="Seeds").fill("1")
    page.keyboard.press("Enter")
    button(page, "Run the sweep").click()
    expect(page.get_by_text("must be a whole number from 1 to 64")).to_be_visible()
    page.get_by_role("textbox", name="Values").fill("2")
    button(page, "Run the sweep").click()
    expect(page.get_by_text("1 of 1 runs")).to_be_visible()
    with downloaded(page, "CSV", tmp_path).open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert float(row["test_loss"]) == cheb.test["loss"]


def test_a_column_of_the_users_file_colours_the_points(page, start_server, tmp_path):
    (tmp_path / "g.csv").write_text(
        "source,target\n" + "".join(f"{n},{n + 1}\n" for n in range(11))
    )
    rows = "".join(f"{n},{'ab'[n // 6]},{('Oslo', 'Rome')[n % 2]},{n * 1.5}\n" for n in range(12))
    (tmp_path / "n.csv").write_text(f"id,class,town,age\n{rows}")
    server = start_server("--data", str(tmp_path / "g.csv"), "--nodes", str(tmp_path / "n.csv"))
    page.goto(f"{server}/embeddings?epochs=3&method=pca")
    colours = page.get_by_role("combobox", name="Colour by")
    colours.select_option("Column town")
    expect(page.get_by_role("button", name="Rome")).to_be_visible()
    drawn = canvas(page, "The embedding").evaluate("c => [...c.plane.colours]")
    assert drawn == drawn[:2] * 6
    for field, word in (("Column age", "16.3"), ("Split", "Validation"), ("Mistake", "Wrong")):
        colours.select_option(field)
        expect(page.locator(".gv-legend").first).to_contain_text(word)
    expect(page).to_have_url(re.compile("colour=Mistake"))
    page.reload()
    expect(page.locator(".gv-legend").first).to_contain_text("Wrong")
