"""The small example of the first pages. Its opening picture is recorded, so it needs no torch.

After changing the model, the data or the diagram: `python -m gnnviz.figures.example`.
"""

import gzip
import json
import math
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from gnnviz.datasets.edits import Edits, edited
from gnnviz.figures.payload import Payload
from gnnviz.folders import ASSETS
from gnnviz.params import Param, Value

if TYPE_CHECKING:
    from gnnviz.training.run import Run

DATA, MODEL = "friends", "simple"
SEED = 225  # so few hidden columns easily start as all zeros, and with this one none does
RECORDING = ASSETS / "network" / "example.json.gz"
SETTINGS = {
    "aggregation": Param("mean", "", choices=("sum", "mean", "max", "gcn")),
    "layers": Param(2, "", 1, 4),
    "hidden": Param(3, "", 1, 8),
}
_ARRAYS = ("values", "gradient", "weights", "weightGradient")


@dataclass(frozen=True)
class Example:
    aggregation: Value = SETTINGS["aggregation"].default
    layers: Value = SETTINGS["layers"].default
    hidden: Value = SETTINGS["hidden"].default
    # Made after training, so that the weights stay and only what an edit reaches changes.
    edges: tuple[tuple[int, int], ...] = ()
    features: tuple[tuple[int, int, float], ...] = ()

    @property
    def settings(self) -> dict[str, Value]:
        """Named as in a link."""
        return {f"model.{name}": getattr(self, name) for name in SETTINGS} | {"seed": SEED}

    @property
    def edits(self) -> Edits:
        return Edits(self.edges, {(node, column): value for node, column, value in self.features})

    def payload(self) -> Payload:
        return _recorded() if self == Example() else computed(self)


@lru_cache(32)
def computed(example: Example) -> Payload:
    from gnnviz.analysis.network import Network
    from gnnviz.figures.diagram import diagram
    from gnnviz.figures.focus import Focus

    run = _trained(replace(example, edges=(), features=()))
    task = edited(run.task, example.edits)[0]
    networks = [
        Network(run.setup, weights, epoch, task)
        for epoch, weights in sorted(run.snapshots.by_epoch.items())
        if epoch < 10 or epoch % 2 == 0
    ]
    values = diagram(networks, replace(Focus.on(run.task).at(0), edits=example.edits)).values
    limits = {name: [each.low, each.high] for name, each in SETTINGS.items() if not each.choices}
    return Payload("network", values | {"limits": limits, "example": True})


@lru_cache(128)
def _trained(example: Example) -> "Run":
    from gnnviz import datasets
    from gnnviz.training.experiment import Experiment
    from gnnviz.training.run import Run

    run = Run(Experiment.of(DATA, MODEL, example.settings), datasets.load(DATA))
    run.finish()
    return run


@cache
def _recorded() -> Payload:
    values = json.loads(gzip.decompress(RECORDING.read_bytes()))
    for stage in values["stages"]:
        stage |= {key: np.array(stage[key], float) for key in _ARRAYS if stage.get(key) is not None}
    return Payload("network", values)


def record() -> None:
    def listed(array: np.ndarray) -> Any:
        return [listed(row) for row in array] if array.ndim else _short(float(array))

    text = json.dumps(computed(Example()).values, default=listed, separators=(",", ":"))
    RECORDING.write_bytes(gzip.compress(text.encode(), mtime=0))


def _short(value: float) -> float | None:
    return float(f"{value:.7g}") if math.isfinite(value) else None


if __name__ == "__main__":
    record()
