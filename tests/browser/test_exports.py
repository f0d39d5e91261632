"""What is chosen in the browser: it outlives an update, and goes into every export."""

from base64 import b64encode
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import gnnviz
from tests.browser.pictures import canvas, count_colour, node_places, pixels, wait_until_trained
from tests.browser.stage import staged
from tests.browser.test_sharing import saved

DRAWN = """() => ({
  planes: [...document.querySelectorAll("canvas")].flatMap(({ plane }) => plane ? {
    colours: [...plane.colours], crosses: [...plane.crosses ?? []], points: [...plane.points],
    selection: [...plane.scene.selection ?? []], aim: plane.camera.aim,
  } : []),
  words: [...document.querySelectorAll(".gv-view :is(h3, output, .gv-legend, .gv-note)")]
    .map((element) => element.textContent),
})"""
# As Safari often does.
WITHOUT_EMBEDDED_IMAGES = """() => {
  const write = XMLSerializer.prototype.serializeToString;
  XMLSerializer.prototype.serializeToString = function (node) {
    return write.call(this, node).replaceAll(/data:image[^"]+/g, "");
  };
}"""
VIDEO_CHANGES = """async (data) => {
  const { endsDiffer } = await import("/video_ends.js");
  return endsDiffer(await (await fetch(`data:video/webm;base64,${data}`)).blob());
}"""
WITH_PROGRESS = """async (text) => {
  const parentElement = document.body.appendChild(document.createElement("div"));
  parentElement.className = "st-key-epoch-place";
  (await import("/progress.js")).default({ data: { share: 0, text }, parentElement });
}"""
WEB_PAGE = "Web page that plays offline"


@pytest.fixture
def stage():
    with staged() as running:
        yield running


@pytest.fixture(scope="module")
def linear():
    return gnnviz.train("karate", "gnn-linear", epochs=3)


def payload_of(figure, **values):
    return replace(figure._payload, values=figure._payload.values | values)


def picker(page, name):
    return page.get_by_role("combobox", name=name, exact=True)


def shift_drag_around_the_left(page, plane):
    """Gives whether each node was within."""
    places, box = node_places(plane), plane.bounding_box()
    across = np.sort(places[:, 0])
    gap = np.diff(across)[5:-5].argmax() + 5
    left, right = box["x"] + 2, across[gap : gap + 2].mean()
    top, bottom = box["y"] + 2, box["y"] + box["height"] - 2
    page.keyboard.down("Shift")
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in ((right, top), (right, bottom), (left, bottom)):
        page.mouse.move(*corner)
    page.mouse.up()
    page.keyboard.up("Shift")
    return (places[:, 0] < right).tolist()


def test_the_saved_page_is_the_view_that_was_saved(page, server, tmp_path):
    page.emulate_media(reduced_motion="reduce")  # so that no point glides from under the lasso
    page.goto(f"{server}/embeddings?data=karate&model=gcn&epochs=3&method=pca&view=layers")
    wait_until_trained(page)
    expect(page.get_by_role("slider", name="Frame")).to_have_attribute("max", "2")
    page.get_by_role("slider", name="Frame").fill("1")
    picker(page, "Colour by").select_option("Mistake")
    plane = canvas(page, "The embedding")
    within = shift_drag_around_the_left(page, plane)
    assert plane.evaluate("c => [...c.plane.scene.selection ?? []]") == within
    canvas(page, "The graph").press("+")
    file, shown = saved(page, WEB_PAGE, tmp_path), page.evaluate(DRAWN)
    assert any(shown["planes"][0]["crosses"])

    page.context.set_offline(True)
    page.goto(file.as_uri())
    canvas(page, "The embedding")
    assert page.evaluate(DRAWN) == shown
    for words in ("Karate", "GCN", "epoch 3", "see which layer separates the classes."):
        expect(page.locator("body > header")).to_contain_text(words)
    page.locator('body > header [data-symbol="Â"]').first.hover(force=True)
    expect(page.locator(".gv-definition")).to_contain_text("adjacency matrix")


def test_a_page_that_is_saved_in_training_says_how_far_that_had_come(page, stage, linear, tmp_path):
    stage.show(page, payload_of(linear.show("training")))
    page.evaluate(WITH_PROGRESS, text := "Training: epoch 3 of 50")
    page.goto(saved(page, WEB_PAGE, tmp_path).as_uri())
    expect(page.locator("h1 small")).to_have_text(text)


def test_a_drawing_is_saved_though_its_undo_buttons_look_like_a_player(page, server, tmp_path):
    page.goto(f"{server}/graph?data=karate&view=draw")
    canvas(page, "The drawing")
    page.goto(saved(page, WEB_PAGE, tmp_path).as_uri())
    assert len(node_places(canvas(page, "The drawing"))) == 34


def test_other_views_are_saved_as_they_stand(page, stage, linear, tmp_path):
    side_by_side = linear.show("embeddings", tab="before-and-after", method="PCA")
    for figure, choices, frame in (
        (linear.show("training"), {"Colour by": 1, "Nodes": 0}, None),
        (side_by_side, {"Colour by": 2}, None),
        (linear.show("fixed-point"), {"Colour by": 2, "Speed": 0}, "3"),
    ):
        stage.show(page, payload_of(figure))
        for name, index in choices.items():
            picker(page, name).select_option(index=index)
        if frame:
            page.get_by_role("slider").fill(frame)
        shift_drag_around_the_left(page, page.locator("canvas[role=img]").first)
        file, shown = saved(page, WEB_PAGE, tmp_path), page.evaluate(DRAWN)
        assert any(shown["planes"][0]["selection"])
        page.goto(file.as_uri())
        expect(page.locator(".gv-panel").first).to_be_visible()
        assert page.evaluate(DRAWN) == shown, figure


def test_a_colouring_still_answers_to_its_former_name(page, stage):
    figure = gnnviz.train("chains", "eignn", epochs=1).show("fixed-point")
    stage.show(page, payload_of(figure, colour="Share still to go"))
    expect(picker(page, "Colour by")).to_have_value("Relative error")


def test_the_colouring_follows_the_payload_and_is_told_apart(page, stage, linear):
    figure = linear.show("embeddings", method="PCA")

    def drawn_after(colour):
        stage.show(page, payload_of(figure, colour=colour))
        return canvas(page, "The embedding").evaluate("c => [...c.plane.colours]")

    split = drawn_after("Split")
    expect(picker(page, "Colour by")).to_have_value("Split")
    for name in ("Mistake", "Degree"):
        picker(page, "Colour by").select_option(name)
    degree = drawn_after("Split")
    assert degree != split
    assert drawn_after("Mistake") == drawn_after("Degree") == degree  # late echoes
    assert drawn_after("Split") == drawn_after("No such column") == split
    assert drawn_after(None) not in (split, degree)
    page.mouse.click(*node_places(canvas(page, "The graph"))[16])
    posted = [(slot, message.get("colour", message)) for slot, message in page.evaluate("posted")]
    assert posted == [("colour", "Mistake"), ("colour", "Degree"), ("message", {"places": [16]})]


def test_a_layer_that_is_added_leaves_the_chosen_one_on_screen(page, stage):
    one, two, three = (
        gnnviz.train("example18", "gcn", epochs=1, params={"layers": n}) for n in (1, 2, 3)
    )
    for result, reached in ((one, 5), (two, 12)):
        stage.show(page, payload_of(result.show("influence", node=3)))
        expect(picker(page, "On")).to_have_value("Prediction")
        expect(page.get_by_text(f"{reached} of 18 nodes")).to_be_visible()
        colours = canvas(page, "Influence on the graph").evaluate("c => [...c.plane.colours]")
        assert 18 - max(map(colours.count, colours)) == reached
    for result in (two, three):
        stage.show(page, payload_of(result.show("equation", node=3, layer="output-layer")))
        expect(picker(page, "Layer")).to_have_value("Output layer")


def test_exports_need_neither_embedded_images_nor_mp4(page, stage, linear, tmp_path):
    stage.show(page, payload_of(linear.show("fixed-point")))
    page.get_by_role("slider").fill("2")
    page.evaluate(WITHOUT_EMBEDDED_IMAGES)
    file = saved(page, "PNG of all panels", tmp_path)
    picture = np.asarray(Image.open(file).convert("RGB")).astype(int)
    view = page.locator(".gv-view").bounding_box()
    plane = canvas(page, "Node states on the graph")
    colours = np.array(plane.evaluate("c => [...c.plane.colours]"), "<u4").view("u1").reshape(-1, 4)
    for (x, y), colour in zip(node_places(plane) - (view["x"], view["y"]), colours, strict=True):
        around = picture[int(2 * y) - 30 : int(2 * y) + 30, int(2 * x) - 30 : int(2 * x) + 30]
        assert count_colour(around, colour[:3]) > 100
    cells = pixels(page.locator(".gv-cells"))
    lower_right = picture[len(picture) // 2 :, picture.shape[1] * 3 // 5 :]
    colour = cells[len(cells) // 2, -10]
    assert count_colour(lower_right, colour) == pytest.approx(4 * count_colour(cells, colour), 0.2)

    page.evaluate("() => { MediaRecorder.isTypeSupported = (type) => type === 'video/webm' }")
    picker(page, "Speed").select_option("2×")
    page.set_viewport_size({"width": 320, "height": 500})  # a busy machine encodes slowly
    video = saved(page, "Video of this panel", tmp_path)
    assert (video.suffix, video.read_bytes()[:4]) == (".webm", b"\x1a\x45\xdf\xa3")
    assert page.evaluate(VIDEO_CHANGES, b64encode(video.read_bytes()).decode())
