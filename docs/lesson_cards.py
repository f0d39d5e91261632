"""Draws the pictures on the lessons' cards from the real views.

python -m docs.lesson_cards [NAME ...]
"""

import asyncio
import io
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

from PIL import Image, ImageChops, ImageOps
from playwright.sync_api import Page, sync_playwright

from benchmarks.chromium import installed_chromium
from benchmarks.lesson_screens import Screen, captured, drawn, prepare
from benchmarks.server import running
from benchmarks.visitor import Visitor
from gnnviz.folders import ASSETS
from gnnviz.lessons.files import lessons
from gnnviz.lessons.steps import Place

SIZE = (520, 260)  # twice that of a card
# Which step's opening picture, if not the first's.
STEPS = {"network": 5, "messages": 2, "training": 4, "attention": 4, "spatial": 1, "trees": 3}
STEPS |= {"frequencies": 3, "filters": 2, "smoothing": 2, "contraction": 4, "gradients": 2}
STEPS |= {"links": 4}
STEPS |= {"telling-apart": 2}
DRAWINGS = ".gv-strip, .gv-plane, .gv-chart, .gv-gallery, .gv-tree, .gv-panel"  # the best first


async def screen_of(place: Place, port: int) -> Screen:
    async with Visitor(port) as visitor:
        await visitor.open(place.page, urlencode(place.query))
        return await captured(visitor)


def picture(page: Page, screen: Screen) -> Image.Image:
    drawn(page, screen)
    for slider in page.locator(".gv-chosen-panels .gv-player:visible").all():
        slider.evaluate("({ player }) => player.playing && player.seek(player.last)")
    page.wait_for_timeout(500)  # colours fade in
    found = (page.locator(f"{each}:visible") for each in DRAWINGS.split(","))
    drawing = next(each for each in found if each.count()).first
    shot = drawing.screenshot(style=".gv-icon, .gv-note, .gv-notice { visibility: hidden }")
    image = Image.open(io.BytesIO(shot)).convert("RGB")
    paper: Any = Image.open(io.BytesIO(page.screenshot())).convert("RGB").getpixel((0, 0))
    ink = ImageChops.difference(image, Image.new("RGB", image.size, paper))
    inked = image.crop(ink.point(lambda level: 255 * (level > 3)).getbbox())
    return ImageOps.pad(ImageOps.expand(inked, 8, paper), SIZE, Image.Resampling.LANCZOS, paper)


def main(names: list[str]) -> None:
    known = lessons()[0]
    steps = {name: known[name].steps[STEPS.get(name, 1) - 1] for name in names or known}
    with TemporaryDirectory() as folder, running(Path(folder), patience=180) as (_, port):
        screens = {name: asyncio.run(screen_of(step.before, port)) for name, step in steps.items()}
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=installed_chromium()).new_page(
                viewport={"width": 700, "height": 520}, device_scale_factor=1.5
            )
            prepare(page, f"http://127.0.0.1:{port}")
            for suffix in ("", "-dark"):
                page.emulate_media(color_scheme="dark" if suffix else "light")
                for name, screen in screens.items():
                    (file,) = ASSETS.glob(f"lessons/[0-9][0-9]-{name}.toml")
                    target = file.with_name(f"{file.stem}{suffix}.webp")
                    picture(page, screen).save(target, quality=72, method=6)


if __name__ == "__main__":
    main(sys.argv[1:])
