"""Writing files whole, with the refusals of Windows simulated."""

import csv
import errno
import io
import os
from pathlib import Path

import numpy as np
import pytest

import gnnviz
from gnnviz import atomic
from gnnviz.cli import main
from gnnviz.datasets.downloaded import download
from gnnviz.errors import GnnvizError
from gnnviz.graphs import disk_cache
from gnnviz.sweeps import papers, runners

SWEEP = "sweep --data karate --model mlp --epochs 1 --seeds 3 --jobs 1 --out a.csv"
REPRODUCE = "reproduce kipf --jobs 1 --out a.csv"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GNNVIZ_CACHE", str(tmp_path))
    monkeypatch.setattr(disk_cache, "WORTH_KEEPING", 0)


@pytest.fixture
def unwritable(tmp_path, monkeypatch):
    """Nothing new can be made in the folder, and os.access denies that, as on Windows.

    There, tempfile takes each refusal for a clash of names, and tries two billion others.
    """
    for folder in ("arrays-1", "data/toy"):
        (tmp_path / folder).mkdir(parents=True)

    def refusing(usual):
        def make(path, *more, **named):
            if not Path(path).absolute().is_relative_to(tmp_path) or Path(path).exists():
                return usual(path, *more, **named)
            if usual is reading and "r" in more[0]:
                return usual(path, *more, **named)
            raise PermissionError(errno.EACCES, "Permission denied")

        return make

    reading = io.open
    for module, name in ((os, "mkdir"), (os, "open"), (io, "open")):
        monkeypatch.setattr(module, name, refusing(getattr(module, name)))
    monkeypatch.setattr("tempfile._get_candidate_names", lambda: pytest.fail("It would hang."))


@pytest.fixture
def held(monkeypatch):
    """The names of the files that Excel has open."""
    names, usual = set(), os.replace

    def replace(draft, path):
        if Path(path).name in names:
            raise PermissionError(errno.EACCES, "Access is denied")
        usual(draft, path)

    monkeypatch.setattr(os, "replace", replace)
    return names


@pytest.fixture
def runs(monkeypatch):
    """The seeds that were run."""
    seeds, usual = [], runners.run_trial

    def run_trial(trial, task):
        seeds.append(trial.experiment.seed)
        return usual(trial, task)

    monkeypatch.setattr(runners, "run_trial", run_trial)
    figure = papers.Figure("kipf", "mlp", ("karate",), 50, settings={"epochs": 1}, seeds=3)
    monkeypatch.setattr(papers, "FIGURES", [figure])
    return seeds


def assert_only_the_whole_csv_is_left():
    assert [path.name for path in Path().iterdir()] == ["a.csv"]
    rows = csv.DictReader(Path("a.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row["seed"] for row in rows] == ["0", "1", "2"]


def test_an_unwritable_folder_is_refused_at_once(unwritable):
    with pytest.raises(GnnvizError, match="Permission denied"):
        atomic.write("a", b"new")
    with pytest.raises(SystemExit, match="Permission denied"):
        main(SWEEP.split())


def test_an_unwritable_cache_is_passed_over_or_named_at_once(unwritable, monkeypatch):
    assert disk_cache.remembered("ones", lambda: (np.ones(1),))[0] == 1
    monkeypatch.setattr(download, "manifest", lambda: [download.Source("toy", "a", 1, "", "")])
    with pytest.raises(GnnvizError, match=r"Permission denied.*GNNVIZ_CACHE"):
        download.fetch("toy")


def test_an_open_file_is_left_alone_and_the_message_says_to_close_it(held):
    atomic.write("a", b"old")
    held.add("a")
    with pytest.raises(GnnvizError, match="Excel, close it"):
        atomic.write("a", b"new")
    assert [path.read_bytes() for path in Path().iterdir()] == [b"old"]


def test_an_open_file_in_the_cache_is_no_error(held):
    held.add("ones.npz")
    assert disk_cache.remembered("ones", lambda: (np.ones(1),))[0] == 1


def test_a_sweep_catches_up_once_its_file_is_closed(held, runs, monkeypatch, capsys):
    usual = runners.run_trial

    def closing_before_the_last(trial, task):
        if len(runs) == 2:
            held.clear()
        return usual(trial, task)

    monkeypatch.setattr(runners, "run_trial", closing_before_the_last)
    held.add("a.csv")
    main(SWEEP.split())
    assert capsys.readouterr().err.count("close it") == 1
    assert_only_the_whole_csv_is_left()


@pytest.mark.parametrize("command", [SWEEP, REPRODUCE])
def test_no_run_is_lost_if_the_file_stays_open(command, held, runs, capsys):
    held.add("a.csv")
    with pytest.raises(SystemExit, match=r"close it\. Then give the command again"):
        main(command.split())
    assert "±" in capsys.readouterr().out
    held.clear()
    main(command.split())
    assert runs == [0, 1, 2]
    assert_only_the_whole_csv_is_left()


def test_a_run_is_saved_beside_a_file_that_is_open(held, capsys):
    for name in ("run.gnnviz", "run-2.gnnviz"):
        atomic.write(name, b"old")
    held.add("run.gnnviz")
    with pytest.raises(SystemExit, match=r"in use.*saved as 'run-3.gnnviz'"):
        main("train --data karate --model gcn --epochs 2 --save run.gnnviz".split())  # noqa: SIM905
    assert "2 epochs" in capsys.readouterr().out
    assert Path("run.gnnviz").read_bytes() == Path("run-2.gnnviz").read_bytes() == b"old"
    assert gnnviz.open_run("run-3.gnnviz").epochs == 2
