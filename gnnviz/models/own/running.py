"""Running a user's code: it leaves the global generators alone, and its errors name a line."""

import random
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock

import numpy as np
import torch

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
    # PyTorch Geometric writes each layer's `propagate` into a temporary file.
    own = [f for f in frames if not f[0].startswith(_LIBRARIES) and "_propagate_" not in f[0]]
    return f" in {Path(own[-1][0]).name}, line {own[-1][1]}" if own else ""


def _reason(error: BaseException) -> str:
    text = " ".join((error.msg if isinstance(error, SyntaxError) else str(error)).split())
    text = f"{type(error).__name__}: {text[:_LONGEST_REASON]}".rstrip(": .")
    return f"{text}."
