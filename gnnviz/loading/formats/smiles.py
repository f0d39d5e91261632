"""A table with a column of SMILES strings: a collection, with a row for each molecule."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.graphs import molecules
from gnnviz.loading.document import (
    SHOWN,
    Choices,
    Document,
    Doubt,
    Table,
    items,
    listed,
    plain,
)
from gnnviz.loading.roles.ids import Unrelated, names_molecules
from gnnviz.loading.tables import headings
from gnnviz.loading.tables.grid import ArrayGrid, Grid
from gnnviz.loading.values import is_number
from gnnviz.params import counted, quoted
from gnnviz.storage import limits

FORMAT = "table of molecules"
BOND, FEATURES = "bond", "atom features"

_SAMPLE = 200
_MOST_LINES = 30  # named in one note
_FEW_FAULTS = 0.05
_HEADING = re.compile(r".*smiles.*|smile|smi|mol|molecule|structure")
_TOKEN = re.compile(
    r"(?P<atom>Cl|Br|[BCNOPSFI*bcnops]|\[\d*(?:[A-Za-z][a-z]?|\*)[@A-Z\d+:-]*\])"
    r"|(?P<ring>\d|%\d\d|%\(\d+\))|->|<-|[-=#$:/\\.()]"
)
# Words have no bracket, multiple bond, branch, ring, or chain that leads to another element.
_CHEMICAL = re.compile(r"\[[^\]]{2,}\]|[A-Z][=#][A-Z]|[A-Z]\(.+\)|\d.+\d|CC[NOS]|[NOS]CC")


def recognises(grid: Grid, choices: Choices) -> bool:
    """Not an edge list whose nodes are molecules."""
    if choices.source or choices.target or choices.matrix or isinstance(grid, ArrayGrid):
        return False
    if not (places := _smiles_columns(grid, choices)):
        return False
    if len(places) > 1:
        one, other = (grid.columns[place][1 : _SAMPLE + 1] for place in places[:2])
        unlike = [(a, b) for a, b in zip(one, other, strict=True) if a != b]
        linked = {a for a, _ in unlike} & {b for _, b in unlike}
        if 5 * len(linked) > len(one) or headings.twins(grid.row(0)):
            return False
    return None in headings.named_ends(grid.row(0))


def read(grid: Grid, choices: Choices) -> Document:
    molecules.require_rdkit()
    place, *others = _smiles_columns(grid, choices)
    header = _has_header(grid, place) if choices.header is None else choices.header
    if not header and grid.separator == " " and len(set(grid.widths)) > 1 and not place:
        grid = _with_whole_names(grid)
    names, grid = grid.body(header)
    atoms, rows, notes = _atoms(grid, place)
    table = {
        n: [column[row] for row in rows] for n, column in zip(names, grid.columns, strict=True)
    }
    heading, doubts = names[place], list[Doubt]()
    if grid.height - len(rows) > _FEW_FAULTS * grid.height:
        doubts.append(Doubt(notes[0]))
    if others:
        said = f"The molecules come from {quoted(heading)}, not {quoted(names[others[0]])}."
        doubts.append(Doubt(said, {"ignore": (*choices.ignore, heading)}))
    strings, wanted = table[heading], plain(choices.label or "")
    free = {name: cells for name, cells in table.items() if name != heading}
    keys = [
        n for n, cells in free.items() if plain(n) != wanted and names_molecules(n, cells, header)
    ]
    naming = min(keys, key=lambda name: is_number(free[name][0]), default=heading)
    free = {name: cells for name, cells in free.items() if name not in keys}
    shown = Table(
        "",
        "graph",
        {name: cells[:SHOWN] for name, cells in table.items()},
        dict.fromkeys((heading, *keys), "id"),
    )
    ends, count = atoms.ends, len(atoms.elements)
    described = (
        f"Each row's {quoted(heading)} is a molecule. An atom is described by its element, degree, "
        "hydrogens and charge, and by whether it is aromatic or in a ring. Hydrogens are no nodes."
    )
    return Document(
        FORMAT,
        list(map(str, range(count))),
        ends[:, 0],
        ends[:, 1],
        {"kind": atoms.elements, FEATURES: atoms.features},
        {BOND: atoms.bonds},
        directed=False,
        notes=(*grid.notes, described, *notes),
        graph_of=np.arange(len(rows)).repeat(atoms.sizes),
        graphs=items(
            "graph",
            [name or string for name, string in zip(table[naming], strings, strict=True)],
            # The strings go along, to be saved again, unless they could pass for the target.
            free | ({heading: strings} if free and 2 * len(set(strings)) > len(rows) else {}),
            decimal_comma=grid.decimal_comma,
        ),
        roles=Choices(features=(FEATURES,)),
        doubts=tuple(doubts),
        tables=(shown,),
        edge_kinds=molecules.BONDS,
    )


def join(document: Document, grid: Grid) -> Document:
    """With a second table, which names the molecules and gives their targets."""
    graphs = document.graphs
    assert graphs
    known = set(graphs.ids)
    place = max(range(len(grid.columns)), key=lambda c: len(known & set(grid.columns[c])))
    names, grid = grid.body(grid.columns[place][0] not in known)
    row_of = {name: row for row, name in enumerate(grid.columns[place])}
    if 2 * len(known & row_of.keys()) <= len(known) or len(row_of) < grid.height:
        raise Unrelated(
            f"Give one row for each molecule, by its name, such as {listed(graphs.ids[:2])}."
        )
    columns = {
        name: [column[row_of[key]] if key in row_of else None for key in graphs.ids]
        for name, column in zip(names, grid.columns, strict=True)
        if name != names[place]
    }
    absent = [name for name in graphs.ids if name not in row_of]
    notes = [f"The table lacks {counted(len(absent), 'molecule')}: {listed(absent)}."] * bool(
        absent
    )
    columns = graphs.node_columns | columns
    graphs = replace(graphs, node_columns=columns, decimal_comma=grid.decimal_comma)
    return replace(document, graphs=graphs, notes=(*document.notes, *notes))


def _smiles_columns(grid: Grid, choices: Choices) -> list[int]:
    """The likeliest first. It takes no RDKit, whose absence must be told and not hidden."""
    found, ignored = [], set(map(plain, choices.ignore))
    for place, column in enumerate(grid.columns):
        key = plain(column[0])
        headed = bool(_HEADING.fullmatch(key))
        if key in ignored or not (headed or any(map(_CHEMICAL.search, column[:20]))):
            continue
        sample = set(column[headed :: 1 + len(column) // _SAMPLE]) - {""}
        spelled = [cell for cell in sample if _is_spelled_as_smiles(cell)]
        chemical = sum(map(bool, map(_CHEMICAL.search, spelled)))
        if "smiles" in key:
            fits = chemical > 0 or 2 * len(spelled) > len(sample)
        else:
            # One of the sample may be the heading.
            fits = len(spelled) >= max(2, 0.7 * (len(sample) - 1)) and 4 * chemical >= len(spelled)
        found += [(not headed, place)] * fits
    return [place for _, place in sorted(found)]


def _is_spelled_as_smiles(cell: str) -> bool:
    cell = cell.partition(" |")[0][: molecules.LONGEST]
    atoms, end, rings, opened = 0, 0, 0, dict[str, int]()
    for token in _TOKEN.finditer(cell):
        if token.start() != end or not (atoms or token["atom"]):
            return False
        end, atoms = token.end(), atoms + bool(token["atom"])
        if ring := token["ring"]:
            if ring not in opened:
                opened[ring] = atoms
            elif atoms - opened.pop(ring) < 2:
                return False
            rings += 1
    aromatic = re.search("[bcnops]", re.sub(r"\[.*?\]", "", cell))
    closed = not opened and cell.count("(") == cell.count(")")
    return 0 < end == len(cell) and closed and bool(rings or not aromatic)


def _has_header(grid: Grid, place: int) -> bool:
    """A first row with a faulty string is no header, if the rest of it is like the other rows."""
    top = grid.row(0)
    if _HEADING.fullmatch(plain(top[place])):
        return True
    if _is_spelled_as_smiles(top[place]):
        return False
    rest = (column for c, column in enumerate(grid.columns) if c != place and column[0])
    alike = any(is_number(column[0]) or column[0] in column[1:] for column in rest)
    return not alike and not _CHEMICAL.search(top[place])


def _with_whole_names(grid: Grid) -> Grid:
    """In a .smi file, a name runs to the end of its line, or up to a number there."""
    rows = [[cell for cell in grid.row(row)[1:] if cell] for row in range(grid.height)]
    numbered = [bool(row) and is_number(row[-1]) for row in rows]
    if 2 * sum(numbered) <= len(rows):
        return replace(grid, columns=[grid.columns[0], list(map(" ".join, rows))])
    values = [row.pop() if ends_so else "" for row, ends_so in zip(rows, numbered, strict=True)]
    columns = [grid.columns[0], list(map(" ".join, rows)), values]
    return replace(grid, columns=list(filter(any, columns)))


def _atoms(grid: Grid, place: int) -> tuple[molecules.Atoms, list[int], list[str]]:
    """Also the rows that were read, and what became of the others."""
    limits.check("nodes", grid.height)
    atoms, rows, faults = molecules.Atoms(), [], defaultdict(list)
    for row, cell in enumerate(grid.columns[place]):
        try:
            atoms.add(molecules.parsed(cell))
            rows.append(row)
        except molecules.NoMolecule as fault:
            faults[str(fault)].append(row)
        if len(atoms.elements) > limits.LIMITS["nodes"]:
            raise GnnvizError(
                f"Line {grid.lines[row]}: the molecules are past the limit of "
                f"{limits.LIMITS['nodes']:,} atoms in all. Load at most the first {row:,} rows."
            )
    notes = []
    for why, own in faults.items():
        lines = ", ".join(str(grid.lines[row]) for row in own[:_MOST_LINES])
        lines += f" and {len(own) - _MOST_LINES:,} more" * (len(own) > _MOST_LINES)
        where = f"lines {lines}, such as" if len(own) > 1 else f"line {lines},"
        notes.append(f"Left out {where} {quoted(grid.columns[place][own[0]])}: {why}.")
    if not rows:
        raise GnnvizError(" ".join(["No SMILES string can be read.", *notes[:1], "Mend them."]))
    left = f"{grid.height - len(rows):,} of the {counted(grid.height, 'row')}"
    return atoms, rows, [f"Left out {left}, whose SMILES cannot be read."] * bool(faults) + notes
