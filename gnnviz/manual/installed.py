"""The manual that the app serves. It is built when it is first asked for, and kept in the cache."""

import shutil
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from gnnviz.graphs.disk_cache import cache_folder
from gnnviz.manual.build import build, sources

_building = Lock()  # only readers of the manual wait for it


def manual_folder() -> Path:
    with _building:
        kept = cache_folder() / "manual" / _digest()
        if (kept / "index.html").is_file():
            return kept
        draft = Path(_scratch().name)
        if not (draft / "index.html").is_file():
            build(draft, lambda link: f"../{link}")
            with suppress(OSError):  # the cache may be read-only, or another server may be first
                _keep(draft, kept)
        return draft


def _keep(draft: Path, kept: Path) -> None:
    """Whole or not at all."""
    kept.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=kept.parent) as beside:
        shutil.copytree(draft, copy := Path(beside, kept.name))
        copy.rename(kept)


@cache
def _digest() -> str:
    digest = sha256(version("zensical").encode())
    for file in [*sources().values(), *sorted(Path(__file__).parent.glob("*.py"))]:
        digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory()
