"""Node tables: a row for each node, joined to a graph by id."""

from dataclasses import replace

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import AUTOMATIC, Choices, Document, broken, listed, named, plain
from gnnviz.loading.tables import headings
from gnnviz.loading.tables.grid import Grid
from gnnviz.loading.values import is_number, loosely, text
from gnnviz.params import counted, quoted
from gnnviz.storage import limits


class Unrelated(GnnvizError):
    """The table names none of the graph's nodes."""


def join(document: Document, table: Grid, choices: Choices = AUTOMATIC, name: str = "") -> Document:
    keys = _keys(document)
    header = _has_header(table, keys[0])
    names, table = table.body(header)
    if not table.height:
        raise Unrelated("There is a header but no rows. Add a row for each node.")
    limits.check("nodes", table.height)
    place, index = _id_column(names, table, keys, document.ids)
    notes = [f"Node table: {note[0].lower()}{note[1:]}" for note in table.notes]
    notes.append(f"The node table is joined by {quoted(names[place])}.")

    ids = list(document.ids)
    row_of: dict[int, int] = {}
    added: dict[str, int] = {}
    repeats, respelled = 0, ""
    exact = set(map(index.get, table.columns[place]))
    for row, name in enumerate(table.columns[place]):
        if not name:
            raise broken(table.lines[row], f"this node has no {quoted(names[place])}. Add one.")
        node = index.get(name)
        if node is None and index.get(loosely(name)) not in exact:
            node = index.get(loosely(name))
        if node is not None and index is keys[0] and ids[node] != name:
            respelled = f"{quoted(name)} to {quoted(ids[node])}"
        if node is None:
            node = added.setdefault(name, len(ids) + len(added))
        earlier = row_of.setdefault(node, row)
        if earlier != row:
            repeats += 1
            if table.row(earlier) != table.row(row):
                raise broken(
                    table.lines[row],
                    f"{quoted(name)} is also on line {table.lines[earlier]}, with other values. "
                    "Keep one row for each node.",
                )
    ids += added
    limits.check("nodes", len(ids))
    limits.check("values", len(ids) * (len(names) + len(document.node_columns)))
    absent = [name for node, name in enumerate(ids) if node not in row_of]
    if respelled:
        notes.append(f"Matched ids that are spelled a little differently, such as {respelled}.")
    if repeats:
        notes.append(f"Skipped {counted(repeats, 'repeated row')} of the node table.")
    if added:
        notes.append(
            f"Added {counted(len(added), 'node')} that only the table names: {listed(list(added))}."
        )
    if absent:
        notes.append(f"The node table lacks {counted(len(absent), 'node')}: {listed(absent)}.")

    columns = {name: [*c, *[None] * len(added)] for name, c in document.node_columns.items()}
    rows = [row_of.get(node, table.height) for node in range(len(ids))]
    for name, column in zip(names, table.columns, strict=True):
        if name != names[place] and not (header and name == "column 1"):
            if name in columns:
                notes.append(f"The node table's {quoted(name)} replaces the graph's own.")
            columns[name] = list(map([*column, None].__getitem__, rows))
    positions = document.positions
    if positions is not None:
        positions = np.vstack([positions, np.full((len(added), 2), np.nan)])
    return replace(
        document,
        ids=ids,
        node_columns=columns,
        positions=positions,
        notes=(*document.notes, *notes),
        decimal_comma=document.decimal_comma or table.decimal_comma,
    )


def _keys(document: Document) -> list[dict[str, int]]:
    """What a table may call the graph's nodes: their ids, or else their names."""
    spellings = [document.ids]
    for name in named(document.node_columns, ("label", "name")):
        labels = list(map(text, document.node_columns[name]))
        if len(set(labels)) == len(labels):
            spellings.append(labels)
    return [
        {loosely(name): node for node, name in enumerate(names)}
        | {name: node for node, name in enumerate(names)}
        for names in spellings
    ]


def _has_header(table: Grid, index: dict[str, int]) -> bool:
    top = table.row(0)
    if not top[0] or plain(top[0]) in headings.NODE_IDS or headings.is_header(top):
        return True
    if loosely(top[0]) in index or top[0] in index:
        return False
    # A first row that names no node of the graph may still be an isolated one.
    shaped = [
        is_number(cell) if is_number(column[-1]) else column.count(cell) > 1
        for cell, column in zip(top, table.columns, strict=True)
    ]
    return not any(shaped) or (not is_number(top[0]) and _numbered(top[1:]))


def _numbered(cells: list[str]) -> bool:
    """Whether these are pandas' names for columns that had none."""
    return len(cells) > 2 and cells[:3] == ["0", "1", "2"]


def _id_column(
    names: list[str], table: Grid, keys: list[dict[str, int]], ids: list[str]
) -> tuple[int, dict[str, int]]:
    """The column that names most of the graph's nodes. One called id wins unless it names few."""
    customary = named(names, headings.IDS)
    places = dict.fromkeys(
        [*map(names.index, customary), *range(min(len(names), 10)), len(names) - 1]
    )
    matches = []
    for place in places:
        cells = set(table.columns[place])
        for index in keys:
            found = {index.get(cell, index.get(loosely(cell))) for cell in cells} - {None}
            matches.append((len(found), place, index))
    most = max(count for count, _, _ in matches)
    if not most:
        example = table.columns[next(iter(places))][0]
        raise Unrelated(
            f"No column names the graph's nodes: the graph has ids such as "
            f"{listed(ids[:2])}, and the table has {quoted(example)}. Use the same ids."
        )
    # Row numbers match numbered nodes by chance, so a column with a heading comes before them.
    matches.sort(key=lambda match: names[match[1]] == "column 1" and bool(customary))
    return next(
        (place, index)
        for count, place, index in matches
        if count == most or (2 * count > most and plain(names[place]) in headings.NODE_IDS)
    )
