"""An epoch at batch 25, with its evaluation, beside the node-by-node recursion.

Both sides share the word lookup, the output layer, the loss and the optimiser.
"""

import sys
from typing import Any

from torch import Generator, Tensor

from benchmarks import recursion, timing
from gnnviz import datasets
from gnnviz.graphs.graph import Graph
from gnnviz.models.parts.trees import STATE
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run

SUBSET = 250


def made_recursive(run: Run) -> Run:
    network: Any = run._model

    def encode(graph: Graph, noise: Generator | None) -> dict[str, Tensor]:
        x = network.inputs(graph, noise)
        rows = [row if name else None for row, name in zip(x, graph.names or (), strict=True)]
        return {STATE: recursion.states(network.cell, graph, rows)}

    network.encode = encode
    return run


def main() -> bool:
    timing.header()
    met = []
    for data, model in (("sst", "treelstm-nary"), ("sick", "treelstm-childsum")):
        experiment = Experiment.of(data, model, {"subset": SUBSET})
        runs = [Run(experiment, datasets.load(data)) for _ in range(2)]
        ours, theirs = (timing.measure(r.step, 2)[0] for r in (runs[0], made_recursive(runs[1])))
        first, second = (run.history[1]["train"]["loss"] for run in runs)
        assert abs(first - second) < 0.01 * first
        met.append(timing.row(f"{model} on {SUBSET} items of {data}", ours, theirs, 8))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
