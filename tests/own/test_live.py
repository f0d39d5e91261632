"""What a watched run sends to a notebook. tests/browser/test_notebook.py has the real one."""

import json
import math
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from IPython.core.events import EventManager, available_events
from IPython.core.formatters import DisplayFormatter

import gnnviz
from gnnviz.figures import watched
from gnnviz.library import live
from gnnviz.library.widget import LiveFigure
from tests.own.test_untouched import state_after
from tests.own.zoo import Net, Plain, karate, matrix

WIDGET = "application/vnd.jupyter.widget-view+json"


class Notebook:
    """A shell, its outputs and a clock that only the test moves."""

    kernel = True

    def __init__(self):
        self.events, self.outputs, self.sent = EventManager(self, available_events), [], []
        self.now = 0.0

    def display(self, bundle, raw):
        self.outputs.append(bundle)

    def update(self, bundle, raw):
        self.outputs = [bundle] * len(self.outputs)

    def end_cell(self):
        self.events.trigger("post_run_cell", None)

    def epochs(self):
        packed = [latest["payload"] for name, latest in self.sent if name == "latest" and latest]
        return [json.loads(p[4 : 4 + int.from_bytes(p[:4], "little")])["epoch"] for p in packed]


@pytest.fixture
def notebook(monkeypatch):
    shell = Notebook()
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    monkeypatch.setattr(live, "DisplayHandle", lambda: shell)
    monkeypatch.setattr(live, "time", SimpleNamespace(monotonic=lambda: shell.now))

    def send_state(widget, key=None):
        shell.sent.append((key, getattr(widget, key)))

    monkeypatch.setattr(LiveFigure, "send_state", send_state)
    return shell


def logged(run, notebook, epochs, seconds):
    for _ in range(epochs):
        notebook.now += seconds
        run.log(loss=1.0)


def test_outputs_are_live_only_while_a_cell_logs(notebook):
    run = gnnviz.watch(Net(), karate())
    logged(run, notebook, 2, 1)
    assert (notebook.sent, notebook.events.callbacks["post_run_cell"]) == ([], [])
    run._ipython_display_()
    assert "Epoch 2 of 2" in notebook.outputs[0]["text/html"]
    for last in (10, 18):
        logged(run, notebook, 8, 0.125)
        run._ipython_display_()
        assert all(WIDGET in output for output in notebook.outputs)
        widget = run._live._widget
        notebook.end_cell()
        assert all(f"Epoch {last} of {last}" in each["text/html"] for each in notebook.outputs)
        assert (widget.comm, widget.layout.comm, widget.figure) == (None, None, "")
    assert notebook.epochs() == list(range(3, 19, 2))
    assert not any(value for name, value in notebook.sent if name == "figure")  # nor its scenes
    assert notebook.events.callbacks["post_run_cell"] == []


def test_a_slow_picture_takes_a_tenth_of_the_time(notebook, monkeypatch):
    run, progress = gnnviz.watch(Net(), karate()), watched.progress

    def slow(*arguments, **options):
        notebook.now += 2
        return progress(*arguments, **options)

    run._ipython_display_()
    monkeypatch.setattr(watched, "progress", slow)
    logged(run, notebook, 90, 1)
    assert 2 * len(notebook.epochs()) / notebook.now == pytest.approx(0.1)


def test_a_fault_in_drawing_is_told_once_and_stops_nothing(notebook, monkeypatch):
    run = gnnviz.watch(Net(), karate())
    run._ipython_display_()
    monkeypatch.setattr(watched, "progress", lambda *_, **__: 1 / 0)
    with warnings.catch_warnings(record=True, action="error") as told:
        logged(run, notebook, 3, 1)
        notebook.end_cell()
    assert [str(each.message).endswith("division by zero") for each in told] == [True]
    assert run.epochs == 3
    assert "could not be drawn" in notebook.outputs[0]["text/plain"]


@pytest.mark.filterwarnings("error:The model takes a matrix")
def test_a_model_whose_matrix_is_unknown_waits_for_its_first_call(notebook):
    model, data = Plain(), karate()
    run = gnnviz.watch(model, data)
    run._ipython_display_()
    assert list(notebook.outputs[0]) == ["text/plain"]
    model(data.x, matrix(data.edge_index, (1, 0)))
    logged(run, notebook, 1, 1)
    assert notebook.epochs() == [1]


def test_training_is_bit_identical_with_the_widget_on(notebook, monkeypatch, tmp_path):
    watch = gnnviz.watch

    def displayed(model, data):
        (run := watch(model, data))._ipython_display_()
        return run

    monkeypatch.setattr(gnnviz, "watch", displayed)
    monkeypatch.setattr(live, "_LEAST_SECONDS", 0)
    assert state_after(True, tmp_path)[1] == state_after(False, tmp_path)[1]
    assert notebook.epochs() == [1, 2, 3, 4]


def test_without_a_kernel_it_has_the_plain_forms():
    run = gnnviz.watch(Net(), karate())
    forms, _ = DisplayFormatter().format(run)
    assert ("Epoch 0 of 0" in forms["text/html"], forms["text/plain"]) == (True, repr(run))
    assert run._live is None


def test_the_pca_is_turned_to_match_the_last():
    run = gnnviz.watch(Net(), karate())
    mirrored = run.show("training").data["points"] * [-1, 1]
    turned = watched.progress(run._run, run._network(None), True, mirrored).data["points"]
    np.testing.assert_allclose(turned, mirrored, atol=1e-5)


def test_outputs_that_are_no_numbers_are_not_drawn_as_a_class():
    run = gnnviz.watch(model := Net(), karate())
    run.log(loss=1.0)
    torch.nn.init.constant_(model.second.bias, math.nan)
    run.log(loss=math.inf)
    drawn = watched.progress(run._run, run._network(None))
    assert "predicts nothing" in drawn.values["failure"]
    assert [chart["lost"] for chart in drawn.values["charts"]] == [2, 2, 2]
    assert np.isnan(drawn.data["scored_train_accuracy"]).tolist() == [False, False, True]
