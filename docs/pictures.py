"""Films the README's animation in the real app. It needs Chromium on PATH, and Cora."""

import re
import shutil
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.server import serving

WIDTH, HEIGHT = 1366, 768
FRAMES = 14
FRAME_MS, REST_MS = 200, 1300
# A link, and words that show once its picture is complete.
SHOTS = {
    "fixed-point?data=lesmis&model=gnn-linear&epochs=60": "Verdict:",
    "spectral?data=lesmis&model=chebnet&epochs=60": "Finished",
    "embeddings?data=cora&model=gcn&epochs=200&view=epochs": "Finished",
    "trees?data=toy-sentiment&model=treelstm-nary": "Finished",
}


def filmed(page: Page) -> list[Image.Image]:
    """The page's player from start to end, more slowly at first, when most happens."""
    expect(page.get_by_text(re.compile("^(Computing|Finding)"))).to_have_count(0)
    page.wait_for_timeout(1000)
    player = page.locator(".gv-player").first
    last = player.evaluate("element => element.player.last")
    frames = []
    for position in np.unique(np.round(last * np.linspace(0, 1, FRAMES) ** 1.4)):
        player.evaluate("(element, to) => element.player.seek(to)", position)
        page.wait_for_timeout(400)  # the tree's colours fade in
        frames.append(Image.open(BytesIO(page.screenshot())).convert("RGB"))
    # One palette for all, so that the file holds only what changes.
    strip = Image.fromarray(np.vstack(list(map(np.asarray, frames)))).quantize(
        255, Image.Quantize.FASTOCTREE
    )
    return [strip.crop((0, n * HEIGHT, WIDTH, (n + 1) * HEIGHT)) for n in range(len(frames))]


def main() -> None:
    frames, durations = [], []
    expect.set_options(timeout=300_000)
    with serving() as (_, port, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        for link, words in SHOTS.items():
            page.goto(f"http://127.0.0.1:{port}/{link}")
            expect(page.get_by_text(words)).to_be_visible()
            shot = filmed(page)
            frames += shot
            durations += [FRAME_MS] * (len(shot) - 1) + [REST_MS]
    file = Path(__file__).with_name("in-motion.gif")
    frames[0].save(file, save_all=True, append_images=frames[1:], duration=durations, loop=0)


if __name__ == "__main__":
    main()
