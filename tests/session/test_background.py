import gc
import os
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from threading import Barrier, Event
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from torch import nn

import gnnviz
from gnnviz import datasets
from gnnviz.errors import GnnvizError
from gnnviz.models.own.trained import spec_of
from gnnviz.serving import memory
from gnnviz.serving.jobs import Size
from gnnviz.serving.limits import Limits
from gnnviz.serving.remote_run import RemoteRun, first_turn
from gnnviz.session import experiments, runs
from gnnviz.session.live import LiveRun
from gnnviz.session.pool import pool
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors
from gnnviz.training.cross_validation import CrossValidation
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run


@pytest.fixture(scope="module")
def jobs():
    """A session whose worker processes the tests share."""
    return Session(Visitors(), "someone")


def live_run(run, owner):
    """As the server would hold a run that has come this far."""
    remote = RemoteRun(run.experiment, run.whole, run.setup).at(run.checkpoint())
    return LiveRun(remote.after(first_turn(remote)), owner)


def live(seed=0, epochs=12):
    experiment = Experiment.of("karate", "gcn", {"seed": seed, "epochs": epochs})
    return live_run(Run(experiment, datasets.load("karate")), f"visitor {seed}")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_runs_that_take_turns_equal_their_solo_results():
    runs = [live(seed) for seed in range(3)]
    for run in runs:
        run.play()
    wait_until(lambda: not any(run.playing for run in runs))
    for seed, run in enumerate(runs):
        assert run.run.history == gnnviz.train("karate", "gcn", seed=seed, epochs=12).history


def test_a_paused_run_stands_still_while_another_goes_on():
    paused, other = live(epochs=10_000), live()
    paused.play()
    wait_until(lambda: paused.run.epoch > 2)
    paused.pause()
    epoch = paused.run.epoch
    other.play()
    wait_until(lambda: not other.playing)
    assert (paused.run.epoch, other.run.epoch) == (epoch, 12)


def own(text):
    """The run of a model whose `forward` does this once it is training."""

    class Odd(nn.Linear):
        def forward(self, x, edge_index):
            if self.training:
                exec(text)
            return super().forward(x)

    experiment = Experiment.of("karate", spec_of(Odd))
    return live_run(Run(experiment, datasets.load("karate")), text)


def test_a_model_that_fails_dies_or_never_returns_costs_only_its_own_run(tmp_path):
    pid = tmp_path / "pid"
    stuck = own(f"import os\nopen({str(pid)!r}, 'w').write(str(os.getpid()))\nwhile True: pass")
    broken, dying, sound = own("1 / 0"), own("import os; os._exit(1)"), live()
    stuck.play()
    wait_until(lambda: pid.exists() and pid.read_text())
    for run in (broken, dying, sound):
        run.play()
    wait_until(lambda: not (broken.playing or dying.playing or sound.playing))
    assert "epoch 1" in broken.run.failure
    assert "ZeroDivisionError" in broken.run.failure
    assert "ended unexpectedly" in dying.run.failure
    assert sound.run.history == gnnviz.train("karate", "gcn", epochs=12).history
    assert stuck.playing
    stuck.pause()
    wait_until(lambda: not psutil.pid_exists(int(pid.read_text())))


def test_a_run_whose_worker_is_killed_goes_on_to_the_same_weights():
    run, killed = live(3, epochs=40), 0
    run.play()
    for epoch in (5, 20):
        wait_until(lambda epoch=epoch: run.run.epoch > epoch)
        for worker in pool()._workers[:]:
            if worker.lane is Size.TURN and worker.process:
                worker.process.kill()
                killed += 1
    wait_until(lambda: not run.playing)
    (solo := Run(*run.key)).finish()
    assert killed
    assert run.run.history == solo.history
    np.testing.assert_equal(dict(run.run.snapshots.by_epoch), solo.snapshots.by_epoch)


def test_the_folds_that_workers_train_equal_those_trained_here(load_task):
    experiment, task = Experiment.of("texas", "gcn", {"epochs": 1}), load_task("texas")
    folds, solo = (
        live_run(Run(experiment, task), "a").cross_validation(),
        CrossValidation(experiment, task),
    )
    while not solo.ending:
        solo.step()
    wait_until(lambda: not folds.playing)
    assert [fold["test"] for fold in folds.run.summaries] == [f["test"] for f in solo.summaries]


def test_a_job_runs_once_in_another_process(jobs):
    first = jobs.submit("who", os.getpid)
    assert jobs.result(first) != os.getpid()
    assert jobs.submit("who", os.getpid) is first


def test_a_worker_that_dies_costs_one_job(jobs):
    doomed = jobs.submit("crash", os._exit, 1)
    with pytest.raises(GnnvizError, match="ended unexpectedly"):
        jobs.result(doomed)
    assert jobs.result(jobs.submit("after", abs, -2)) == 2


def test_visitors_on_one_link_train_once_and_a_pause_is_ones_own():
    first, second, third = (live(7, epochs=80) for _ in range(3))
    for run in (first, second, third):
        run.start_by_itself()
    second.pause()
    epoch = second.run.epoch
    wait_until(lambda: not first.playing)
    assert first.run is third.run
    assert second.run.epoch == epoch < 80
    second.play()
    wait_until(lambda: not second.playing)
    solo = gnnviz.train("karate", "gcn", seed=7, epochs=80).history
    assert first.run.history == second.run.history == solo


def test_a_closed_tab_stops_its_training_and_later_frees_its_memory():
    visitors, run = Visitors(), live(epochs=10_000)
    work = visitors.workspace("a")
    work.graphs.take(work.runs.keep(run).run.task, "Mine")
    visitors.arrive("a", "tab")
    run.play()
    now, gone = time.monotonic(), weakref.ref(run)
    for is_open, later, playing in ((True, 0, True), (False, 0.1, False)):
        visitors.make_round(lambda _, is_open=is_open: is_open, now + later)
        assert run.playing is playing
    visitors.arrive("a", "tab")
    assert run.playing
    del run
    visitors.make_round(lambda _: False, now + 3600)
    wait_until(lambda: gc.collect() >= 0 and gone() is None)
    assert visitors.workspace("a").own is work.own
    visitors.make_round(lambda _: False, now + 13 * 3600)
    assert not visitors.workspaces


def test_a_closed_tab_stops_the_runs_that_no_other_tab_has_shown():
    visitors, experiment = Visitors(), live(epochs=10_000).key[0]
    shown = {}
    for seed, tab in enumerate(("left", "right")):
        visitors.arrive("a", tab)
        session, own = Session(visitors, "a", tab), replace(experiment, seed=seed)
        shown[tab] = experiments.run_of(session, own, datasets.load("karate"))
        shown[tab].play()
    visitors.make_round(lambda tab: tab == "left", time.monotonic())
    assert (shown["left"].playing, shown["right"].playing) == (True, False)
    visitors.make_round(lambda tab: False, time.monotonic())


def test_when_all_runs_together_are_too_large_whoever_has_most_gives_some_up(monkeypatch):
    visitors = Visitors()
    monkeypatch.setattr("gnnviz.session.visitors.limits", lambda: Limits(all_runs_megabytes=50))
    for visitor, count in (("greedy", 3), ("modest", 1)):
        for seed in range(count):
            settings = {"seed": seed, "model.hidden": 256, "model.layers": 3}
            run = Run(Experiment.of("karate", "gcn", settings), datasets.load("karate"))
            visitors.workspace(visitor).runs.keep(live_run(run, visitor))
    visitors.make_round(lambda _: True, time.monotonic())
    kept = {v: [r.key[0].seed for r in w.runs.all()] for v, w in visitors.workspaces.items()}
    assert kept == {"greedy": [2], "modest": [0]}


def test_a_run_that_cannot_fit_is_refused_with_what_to_lower(jobs, load_task):
    experiment = Experiment.of("pubmed", "gcn", {"model.layers": 64, "model.hidden": 256})
    with pytest.raises(GnnvizError, match=r"limit of 2,000 MB.*Layers \(now 64\) or Hidden"):
        experiments.run_of(jobs, experiment, load_task("pubmed"))


def test_old_runs_make_room_but_pinned_ones_stay(monkeypatch):
    session = Session(Visitors(), "a")
    kept = session.workspace.runs
    monkeypatch.setattr(runs, "limits", lambda: Limits(run_megabytes=40))

    def begun(seed, hidden=16):
        settings = {"seed": seed, "model.hidden": hidden, "model.layers": 3}
        experiment = Experiment.of("karate", "gcn", settings)
        return experiments.run_of(session, experiment, datasets.load("karate"))

    kept.pin(pinned := begun(0, 256))
    for seed in range(1, 12):
        begun(seed)
    assert [live.key[0].seed for live in kept.all()] == [0, *range(5, 12)]
    with pytest.raises(GnnvizError, match="past the limit of 40 MB"):
        begun(1, 256)
    assert kept.pinned() == [pinned]


def test_a_slow_analysis_holds_up_only_those_who_want_the_same_one():
    run, begun, release, calls = live(), Event(), Event(), []

    def slow():
        calls.append(begun.set())
        return release.wait(60)

    with ThreadPoolExecutor(3) as pool:
        waiting = [pool.submit(run.remember, "slow", slow) for _ in range(2)]
        begun.wait(60)
        assert pool.submit(run.remember, "other", lambda: 7).result(20) == 7
        release.set()
        assert [each.result() for each in waiting] == [True, True]
    assert len(calls) == 1


def test_two_tabs_that_begin_one_run_at_once_share_it(monkeypatch):
    visitors, both = Visitors(), Barrier(2)
    monkeypatch.setattr(experiments, "prepare", lambda *_: both.wait(60))
    tabs = [Session(visitors, "a") for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda tab: experiments.run_of(tab, *live().key), tabs)
    assert visitors.workspace("a").runs.all() == [first] == [second]


def test_a_worker_cannot_import_streamlit(jobs):
    with pytest.raises(ImportError):
        jobs.result(jobs.submit("pages", import_module, "gnnviz.ui.state"))


@pytest.mark.parametrize(
    ("seconds", "least", "most"), [(0.01, 100, 120), (0.3, 18, 20), (5, 9, 10)]
)
def test_a_full_server_collects_less_often_the_longer_it_takes(monkeypatch, seconds, least, most):
    clock, collections = SimpleNamespace(now=0.0), []

    def give_back():
        collections.append(clock.now)
        clock.now += seconds

    monkeypatch.setattr(memory, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(memory, "give_back", give_back)
    collector = memory.Collector()
    while clock.now < 600:
        clock.now += 0.5
        collector.after_round(freed=True)
    assert least <= len(collections) <= most


def test_a_discarded_run_frees_its_snapshots_without_a_collection():
    gc.disable()
    try:
        run = live(seed=77)
        run.play()
        wait_until(lambda: not run.playing)
        run.remember("anything", list)
        snapshots = weakref.ref(run.run.snapshots.by_epoch)
        run.discard()
        wait_until(lambda: snapshots() is None)
    finally:
        gc.enable()
