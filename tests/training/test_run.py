import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.nn.modules.module import register_module_forward_hook

from gnnviz import datasets
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.models import MODELS
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Ending, Run
from tests.models.building import OF_LABELS

KARATE = datasets.load("karate")
NONE = np.array([], dtype=int)


def finished(model="gcn", task=KARATE, **settings):
    if issubclass(MODELS[model], TreeSpec):
        task = replace(task, graph=Graph.from_edges(34, [(n, (n - 1) // 2) for n in range(1, 34)]))
    run = Run(Experiment.of("karate", model, settings), task)
    while not run.ending:
        run.step()
    return run


def with_split(**parts):
    return replace(KARATE, split=replace(KARATE.split, **parts))


def with_wrong_classes(part):
    targets = KARATE.targets.copy()
    targets[KARATE.split.parts()[part]] ^= 1
    return replace(KARATE, targets=targets)


@pytest.mark.parametrize("epochs", [0, 1, 70])
def test_runs_exactly_the_epochs_asked_for(epochs):
    run = finished(task=with_wrong_classes("validation"), epochs=epochs)
    run.step()
    assert (run.ending, run.epoch, len(run.history)) == (Ending.COMPLETED, epochs, epochs + 1)


@pytest.mark.parametrize("model", OF_LABELS)
def test_early_stopping_keeps_the_best_validation_weights(model):
    task = with_wrong_classes("validation")
    run = finished(model, task, patience=5)
    assert run.ending is Ending.STOPPED_EARLY
    merits = [(row["validation"]["accuracy"], -row["validation"]["loss"]) for row in run.history]
    assert run.best_epoch == merits.index(max(merits))
    last_record = np.argmax(merits, axis=0).max()
    assert run.epoch == last_record + 5

    found, weights = run.snapshots.nearest(run.best_epoch)
    outputs = run.setup.model_with(weights)(run.task.graph).scores
    assert found == run.best_epoch
    for part, items in task.split.parts().items():
        assert run.objective.scores(outputs, items) == pytest.approx(run.summary()[part])


def test_test_classes_steer_nothing():
    right, wrong = (
        finished(task=task, patience=5) for task in (KARATE, with_wrong_classes("test"))
    )
    assert right.best_epoch == wrong.best_epoch
    assert [row["train"] for row in right.history] == [row["train"] for row in wrong.history]


def test_without_validation_the_last_weights_are_kept():
    run = finished(task=with_split(validation=NONE, test=NONE), epochs=9, patience=2)
    summary = json.loads(json.dumps(run.summary()))
    assert (summary["epochs"], summary["best_epoch"]) == (9, 9)
    assert summary["validation"] is summary["test"] is None


def test_refuses_a_task_with_nothing_to_train_on():
    with pytest.raises(GnnvizError, match="No node is marked for training"):
        finished(task=with_split(train=NONE))


def test_refuses_features_that_overflow():
    graph = replace(KARATE.graph, features=np.full((34, 2), 1e300))
    with pytest.raises(GnnvizError, match="Scale the features down"):
        finished(task=replace(KARATE, graph=graph))


def test_a_nan_loss_stops_the_run_and_names_the_epoch():
    run = finished(learning_rate=1e6, **{"model.layers": 12})
    assert run.ending is Ending.FAILED
    with pytest.raises(GnnvizError, match=rf"at epoch {run.epoch + 1}\. Try a learning rate"):
        run.raise_failure()
    json.dumps([run.history, run.summary()], allow_nan=False)


def test_seeds_differ_and_torchs_global_generator_is_left_alone():
    before = torch.get_rng_state()
    for model in MODELS:
        assert finished(model, epochs=1).history != finished(model, epochs=1, seed=1).history
    assert torch.equal(torch.get_rng_state(), before)


@pytest.fixture
def three_threads():
    """With OMP_NUM_THREADS=1, the count would be 1 whatever a run did."""
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


def test_trains_on_one_thread_and_restores_the_callers_count(three_threads):
    counts = []
    with register_module_forward_hook(lambda *_: counts.append(torch.get_num_threads())):
        run = Run(Experiment.of("karate", "gcn", {}), KARATE)
        assert (set(counts), torch.get_num_threads()) == ({1}, 3)
        counts.clear()
        run.step()
        assert (set(counts), torch.get_num_threads()) == ({1}, 3)


def test_trains_for_a_caller_who_has_turned_gradients_off():
    with torch.no_grad():
        history = finished("gnn-linear", epochs=2).history
    assert history == finished("gnn-linear", epochs=2).history


def test_concurrent_threads_reproduce_solo_runs():
    def history(job):
        return finished(job[0], seed=job[1], epochs=8).history

    jobs = [(model, seed) for model in MODELS for seed in (0, 1)]
    with ThreadPoolExecutor(len(jobs)) as pool:
        together = list(pool.map(history, jobs))
    assert together == [history(job) for job in jobs]


def test_a_huge_layer_is_refused_before_it_takes_memory():
    wide = replace(KARATE.graph, features=sparse.csr_array((34, 10**9)))
    with pytest.raises(GnnvizError, match="past the limit of 50,000,000"):
        finished(task=replace(KARATE, graph=wide))
