"""A visitor's runs are never lost, and go on where they can."""

from dataclasses import replace

import pytest

import gnnviz
from gnnviz import datasets
from gnnviz.datasets.downloaded import download
from gnnviz.link import OWN
from gnnviz.session import comparison, experiments
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors
from gnnviz.training import run_file
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Ending, Run
from tests.session.test_background import wait_until


@pytest.fixture
def session():
    return Session(Visitors(), "a")


def begun(session, steps=0, **settings):
    experiment = Experiment.of("karate", "gcn", settings)
    live = experiments.run_of(session, experiment, datasets.load("karate"))
    for _ in range(steps):
        live.finish_epoch()
    return live


@pytest.mark.parametrize("by", ["reset", "file"])
def test_a_pinned_run_stays_beside_another_with_its_settings(session, by):
    earlier = run_file.packed(begun(session, 2, epochs=5).run)
    session.workspace.runs.pin(pinned := begun(session, 3, epochs=5))
    if by == "reset":
        experiments.reset(session, pinned)
    else:
        session.workspace.saved_run = earlier
        experiments.open_saved(session)
    now = begun(session, epochs=5)
    assert (pinned.run.epoch, now.run.epoch) == (5, 0 if by == "reset" else 2)
    assert session.workspace.runs.pinned() == [pinned]
    assert comparison.names(session, [pinned, now]) == ["GCN, run 1", "GCN, run 2"]


@pytest.mark.parametrize(
    ("steps", "first", "then", "goes_on"),
    [
        (4, {"epochs": 10}, {"epochs": 20}, True),
        (4, {"epochs": 10}, {"epochs": 6}, True),
        (4, {"epochs": 10}, {"epochs": 3}, False),
        (60, {"epochs": 60, "patience": 1}, {"epochs": 60, "patience": 0}, True),
        (60, {"epochs": 60, "patience": 1}, {"epochs": 60, "patience": 3}, True),
        (60, {"epochs": 60}, {"epochs": 60, "patience": 1}, False),
    ],
)
def test_a_run_goes_on_if_a_new_one_would_come_to_it(session, steps, first, then, goes_on):
    before = begun(session, steps, learning_rate=0.5, **first).run
    assert (before.ending is Ending.STOPPED_EARLY) == ("patience" in first)
    after = begun(session, learning_rate=0.5, **then).run
    assert after.epoch == before.epoch * goes_on
    (going := begun(session, learning_rate=0.5, **then)).play()
    wait_until(lambda: not going.playing)
    after = going.run
    (unbroken := Run(after.experiment, after.whole)).finish()
    assert (after.history, after.best_epoch) == (unbroken.history, unbroken.best_epoch)


def test_the_split_goes_with_the_data_and_not_with_the_model(session):
    settings = {"split": "thirds", "subset": 9, "learning_rate": 0.3}
    experiments.choose(session, Experiment.of("karate", "gcn", settings))
    other = experiments.with_model(session, "graphsage").training
    assert (other.split, other.subset, other.learning_rate) == ("thirds", 9, 0.01)
    elsewhere = experiments.with_model(session, "gcn", "lesmis").training
    assert (elsewhere.split, elsewhere.subset, elsewhere.learning_rate) == ("given", 0, 0.3)


def test_a_run_file_is_of_its_data_set_if_that_takes_no_download(
    session, load_task, monkeypatch, tmp_path
):
    monkeypatch.setattr(session, "compute", lambda work, *given, **_: work(*given))
    load_task("texas")
    gnnviz.train("texas", "gcn", epochs=1).save(file := tmp_path / "texas.gnnviz")
    monkeypatch.setattr(download, "_retrieve", lambda *_: pytest.fail("It began a download."))
    for expected in ("texas", OWN):
        monkeypatch.setattr(datasets, "_loaded", {})  # as after a restart
        session.workspace.saved_run = file.read_bytes()
        experiments.open_saved(session)
        assert session.selection.data == expected
        monkeypatch.setattr(download, "_stored", lambda _: None)


def test_a_run_file_from_before_the_other_folds_is_still_of_its_data_set(session, load_task):
    run = Run(Experiment.of("texas", "gcn"), replace(load_task("texas"), other_splits=()))
    session.workspace.saved_run = run_file.packed(run)
    experiments.open_saved(session)
    assert session.selection.data == "texas"
