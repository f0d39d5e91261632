"""The columns of a user's file that a picture can be coloured by."""

from itertools import islice

import numpy as np

from gnnviz.datasets.columns import CLASS, NAME, Columns, values_of
from gnnviz.datasets.task import UNLABELLED, Attribute
from gnnviz.loading.profile import Profile, Profiles, profiles
from gnnviz.loading.values import natural

MOST_COLUMNS = 50
MOST_CATEGORIES = 100
_FEW = 8  # distinct whole numbers, which are then codes more likely than amounts


def attributes(columns: Profiles, taken: set[str | None]) -> dict[str, Attribute]:
    """Numbers and categories, of the first columns that have no other role."""
    names = (name for name in columns if name not in taken)
    found = {name: _attribute(columns[name]) for name in islice(names, MOST_COLUMNS)}
    return {name: attribute for name, attribute in found.items() if attribute}


def of_kept(columns: Columns) -> dict[str, Attribute]:
    """The same for the user's node columns in a file that gnnviz saved."""
    roles = {columns.roles.get(NAME), columns.roles.get(CLASS)}
    names = islice((name for name in columns.nodes if name not in roles), MOST_COLUMNS)
    table = {name: values_of(columns.nodes[name]) for name in names}
    return attributes(profiles(table, False), set())


def _attribute(column: Profile) -> Attribute | None:
    if column.block is not None or any(isinstance(c, list | dict) for c in column.column[:100]):
        return None
    if column.numbers is not None and (len(column.levels) > _FEW or (column.levels % 1).any()):
        return Attribute(np.where(np.isfinite(column.numbers), column.numbers, np.nan))
    if not 1 < len(column.kinds) <= MOST_CATEGORIES or not column.repeats:
        return None
    codes = {name: code for code, name in enumerate(sorted(column.kinds, key=natural))}
    return Attribute(np.array([codes.get(cell, UNLABELLED) for cell in column.cells]), tuple(codes))
