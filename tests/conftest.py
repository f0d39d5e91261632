import asyncio
import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from benchmarks.server import logged, running
from benchmarks.visitor import Visitor
from gnnviz import datasets
from gnnviz.errors import GnnvizError
from gnnviz.serving.memory import collect_rarely

PATIENCE_SECONDS = int(os.environ.get("GNNVIZ_TEST_PATIENCE", "60"))
SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
if SHARED_DATA.is_dir():
    os.environ.setdefault("GNNVIZ_DATA", str(SHARED_DATA))

collect_rarely()
settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def unavailable():
    """Skip a test whose browser or data cannot be had, saying why. In CI that is a failure."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def load_task(unavailable):
    def load(name):
        datasets.find(name)
        try:
            return datasets.load(name)
        except GnnvizError as error:
            unavailable(f"The {name} data set cannot be had: {error}")

    return load


@pytest.fixture(scope="session")
def served_lessons(tmp_path_factory):
    """The shared server's folder for a teacher's lessons. Leave it empty."""
    return tmp_path_factory.mktemp("lessons")


@pytest.fixture(scope="session")
def server(tmp_path_factory, served_lessons):
    """The address, without a final slash, of a server that all tests share."""
    with ExitStack() as stack:
        with patch.dict(os.environ, GNNVIZ_LESSONS=str(served_lessons)):
            address = stack.enter_context(serving(tmp_path_factory.mktemp("server")))
        yield address


@pytest.fixture
def visit(server):
    """Play `async def steps(visitor)` on the server, without a browser.

    A traceback on any page fails the test.
    """

    async def played(steps):
        async with Visitor(int(server.rpartition(":")[2])) as visitor:
            await steps(visitor)
        assert visitor.errors == []

    # Playwright may have an event loop running on this thread.
    with ThreadPoolExecutor(1) as thread:
        yield lambda steps: thread.submit(asyncio.run, played(steps)).result()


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
        assert "A network was built outside the workers" not in logged(folder)
        # A picture's `draw` used Streamlit while it drew a frame.
        assert not re.search("'feed_.*missing ScriptRunContext", logged(folder))
        assert "A frame could not be drawn" not in logged(folder)
