"""NumPy's .npy and .npz. Sizes are checked from the headers, and nothing is unpickled."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.storage import limits

MAGIC = npy.MAGIC_PREFIX
_CSR = ("data", "indices", "indptr", "shape")


def read_one(data: bytes) -> np.ndarray | None:
    """None for Python objects."""
    with _undamaged():
        if _count(io.BytesIO(data), len(data)) is None:
            return None
        return _native(np.load(io.BytesIO(data), allow_pickle=False))


def read(data: bytes) -> dict[str, Any]:
    """By name. A sparse matrix is put together from its parts; save_npz's has the name ""."""
    with _undamaged(), np.load(io.BytesIO(data), allow_pickle=False) as file:
        entries, counts = file.zip.infolist(), {}
        limits.check("files", len(entries))
        limits.check("bytes when unpacked", sum(entry.file_size for entry in entries))
        for entry in entries:
            with file.zip.open(entry) as stream:
                counts[entry.filename.removesuffix(".npy")] = _count(stream, entry.file_size)
        limits.check("values", sum(filter(None, counts.values())))
        pickled = [name for name, count in counts.items() if count is None]
        if {"format", "shape", "data"} <= counts.keys() and not pickled:
            _shape(file["shape"])
            return {"": checked(sparse.load_npz(io.BytesIO(data)))}
        found = {name: _native(file[name]) for name in counts if name not in pickled}
        for name in list(found):
            match = re.fullmatch(r"(.*)([._])indptr", name)
            if match and all(match[1] + match[2] + part in found for part in _CSR):
                *parts, shape = (found.pop(match[1] + match[2] + part) for part in _CSR)
                found[match[1]] = checked(sparse.csr_array(tuple(parts), shape=_shape(shape)))
        return found | dict.fromkeys(pickled)


def checked(matrix: Any) -> sparse.csr_array:
    """SciPy trusts a matrix's indices, and would crash on those of a damaged file."""
    if hasattr(matrix, "check_format"):
        if (np.diff(matrix.indptr) < 0).any():
            raise ValueError
        matrix.check_format(full_check=True)
    return sparse.csr_array(matrix)


def _shape(shape: np.ndarray) -> tuple[int, int]:
    rows, columns = shape.tolist()
    limits.check("nodes", max(rows, columns))
    return rows, columns


def _count(stream: IO[bytes], size: int) -> int | None:
    """How many values the header declares, or None for Python objects."""
    first = npy.read_magic(stream) == (1, 0)
    shape, _, kind = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(stream)
    if kind.hasobject:
        return None
    limits.check("values", count := math.prod(max(1, length) for length in shape))
    if min(shape, default=0) < 0 or math.prod(shape) * kind.itemsize > size:
        raise ValueError
    return count


def _native(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "S":
        return np.strings.decode(values, errors="replace")
    if values.dtype.kind == "f" and values.itemsize not in (4, 8):  # SciPy has no halves
        return values.astype(np.float32 if values.itemsize < 4 else float)
    return values.astype(values.dtype.newbyteorder("="), copy=False)


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except GnnvizError:
        raise
    except Exception:  # zipfile, zlib, NumPy and SciPy each have errors of their own
        raise GnnvizError("The NumPy file is damaged or cut short. Save it again.") from None
