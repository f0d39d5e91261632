"""Start the app's server."""

import os
import sys
from pathlib import Path

from gnnviz.folders import APP
from gnnviz.link import OWN
from gnnviz.loading.document import AUTOMATIC, Choices, Doubt
from gnnviz.loading.sources import NodeTables, content, data_set_named, read_source
from gnnviz.serving.addresses import EVERY_ADDRESS
from gnnviz.serving.limits import limits
from gnnviz.ui import internals, state
from gnnviz.ui.state import VISITORS


def open_on(data: str, nodes: NodeTables, choices: Choices) -> tuple[Doubt, ...]:
    """Make a data set or a file what every new visitor sees first. Gives the doubts about it."""
    name = data_set_named(data, with_file_options=nodes is not None or choices != AUTOMATIC)
    VISITORS.first_data = name or OWN
    if name is None:
        first = VISITORS.first
        first.source = read_source(data, nodes, choices)
        first.loaded = first.source.load()
        return first.loaded.receipt.doubts
    return ()


def open_run(path: str) -> None:
    """Make a run file what every new visitor sees first."""
    from gnnviz.training import run_file

    saved = VISITORS.first.saved_run = run_file.opened(content(path))
    saved.resumed()  # so that a fault is told here, once


def open_classroom(folder: str, addresses: list[str]) -> str:
    """Keep every visitor's answers and graphs in this folder. Gives the lecturer's secret."""
    from gnnviz.classroom.room import Room
    from gnnviz.lessons.files import lessons

    state.room = Room(Path(folder), VISITORS, addresses)
    if absent := state.room.students.warning_of_absent(lessons()[0]):
        print(absent, file=sys.stderr, flush=True)
    return state.room.secret


def serve(host: str, port: int) -> None:
    options = ["--server.address", host, "--server.port", str(port)]
    options += ["--server.maxUploadSize", str(limits().file_megabytes)]
    if host in EVERY_ADDRESS:  # or Streamlit asks an outside service which address to print
        printed = os.environ.get("STREAMLIT_BROWSER_SERVER_ADDRESS", "localhost")
        options += ["--browser.serverAddress", printed]
    # A thread that has read or written gets its turn back sooner, which a class's clicks need.
    sys.setswitchinterval(0.001)
    internals.run_server(str(APP / "app.py"), *options)
