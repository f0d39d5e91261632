"""The real server, spoken to without a browser: quicker, where nothing drawn is checked."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.visitor import Visitor


@pytest.fixture
def visit(server):
    """Play `async def steps(visitor)`. A traceback on any page fails the test."""

    async def played(steps):
        async with Visitor(int(server.rpartition(":")[2])) as visitor:
            await steps(visitor)
        assert visitor.errors == []

    # Playwright may have an event loop running on this thread.
    with ThreadPoolExecutor(1) as thread:
        yield lambda steps: thread.submit(asyncio.run, played(steps)).result()
