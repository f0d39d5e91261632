"""A real browser."""

import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from benchmarks.chromium import installed_chromium
from tests.conftest import PATIENCE_SECONDS

ELSEWHERE = re.compile(r"^(?:http|ws)s?://(?!127\.0\.0\.1[:/])")
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--js-flags=--no-opt --no-maglev",  # a page does not live long enough to repay the compilers
    "--no-first-run",
]

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


def find_chromium(playwright):
    if found := installed_chromium():
        return found
    if not Path(playwright.chromium.executable_path).exists():
        install = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(install, timeout=600)
    return playwright.chromium.executable_path


@pytest.fixture(scope="session")
def problems():
    """Script errors, tracebacks and requests to other hosts, which fail the test that has them."""
    return set()


@pytest.fixture(scope="session")
def browser(unavailable, problems, tmp_path_factory):
    """One profile serves all tests, since compiling Streamlit's scripts anew takes seconds."""

    def check(connection):
        if ELSEWHERE.match(connection.url):  # it fails too, as the flags resolve no other host
            problems.add(f"Request to {connection.url}")

    with sync_playwright() as playwright:
        try:
            context = playwright.chromium.launch_persistent_context(
                tmp_path_factory.mktemp("profile"),
                executable_path=find_chromium(playwright),
                args=CHROMIUM_FLAGS,
                viewport={"width": 1366, "height": 768},
            )
        except Error as error:
            unavailable(
                "No Chromium could be started. Put it on PATH, or name it in GNNVIZ_CHROMIUM. "
                f"({error.message.splitlines()[0]})"
            )
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.on("request", check)
        context.on("page", lambda tab: tab.on("websocket", check))
        context.on("weberror", lambda event: problems.add(f"Script error: {event.error}"))
        context.expose_function("reportException", lambda text: problems.add(f"Traceback: {text}"))
        for script in ("report_exceptions.js", "fewer_frames.js"):
            context.add_init_script(path=Path(__file__).with_name(script))
        yield context
        context.close()


@pytest.fixture
def page(browser, problems, start_server):
    """A new visitor. It asks for `start_server` so as to close before a test's own servers stop."""
    before, tab = browser.pages, browser.new_page()
    yield tab
    if not tab.is_closed():
        tab.wait_for_timeout(50)  # Playwright delivers events only during its own calls.
    for opened in set(browser.pages) - set(before):
        opened.close()
    browser.clear_cookies()
    browser.set_offline(False)
    found = sorted(problems)
    problems.clear()
    if found:
        pytest.fail("\n".join(found), pytrace=False)
