"""The line of a user's file at which a weight is made, or a NaN begins."""

import dis
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from gnnviz.models.own.source import PACKAGE


def of_attribute(module: nn.Module, name: str) -> str:
    """As in " (my.py, line 7)": where the innermost of the user's classes sets it."""
    found, owner = "", module
    for step in name.split("."):
        for kind in filter(_is_users, reversed(type(owner).__mro__)):
            if code := getattr(vars(kind).get("__init__"), "__code__", None):
                for done in dis.get_instructions(code):
                    if (done.opname, done.argval) == ("STORE_ATTR", step) and done.positions:
                        found = _spelled(code.co_filename, done.positions.lineno)
        owner = getattr(owner, step, owner)
    return found


def of_first_nan(run: Callable[[], Tensor]) -> str:
    """Of the one that reaches the output. An infinity that is then masked does no harm."""
    with _Origins() as origins:
        output = run()
    return origins.found.get(id(output), (None, ""))[1]


class _Origins(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self.found: dict[int, tuple[Tensor, str]] = {}  # the tensor keeps its id from being reused

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        known = [t for t in tree_leaves((args, kwargs)) if id(t) in self.found and _is_bad(t)]
        result = func(*args, **(kwargs or {}))
        for tensor in filter(_is_bad, tree_leaves(args[:1] if result is None else result)):
            self.found[id(tensor)] = tensor, self.found[id(known[0])][1] if known else _running()
        return result


def _is_bad(value: Any) -> bool:
    dense = isinstance(value, Tensor) and value.layout == torch.strided
    return dense and not nn.parameter.is_lazy(value) and not value.isfinite().all()


def _running() -> str:
    frame = inspect.currentframe()
    while frame:
        home = frame.f_globals.get("__name__", "")
        if home.startswith(PACKAGE) and not home.endswith("_propagate"):
            return _spelled(frame.f_code.co_filename, frame.f_lineno)
        frame = frame.f_back
    return ""


def _is_users(kind: type) -> bool:
    return kind.__module__.startswith(PACKAGE)


def _spelled(path: str, line: int | None) -> str:
    return f" ({Path(path).name}, line {line})"
