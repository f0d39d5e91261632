"""Recognises a file by its content, and hands it to its reader."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gnnviz.errors import GnnvizError, about
from gnnviz.loading.document import AUTOMATIC, Choices, Document, broken
from gnnviz.loading.formats import (
    archive,
    dot,
    gexf,
    gml,
    graphml,
    matrixmarket,
    nodelink,
    pajek,
    parquet,
    unread,
)
from gnnviz.loading.formats.arrays import reading as arrays
from gnnviz.loading.roles.positions import with_positions
from gnnviz.loading.roles.tables import edge_likeness
from gnnviz.loading.tables import delimited, headings, mapping, nodetable, sheets, xlsx
from gnnviz.loading.tables.grid import ArrayGrid, Grid
from gnnviz.params import counted, quoted
from gnnviz.storage import limits

_KNOWN = "an edge list, a matrix, GraphML, GEXF, GML, Pajek, DOT, Matrix Market or JSON"
# Repeated groups are atomic, not possessive: Python before 3.11.5 gets those wrong.
_XML_PROLOG = r"\s*+(?>(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+>)\s*+)*)"
_C_COMMENTS = r"(?>(?:\s++|//[^\n]*+|#[^\n]*+|/\*.*?\*/)*)"
_EMPTY = "The file is empty. Choose another, or paste an edge list."


def _other_markup(_: str) -> Document:
    raise GnnvizError(f"This is a web page or other XML, not a graph. Load {_KNOWN}.")


# These get the file's bytes, since XML declares its own encoding.
_XML = (graphml.read, gexf.read)
_SIGNATURES: tuple[tuple[str, Callable[[Any], Document]], ...] = (
    (_XML_PROLOG + r"<(?:!DOCTYPE\s++|\w++:)?graphml\b", graphml.read),
    (_XML_PROLOG + r"<(?:!DOCTYPE\s++|\w++:)?gexf\b", gexf.read),
    (r"\s*+<(?:\?xml|!|html|svg)", _other_markup),
    (r"\s*+%++[ \t]*+MatrixMarket", matrixmarket.read),
    (r'\s*+(?:\{\s*+(?:["\'}]|\w++\s*+:|\Z)|\[\s*+(?:[\[{\]]|\Z))', nodelink.read),
    (
        _C_COMMENTS
        + r'(?:strict\s++)?(?:di)?graph\b\s*+(?:"(?>(?:[^"\\]++|\\.)*)"|<[^{]*+|[^\s{,;]++)?'
        + _C_COMMENTS
        + r"\{",
        dot.read,
    ),
    (r'(?>(?:\s++|#[^\n]*+|(?!graph\b)[a-z]\w*+[ \t]++(?:"[^"]*+"|\S++))*)graph\s*+\[', gml.read),
    (r"(?:[^\n]*+\n){0,200}?[ \t]*+\* ?vertices\b", pajek.read),
)
_ACCENTED = re.compile(r"[A-Za-z]{0,12}+[^\0-\x7f][^\s,;\"]{0,12}")
_NESTED_LIST = re.compile(r"\s*+\[(?>(?:[\s,]*+[\[(][-+\d\s.,eE]++[\])])+)[\s,]*+\]\s*+\Z")

Opened = Document | dict[str, Grid]  # a graph, or tables by the name of their sheet


def read(
    data: bytes,
    filename: str = "",
    nodes: bytes | None = None,
    nodes_filename: str = "",
    choices: Choices = AUTOMATIC,
) -> Document:
    """The graph in `data`, joined to the node table `nodes`. File names only label messages."""
    notes: list[str] = []
    labels = [filename, nodes_filename or "The node table"]
    with about(labels[0]):
        graph = opened(data, notes)
    table: Opened | None = None
    if nodes is not None:
        with about(labels[1]):
            table = opened_beside(nodes, notes)
        if _edginess(table) > (1 if _edginess(graph) in (0, 1) else _edginess(graph)):
            graph, table, labels = table, graph, labels[::-1]
            notes.append("The node table and the graph were given the other way round.")
    with about(labels[0]):
        if isinstance(graph, Document):
            if choices.source or choices.target:
                raise GnnvizError(f"{graph.format} has no source and target columns to choose.")
            document = graph
        else:
            document = sheets.read(graph, choices, notes, with_nodes=table is None)
        if not document.ids:
            raise GnnvizError("The graph has no nodes. Choose another file.")
    if table is not None:
        document = _joined(document, table, labels[1], choices)
    return with_positions(replace(document, notes=(*dict.fromkeys(notes), *document.notes)))


def with_table(document: Document, data: bytes, filename: str, choices: Choices) -> Document:
    """With one more node table."""
    notes: list[str] = []
    with about(filename):
        if document.graphs:
            raise GnnvizError("A collection takes one table, with a row for each graph.")
        table = opened_beside(data, notes)
    joined = _joined(replace(document, notes=(*document.notes, *notes)), table, filename, choices)
    return with_positions(joined)


def opened_beside(data: bytes, notes: list[str]) -> Opened:
    data = archive.gunzipped(data)
    return (
        {"": mapping.read(data)} if mapping.recognises(data) else opened(data, notes, beside=True)
    )


def as_tables(found: Opened, item: str) -> dict[str, Grid]:
    if isinstance(found, Document):
        raise GnnvizError(f"This is {found.format}. Give a table with a row for each {item}.")
    return found


def _joined(document: Document, found: Opened, filename: str, choices: Choices) -> Document:
    with about(filename):
        table = as_tables(found, "node")
        if all(isinstance(grid, ArrayGrid) for grid in table.values()):
            for name, grid in table.items():
                document = nodetable.join(document, grid, choices, name or filename)
            return document
        sheet = min(table, key=lambda n: (edge_likeness(n, table[n]), -table[n].height))
        return nodetable.join(document, table[sheet], choices, filename)


def opened(data: bytes, notes: list[str], beside: bool = False) -> Opened:
    """`beside` tells that the file was given with a graph, so that its arrays are no edges."""
    data = archive.gunzipped(data)
    if found := arrays.unpacked(data):
        return arrays.opened(*found, beside)
    if parquet.is_parquet(data):
        return {"": parquet.read(data)}
    if data.startswith(b"PK\x03\x04"):
        return xlsx.read(data)
    unread.refuse_binary(data)
    return _parse(data, notes)


def decoded(data: bytes, notes: list[str]) -> str:
    from bs4 import UnicodeDammit  # slow to import, and not needed for the first paint

    if len(data) < 5 and not data.strip(b"\xef\xbb\xbf\xfe\xff"):
        raise GnnvizError(_EMPTY)
    # Tables have too few words for a statistical guess, which garbles Western names.
    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    content = (found.unicode_markup or "").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in content:
        line = content.count("\n", 0, content.index("\0")) + 1
        raise broken(line, f"a zero byte shows that this is not text. Load {_KNOWN}, as UTF-8.")
    if not content.strip():
        raise GnnvizError(_EMPTY)
    if found.contains_replacement_characters:
        raise GnnvizError("The file is not text, or is in an unknown encoding. Save it as UTF-8.")
    if not str(found.original_encoding).startswith("utf") and (word := _ACCENTED.search(content)):
        notes.append(
            f"The text is not UTF-8, and was read as {found.original_encoding}. "
            f"If {quoted(word[0])} is misspelled, save the file as UTF-8."
        )
    if "```" in content[:1000]:
        content = re.sub(r"(?m)^```\w*[ \t]*$", "", content)
    return content.rstrip("\x1a")


def _parse(data: bytes, notes: list[str]) -> Opened:
    """Try each format at the top, and below a title or remark of a few lines."""
    of_encoding: list[str] = []
    content = decoded(data, of_encoding)
    unread.refuse_text(content)
    if _NESTED_LIST.match(content):
        return {"": replace(delimited.read(_list_rows(content)), may_be_frame=False)}
    start = 0
    for line in range(5):
        head = content[start : start + 2**16]
        for signature, reader in _SIGNATURES:
            if re.match(signature, head, re.DOTALL | re.IGNORECASE):
                if start:
                    notes.append(f"Skipped {counted(line, 'line')} above the graph.")
                if reader in _XML:
                    del content
                    return reader(data)
                notes += of_encoding
                return reader("\n" * line + content[start:])
        if "\n" not in head or headings.is_header(re.split(r"[,;\t]", head[: head.index("\n")])):
            break
        start += head.index("\n") + 1
    notes += of_encoding
    return {"": delimited.read(content)}


def _list_rows(content: str) -> str:
    """A row for each inner list of a matrix or of edges, as Python and NumPy print them."""
    limits.check("edges", content.count("[") + content.count("(") - 1)
    rows = re.findall(r"[\[(]([^\[\]()]*+)[\])]", content)
    return "\n".join(" ".join(row.split()) for row in rows)


def _edginess(found: Opened) -> int:
    return 3 if isinstance(found, Document) else max(map(edge_likeness, found, found.values()))
