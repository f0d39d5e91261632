"""One recoloured animation frame, against vis-network on the same graph, in Chromium.

Both are timed up to the finished pixels, in the page, without waiting for the display.
"""

import sys
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import Route, sync_playwright

from benchmarks import timing
from benchmarks.chromium import installed_chromium
from gnnviz import datasets
from gnnviz.figures.scene import scene_of
from gnnviz.folders import ASSETS

DISPLAY_SECONDS = 1 / 60
_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


def frame_seconds(data: str) -> tuple[float, float]:
    served = {
        "": Path(__file__).with_suffix(".html").read_bytes(),
        "vis.js": (files("pyvis") / "lib/vis-9.1.2/vis-network.min.js").read_bytes(),
        "scene": scene_of(datasets.load(data)).payload,
    }

    def answer(route: Route) -> None:
        name = route.request.url.split("/", 3)[3]
        if name in served:
            route.fulfill(
                body=served[name], content_type="text/javascript" if name else "text/html"
            )
        else:
            route.fulfill(path=ASSETS / name)

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=installed_chromium(), args=_FLAGS
        ).new_page()
        page.route("**/*", answer)
        page.goto("http://127.0.0.1/")
        page.wait_for_function("() => 'race' in window")
        return tuple(page.evaluate("race()"))


def main() -> bool:
    timing.header()
    met = timing.row("Animation frame, Cora", *frame_seconds("cora"), target=10)
    ours, peer = frame_seconds("pubmed")
    met &= timing.row("Animation frame, Pubmed", ours, peer, target=10)
    return met & timing.row("The same, against a 60 Hz display", ours, DISPLAY_SECONDS, target=1)


if __name__ == "__main__":
    sys.exit(not main())
