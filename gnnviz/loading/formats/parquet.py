"""Parquet tables, through pyarrow, once the declared sizes are known to be within the limits."""

import re
from array import array
from typing import Any

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import listed
from gnnviz.loading.tables.grid import Grid
from gnnviz.loading.values import text
from gnnviz.storage import limits


def is_parquet(data: bytes) -> bool:
    """A text file may start with these four letters too, but no control character follows."""
    return data.startswith(b"PAR1\x15")


def read(data: bytes) -> Grid:
    import pyarrow as pa  # slow to import, and seldom needed
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data), pre_buffer=True)
        about, chunks = file.metadata, _checked_chunks(file)
        leaves = map(about.schema.column, range(about.num_columns))
        # Text stays in its dictionary, where a long cell that recurs is held once.
        words = {leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"}
        words -= {chunk.path_in_schema for chunk in chunks if "DELTA" in "".join(chunk.encodings)}
        file = parquet.ParquetFile(pa.BufferReader(data), metadata=about, read_dictionary=[*words])
        fields = list(file.schema_arrow)
        wanted = [field.name for field in fields if _is_readable(field.type, pa.types)]
        table = file.read(wanted, use_threads=False)
        table.validate(full=True)
        columns = [_cells(column, pa.types) for column in table.columns]
    except GnnvizError:
        raise
    except Exception:  # Arrow and Thrift each have errors of their own
        raise GnnvizError("The Parquet file is damaged or cut short. Save it again.") from None
    if not table.num_rows or not columns:
        raise GnnvizError("The Parquet file holds no rows of text or numbers. Choose another.")
    # pandas' index has no heading, as in its CSV; nor have columns that it only numbered.
    names = [re.sub(r"^__index_level_\d+__$", "", name.strip()) for name in table.column_names]
    order = sorted(range(len(names)), key=lambda place: bool(names[place]))
    headed = not all(name.isdecimal() for name in names)
    columns = [[names[place]] * headed + columns[place] for place in order]
    height = len(columns[0])
    grid = Grid(columns, array("i", range(1, height + 1)), array("i", [len(columns)]) * height)
    if others := [field.name for field in fields if field.name not in table.column_names]:
        grid.notes.append(f"Not read, since they hold nested or binary values: {listed(others)}.")
    return grid


def _checked_chunks(file: Any) -> list[Any]:
    """What the file says of each column in each group of rows."""
    about = file.metadata
    limits.check("columns", about.num_columns)
    limits.check("edges", about.num_rows)
    # Asking about a damaged column aborts the process. Reading no rows of it raises instead.
    next(file.reader.iter_batches(0, range(about.num_row_groups), use_threads=False), None)
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
    limits.check("values", sum(abs(chunk.num_values) for chunk in chunks))
    limits.check("bytes when unpacked", sum(abs(c.total_uncompressed_size) for c in chunks))
    return chunks


def _is_readable(kind: Any, types: Any) -> bool:
    """Single values, or a list of numbers."""
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        return types.is_integer(kind.value_type) or types.is_floating(kind.value_type)
    return not (types.is_nested(kind) or types.is_fixed_size_binary(kind))


def _cells(column: Any, types: Any) -> list[str]:
    cells: list[str] = []
    # One string for each distinct value is quicker to make, and to look up afterwards.
    ids = types.is_integer(column.type) or types.is_string(column.type)
    for chunk in [column.combine_chunks().dictionary_encode()] if ids else column.chunks:
        if types.is_dictionary(chunk.type):
            spelled = [_cell(value) for value in chunk.dictionary.to_pylist()]
            cells += ["" if code is None else spelled[code] for code in chunk.indices.to_pylist()]
        else:
            cells += map(_cell, chunk.to_pylist())
    return cells


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return str(value).replace("None", "nan")
    return (value.decode(errors="replace") if isinstance(value, bytes) else text(value)).strip()
