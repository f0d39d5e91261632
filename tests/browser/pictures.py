"""Read what a page has drawn."""

import io
import re
from pathlib import Path
from time import monotonic

import numpy as np
from PIL import Image
from playwright.sync_api import expect

CLASS_COLOURS = [(0, 114, 178), (230, 159, 0), (0, 158, 115), (204, 121, 167), (86, 180, 233)]
GROUPS = {
    "The basics": ("Network", "Train", "Inspect", "Embeddings"),
    "Laboratories": ("Fixed point", "Spectral", "Trees", "Limits"),
    "Your own work": ("Graph", "Compare"),
}
ENDED = re.compile(r"^(Finished|Stopped early)")
OVERFLOWING = """() => [document.documentElement, ...document.querySelectorAll(".gv-panel, td")]
  .filter((box) => box.scrollWidth > box.clientWidth + 1)
  .map((box) => box.textContent.slice(0, 40))"""


def canvas(page, label):
    """A plane's canvas, once it has drawn its nodes."""
    found = page.get_by_role("img", name=label, exact=True)
    page.wait_for_function(
        "c => c.plane.colours && c.plane.camera.width > 1", arg=found.element_handle()
    )
    return found


def pixels(locator):
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("RGB")).astype(int)


def count_colour(image, colour):
    return int((np.abs(image - colour).max(axis=2) <= 2).sum())


def node_places(plane):
    """[nodes, 2]: where each node is in the window."""
    box = plane.bounding_box()
    return np.reshape(plane.evaluate("c => [...c.plane.pixels]"), (-1, 2)) + np.array(
        [box["x"], box["y"]]
    )


def curves(page, chart, *names):
    """[points, 2] for each, in pixels with y downwards, and all of the same moment."""
    picture = page.get_by_role("img", name=chart)
    selectors = [f'[data-name^="{n}"]' if n else ".gv-series:not(.gv-as-area)" for n in names]
    picture.locator(selectors[0]).first.wait_for(state="attached")
    read = "(svg, selectors) => selectors.map((one) => svg.querySelector(one).getAttribute('d'))"
    paths = picture.first.evaluate(read, selectors)
    return [np.array(re.findall(r"[ML](-?[\d.]+) (-?[\d.]+)", d), dtype=float) for d in paths]


def curve(page, chart, name=None):
    """A chart's named curve, or its first."""
    return curves(page, chart, name)[0]


def button(page, name):
    return page.get_by_role("button", name=re.compile(rf"{name}$"))


def choose(page, label, option):
    """Pick from one of Streamlit's drop-down lists."""
    box = page.get_by_role("combobox", name=re.compile(f"{label}$"))
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def open_page(page, title):
    for group, titles in GROUPS.items():
        if title in titles:
            page.get_by_test_id("stTopNav").get_by_role("button", name=group).click()
    page.locator('[data-testid^="stTopNav"][href]').get_by_text(title, exact=True).click()


def open_tab(page, title):
    page.get_by_role("radio", name=title, exact=True).click()


def wait_until_trained(page):
    expect(page.get_by_text(ENDED)).to_be_visible()


def fits(page):
    """The toolbar is one row, the picture starts high, and nothing is squeezed or too wide."""
    faults, deadline = Path(__file__).with_name("layout_faults.js").read_text(), monotonic() + 10
    while (found := page.evaluate(faults)) and monotonic() < deadline:
        page.wait_for_timeout(100)
    assert found == [], (page.viewport_size, found)


def downloaded(page, title, folder):
    """Press the button, and give the file's path."""
    with page.expect_download() as started:
        button(page, title).click()
    started.value.save_as(file := folder / started.value.suggested_filename)
    return file


def opened(page, figure, folder, width=760):
    """A figure by itself, which is far quicker than a page of the app. It must fit the width."""
    figure.save(file := folder / "figure.html")
    page.set_viewport_size({"width": width, "height": 760})
    page.goto(file.as_uri())
    expect(page.locator(".gv-panel:visible").first).to_be_visible()
    assert page.evaluate(OVERFLOWING) == [], figure
