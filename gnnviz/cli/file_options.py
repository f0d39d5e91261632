"""The flags that say how to read a graph file."""

from argparse import BooleanOptionalAction, Namespace

from gnnviz.cli.parser import Parser
from gnnviz.datasets.features import FALLBACKS
from gnnviz.loading import Choices

_COLUMNS = {
    "label": 'the classes; "" detects communities',
    "edge_class": "an edge column to predict, in place of the nodes' classes",
    "source": "where each edge starts",
    "target": "where each edge ends",
    "weight": 'the edge weights; "" ignores them',
}
_SWITCHES = {
    "directed": "whether edges have a direction",
    "header": "whether an edge list's first row names its columns",
    "matrix": "whether a table is an adjacency matrix",
    "regression": "whether --label holds numbers to predict",
}


def configure(parser: Parser) -> None:
    group = parser.add_argument_group("reading a file")
    group.add_argument(
        "--nodes", metavar="TABLE", help="a table with a row for each node, or each graph of a zip"
    )
    for name, purpose in _COLUMNS.items():
        group.add_argument(f"--{name.replace('_', '-')}", metavar="COLUMN", help=purpose)
    group.add_argument(
        "--feature", metavar="COLUMN", action="append", help="a feature; repeat it for more"
    )
    group.add_argument(
        "--edge-label", metavar="COLUMN", action="append", help="an edge label; repeat it for more"
    )
    group.add_argument(
        "--fallback", metavar="KIND", help=f"features in place of columns: {', '.join(FALLBACKS)}"
    )
    for name, purpose in _SWITCHES.items():
        group.add_argument(f"--{name}", action=BooleanOptionalAction, help=purpose)


def choices(options: Namespace) -> Choices:
    features = tuple(options.feature or ()) if options.feature or options.fallback else None
    given = {name: getattr(options, name) for name in (*_COLUMNS, *_SWITCHES)}
    edge_labels = options.edge_label and tuple(options.edge_label)
    return Choices(features=features, edge_labels=edge_labels, fallback=options.fallback, **given)


def printable(text: str) -> str:
    """A file's text, without the control characters that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
