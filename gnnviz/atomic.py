"""Write a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from gnnviz.errors import GnnvizError
from gnnviz.params import quoted


class InUse(GnnvizError):
    """The folder can be written to, but the file in it cannot be replaced just now."""


def write(path: str | os.PathLike[str], content: bytes) -> None:
    """A crash or a full disk leaves the earlier file as it was."""
    with _explained(path), replacing(Path(path)) as file:
        file.write(content)


def check_writable(path: str | os.PathLike[str]) -> None:
    """For use before long work."""
    with _explained(path), _draft_for(Path(path)) as draft:
        draft.touch(exist_ok=False)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes this path if the block ends well. Raises OSError or InUse."""
    with _draft_for(path) as draft:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        try:
            draft.replace(path)
        except PermissionError:
            raise InUse(
                f"Cannot replace {quoted(path, 200)}: it is in use or read-only. "
                "If it is open in a program such as Excel, close it."
            ) from None


@contextmanager
def _draft_for(path: Path) -> Iterator[Path]:
    if path.is_dir():
        raise IsADirectoryError(0, "It is a folder")
    # Not from tempfile, which ignores the umask, and on Windows hangs in an unwritable folder.
    draft = path.with_name(f".gnnviz-{token_hex(8)}{path.suffix}")
    try:
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _explained(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GnnvizError(
            f"Cannot write {quoted(path, 200)}: {error.strerror}. Choose another place."
        ) from None
