"""Drawing a graph with a mouse, a keyboard and fingers."""

import json
import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.pictures import (
    CLASS_COLOURS,
    button,
    canvas,
    choose,
    count_colour,
    node_places,
    open_page,
    pixels,
    wait_until_trained,
)

SPOTS = np.array([(250, 300), (400, 250), (400, 420), (620, 420), (780, 300), (640, 250)])
TWO_TRIANGLES = [(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 5), (5, 3)]


@pytest.fixture
def board(page, server):
    page.goto(f"{server}/graph?view=draw")
    found = canvas(page, "The drawing")
    button(page, "New blank graph").click()
    expect_kept(page, "0 nodes, 0 edges")
    return found


def expect_kept(page, size):
    expect(page.get_by_text(f"{size} · saved")).to_be_visible()


def expect_drawn(page, nodes):
    count = "n => document.querySelector('[role=img]')?.plane?.scene?.count === n"
    page.wait_for_function(count, arg=nodes)


def drag(page, *points):
    page.mouse.move(*map(float, points[0]))
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*map(float, point), steps=2)
    page.mouse.up()


def tap(page, point, **options):
    page.mouse.click(*map(float, point), **options)


def draw_two_triangles(page):
    for spot in SPOTS:
        tap(page, spot)
    for pair in TWO_TRIANGLES:
        drag(page, *SPOTS[list(pair)])


def saved(page):
    """The graph as the server has it."""
    expect(page.get_by_text("· saved")).to_be_visible()
    page.get_by_role("button", name="Save").first.click()
    with page.expect_download() as download:
        button(page, "Node-link JSON").click()
    page.keyboard.press("Escape")
    return json.loads(Path(download.value.path()).read_text(encoding="utf-8"))


def test_a_drawn_graph_trains_on_every_page(page, board):
    draw_two_triangles(page)
    for name, members in (("Class 1", SPOTS[:3]), ("Class 2", SPOTS[3:])):
        button(page, name).click()
        drag(page, *members)
    button(page, "Training").click()
    for node in (0, 4):
        tap(page, SPOTS[node])
    assert min(count_colour(pixels(board), colour) for colour in CLASS_COLOURS[:2]) > 900
    tap(page, SPOTS[1])
    page.keyboard.press("Control+z")

    open_page(page, "Train")  # at once, while the last edits are on their way
    button(page, "Start").click()
    wait_until_trained(page)
    expect(page.get_by_text("test accuracy 100.0%")).to_be_visible()
    plane = canvas(page, "Predictions on the graph")
    assert plane.evaluate("c => [...c.plane.scene.parts]") == [1, 3, 3, 3, 1, 3]
    places = node_places(plane)
    assert np.corrcoef((places - places[0]).ravel(), (SPOTS - SPOTS[0]).ravel())[0, 1] > 0.999
    for title, label in (("Fixed point", "Node states on the graph"), ("Embeddings", "The graph")):
        open_page(page, title)
        assert len(node_places(canvas(page, label))) == 6


def test_names_weights_direction_and_signal_reach_the_server(page, board):
    draw_two_triangles(page)
    tap(page, SPOTS[0])
    page.keyboard.type("<b>Ann</b>\n")
    tap(page, SPOTS[1])
    page.keyboard.type("3\n")
    expect(page.get_by_role("alert")).to_contain_text("Another node is called “3”")
    page.get_by_label("Directed").check()
    tap(page, SPOTS[2:4].mean(axis=0))
    page.keyboard.type("2.5")
    button(page, "Reverse").click()
    button(page, "Class 1").click()
    page.get_by_label("Class name").fill("A name that moves the other brushes")
    button(page, "−0.5").click()
    expect(button(page, "the other brushes")).to_be_visible()
    tap(page, SPOTS[4])
    tap(page, SPOTS[5], button="right")
    expect_kept(page, "5 nodes, 5 edges")

    graph = saved(page)
    assert [node["label"] for node in graph["nodes"]] == ["<b>Ann</b>", "2", "3", "4", "5"]
    assert [node["signal"] for node in graph["nodes"]] == [0, 0, 0, 0, -0.5]
    assert graph["directed"]
    index = {node["id"]: place for place, node in enumerate(graph["nodes"])}
    edges = {(index[e["source"]], index[e["target"]]): e["weight"] for e in graph["edges"]}
    assert edges == {(0, 1): 1, (1, 2): 1, (2, 0): 1, (3, 2): 2.5, (3, 4): 1}


@pytest.mark.parametrize("width", [1366, 1000, 390, 340])
def test_no_message_or_hint_moves_the_drawing_under_the_pointer(page, board, width):
    page.set_viewport_size({"width": width, "height": 768})
    page.wait_for_function(
        "c => c.plane.camera.width === c.clientWidth", arg=board.element_handle()
    )
    frames = [board.bounding_box()]
    for across in (60, 180):
        board.click(position={"x": across, "y": 60})
    board.click(position={"x": 60, "y": 60})
    page.keyboard.type("2\n")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    frames.append(board.bounding_box())
    for brush, hint in (("Erase", "and edges"), ("Training", "Automatic"), ("−0.5", "Spectral")):
        button(page, brush).click()
        expect(page.locator(".gv-hints > :visible")).to_have_text(re.compile(hint))
        frames.append(board.bounding_box())
    assert len({(frame["width"], frame["height"]) for frame in frames}) == 1


def test_a_refusal_outlasts_the_answer_to_an_earlier_edit(page, board):
    for spot in SPOTS[:2]:
        tap(page, spot)
    expect_kept(page, "2 nodes, 0 edges")
    tap(page, SPOTS[0])
    # In one task, so that the server cannot answer between the two.
    page.get_by_role("dialog", name="Node").get_by_label("Name").evaluate(
        """field => ["Ann", "2"].forEach((name) => {
          field.value = name;
          field.dispatchEvent(new Event("change"));
        })"""
    )
    expect_kept(page, "2 nodes, 0 edges")
    assert "Another node is called “2”" in page.locator(".gv-problem").text_content()
    button(page, "Undo").click()
    expect(page.get_by_role("alert")).to_be_hidden()


def test_moving_erasing_undo_redo_and_tidying(page, board):
    draw_two_triangles(page)
    drag(page, SPOTS[0], (900, 600))
    assert np.allclose(node_places(board)[0], (900, 600), atol=1)
    button(page, "Erase").click()
    drag(page, (510, 380), (510, 435))
    expect_kept(page, "6 nodes, 6 edges")
    button(page, "Undo").click()
    expect_kept(page, "6 nodes, 7 edges")
    page.keyboard.press("Control+Shift+z")
    expect_kept(page, "6 nodes, 6 edges")
    button(page, "Undo").click()
    button(page, "Tidy").click()
    page.wait_for_function("c => c.plane.pixels[0] < 800", arg=board.element_handle())
    ends = node_places(board)[np.array(TWO_TRIANGLES)]
    lengths = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)
    assert lengths.max() < 1.4 * lengths.min()


def test_fast_edits_survive_an_immediate_reload(page, board):
    for index in range(40):
        tap(page, (150 + 70 * (index % 10), 250 + 70 * (index // 10)))
    page.reload()
    expect_kept(page, "40 nodes, 0 edges")
    open_page(page, "Train")
    assert len(node_places(canvas(page, "Predictions on the graph"))) == 40
    open_page(page, "Graph")
    expect_kept(page, "40 nodes, 0 edges")


def test_fingers_draw_and_pinch(page, board):
    session = page.context.new_cdp_session(page)

    def touch(*frames):
        for index, fingers in enumerate([*frames, []]):
            kind = "touchMove" if index and len(fingers) else "touchEnd" if index else "touchStart"
            points = [{"x": float(x), "y": float(y), "id": n} for n, (x, y) in enumerate(fingers)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    for spot in SPOTS[:3]:
        touch([spot])
    touch([SPOTS[0]], [SPOTS[:2].mean(axis=0)], [SPOTS[1] + 9])
    expect_kept(page, "3 nodes, 1 edge")
    touch([SPOTS[2]])
    button(page, "Delete").click()
    expect_kept(page, "2 nodes, 1 edge")
    touch([(600, 500), (700, 500)], [(580, 500), (720, 500)], [(550, 500), (750, 500)])
    page.wait_for_function("c => c.plane.camera.zoom > 1.8", arg=board.element_handle())
    expect_kept(page, "2 nodes, 1 edge")


def test_a_generated_graph_is_edited_and_undo_brings_back_the_drawing(page, board):
    draw_two_triangles(page)
    expect_kept(page, "6 nodes, 7 edges")
    page.get_by_role("button", name="Generate").click()
    choose(page, "Kind of graph", "Grid")
    page.get_by_role("spinbutton", name="Rows").fill("3")
    button(page, "Make the graph").click()
    expect_kept(page, "30 nodes, 47 edges")
    page.keyboard.press("Escape")
    expect(button(page, "Make the graph")).to_be_hidden()
    page.mouse.move(*map(float, node_places(board)[29]))
    page.keyboard.press("Delete")
    expect_kept(page, "29 nodes, 45 edges")
    for _ in range(2):
        button(page, "Undo").click()
    expect_kept(page, "6 nodes, 7 edges")
    assert len(saved(page)["nodes"]) == 6
    for title, count in (("Grid", 30), ("My graph", 6)):  # Undo wrote over neither
        choose(page, "Data", title)
        expect_drawn(page, count)


def test_a_tab_that_missed_an_edit_says_so_and_both_versions_stay(page, board):
    tap(page, SPOTS[0])
    expect_kept(page, "1 node, 0 edges")
    other = page.context.new_page()
    other.goto(page.url)
    expect_drawn(other, 1)
    page.bring_to_front()
    for spot in SPOTS[1:3]:
        tap(page, spot)
    expect_kept(page, "3 nodes, 0 edges")
    other.bring_to_front()
    tap(other, SPOTS[4])
    expect(other.get_by_role("alert")).to_contain_text("“My graph” was changed in another tab")
    for title, count in (("My graph", 3), ("My graph (2)", 2)):
        choose(other, "Data", title)
        expect_drawn(other, count)


def test_on_a_phone_a_tap_anywhere_opens_a_card_that_hides_no_part_of_the_node(page, board):
    page.set_viewport_size({"width": 390, "height": 720})
    page.wait_for_function("c => c.plane.camera.width < 390", arg=board.element_handle())
    session, card = page.context.new_cdp_session(page), page.locator(".gv-card")
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    page.evaluate("addEventListener('click', () => window.clicked = true, true)")

    def touch(across, down):
        box = board.bounding_box()
        point = {"x": box["x"] + across, "y": box["y"] + down}
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    expect(button(page, "Class 2")).to_be_in_viewport(ratio=1)
    board.scroll_into_view_if_needed()
    width, height = board.evaluate("c => [c.clientWidth, c.clientHeight]")
    spots = list(product((30, width / 2, width - 60), (30, height / 2, height - 30)))
    for node, spot in enumerate(spots):
        touch(*spot)
        touch(*spot)
        expect(card.get_by_label("Name")).to_have_value(str(node + 1))
        (x, y), box = node_places(board)[node], card.bounding_box()
        left, top, right, bottom = box["x"], box["y"], *np.add(*np.reshape([*box.values()], (2, 2)))
        assert max(left - x, x - right, top - y, y - bottom) > 15
        assert 0 <= left < right <= 390
        assert 0 <= top < bottom <= 720
        page.keyboard.press("Escape")
    expect_drawn(page, len(spots))
    assert not page.evaluate("window.clicked")  # on whatever had come under the finger


def test_a_graph_too_large_to_edit_says_so(page, server):
    page.goto(f"{server}/graph?view=draw&data=digits")
    expect(page.get_by_text(re.compile("1,797 nodes.*at most 1,000"))).to_be_visible()
    button(page, "New blank graph").click()
    canvas(page, "The drawing").click()
    expect_kept(page, "1 node, 0 edges")
