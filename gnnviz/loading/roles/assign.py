"""Gives each column of a document its role: the one that was chosen, or else the likeliest."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import (
    NONE,
    Choices,
    Document,
    Doubt,
    find_column,
    forgiven,
    listed,
    named,
    plain,
)
from gnnviz.loading.formats.saved import EDGE_CLASS, EDGE_LABELS, Description
from gnnviz.loading.profile import Profile, Profiles, hot_classes, profiles, repeats
from gnnviz.loading.roles import leaks, target
from gnnviz.loading.roles.ends import is_index
from gnnviz.loading.tables import headings
from gnnviz.loading.values import is_block, is_number, lookalikes, text
from gnnviz.params import quoted
from gnnviz.storage import limits

_MOST_CATEGORIES = 100
_MOST_FLAGS = 3  # more would bury a message
_SIZES = {"size", "width", "height", "radius", "shape", "z"}
_BONDS = ("kind", "bond", "bondtype", "order", "attribute")  # edge labels, in a collection
_ROW_NUMBERS = ("", "row", "rownum", "rownumber", "n", "no", "nr", "num", "number", "sno")
_DATE = re.compile(
    r"\d{4}[-/]\d\d[-/]\d\d([T ].*)?|\d\d?[./]\d\d?[./]\d{4}( .*)?"
    r"|(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d"
)
_SINCE_1970 = re.compile(r"(9|1\d)\d{8}(\d{3})?(\.\d+)?|[7-9]\d{8}")
_NO_FEATURES = {
    "class": "give the class away",
    "drawing": "identify or draw nodes",
    "time": "are times",
    "constant": "never vary",
    "text": "are free text",
}


@dataclass
class Roles:
    """A role is named as on the Load tab. A column without one is ignored."""

    nodes: Profiles
    edges: Profiles
    graphs: Profiles
    choices: Choices  # with nothing left open
    of: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))  # by item
    name: str | None = None  # the column that names the nodes
    one_hot: dict[str, str] = field(default_factory=dict)  # the class that each column marks
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def columns(self, item: str) -> Profiles:
        return {"node": self.nodes, "edge": self.edges, "graph": self.graphs}[item]

    def having(self, item: str, role: str) -> list[str]:
        return [name for name, given in self.of[item].items() if given == role]

    def free(self, item: str) -> Profiles:
        return {name: c for name, c in self.columns(item).items() if name not in self.of[item]}

    def give(self, item: str, role: str, *names: str | None) -> None:
        self.of[item] |= dict.fromkeys(filter(None, names), role)


def assign(
    document: Document, choices: Choices, saved: Description | None, as_given: bool
) -> Roles:
    """Roles are taken from the surest to the least sure, and features are what is left."""
    table = document.graphs or document
    roles = Roles(
        profiles(document.node_columns, document.decimal_comma),
        profiles(document.edge_columns, document.decimal_comma),
        profiles(table.node_columns if document.graphs else {}, table.decimal_comma),
        choices,
    )
    edge_class = _edge_class(document, choices, saved)
    item = "edge" if edge_class else table.item
    _ignored(roles, document)
    roles.give("edge", "class", edge_class)
    time = _times(roles)
    split = _split(roles, item, document)
    of_edges = _of_edges(roles, document, edge_class)
    label = None if edge_class else _label(roles, document, saved, as_given)
    column = roles.columns(item).get(edge_class or label or "")
    regression = _regression(roles, document, column, saved, as_given)
    if regression and column:
        roles.give(item, "number to predict", column.name)
    _shown(roles, document, saved)
    features = _features(roles, document, column if item == "node" else None, regression, saved)
    ids = {next(iter(each.roles), NONE) for each in document.tables if each.item == "node"}
    roles.choices = replace(
        of_edges,
        label=label,
        edge_class=edge_class,
        regression=regression,
        features=features,
        id=ids.pop() if len(ids) == 1 else choices.id,
        time=time,
        split_column=split,
        ignore=choices.ignore,
    )
    return roles


def _ignored(roles: Roles, document: Document) -> None:
    """Also the row numbers that pandas and R add."""
    items = ("node", "edge", "graph")
    known = [name for table in document.tables for name in table.cells]
    known += [name for item in items for name in roles.columns(item)]
    wanted = {
        find_column(name, dict.fromkeys(known), "one to ignore") for name in roles.choices.ignore
    }
    for item in items:
        roles.give(item, "ignored", *(wanted & roles.columns(item).keys()))
    for table in document.tables:
        for name, column in roles.free(table.item).items():
            headed = name != "column 1" or (table.item == "edge" and document.layout.header)
            index = name in table.cells and headed and is_index(name, list(table.cells[name]))
            if index and (name != "X" or not column.repeats):
                roles.give(table.item, "ignored", name)


def _edge_class(document: Document, choices: Choices, saved: Description | None) -> str:
    wanted = choices.edge_class
    if wanted is None and saved and saved.level == "edge" and choices.label is None:
        wanted = EDGE_CLASS
    if wanted and document.graphs:
        raise GnnvizError("In a collection, whole graphs are predicted. Choose no edge class.")
    if wanted and not len(document.sources):
        raise GnnvizError("The graph has no edges to predict. Choose no edge class.")
    return find_column(wanted, document.edge_columns, "the edges' class") if wanted else NONE


def _times(roles: Roles) -> str | None:
    """A time is kept with the graph, and is neither a weight nor a feature."""
    wanted = roles.choices.time
    if wanted:
        wanted = find_column(wanted, {**roles.edges, **roles.nodes, **roles.graphs}, "the time")
    for item in ("edge", "node", "graph"):
        free = roles.free(item) if wanted != NONE else {}
        roles.give(item, "time", *(name for name, c in free.items() if _is_time(c, item)))
        roles.give(item, "time", wanted if wanted in roles.columns(item) else None)
    return wanted


def _is_time(column: Profile, item: str) -> bool:
    if is_block(column.column) or column.key in (*headings.WEIGHTS, *headings.CLASSES):
        return False
    cells = [cell for cell in map(text, column.column[:100]) if cell]
    if headings.TIME.fullmatch(column.name) or (cells and all(map(_DATE.fullmatch, cells))):
        return True
    timely = column.key.endswith("time") or column.key in ("day", "week", "month")
    stamps = bool(cells) and all(map(_SINCE_1970.fullmatch, cells))
    return (
        (timely or stamps)
        if item == "edge"
        else stamps and (timely or column.key.startswith("column"))
    )


def _split(roles: Roles, item: str, document: Document) -> str | None:
    """One column of words, or a column of marks for each part."""
    wanted, free = roles.choices.split_column, roles.free(item)
    if wanted:
        wanted = find_column(wanted, roles.columns(item), "the split")
        roles.give(item, "split", wanted)
        if headings.part_marked(wanted) is None:
            return wanted
    words = [
        name
        for name, column in free.items()
        if column.key in headings.SPLITS
        and (kinds := {kind.lower() for kind in column.kinds} - {"none", *target.NO_CLASS})
        and (column.key == "split" or kinds <= headings.PARTS.keys())
    ]
    marks = [
        n for n, c in free.items() if headings.part_marked(n) is not None and c.marks is not None
    ]
    used = marks if wanted else named(words, headings.SPLITS)[:1] or marks
    roles.give(item, "ignored", *(name for name in (*words, *marks) if name != wanted))
    if wanted != NONE and not (document.graphs or document).masks:
        roles.give(item, "split", *used)
    return wanted if wanted is not None or len(roles.having(item, "split")) != 1 else used[0]


def _of_edges(roles: Roles, document: Document, edge_class: str) -> Choices:
    """The layout, with the weight, the relation and the edge labels."""
    choices, layout = roles.choices, document.layout
    order = next((list(table.cells) for table in document.tables if table.item == "edge"), [])
    order = order or [name for name in (layout.source, layout.target, *roles.edges) if name]
    places = [order.index(end) for end in (layout.source, layout.target) if end in order]

    relation = choices.relation and find_column(choices.relation, roles.edges, "the relation")
    if relation is None:
        free = {n: c for n, c in roles.free("edge").items() if n != choices.weight}
        triples = places == [0, 2] and (not layout.header or plain(order[1]) in ("r", "p", "pred"))
        between = order[1:2] * triples  # Ann likes Bob
        likely = [*named(free, headings.RELATIONS), *(name for name in between if name in free)]
        relation = next(iter(likely), NONE)
    roles.give("edge", "relation", relation)

    weight = choices.weight and find_column(choices.weight, roles.edges, "the weight")
    if weight is None:
        free = {n: c for n, c in roles.free("edge").items() if n not in (choices.edge_labels or ())}
        likely = named(roles.free("edge"), headings.WEIGHTS)
        if places and layout.header:  # a header's only other column
            others = [name for name in roles.free("edge") if not name.startswith("column ")]
            likely += [
                n for n in others if len(others) == 1 and n in free and headings.may_be_weight(n)
            ]
        elif places:
            likely += [name for name in order[max(places) + 1 :][:1] if name in free]
        weight = next((name for name in likely if _may_weigh(roles.edges[name])), NONE)
        if (
            weight
            and plain(weight) not in headings.WEIGHTS
            and (why := _timely(roles.edges[weight]))
        ):
            said = f"{quoted(weight)} {why}, so it was read as a time, not as a weight."
            roles.doubts.append(Doubt(said, {"weight": weight}, {"time": weight}))
            roles.give("edge", "time", weight)
            weight = NONE
    for name in named(roles.free("edge"), ("graphid",)) if layout.source else ():
        if name != weight and len(roles.edges[name].levels) > 1:
            said = (
                f"{quoted(name)} seems to tell several graphs apart, but all edges were read as "
                "one graph. For a collection, give a folder with a file for each graph."
            )
            roles.doubts.append(Doubt(said, same={"ignore": (name,)}))
    weight = NONE if weight == edge_class else weight
    roles.give("edge", "weight", weight)

    wanted = choices.edge_labels
    if wanted is None:
        usual = (plain(EDGE_LABELS), *_BONDS * bool(document.graphs))
        wanted = tuple(named(roles.free("edge"), usual))
        if relation and len(roles.edges[relation].kinds) <= limits.MOST_EDGE_LABELS:
            wanted += (relation,) * (len(roles.edges[relation].kinds) > 1)
    found = dict.fromkeys(find_column(name, roles.edges, "an edge feature") for name in wanted)
    labels = tuple(name for name in found if name != edge_class)
    roles.give("edge", "feature", *(name for name in labels if name not in (weight, relation)))
    return replace(layout, weight=weight, relation=relation, edge_labels=labels)


def _may_weigh(column: Profile) -> bool:
    """A "value" or a "score" may well be words, but a fault in a "weight" must be reported."""
    if "weight" in column.key:
        return True
    cells = [] if is_block(column.column) else [c for c in map(text, column.column[:1000]) if c]
    return not is_block(column.column) and 2 * sum(map(is_number, cells)) >= len(cells)


def _timely(column: Profile) -> str | None:
    """Why these numbers are more likely times than weights."""
    values, levels = column.numbers, column.levels
    if values is None or not column.is_whole:
        return None
    if len(levels) > 2 and levels[0] >= 1900 and levels[-1] <= 2100:
        return "seems to hold years"
    rises = len(levels) > 20 and (np.diff(values) >= 0).all() and values[0] > 1
    return "only ever rises" if rises else None


def _label(
    roles: Roles, document: Document, saved: Description | None, as_given: bool
) -> str | None:
    """NONE stands for communities, and None for no classes at all."""
    item = (document.graphs or document).item
    columns, label = roles.columns(item), roles.choices.label
    groups = {} if saved else target.one_hot_groups(roles.free(item))
    for stem, members in groups.items():
        columns[stem] = Profile(stem, target.stacked(columns, members))
    if label:
        label = find_column(label, columns, "the class")
    elif label is None and saved:
        label = next(iter(named(columns, ("class",))), NONE if saved.detected else None)
    elif label is None or (item == "graph" and not (as_given and not columns)):
        barred = (*document.position_columns, *(roles.choices.features or ()) * (item == "node"))
        grouped = {name for members in groups.values() for name in members}
        free = {
            name: column
            for name, column in roles.free(item).items()
            if (
                name not in barred
                or (column.key in headings.CLASSES and name not in document.position_columns)
            )
            and name not in grouped
            and not headings.DRAWING.fullmatch(column.key)
            and (
                column.key in headings.CLASSES
                or not (headings.ID.fullmatch(name) and not column.repeats)
            )
        }
        if item == "graph":  # a table's only other column is the target, whatever its name
            keys = {name for table in document.tables for name in table.roles}
            others = {n: c for n, c in columns.items() if n not in (*keys, roles.choices.time)}
            alone = len(others) == 1 and roles.of[item].get(*others) in (None, "time")
            free = others if alone else {n: c for n, c in free.items() if n in others}
        label, doubts = None, list[Doubt]()
        with forgiven(as_given, "the targets", roles.notes if columns else []):
            label = target.find(free, groups, document.tables, item, doubts)
        roles.doubts += doubts if label or not as_given else []  # no communities stand in then
        if label and (alike := lookalikes(sorted(columns[label].kinds))):
            said = f"{listed(alike[0])} in {quoted(label)} were read as two classes. If they are "
            roles.doubts.append(Doubt(f"{said}one, spell them alike.", same={"label": label}))
        placed = "y" in document.position_columns and document.layout.source and item == "node"
        if label == NONE and placed and columns["y"].is_flag:
            said = "'y' was read as a position beside 'x', but it could be the class."
            roles.doubts.append(Doubt(said, {"label": "y"}, {"label": NONE}))
    for stem in groups.keys() - {label}:
        del columns[stem]
    roles.one_hot = groups.get(label or "", {})
    roles.give(item, "class", label, *roles.one_hot)
    return None if item == "graph" and not label else label


def _regression(
    roles: Roles,
    document: Document,
    column: Profile | None,
    saved: Description | None,
    as_given: bool,
) -> bool:
    wanted = roles.choices.regression
    if wanted is None and saved and column and column.key in ("class", "edgeclass"):
        wanted = saved.regression
    if wanted and column is None and not as_given:
        raise GnnvizError("Regression needs a column of numbers. Choose one as the class column.")
    if column is None or column.block is not None:
        return False
    molecules = bool(document.edge_kinds)
    return target.is_regression(column, molecules, roles.doubts) if wanted is None else wanted


def _shown(roles: Roles, document: Document, saved: Description | None) -> None:
    """The columns that name nodes, place them, or are a signal on them."""
    free = roles.free("node")
    if not (saved and not saved.named) and not (document.graphs and "kind" in free and not saved):
        able = (
            n
            for n in named(roles.nodes if saved else free, headings.NAMES)
            if not is_block(roles.nodes[n].column)
        )
        names = (
            name for name in able if saved or not repeats(list(map(text, roles.nodes[name].column)))
        )
        roles.name = next(names, None)
        roles.of["node"].setdefault(roles.name or "", "name")
    signals = (name for name in named(free, ("signal",)) if free[name].numbers is not None)
    roles.give("node", "signal", next(signals, None))
    roles.give("node", "position", *(name for name in document.position_columns if name in free))


def _features(
    roles: Roles,
    document: Document,
    label: Profile | None,
    regression: bool,
    saved: Description | None,
) -> tuple[str, ...]:
    chosen, left = roles.choices.features, defaultdict[str, list[str]](list)
    guessed = chosen is None
    if chosen is None and document.roles.features is not None:
        chosen = tuple(n for n in document.roles.features if roles.of["node"].get(n) != "ignored")
        # Beside the features that a format names, only a node table's columns count.
        joined = {name for table in document.tables for name in table.cells} - {*chosen}
    else:
        joined = set(roles.nodes) if guessed else set()
    names = [
        find_column(name, roles.nodes, "a feature") if name not in roles.nodes else name
        for name in chosen or ()
    ]
    answers = {label.name, *roles.one_hot} if label else set()
    left["class"], names = (
        [n for n in names if n in answers],
        [n for n in names if n not in answers],
    )
    left["time"] = [name for name in roles.having("node", "time") if name in joined]
    free = {name: column for name, column in roles.free("node").items() if name in joined}
    if label and label.block is not None:
        label = Profile(label.name, hot_classes(label.block))
    copies = leaks.copies(free, label) if label else []
    for name, column in free.items():
        why = (
            _no_feature(column, document, roles.notes, name in copies)
            if not (saved and name == "features")
            else None
        )
        (names if why is None else left[why]).append(name)
    roles.notes += [
        f"Not features, since they {why}: {listed(left[key])}."
        for key, why in _NO_FEATURES.items()
        if left[key]
    ]
    if label and guessed and not saved:
        for name in [n for n in names if leaks.gives_away(roles.nodes[n], label, regression)][:3]:
            said = f"{quoted(name)} gives {quoted(label.name)} away, so scores will mean little."
            same = {"features": tuple(names)} if len(names) <= _MOST_FLAGS else {}
            roles.doubts.append(Doubt(said, {"ignore": (*roles.choices.ignore, name)}, same))
    roles.give("node", "feature", *names)
    return tuple(dict.fromkeys(names))


def _no_feature(column: Profile, document: Document, notes: list[str], copy: bool) -> str | None:
    """Why a column that nobody chose is no feature."""
    key = column.key
    colour = key in ("r", "g", "b") and {"r", "g", "b"} <= set(map(plain, document.node_columns))
    # A height is a feature in a table of people, and a box's in a drawing.
    size = key in _SIZES and (document.positions is not None or document.format == "DOT")
    if colour or size or headings.DRAWING.fullmatch(key) or key in ("name", "label"):
        return "drawing"
    if copy:
        return "class"
    if column.block is not None:
        return None
    if headings.ID.fullmatch(column.name) and not (column.numbers is None and column.repeats):
        return "drawing"
    if key in _ROW_NUMBERS and column.counts_items:
        return "drawing"
    if column.numbers is not None:
        return None if len(column.levels) > 1 else "constant"
    kinds = column.kinds
    if 2 * sum(map(is_number, kinds)) > len(kinds):
        notes.append(f"{quoted(column.name)} is not a feature, since {column.fault}.")
        return "faulty"
    if len(kinds) > _MOST_CATEGORIES or (len(kinds) > 1 and not column.repeats):
        return "text"
    return "constant" if len(set(column.cells)) == 1 else None
