"""What `log` adds to an epoch of PyTorch Geometric's GCN on Cora."""

import sys
import time
from statistics import mean

import torch
from torch_geometric.nn import GCNConv

import gnnviz
from benchmarks import peers, timing
from gnnviz import datasets
from gnnviz.datasets.task import Task

EPOCHS = 200
MOST_SHARE = 0.05


def compare(work: str, task: Task, input_dropout: float) -> bool:
    """Each epoch is followed by its `log`, so that a busy spell slows both, and caches are cold."""
    widths = [(task.graph.feature_count, 16), (16, len(task.class_names))]
    first, second = (GCNConv(*pair) for pair in widths)
    model = peers.TwoLayers(first, second, input_dropout)
    run, epoch = gnnviz.watch(model, "cora"), peers.epoch_of(model, task)

    def loop() -> list[tuple[float, float]]:
        seconds = []
        for _ in range(EPOCHS):
            began = time.process_time()
            train, validation, test = epoch()
            between = time.process_time()
            run.log(train_acc=train, val_acc=validation, test_acc=test)
            seconds.append((time.process_time() - between, between - began))
        return seconds

    logging, training = zip(*timing.measure(loop)[1], strict=True)
    assert run.epochs == EPOCHS
    met = timing.row(work, mean(logging[1:]), mean(training[1:]), 1 / MOST_SHARE)
    print(f"  The first log, which also tries the loop's way to call: {logging[0] * 1000:.0f} ms")
    return met


def main() -> bool:
    torch.manual_seed(0)
    task = datasets.load("cora")
    timing.header()
    met = [
        compare("log, beside an epoch of the example's recipe", task, 0.5),
        compare("log, beside an epoch without input dropout", task, 0),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
