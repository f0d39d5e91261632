"""`gnnviz info`: a graph file's receipt."""

import json
from argparse import Namespace

from gnnviz.cli import file_options
from gnnviz.cli.parser import Parser
from gnnviz.loading.document import listed
from gnnviz.loading.sources import read_source
from gnnviz.params import printable


def configure(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    file_options.configure(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    receipt = read_source(options.file, options.nodes, file_options.choices(options)).load().receipt
    if options.json:
        print(json.dumps(receipt.to_dict()))
        return
    columns = {
        "Edge": receipt.edge_columns,
        "Node": receipt.node_columns,
        "Graph": receipt.graph_columns,
    }
    for line in (
        receipt.headline,
        *(f"{kind} columns: {listed(names, 20)}" for kind, names in columns.items() if names),
        *(f"- {note}" for note in receipt.notes),
    ):
        print(printable(line))
    for doubt in receipt.doubts:
        file_options.warn(doubt)
