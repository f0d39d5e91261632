"""Excel workbooks, through openpyxl."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any
from xml.parsers import expat

from gnnviz.errors import GnnvizError
from gnnviz.loading.formats import unread
from gnnviz.loading.formats.xmlwalk import guarded_parser
from gnnviz.loading.tables.grid import Grid, Row, collect
from gnnviz.loading.values import text
from gnnviz.params import counted
from gnnviz.storage import limits

_EXCEL_ROWS = 2**20
_ERRORS = {"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}


def read(data: bytes) -> dict[str, Grid]:
    """The visible sheets that hold anything, by name."""
    import openpyxl  # slow to import, and seldom needed

    try:
        _inspect(zipfile.ZipFile(io.BytesIO(data)))
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        budget = [0]
        sheets = {}
        for sheet in book.worksheets:
            errors: list[str] = []
            rows = list(_rows(sheet, budget, errors)) if sheet.sheet_state == "visible" else []
            if rows:
                sheets[sheet.title] = replace(collect(rows), may_be_frame=True)
            if rows and errors:
                sheets[sheet.title].notes.append(
                    f"Read {counted(len(errors), 'error cell')} as empty, such as {errors[0]}."
                )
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
    unread.refuse_zip(archive.namelist())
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


def _rows(sheet: Any, budget: list[int], errors: list[str]) -> Iterator[Row]:
    sheet.reset_dimensions()  # the declared ones are often wrong
    for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
        budget[0] += len(row) or 10
        limits.check("values", budget[0])
        if line > _EXCEL_ROWS:
            raise ValueError
        if row.count(None) < len(row):
            cells = list(map(text, row))
            if not _ERRORS.isdisjoint(cells):
                errors += [f"{cell} in row {line}" for cell in cells if cell in _ERRORS]
                cells = ["" if cell in _ERRORS else cell for cell in cells]
            if "".join(cells).strip():
                yield line, cells
