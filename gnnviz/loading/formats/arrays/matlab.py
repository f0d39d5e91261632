"""MATLAB's .mat, up to version 7, through SciPy. Only matrices of numbers are read."""

import io
import math
import re
import struct
import warnings
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.loading.formats.arrays.npz import checked
from gnnviz.storage import limits

_HEADER = 128
_MATRIX, _COMPRESSED = 14, 15  # types of element
_NUMBERS = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13}
_SPARSE, _DENSE, _COMPLEX = 5, range(6, 16), 0x800  # classes of matrix, and a flag


def is_matlab(data: bytes) -> bool:
    return data[124:_HEADER] in (b"\0\1IM", b"\1\0MI")


def read(data: bytes) -> dict[str, Any]:
    """By name. Cells, structs and text are None."""
    from scipy.io import loadmat  # slow to import, and seldom needed

    order = "<" if data[126:_HEADER] == b"IM" else ">"
    try:
        plain, others, values = [data[:_HEADER]], [], 0
        for variable in _variables(data, order):
            name, count = _inspected(variable, order)
            if count is None:
                others.append(name)
            else:
                limits.check("values", values := values + count)
                plain.append(variable)
        with warnings.catch_warnings(action="ignore"):  # of names that recur
            found = loadmat(io.BytesIO(b"".join(plain)), spmatrix=False)
        return dict.fromkeys(filter(None, others)) | {
            name: _native(value) for name, value in found.items() if not name.startswith("__")
        }
    except GnnvizError:
        raise
    except Exception:  # struct, zlib and SciPy each have errors of their own
        raise GnnvizError("The MATLAB file is damaged or cut short. Save it again.") from None


def _native(value: Any) -> Any:
    if sparse.issparse(value):
        return checked(value)
    return np.asarray(value, dtype=value.dtype.newbyteorder("="))


def _variables(data: bytes, order: str) -> Iterator[bytes]:
    """Each is unpacked only once its declared size is known to be within the limit."""
    start, unpacked, count = _HEADER, 0, 0
    while start < len(data):
        kind, size = struct.unpack_from(f"{order}II", data, start)
        variable, start = data[start : start + 8 + size], start + 8 + size
        limits.check("columns", count := count + 1)
        if kind == _COMPRESSED:
            stream = zlib.decompressobj()
            tag = stream.decompress(variable[8:], 8)
            kind, size = struct.unpack(f"{order}II", tag)
            limits.check("bytes when unpacked", unpacked := unpacked + size)
            # One byte more, so that zlib reaches its checksum.
            variable = tag + stream.decompress(stream.unconsumed_tail, size + 1)
            if not stream.eof:
                raise ValueError
        if kind != _MATRIX or len(variable) != 8 + size:
            raise ValueError
        yield variable


def _inspected(variable: bytes, order: str) -> tuple[str, int | None]:
    """The name, and how many numbers it holds. SciPy can crash on tags that it does not expect."""
    parts, start = list[tuple[int, memoryview]](), 8
    while start < len(variable) and len(parts) < 7:
        kind, size = struct.unpack_from(f"{order}II", variable, start)
        begin, end = start + 8, start + 8 + size + -size % 8
        if kind >> 16:  # a small element shares eight bytes with its tag
            kind, size, begin, end = kind & 0xFFFF, kind >> 16, start + 4, start + 8
        if begin + size > min(end, len(variable)):
            raise ValueError
        parts.append((kind, memoryview(variable)[begin : begin + size]))
        start = end
    flags, _ = struct.unpack(f"{order}II", parts[0][1])
    name = re.sub(r"\W", "", bytes(parts[2][1][:64]).decode("latin-1"))
    if flags & _COMPLEX or flags & 0xFF not in (_SPARSE, *_DENSE):
        return name, None
    is_sparse = flags & 0xFF == _SPARSE
    if len(parts) != (6 if is_sparse else 4) or not {kind for kind, _ in parts[3:]} <= _NUMBERS:
        raise ValueError
    shape = np.frombuffer(parts[1][1][:128], f"{order}u4").tolist()
    if is_sparse:
        limits.check("nodes", max(shape))
    return name, len(parts[3][1]) // 4 if is_sparse else math.prod(shape)
