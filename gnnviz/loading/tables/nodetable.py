"""Node tables: a row for each node, joined to a graph by id or in order."""

from dataclasses import replace
from itertools import chain
from pathlib import PurePosixPath

import numpy as np
from scipy import sparse

from gnnviz.loading.document import (
    AUTOMATIC,
    NONE,
    SHOWN,
    Choices,
    Column,
    Document,
    Doubt,
    Table,
    broken,
    find_column,
    listed,
    named,
    plain,
)
from gnnviz.loading.formats import smiles
from gnnviz.loading.roles import ids as roles
from gnnviz.loading.roles.ends import is_index
from gnnviz.loading.roles.ids import Unrelated
from gnnviz.loading.roles.target import is_one_hot
from gnnviz.loading.tables import edgelist, reshaping
from gnnviz.loading.tables.grid import ArrayGrid, Grid
from gnnviz.loading.values import is_block, loosely, text
from gnnviz.params import counted, quoted
from gnnviz.storage import limits


def join(document: Document, table: Grid, choices: Choices = AUTOMATIC, name: str = "") -> Document:
    """`name` is that of the table's file or sheet."""
    if document.format == smiles.FORMAT:
        return smiles.join(document, table)
    keys, doubts, stem = _keys(document), list[Doubt](), PurePosixPath(name).name.split(".")[0]
    limits.check("nodes", table.height - 1)
    found, header = None, False
    if isinstance(table, ArrayGrid):
        values = table.values
        if values.shape[1] == 1:
            values = (values.toarray() if sparse.issparse(values) else values)[:, 0].tolist()
        own: dict[str, Column] = {stem or "values": values}
    else:
        table = reshaping.as_phrases(_without_shape_line(table))
        header = roles.has_header(table, keys[""], len(document.ids))
        names, table = reshaping.by_node(*table.body(header))
        if not table.height:
            raise Unrelated("There is a header but no rows. Add a row for each node.")
        own = dict(zip(names, table.columns, strict=True))
        free = {n: column for n, column in own.items() if n not in (*choices.ignore, choices.label)}
        # Of several tables, the id column need be only in some.
        if choices.id and (named(names, [plain(choices.id)]) or len(document.tables) < 2):
            wanted = find_column(choices.id, names, "the id")
            found = roles.match(wanted, own[wanted], keys)
        elif choices.id != NONE and free:
            found = roles.find(free, header, keys, document.ids, doubts)
        if not (found or header) and len(own) > 1 and {*chain(*table.columns)} == {"0", "1"}:
            ones = np.array(table.columns).T == "1"
            own = {stem or "values": ones.astype(float)} if is_one_hot(ones) else own
    notes = [f"Node table: {note[0].lower()}{note[1:]}" for note in table.notes]
    if found:
        notes.append(f"The node table is joined by {quoted(found.name)}.")
        row_of, added = _rows(
            document, table, own[found.name], found, found.nodes is keys[""], notes
        )
    else:
        notes.append("The node table's rows are the nodes in order.")
        row_of, added = _in_order(document, table.height, keys[""])

    ids = [*document.ids, *added]
    limits.check("nodes", len(ids))
    limits.check("values", len(ids) * (len(own) + len(document.node_columns)))
    if added:
        notes.append(
            f"Added {counted(len(added), 'node')} that only the table names: {listed(added)}."
        )
    if absent := [name for node, name in enumerate(ids) if node not in row_of]:
        notes.append(f"The node table lacks {counted(len(absent), 'node')}: {listed(absent)}.")
    columns = document.node_columns
    if added:
        places = [*range(len(document.ids)), *[-1] * len(added)]
        columns = {heading: _taken(column, places) for heading, column in columns.items()}
    columns, shown, rows = dict(columns), {}, [row_of.get(node, -1) for node in range(len(ids))]
    for heading, column in own.items():
        is_id = bool(found and heading == found.name)
        if heading in columns and not is_id and (heading.isdecimal() or not header):
            heading = f"{heading} ({stem or len(document.tables)})"
        shown[heading] = head(column)
        if not is_id and not (header and heading == "column 1" and is_index(heading, column)):
            if heading in columns:
                notes.append(f"The node table's {quoted(heading)} replaces an earlier one.")
            columns[heading] = _taken(column, rows)
    positions = document.positions
    if positions is not None:
        positions = np.vstack([positions, np.full((len(added), 2), np.nan)])
    masks = {
        heading: mask._replace(marks=np.pad(mask.marks, ((0, len(added)), (0, 0))))
        for heading, mask in document.masks.items()
    }
    return replace(
        document,
        ids=ids,
        node_columns=columns,
        positions=positions,
        masks=masks,
        notes=(*document.notes, *notes),
        decimal_comma=document.decimal_comma or table.decimal_comma,
        doubts=(*document.doubts, *doubts),
        tables=(*document.tables, Table(name, "node", shown, {found.name: "id"} if found else {})),
    )


def head(column: Column) -> list[str]:
    """A column's first cells, as text."""
    if not is_block(column):
        return list(map(text, column[:SHOWN]))
    return [f"{column.shape[1]:,} numbers"] * min(SHOWN, column.shape[0])


def _without_shape_line(table: Grid) -> Grid:
    """word2vec's format, which node2vec and DeepWalk write, starts with the table's shape."""
    width = len(table.columns)
    if width < 3 or table.row(0) != [str(table.height - 1), str(width - 1), *[""] * (width - 2)]:
        return table
    table.notes.append(f"Line {table.lines[0]} counts the rows and columns, and is not a node.")
    return table.without([0])


def _rows(
    document: Document,
    table: Grid,
    names: list[str],
    by: roles.Match,
    by_id: bool,
    notes: list[str],
) -> tuple[dict[int, int], list[str]]:
    """Each node's row, and the nodes that only the table names."""
    ids, index = document.ids, by.nodes
    row_of: dict[int, int] = {}
    added: dict[str, int] = {}
    repeats, respelled = 0, ""
    exact = set(map(index.get, names))
    for row, name in enumerate(names):
        if not name:
            raise broken(table.lines[row], f"this node has no {quoted(by.name)}. Add one.")
        node = index.get(name)
        if node is None and index.get(loosely(name)) not in exact:
            node = index.get(loosely(name))
        if node is not None and by_id and ids[node] != name:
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
                    "Several classes for one node (multi-label) are not supported. Keep one row "
                    "for each node.",
                )
    if respelled:
        notes.append(f"Matched ids that are spelled a little differently, such as {respelled}.")
    if repeats:
        notes.append(f"Skipped {counted(repeats, 'repeated row')} of the node table.")
    return row_of, list(added)


def _in_order(
    document: Document, height: int, index: roles.Index
) -> tuple[dict[int, int], list[str]]:
    """By their numbers, or else as a graph file lists them. An edge list has no order of nodes."""
    names = roles.rows_in_order(document.ids, height)
    if names is None and height == len(document.ids) and document.layout.source is None:
        return {node: node for node in range(height)}, []
    if names is None:
        raise Unrelated(
            f"The table's {counted(height, 'row')} cannot be the nodes in order, which have ids "
            f"such as {listed(document.ids[-2:])}. Give a row for each node, or a column of ids."
        )
    added = [name for name in names if name not in index]
    index = index | {name: node for node, name in enumerate(added, len(document.ids))}
    return {index[name]: row for row, name in enumerate(names)}, added


def _taken(column: Column, rows: list[int]) -> Column:
    """Row -1 is an empty one."""
    if sparse.issparse(column):
        return sparse.vstack([column, sparse.csr_array((1, column.shape[1]))], format="csr")[rows]
    if not is_block(column):
        return list(map([*column, None].__getitem__, rows))
    return np.where(np.array(rows)[:, None] < 0, np.nan, column[rows])


def _keys(document: Document) -> dict[str, roles.Index]:
    """What a table may call the nodes: their ids, their names, or their ids within one side."""
    spellings = {"": dict(enumerate(document.ids))}
    for name in named(document.node_columns, ("label", "name")):
        column = document.node_columns[name]
        if not is_block(column) and len(set(labels := list(map(text, column)))) == len(labels):
            spellings[f"\n{name}"] = dict(enumerate(labels))
    layout = document.layout
    if layout.two_mode and layout.source and layout.target:
        ends = layout.source, layout.target
        for end, side in zip(ends, edgelist.sides(*ends), strict=True):
            own = (pair for pair in enumerate(document.ids) if pair[1].startswith(f"{side} "))
            spellings[end] = {node: name[len(side) + 1 :] for node, name in own}
    return {
        key: {loosely(name): node for node, name in names.items()}
        | {name: node for node, name in names.items()}
        for key, names in spellings.items()
    }
