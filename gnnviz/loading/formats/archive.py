"""The files in a zip. Nothing is written to disk, so their paths are only names."""

import gzip
import io
import os
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from gnnviz.errors import GnnvizError, about
from gnnviz.loading.formats import unread
from gnnviz.storage import limits

_DAMAGED = "The zip is damaged, cut short or locked with a password. Pack it again."
_BYTES = "bytes when unpacked"
_LITTER = ("thumbs.db", "desktop.ini")


def is_folder(data: bytes) -> bool:
    """Whether this is a zip other than a workbook or an .npz."""
    if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return False
    return not (is_npz(data) or "[Content_Types].xml" in _names(data))


def is_npz(data: bytes) -> bool:
    found = _names(data) if data.startswith(b"PK\x03\x04") else []
    return bool(found) and all(name.endswith(".npy") and "/" not in name for name in found)


def _names(data: bytes) -> list[str]:
    """Of a damaged zip, only the first file's."""
    try:
        return zipfile.ZipFile(io.BytesIO(data)).namelist()
    except Exception:
        return [data[30 : 30 + int.from_bytes(data[26:28], "little")].decode("latin-1")]


def packed(folder: Path) -> bytes:
    """A folder as a zip, so that both are read alike. PyTorch Geometric's cache is left out."""
    found, size = [], 0
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if _is_meant(name) and name != "processed")
        for file in (Path(parent, name) for name in sorted(names) if _is_meant(name)):
            if file.is_file():
                found.append(file)
                limits.check("files", len(found))
                limits.check(_BYTES, size := size + file.stat().st_size)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for file in found:
            archive.writestr(
                zipfile.ZipInfo(file.relative_to(folder).as_posix()), file.read_bytes()
            )
    return stream.getvalue()


def files(data: bytes) -> dict[str, bytes]:
    """By path, without folders' own entries and what operating systems leave in them.

    Gzipped files are unpacked too, and all share one limit.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = archive.infolist()
            limits.check("files", len(entries))
            limits.check(_BYTES, sum(entry.file_size for entry in entries))
            unread.refuse_zip(archive.namelist())
            paths = {entry.filename.replace("\\", "/"): entry for entry in entries}
            found, spent = {}, 0
            for path in filter(_is_meant, paths):
                with about(path):
                    found[path] = gunzipped(archive.read(paths[path]), spent)
                spent += len(found[path])
            return found
    except GnnvizError:
        raise
    except Exception:  # zipfile and each decompressor have errors of their own
        raise GnnvizError(_DAMAGED) from None


def gunzipped(data: bytes, spent: int = 0) -> bytes:
    """`spent` bytes of the limit have gone to other files."""
    limits.check(_BYTES, spent + len(data))
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            # Seeking unpacks without keeping, so a bomb is refused before it takes any memory.
            limits.check(_BYTES, spent + stream.seek(limits.LIMITS[_BYTES] + 1))
            stream.seek(0)
            return stream.read()
    except (OSError, EOFError, zlib.error):
        raise GnnvizError("The gzip file is damaged or cut short. Fetch it again.") from None


def _is_meant(path: str) -> bool:
    parts = PurePosixPath(path.lower()).parts
    hidden = any(part.startswith((".", "__macosx", "~$")) for part in parts)
    return bool(parts) and not (hidden or path.endswith("/") or parts[-1] in _LITTER)
