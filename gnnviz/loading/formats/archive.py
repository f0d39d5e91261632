"""The files in a zip. Nothing is written to disk, so their paths are only names."""

import gzip
import io
import zipfile
import zlib
from pathlib import PurePosixPath

from gnnviz.errors import GnnvizError
from gnnviz.loading.formats import unread
from gnnviz.storage import limits

_DAMAGED = "The zip is damaged, cut short or locked with a password. Pack it again."
_BYTES = "bytes when unpacked"
_LITTER = ("thumbs.db", "desktop.ini")


def is_collection(data: bytes) -> bool:
    """Whether this is a zip other than a workbook. A damaged one is told by its first file."""
    if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return False
    return b"[Content_Types].xml" not in data[:200] and not (
        b"[Content_Types].xml" in data and b"xl/workbook" in data
    )


def files(data: bytes) -> dict[str, bytes]:
    """By path, without folders' own entries and what operating systems leave in them."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = archive.infolist()
            limits.check("files", len(entries))
            limits.check(_BYTES, sum(entry.file_size for entry in entries))
            unread.refuse_zip(archive.namelist())
            paths = {entry.filename.replace("\\", "/"): entry for entry in entries}
            return {path: archive.read(entry) for path, entry in paths.items() if _is_meant(path)}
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
