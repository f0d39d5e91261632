"""Tells an adjacency matrix from an edge list, and finds its names."""

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import Choices
from gnnviz.loading.tables.grid import Grid, counts_rows
from gnnviz.loading.tables.headings import is_header, sounds_like_header
from gnnviz.loading.values import MISSING, NotANumber, is_number, numbers, whole
from gnnviz.params import counted

SMALL = 4  # an edge list seldom has more columns of numbers


def margins(grid: Grid, insist: bool) -> tuple[bool, bool] | None:
    """Whether names run along the top and down the side; None if the table is no matrix."""
    height, width = grid.height, len(grid.columns)
    if height < 2 or width < 2:
        return (False, False) if insist else None
    if is_header(grid.row(0)) and not insist and not set(grid.row(0)) & set(grid.columns[0][1:]):
        return None
    _names_first(grid)
    top = grid.row(0)
    inner = [cell for column in grid.columns[1:] for cell in column[1:30] if cell]
    numeric = sum(map(_is_entry, inner)) >= 0.8 * len(inner)
    if numeric and _names_agree(grid):
        return True, True
    on_top, aside = _are_words(top[1:]), _are_words(grid.columns[0][1:30])
    if not aside and height == width + 1 and len(set(top)) == width:
        on_top = (on_top and not sounds_like_header(top)) or (width > 2 and counts_rows(top))
    if insist:
        return on_top, aside
    if not numeric:
        return None
    if on_top and aside:
        return (True, True) if not top[0] and width > 2 else None
    if height - on_top == width - aside:
        return (on_top, aside) if _is_matrix(grid, on_top, aside) else None
    if not on_top and not aside and width > SMALL and set(inner) <= {"0", "1"}:
        raise GnnvizError(
            f"This looks like an adjacency matrix, but it has {counted(height, 'row')} and "
            f"{counted(width, 'column')}. Make it square, or name its rows and columns."
        )
    return None


def is_two_mode(grid: Grid, choices: Choices) -> bool:
    """Whether this is a bare matrix whose rows and columns are different nodes."""
    height, width = grid.height, len(grid.columns)
    if min(grid.widths) < width or width < 3 or not all(map(is_number, grid.row(0))):
        return False
    if choices.two_mode and choices.matrix:
        return True
    ones = all(whole(cell) in ("0", "1") for column in grid.columns for cell in set(column))
    return ones and (bool(choices.two_mode) or width != height > 2)


def top_names(grid: Grid) -> list[str]:
    """The names beside the corner. R leaves the corner out, so that its header is a cell short."""
    top = grid.row(0)
    return top[:-1] if top[0] and not top[-1] else top[1:]


def _names_first(grid: Grid) -> None:
    """Move the rows' names to the first column, if they stand in another."""
    top = set(grid.row(0))
    for place, column in enumerate(grid.columns if grid.height == len(grid.columns) > 2 else ()):
        if not is_number(column[1]) and set(column) == top and len(top) == grid.height:
            grid.columns.insert(0, grid.columns.pop(place))
            return


def _names_agree(grid: Grid) -> bool:
    top, width = grid.row(0), len(grid.columns)
    names = {cell.casefold() for cell in top_names(grid)}
    has_corner = not is_number(top[0]) or (not top[-1] and grid.widths[0] == width - 1)
    if not has_corner or len(names) < width - 1:
        return False
    shared = names & {cell.casefold() for cell in set(grid.columns[0][1:])}
    if 2 * len(shared) <= len(names):
        return False
    # A short edge list can repeat its first row's values down its side by chance.
    square = grid.height == width
    if not _are_words(top[1:]):
        least = 3 if is_number(top[0]) else 2
        return width > SMALL or (square and len(shared) == len(names) >= least)
    return width > 2 or (square and not top[0])


def _is_entry(cell: str) -> bool:
    return is_number(cell) or cell.lower() in MISSING or cell in ("x", "X", "-")


def _are_words(cells: list[str]) -> bool:
    return 2 * sum(
        not is_number(cell) and cell.lower() not in MISSING | {"-"} for cell in cells
    ) > (len(cells) if len(cells) > 2 else 0)


def _is_matrix(grid: Grid, on_top: bool, aside: bool) -> bool:
    """A small square of numbers is an edge list if it makes a simple one."""
    size = grid.height - on_top
    if size > SMALL:
        return True
    try:
        block = np.array([numbers(grid.row(r)[aside:], True) for r in range(on_top, grid.height)])
    except NotANumber:
        return size == SMALL and not aside
    if np.isnan(block.diagonal()).all():
        return True
    block = np.nan_to_num(block)
    regular = (block == block.T).all() or not block.diagonal().any() or np.isin(block, (0, 1)).all()
    if aside:
        return bool(regular)
    ends = block[:, :2]
    whole = (ends == ends.round()).all() and (ends >= 0).all()
    simple = (ends[:, 0] != ends[:, 1]).all() and len(np.unique(ends, axis=0)) == size
    if whole and simple and (size == 2 or block[:, 2].all()):
        return False
    return bool(regular or not whole)
