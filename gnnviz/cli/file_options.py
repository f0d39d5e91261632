"""The flags that say how to read a graph file."""

from argparse import BooleanOptionalAction, Namespace

from gnnviz.cli.parser import Parser
from gnnviz.cli.terminal import tell
from gnnviz.datasets.features import FALLBACKS
from gnnviz.loading import Choices
from gnnviz.loading.document import Doubt

_COLUMNS = {
    "label": 'the classes; "" detects communities',
    "edge_class": "an edge column to predict, in place of the nodes' classes",
    "source": "where each edge starts",
    "target": "where each edge ends",
    "weight": 'the edge weights; "" ignores them',
    "id": 'the ids of a node table; "" takes its rows as the nodes in order',
    "time": "a time, which is neither a weight nor a feature",
    "relation": "the kind of each edge, as in head, relation, tail",
    "split_column": 'train, validation or test for each row; "" draws a new split',
}
_SWITCHES = {
    "directed": "whether edges have a direction",
    "header": "whether an edge list's first row names its columns",
    "matrix": "whether a table is an adjacency matrix",
    "regression": "whether --label holds numbers to predict",
    "two_mode": "whether sources and targets are different nodes, even with equal ids",
}


def configure(parser: Parser) -> None:
    group = parser.add_argument_group("reading a file")
    group.add_argument(
        "--nodes",
        metavar="TABLE",
        action="append",
        help="a table with a row for each node, or each graph of a zip; repeat it for more",
    )
    for name, purpose in _COLUMNS.items():
        group.add_argument(f"--{name.replace('_', '-')}", metavar="COLUMN", help=purpose)
    group.add_argument(
        "--feature", metavar="COLUMN", action="append", help="a feature; repeat it for more"
    )
    group.add_argument(
        "--edge-label", metavar="COLUMN", action="append", help="an edge feature; repeat for more"
    )
    group.add_argument(
        "--ignore",
        metavar="COLUMN",
        action="append",
        help="a column to leave out; repeat it for more",
    )
    group.add_argument(
        "--fallback", metavar="KIND", help=f"features in place of columns: {', '.join(FALLBACKS)}"
    )
    for name, purpose in _SWITCHES.items():
        group.add_argument(
            f"--{name.replace('_', '-')}", action=BooleanOptionalAction, help=purpose
        )


def choices(options: Namespace) -> Choices:
    features = tuple(options.feature or ()) if options.feature or options.fallback else None
    given = {name: getattr(options, name) for name in (*_COLUMNS, *_SWITCHES)}
    given["ignore"] = tuple(options.ignore or ())
    edge_labels = options.edge_label and tuple(options.edge_label)
    return Choices(features=features, edge_labels=edge_labels, fallback=options.fallback, **given)


def warn(doubt: Doubt) -> None:
    tell(f"Warning: {doubt.told()}")
