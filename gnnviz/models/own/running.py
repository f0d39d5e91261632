"""Running a user's code: it leaves the global generators alone, and its errors name a line."""

import linecache
import random
import re
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.utils.checkpoint import CheckpointFunction

from gnnviz.errors import GnnvizError
from gnnviz.loading.formats.geometric.containers import generators_kept

CPU = torch.device("cpu")
_LONGEST_REASON = 400
_LIBRARIES = (
    *(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parents[2]),
    str(Path(torch.__file__).parents[1]),
    "<",
)
# Packages may lie in several folders, and PyTorch Geometric writes `propagate` to a temporary file.
_NOT_OWN = re.compile("(site|dist)-packages|_propagate_")
# Such code draws from the global generators, so only one thread at a time can run any of it.
_turn = RLock()


@contextmanager
def seeded(seed: int = 0, device: torch.device = CPU) -> Iterator[None]:
    """The global generators start from `seed`, and afterwards are as they were."""
    devices, kind = ([], "cuda") if device.type == "cpu" else ([device], device.type)
    with _turn, generators_kept(), torch.random.fork_rng(devices, bool(devices), device_type=kind):
        torch.default_generator.manual_seed(seed)
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        yield


@contextmanager
def keeping_activations(module: nn.Module) -> Iterator[None]:
    """Checkpointed and reversible layers run as plain ones, which give the same numbers.

    To save memory they free their inputs, and refuse `autograd.grad`. It needs the `seeded` lock.
    """
    function: Any = CheckpointFunction
    reversible = [p for p in module.modules() if hasattr(p, "num_bwd_passes") and not p.disable]
    nested = "apply" in vars(function)
    try:
        function.apply = staticmethod(lambda run, _, *args: run(*args))
        for part in reversible:
            vars(part)["disable"] = True
        yield
    finally:
        if not nested:
            del function.apply
        for part in reversible:
            vars(part)["disable"] = False


def seed_from(generator: torch.Generator) -> int:
    return int(torch.randint(2**31, (), generator=generator))


@contextmanager
def reported(doing: str) -> Iterator[None]:
    """Any error becomes a GnnvizError that begins with `doing`."""
    try:
        yield
    except GnnvizError:
        raise
    except (Exception, SystemExit) as error:
        raise GnnvizError(f"{doing} failed{_place(error)}: {_reason(error)}") from error


def _place(error: BaseException) -> str:
    """The innermost line that the user wrote."""
    frames = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "<", error.lineno))
    own = [f for f in frames if not f[0].startswith(_LIBRARIES) and not _NOT_OWN.search(f[0])]
    if not own:
        return ""
    file, number = own[-1]
    if Path(file).parent.name.startswith("ipykernel_"):  # a cell, whose file's name says nothing
        return f" at `{linecache.getline(file, number or 0).strip()}`"
    return f" in {Path(file).name}, line {number}"


def _reason(error: BaseException) -> str:
    text = " ".join((error.msg if isinstance(error, SyntaxError) else str(error)).split())
    text = f"{type(error).__name__}: {text[:_LONGEST_REASON]}".rstrip(": .")
    return f"{text}."
