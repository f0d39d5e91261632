"""From the command to the first picture of /train in Chromium, against the time of `import torch`.

The browser is open already, and has Streamlit's scripts from an earlier visit. The first round,
which also writes the .pyc files, is not counted.
"""

import socket
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.chromium import installed_chromium
from benchmarks.server import running

MOST_RATIO = 1.5
_ROUNDS = 3


def import_seconds() -> float:
    """From the command too, but without the interpreter's slow end."""
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import os, torch; os._exit(0)"], check=True)
    return time.perf_counter() - began


def start_seconds(page: Page, folder: Path, port: int) -> tuple[float, float]:
    """Until the server answers, and until the picture is drawn."""
    page.goto("about:blank")
    began = time.perf_counter()
    with running(folder, port=port):
        listening = time.perf_counter() - began
        page.goto(f"http://127.0.0.1:{port}/train", wait_until="commit")
        page.locator('.gv-view[data-view="training"] canvas').first.wait_for()
        return listening, time.perf_counter() - began


def main() -> bool:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=installed_chromium()).new_page()
        page.set_default_timeout(120_000)
        rounds = [
            (import_seconds(), *start_seconds(page, Path(folder), port)) for _ in range(_ROUNDS + 1)
        ]
    torch, listening, drawn = map(median, zip(*rounds[1:], strict=True))
    print(f"import torch: {torch:.2f} s. The server answers after {listening:.2f} s.")
    print(f"First picture: {drawn:.2f} s, which is {drawn / torch:.1f} times the import.")
    return bool(drawn <= MOST_RATIO * torch)


if __name__ == "__main__":
    sys.exit(not main())
