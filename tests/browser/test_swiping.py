"""A graph fills a phone's screen, and must not keep a finger from scrolling the page."""

import gnnviz
from tests.browser.pictures import canvas, node_places, opened


def test_a_swipe_scrolls_the_page_until_the_graph_is_zoomed(page, tmp_path):
    opened(page, gnnviz.train("karate", "gcn", epochs=1).show("training"), tmp_path, 390)
    page.add_style_tag(content="html { height: 3000px; overflow: auto !important }")
    plane, session = canvas(page, "Predictions on the graph"), page.context.new_cdp_session(page)
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def swipe_up():
        box = plane.bounding_box()
        x, y = box["x"] + 10, box["y"] + box["height"] - 10
        for step, kind in enumerate(["touchStart", *["touchMove"] * 4, "touchEnd"]):
            points = [] if kind == "touchEnd" else [{"x": x, "y": y - 20 * step}]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    plane.press("+")
    before = node_places(plane)
    swipe_up()
    assert page.evaluate("scrollY") == 0
    assert ((before - node_places(plane))[:, 1].round() == 80).all()
    plane.evaluate("c => c.plane.fit()")
    swipe_up()
    page.wait_for_function("scrollY > 30")
