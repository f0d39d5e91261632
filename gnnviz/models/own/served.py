"""The model files that this server was started with, kept up to date as they are saved."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock

from gnnviz import models
from gnnviz.errors import GnnvizError
from gnnviz.models.own.from_file import FileSpec, specs_in
from gnnviz.models.own.source import Source

_WRITING_SECONDS = 0.1


class Served:
    """The texts are compared, since a time of change misses a second save within its tick."""

    def __init__(self) -> None:
        self.paths: Sequence[Path] = ()
        self.specs: list[type[FileSpec]] = []
        self.fault = ""  # of the files as they are now. The models are then the last that loaded.
        self.changes = 0
        self._read: list[Source] | str = []
        self._version = 0
        self._reloading = Lock()

    def start(self, paths: Sequence[Path]) -> None:
        self.paths, self._read = paths, [*map(Source.read, paths)]
        self._offer(specs_in(self._read))

    def refresh(self, names_in: Callable[[Source], list[str]] | None = None) -> int:
        """How many changes there have been. Nobody waits while another visitor's page reloads."""
        if self._now() != self._read and self._reloading.acquire(blocking=False):
            try:
                self._reload(names_in)
            finally:
                self._reloading.release()
        return self.changes

    def _now(self) -> list[Source] | str:
        try:
            return [*map(Source.read, self.paths)]
        except GnnvizError as error:
            return str(error)

    def _reload(self, names_in: Callable[[Source], list[str]] | None) -> None:
        found = self._now()
        time.sleep(_WRITING_SECONDS)
        if found == self._read or found != self._now():  # an editor is half-way through
            return
        try:
            if isinstance(found, str):
                raise GnnvizError(found)
            self._offer(specs_in(found, names_in))
            self.fault = ""
        except GnnvizError as error:
            self.fault = str(error)
        self._read = found
        self.changes += 1

    def _offer(self, specs: list[type[FileSpec]]) -> None:
        """Runs of the earlier code may stay on show, so their models' titles say what they are."""
        if specs == self.specs:
            return
        for spec in self.specs:
            if spec not in specs:
                spec.title += f" (version {self._version})"
        for spec in specs:
            spec.title = spec.title.partition(" (")[0]
        self.specs, self._version = specs, self._version + 1
        models.offer(specs)


SERVED = Served()
