"""Retakes the manual's screenshots and the README's film in the real app. It needs Chromium.

python -m docs.pictures [NAME ...]
"""

import asyncio
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageOps
from playwright.sync_api import Browser, Page, expect, sync_playwright

from benchmarks.chromium import installed_chromium
from benchmarks.server import logged, running
from benchmarks.voter import Lecturer, Voter
from gnnviz.ui.state import COOKIE

FOLDER = Path(__file__).with_name("pictures")
WIDTH, HEIGHT = 1366, 768
SCREENS = {
    "home": "",
    "network": "network",
    "lessons": "lessons",
    "lesson": "lessons?lesson=network&step=2",
    "train": "train?data=lesmis&model=gcn&epochs=100&epoch=100",
    "links": "train?data=lesmis&model=gae&task=links&epochs=100&epoch=100",
    "inspect": "inspect?data=karate&model=gat&epochs=100",
    "influence": "inspect?data=karate&model=gcn&epochs=100&view=influence&node=17",
    "embeddings": "embeddings?data=lesmis&model=gcn&epochs=100",
    "fixed-point": "fixed-point?data=lesmis&model=gnn-linear&epochs=60",
    "spectral": "spectral?data=lesmis&model=chebnet&epochs=60",
    "trees": "trees?data=toy-sentiment&model=treelstm-nary&epochs=8",
    "limits": "limits?data=karate&view=telling-graphs-apart&pair=hexagon",
    "draw": "graph?data=karate&view=draw",
    "load": "graph?data=karate&view=load",
    "compare": "compare?data=blocks&model=gcn&epochs=100",
}
# Of these, one element is kept and enlarged. The number is the width of the window.
DETAILS = {
    "friends": ("network?stages=1&node=Dan", ".gv-graph-card", WIDTH),
    "one-layer": ("network?stages=4&node=Dan", ".gv-strip", 860),
}
CLASS = "class"
VOTES = ((21, 17, 9), (7, 37, 3))  # made up: how many pick each choice, in each round
PHONE_WIDTH = 390
FILM = "in-motion"
SCENES = [
    SCREENS["fixed-point"],
    SCREENS["spectral"],
    "embeddings?data=cora&model=gcn&epochs=200&view=epochs",
    SCREENS["trees"],
]
FRAMES = 14
FRAME_MS, REST_MS = 200, 1300
_BUSY = re.compile(r"^(Computing|Finding|Loading|Waiting)")


def opened(browser: Browser, address: str, width: int = WIDTH, scale: float = 1) -> Page:
    """As a new visitor, once training has ended and the picture is complete."""
    page = browser.new_page(viewport={"width": width, "height": HEIGHT}, device_scale_factor=scale)
    page.goto(address)
    expect(
        page.locator(":is(.gv-panel, [data-testid=stMain] img, section input)").first
    ).to_be_attached()
    if "epochs=" in address:
        expect(page.get_by_text(re.compile("^(Finished|Stopped early)")).first).to_be_visible()
    page.wait_for_timeout(2000)
    expect(page.get_by_text(_BUSY)).to_have_count(0)
    page.wait_for_timeout(2000)
    return page


def screen(page: Page) -> Image.Image:
    """A player that runs by itself is stopped at its end, so that a retake looks the same."""
    for player in page.locator(".gv-player:visible").all():
        player.evaluate("({ player }) => player?.playing && player.seek(player.last)")
    page.wait_for_timeout(600)  # colours fade in
    return _image(page.screenshot())


def taken(browser: Browser, server: str, name: str) -> Image.Image:
    if name == CLASS:
        return lecture(browser)
    if name in SCREENS:
        with opened(browser, server + SCREENS[name]) as page:
            return screen(page)
    link, selector, width = DETAILS[name]
    with opened(browser, server + link, width, scale=1.4) as page:
        image = _image(
            page.locator(selector).screenshot(style=".gv-beside button { visibility: hidden }")
        )
    return ImageOps.expand(image, 8, "white")


async def voted(lecturer: Lecturer) -> str:
    """Two rounds on one question, and its answer. Returns a student's cookie."""
    await lecturer.steer("address", address="http://example.org/class")  # for the QR code
    await lecturer.steer("go", lesson="network", step=5)
    cookies = [Voter(lecturer.port).cookie for _ in range(sum(VOTES[0]))]
    for round, counts in enumerate(VOTES, 1):
        await lecturer.steer("open", round=round)
        choices = np.repeat(range(len(counts)), counts).tolist()
        for cookie, choice in zip(cookies, choices, strict=True):
            async with Voter(lecturer.port, cookie=cookie) as voter:
                await voter.vote(choice)
        await lecturer.steer("close")
    await lecturer.steer("reveal")
    return cookies[len(cookies) // 3]


def lecture(browser: Browser) -> Image.Image:
    """The lecturer's page beside a phone. It has its own server, since a class changes the app."""
    with (
        TemporaryDirectory() as folder,
        running(Path(folder), "--classroom", "class", patience=180) as (_, port),
        ThreadPoolExecutor(1) as thread,  # Playwright's event loop has this one
    ):
        lecturer = Lecturer(port, logged(Path(folder)))
        cookie = thread.submit(asyncio.run, voted(lecturer)).result()
        server, both = f"http://127.0.0.1:{port}/", []
        for width, address, answer in (
            (WIDTH, f"class/lecturer#{lecturer.secret}", ".bar.right"),
            (PHONE_WIDTH, "class", "#verdict"),
        ):
            with browser.new_page(viewport={"width": width, "height": HEIGHT}) as page:
                page.context.add_cookies([{"name": COOKIE, "value": cookie, "url": server}])
                page.goto(server + address)
                expect(page.locator(answer)).to_be_visible()
                page.wait_for_timeout(2000)  # the bars grow
                both.append(np.asarray(_image(page.screenshot())))
    gap = np.full((HEIGHT, 16, 3), 220, np.uint8)
    return Image.fromarray(np.hstack([both[0], gap, both[1]]))


def filmed(page: Page) -> list[Image.Image]:
    """The page's player from start to end, more slowly at first, when most happens."""
    player = page.locator(".gv-player").first
    last = player.evaluate("element => element.player.last")
    frames = []
    for position in np.unique(np.round(last * np.linspace(0, 1, FRAMES) ** 1.4)):
        player.evaluate("(element, to) => element.player.seek(to)", position)
        page.wait_for_timeout(400)  # the tree's colours fade in
        frames.append(_image(page.screenshot()))
    # One palette for all, so that the file holds only what changes.
    strip = Image.fromarray(np.vstack(list(map(np.asarray, frames)))).quantize(
        255, Image.Quantize.FASTOCTREE
    )
    return [strip.crop((0, n * HEIGHT, WIDTH, (n + 1) * HEIGHT)) for n in range(len(frames))]


def film(browser: Browser, server: str) -> None:
    frames, durations = [], []
    for link in SCENES:
        with opened(browser, server + link) as page:
            frames += (scene := filmed(page))
        durations += [FRAME_MS] * (len(scene) - 1) + [REST_MS]
    file = FOLDER.with_name(f"{FILM}.gif")
    frames[0].save(file, save_all=True, append_images=frames[1:], duration=durations, loop=0)


def _image(png: bytes) -> Image.Image:
    return Image.open(BytesIO(png)).convert("RGB")


def main(names: list[str]) -> None:
    known = [*SCREENS, *DETAILS, CLASS, FILM]
    if unknown := set(names) - set(known):
        sys.exit(f"There is no picture {unknown.pop()}. Choose from: {' '.join(known)}")
    expect.set_options(timeout=120_000)
    with (
        TemporaryDirectory() as folder,
        running(Path(folder), patience=180) as (_, port),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=installed_chromium())
        server = f"http://127.0.0.1:{port}/"
        for name in names or known:
            print(name, flush=True)
            if name == FILM:
                film(browser, server)
            else:
                taken(browser, server, name).save(FOLDER / f"{name}.webp", quality=80, method=6)


if __name__ == "__main__":
    main(sys.argv[1:])
