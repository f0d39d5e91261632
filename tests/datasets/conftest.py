import os
import socket
from dataclasses import replace

import pytest

from gnnviz import datasets
from gnnviz.datasets.downloaded import download
from gnnviz.errors import GnnvizError


@pytest.fixture
def closed_address():
    """A port that is ours, so nothing else answers there, and on which we do not listen."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def redirect(monkeypatch):
    """Make downloads ask this address for these sources."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def to(address, sources):
        moved = [replace(one, url=f"{address}/{one.dataset}/{one.name}") for one in sources]
        monkeypatch.setattr(download, "manifest", lambda: moved)

    return to


@pytest.fixture
def stored_task(redirect, closed_address, unavailable):
    """Load a benchmark from the files on this machine, never from the network."""
    redirect(closed_address, download.manifest())

    def load(name):
        try:
            return datasets.load(name)
        except GnnvizError:
            folder = os.environ.get("GNNVIZ_DATA", "not set")
            unavailable(f"The {name} data set is not in the cache or in GNNVIZ_DATA ({folder}).")

    return load
