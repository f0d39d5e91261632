"""A real server and a real browser."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from benchmarks.server import logged, running

PATIENCE_SECONDS = int(os.environ.get("GNNVIZ_TEST_PATIENCE", "60"))
ELSEWHERE = re.compile(r"^(?:http|ws)s?://(?!127\.0\.0\.1[:/])")
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
]

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


def find_chromium(playwright):
    if named := os.environ.get("GNNVIZ_CHROMIUM"):
        return shutil.which(named) or named
    # The shell is the same engine without a browser's windows, and so lighter.
    for name in ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"):
        if found := shutil.which(name):
            return found
    if not Path(playwright.chromium.executable_path).exists():
        install = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(install, timeout=600)
    return playwright.chromium.executable_path


@pytest.fixture(scope="session")
def browser(unavailable):
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(
                executable_path=find_chromium(playwright), args=CHROMIUM_FLAGS
            )
        except Error as error:
            unavailable(
                "No Chromium could be started. Put it on PATH, or name it in GNNVIZ_CHROMIUM. "
                f"({error.message.splitlines()[0]})"
            )
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser, start_server):
    """A new visitor. Script errors, tracebacks and requests to other hosts fail the test.

    It asks for `start_server` so as to close before a test's own servers stop.
    """
    problems = set()

    def refuse(route):
        problems.add(f"Request to {route.request.url}")
        route.abort()

    def check_socket(connection):
        if ELSEWHERE.match(connection.url):
            problems.add(f"Socket to {connection.url}")

    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    context.route(ELSEWHERE, refuse)
    context.on("weberror", lambda event: problems.add(f"Script error: {event.error}"))
    context.expose_function("reportException", lambda text: problems.add(f"Traceback: {text}"))
    context.add_init_script(path=Path(__file__).with_name("report_exceptions.js"))
    tab = context.new_page()
    tab.on("websocket", check_socket)
    yield tab
    if not tab.is_closed():
        tab.wait_for_timeout(50)  # Playwright delivers events only during its own calls.
    context.close()
    if problems:
        pytest.fail("\n".join(sorted(problems)), pytrace=False)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The address, without a final slash, of a server that all tests share."""
    with serving(tmp_path_factory.mktemp("server")) as address:
        yield address


@pytest.fixture
def start_server(tmp_path_factory):
    """Start a cold server with these further arguments, for one test, and give its address."""
    with ExitStack() as servers:
        yield lambda *arguments, **options: servers.enter_context(
            serving(tmp_path_factory.mktemp("server"), *arguments, **options)
        )


@contextmanager
def serving(folder, *arguments, **options):
    with running(folder, *arguments, patience=PATIENCE_SECONDS, **options) as (_, port):
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            print(logged(folder))
