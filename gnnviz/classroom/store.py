"""A class's folder: one SQLite file, which holds whatever a student was told is saved."""

import os
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from gnnviz.errors import GnnvizError
from gnnviz.params import quoted

VERSION = 1
FILE, SECRET_FILE, _LOCK_FILE = "class.sqlite", "secret.txt", "server.lock"
FILES = (FILE, f"{FILE}-wal", f"{FILE}-shm", SECRET_FILE, _LOCK_FILE)
_SHORTEST_SECRET = 20
_TABLES = f"""
BEGIN;
CREATE TABLE students (
    id TEXT PRIMARY KEY,  -- a hash of the cookie, so that this file lets nobody pass for them
    number INTEGER NOT NULL, name TEXT NOT NULL
);
CREATE TABLE answers (
    student TEXT, question_key TEXT, lesson TEXT, question TEXT,
    first TEXT, final TEXT, reason TEXT, votes TEXT,  -- JSON, by round
    model TEXT, seen INTEGER, checked INTEGER,
    outcome TEXT, wording TEXT,  -- JSON, and a hash of the conditions and texts that gave it
    PRIMARY KEY (student, question_key)
);
CREATE TABLE graphs (
    student TEXT, key TEXT, name TEXT, edited INTEGER, chosen INTEGER, parcel BLOB,
    PRIMARY KEY (student, key)
);
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT);  -- JSON: the step shown, and each poll
PRAGMA user_version = {VERSION};
COMMIT;
"""

Statement = tuple[str, Sequence[Any]]


class NotSaved(GnnvizError):
    """The disk is full, or gone."""


class Store:
    def __init__(self, folder: Path, serving: bool = True) -> None:
        """Only one server may have a folder, but it can be read meanwhile."""
        self.folder, self._lock = folder, Lock()
        with self._opening():
            if serving:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                (folder / FILE).touch(mode=0o600)
                self._claim = _claimed(folder)
            self._db = sqlite3.connect(folder / FILE, isolation_level=None, check_same_thread=False)
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise GnnvizError(
                    f"The class in {quoted(folder, 200)} has format version {version}, and this "
                    f"gnnviz reads up to {VERSION}. Upgrade gnnviz to open it."
                )
            if not version and (not serving or self.read("SELECT 1 FROM sqlite_master")):
                raise sqlite3.DatabaseError(f"{FILE} is not a class's")
            if serving:
                for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
                    self._db.execute(f"PRAGMA {pragma}")
                if not version:
                    self._db.executescript(_TABLES)
            if self._db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError(f"{FILE} is damaged")

    def secret(self) -> str:
        """The same after a restart, so that the lecturer's open page goes on working."""
        file = self.folder / SECRET_FILE
        with self._opening():
            kept = file.read_text(encoding="ascii", errors="ignore") if file.exists() else ""
            if len(secret := kept.strip()) < _SHORTEST_SECRET or not secret.isalnum():
                file.touch(mode=0o600)
                file.write_text(secret := secrets.token_hex(16), encoding="ascii")
        return secret

    def read(self, query: str, *values: Any) -> list[Any]:
        with self._lock:
            return self._db.execute(query, values).fetchall()

    def write(self, *statements: Statement) -> None:
        """All or none, and on the disk when it returns."""
        with self._lock:
            try:
                # Each statement lets other threads run, so a lone one is not given two more.
                with self._db:
                    if len(statements) > 1:
                        self._db.execute("BEGIN")
                    for statement in statements:
                        self._db.execute(*statement)
            except sqlite3.Error as error:
                raise NotSaved(
                    f"The server could not save this: {error}. Tell the lecturer."
                ) from None

    def wipe_log(self) -> None:
        """SQLite's log would hold deleted rows for a while."""
        self.read("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._db.close()
        if hasattr(self, "_claim"):
            self._claim.close()

    @contextmanager
    def _opening(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            reason = os.strerror(error.errno or 0) if isinstance(error, OSError) else error
            raise GnnvizError(
                f"Cannot keep a class in {quoted(self.folder, 200)}: {reason}. "
                "Choose another folder."
            ) from None


def _claimed(folder: Path) -> sqlite3.Connection:
    """SQLite's lock works on every system, and ends with the process, however that ends."""
    claim = sqlite3.connect(folder / _LOCK_FILE, timeout=1, check_same_thread=False)
    try:
        claim.execute("PRAGMA journal_mode = OFF")
        claim.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError:
        claim.close()
        raise GnnvizError(
            f"Another gnnviz is serving the class in {quoted(folder, 200)}. "
            "Stop it, or choose another folder."
        ) from None
    return claim
