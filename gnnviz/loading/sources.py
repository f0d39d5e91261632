"""What the command and the library accept as data. The app never opens a path through this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from os.path import exists, isdir
from pathlib import Path
from typing import Any

from gnnviz import datasets
from gnnviz.datasets.task import Progress, Task
from gnnviz.errors import GnnvizError
from gnnviz.loading.document import AUTOMATIC, Choices, Doubt
from gnnviz.loading.formats import archive
from gnnviz.loading.imported import Imported, import_file, import_object
from gnnviz.params import quoted
from gnnviz.storage.limits import check

FilePath = str | PathLike[str]
NodeTables = FilePath | Sequence[FilePath] | None


@dataclass(frozen=True)
class Source:
    """A graph file and its node table, kept so that they can be read again with other choices."""

    data: bytes
    filename: str = ""
    nodes: bytes | None = None
    nodes_filename: str = ""
    choices: Choices = AUTOMATIC
    more: tuple[tuple[str, bytes], ...] = ()  # further node tables, with their names

    def load(self, as_given: bool = False) -> Imported:
        return import_file(
            self.data,
            self.filename,
            self.nodes,
            self.nodes_filename,
            self.choices,
            as_given,
            self.more,
        )


def task_of(
    data: Any,
    nodes: NodeTables = None,
    choices: Choices = AUTOMATIC,
    progress: Progress | None = None,
    *,
    as_given: bool = False,
    doubted: Callable[[Doubt], object] = lambda _: None,
) -> tuple[str, Task, tuple[str, ...]]:
    """A label, the task, and notes on what was assumed: from a name, a path or a graph object.

    `as_given` makes up no classes and no split, and leaves out targets that it cannot use.
    """
    if name := data_set_named(data, with_file_options=nodes is not None or choices != AUTOMATIC):
        licence = datasets.DATASETS[name].licence
        return name, datasets.load(name, progress), (licence,) * bool(licence)
    if isinstance(data, str | PathLike):
        # Never a data set's name, whose presets would then apply to the file.
        label = str(Path(data).absolute())
        imported = read_source(data, nodes, choices).load(as_given)
    elif nodes is not None:
        raise GnnvizError("A node table goes with a file. Put its columns on the graph's nodes.")
    else:
        label, imported = type(data).__name__, import_object(data, choices, as_given)
    for doubt in imported.receipt.doubts:
        doubted(doubt)
    return label, imported.task, imported.receipt.notes


def data_set_named(data: Any, with_file_options: bool) -> str | None:
    """The data set that `data` names, or None if it is a file or an object. A name comes first."""
    if not isinstance(data, str):
        return None
    try:
        name = datasets.find(data).name
    except GnnvizError:
        if exists(data):  # noqa: PTH110 (Path.exists raises on a very long name)
            return None
        raise GnnvizError(
            f"{quoted(data)} is neither a file nor a data set. Give a file's path, or choose "
            f"from: {', '.join(datasets.DATASETS)}."
        ) from None
    if with_file_options:
        raise GnnvizError(
            f"{name} is a data set, which takes no node table or columns. "
            f"For a file of that name, write ./{name}."
        )
    return name


def read_source(path: FilePath, nodes: NodeTables, choices: Choices) -> Source:
    paths = [nodes] if isinstance(nodes, str | PathLike) else nodes or ()
    tables = [(Path(each).name, content(each)) for each in paths]
    table_name, table = tables[0] if tables else ("", None)
    return Source(
        _file_or_folder(path),
        Path(path).absolute().name,
        table,
        table_name,
        choices,
        (*tables[1:],),
    )


def _file_or_folder(path: FilePath) -> bytes:
    try:
        return archive.packed(Path(path)) if isdir(path) else content(path)  # noqa: PTH112
    except OSError as error:
        raise GnnvizError(f"Cannot read {quoted(error.filename, 200)}: {error.strerror}.") from None


def content(path: FilePath) -> bytes:
    try:
        check("bytes when unpacked", Path(path).stat().st_size)
        return Path(path).read_bytes()
    except OSError as error:
        raise GnnvizError(f"Cannot read {quoted(path, 200)}: {error.strerror}.") from None
