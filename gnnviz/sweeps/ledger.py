"""A sweep's CSV file, which is also what it resumes from."""

import csv
import io
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from gnnviz import atomic
from gnnviz.errors import GnnvizError
from gnnviz.loading.sources import FilePath, content
from gnnviz.params import quoted
from gnnviz.storage import sheet
from gnnviz.sweeps.plan import Row

_FIRST = ["data", "model", "setting", "value", "seed", "error"]


class Ledger:
    """Rows by their trials' keys. Those of other sweeps stay in the file.

    While another program holds the file, the rows go to a second one beside it.
    """

    def __init__(self, path: FilePath, tell: Callable[[str], None]) -> None:
        atomic.check_writable(path)
        self.path, self._tell = path, tell
        self._pending = Path(f"{Path(path)}.pending")
        self.rows = _read(path) | _read(self._pending)

    def is_done(self, key: str) -> bool:
        return key in self.rows and not self.rows[key]["error"]

    def add(self, key: str, row: Row) -> None:
        self.rows[key] = row | {"key": key}
        try:
            self._save()
        except atomic.InUse as error:
            if not self._pending.exists():
                self._tell(f"{error} The runs go on, and no result is lost.")
            atomic.write(self._pending, table(self.rows.values()))

    def finish(self) -> None:
        """Bring the file up to date, or say how to."""
        try:
            if self._pending.exists():
                self._save()
        except atomic.InUse as error:
            raise GnnvizError(
                f"{error} Then give the command again, which brings in the results from "
                f"{quoted(self._pending, 200)}."
            ) from None

    def _save(self) -> None:
        atomic.write(self.path, table(self.rows.values()))
        with suppress(OSError):
            self._pending.unlink()


def table(rows: Iterable[Row]) -> bytes:
    rows = list(rows)
    names = sorted(dict.fromkeys(name for row in rows for name in row), key="key".__eq__)
    return sheet.written([names, *([row.get(name, "") for name in names] for row in rows)])


def _read(path: FilePath) -> dict[str, Row]:
    if not Path(path).exists():
        return {}
    lines = csv.DictReader(io.StringIO(content(path).decode("utf-8-sig", "replace"), newline=""))
    try:
        rows, names = list(lines), list(lines.fieldnames or _FIRST)
    except csv.Error:
        rows, names = [], []
    whole = all(row.get("key") and None not in (*row, *row.values()) for row in rows)
    if names[: len(_FIRST)] != _FIRST or not whole:
        raise GnnvizError(
            f"{quoted(path, 200)} is not as a sweep left it, so it was not touched. "
            "Choose another --out."
        )
    return {row["key"]: {k: _value(cell) for k, cell in row.items()} for row in rows}


def _value(cell: str) -> str | float:
    """Negative numbers become numbers again, or they would be guarded as text when rewritten."""
    if cell.startswith("-") and cell[1:2].isdigit():
        return float(cell)
    return cell.removeprefix("'")
