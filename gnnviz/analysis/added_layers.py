"""One model trained at several depths, and why the deep ones fail: smoothing, or the training."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from gnnviz.analysis.depth import depth
from gnnviz.analysis.network import Network
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.models.gcn import GCN
from gnnviz.models.gcnii import GCNII
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.training.experiment import SEED, Experiment
from gnnviz.training.run import Run

DEPTHS = (2, 4, 8, 16, 32, 64)
SEEDS = 3
MOST_EPOCHS = 60
MOST_NODES, MOST_EDGES = 10_000, 100_000
REMEDIES = {"none": "None", "residual": "Residuals", GCNII.name: GCNII.title}
SIZE = ("layers", "hidden")  # the settings that a remedy keeps
_LEARNED = 0.1  # of the way from a constant guess to a perfect fit of the training items

Outcome = Literal["healthy", "over-smoothed", "failed"]


class Trained(NamedTuple):
    """One network, at the epoch that validation chose. What cannot be measured is NaN."""

    outcome: Outcome
    train: float = np.nan  # see `score_name`
    test: float = np.nan
    rank: float = np.nan  # of the last hidden layer
    own: float = np.nan
    signal: float = np.nan  # how far the outputs move when a node's features do
    points: np.ndarray | None = None  # [nodes, 2], of the last hidden layer
    drawn: np.ndarray | None = None  # the nodes of `points`


def why_no_depths(spec: ModelSpec) -> str:
    if "layers" in spec.params() and spec.portable:
        return ""
    return f"gnnviz cannot add layers to {spec.title}."


def remedies_for(spec: ModelSpec) -> dict[str, str]:
    fits = isinstance(spec, GCNII) or "residual" in spec.params()
    return {name: title for name, title in REMEDIES.items() if fits or name != "residual"}


def remedy_of(spec: ModelSpec) -> str:
    if isinstance(spec, GCNII):
        return GCNII.name
    return "residual" if spec.values().get("residual") == "on" else "none"


def with_remedy(spec: ModelSpec, remedy: str) -> ModelSpec:
    """As deep and as wide as it was. Without its remedy, GCNII is a GCN."""
    if remedy == remedy_of(spec):
        return spec
    size = {key: value for key, value in spec.values().items() if key in SIZE}
    if remedy == GCNII.name:
        return GCNII().updated(size)
    spec = GCN().updated(size) if isinstance(spec, GCNII) else spec
    if "residual" not in spec.params():
        raise GnnvizError(f"{spec.title} has no residual connections. Choose GCN, or GCNII.")
    return spec.updated({"residual": "on" if remedy == "residual" else "off"})


def compared(experiment: Experiment) -> list[Experiment]:
    """The plain network and then, if this one has a remedy, this one. Both train alike."""
    training = experiment.training
    shortened = replace(
        experiment, training=replace(training, epochs=min(training.epochs, MOST_EPOCHS))
    )
    plain = replace(shortened, model=with_remedy(experiment.model, "none"))
    return list(dict.fromkeys([plain, shortened]))


def trials(
    experiment: Experiment, task: Task, depths: Sequence[int] = DEPTHS, seeds: int = SEEDS
) -> list[Experiment]:
    """Every depth that the model allows, a seed at a time."""
    spec, graph = experiment.model, task.on_nodes.graph
    if graph.node_count > MOST_NODES or len(graph.listed) > MOST_EDGES:
        raise GnnvizError(
            f"Adding layers trains many networks, so it takes up to {MOST_NODES:,} nodes and "
            f"{MOST_EDGES:,} edges. Choose smaller data, or look inside one network."
        )
    return [
        replace(
            experiment, model=spec.updated({"layers": layers}), seed=seed % (int(SEED.high) + 1)
        )
        for seed in range(experiment.seed, experiment.seed + seeds)
        for layers in depths
        if layers <= spec.params()["layers"].high
    ]


def trained(experiment: Experiment, task: Task) -> Trained:
    run = Run(experiment, task)
    while not run.ending:
        run.step()
    network = Network.at(run, run.best_epoch)
    found = depth(network)
    train, test = (_score(run, network, part) for part in ("train", "test"))
    verdict, measures = found.finding.verdict, found.measures
    constant = _constant_guess(run.task)
    learned = not train < constant + _LEARNED * (1 - constant)
    outcome: Outcome = "over-smoothed" if verdict == "over-smoothed" else "healthy"
    if run.failure or verdict == "dead" or (verdict == "healthy" and not learned):
        outcome = "failed"
    last = max(0, len(found.layers) - 2)
    picture = np.searchsorted(measures["pictured"], last + 1, side="right") - 1
    rank, own = (float(measures[name][last]) for name in ("rank", "own"))
    numbers = train, test, rank, own, float(measures["response"][-1])
    pictured = np.nan_to_num(measures["points"][picture]), measures["drawn"]
    return Trained(outcome, *numbers, *pictured)


def score_name(experiment: Experiment, task: Task) -> str:
    if experiment.training.task == "links":
        return "AUC"
    return "Accuracy" if task.values is None else "R²"


def _score(run: Run, network: Network, part: str) -> float:
    task, scores = run.task, run.scores(run.best_epoch).get(part)
    if scores is None:
        return np.nan
    if task.links or task.values is None:
        return scores["auc" if task.links else "accuracy"]
    items = task.split.parts()[part]
    errors = network.predictions[items] - task.values[items]
    return float(1 - np.mean(errors**2) / (task.values[items].var() or np.nan))


def _constant_guess(task: Task) -> float:
    """The score on the training items of the most common class, or of the mean."""
    if task.links:
        return 0.5
    classes = task.targets[task.split.train]
    return 0 if task.values is not None else np.bincount(classes).max() / len(classes)
