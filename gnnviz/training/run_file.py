"""A run as one file: its task, settings, history, snapshots, and all that resuming needs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gnnviz.datasets import stored
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.storage.parcel import Parcel, is_parcel, unpacked
from gnnviz.training import recording
from gnnviz.training.checkpoint import Checkpoint
from gnnviz.training.experiment import Experiment
from gnnviz.training.recording import Recording, is_scores
from gnnviz.training.run import Run
from gnnviz.training.sentences import with_vectors
from gnnviz.training.snapshots import MOST, Recorded

_NOUN = "The run file"


@dataclass(frozen=True, eq=False)
class SavedRun:
    experiment: Experiment
    task: Task
    checkpoint: Checkpoint

    def resumed(self, experiment: Experiment | None = None) -> Run:
        """`experiment` may differ from the saved one in its data's name and in when it stops."""
        run = Run(experiment or self.experiment, self.task)
        run.restore(self.checkpoint)
        return run


def packed(run: Run) -> bytes:
    """An epoch that is under way is finished first."""
    parcel, point, experiment = Parcel(), run.checkpoint(), run.experiment
    parcel.put(
        {
            "data": experiment.data_name,
            "model": experiment.model.name,
            "settings": experiment.settings(),
            "history": point.history,
            "seconds": float(point.seconds),
            "failure": point.failure,
            "snapshots": sorted(point.snapshots),
            "stride": point.stride,
            "weights": list(point.weights),
            "optimiser": list(point.optimiser),
            "noise": point.noise,
        }
    )
    for epoch, weights in point.snapshots.items():
        parcel.part(f"epoch {epoch}").put(weights)
    parcel.part("optimiser").put(point.optimiser)
    stored.store(with_vectors(experiment.model, run.whole), parcel.part("task"))
    return parcel.packed()


def packed_without_model(run: Run, snapshots: Mapping[int, Recorded], binary: bool) -> bytes:
    parcel, experiment = Parcel(), run.experiment
    # An earlier gnnviz knows no model of this name, and so asks for an upgrade.
    parcel.put({"data": experiment.data_name, "model": recording.PART, "settings": {}})
    recording.store(run, snapshots, binary, parcel.part(recording.PART))
    stored.store(run.whole, parcel.part("task"))
    return parcel.packed()


def opened(data: bytes) -> SavedRun | Recording:
    if not data:
        raise GnnvizError("The run file is empty, so it is damaged. Get a fresh copy of it.")
    if not is_parcel(data) and b"gnnviz.json" not in data[-4096:]:
        raise GnnvizError("This is not a run file. Save one with Share, or gnnviz train --save.")
    with unpacked(data, _NOUN) as parcel:
        task = stored.restore(parcel.part("task"))
        name, model = parcel.get("data", str), parcel.get("model", str)
        if model == recording.PART:
            return recording.restore(parcel.part(recording.PART), name, task)
        try:
            # Under no data's name, so that no preset of a later release can add to it.
            experiment = Experiment.of("", model, parcel.get("settings", dict))
        except GnnvizError as error:
            raise GnnvizError(f"{_NOUN} may be from a newer gnnviz. {error}") from None
        return SavedRun(replace(experiment, data=name), task, _checkpoint(parcel))


def _checkpoint(parcel: Parcel) -> Checkpoint:
    history, epochs = parcel.get("history", list), parcel.get("snapshots", list)
    parcel.require(history and all(map(is_scores, history)), "history")
    known = all(type(epoch) is int and 0 <= epoch < len(history) for epoch in epochs)
    parcel.require(
        known and len(epochs) <= MOST and {0, len(history) - 1} <= {*epochs}, "snapshots"
    )
    parcel.require(parcel.get("stride", int) > 0, "stride")
    parcel.require(0 <= parcel.get("seconds", float) < math.inf, "seconds")
    names = parcel.texts("weights")
    return Checkpoint(
        history=history,
        snapshots={epoch: _arrays(parcel.part(f"epoch {epoch}"), names) for epoch in epochs},
        stride=parcel.get("stride", int),
        optimiser=_arrays(parcel.part("optimiser"), parcel.texts("optimiser")),
        noise=parcel.array("noise", "u", (None,)),
        seconds=parcel.get("seconds", float),
        failure=parcel.get("failure", str),
    )


def _arrays(parcel: Parcel, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: parcel.get(name, np.ndarray) for name in names}
