"""One epoch on Cora, with its evaluation, beside PyTorch Geometric and torchdeq."""

import sys
from statistics import median

import torch
from torch import nn
from torch_geometric.nn import GAE, ChebConv, GCNConv

from benchmarks import peers, timing
from gnnviz import datasets
from gnnviz.convergence.solver import Solver
from gnnviz.datasets.task import Task
from gnnviz.models.gnn_linear import LinearGNN
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run

ROUNDS = 5
EPOCHS_A_ROUND = 5
ITERATIONS = 30


class Unstopping(LinearGNN):
    """Like the peer, it goes on iterating even when the state has stopped changing."""

    @property
    def solver(self) -> Solver:
        return Solver(tolerance=-1, max_iterations=self.max_iterations)


def compare(work: str, experiment: Experiment, peer: nn.Module, task: Task, target: float) -> bool:
    """The two take turns, so that a busy spell on the machine slows both."""
    run = Run(experiment, task)
    peer_epoch = (peers.link_epoch_of if run.task.links else peers.epoch_of)(peer, run.task)
    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(timing.measure(run.step, repeats=EPOCHS_A_ROUND)[0])
        theirs.append(timing.measure(peer_epoch, repeats=EPOCHS_A_ROUND)[0])
    assert run.epoch == ROUNDS * EPOCHS_A_ROUND
    return timing.row(work, median(ours), median(theirs), target)


def main() -> bool:
    torch.manual_seed(0)
    task = datasets.load("cora")
    inputs, outputs = task.graph.feature_count, len(task.class_names)
    widths = [(inputs, 16), (16, outputs)]
    gcn, chebnet = (Experiment.of("cora", name, {"patience": 0}) for name in ("gcn", "chebnet"))
    paper = peers.TwoLayers(*(GCNConv(*pair, bias=False) for pair in widths))
    first, second = (GCNConv(*pair, bias=False, cached=True) for pair in widths)
    lean = peers.TwoLayers(first, second, input_dropout=0)
    polynomial = peers.TwoLayers(*(ChebConv(*pair, 3, bias=False) for pair in widths))
    spec = Unstopping(state=4, dropout=0, max_iterations=ITERATIONS)
    linear = Experiment("cora", spec, gcn.training)
    wide, narrow = (GCNConv(*pair, bias=False, cached=True) for pair in [(inputs, 32), (32, 16)])
    autoencoder = GAE(peers.TwoLayers(wide, narrow, input_dropout=0, hidden_dropout=0))

    timing.header()
    met = [
        compare("GCN epoch, the paper's recipe", gcn, paper, task, 20),
        compare("GCN epoch, peer cached and without input dropout", gcn, lean, task, 2),
        compare("GAE epoch, peer cached", Experiment.of("cora", "gae"), autoencoder, task, 3),
        compare("ChebNet epoch, K = 2", chebnet, polynomial, task, 30),
        compare(
            f"Linear fixed-point epoch, s = 4, {ITERATIONS} iterations",
            linear,
            peers.LinearDEQ(spec, inputs, outputs),
            task,
            6,
        ),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
