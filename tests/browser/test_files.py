"""Loading and saving graphs in the app."""

import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser.pictures import (
    CLASS_COLOURS,
    button,
    canvas,
    choose,
    count_colour,
    node_places,
    open_page,
    wait_until_trained,
)

EDGES = "Friends\n\nFrom;To;Calls\nAnn;Bob;2\nBob;Cy;1\nCy;Ann;4\nCy;Di;1\nDi;Ed;3\nAnn;Bob;1\n"
NODES = "id,team,town,age\nAnn,a,x,31\nBob,a,y,40\nCy,a,z,\nDi,b,x,22\n"
HOSTILE = "</script><img src=x onerror=alert(1)>"


def upload(page, index, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    region = page.get_by_role("region", name=("Graph file", "Node table")[index])
    region.locator("input[type=file]").set_input_files(file)


def paste(page, text):
    page.get_by_role("textbox", name="Or paste a graph").fill(text)
    button(page, "Load the text").click()


def receipt(page):
    return page.locator(".st-key-receipt")


def download(page, title, path):
    page.get_by_role("button", name="Save").first.click()
    with page.expect_download() as started:
        button(page, title).click()
    started.value.save_as(path)
    page.keyboard.press("Escape")
    expect(button(page, title)).to_be_hidden()
    return path


def scene(page, label="The graph"):
    fields = "({names, classNames, targets: [...targets], parts: [...parts], edges: [...edges]})"
    read = f"c => (({{names, classNames, targets, parts, edges}}) => {fields})(c.plane.scene)"
    return canvas(page, label).evaluate(read)


def test_a_table_may_come_before_its_graph_and_is_not_joined_to_the_next(page, server):
    page.goto(f"{server}/graph?view=load")
    upload(page, 1, "people.csv", NODES.encode())
    expect(page.get_by_text("Now add the graph file")).to_be_visible()
    upload(page, 0, "calls.csv", EDGES.encode())
    expect(receipt(page)).to_contain_text("calls.csv with people.csv")
    upload(page, 0, "pair.csv", b"from,to\nAnn,Bob\n")
    expect(page.get_by_text("people.csv went with the last graph")).to_be_visible()
    page.wait_for_function("() => document.querySelector('[role=img]')?.plane?.scene?.count === 2")
    upload(page, 1, "people.csv", NODES.encode())
    expect(receipt(page)).to_contain_text("pair.csv with people.csv")


def test_a_file_and_its_table_load_with_a_receipt_and_train(page, server):
    page.goto(f"{server}/graph?view=load")
    upload(page, 0, "calls.csv", EDGES.encode())
    expect(receipt(page)).to_contain_text("5 nodes")
    upload(page, 1, "people.csv", NODES.encode())
    expect(receipt(page)).to_contain_text("calls.csv with people.csv")
    expect(receipt(page)).to_contain_text("2 classes")
    choose(page, "Role of column 3 in table 2", "class")
    expect(page.locator(".gv-legend")).to_contain_text("xyz")
    assert scene(page)["targets"] == [0, 1, 2, 0, -1]

    paste(page, '{"nodes": [\n{"id": 1},\n{"id": ]}')
    expect(receipt(page)).to_contain_text(re.compile("line 3.*unchanged", re.I | re.S))
    open_page(page, "Train")
    button(page, "Start").click()
    wait_until_trained(page)
    assert scene(page, "Predictions on the graph")["names"] == ["Ann", "Bob", "Cy", "Di", "Ed"]


def test_a_doubt_is_asked_before_the_graph_is_replaced(page, server):
    page.goto(f"{server}/graph?view=load")
    before = scene(page)["names"]
    paste(page, "userId,movieId\n1,1\n1,2\n2,1\n")
    expect(receipt(page)).to_contain_text("were read as two nodes")
    assert scene(page)["names"] == before
    button(page, "Yes, load it").click()
    page.wait_for_function("() => document.querySelector('[role=img]')?.plane?.scene?.count === 4")
    assert scene(page)["names"] == ["user 1", "movie 1", "movie 2", "user 2"]


def test_what_is_saved_loads_back(page, server, tmp_path):
    page.goto(f"{server}/graph?view=load&data=lesmis")
    before, places = scene(page), node_places(canvas(page, "The graph"))
    kinds = {"GraphML": "graphml", "Node-link JSON": "json", "CSV": "csv"}
    files = [download(page, title, tmp_path / f"saved.{kind}") for title, kind in kinds.items()]
    for file in files:
        paste(page, "a b")
        expect(page.locator(".gv-legend")).not_to_contain_text("Valjean")
        upload(page, 0, file.name, file.read_bytes())
        expect(page.locator(".gv-legend")).to_contain_text("Valjean")
        assert scene(page) == before
        assert np.allclose(node_places(canvas(page, "The graph")), places, atol=1)


def test_the_picture_and_the_web_page(page, server, tmp_path):
    page.goto(f"{server}/graph?view=load")
    paste(page, f'source,target\n"{HOSTILE}",b\nb,c\n')
    expect(receipt(page)).to_contain_text("3 nodes")
    page.wait_for_function("() => document.querySelector('[role=img]')?.plane?.scene?.count === 3")
    with page.expect_download() as started:
        button(page, "Save this panel").click()
        button(page, "PNG of this panel").click()
    picture = np.asarray(Image.open(started.value.path()).convert("RGB")).astype(int)
    assert count_colour(picture, CLASS_COLOURS[0]) > 500

    file = download(page, "Interactive web page", tmp_path / "graph.html")
    page.context.set_offline(True)
    page.goto(file.as_uri())
    drawn = np.asarray(Image.open(_shot(page, tmp_path)).convert("RGB")).astype(int)
    assert count_colour(drawn, CLASS_COLOURS[0]) > 500
    assert page.locator("img").count() == 0


def _shot(page, folder):
    page.wait_for_timeout(300)
    page.locator("canvas").screenshot(path=folder / "shot.png")
    return folder / "shot.png"


def test_a_large_file_named_on_the_command_line_shows_a_sample(page, start_server, tmp_path):
    file = tmp_path / "ring.txt"
    file.write_text("".join(f"n{i} n{(i + 1) % 25_000}\n" for i in range(25_000)))
    page.goto(f"{start_server('--data', str(file))}/graph")
    expect(page.get_by_text("A sample of 20,000 of the 25,000 nodes")).to_be_visible()
    find = page.get_by_role("textbox", name="Find a node")
    find.fill("nobody")
    find.press("Enter")
    expect(page.get_by_text("No node is named 'nobody'")).to_be_visible()
    find.fill("N24321")
    find.press("Enter")
    expect(page.get_by_text("The 300 nodes nearest to n24321")).to_be_visible()
    assert {"n24320", "n24322"} < set(scene(page)["names"])
