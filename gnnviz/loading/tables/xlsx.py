"""Excel workbooks, through openpyxl."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from xml.parsers import expat

from gnnviz.errors import GnnvizError
from gnnviz.loading.formats.xmlwalk import guarded_parser
from gnnviz.loading.tables.grid import Grid, Row, collect
from gnnviz.loading.values import text
from gnnviz.storage import limits

_EXCEL_ROWS = 2**20


def read(data: bytes) -> dict[str, Grid]:
    """The visible sheets that hold anything, by name."""
    import openpyxl  # slow to import, and seldom needed

    try:
        _inspect(zipfile.ZipFile(io.BytesIO(data)))
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        budget = [0]
        sheets = {}
        for sheet in book.worksheets:
            rows = list(_rows(sheet, budget)) if sheet.sheet_state == "visible" else []
            if rows:
                sheets[sheet.title] = collect(rows)
    except GnnvizError:
        raise
    except Exception:  # zipfile, zlib, expat and openpyxl each have errors of their own
        raise GnnvizError("The workbook is damaged. Save it again, as xlsx or CSV.") from None
    if not sheets:
        raise GnnvizError("The workbook is empty. Choose another file.")
    return sheets


def _inspect(archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    limits.check("bytes when unpacked", sum(member.file_size for member in members))
    if "[Content_Types].xml" not in archive.namelist():
        raise GnnvizError("This zip archive is not an xlsx workbook. Unpack it, and load one file.")
    for member in members:
        # Entities are declared before the first element, so only that far needs reading.
        parser, tags = guarded_parser(), set[str]()
        parser.StartElementHandler = lambda tag, _, tags=tags: tags.add(tag)
        with archive.open(member) as stream, suppress(expat.ExpatError):
            size = 2**10
            while not tags and (chunk := stream.read(size)):
                parser.Parse(chunk)
                size *= 2


def _rows(sheet: Any, budget: list[int]) -> Iterator[Row]:
    sheet.reset_dimensions()  # the declared ones are often wrong
    for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
        budget[0] += len(row) or 10
        limits.check("values", budget[0])
        if line > _EXCEL_ROWS:
            raise ValueError
        if row.count(None) < len(row):
            cells = list(map(text, row))
            if "".join(cells).strip():
                yield line, cells
