"""Turns a user's file or object into a task, and says what that took."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from gnnviz.datasets import stored
from gnnviz.datasets.columns import CLASS, NAME, WEIGHT
from gnnviz.datasets.features import FALLBACKS, MOST_ONE_HOT, are_communities, fallback_features
from gnnviz.datasets.task import UNLABELLED, Level, Task, bands
from gnnviz.errors import GnnvizError, about
from gnnviz.loading import NONE, Choices, Document, Receipt, read
from gnnviz.loading.document import AUTOMATIC, Doubt, forgiven
from gnnviz.loading.formats import archive, folder
from gnnviz.loading.formats.objects import from_object
from gnnviz.loading.formats.saved import Description
from gnnviz.loading.parts import (
    appearance,
    attributes,
    edges,
    features,
    items,
    kept,
    labels,
    preview,
    splits,
)
from gnnviz.loading.profile import Profile, profiles
from gnnviz.loading.reading import with_table
from gnnviz.loading.roles.assign import assign
from gnnviz.params import choose, quoted
from gnnviz.storage import parcel

MADE_UP = "No column gives features"  # how the note begins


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
    more: Sequence[tuple[str, bytes]] = (),
) -> Imported:
    """A graph file's bytes, perhaps with a node table's, and `more` such by their names."""
    if parcel.is_parcel(data):
        return _from_run_file(data, nodes is not None or choices != AUTOMATIC)
    if archive.is_folder(data):
        with about(filename):
            document = folder.read(data, nodes, nodes_filename, choices, as_given)
    else:
        document = read(data, filename, nodes, nodes_filename, choices)
    for name, table in more:
        document = with_table(document, table, name, choices)
    with about(filename if document.graphs else ""):
        return _import(document, choices, as_given)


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
    doubts = [doubt for doubt in document.doubts if not doubt.is_settled(choices)]
    choices = _with_roles(choices, document.roles)
    if choices.id and not any(table.item == "node" for table in document.tables):
        raise GnnvizError("An id column belongs to a node table. Give one, or choose no id.")
    if choices.two_mode and not document.layout.two_mode:
        raise GnnvizError("Only an edge list or a matrix without names can be read as two-mode.")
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
    roles = assign(document, choices, saved, as_given)
    used = roles.choices
    graph = edges.build(document, roles, choices.directed, notes)

    table = document.graphs or document
    label, answers = used.label, roles.columns(table.item)
    if used.edge_class:
        notes.append("The task is to predict a value for each edge.")
        table, label = items.edges(document, graph, used.edge_class, notes), used.edge_class
        answers = profiles(table.node_columns, table.decimal_comma)
    values, targets, class_names = None, np.full(len(table.ids), UNLABELLED), tuple[str, ...]()
    with forgiven(as_given, "the targets", notes):
        if label and used.regression:
            values = labels.values_to_predict(answers[label], table.item, notes)
            targets, class_names = bands(values)
        elif label or (label is None and not as_given):
            column = answers[label] if label else Profile("", [None] * len(table.ids))
            hot = list(roles.one_hot.values())
            targets, class_names = labels.classes(column, table.item, hot, saved, notes)
        elif not as_given:
            targets, class_names = labels.detected(graph, notes)
    if saved and label and not choices.label and are_communities(graph, targets, class_names):
        said = notes.index(f"Classes come from {quoted(label)}.")
        notes[said : said + 1] = [] if as_given else [labels.NOT_GIVEN]
        label = NONE  # version 1 wrote them as classes
        if as_given:
            targets, class_names = np.full_like(targets, UNLABELLED), ()
    marks = [answers[name] for name in roles.having(table.item, "split") if name in answers]
    dealt = replace(table, masks={}) if choices.split_column == NONE else table
    split, *other_splits = splits.build(dealt, marks, targets, choices.seed, saved, notes, as_given)
    doubts += roles.doubts
    if not len(split.test) and (marks or dealt.masks) and not (saved or as_given):
        empty = f"The split leaves no {table.item} to test on, so there will be no test score."
        doubts.append(Doubt(empty, {"split_column": NONE}))

    of_nodes = label if table is document else None
    names, name_column = appearance.names(document, roles.name, saved, notes), roles.name
    signal = appearance.signal(roles, notes)
    matrix = features.build(roles, saved, as_given and bool(document.roles.features), notes)
    notes += roles.notes
    has_features = matrix is not None
    if matrix is None:
        one_hot = graph.node_count <= MOST_ONE_HOT
        usual = "degree" if document.graphs else "one-hot" if one_hot else "structural"
        matrix = fallback_features(graph, fallback := fallback or usual)
        notes.append(f"{MADE_UP}, so nodes have {fallback} ones.")
    positions = appearance.positions(document, graph, of_nodes, notes)
    graph = replace(graph, features=matrix, names=names, positions=positions)
    read = {NAME: name_column, CLASS: of_nodes if values is None else None, WEIGHT: used.weight}
    columns = kept.with_roles(columns, read, aside, saved)
    colours = attributes.attributes(answers, {label, name_column}) if not saved else {}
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
            used,
            label=None if used.edge_class else label,
            features=used.features if has_features else (),
            fallback=None if has_features else fallback,
            directed=graph.directed,
            seed=choices.seed,
            regression=values is not None,
        ),
        doubts=tuple(doubts),
        tables=preview.tables(document, roles),
    )
    return Imported(task, receipt)


def _with_roles(choices: Choices, roles: Choices) -> Choices:
    # The user's choice comes before a format's convention.
    if roles.label and (
        choices.label not in (None, roles.label)
        or (roles.label in choices.ignore and not choices.label)
    ):
        roles = replace(roles, label=None, regression=None)
    return replace(
        choices,
        label=choices.label if roles.label is None else roles.label,
        regression=roles.regression if choices.regression is None else choices.regression,
    )
