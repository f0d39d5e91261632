import csv
import json
import os
import runpy
import signal
import subprocess
import sys
import time
from dataclasses import dataclass

import numpy as np
import pytest
from distributed import LocalCluster
from hypothesis import given
from hypothesis import strategies as st

import gnnviz
from gnnviz import datasets
from gnnviz.cli import main
from gnnviz.datasets.built_in.generators import BlockModel
from gnnviz.datasets.variations import with_homophily, with_label_rate
from gnnviz.errors import GnnvizError
from gnnviz.folders import APP
from gnnviz.graphs.statistics import statistics
from gnnviz.models.gcn import GCN
from gnnviz.sweeps import papers, runners
from gnnviz.sweeps.plan import plan, values_in
from gnnviz.training.experiment import Experiment, Training
from gnnviz.training.run import Run

SWEEP = [
    "sweep",
    "--data",
    "karate",
    "--model",
    "gcn,mlp",
    "--epochs",
    "4",
    "--vary",
    "layers",
    "--values",
    "1,3",
]
BLOCKS = BlockModel().generate()


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def untimed(path):
    return {row["key"]: row | {"train_seconds": ""} for row in rows(path)}


def test_rows_equal_single_runs_on_one_core_on_two_and_on_a_cluster(tmp_path):
    one, two, far = (tmp_path / f"{name}.csv" for name in "abc")
    file = APP / "examples" / "my_model.py"
    sweep = [*SWEEP, "--model-file", str(file), "--model", "gcn,mlp,MyNet"]
    main([*sweep, "--out", str(one), "--jobs", "1"])
    main([*sweep, "--out", str(two), "--jobs", "2"])
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        main([*sweep, "--out", str(far), "--scheduler", cluster.scheduler_address])
    assert untimed(one) == untimed(two) == untimed(far)
    assert len(rows(one)) == 18
    own = runpy.run_path(file)["MyNet"]
    for row in rows(one):
        model, params = (own, {}) if row["code"] else (row["model"], {"layers": row["value"]})
        alone = gnnviz.train("karate", model, params=params, epochs=4, seed=row["seed"])
        assert float(row["test_loss"]) == alone.test["loss"]


def test_a_killed_sweep_resumes_without_repeating_a_run(tmp_path):
    out = tmp_path / "a.csv"
    arguments = [*SWEEP, "--epochs", "60", "--out", str(out), "--jobs", "1"]
    with subprocess.Popen([sys.executable, "-m", "gnnviz", *arguments]) as process:
        while not out.exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    before = rows(out)
    main(arguments)
    assert 0 < len(before) < 12 == len(rows(out))
    assert rows(out)[: len(before)] == before
    main([*arguments, "--epochs", "2"])
    assert len(rows(out)) == 24


def test_it_goes_on_past_a_failed_run(tmp_path):
    arguments = ["--vary", "label-rate", "--values", "0.9", "0.1", "--seeds", "1", "--jobs", "1"]
    with pytest.raises(SystemExit, match=r"2 of 4 runs failed.*label rate cannot be 0\.9"):
        main([*SWEEP, *arguments, "--out", str(tmp_path / "a.csv")])
    assert [bool(row["test_accuracy"]) for row in rows(tmp_path / "a.csv")] == [False, True] * 2


def test_a_process_that_dies_costs_its_own_run_alone():
    @dataclass(frozen=True)
    class Fatal(GCN):
        def build(self, *_):
            os._exit(1)

    experiments = [Experiment("karate", spec, Training(epochs=2)) for spec in (Fatal(), GCN())]
    trials = plan(experiments, "", [], 1)
    found = dict(runners.locally(trials, datasets.load("karate"), 2))
    assert [found[trial]["error"] for trial in trials] == [runners.DIED, ""]


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (["--vary", "depht"], "Unknown setting to vary 'depht'"),
        (["--values", "0,5", "1"], "not clear which commas"),
        (["--values", "1,x"], "must be a whole number"),
        (["--model.order", "2"], "Unknown gcn parameter"),
        (["--out", "notes.csv"], "not touched"),
        (["--out", "no/such.csv"], "Cannot write"),
    ],
)
def test_slips_are_refused_before_any_work(more, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.csv").write_text("name,grade\nAnn,1\n")
    with pytest.raises(SystemExit, match=words):
        main([*SWEEP, *more])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["name,grade\nAnn,1\n"]


@pytest.mark.parametrize(
    "text", ["0.1,0.5", " 0.1, 0.5,", "[0.1 0.5]", "0,1; 0,5", "0,1 0,5", "0,1, 0,5"]
)
def test_values_as_people_type_them(text):
    assert values_in(text) == ["0.1", "0.5"]


@given(st.floats(0, 1), st.integers(0, 9))
def test_rewiring_gives_the_homophily_and_keeps_the_edge_count(share, seed):
    found = statistics(with_homophily(BLOCKS, share, seed).graph, BLOCKS.targets)
    assert found.edges == len(BLOCKS.graph.pairs)
    assert found.homophily == pytest.approx(share, abs=0.51 / found.edges)


def test_a_label_rate_leaves_validation_and_test_alone():
    split = with_label_rate(BLOCKS, 0.1, 1).split
    assert np.bincount(BLOCKS.targets[split.train]).tolist() == [5, 5, 5]
    assert split.test is BLOCKS.split.test
    assert not np.isin(split.train, [*split.validation, *split.test]).any()
    with pytest.raises(GnnvizError, match="leave 30%"):
        with_label_rate(BLOCKS, 0.5, 0)


def test_ctrl_c_saves_a_run_that_resumes(tmp_path, monkeypatch, capsys):
    step, file = Run.step, str(tmp_path / "a.gnnviz")

    def interrupted(run):
        if run.epoch == 3:
            signal.raise_signal(signal.SIGINT)
        step(run)

    monkeypatch.setattr(Run, "step", interrupted)
    with pytest.raises(SystemExit, match="130"):
        main(["train", "--data", "karate", "--model", "gcn", "--epochs", "9", "--save", file])
    assert "Saved at epoch 4" in capsys.readouterr().err
    monkeypatch.undo()
    main(["train", "--resume", file, "--json"])
    assert (
        json.loads(capsys.readouterr().out)["test"] == gnnviz.train("karate", "gcn", epochs=9).test
    )


def test_a_random_split_keeps_the_sizes_and_the_classes(load_task):
    cora = load_task("cora")
    split, other = (cora.dealt("random", seed).split for seed in (0, 1))
    assert np.bincount(cora.targets[split.train]).tolist() == [20] * 7
    assert (len(split.validation), len(split.test)) == (500, 1000)
    assert len({*split.train, *split.validation, *split.test}) == 1640
    assert len({*split.train} & {*other.train}) < 30


def test_every_published_figure_names_a_valid_experiment():
    assert {figure.paper for figure in papers.FIGURES if figure.quick} == set(papers.PAPERS)
    for figure in papers.FIGURES:
        for data in figure.data:
            assert len(figure.trials(datasets.find(data).name, 0)) == figure.folds


def test_reproduce_prints_the_mean_and_marks_a_gap(tmp_path, monkeypatch, capsys):
    figure = papers.Figure("kipf", "mlp", ("karate",), 99, settings={"epochs": 5}, recalled=True)
    monkeypatch.setattr(papers, "FIGURES", [figure])
    main(["reproduce", "Kipf", "--out", str(tmp_path / "a.csv"), "--jobs", "1"])
    ours = [
        100 * gnnviz.train("karate", "mlp", epochs=5, seed=s).test["accuracy"] for s in range(5)
    ]
    cells = f"| {np.mean(ours):.1f} ± {np.std(ours):.1f} | 99.0* | **−{99 - np.mean(ours):.1f}** |"
    assert cells in capsys.readouterr().out
