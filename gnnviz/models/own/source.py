"""One version of a user's Python file and of those beside it that it imports, and running it."""

import ast
import builtins
import io
import linecache
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import decode_source
from itertools import accumulate, count
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from gnnviz.errors import GnnvizError
from gnnviz.models.own import script
from gnnviz.models.own.running import reported, seeded
from gnnviz.params import quoted

PACKAGE = "_model_file_"  # begins the name of every module that is run here
_MAIN = "_main"
_numbers = count(1)


@dataclass(frozen=True)
class Source:
    """The text itself, so that it runs alike after the next save, and on another machine."""

    path: str
    files: tuple[tuple[str, str, bytes], ...]  # a module's name, its path and its text

    @classmethod
    def read(cls, path: Path) -> "Source":
        if path.suffix == ".ipynb":
            raise GnnvizError(f"{path.name} is a notebook. Copy the model into a .py file.")
        try:
            files = {_MAIN: (str(path), path.read_bytes())}
            waiting = list(script.imports(files[_MAIN][1], ""))
            while waiting:
                for name in accumulate(waiting.pop().split("."), "{}.{}".format):
                    if name not in files and (file := _beside(path, name)):
                        files[name] = str(file), (text := file.read_bytes())
                        package = name if file.stem == "__init__" else name.rpartition(".")[0]
                        waiting += script.imports(text, package)
        except OSError as error:
            named = quoted(error.filename or path, 200)
            raise GnnvizError(f"Cannot read {named}: {error.strerror}.") from None
        return cls(str(path), tuple((name, *files[name]) for name in sorted(files)))

    @property
    def name(self) -> str:
        return Path(self.path).name

    @property
    def version(self) -> str:
        """The same wherever the files are kept."""
        texts = repr([(name, text) for name, _, text in self.files])
        return blake2b(texts.encode(), digest_size=6).hexdigest()


class Program:
    """A source that has been run, as a package of its own which goes when this does.

    So no bytecode is kept, two versions can live side by side, and a user's `utils.py` hides
    nobody else's.
    """

    def __init__(self, source: Source) -> None:
        self.source, package = source, f"{PACKAGE}{next(_numbers)}_"
        loader = _loaders[package] = _Loader(package, source)
        weakref.finalize(self, _forget, package).atexit = False
        with seeded(), _as_a_script(source.path), reported("Loading the model file"):
            if _FINDER not in sys.meta_path:
                sys.meta_path.append(_FINDER)
            self.names = vars(import_module(f"{package}.{_MAIN}"))
        self.tree, self.training_line = loader.trees[_MAIN]


_programs: weakref.WeakValueDictionary[Source, Program] = weakref.WeakValueDictionary()


@lru_cache(2)  # a worker holds on to nothing else between its jobs
def program_of(source: Source) -> Program:
    return _programs.get(source) or _programs.setdefault(source, Program(source))


def _beside(path: Path, name: str) -> Path | None:
    """gnnviz and its libraries stay themselves, even if their checkouts are in that folder."""
    stem = path.parent.joinpath(*name.split("."))
    if name.partition(".")[0] not in ("gnnviz", "torch", "torch_geometric"):
        for file in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
            if file.is_file():
                return file
    return None


@contextmanager
def _as_a_script(path: str) -> Iterator[None]:
    """It is given no arguments and no input."""
    before, dtype = (sys.argv, sys.stdin), torch.get_default_dtype()
    sys.argv, sys.stdin = [path], io.StringIO()
    try:
        with torch.enable_grad():
            yield
    finally:
        sys.argv, sys.stdin = before
        torch.set_default_dtype(dtype)


class _Loader(Loader):
    def __init__(self, package: str, source: Source) -> None:
        self.package = package
        self.files = {name: (path, text) for name, path, text in source.files}
        self.trees: dict[str, tuple[ast.Module, int | None]] = {}

    def spec_of(self, fullname: str) -> ModuleSpec | None:
        if (name := fullname.partition(".")[2]) and not self._holds(name):
            return None
        folder = name not in self.files or Path(self.files[name][0]).stem == "__init__"
        return ModuleSpec(fullname, self, is_package=folder)

    def exec_module(self, module: ModuleType) -> None:
        if (name := module.__name__.partition(".")[2]) not in self.files:
            return
        path, text = self.files[name]
        self.trees[name] = script.without_training(ast.parse(text, path))
        # PyTorch Geometric reads a layer's source, and must get this version's.
        linecache.cache[path] = len(text), None, decode_source(text).splitlines(True), path
        given = vars(builtins) | {"__import__": self._import}
        vars(module).update(__file__=path, __builtins__=given)
        exec(compile(self.trees[name][0], path, "exec", dont_inherit=True), vars(module))

    def _holds(self, name: str) -> bool:
        return any(f"{own}.".startswith(f"{name}.") for own in self.files)

    def _import(
        self, name: str, scope: Any = None, local: Any = None, names: Any = (), level: int = 0
    ) -> ModuleType:
        if not level and self._holds(name.partition(".")[0]):
            scope, level = {"__package__": self.package}, 1
        return builtins.__import__(name, scope, local, names, level)


class _Finder(MetaPathFinder):
    def find_spec(self, fullname: str, *_: Any, **__: Any) -> ModuleSpec | None:
        loader = _loaders.get(fullname.partition(".")[0])
        return loader.spec_of(fullname) if loader else None


_FINDER = _Finder()
_loaders: dict[str, _Loader] = {}  # by package


def _forget(package: str) -> None:
    """With the modules that PyTorch Geometric has made for its layers, which begin alike."""
    del _loaders[package]
    for name in list(sys.modules):
        if name.startswith(package):
            del sys.modules[name]
