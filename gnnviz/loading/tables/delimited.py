"""Rows of text, separated by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from gnnviz.loading.document import broken
from gnnviz.loading.tables.grid import Grid, Row, collect
from gnnviz.loading.tables.headings import named_ends, sounds_like_header, twins
from gnnviz.loading.tables.reshaping import NEIGHBOURS, TWO_ROWS
from gnnviz.params import counted
from gnnviz.storage import limits

# One cell may hold a node's whole feature vector. The limit is the process's, so only raise it.
csv.field_size_limit(max(csv.field_size_limit(), 2**26))

_SEPARATORS = "\t;|,"
_LINE = re.compile(r".*\n|.+")
_FILLED = re.compile(r"^[ \t]*+\S.*", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*+(?:[#%]|//).*", re.MULTILINE)
_HASHTAG = re.compile(r'^[ \t]*+[^\s#%].*?[,;|\t ]"?#\w|^#\w+[,;|\t ]+#\w', re.MULTILINE)
_HINT = re.compile(r'\s*+"?sep=(.)"?[,;]*$', re.MULTILINE | re.IGNORECASE)
_NAME = r"\([^()\n]*+\)|\S++"  # networkx names the nodes of a grid (0, 1)
_TUPLES = re.compile(r"^[ \t]*+\([^()\n]*+\)[ \t,;]++\([^(),\n]*+,", re.MULTILINE)
_TWO_ROWS = re.compile(r"\s*+(?:[-+\d.e \t,;]++(?:\n\s*+|\Z)){2}\Z")
_PYTHON_DICT = re.compile(rf"\s*+(?:{_NAME}) (?:{_NAME}) \{{(?:'.*)?\}}[ \t]*+$", re.MULTILINE)
_PYTHON_ITEM = re.compile(r"'([^']*+)': (?:np\.\w++\()?('[^']*+'|[^,})]++)")
_DOUBLE_COLONS = re.compile(r"\s*+\d++::\d++(?:::|\n)")  # as in MovieLens
_NODE_AND_COLON = re.compile(r"[ \t]*+([^\s,;|:]++):(?:[ \t](.*)|$)", re.MULTILINE)
_END = "\0end"


def read(content: str) -> Grid:
    limits.check("edges", content.count("\n") - limits.LIMITS["nodes"] - 1)
    limits.check("values", max(map(content.count, _SEPARATORS)))
    hint = _HINT.match(content)
    if hint:
        content = "\n" * hint[0].count("\n") + content[hint.end() :]
    content, comments, notes = _without_comments(content)
    if _PYTHON_DICT.match(content):
        grid = collect(_networkx_rows(content), "\t")
    elif _is_listed_after_colons(content):
        grid = collect(_neighbour_rows(content), "\t")
        notes.append(NEIGHBOURS)
    elif _TWO_ROWS.match(content) and (ends := _edge_index(content)):
        grid = collect(enumerate(zip(*ends, strict=True), 1), "\t")
        notes.append(TWO_ROWS)
    else:
        if _DOUBLE_COLONS.match(content):
            content = content.replace("::", "\t")
        if _TUPLES.search(content, 0, 1000):
            content = re.sub(r"\([^()\n]*+\)", r'"\g<0>"', content)
        separator = hint[1] if hint and hint[1] in _SEPARATORS else _separator(content)
        _check_edges(content, separator)
        rows = _rows(content, separator, notes)
        grid = collect(_with_commented_header(rows, comments, separator), separator)
        grid.may_be_frame = separator != " "
    grid.comments, grid.notes = comments, notes + grid.notes
    return grid


def _check_edges(content: str, separator: str) -> None:
    """Counting the rows that name two nodes takes a small part of the time that reading does."""
    if content.count("\n") < limits.LIMITS["edges"]:
        return
    between = r" \t" if separator == " " else re.escape(separator)
    pairs = re.compile(
        rf'^[ ]*+(?:"[^"\n]*+"|[^\n{between}]++)[{between}][ ]*+[^\s{between}]', re.M
    )
    head = [
        match[0].split(separator.strip() or None) for match in islice(_FILLED.finditer(content), 21)
    ]
    above = next((place + 1 for place, row in enumerate(head) if sounds_like_header(row)), 0)
    limits.check("edges", sum(1 for _ in pairs.finditer(content)) - above)


def _edge_index(content: str) -> list[list[str]] | None:
    """Two rows of sources and targets, if they are too long to be read as a table first."""
    rows = [re.findall(r"[^\s,;]+", line) for line in content.strip().split("\n")]
    return (
        rows if len(rows) == 2 and len(rows[0]) == len(rows[1]) > limits.LIMITS["columns"] else None
    )


def _without_comments(content: str) -> tuple[str, list[str], list[str]]:
    """Comments become empty lines. A name may start with # too, as hashtags do."""
    if not ("#" in content or "%" in content or "//" in content):
        return content, [], []
    hashtags = "#" in content and bool(_HASHTAG.search(content, 0, 2**20))
    above: list[str] = []
    below: list[int] = []
    end_of_head = 0

    def blank(match: re.Match[str]) -> str:
        nonlocal end_of_head
        line = match[0].lstrip()
        delimited = re.match(r"[#%][^\W\d][^\s,;|]*+[,;|\t]|#[,;|\t]\S", line)
        if delimited or (hashtags and re.match(r"#\w", line)):
            return match[0]
        if not below and not content[end_of_head : match.start()].strip():
            above.append(line)
            end_of_head = match.end()
        else:
            below.append(match.start())
        return ""

    cleaned = _COMMENT.sub(blank, content)
    if not below:
        return cleaned, above, []
    line = content.count("\n", 0, below[0]) + 1
    return cleaned, above, [f"Skipped {counted(len(below), 'comment')}, the first on line {line}."]


def _separator(content: str) -> str:
    lines = [match[0] for match in islice(_FILLED.finditer(content, 0, 2**22), 100)]
    sample = [re.sub(r'"[^"]*"', "q", line).partition(" # ")[0] for line in lines]

    def score(separator: str | None) -> tuple[float, float]:
        """The shares of lines that the separator splits, and splits alike."""
        rows = [line.split(separator) for line in sample]
        if not any(sum(bool(cell.strip()) for cell in row) > 1 for row in rows):
            return 0, 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return widths.total() / len(rows), max(widths.values()) / len(rows)

    best = max(_SEPARATORS, key=score)
    (split, alike), spaces = score(best), score(None)
    in_last_line = bool(sample) and best in sample[-1]
    if not split or (split < 0.5 and not in_last_line and spaces[1] > alike):
        return " "
    if best == "\t" and spaces[1] == 1 > alike:
        return " "
    # In "p q 0,5" the comma marks decimals.
    decimals = re.compile(r"\s*+[^\s,]++\s++[^\s,]++(?>(\s++(-?\d++,\d++|[^\s,]++))+)\s*+")
    if best == "," and all(decimals.fullmatch(line) for line in sample if "," in line):
        return " "
    return best


def _rows(content: str, separator: str, notes: list[str]) -> Iterator[Row]:
    if separator == " ":
        content = re.sub(r"[ \t]#(?:[ \t].*)?$", "", content, flags=re.MULTILINE).replace("\t", " ")
    lines = (match[0] for match in _LINE.finditer(f"{content}\n{_END}"))
    if separator == " ":
        lines = (line.strip(" \n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line, spanned = 1, False
    try:
        for cells in reader:
            if cells and _END in cells[-1]:
                if cells != [_END]:
                    raise broken(line, "a quotation mark is never closed. Close or remove it.")
                return
            if reader.line_num > line and not spanned:
                spanned = True
                notes.append(f"A quoted value runs from line {line} to line {reader.line_num}.")
            if len(cells) > limits.LIMITS["columns"]:
                raise limits.refusal("columns", line)
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise broken(line, "a value is too long. Look for an unclosed quotation mark.") from None


def _with_commented_header(rows: Iterator[Row], above: list[str], separator: str) -> Iterator[Row]:
    """SNAP and NumPy put the header in the last comment."""
    for line, cells in rows:
        if cells:
            names = above[-1].lstrip("#%/ \t").split(separator.strip() or None) if above else []
            headed = None not in named_ends(names) or twins(names)
            if headed and len(names) == len(cells) and None in named_ends(cells):
                yield line - 1, names
            yield line, cells
            break
    yield from rows


def _is_listed_after_colons(content: str) -> bool:
    """Whether each line is like "a: b, c", and most neighbours have lines of their own."""
    if not _NODE_AND_COLON.match(content.lstrip()[:1000]):
        return False
    found = [_NODE_AND_COLON.match(match[0]) for match in _FILLED.finditer(content)]
    heads = {match[1] for match in found if match}
    listed = {name for match in found if match for name in _neighbours(match[2])}
    return all(found) and 2 * len(listed & heads) >= len(listed) > 0


def _neighbours(listed: str | None) -> list[str]:
    listed = (listed or "").strip("[] \t")
    return [
        name.strip()
        for name in re.split("[,;]" if "," in listed else r"[;\s]", listed)
        if name.strip()
    ]


def _neighbour_rows(content: str) -> Iterator[Row]:
    yield 0, ["source", "target"]
    for line, match in enumerate(_LINE.finditer(content), 1):
        if found := _NODE_AND_COLON.match(match[0]):
            yield from ((line, [found[1], name]) for name in _neighbours(found[2]) or [""])


def _networkx_rows(content: str) -> Iterator[Row]:
    """`write_edgelist` ends each line with a dictionary, which is matched and never evaluated."""
    keys = list(dict.fromkeys(match[1] for match in _PYTHON_ITEM.finditer(content)))
    limits.check("columns", len(keys))
    yield 0, ["source", "target", *keys]
    for line, match in enumerate(_LINE.finditer(content), 1):
        ends, _, rest = match[0].partition("{")
        names = re.findall(_NAME, ends)
        if len(names) not in (0, 2):
            raise broken(line, "expected two names without spaces before the attributes.")
        found = dict(_PYTHON_ITEM.findall(rest))
        yield line, [*names, *(found.get(key, "").strip("'") for key in keys)]
