"""The models of Python files. Only a command line names such a file, never a visitor."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from torch import Generator, nn

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.models import BUILT_IN
from gnnviz.models.own.finding import misfit, model_names
from gnnviz.models.own.source import Program, Source, program_of
from gnnviz.models.own.trained import TrainedSpec


@dataclass(frozen=True)
class FileSpec(TrainedSpec):
    """Each version of the code has its own subclass, so their runs are never taken for equal."""

    source: ClassVar[Source]
    defined_as: ClassVar[str]
    _program: ClassVar[Program]

    @classmethod
    def make(cls, features: int, outputs: int) -> nn.Module:  # type: ignore[override]
        if fault := misfit(cls.program(), cls.defined_as):
            raise GnnvizError(fault)
        return cls.program().names[cls.defined_as](features, outputs)

    @classmethod
    def program(cls) -> Program:
        """A worker runs the file only now, where a failure can be told."""
        if not hasattr(cls, "_program"):
            cls._program = program_of(cls.source)
        return cls._program

    @classmethod
    def fault(cls) -> str:
        """What goes wrong with it on a small graph, if anything."""
        ring = Graph.from_edges(8, [(node, (node + 1) % 8) for node in range(8)])
        try:
            cls().build(ring, 4, Generator())
        except GnnvizError as error:
            return str(error)
        return ""

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.source, self.defined_as, self.name, self.title)


_specs: WeakValueDictionary[tuple[Source, str, str], type[FileSpec]] = WeakValueDictionary()


def paths_of(given: Iterable[str]) -> list[Path]:
    """Each file once. A link is not followed yet, since it may be pointed elsewhere."""
    paths = [Path(os.path.expanduser(path)).absolute() for path in given]  # noqa: PTH111
    return list({os.path.realpath(path): path for path in paths}.values())


def names_in(source: Source) -> list[str]:
    return list(model_names(program_of(source)))


def specs_in(
    sources: Sequence[Source], elsewhere: Callable[[Source], list[str]] | None = None
) -> list[type[FileSpec]]:
    """Under names that no built-in model has, and no earlier one of these.

    With `elsewhere`, which gives `names_in` from another process, no file is run in this one.
    """
    found: dict[str, type[FileSpec]] = {}
    for source in sources:
        for defined_as in (elsewhere or names_in)(source):
            name, title = _free_name(defined_as, {*BUILT_IN, *found})
            found[name] = _spec(source, defined_as, name, title)
            if not elsewhere:
                found[name]._program = program_of(source)
    return list(found.values())


def _free_name(defined_as: str, taken: Collection[str]) -> tuple[str, str]:
    plain = FileSpec.named(defined_as).title
    first = f"My {plain}" if plain.lower() in BUILT_IN else plain
    titles = (first + f" {number}" * (number > 1) for number in count(1))
    return next((n, t) for t in titles if (n := t.lower().replace(" ", "-")) not in taken)


def _spec(source: Source, defined_as: str, name: str, title: str) -> type[FileSpec]:
    facts = {"source": source, "defined_as": defined_as, "name": name, "title": title}
    paper = "From " + re.sub(r"[^\w.]+", "-", source.name)  # it is shown as Markdown
    made = type(name, (FileSpec,), facts | {"paper": paper})
    return _specs.setdefault((source, defined_as, name), made)


def _restored(*facts: Any) -> FileSpec:
    return _spec(*facts)()
