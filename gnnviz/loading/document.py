"""A graph file's content, whatever its format, and what a user may say about reading it."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.params import quoted

# One value a node or an edge: a list of text, numbers, lists of numbers and None, or an array.
Column = Any

SHOWN = 4  # rows of a table
NONE = ""  # as Choices.weight or Choices.label: use no column


@dataclass(frozen=True)
class Choices:
    """Overrides for a load. None leaves a choice to the reader."""

    source: str | None = None
    target: str | None = None
    weight: str | None = None  # NONE ignores weights
    label: str | None = None  # the class column; NONE detects communities
    features: tuple[str, ...] | None = None  # () uses the fallback
    fallback: str | None = None  # "one-hot", "degree" or "structural"
    directed: bool | None = None
    seed: int = 0  # of the split, where the file has none
    header: bool | None = None  # whether an edge list's first row names its columns
    matrix: bool | None = None  # whether a table is an adjacency matrix
    regression: bool | None = None  # whether the class column holds numbers to predict
    edge_labels: tuple[str, ...] | None = None  # edge columns for the networks that read any
    edge_class: str | None = None  # an edge column to predict, in place of the nodes' classes
    id: str | None = None  # the column that a node table is joined by; NONE takes rows in order
    time: str | None = None
    relation: str | None = None  # an edge column of kinds
    split_column: str | None = None  # NONE draws a new split
    ignore: tuple[str, ...] = ()  # columns that are given no role
    two_mode: bool | None = None  # whether sources and targets are different nodes, whatever ids


AUTOMATIC = Choices()


@dataclass(frozen=True)
class Doubt:
    """A guess that could well be wrong, and would change the task. Its text may quote the file."""

    text: str
    other: Mapping[str, Any] = field(default_factory=dict)  # Choices for another reading
    same: Mapping[str, Any] = field(default_factory=dict)  # and to confirm this one

    def is_settled(self, choices: Choices) -> bool:
        if set(self.other.get("ignore", ())) & set(choices.ignore):
            return True
        names = {*self.other, *self.same} - {"ignore"}
        return any(getattr(choices, name) is not None for name in names)

    def told(self, spell: Callable[[str, Any], str] | None = None) -> str:
        """With the flags that settle it, or with what `spell` makes of each choice."""
        other, same = (
            " ".join((spell or flag)(*choice) for choice in way.items())
            for way in (self.other, self.same)
        )
        ways = [f"To change that, give {other}."] * bool(other)
        return " ".join([self.text, *ways, *[f"To confirm it, give {same}."] * bool(same)])


def flag(name: str, value: Any) -> str:
    """A field of Choices, as it is typed in a shell."""
    name = {"features": "feature", "edge_labels": "edge-label"}.get(name, name.replace("_", "-"))
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    values = value if isinstance(value, tuple) else (value,)
    return " ".join(f"--{name} {shlex.quote(each)}" for each in values)


class Table(NamedTuple):
    """The first rows of a table, as they are shown with their roles."""

    name: str
    item: str  # what a row stands for: a "node", an "edge" or a "graph"
    cells: Mapping[str, Sequence[str]]  # by column
    roles: Mapping[str, str]  # of those columns that have one


class Mask(NamedTuple):
    part: int  # 0, 1 or 2 for training, validation or test
    marks: np.ndarray  # [items, folds]


@dataclass(frozen=True, eq=False)
class Document:
    """Nodes and edges as the file lists them: nothing is merged, and no column has a role yet."""

    format: str
    ids: list[str]
    sources: np.ndarray  # [edges], indices into ids
    targets: np.ndarray
    node_columns: dict[str, Column] = field(default_factory=dict)
    edge_columns: dict[str, Column] = field(default_factory=dict)
    directed: bool | None = None  # None where the file does not say
    two_way: np.ndarray | None = None  # [edges]: the undirected edges of a mixed graph
    positions: np.ndarray | None = None  # [nodes, 2], y upwards, NaN where unknown
    position_columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    edge_lines: Sequence[int] | None = None  # for messages
    decimal_comma: bool = False  # whether "1,234" is a little over one
    words: frozenset[tuple[str, str]] = frozenset()  # ("node", column): its text is no number
    layout: Choices = AUTOMATIC  # source, target, header and matrix, as a table was read
    saved: str | None = None  # the JSON description that gnnviz puts in its own files
    graph_of: np.ndarray | None = None  # [nodes], in a collection
    graphs: "Document | None" = None  # a collection's names and columns, as `items`
    edge_kinds: tuple[str, ...] = ()  # of molecules: what their one edge column's entries mean
    item: str = "node"  # what the ids stand for, for messages
    roles: Choices = AUTOMATIC  # label, regression and features, where a convention fixes them
    masks: Mapping[str, Mask] = field(default_factory=dict)  # a split that is in no column
    doubts: tuple[Doubt, ...] = ()
    tables: tuple[Table, ...] = ()  # those that it was put together from


def items(noun: str, ids: list[str], columns: dict[str, Column], **more: Any) -> Document:
    """Graphs or edges as a table, from which classes and a split are read as from nodes."""
    return Document("", ids, np.zeros(0, int), np.zeros(0, int), columns, item=noun, **more)


def plain(name: str) -> str:
    """A column's name without case, padding or punctuation, to compare with customary names."""
    return re.sub(r"[\W_]+", "", name.casefold())


def named(columns: Iterable[str], customary: Iterable[str]) -> list[str]:
    """The columns that have one of the customary names, in the order of those names."""
    rank = {name: index for index, name in enumerate(customary)}
    return sorted((name for name in columns if plain(name) in rank), key=lambda c: rank[plain(c)])


def find_column(wanted: str, columns: Iterable[str], role: str) -> str:
    """The column that the user means, whatever case and padding they typed."""
    names = list(columns)
    if wanted in names:
        return wanted
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    offer = f"The columns are {listed(names, 40)}." if names else "The file has no such columns."
    raise GnnvizError(f"There is no column {quoted(wanted)} to use as {role}. {offer}")


def listed(values: Sequence[object], most: int = 5) -> str:
    shown = ", ".join(map(quoted, islice(values, most)))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


@contextmanager
def forgiven(lenient: bool, what: str, notes: list[str]) -> Iterator[None]:
    """If `lenient`, a refusal of `what` becomes a note, and the load goes on without it."""
    try:
        yield
    except GnnvizError as error:
        if not lenient:
            raise
        notes.append(f"Left out {what}. {error}")


def broken(line: int | None, cause: str) -> GnnvizError:
    return GnnvizError(f"Line {line}: {cause}" if line else cause[0].upper() + cause[1:])
