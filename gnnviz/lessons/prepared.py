"""The lessons' checks, runs and trials as `gnnviz fetch` leaves them on disk.

A file is named after all that went into it, in a folder that is named after the code that made
it. So a changed lesson or gnnviz finds nothing, and works its result out as if none were there.
"""

import json
from contextlib import suppress
from functools import cache, lru_cache
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gnnviz.datasets import stored
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.folders import ASSETS
from gnnviz.graphs.disk_cache import cache_folder
from gnnviz.lessons.outcome import Outcome, outcome_from
from gnnviz.lessons.steps import Step

if TYPE_CHECKING:  # these need torch
    from gnnviz.analysis.added_layers import Trained
    from gnnviz.training.checkpoint import Checkpoint
    from gnnviz.training.experiment import Experiment

FORMAT = 1
_LIBRARIES = ("torch", "numpy", "scipy", "scikit-learn", "openTSNE", "networkx")
# Nothing that works out a result can import these.
_WITHOUT_EFFECT = {"app", "classroom", "cli", "library", "publishing", "serving", "session", "ui"}


def folder() -> Path:
    return cache_folder() / f"lessons-{FORMAT}" / _edition()


def path_of(kind: str, *inputs: object) -> Path:
    """The `inputs` are plain values, which their `repr` gives in full."""
    return folder() / f"{blake2b(ascii(inputs).encode(), digest_size=16).hexdigest()}.{kind}"


def encoded(result: Any) -> bytes:
    def listed(value: np.ndarray | np.generic) -> Any:
        return {"values": value.tolist(), "type": value.dtype.name} if value.ndim else value.item()

    return json.dumps(result, default=listed).encode()


def outcome(step: Step) -> Outcome | None:
    with suppress(OSError, ValueError, TypeError):
        return outcome_from(_read(path_of("check", step)))
    return None


def depth_trial(experiment: "Experiment") -> "Trained | None":
    from gnnviz.analysis.added_layers import Trained

    with suppress(OSError, ValueError, TypeError):
        return Trained(*_read(path_of("depth", experiment)))
    return None


def squashing_trial(*trial: object) -> float | None:
    with suppress(OSError, ValueError, TypeError):
        return float(_read(path_of("squashing", *trial)))
    return None


def runs() -> list[Path]:
    return sorted(folder().glob("*.gnnviz"))


def experiment_in(path: Path) -> "Experiment":
    """For a worker."""
    from gnnviz.training import run_file

    return run_file.opened(path.read_bytes()).experiment


def checkpoint(path: Path, task: Task) -> "Checkpoint | None":
    """For a worker: the end of the run in this file, if that is whole and of this very task."""
    from gnnviz.training import run_file

    with suppress(OSError, GnnvizError):
        saved = run_file.opened(path.read_bytes())
        if isinstance(saved, run_file.SavedRun) and stored.digest(saved.task) == stored.digest(
            task
        ):
            return saved.checkpoint
    return None


@lru_cache(maxsize=2000)
def _read(path: Path) -> Any:
    """A file that is missing raises, and so is looked for again."""
    return json.loads(path.read_bytes(), object_hook=lambda a: np.array(a["values"], a["type"]))


@cache
def _edition() -> str:
    package, hashed = Path(__file__).parents[1], blake2b(digest_size=8)
    sources = (
        p for p in package.rglob("*.py") if p.relative_to(package).parts[0] not in _WITHOUT_EFFECT
    )
    for source in [*sorted(sources, key=Path.as_posix), ASSETS / "network" / "example.json.gz"]:
        hashed.update(source.read_bytes())
    for library in _LIBRARIES:
        with suppress(ImportError):
            hashed.update(version(library).encode())
    return hashed.hexdigest()
