"""The `gnnviz` command. Each subcommand imports what it needs, so that the others start fast."""

import errno
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from io import TextIOWrapper

from gnnviz.cli import (
    checking,
    fetching,
    info,
    listing,
    marking,
    publishing,
    reproducing,
    serving,
    sweeping,
    training,
)
from gnnviz.cli.parser import Parser
from gnnviz.errors import GnnvizError
from gnnviz.serving.memory import collect_rarely

_COMMANDS = [
    ("list", listing.configure, "list the models and data sets"),
    ("info", info.configure, "say what a graph file holds, and how it is read"),
    ("fetch", fetching.configure, "download data, and prepare it and the lessons for a class"),
    ("train", training.configure, "train a model and print its scores"),
    ("sweep", sweeping.configure, "vary one setting or the model, over several seeds"),
    ("check", checking.configure, "test the models in a Python file for common faults"),
    ("reproduce", reproducing.configure, "run the papers' experiments, and compare the scores"),
    ("publish", publishing.configure, "write lessons and views as a site that needs no server"),
    ("mark", marking.configure, "make a gradebook from students' handed-in answers"),
]
_READER_GONE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


def main(arguments: Sequence[str] | None = None) -> None:
    collect_rarely()
    description = "See how graph neural networks work. With no command, it serves the app."
    parser = Parser(_configure, prog="gnnviz", description=description)
    try:
        with _fit_for_pipes():
            options = parser.parse_args(arguments)
            options.run(options)
    except GnnvizError as error:
        sys.exit(f"gnnviz: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


@contextmanager
def _fit_for_pipes() -> Iterator[None]:
    """Write UTF-8 whatever the code page, and end quietly when a reader such as head has left."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            yield
        finally:
            print(end="", flush=True)
    except OSError as error:
        if error.errno not in _READER_GONE:
            raise
        # Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _configure(parser: Parser) -> None:
    parser.add_argument("--version", action="version", version=version("gnnviz"))
    serving.configure(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, configure, purpose in _COMMANDS:
        commands.add_parser(
            name,
            configure=configure,
            help=purpose,
            description=f"{purpose[0].upper()}{purpose[1:]}.",
        )
