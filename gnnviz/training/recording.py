"""The run of a user's own model, without the model: its weights, and what they gave."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Generator

from gnnviz.convergence.monitor.checks import Checks
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.models.own.spec import OwnSpec
from gnnviz.models.parts.spec import OUTPUT_LAYER, Model
from gnnviz.storage.parcel import Parcel
from gnnviz.training import stored_checks
from gnnviz.training.experiment import Experiment
from gnnviz.training.logged import LOGGED, LoggedRun
from gnnviz.training.objective import Scores
from gnnviz.training.run import Ending, Run
from gnnviz.training.snapshots import Arrays, Recorded

PART = "recording"  # of a run file
VERSION = 1
_MOST_EPOCHS = 1000
_LAYER = re.compile(f"{OUTPUT_LAYER}|Graph vector|Hidden layer [0-9]{{1,6}}")


@dataclass(frozen=True)
class RecordedSpec(OwnSpec):
    paper = "From a run file"
    summary = "The file holds what this model gave, but not the model."
    binary: ClassVar[bool]  # whether the model gave one logit for two classes
    needs_model: ClassVar[str] = (
        "This needs the live model, and a run file holds no code. Call show() where the model was "
        "trained, or serve it with gnnviz --model-file."
    )

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        raise GnnvizError(self.needs_model)


class CheckedSpec(RecordedSpec):
    """One whose fixed point was checked as it trained."""


@dataclass(frozen=True, eq=False)
class Recording:
    experiment: Experiment
    task: Task
    history: list[dict[str, Scores]]
    snapshots: dict[int, Recorded]
    best_epoch: int
    seconds: float
    parameters: int
    checks: Checks

    def resumed(self) -> LoggedRun:
        run = LoggedRun(self.experiment, self.task)
        run.history, run.snapshots.by_epoch = self.history[:], dict(self.snapshots)
        run.best_epoch, run.train_seconds = self.best_epoch, self.seconds
        run.weight_count, run.checks = self.parameters, self.checks
        if not self.experiment.model.watched and run.epoch < self.experiment.training.epochs:
            run.ending = Ending.STOPPED_EARLY
        return run


def store(run: Run, snapshots: Mapping[int, Recorded], binary: bool, parcel: Parcel) -> None:
    parcel.put(
        {
            "version": VERSION,
            "title": run.experiment.model.title,
            "watched": run.experiment.model.watched,
            "binary": binary,
            "settings": run.experiment.settings(),
            "history": run.history[:],
            "snapshots": sorted(snapshots),
            "best_epoch": run.best_epoch,
            "seconds": float(run.train_seconds),
            "parameters": run.parameters,
        }
    )
    if isinstance(run, LoggedRun) and run.checks.by_epoch:
        stored_checks.store(run.checks, parcel.part("checks"))
    for epoch, kept in snapshots.items():
        own = parcel.part(f"epoch {epoch}")
        own.put({"measures": list(kept.measures)})
        for name, arrays in {"weights": kept, "layers": kept.layers, **kept.measures}.items():
            # A parcel narrows whole numbers, and a model's own must come back as they were.
            own.put({name: list(arrays), f"{name} types": [a.dtype.name for a in arrays.values()]})
            own.part(name).put({str(place): a for place, a in enumerate(arrays.values())})


def restore(parcel: Parcel, data: str, task: Task) -> Recording:
    if (version := parcel.get("version", int)) > VERSION:
        raise GnnvizError(
            f"The run file holds a recording of version {version}, and this gnnviz reads up to "
            f"{VERSION}. Upgrade gnnviz to open it."
        )
    watched, checked = parcel.get("watched", bool), "checks/version" in parcel
    parcel.require(watched or not checked, "checks")
    spec = (CheckedSpec if checked else RecordedSpec).named(
        parcel.get("title", str), watched=watched, binary=parcel.get("binary", bool)
    )
    experiment = Experiment.of("", spec, parcel.get("settings", dict))
    history, epochs = parcel.get("history", list), parcel.get("snapshots", list)
    parcel.require(history and all(map(is_scores, history)), "history")
    known = all(type(epoch) is int and 0 <= epoch < len(history) for epoch in epochs)
    parcel.require(known and len(epochs) <= _MOST_EPOCHS, "snapshots")
    parcel.require((best := parcel.get("best_epoch", int)) in epochs, "best_epoch")
    parcel.require(0 <= (seconds := parcel.get("seconds", float)) < math.inf, "seconds")
    found = Recording(
        Experiment(data, experiment.model, experiment.training, experiment.seed),
        task,
        history,
        {epoch: _recorded(parcel.part(f"epoch {epoch}")) for epoch in epochs},
        best,
        seconds,
        parcel.get("parameters", int),
        stored_checks.restore(parcel.part("checks"), len(history) - 1, task.graph.node_count)
        if checked
        else Checks(),
    )
    _check_fit(found, parcel)
    return found


def is_scores(row: Any) -> bool:
    return isinstance(row, dict) and all(
        isinstance(scores, dict) and all(type(s) is float for s in scores.values())
        for scores in row.values()
    )


def _recorded(parcel: Parcel) -> Recorded:
    def arrays(kind: str) -> Arrays:
        names, part = parcel.texts(kind), parcel.part(kind)
        found = [part.get(str(place), np.ndarray) for place in range(len(names))]
        types = parcel.texts(f"{kind} types", len(names))
        widened = (
            a.astype(t) if re.fullmatch("int(16|32|64)", t) else a
            for a, t in zip(found, types, strict=True)
        )
        return dict(zip(names, widened, strict=True))

    measures = {kind: arrays(kind) for kind in parcel.texts("measures")}
    return Recorded(arrays("weights"), arrays("layers"), measures)


def _check_fit(found: Recording, parcel: Parcel) -> None:
    run = found.resumed()
    task, outputs = run.task, run.objective.outputs
    rows = len(task.targets) if task.level == "graph" else task.on_nodes.graph.node_count
    for epoch, kept in found.snapshots.items():
        fitting = all(
            _LAYER.fullmatch(name)
            and a.dtype == np.float32
            and a.ndim == 2
            and len(a) == rows
            and a.size
            for name, a in kept.layers.items()
        )
        parcel.require(fitting and OUTPUT_LAYER in kept.layers, f"epoch {epoch}/layers")
        parcel.require(kept.layers[OUTPUT_LAYER].shape[1] == outputs, f"epoch {epoch}/layers")
    blank = run.setup.scores(torch.zeros(len(task.targets), outputs))
    expected = {part: [*scores] for part, scores in blank.items()}
    for epoch, row in enumerate(found.history):
        given = {part: [*scores] for part, scores in row.items() if part != LOGGED}
        unscored = found.experiment.model.watched and not given and epoch not in found.snapshots
        parcel.require(unscored or given == expected, "history")
        parcel.require((LOGGED in row) == found.experiment.model.watched, "history")
