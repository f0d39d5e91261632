"""What run files and links are packed in: a zip of one JSON object and one safetensors file."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from safetensors.numpy import load, save

from gnnviz.errors import GnnvizError
from gnnviz.params import quoted

T = TypeVar("T")

VERSION = 1
MOST_BYTES = 512 * 2**20  # when unpacked
_HEADER, _ARRAYS = "gnnviz.json", "arrays.safetensors"
_HEADER_SHARE = 8  # JSON takes many times its size once it is parsed


class Damaged(Exception):
    """Names the entry that is missing or makes no sense."""


@dataclass(frozen=True)
class Parcel:
    """JSON values and arrays under names such as "graph/edges". Each is checked as it is read."""

    entries: dict[str, Any] = field(default_factory=dict)
    prefix: str = ""

    def __contains__(self, name: str) -> bool:
        return self.prefix + name in self.entries

    def part(self, name: str) -> "Parcel":
        return Parcel(self.entries, f"{self.prefix}{name}/")

    def put(self, entries: Mapping[str, Any]) -> None:
        """None is left out."""
        self.entries.update({self.prefix + k: v for k, v in entries.items() if v is not None})

    def require(self, holds: Any, name: str) -> None:
        if not holds:
            raise Damaged(self.prefix + name)

    def get(self, name: str, kind: type[T]) -> T:
        value: Any = self.entries.get(self.prefix + name)
        self.require(type(value) is kind, name)
        return value

    def texts(self, name: str, count: int | None = None) -> tuple[str, ...]:
        texts = self.get(name, list)
        self.require(count in (None, len(texts)) and all(type(t) is str for t in texts), name)
        return tuple(text if text.isascii() else _encodable(text) for text in texts)

    def floats(self, name: str, *shape: int | None, gaps: bool = False) -> np.ndarray:
        """None in the shape is any length. With `gaps`, NaN may stand for a missing value."""
        array = self.array(name, "f", shape)
        self.require(not (np.isinf(array) if gaps else ~np.isfinite(array)).any(), name)
        return array

    def indices(self, name: str, end: int, *shape: int | None, low: int = 0) -> np.ndarray:
        array = self.array(name, "iu", shape).astype(np.int64)
        self.require(((low <= array) & (array < end)).all(), name)
        return array

    def array(self, name: str, kinds: str, shape: tuple[int | None, ...]) -> np.ndarray:
        array = self.get(name, np.ndarray)
        fits = len(shape) == array.ndim and all(
            wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
        )
        self.require(fits and array.dtype.kind in kinds and array.dtype != np.float16, name)
        return array

    def packed(self, most_bytes: int = MOST_BYTES) -> bytes:
        """Equal parcels give equal bytes."""
        arrays = {k: _narrowed(v) for k, v in self.entries.items() if isinstance(v, np.ndarray)}
        values = {key: value for key, value in self.entries.items() if key not in arrays}
        header = json.dumps({"version": VERSION, **values}, separators=(",", ":"))
        files = {_HEADER: header.encode(), _ARRAYS: save(arrays)}
        _check_size({name: len(content) for name, content in files.items()}, most_bytes, "It")
        level = 9 if len(files[_ARRAYS]) < 2**20 else 1
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, level)
        return out.getvalue()


def is_parcel(data: bytes) -> bool:
    """By the first file's name, so that one that was cut short is known too."""
    return data.startswith(b"PK\x03\x04") and data[30:].startswith(_HEADER.encode())


@contextmanager
def unpacked(data: bytes, noun: str, most_bytes: int = MOST_BYTES) -> Iterator[Parcel]:
    """`noun` begins each refusal, those for entries that are read in the block too."""
    try:
        yield Parcel(_entries(data, noun, most_bytes))
    except Damaged as fault:
        where = f" at {quoted(fault)}" if fault.args else " or cut short"
        raise GnnvizError(f"{noun} is damaged{where}. Get a fresh copy of it.") from None


def _entries(data: bytes, noun: str, most_bytes: int) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            sizes = {name: archive.getinfo(name).file_size for name in (_HEADER, _ARRAYS)}
            _check_size(sizes, most_bytes, noun)
            # Read by the stated size, since a false one would otherwise unpack without end.
            header = json.loads(archive.open(_HEADER).read(sizes[_HEADER] + 1))
            if header["version"] > VERSION:
                raise GnnvizError(
                    f"{noun} has format version {header['version']}, and this gnnviz reads up to "
                    f"{VERSION}. Upgrade gnnviz to open it."
                )
            return header | load(archive.open(_ARRAYS).read(sizes[_ARRAYS] + 1))
    except GnnvizError:
        raise
    except Exception:  # zipfile, zlib, json and safetensors have errors of their own
        raise Damaged from None


def _check_size(sizes: Mapping[str, int], most_bytes: int, noun: str) -> None:
    if sum(sizes.values()) > most_bytes or sizes[_HEADER] > most_bytes // _HEADER_SHARE:
        raise GnnvizError(
            f"{noun} is too large: the limit is {most_bytes >> 20} MB when unpacked, an eighth "
            "of it for text. Use a smaller graph or model."
        )


def _narrowed(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind == "i":
        array = array.astype(np.min_scalar_type(-1 - int(np.abs(array).max(initial=0))))
    return np.asarray(array, order="C")


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
