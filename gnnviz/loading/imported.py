"""Turns a user's file or object into a task, and says what that took."""

from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from gnnviz.datasets import stored
from gnnviz.datasets.columns import CLASS, NAME, WEIGHT
from gnnviz.datasets.features import FALLBACKS, are_communities, fallback_features
from gnnviz.datasets.task import UNLABELLED, Level, Task, bands
from gnnviz.errors import GnnvizError, about
from gnnviz.graphs.graph import Graph
from gnnviz.loading import NONE, Choices, Document, Receipt, read
from gnnviz.loading.document import AUTOMATIC, find_column, forgiven, listed, named
from gnnviz.loading.formats import archive, folder
from gnnviz.loading.formats.objects import from_object
from gnnviz.loading.formats.saved import EDGE_CLASS, Description
from gnnviz.loading.parts import (
    appearance,
    attributes,
    edges,
    features,
    items,
    kept,
    labels,
    splits,
)
from gnnviz.params import choose, quoted
from gnnviz.storage import parcel

_MOST_ONE_HOT = 20_000  # nodes; past this, a model's first layer would be mostly one row a node


@dataclass(frozen=True)
class Imported:
    task: Task
    receipt: Receipt


def import_file(
    data: bytes,
    filename: str = "",
    nodes: bytes | None = None,
    nodes_filename: str = "",
    choices: Choices = AUTOMATIC,
    as_given: bool = False,
) -> Imported:
    """A graph file's bytes, and perhaps a node table's. Raises GnnvizError for a broken one."""
    if parcel.is_parcel(data):
        return _from_run_file(data, nodes is not None or choices != AUTOMATIC)
    if archive.is_folder(data):
        with about(filename):
            document = folder.read(data, nodes, nodes_filename, choices, as_given)
            return _import(document, choices, as_given)
    return _import(read(data, filename, nodes, nodes_filename, choices), choices, as_given)


def import_object(obj: Any, choices: Choices = AUTOMATIC, as_given: bool = False) -> Imported:
    """A networkx graph, a SciPy sparse matrix or PyTorch Geometric's data. It is not altered."""
    return _import(from_object(obj, choices, as_given), choices, as_given)


def _from_run_file(data: bytes, with_choices: bool) -> Imported:
    if with_choices:
        raise GnnvizError("A run file takes no node table or columns. Leave them out.")
    with parcel.unpacked(data, "The run file") as found:
        task = stored.restore(found.part("task"))
    graph = task.graph
    receipt = Receipt(
        format="gnnviz run file",
        nodes=graph.node_count,
        edges_stored=len(graph.listed),
        undirected_pairs=len(graph.pairs),
        directed=graph.directed,
        classes=len(task.class_names) if task.values is None else 0,
        features=graph.feature_count,
        notes=(),
        edge_columns=(),
        node_columns=(),
        graphs=graph.graph_count,
        graph_columns=(),
        choices=Choices(regression=task.values is not None),
    )
    return Imported(task, receipt)


def _import(document: Document, choices: Choices, as_given: bool) -> Imported:
    choices = _with_roles(choices, document.roles)
    if choices.seed < 0:
        raise GnnvizError("The seed of the split is negative. Give a whole number from 0 up.")
    fallback = choices.fallback and choose("kind of features", choices.fallback, FALLBACKS)
    notes = list(document.notes)
    saved = Description.loads(document.saved) if document.saved else None
    columns = kept.columns_of(document, choices, saved)
    aside = {
        kind: kept.offered(document, kind, saved) if saved else {} for kind in ("node", "edge")
    }
    if saved:
        document = kept.set_aside(document, columns, choices, saved)
    if saved and saved.level == "graph":
        document = items.saved_collection(document)
    if document.graphs and document.graph_of is not None:
        columns = columns.among(document.graph_of.argsort(kind="stable"))
        document = items.graph_by_graph(document)
    choices = replace(choices, edge_class=_edge_class(document, choices, saved))
    graph, weight, edge_labels = edges.build(document, choices, notes)

    table, label = _table_and_label(document, graph, choices, saved, notes, as_given)
    values, targets, class_names = None, np.full(len(table.ids), UNLABELLED), tuple[str, ...]()
    with forgiven(as_given, "the targets", notes):
        if label or not as_given:
            values = labels.values_to_predict(table, label, choices, saved, notes)
            targets, class_names = (
                labels.classes(table, graph, label, saved, notes)
                if values is None
                else bands(values)
            )
    detected = None
    if saved and label and not choices.label and are_communities(graph, targets, class_names):
        said = notes.index(f"Classes come from {quoted(label)}.")
        notes[said : said + 1] = [] if as_given else [labels.NOT_GIVEN]
        detected, label = label, NONE  # version 1 wrote them as classes
        if as_given:
            targets, class_names = np.full_like(targets, UNLABELLED), ()
    (split, *other_splits), split_columns = splits.build(
        table, targets, choices.seed, saved, notes, as_given
    )

    # From here on, only a class of the nodes themselves keeps a column from other uses.
    of_nodes = label if table is document else None
    names, name_column = appearance.names(document, of_nodes, saved, notes)
    signal, signal_column = appearance.signal(document, notes)
    taken = {name_column, signal_column, detected, *split_columns * (table is document)}
    matrix, used = features.build(
        document, choices, of_nodes, targets, taken, saved, notes, as_given
    )
    if matrix is None:
        one_hot = graph.node_count <= _MOST_ONE_HOT
        usual = "degree" if document.graphs else "one-hot" if one_hot else "structural"
        matrix = fallback_features(graph, fallback := fallback or usual)
        notes.append(f"No column gives features, so nodes have {fallback} ones.")
    positions = appearance.positions(document, graph, of_nodes, notes)
    graph = replace(graph, features=matrix, names=names, positions=positions)
    read = {NAME: name_column, CLASS: of_nodes if values is None else None, WEIGHT: weight}
    columns = kept.with_roles(columns, read, aside, saved)
    colours = attributes.attributes(table, {label, name_column}) if not saved else {}
    if saved and table is document:
        colours = attributes.of_kept(columns)
    task = Task(
        graph if document.graph_of is None else replace(graph, graph_of=document.graph_of),
        targets,
        class_names,
        split,
        signal,
        values,
        level=cast(Level, table.item),
        other_splits=tuple(other_splits),
        graph_names=tuple(table.ids) if document.graphs else None,
        edge_kinds=saved.edge_kinds if saved else document.edge_kinds,
        attributes=colours,
        columns=columns,
    )

    layout = document.layout
    ends = tuple(name for name in (layout.source, layout.target) if name)
    receipt = Receipt(
        format=document.format,
        nodes=graph.node_count,
        edges_stored=len(document.sources),
        undirected_pairs=len(graph.pairs),
        directed=graph.directed,
        classes=len(class_names) if values is None else 0,
        features=graph.feature_count,
        notes=tuple(notes),
        edge_columns=(*ends, *{**document.edge_columns, **aside["edge"]}),
        node_columns=tuple({**document.node_columns, **aside["node"]}),
        graphs=task.graph.graph_count,
        graph_columns=tuple(table.node_columns) if document.graphs else (),
        choices=replace(
            layout,
            weight=weight,
            label=None if choices.edge_class else label,
            edge_class=choices.edge_class,
            features=used,
            fallback=None if used else fallback,
            directed=graph.directed,
            seed=choices.seed,
            regression=values is not None,
            edge_labels=edge_labels,
        ),
    )
    return Imported(task, receipt)


def _with_roles(choices: Choices, roles: Choices) -> Choices:
    if roles.label and choices.label not in (None, roles.label):  # the user's choice comes first
        roles = replace(roles, label=None, regression=None)
    return replace(
        choices,
        label=choices.label if roles.label is None else roles.label,
        regression=choices.regression if roles.regression is None else roles.regression,
        features=roles.features if choices.features is None else choices.features,
    )


def _edge_class(document: Document, choices: Choices, saved: Description | None) -> str:
    wanted = choices.edge_class
    if wanted is None and saved and saved.level == "edge" and choices.label is None:
        wanted = EDGE_CLASS
    if wanted and document.graphs:
        raise GnnvizError("In a collection, whole graphs are predicted. Choose no edge class.")
    if wanted and not len(document.sources):
        raise GnnvizError("The graph has no edges to predict. Choose no edge class.")
    return find_column(wanted, document.edge_columns, "the edges' class") if wanted else NONE


def _table_and_label(
    document: Document,
    graph: Graph,
    choices: Choices,
    saved: Description | None,
    notes: list[str],
    as_given: bool,
) -> tuple[Document, str | None]:
    """What is to be predicted, as a table, and the column of it that holds the answers."""
    if choices.edge_class:
        notes.append("The task is to predict a value for each edge.")
        return items.edges(document, graph, choices.edge_class, notes), choices.edge_class
    table = document.graphs or document
    label = labels.class_column(table, choices, saved)
    if table is document or label:
        return table, label
    columns = table.node_columns
    rest = [name for name in columns if name not in named(columns, ("split", "set", "fold"))]
    if (
        chosen := rest
        if len(rest) == 1
        else named(rest, ("class", "label", "target", "y", "value"))
    ):
        return table, chosen[0]
    offer = f"Choose one of {listed(rest)} as the class." if rest else "Add a label for each graph."
    unclear = f"It is not clear what to predict for each graph. {offer}"
    if not as_given:
        raise GnnvizError(unclear)
    notes += [f"Left out the targets. {unclear}"] * bool(rest)
    return table, None
