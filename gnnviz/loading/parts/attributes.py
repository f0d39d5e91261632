"""The columns of a user's file that a picture can be coloured by."""

from itertools import islice

import numpy as np

from gnnviz.datasets.columns import CLASS, NAME, Columns, values_of
from gnnviz.datasets.task import UNLABELLED, Attribute
from gnnviz.loading import Document
from gnnviz.loading.document import Column, items
from gnnviz.loading.profile import cells_of, repeats
from gnnviz.loading.values import NotANumber, is_block, natural, numbers

MOST_COLUMNS = 50
MOST_CATEGORIES = 100
_FEW = 8  # distinct whole numbers, which are then codes more likely than amounts


def attributes(table: Document, taken: set[str | None]) -> dict[str, Attribute]:
    """Numbers and categories, of the first columns that have no other role."""
    names = (name for name in table.node_columns if name not in taken)
    found = {
        name: _attribute(table.node_columns[name], table.decimal_comma)
        for name in islice(names, MOST_COLUMNS)
    }
    return {name: attribute for name, attribute in found.items() if attribute}


def of_kept(columns: Columns) -> dict[str, Attribute]:
    """The same for the user's node columns in a file that gnnviz saved."""
    roles = {columns.roles.get(NAME), columns.roles.get(CLASS)}
    names = islice((name for name in columns.nodes if name not in roles), MOST_COLUMNS)
    table = {name: values_of(columns.nodes[name]) for name in names}
    return attributes(items("node", list(columns.ids), table), set())


def _attribute(column: Column, decimal_comma: bool) -> Attribute | None:
    if is_block(column) or any(isinstance(cell, list | dict) for cell in column[:100]):
        return None
    try:
        values = numbers(column, decimal_comma)
        distinct = np.unique(values[np.isfinite(values)])
        if len(distinct) > _FEW or (distinct % 1).any():
            return Attribute(np.where(np.isfinite(values), values, np.nan))
    except NotANumber:
        pass
    cells = cells_of(column)
    if not 1 < len(kinds := set(cells) - {""}) <= MOST_CATEGORIES or not repeats(cells):
        return None
    codes = {name: code for code, name in enumerate(sorted(kinds, key=natural))}
    return Attribute(np.array([codes.get(cell, UNLABELLED) for cell in cells]), tuple(codes))
