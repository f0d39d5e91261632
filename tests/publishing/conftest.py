import json
from contextlib import redirect_stdout
from io import StringIO

import pytest

from gnnviz import cli
from gnnviz.publishing.folder import MANIFEST


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Into tmp_path/site. Gives what the command printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with redirect_stdout(out := StringIO()):
            cli.main(["publish", "site", "--jobs", "1", *map(str, arguments)])
        return out.getvalue()

    return run


@pytest.fixture
def listed(tmp_path):
    return lambda: set(json.loads((tmp_path / "site" / MANIFEST).read_bytes())["files"])
