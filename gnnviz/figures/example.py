"""The small example of the first pages. Its opening picture is recorded, so it needs no torch.

After changing the model, the data or the diagram: `python -m gnnviz.figures.example`.
"""

import gzip
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from gnnviz import datasets, link
from gnnviz.datasets.edits import Edits, edited
from gnnviz.errors import GnnvizError
from gnnviz.figures.payload import Payload
from gnnviz.folders import ASSETS
from gnnviz.params import Param, Value, quoted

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
LARGEST_FEATURE = 99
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


def read(text: str) -> Example:
    try:
        (entry,) = link.entries_in(text, "example", 1)
        edges, features = (
            [part.split("_") for part in entry.get(name, "").split("~") if part]
            for name in ("edges", "features")
        )
        return checked(entry, edges, features)
    except GnnvizError:
        raise
    except ValueError:
        raise GnnvizError(f"The example cannot be changed to {quoted(text)}.") from None


def checked(settings: Mapping[str, Any], edges: list[Any], features: list[Any]) -> Example:
    """Raises ValueError for an edit that the graph has no place for."""
    graph = datasets.load(DATA).graph
    nodes, columns = range(graph.node_count), range(graph.feature_count)
    ends = [(nodes.index(int(a)), nodes.index(int(b))) for a, b in edges]
    values = {(nodes.index(int(n)), columns.index(int(c))): float(v) for n, c, v in features}
    if not all(math.isfinite(v) and abs(v) <= LARGEST_FEATURE for v in values.values()):
        raise ValueError(values)
    return Example(
        **{name: p.parse(name, settings.get(name, p.default)) for name, p in SETTINGS.items()},
        edges=tuple(sorted({(min(pair), max(pair)) for pair in ends if pair[0] != pair[1]})),
        features=tuple(sorted((*place, value) for place, value in values.items())),
    )


def up_to(payload: Payload, stages: int, node: str, cover: str, epoch: int) -> Payload:
    """Only the first stages, open on `node` in the last, where the row of `cover` is not told."""
    values, rows = (
        payload.values,
        {name.lower(): n for n, name in enumerate(payload.values["names"])},
    )
    *earlier, last = shown = values["stages"][:stages]
    if (covered := rows.get(cover.lower())) is not None:
        last = last | {"values": last["values"].copy(), "covered": covered}
        last["values"][:, covered] = np.nan
    partial = len(shown) < len(values["stages"])
    changes = {
        "stages": [*earlier, last],
        "node": rows.get(node.lower(), 0),
        "epoch": min(values["epochs"], key=lambda known: abs(known - epoch)),
        "weights": [] if partial else values["weights"],
        "upTo": {"partial": partial, "opening": f"{stages} {node} {cover} {epoch}"},
    }
    return replace(payload, values=values | changes)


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
