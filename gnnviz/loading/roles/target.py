"""Which column is to be predicted, and whether it holds classes or measurements."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import NONE, Doubt, Table, listed, named, plain
from gnnviz.loading.profile import Profile, Profiles
from gnnviz.loading.tables import headings
from gnnviz.loading.values import is_number
from gnnviz.params import quoted
from gnnviz.storage.limits import MOST_CLASSES

NO_CLASS = ("unknown", "unlabelled", "unlabeled")
_MOST_GRADES = 12  # more different numbers than this may be measurements
_MOST_KINDS = 50  # of a column that is not named as a class
_RUN = 10  # more columns of codes than this are features, such as a bag of words
_STRONG = headings.CLASSES[: headings.CLASSES.index("category")]
_YES_OR_NO = re.compile(r"(?i:(is|has)[\W_].*|fraud\w*|spam|churn\w*|default|anomaly)|is[A-Z].*")
_ENDS_AS_TARGET = re.compile(r".+[\W_](label|class|target)", re.IGNORECASE)
_MEASURED = re.compile("expt?$|experiment|measured|observed")
# Worked out from the edges, or the size of a dot as D3 calls it: nothing to learn in a graph file.
_DERIVED = re.compile(
    r".*(degree|centrality|between|closeness|pagerank|eigen|eccentricity|triangles).*"
    "|deg|hub|authority|clustering|value|size|width|height|radius|[rgbz]|signal"
)
_MEMBER = re.compile(r"(.+?)(?:[\W_]+(.+)|(\d+))")
# From the surest kind of candidate to the weakest.
_NAMED, _CUSTOMARY, _OUTCOME, _WORDS, _HINTED, _ALONE, _CODES = range(7)


def one_hot_groups(columns: Profiles) -> dict[str, dict[str, str]]:
    """Columns such as label_0 and label_1 that may spell one class: each one's class, by stem."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for name in (name for name, column in columns.items() if column.is_flag):
        parts = _MEMBER.fullmatch(name)
        groups[parts[1] if parts else "one-hot columns"][name] = (
            parts[2] or parts[3] if parts else name
        )
    return {
        stem: members
        for stem, members in groups.items()
        if len(members) > 1
        and plain(stem) not in map(plain, columns)
        and (plain(stem) in headings.CLASSES or is_one_hot(stacked(columns, members)))
    }


def stacked(columns: Profiles, names: Iterable[str]) -> np.ndarray:
    return np.column_stack([columns[name].numbers == 1 for name in names]).astype(float)


def find(
    columns: Profiles,
    stems: Iterable[str],
    tables: tuple[Table, ...],
    item: str,
    doubts: list[Doubt],
) -> str:
    """Among the columns that have no other role. NONE if nothing could be a target."""
    given = {name: table for table in tables if table.item == item for name in table.cells}
    alone = [
        (name, table)
        for table in tables
        for name in table.cells
        if name in columns and len(table.cells) - len(table.roles) == 1
    ]
    lone = {
        name: _says(table) for name, table in alone if not table.name or _says(table) != "features"
    }
    lone |= dict.fromkeys(stems, "")
    ranks = {n: found for n, column in columns.items() if (found := _rank(column, lone.get(n)))}
    rank = {name: ranks[name][0] for name in sorted(ranks, key=ranks.__getitem__)}
    coded = [name for name in rank if rank[name] == _CODES]
    if len(coded) > _RUN:
        coded = [name for name in coded if not columns[name].is_flag]
    coded = coded if len(coded) <= _RUN else []
    # In a graph file, a column of small numbers is usually a degree or a size.
    coded = [name for name in reversed(coded) if name in given or item == "graph"]
    names = [name for name in rank if rank[name] < _CODES] + coded
    if item == "graph":
        return _of_graphs(columns, names, rank, doubts)
    if not names:
        if able := _could_be_targets(columns, given):
            said = "No column looks like a class, so the task is to find communities. "
            said += f"There are values that could be predicted in {listed(able)}."
            doubts.append(Doubt(said, {"label": able[-1]}, {"label": NONE}))
        return NONE
    best, *rivals = names
    if rank[best] <= _CUSTOMARY:
        rivals = [n for n in rivals if rank[n] == _OUTCOME and rank[best] == _CUSTOMARY]
    elif rank[best] <= _ALONE and best not in given:
        rivals = [n for n in rivals if rank[n] <= rank[best]]
    rivals = [name for name in rivals if not same_classes(columns[name], columns[best])]
    if rivals:
        doubts.append(_rivalry(best, rivals))
    elif rank[best] == _CODES or (rank[best] == _ALONE and not _are_codes(columns[best])):
        said = f"{quoted(best)} was taken as what to predict, but it may be a feature."
        doubts.append(Doubt(said, {"label": NONE}, {"label": best}))
    return best


def _could_be_targets(columns: Profiles, given: dict[str, Table]) -> list[str]:
    """`given` holds the table of each column that is not the graph file's own."""
    able = [
        name
        for name, column in columns.items()
        if (
            _says(given[name]) != "features"
            if name in given
            else not _DERIVED.fullmatch(column.key)
        )
        and (
            len(column.levels) > 1
            or (column.repeats and _MOST_KINDS < len(column.kinds) <= MOST_CLASSES)
        )
    ]
    if len(able) <= _RUN:
        return able
    # Of many, those that are numbered, as f1 and f2, or that mark words are features.
    stems = {name: plain(name).rstrip("0123456789") for name in able}
    uses = Counter(stems.values())
    return [name for name in able if uses[stems[name]] == 1 and not columns[name].is_flag]


def _rivalry(best: str, rivals: list[str], most: int = 2) -> Doubt:
    said = f"{quoted(best)} was taken as what to predict, but it could as well be "
    said += quoted(rivals[0]) + f", or else {listed(rivals[1:], most)}" * (len(rivals) > 1)
    return Doubt(f"{said}.", {"label": rivals[0]}, {"label": best})


def _says(table: Table) -> str:
    """What a file's name says that it holds."""
    stem = table.name.casefold().split(".")[0]
    if re.search("label|class|target|categor|group|^y$", stem):
        return "classes"
    return "features" if re.search("feat|attr|embed|^x$", stem) else ""


def _rank(column: Profile, lone: str | None) -> tuple[int, int] | None:
    """`lone` is what its file's name says, if the table holds nothing else."""
    key = column.key
    place = headings.CLASSES.index(key) if key in headings.CLASSES else -1
    if place < 0 and _ENDS_AS_TARGET.fullmatch(column.name) and column.repeats:
        place = len(headings.CLASSES)
    sure = key in _STRONG or lone == "classes"
    if column.block is not None:
        name = key == "label" and any(cell.startswith("(") for cell in column.cells[:1])  # (0, 1)
        if sure and not name:
            return _NAMED, place
        return (_ALONE, 0) if lone is not None and is_one_hot(column.block) else None
    count = len(column.levels) or len(column.kinds)
    if count < 2 or key in ("name", "shape"):
        return None
    if len(column.levels):
        measured = not column.is_whole or not column.repeats
        if key == "label" and measured and column.counts_items:
            return None
        if sure or (place >= 0 and column.is_whole and count <= MOST_CLASSES):
            return _NAMED if sure else _CUSTOMARY, place
        if column.levels.tolist() == [-1, 1] or (
            column.is_flag and _YES_OR_NO.fullmatch(column.name)
        ):
            return _OUTCOME, 0
        coded = _are_codes(column) and count <= _MOST_KINDS
        if coded and (key == "value" or headings.DETECTED.search(key)):
            return _HINTED, key == "value"  # a class in Newman's files, and a size in others
        if not measured and count <= _MOST_KINDS and headings.DETECTED.search(key):
            return _HINTED, 0
        return (_ALONE, 0) if lone is not None else (_CODES, 0) if coded else None
    if 0 <= place < len(headings.CLASSES) and key != "label" and count <= MOST_CLASSES:
        return _NAMED if sure else _CUSTOMARY, place
    if not column.repeats or count > (MOST_CLASSES if lone is not None else _MOST_KINDS):
        return None
    if sure or place >= 0:
        return _NAMED if sure else _CUSTOMARY, place
    if 2 * sum(map(is_number, column.kinds)) > count:
        coded = count <= _MOST_KINDS and _mostly_codes(column)
        return (_CODES if lone is None else _ALONE, 0) if coded else None
    if count == 2 and _YES_OR_NO.fullmatch(column.name):
        return _OUTCOME, 0
    return _HINTED if key == "value" or headings.DETECTED.search(key) else _WORDS, 0


def _of_graphs(
    columns: Profiles, names: list[str], rank: dict[str, int], doubts: list[Doubt]
) -> str:
    """Whole graphs have no features, so each of their numbers could be the target."""
    if names and rank[names[0]] == _NAMED:
        return names[0]
    numeric = [name for name, column in columns.items() if len(column.levels)]
    # By MoleculeNet's custom, the target is what was measured, or else an assay of 0 and 1.
    measured = [name for name in columns if _MEASURED.search(plain(name))]
    if len(measured) == 1 or (names and rank[names[0]] == _CUSTOMARY):
        return (measured if len(measured) == 1 else names)[0]
    assays = [name for name in numeric if columns[name].levels.tolist() == [0, 1]]
    likely = [*named(numeric, ("value",)), *measured, *(n for n in names if rank[n] == _OUTCOME)]
    likely += [*assays, *(name for name in names if rank[name] < _CODES)]
    able = [*dict.fromkeys([*likely, *names, *numeric])] or [*columns]
    best = able[0] if likely or len(able) == 1 else NONE
    if best and able[1:]:
        doubts.append(_rivalry(best, able[1:], most=11))
    if not best:
        offer = (
            f"Choose one of {listed(able, 20)} as the class, with --label."
            if able
            else "Add a label for each graph."
        )
        raise GnnvizError(f"It is not clear what to predict for each graph. {offer}")
    return best


def is_regression(column: Profile, of_molecules: bool, doubts: list[Doubt]) -> bool:
    count = len(column.levels)
    if of_molecules and count and not column.is_whole:
        return True
    if count <= _MOST_GRADES or (_are_codes(column) and count <= MOST_CLASSES):
        return False
    if not column.is_whole or not column.repeats or count > MOST_CLASSES:
        return True
    found = column.key not in headings.CLASSES or column.key in ("y", "target")
    reading = "measurements, not as classes" if found else "classes, not as measurements"
    said = f"The {count:,} different numbers in {quoted(column.name)} were read as {reading}."
    doubts.append(Doubt(said, {"regression": not found}, {"regression": found}))
    return found


def same_classes(one: Profile, other: Profile) -> bool:
    """Whether two columns group the items alike, as class_id and class do."""
    if one.block is not None or other.block is not None:
        return False
    known = other.codes >= 0
    a, b = one.codes[known] + 1, other.codes[known]
    kinds = len(np.unique(b))
    return len(np.unique(a)) == kinds and len(np.unique(a * len(known) + b)) == kinds


def _are_codes(column: Profile) -> bool:
    """Whole numbers from about 0 that recur and leave no gaps."""
    levels = column.levels
    return (
        column.is_whole and column.repeats and -1 <= levels[0] <= 1 and len(levels) > np.ptp(levels)
    )


def _mostly_codes(column: Profile) -> bool:
    return all(kind.lstrip("-").isdecimal() or kind.lower() in NO_CLASS for kind in column.kinds)


def is_one_hot(block: Any) -> bool:
    """Of a few classes, unlike the identity."""
    ones = (block == 1).sum(axis=1)
    return bool((ones == 1).all() and (block != 0).sum() == len(ones) >= 2 * block.shape[1])
