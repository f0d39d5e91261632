"""See how graph neural networks work. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gnnviz.errors import GnnvizError

if TYPE_CHECKING:
    from gnnviz.library.debugger import diagnose
    from gnnviz.library.result import open_run, train
    from gnnviz.library.watching import watch

__all__ = ["GnnvizError", "diagnose", "open_run", "train", "watch"]

# Loaded on first use, because they import torch and the app's first paint must not wait for it.
_HOMES = {
    "diagnose": "gnnviz.library.debugger",
    "open_run": "gnnviz.library.result",
    "train": "gnnviz.library.result",
    "watch": "gnnviz.library.watching",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gnnviz' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
