"""`gnnviz`: serve the app."""

import os
import socket
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from gnnviz.cli import file_options, model_files, vectors_option
from gnnviz.cli.parser import Parser
from gnnviz.errors import GnnvizError
from gnnviz.loading import Choices
from gnnviz.params import Param, quoted
from gnnviz.serving import limits
from gnnviz.serving.addresses import EVERY_ADDRESS, is_local, own_hosts
from gnnviz.session.pool import pool

_PORT = Param(8501, "the port (default: the first free one from 8501)", low=1, high=65535)


def configure(parser: Parser) -> None:
    parser.add_argument("--port", metavar="N", help=_PORT.help)
    parser.add_argument(
        "--host", metavar="H", default="127.0.0.1", help="the address (default: %(default)s)"
    )
    first = parser.add_mutually_exclusive_group()
    first.add_argument("--data", metavar="NAME|FILE", help="open the app on this")
    first.add_argument("--open", metavar="FILE", help="open the app on this run file")
    parser.add_argument(
        "--limit",
        metavar="KEY=N",
        action="append",
        default=[],
        help=f"set one of {', '.join(limits.Limits.params())}; repeat it for more",
    )
    parser.add_argument(
        "--lessons", metavar="FOLDER", help="add these lessons to the built-in ones"
    )
    parser.add_argument(
        "--classroom",
        metavar="FOLDER",
        help="hold a live class, and keep its answers in this folder",
    )
    model_files.configure(parser, "served_files")
    vectors_option.configure(parser)
    file_options.configure(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    port = None if options.port is None else int(_PORT.parse("--port", options.port))
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        socket.create_server((options.host, port or 0), family=family).close()
    except OSError as error:
        raise GnnvizError(
            f"Cannot listen on {quoted(options.host)}, port {port or _PORT.default}: "
            f"{str(error.strerror).split(' (')[0]}. Choose another --host or --port."
        ) from None

    os.environ[limits.VARIABLE] = ",".join([os.environ.get(limits.VARIABLE, ""), *options.limit])
    limits.limits()
    if options.lessons is not None:
        offer_lessons(options.lessons)
    else:
        _tell_of_faulty_lessons()

    vectors_option.offered(options)
    pool().start()  # they load torch on another core, and inherit what has been set until now

    from gnnviz.ui.launch import open_on, open_run, serve

    if options.served_files:
        _offer_models(options.served_files)
    if options.open is not None:
        open_run(options.open)
    if options.data is not None:
        for doubt in open_on(options.data, options.nodes, file_options.choices(options)):
            file_options.warn(doubt)
    elif options.nodes is not None or file_options.choices(options) != Choices():
        raise GnnvizError("A node table and columns belong to a file. Name it with --data FILE.")
    port = port or _free_port(options.host, family)
    hosts = own_hosts() if options.host in EVERY_ADDRESS else [options.host]
    if options.classroom is not None:
        _hold_class(options.classroom, options.host, hosts, port)
    elif options.host in EVERY_ADDRESS:
        _announce([_address(host, port) for host in hosts])
    serve(options.host, port)


def _offer_models(paths: list[str]) -> None:
    from gnnviz.models.own.from_file import paths_of
    from gnnviz.models.own.served import SERVED

    SERVED.start(paths_of(paths))
    if "torch_geometric" in sys.modules:
        pool().preload("torch_geometric.nn")
    model_files.tell_what_was_skipped(SERVED.specs)
    model_files.tell_of_faults(SERVED.specs)
    titles = ", ".join(spec.title for spec in SERVED.specs)
    print(f"The list of models now begins with {titles}. Saving reloads them.", flush=True)


def offer_lessons(folder: str) -> None:
    from gnnviz.lessons import files

    files.faultless_in(Path(folder))
    os.environ[files.VARIABLE] = folder


def _tell_of_faulty_lessons() -> None:
    """Those of a folder that the environment names. A service must start all the same."""
    from gnnviz.lessons import files

    for fault in files.lessons()[1]:
        print(fault, file=sys.stderr, flush=True)


def _free_port(host: str, family: socket.AddressFamily) -> int:
    first = int(_PORT.default)
    for port in range(first, first + 100):
        with suppress(OSError), socket.create_server((host, port), family=family):
            return port
    raise GnnvizError(f"Ports {first} to {first + 99} are all taken. Choose one with --port.")


def _hold_class(folder: str, listening: str, hosts: list[str], port: int) -> None:
    from gnnviz.ui.launch import open_classroom

    if not folder:
        raise GnnvizError("--classroom needs a folder's name.")
    local = is_local(listening)
    addresses = [] if local else [f"{_address(host, port).rstrip('/')}/class" for host in hosts]
    secret = open_classroom(folder, addresses)
    own = _address({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(listening, listening), port)
    print("The lecturer's private address. Open it before you connect the projector:")
    print(f"  {own.rstrip('/')}/class/lecturer#{secret}", flush=True)
    if local:
        print("For students to join, add --host 0.0.0.0, or serve through a proxy.", flush=True)
    else:
        _announce(addresses)


def _announce(addresses: list[str]) -> None:
    for address in addresses:
        print(f"Give out this address: {address}", flush=True)
    if not addresses:
        print("This machine is on no network, so nobody else can reach it.", flush=True)


def _address(host: str, port: int) -> str:
    base = os.environ.get("STREAMLIT_SERVER_BASE_URL_PATH", "").strip("/")
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{base}"
