"""Arrays that took long to compute, kept between runs. Losing them only costs time."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_dir

from gnnviz import atomic

SIZE_LIMIT = 1_000_000_000  # bytes
WORTH_KEEPING = 0.5  # seconds

Arrays = tuple[np.ndarray, ...]


def cache_folder() -> Path:
    return Path(os.environ.get("GNNVIZ_CACHE") or user_cache_dir("gnnviz")).expanduser()


def remembered(key: str, compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` returns. `key` becomes a file name, and must cover all that it depends on."""
    folder = cache_folder() / "arrays-1"
    path = folder / f"{key}.npz"
    # A damaged archive raises errors of many kinds, and the remedy for all is to compute anew.
    with suppress(Exception):
        return _read(path)
    started = time.perf_counter()
    arrays = compute()
    if time.perf_counter() - started >= WORTH_KEEPING:
        with suppress(OSError, atomic.InUse):
            _write(path, arrays)
            _drop_least_used(folder)
    return arrays


def _read(path: Path) -> Arrays:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        arrays = tuple(archive[f"arr_{index}"] for index in range(archive["count"]))
    with suppress(OSError):
        path.touch()
    return arrays


def _write(path: Path, arrays: Arrays) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic.replacing(path) as file:
        np.savez(file, *arrays, count=len(arrays))


def _drop_least_used(folder: Path) -> None:
    total = 0
    for path in sorted(folder.rglob("*.npz"), key=lambda path: -path.stat().st_mtime):
        total += path.stat().st_size
        if total > SIZE_LIMIT:
            path.unlink()
