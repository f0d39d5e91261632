"""What `gnnviz fetch` prepares for the lessons, and that the server takes nothing stale."""

import os
import re
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

from gnnviz import datasets
from gnnviz.analysis import added_layers
from gnnviz.cli import main
from gnnviz.lessons import files, prepared
from gnnviz.lessons.measures import trained
from gnnviz.lessons.outcome import outcome
from gnnviz.serving import training
from gnnviz.session import experiments
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors
from gnnviz.training.experiment import Experiment

LESSON = """version = 2
title = "Short"
summary = "One step."
[[step]]
title = "Longer"
text = "It trains."
link = "/train?data=karate&model=gcn&epochs=3&seed=4711"
question = "What is the loss?"
answer = "after.train.loss:.2f"
within = 0.1
action = "Train for longer"
try = "epochs=5"
explanation = "It was <<before.train.loss:.3f>>."
[step.compare]
"Loss" = "train.loss:.3f"
"""
EXPERIMENT = Experiment.of("karate", "gcn", {"epochs": 5, "seed": 4711})


@pytest.fixture
def step(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GNNVIZ_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(files, "BUILT_IN", tmp_path)
    monkeypatch.delenv(files.VARIABLE, raising=False)
    (tmp_path / "short.toml").write_text(LESSON)
    main(["fetch"])
    assert "The lesson short is ready." in capsys.readouterr().out
    return files.lessons()[0]["short"].steps[0].with_model("")


def test_a_check_is_read_back_unless_the_lesson_or_gnnviz_has_changed(step, monkeypatch):
    assert prepared.outcome(step) == outcome(step)
    assert prepared.outcome(replace(step, within=0.2)) is None
    earlier = prepared.folder()
    monkeypatch.setattr(prepared, "_edition", lambda: "another")
    assert prepared.outcome(step) is None
    main(["fetch"])
    assert prepared.outcome(step) == outcome(step) and not earlier.exists()


def test_an_author_hears_of_slips_that_only_the_experiment_shows(step, tmp_path, capsys):
    (folder := tmp_path / "own").mkdir()
    asked = 'claims = ["before.parameters == 1"]\nchoices = {None = "after.parameters < 0"}'
    (folder / "odd.toml").write_text(re.sub("answer = .*\nwithin = .*", asked, LESSON))
    with patch.dict(os.environ):
        main(["fetch", "--lessons", str(folder)])
    assert capsys.readouterr().err.splitlines() == [
        "The lesson odd, step 1, claims what is not so: before.parameters == 1",
        "The lesson odd, step 1, has no choice whose condition holds.",
    ]
    with pytest.raises(SystemExit, match="Name a folder of"):
        main(["fetch", "--lessons", str(folder / "odd.toml")])


def test_a_page_that_starts_by_itself_finds_its_run_trained(step):
    task, session = datasets.load("karate"), Session(Visitors(), "ann")
    live = experiments.run_of(session, EXPERIMENT, task)
    assert live.run.epoch == 0  # where there is a Start button, it still waits for that
    experiments.show(session, live, start=True)
    assert (live.playing, live.run.history) == (False, trained(EXPERIMENT, task, None).history)
    assert training.finished(EXPERIMENT, task)


def test_a_damaged_file_or_another_task_is_passed_over(step):
    path, task = prepared.path_of("gnnviz", EXPERIMENT), datasets.load("karate")
    assert prepared.checkpoint(path, task).epoch == 5
    assert prepared.checkpoint(path, replace(task, targets=1 - task.targets)) is None
    for file in prepared.folder().iterdir():
        file.write_bytes(file.read_bytes()[:40])
    assert prepared.checkpoint(path, task) is None and prepared.outcome(step) is None


def test_a_trial_comes_back_with_its_arrays(step):
    found = added_layers.trained(EXPERIMENT, datasets.load("karate"))
    prepared.path_of("depth", EXPERIMENT).write_bytes(prepared.encoded(found))
    np.testing.assert_equal(tuple(prepared.depth_trial(EXPERIMENT)), tuple(found))
    assert prepared.depth_trial(replace(EXPERIMENT, seed=1)) is None
