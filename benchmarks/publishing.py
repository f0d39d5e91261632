"""What the first picture of a published site costs, on a host that compresses nothing.

python -m benchmarks.publishing [FOLDER]

Without a folder it builds the default site, which takes minutes. It fails if the front page needs
400 kB or a second, or if the site has 100 MB.
"""

import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.chromium import installed_chromium
from benchmarks.file_host import Host, hosting
from gnnviz import cli

MOST_BYTES, MOST_SECONDS, MOST_IN_ALL = 400_000, 1, 100_000_000
_VISITS = 5
_WATCH = Path(__file__).with_name("first_picture.js")


def first_picture(page: Page, address: str) -> tuple[int, float]:
    """The bytes and the seconds from the request until it is painted."""
    page.goto(address)
    found = page.evaluate("() => window.firstPicture")
    return found["bytes"], found["milliseconds"] / 1000


def watch(page: Page) -> None:
    page.add_init_script(path=_WATCH)


def measure(page: Page, host: Host, folder: Path) -> bool:
    watch(page)
    visits = [first_picture(page, f"{host.address}/index.html") for _ in range(_VISITS)]
    size, seconds = max(size for size, _ in visits), median(taken for _, taken in visits)
    print(f"Front page: {size / 1000:.0f} kB, {seconds:.2f} s (median of {_VISITS})")
    sizes = [size]
    for kind in ("views", "embed", "lessons"):
        pages = sorted(folder.glob(f"{kind}/*.html"))
        found = {f.stem: first_picture(page, f"{host.address}/{kind}/{f.name}") for f in pages}
        if found:
            largest = max(found, key=lambda name: found[name][0])
            sizes.append(found[largest][0])
            usual = median(taken for _, taken in found.values())
            print(f"{kind}: at most {sizes[-1] / 1000:.0f} kB ({largest}), median {usual:.2f} s")
    whole = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    print(f"In all: {whole / 1e6:.1f} MB")
    return max(sizes) < MOST_BYTES and seconds < MOST_SECONDS and whole < MOST_IN_ALL


def main(given: list[str]) -> None:
    with TemporaryDirectory() as spare:
        folder = Path(given[0] if given else spare)
        if not given:
            began = time.process_time()
            cli.main(["publish", str(folder), "--jobs", "1"])
            print(f"Built in {time.process_time() - began:.0f} s of one core")
        with hosting(folder) as host, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=installed_chromium())
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            sys.exit(not measure(page, host, folder))


if __name__ == "__main__":
    main(sys.argv[1:])
