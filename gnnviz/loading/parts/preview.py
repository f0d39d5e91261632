"""The first rows of each table that a document came from, under the roles that they were given."""

from gnnviz.loading.document import SHOWN, Document, Table
from gnnviz.loading.roles.assign import Roles
from gnnviz.loading.tables.nodetable import head


def tables(document: Document, roles: Roles) -> tuple[Table, ...]:
    """A graph file has no tables of its own, so its nodes, edges and graphs are shown as such."""
    ends = {"source": document.sources, "target": document.targets}
    own = {
        "edge": (
            {end: [document.ids[n] for n in nodes[:SHOWN]] for end, nodes in ends.items()},
            document.edge_columns,
        ),
        "node": ({"id": document.ids[:SHOWN]}, document.node_columns),
    }
    if document.graphs:
        own = {"graph": ({"id": document.graphs.ids[:SHOWN]}, document.graphs.node_columns), **own}
    found = []
    for item, (keys, columns) in own.items():
        given = [table for table in document.tables if table.item == item]
        shown = {name for table in given for name in table.cells}
        rest = {name: head(column) for name, column in columns.items() if name not in shown}
        if rest or (item == "edge" and not given):
            # Brackets keep these apart from the file's own columns.
            cells = {f"({role})": cells for role, cells in keys.items()} | rest
            found.append(Table("", item, cells, {f"({role})": role for role in keys}))
        found += given
    return tuple(
        table._replace(
            roles={name: roles.of[table.item].get(name, "ignored") for name in table.cells}
            | dict(table.roles)
        )
        for table in found
    )
